#include "kinds/lsystem/kind.h"

#include "base/host.h"
#include "base/paths.h"
#include "kinds/lsystem/file.h"
#include "lsystem/plan/estimate.h"
#include "lsystem/rules/wall.h"
#include "run/describe.h"
#include "run/driver.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <string.h>

enum { BYTES_PER_PIECE_SEGMENT = 104, MOST_BYTES_PER_SEGMENT = 128, OTHER_MEMORY = 48 * BALE_MEBIBYTE };

bale_fractal_run_options bale_fractal_run_defaults(void)
{
    return (bale_fractal_run_options){.fractal = bale_fractal_defaults()};
}

static bale_status choose_fields(const bale_fractal_run_options *options, bool has[BALE_ARRAY_COUNT])
{
    for (size_t i = 0; i < options->field_count; i++) {
        const char *name = options->fields && options->fields[i] ? options->fields[i] : "";
        const bale_array which = bale_array_named(name);
        if (which == BALE_ARRAY_LINE_OFFSETS)
            return bale_fail(BALE_EARGUMENT,
                             "a fractal has no field '%s'; it can add index and parent, and has radius, depth and "
                             "color where the model changes them",
                             name);
        has[which] |= bale_array_types[which].is_optional;
    }
    return BALE_OK;
}

void bale_describe_selection(const bale_fractal_options *options, bale_file_info *info)
{
    info->has_window = options->has_window;
    for (size_t k = 0; k < BALE_COUNT_OF(info->window) && info->has_window; k++)
        info->window[k] = options->window[k] + 0;
    info->detail = options->detail;
}

bale_status bale_describe_fractal(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                  bale_file_info **result)
{
    const bale_fractal_plan *plan = &fractal->plan;
    const bale_grammar *grammar = fractal->rules.system.grammar;
    bool has[BALE_ARRAY_COUNT] = {false};
    BALE_TRY(choose_fields(options, has));
    BALE_TRY(bale_check_parts(options->parts));
    BALE_TRY(bale_describe_run(&grammar->source, plan->backend, &options->job, bale_sole_share, result));
    bale_file_info *info = *result;
    info->kind = BALE_FRACTAL_FILE;
    for (bale_array which = 0; info->fields && which < BALE_ARRAY_LINE_OFFSETS; which++)
        if (has[which] || bale_draws_array(plan, NULL, which))
            bale_extend_list(&info->fields, which ? "," : "", bale_array_types[which].name, "");
    free(info->inputs);
    info->inputs = bale_list_grammar_inputs(&fractal->rules.system);
    info->view_text = strdup(bale_view_text(grammar));
    info->dialect = strdup(bale_dialect_name(grammar->dialect));
    info->entry = strdup(grammar->entry ? grammar->entry : "");
    info->method = strdup(bale_method_name(plan->method));
    info->precision = info->store = plan->precision;
    info->seed = plan->seed;
    info->depth = plan->depth;
    info->angle = plan->angle;
    info->asked_parts = options->parts;
    info->range[0] = options->fractal.has_range ? (int64_t)options->fractal.first_segment : -1;
    info->range[1] = options->fractal.has_range ? (int64_t)options->fractal.end_segment : -1;
    bale_describe_selection(&options->fractal, info);
    info->growth = options->growth;
    info->first_segment = (int64_t)plan->first_segment;
    info->segments = (int64_t)plan->segments;
    info->all_segments = (int64_t)plan->all_segments;
    info->lines = (int64_t)plan->lines;
    info->polygons = (int64_t)plan->polygons;
    info->points = (int64_t)plan->points;
    info->deepest = plan->deepest;
    info->length = plan->length;
    memcpy(info->end, plan->end, sizeof info->end);
    for (uint32_t i = 0; i < grammar->define_count; i++)
        BALE_TRY(bale_describe_parameter(info, grammar->defines[i].name, &fractal->rules.system.defines[i], 1));
    return bale_check_info(info);
}

size_t bale_parts_per_shard(const bale_fractal *fractal, const bale_fractal_run_options *options, uint64_t shards)
{
    if (options->growth)
        return (size_t)fractal->plan.depth + 1;
    const uint64_t all =
        options->parts ? (uint64_t)options->parts : BALE_DIVIDE_UP(fractal->plan.points, BALE_POINTS_PER_PART);
    return BALE_MIN(BALE_MAX(BALE_DIVIDE_UP(all, shards), 1), BALE_MAX_PARTS);
}

