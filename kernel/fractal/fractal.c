#include "fractal/fractal.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <omp.h>
#include <stdlib.h>

enum { MOST_LEVELS = 1 << 22 };

bale_location bale_locate(const bale_fractal *fractal, bale_walk *walk, uint64_t segment)
{
    bale_walk_window(fractal, walk, segment, segment + 1);
    const bale_subtree *node = bale_walk_next(walk);
    while (walk->top->state.segments + node->effect.segments <= segment)
        node = bale_walk_next(walk);
    const bale_effect *state = &walk->top->state;
    const bale_point_block *block = bale_block_of(fractal, node);
    const bool joins = bale_joins(state, &node->effect);
    const uint32_t within = (uint32_t)(segment - state->segments);
    const uint32_t line = bale_block_line_of(block, within);
    return (bale_location){state->lines - joins + line,
                           (uint32_t)block->starts[line] - line == within && !(within == 0 && joins)};
}

static bale_status divide_lines(const bale_fractal *fractal, const bale_division *division)
{
    bale_walk walk;
    const bale_status status = bale_walk_prepare(&walk, &fractal->graph, BALE_WALK_BLOCKS);
    uint64_t next = fractal->plan.first_segment;
    for (size_t i = 0; i < division->count && status == BALE_OK; i++) {
        bale_part *part = &division->parts[i];
        part->first_segment = next;
        part->segments = bale_share_of(fractal->plan.segments, division->count, i);
        next += part->segments;
        if (part->segments == 0)
            continue;
        const bale_location first = bale_locate(fractal, &walk, part->first_segment);
        part->first_line = first.line;
        part->cut = !first.starts_line;
        part->lines = bale_locate(fractal, &walk, next - 1).line + 1 - first.line;
    }
    bale_walk_free(&walk);
    return status;
}

typedef struct {
    bale_part *part;
    uint64_t seen; /* in that part */
} polygon_tally;

static bale_status count_polygon(void *context, const bale_polygon *polygon, const bale_triple *unused)
{
    (void)unused;
    polygon_tally *tally = context;
    if (tally->seen == tally->part->polygons)
        *tally = (polygon_tally){tally->part + 1, 0};
    tally->seen++;
    tally->part->polygon_points += polygon->vertex_count;
    return BALE_OK;
}

bale_status bale_fractal_divide(const bale_fractal *fractal, size_t count, bale_division *division)
{
    *division = (bale_division){.parts = calloc(count, sizeof(bale_part)), .count = count};
    if (!division->parts)
        return bale_out_of_memory();
    BALE_TRY(divide_lines(fractal, division));
    for (size_t i = 0; i < count; i++)
        division->parts[i].polygons = bale_share_of(fractal->plan.polygons, count, i);
    if (count == 1)
        division->parts->polygon_points = fractal->polygon_points;
    else
        BALE_TRY(bale_each_polygon(fractal, count_polygon, &(polygon_tally){division->parts, 0}));
    for (bale_part *part = division->parts; part < division->parts + count; part++) {
        part->first_point = division->points;
        part->first_cell = division->cells;
        division->points += part->segments + part->lines + part->polygon_points;
        division->cells += part->lines + part->polygons;
    }
    return BALE_OK;
}

static bale_status settle_options(bale_fractal_plan *plan, const bale_fractal_options *options)
{
    plan->precision = options->precision ? options->precision : BALE_F32;
    plan->threads = options->threads ? options->threads : omp_get_max_threads();
    BALE_TRY(bale_check_run(plan->precision, plan->threads));
    return bale_backend_choose(options->backend, &plan->backend);
}

static bale_status check_size(const bale_system *system)
{
    const char *name = system->grammar->source.name;
    const int64_t depth = system->depths[BALE_PRODUCTION];
    bale_growth growth;
    BALE_TRY(bale_count_segments(system, 0x1p63, &growth));
    if (growth.segments >= 0x1p63)
        return bale_fail(BALE_EMEMORY,
                         "at depth %" PRId64 ", %s has %s%.3g segments, and counts must stay below 2^63%s", depth, name,
                         growth.complete && isfinite(growth.segments) ? "" : "over ", fmin(growth.segments, 1e308),
                         bale_depth_hint(&growth).text);
    if (!growth.complete || bale_level_at(system, depth) > MOST_LEVELS)
        return bale_fail(
            BALE_EMEMORY,
            "%s cannot be followed to depth %" PRId64 ": each depth takes memory, and at most %" PRId64 " fit", name,
            depth, BALE_MIN(growth.largest_depth, MOST_LEVELS / (1 + system->depths[BALE_DECOMPOSITION])));
    return BALE_OK;
}

