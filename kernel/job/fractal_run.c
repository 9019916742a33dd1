/* A fractal's run: its pieces go to the digest and the file. */
#include "base/host.h"
#include "base/memory.h"
#include "base/paths.h"
#include "fractal/draw.h"
#include "fractal/growth.h"
#include "io/fractal_file.h"
#include "io/layout.h"

#include <bale/fractal_run.h>
#include <float.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEGMENTS_PER_WRITE = 1 << 15,
    BYTES_PER_PIECE_SEGMENT = 104,
    BYTES_PER_NODE = 600, /* with its share of the tables that build it */
    BYTES_PER_TURTLE = 8 * BALE_MEBIBYTE,
    BYTES_PER_MODULE = 17,
    MOST_BYTES_PER_SEGMENT = 128,
    OTHER_MEMORY = 48 * BALE_MEBIBYTE
};

typedef struct {
    const bale_fractal_run_options *options;
    bale_fractal *fractal;
    bale_division division;
    bale_fractal_file file;
    bale_fractal_digest digest;
    bale_fractal_result result;
} run_state;

bale_fractal_run_options bale_fractal_run_defaults(void)
{
    return (bale_fractal_run_options){.fractal = bale_fractal_defaults()};
}

static bale_status choose_fields(const bale_fractal_run_options *options, bale_fractal_file *file)
{
    static const char *const automatic[] = {"position", "radius", "depth", "color"};
    for (size_t i = 0; i < options->field_count; i++) {
        const char *name = options->fields && options->fields[i] ? options->fields[i] : "";
        const bool index = bale_same_word(name, strlen(name), "index");
        const bool parent = bale_same_word(name, strlen(name), "parent");
        bool known = index || parent;
        for (size_t k = 0; k < BALE_COUNT_OF(automatic); k++)
            known |= bale_same_word(name, strlen(name), automatic[k]);
        if (!known)
            return bale_fail(BALE_EARGUMENT,
                             "a fractal has no field '%s'; it can add index and parent, and has radius, depth and "
                             "color where the model changes them",
                             name);
        file->index |= index;
        file->parent |= parent;
    }
    return BALE_OK;
}

static double memory_of_trunk(const bale_fractal *fractal)
{
    const bale_string *string = &fractal->trunk.string;
    if (fractal->plan.method == BALE_METHOD_INSTANCING)
        return 0;
    /* While a string is rewritten there are two, and a few bytes more for each module. */
    return (double)fractal->plan.threads * BYTES_PER_TURTLE +
           2 * ((double)string->length * BYTES_PER_MODULE +
                (double)bale_start_at(string, string->length) * sizeof(float));
}

bale_status bale_fractal_run_cost(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                  bale_fractal_cost *cost)
{
    if (!fractal || !options || !cost)
        return bale_null_argument();
    bale_fractal_file file = {.fractal = fractal};
    BALE_TRY(choose_fields(options, &file));
    BALE_TRY(bale_check_parts(options->parts));
    const uint64_t enough = BALE_MAX(BALE_DIVIDE_UP(fractal->plan.points, BALE_POINTS_PER_PART), 1);
    cost->parts = options->parts ? options->parts : (int64_t)BALE_MIN(enough, BALE_MAX_PARTS);
    cost->file_size = bale_fractal_file_size(&file, (size_t)cost->parts);
    cost->memory_needed = OTHER_MEMORY + (double)fractal->graph.node_count * BYTES_PER_NODE + memory_of_trunk(fractal) +
                          (double)fractal->plan.threads * SEGMENTS_PER_WRITE * BYTES_PER_PIECE_SEGMENT;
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

/* For what the segments alone do not show. */
static bale_status refuse_file_size(const run_state *run, const bale_grammar *grammar)
{
    const bale_fractal_plan *plan = &run->fractal->plan;
    const bale_fractal_cost *cost = &run->result.cost;
    bale_growth growth = {.largest_depth = -1};
    for (int64_t too_deep = run->options->fractal.has_range ? 0 : plan->depth; too_deep - growth.largest_depth > 1;) {
        const int64_t depth = (growth.largest_depth + too_deep) / 2;
        double bytes = INFINITY;
        const bool fits =
            size_at_depth(grammar, *run->options, depth, &bytes, &(double){0}) == BALE_OK && bytes <= cost->disk_free;
        *(fits ? &growth.largest_depth : &too_deep) = depth;
    }
    return bale_fail(BALE_EFILE,
                     "%" PRIu64 " segments and %" PRIu64 " polygons need %s of disk space, but only %s is free%s",
                     plan->segments, plan->polygons, bale_bytes_text(cost->file_size).text,
                     bale_bytes_text(cost->disk_free).text, bale_depth_hint(&growth).text);
}

/* Before the graph is built, since a depth that is far too great may not allow that. */
static bale_status check_disk_for_depth(const bale_rules *rules, const bale_fractal_run_options *options)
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
    return bale_fail(BALE_EFILE,
                     "at depth %" PRId64 ", %s has %s segments, which need %s of disk space, but only %s is free%s%s",
                     system->depths[BALE_PRODUCTION], system->grammar->source.name, bale_segments_text(&growth).text,
                     bale_bytes_text(fmin(growth.segments * bytes, 1e308)).text, bale_bytes_text(disk_free).text,
                     bale_depth_hint(&growth).text,
                     growth.complete && growth.segments < 0x1p63 && !growth.is_estimate && !rules->is_absolute
                         ? "; --range draws a part"
                         : "");
}