bale_status bale_check_fractal_run(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                   bool is_divided)
{
    bool has[BALE_ARRAY_COUNT] = {false};
    BALE_TRY(choose_fields(options, has));
    if (has[BALE_ARRAY_PARENT] && bale_selects(&options->fractal))
        return bale_fail(BALE_EARGUMENT,
                         "--window and --detail leave out lines, so they cannot store each one's parent");
    if (options->growth && (is_divided || options->job.shard_count > 1 || options->parts || options->fractal.has_range))
        return bale_fail(BALE_EARGUMENT,
                         "--growth has one part for each depth, so it takes no --parts, --range, --shard or ranks");
    if (options->growth && fractal->plan.depth >= BALE_MAX_PARTS)
        return bale_fail(BALE_EARGUMENT, "--growth may have a depth of at most %d", BALE_MAX_PARTS - 1);
    return BALE_OK;
}

bale_status bale_fractal_run_cost(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                  bale_fractal_cost *cost)
{
    if (!fractal || !options || !cost)
        return bale_null_argument();
    bale_share share;
    bale_file_info *info = NULL;
    BALE_TRY(bale_asked_share(&options->job, &share));
    const bale_status status = bale_describe_fractal(fractal, options, &info);
    if (status == BALE_OK) {
        int64_t *const counts[] = {&info->segments, &info->lines, &info->polygons, &info->points};
        for (size_t i = 0; i < BALE_COUNT_OF(counts); i++)
            *counts[i] = (int64_t)bale_share_size((uint64_t)*counts[i], share);
        cost->parts = info->parts = (int64_t)bale_parts_per_shard(fractal, options, share.count);
        cost->file_size = bale_fractal_file_size(info);
    }
    bale_file_free_info(info);
    BALE_TRY(status);
    cost->memory_needed = OTHER_MEMORY + (fractal->method->memory ? fractal->method->memory(fractal) : 0) +
                          (double)fractal->plan.threads * BALE_SEGMENTS_PER_WRITE * BYTES_PER_PIECE_SEGMENT;
    cost->memory_free = bale_free_memory();
    return bale_free_disk(options->output ? options->output : "", &cost->disk_free);
}

static bale_status size_at_depth(const bale_grammar *grammar, bale_fractal_run_options options, int64_t depth,
                                 double *bytes, double *bytes_per_segment)
{
    bale_fractal *fractal = NULL;
    bale_fractal_cost cost;
    options.fractal.depth = depth;
    options.fractal.backend = BALE_BACKEND_AUTO;
    options.fractal.may_estimate = true;
    BALE_TRY(bale_fractal_create(grammar, &options.fractal, &fractal));
    const bale_status status = bale_fractal_run_cost(fractal, &options, &cost);
    if (status == BALE_OK) {
        *bytes = cost.file_size;
        *bytes_per_segment = cost.file_size / fmax((double)fractal->plan.segments, 1);
    }
    bale_fractal_free(fractal);
    return status;
}

bale_status bale_check_disk(const bale_fractal *fractal, const bale_fractal_run_options *options,
                            const bale_fractal_cost *cost)
{
    const bale_fractal_plan *plan = &fractal->plan;
    const bale_grammar *grammar = fractal->rules.system.grammar;
    if (cost->file_size <= cost->disk_free)
        return BALE_OK;
    if (options->job.shard_count > 1)
        return bale_fail(BALE_EFILE, "each shard needs %s of disk space, but only %s is free",
                         bale_bytes_text(cost->file_size).text, bale_bytes_text(cost->disk_free).text);
    bale_growth growth = {.largest_depth = -1};
    for (int64_t too_deep =
             options->fractal.has_range || options->growth || bale_selects(&options->fractal) ? 0 : plan->depth;
         too_deep - growth.largest_depth > 1;) {
        const int64_t depth = (growth.largest_depth + too_deep) / 2;
        double bytes = INFINITY;
        const bool fits =
            size_at_depth(grammar, *options, depth, &bytes, &(double){0}) == BALE_OK && bytes <= cost->disk_free;
        *(fits ? &growth.largest_depth : &too_deep) = depth;
    }
    return bale_fail(BALE_EFILE,
                     "%" PRIu64 " segments and %" PRIu64 " polygons need %s of disk space, but only %s is free%s",
                     plan->segments, plan->polygons, bale_bytes_text(cost->file_size).text,
                     bale_bytes_text(cost->disk_free).text, bale_depth_hint(&growth).text);
}