static bale_effect start_of(const bale_system *system)
{
    bale_effect start = bale_no_effect;
    start.joint = BALE_AT_LARGE;
    start.width = (bale_change){0, (float)system->width};
    start.color = (bale_change){0, (float)system->color};
    if (system->grammar->dialect == BALE_DIALECT_CPFG)
        start.placement = (bale_placement){{0, 1, 0, -1, 0, 0, 0, 0, 1, [BALE_SECOND_HEADING] = 1}};
    return start;
}

static bale_status plan_whole(bale_fractal *fractal, const bale_fractal_options *options)
{
    const bale_subtree *root = &fractal->graph.nodes[fractal->graph.root];
    const char *name = fractal->system.grammar->source.name;
    bale_fractal_plan *plan = &fractal->plan;
    plan->depth = fractal->system.depths[BALE_PRODUCTION];
    plan->angle = fractal->system.angle / fractal->system.angle_divisor;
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
    bale_part whole = {0};
    BALE_TRY(divide_lines(fractal, &(bale_division){.parts = &whole, .count = 1}));
    if (plan->segments < plan->all_segments)
        BALE_TRY(bale_count_polygons(fractal, &plan->polygons, &fractal->polygon_points));
    plan->lines = whole.lines;
    if (plan->polygons > INT64_MAX ||
        __builtin_add_overflow(plan->segments + plan->lines, fractal->polygon_points, &plan->points) ||
        fractal->polygon_points > INT64_MAX)
        return bale_fail(BALE_EMEMORY, "at depth %" PRId64 ", the polygons have 2^63 points or more", plan->depth);
    return BALE_OK;
}

static bale_status prepare(bale_fractal *fractal, const bale_grammar *grammar, const bale_fractal_options *options)
{
    const bale_fractal_plan *plan = &fractal->plan;
    BALE_TRY(settle_options(&fractal->plan, options));
    BALE_TRY(bale_system_bind(&fractal->system, grammar, options));
    BALE_TRY(check_size(&fractal->system));
    BALE_TRY(bale_graph_build(&fractal->graph, &fractal->system));
    fractal->start = start_of(&fractal->system);
    BALE_TRY(plan_whole(fractal, options));
    BALE_TRY(bale_blocks_build(&fractal->graph, plan->precision, &fractal->blocks, &fractal->block_count));
    const bool by_reference = plan->backend == BALE_BACKEND_REFERENCE;
    fractal->kernels = bale_block_kernels_for(by_reference ? BALE_BACKEND_PORTABLE : plan->backend, plan->precision);
    if (by_reference)
        BALE_TRY(bale_reference_draw(&fractal->system, &fractal->picture));
    return plan_range(fractal);
}

bale_status bale_fractal_create(const bale_grammar *grammar, const bale_fractal_options *options,
                                bale_fractal **fractal)
{
    if (!grammar || !fractal)
        return bale_null_argument();
    const bale_fractal_options defaults = bale_fractal_defaults();
    *fractal = calloc(1, sizeof **fractal);
    const bale_status status =
        *fractal ? prepare(*fractal, grammar, options ? options : &defaults) : bale_out_of_memory();
    if (status != BALE_OK) {
        bale_fractal_free(*fractal);
        *fractal = NULL;
    }
    return status;
}

void bale_fractal_free(bale_fractal *fractal)
{
    if (!fractal)
        return;
    bale_picture_free(&fractal->picture);
    bale_blocks_free(fractal->blocks, fractal->block_count);
    bale_graph_free(&fractal->graph);
    bale_system_free(&fractal->system);
    free(fractal);
}

const bale_fractal_plan *bale_fractal_plan_of(const bale_fractal *fractal) { return fractal ? &fractal->plan : NULL; }
