#include "fractal/polygons.h"

#include "base/host.h"
#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

enum { QUICK_WORK = 1 << 26 }; /* that a rehearsal gets through in well under a second */

bale_status bale_settle_options(bale_fractal_plan *plan, const bale_fractal_options *options)
{
    plan->precision = options->precision ? options->precision : BALE_F32;
    plan->threads = options->threads ? options->threads : bale_default_threads();
    BALE_TRY(bale_check_run(plan->precision, plan->threads));
    return bale_backend_choose(options->backend, &plan->backend);
}

bale_effect bale_start_of(const bale_system *system)
{
    bale_effect start = bale_no_effect;
    start.joint = BALE_AT_LARGE;
    start.width = bale_set_to((float)system->width);
    start.color = bale_set_to((float)system->color);
    if (system->grammar->dialect == BALE_DIALECT_CPFG)
        start.placement = (bale_placement){{0, 1, 0, -1, 0, 0, 0, 0, 1, [BALE_SECOND_HEADING] = 1}};
    return start;
}

static bale_status plan_whole(bale_fractal *fractal, const bale_fractal_options *options)
{
    const bale_subtree *root = &fractal->graph.nodes[fractal->graph.root];
    const char *name = fractal->rules.system.grammar->source.name;
    bale_fractal_plan *plan = &fractal->plan;
    plan->segments = plan->all_segments = root->effect.segments;
    plan->polygons = root->polygons;
    fractal->polygon_points = root->vertices;
    plan->deepest = root->deepest;
    plan->has_radius = fractal->graph.has_radius;
    plan->has_color = fractal->graph.has_color;
    plan->length = root->length;
    const bale_placement end = bale_place(&fractal->start.placement, &root->effect.placement);
    bale_world_point(&end, plan->end);
    if (!isfinite(plan->length))
        return bale_fail(BALE_EARGUMENT, "at depth %" PRId64 ", the steps of %s grow too long for f64", plan->depth,
                         name);
    if (!options->has_range)
        return BALE_OK;
    if (options->first_segment > options->end_segment || options->end_segment > plan->all_segments)
        return bale_fail(BALE_EARGUMENT,
                         "the range %" PRIu64 ":%" PRIu64 " does not lie within the %" PRIu64 " segments of %s",
                         options->first_segment, options->end_segment, plan->all_segments, name);
    plan->first_segment = options->first_segment;
    plan->segments = options->end_segment - options->first_segment;
    return BALE_OK;
}

static bale_status plan_range(bale_fractal *fractal)
{
    bale_fractal_plan *plan = &fractal->plan;
    BALE_TRY(bale_count_lines(fractal, &plan->lines));
    if (plan->segments < plan->all_segments)
        BALE_TRY(bale_count_polygons(fractal, &plan->polygons, &fractal->polygon_points));
    if (plan->polygons > INT64_MAX ||
        __builtin_add_overflow(plan->segments + plan->lines, fractal->polygon_points, &plan->points) ||
        fractal->polygon_points > INT64_MAX)
        return bale_fail(BALE_EMEMORY, "at depth %" PRId64 ", the polygons have 2^63 points or more", plan->depth);
    return BALE_OK;
}

static bale_status instance(bale_fractal *fractal, const bale_fractal_options *options)
{
    const bale_fractal_plan *plan = &fractal->plan;
    BALE_TRY(bale_graph_build(&fractal->graph, &fractal->rules, plan->backend));
    fractal->start = bale_start_of(&fractal->rules.system);
    BALE_TRY(plan_whole(fractal, options));
    BALE_TRY(bale_blocks_build(&fractal->graph, plan->precision, &fractal->blocks, &fractal->block_count));
    if (plan->backend == BALE_BACKEND_REFERENCE)
        BALE_TRY(bale_reference_draw(&fractal->rules.system, &fractal->picture));
    return plan_range(fractal);
}

void bale_plan_counts(bale_fractal *fractal, bale_counts counts)
{
    bale_fractal_plan *plan = &fractal->plan;
    plan->segments = plan->all_segments = counts.segments;
    plan->lines = counts.lines;
    plan->polygons = counts.polygons;
    plan->points = bale_saturated_sum(counts.segments + counts.lines, counts.vertices);
    fractal->polygon_points = counts.vertices;
}

static uint64_t rounded(double count) { return (uint64_t)fmin(round(count), 0x1p63 - 1024); }

static bale_status estimate(bale_fractal *fractal)
{
    bale_fractal_plan *plan = &fractal->plan;
    bale_forecast found;
    BALE_TRY(bale_make_forecast(&fractal->rules, plan->backend, BALE_CAREFUL_SAMPLE, &found));
    bale_plan_counts(fractal, (bale_counts){rounded(found.segments), rounded(fmin(found.breaks + 1, found.segments)),
                                            rounded(found.polygons), rounded(found.vertices)});
    plan->is_estimate = true;
    plan->length = plan->end[0] = plan->end[1] = plan->end[2] = NAN;
    return BALE_OK;
}