static bale_status check_growth(const bale_rules *rules, const bale_fractal_run_options *options)
{
    const bale_system *system = &rules->system;
    double disk_free = 0;
    double bytes = options->fractal.precision == BALE_F64 ? 3 * sizeof(double) : 3 * sizeof(float);
    bale_growth growth;
    BALE_TRY(bale_free_disk(options->output, &disk_free));
    BALE_TRY(bale_count_segments(rules, disk_free / bytes, &growth));
    if (growth.segments * MOST_BYTES_PER_SEGMENT < disk_free)
        return BALE_OK;
    if (growth.largest_depth >= 0 &&
        size_at_depth(system->grammar, *options, growth.largest_depth, &(double){0}, &bytes) == BALE_OK)
        BALE_TRY(bale_count_segments(rules, disk_free / bytes, &growth));
    if (growth.segments * bytes < disk_free)
        return BALE_OK;
    return bale_fail(
        BALE_EFILE, "at depth %" PRId64 ", %s has %s segments, which need %s of disk space, but only %s is free%s%s",
        system->depths[BALE_PRODUCTION], system->grammar->source.name, bale_segments_text(&growth).text,
        bale_bytes_text(fmin(growth.segments * bytes, 1e308)).text, bale_bytes_text(disk_free).text,
        bale_depth_hint(&growth).text,
        growth.complete && growth.segments < 0x1p63 && !growth.is_estimate && !rules->is_absolute &&
                !rules->scalar_reason
            ? bale_spell_options("; --detail, --window and --range draw less of it, and --no-output --png a picture")
            : "");
}

bale_status bale_check_disk_for_depth(const bale_grammar *grammar, const bale_fractal_run_options *options)
{
    if (options->fractal.has_range || bale_selects(&options->fractal) || options->job.shard_count > 1 || grammar->wall)
        return BALE_OK;
    bale_rules rules;
    bale_status status = bale_rules_bind(&rules, grammar, NULL, &options->fractal);
    if (status == BALE_OK)
        status = check_growth(&rules, options);
    bale_rules_free(&rules);
    return status;
}

void bale_warn_of_drawing(const bale_fractal *fractal, const bale_fractal_run_options *options, const double bounds[6])
{
    const bale_fractal_plan *plan = &fractal->plan;
    const char *name = fractal->rules.system.grammar->source.name;
    double farthest = 0;
    for (size_t k = 0; k < 6; k++)
        farthest = fmax(farthest, fabs(bounds[k]));
    const double typical = fmax(bale_mean_length(plan), options->fractal.detail);
    const bool is_f32 = plan->precision == BALE_F32;
    const bool coarse = bale_is_coarse(plan->precision, bounds, typical);
    const char *where = fractal->rules.system.wall ? " within its wall; " BALE_HEADING_HINT
                                                   : "; only F and G draw, or F and D in Fractint";
    if (plan->points == 0)
        bale_set_message("%s: warning: at depth %" PRId64 " it draws nothing%s", name, plan->depth,
                         options->fractal.has_window ? " in this window"
                         : plan->all_segments        ? " in this range"
                                                     : where);
    else if (isinf(farthest))
        bale_set_message("%s: warning: some points are too far out for f32, and are infinite; use --precision f64",
                         name);
    else if (coarse)
        bale_set_message("%s: warning: %s is too coarse for segments of length %.3g at %.3g from the origin%s", name,
                         bale_precision_name(plan->precision), typical, farthest,
                         is_f32 ? bale_spell_options("; use --precision f64") : "");
    if (plan->points == 0 || coarse)
        bale_emit_warning(bale_warner_of(options));
}

void bale_warn_of_fields(const bale_fractal *fractal, const bale_fractal_run_options *options)
{
    const bale_fractal_plan *plan = &fractal->plan;
    for (size_t i = 0; options->warn && i < options->field_count; i++) {
        const char *name = options->fields[i];
        const bale_array which = bale_array_named(name);
        if (!bale_array_types[which].is_optional && !bale_draws_array(plan, NULL, which))
            bale_warn(bale_warner_of(options), fractal->rules.system.grammar->source.name,
                      "no symbol changes the %s, so it is not stored", name);
    }
}