static void report_progress(void *context, double done)
{
    const run_state *run = context;
    if (run->options->progress)
        run->options->progress(run->options->context, done, (double)run->fractal->plan.segments);
}

static bale_status plan_run(run_state *run, const bale_grammar *grammar)
{
    const bale_fractal_run_options *options = run->options;
    if (options->output && !options->fractal.has_range) {
        bale_rules rules;
        bale_status status = bale_rules_bind(&rules, grammar, &options->fractal);
        if (status == BALE_OK)
            status = check_disk_for_depth(&rules, options);
        bale_rules_free(&rules);
        BALE_TRY(status);
    }
    bale_fractal_options exact = options->fractal;
    exact.may_estimate = false;
    BALE_TRY(bale_fractal_make(grammar, &exact, bale_usual_grain,
                               &(bale_draw_job){.progress = report_progress, .context = run}, &run->fractal));
    run->result.plan = run->fractal->plan;
    bale_fractal_cost *cost = &run->result.cost;
    BALE_TRY(bale_fractal_run_cost(run->fractal, options, cost));
    if (options->output && cost->file_size > cost->disk_free)
        return refuse_file_size(run, grammar);
    BALE_TRY(bale_fractal_divide(run->fractal, (size_t)cost->parts, &run->division));
    run->result.plan.points = run->division.points;
    run->result.plan.lines = run->division.cells - run->result.plan.polygons;
    for (const bale_part *part = run->division.parts;
         options->output && part < run->division.parts + run->division.count; part++)
        if (part->segments + part->lines + part->polygon_points > INT32_MAX)
            return bale_fail(BALE_EARGUMENT, "a part must hold fewer than 2^31 points; ask for more parts");
    return BALE_OK;
}

static bale_status take(void *context, const bale_piece *piece)
{
    run_state *run = context;
    if (run->digest.plan)
        bale_digest_piece(&run->digest, piece);
    return run->options->output ? bale_fractal_file_put(&run->file, piece) : BALE_OK;
}

static void warn_of_result(const run_state *run)
{
    const bale_fractal_plan *plan = &run->fractal->plan;
    const char *name = run->fractal->rules.system.grammar->source.name;
    double farthest = 0;
    for (size_t k = 0; k < BALE_COUNT_OF(run->result.bounds); k++)
        farthest = fmax(farthest, fabs(run->result.bounds[k]));
    const double typical = plan->length / fmax((double)plan->all_segments, 1);
    const bool is_f32 = plan->precision == BALE_F32;
    const bool coarse =
        typical > 0 && (farthest * (is_f32 ? FLT_EPSILON : DBL_EPSILON) > typical / 4 || (is_f32 && typical < FLT_MIN));
    if (plan->points == 0)
        bale_set_message("%s: warning: at depth %" PRId64 " it draws nothing%s", name, plan->depth,
                         plan->all_segments ? " in this range" : "; only F and G draw, or F and D in Fractint");
    else if (isinf(farthest))
        bale_set_message("%s: warning: some points are too far out for f32, and are infinite; use --precision f64",
                         name);
    else if (coarse)
        bale_set_message("%s: warning: %s is too coarse for segments of length %.3g at %.3g from the origin%s", name,
                         bale_precision_name(plan->precision), typical, farthest,
                         is_f32 ? "; use --precision f64" : "");
    if ((plan->points == 0 || coarse) && run->options->warn)
        run->options->warn(run->options->context, bale_message());
}