static bale_status plan_by_reference(bale_fractal *fractal)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bale_picture *picture = &fractal->picture;
    BALE_TRY(bale_reference_draw(&fractal->rules.system, &fractal->picture));
    const uint64_t lines =
        picture->segment_count ? (uint64_t)picture->segments[picture->segment_count - 1].line + 1 : 0;
    bale_plan_counts(fractal,
                     (bale_counts){picture->segment_count, lines, picture->polygon_count, picture->vertex_count});
    plan->deepest = picture->deepest;
    plan->has_radius = picture->has_radius;
    plan->has_color = picture->has_color;
    plan->length = picture->length;
    for (size_t k = 0; k < BALE_COUNT_OF(plan->end); k++)
        plan->end[k] = picture->end[k] + 0;
    return BALE_OK;
}

static bale_status settle(bale_fractal *fractal, const bale_grammar *grammar, const bale_fractal_options *options,
                          bale_grain grain)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bale_system *system = &fractal->rules.system;
    BALE_TRY(bale_settle_options(plan, options));
    BALE_TRY(bale_rules_bind(&fractal->rules, grammar, options));
    fractal->rules.grain = grain;
    plan->depth = system->depths[BALE_PRODUCTION];
    plan->angle = system->angle / system->angle_divisor;
    plan->seed = system->seed;
    /* Until it is known whether the final string has any. */
    plan->has_radius = fractal->rules.changes_width;
    plan->has_color = fractal->rules.changes_color;
    plan->deepest = fractal->rules.has_brackets;
    const bool by_reference = plan->backend == BALE_BACKEND_REFERENCE;
    fractal->kernels = bale_block_kernels_for(by_reference ? BALE_BACKEND_PORTABLE : plan->backend, plan->precision);
    return bale_choose_method(&fractal->rules, options, plan, &fractal->forecast);
}

bale_status bale_fractal_begin(const bale_grammar *grammar, const bale_fractal_options *options, bale_grain grain,
                               bale_fractal **fractal)
{
    *fractal = calloc(1, sizeof **fractal);
    return *fractal ? settle(*fractal, grammar, options, grain) : bale_out_of_memory();
}

bale_status bale_fractal_grow(bale_fractal *fractal, const bale_fractal_options *options)
{
    bale_fractal_plan *plan = &fractal->plan;
    const bool in_batches = plan->method == BALE_METHOD_BATCHES;
    if (plan->method == BALE_METHOD_INSTANCING)
        return instance(fractal, options);
    if (in_batches && options->may_estimate && fractal->forecast.work > QUICK_WORK)
        return estimate(fractal);
    if (plan->backend == BALE_BACKEND_REFERENCE)
        return plan_by_reference(fractal);
    plan->segments = rounded(fractal->forecast.segments); /* for the progress */
    return bale_trunk_grow(&fractal->trunk, &fractal->rules, in_batches ? &fractal->forecast : NULL, plan);
}

bale_status bale_fractal_make(const bale_grammar *grammar, const bale_fractal_options *options, bale_grain grain,
                              bale_fractal **fractal)
{
    bale_status status = bale_fractal_begin(grammar, options, grain, fractal);
    if (status == BALE_OK)
        status = bale_fractal_grow(*fractal, options);
    if (status == BALE_OK && bale_has_trunk(*fractal))
        status = bale_rehearse(*fractal, &(bale_rehearsal){.share = bale_sole_share});
    bool needs_f64 = false;
    if (status == BALE_OK && !options->precision)
        status = bale_outgrows_f32(*fractal, &needs_f64);
    if (status != BALE_OK || needs_f64) {
        bale_fractal_free(*fractal);
        *fractal = NULL;
    }
    if (!needs_f64)
        return status;
    bale_fractal_options in_f64 = *options;
    in_f64.precision = BALE_F64;
    BALE_TRY(bale_fractal_make(grammar, &in_f64, grain, fractal));
    (*fractal)->took_f64 = true;
    return BALE_OK;
}

bale_status bale_fractal_create(const bale_grammar *grammar, const bale_fractal_options *options,
                                bale_fractal **fractal)
{
    if (!grammar || !fractal)
        return bale_null_argument();
    const bale_fractal_options defaults = bale_fractal_defaults();
    return bale_fractal_make(grammar, options ? options : &defaults, bale_usual_grain, fractal);
}

void bale_fractal_free(bale_fractal *fractal)
{
    if (!fractal)
        return;
    bale_picture_free(&fractal->picture);
    bale_blocks_free(fractal->blocks, fractal->block_count);
    bale_graph_free(&fractal->graph);
    bale_trunk_free(&fractal->trunk);
    bale_rules_free(&fractal->rules);
    free(fractal);
}

const bale_fractal_plan *bale_fractal_plan_of(const bale_fractal *fractal) { return fractal ? &fractal->plan : NULL; }