static void warn_of_fields(const run_state *run)
{
    const bale_fractal_run_options *options = run->options;
    const bale_fractal_plan *plan = &run->fractal->plan;
    for (size_t i = 0; options->warn && i < options->field_count; i++) {
        const char *name = options->fields[i];
        if ((bale_same_word(name, strlen(name), "radius") && !plan->has_radius) ||
            (bale_same_word(name, strlen(name), "color") && !plan->has_color) ||
            (bale_same_word(name, strlen(name), "depth") && plan->deepest == 0)) {
            bale_set_message("%s: warning: no symbol changes the %s, so it is not stored",
                             run->fractal->rules.system.grammar->source.name, name);
            options->warn(options->context, bale_message());
        }
    }
}

static bale_status draw(run_state *run)
{
    const bale_fractal_run_options *options = run->options;
    if (bale_has_trunk(run->fractal) && !run->digest.plan) /* its rehearsal has drawn all of it */
        return bale_drawn_bounds(run->fractal, run->result.bounds);
    const bale_fractal_sink sink = {run, take, run->file.index, run->file.parent};
    bale_draw_job job = {.fractal = run->fractal,
                         .division = &run->division,
                         .sink = &sink,
                         .piece_segments = options->output ? SEGMENTS_PER_WRITE : 0,
                         .progress = report_progress,
                         .context = run,
                         .finds_bounds = true};
    BALE_TRY(bale_draw(&job));
    for (size_t k = 0; k < BALE_COUNT_OF(job.bounds); k++)
        run->result.bounds[k] = run->division.points ? job.bounds[k] + 0 : NAN;
    return BALE_OK;
}

static bale_status draw_to_file(run_state *run)
{
    const bale_grammar *grammar = run->fractal->rules.system.grammar;
    if (grammar->view.name)
        BALE_TRY(bale_check_target(run->options->output, grammar->view.name, true));
    run->digest.sums = calloc(bale_fractal_checksum_count(&run->fractal->plan), sizeof *run->digest.sums);
    if (!run->digest.sums)
        return bale_out_of_memory();
    run->file.fractal = run->fractal;
    run->file.division = &run->division;
    run->file.partial =
        (bale_partial){.final_path = run->options->output, .input = grammar->source.name, .force = run->options->force};
    bale_status status = bale_fractal_file_create(&run->file);
    if (status == BALE_OK)
        status = draw(run);
    return bale_fractal_file_finish(&run->file, status, &run->digest);
}

static bale_status run_all(run_state *run, const bale_grammar *grammar)
{
    BALE_TRY(choose_fields(run->options, &run->file));
    BALE_TRY(plan_run(run, grammar));
    warn_of_fields(run);
    run->digest.plan = run->options->output || run->options->digest ? &run->fractal->plan : NULL;
    BALE_TRY(run->options->output ? draw_to_file(run) : draw(run));
    run->result.digest = run->digest.digest;
    warn_of_result(run);
    return BALE_OK;
}

bale_status bale_fractal_run(const bale_grammar *grammar, const bale_fractal_run_options *options,
                             bale_fractal_result *result)
{
    if (!grammar || !options)
        return bale_null_argument();
    run_state run = {.options = options};
    const bale_status status = run_all(&run, grammar);
    if (status == BALE_OK && result)
        *result = run.result;
    free(run.digest.sums);
    free(run.division.parts);
    bale_fractal_free(run.fractal);
    return status;
}
