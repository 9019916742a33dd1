/* A fractal's run, as work for the driver. Its pieces go to the file, or only to the digest. */
#include "kinds/lsystem/kind.h"

#include "base/paths.h"
#include "kinds/lsystem/file.h"
#include "run/driver.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

enum { BYTES_PER_SELECTED_POINT = 64 }; /* of a line of one segment, in f64 */

/* What a rank has drawn in all its shards. The counts come first, to be added as an array. */
typedef struct {
    uint64_t segments_drawn;
    uint64_t segments, lines, polygons, points, parts, digest;
    double bounds[6];
} drawing_sums;

typedef struct {
    const bale_fractal_run_options *options;
    bale_fractal_options settings;
    bale_driver *driver;
    bale_fractal *fractal;
    bale_earlier_run earlier;
    uint64_t planned_segments; /* for the progress */
    drawing_sums sums;
    bale_fractal_result result;
} run_state;

typedef struct {
    run_state *run;
    bale_division division;
    bale_file_info info; /* its texts are the run's */
    bale_fractal_file file;
    bale_draw_job job;
} shard_state;

static void add_sums(void *own, const void *other, size_t size, const void *unused)
{
    (void)size;
    bale_add_words(own, other, offsetof(drawing_sums, bounds), unused);
    bale_widen_bounds(((drawing_sums *)own)->bounds, ((const drawing_sums *)other)->bounds);
}

static drawing_sums sums_of(const bale_file_info *info, uint64_t segments_drawn, uint64_t digest)
{
    drawing_sums sums = {segments_drawn,           (uint64_t)info->segments, (uint64_t)info->lines,
                         (uint64_t)info->polygons, (uint64_t)info->points,   (uint64_t)info->parts,
                         .digest = digest};
    memcpy(sums.bounds, info->bounds, sizeof sums.bounds);
    return sums;
}

static void report_progress(void *context, double done)
{
    const run_state *run = context;
    if (run->options->progress)
        run->options->progress(run->options->context, done, (double)run->planned_segments);
}

static bale_status allreduce_prepass(void *context, bale_status status)
{
    return bale_allreduce_prepass(((run_state *)context)->driver, status);
}

static const char *against_data_of_format_1(const bale_fractal *fractal)
{
    if (fractal->rules.has_shapes)
        return "bale 0.1 left out spheres, discs and surfaces";
    return fractal->plan.method == BALE_METHOD_BATCHES ? "bale 0.1 divided and rounded batches another way" : NULL;
}

static bale_status adopt_prepass(void *context, const bale_prepass *prepass)
{
    run_state *run = context;
    run->planned_segments = bale_share_size(run->fractal->plan.segments, bale_share_of_rank(run->driver));
    bale_drop_prepass_of_format_1(run->driver, against_data_of_format_1(run->fractal));
    return bale_adopt_prepass(run->driver, prepass);
}

static bool checks_disk(const run_state *run)
{
    return run->options->output && !run->options->job.compress && !run->driver->state.is_continued;
}

static void warn_of_repeated_work(const run_state *run)
{
    const bool is_divided = run->driver->communicator || run->options->job.shard_count > 1;
    if (run->options->warn && is_divided && run->fractal->plan.method == BALE_METHOD_STRING)
        bale_warn(bale_warner_of(run->options), run->driver->info->model_name,
                  "%s, so every %s derives the whole string, and only the drawing is shared", run->fractal->plan.reason,
                  run->driver->communicator ? "rank" : "shard");
}

static bale_status restart_in_f64(void *context)
{
    bale_driver *driver = ((run_state *)context)->driver;
    driver->info->precision = driver->info->store = BALE_F64;
    return bale_revise_identity(driver);
}

static bale_status prepare(void *context)
{
    run_state *run = context;
    if (checks_disk(run) && run->options->job.resume)
        BALE_TRY(bale_check_disk_for_depth(run->fractal->rules.system.grammar, run->options));
    warn_of_repeated_work(run);
    double disk_free = 0;
    BALE_TRY(checks_disk(run) ? bale_free_disk(run->options->output, &disk_free) : BALE_OK);
    const double shards = (double)BALE_MAX(run->options->job.shard_count, 1);
    const bale_counting_pass counting = {bale_share_of_rank(run->driver),
                                         bale_pause_of(run->driver),
                                         adopt_prepass,
                                         allreduce_prepass,
                                         report_progress,
                                         restart_in_f64,
                                         run,
                                         shards * disk_free / BYTES_PER_SELECTED_POINT};
    BALE_TRY(bale_fractal_build(run->fractal, &run->settings, &counting));
    BALE_TRY(run->options->growth ? bale_add_growth(run->fractal, &run->settings) : BALE_OK);
    bale_fractal *fractal = run->fractal;
    if (run->earlier.format == 1 && fractal->has_one_radius) /* the file that it goes on with has none */
        fractal->plan.has_radius = false;
    BALE_TRY(bale_fractal_run_cost(fractal, run->options, &run->result.cost));
    BALE_TRY(checks_disk(run) ? bale_check_disk(fractal, run->options, &run->result.cost) : BALE_OK);
    bale_warn_of_fields(fractal, run->options);
    if (!run->options->fractal.has_angle)
        bale_warn_of_default_angle(fractal->rules.system.grammar, bale_warner_of(run->options));
    return BALE_OK;
}

static bale_status divide(shard_state *shard, bale_share share)
{
    const run_state *run = shard->run;
    const bale_division *division = &shard->division;
    bale_file_info *info = &shard->info;
    BALE_TRY(bale_fractal_divide(run->fractal, share, bale_parts_per_shard(run->fractal, run->options, share.count),
                                 bale_has_name(info->fields, "parent"), &shard->division));
    info->shard = (int64_t)share.index;
    info->shard_count = (int64_t)share.count;
    info->parts = (int64_t)division->count;
    info->first_segment = (int64_t)division->parts->first_segment;
    info->points = (int64_t)division->points;
    info->segments = info->lines = info->polygons = 0;
    for (const bale_part *part = division->parts; part < division->parts + division->count; part++) {
        info->segments += (int64_t)part->segments;
        info->lines += (int64_t)part->lines;
        info->polygons += (int64_t)part->polygons;
        if (run->options->output && part->segments + part->lines + part->polygon_points > INT32_MAX)
            return bale_fail(BALE_EARGUMENT, "a part must hold fewer than 2^31 points; ask for more parts or shards");
    }
    return BALE_OK;
}

static void serialize_shard(bale_checkpoint *checkpoint, void *context)
{
    shard_state *shard = context;
    bale_begin_group(checkpoint, "drawing", 1);
    BALE_RECORD(checkpoint, "reached", shard->job.reached);
    BALE_RECORD(checkpoint, "segments_done", shard->job.segments_done);
    BALE_RECORD(checkpoint, "bounds", shard->job.bounds);
    bale_fractal_file_serialize(checkpoint, &shard->file);
}

static bale_status take_piece(void *context, const bale_piece *piece)
{
    shard_state *shard = context;
    if (shard->file.output)
        return bale_fractal_file_put(&shard->file, piece);
    if (shard->run->options->digest)
        bale_digest_piece(&shard->file.digest, piece);
    return BALE_OK;
}

static bale_status draw(shard_state *shard, bale_output *output)
{
    run_state *run = shard->run;
    bale_draw_job *job = &shard->job;
    shard->file.digest.precision = shard->info.precision;
    BALE_TRY(output ? bale_fractal_file_open(&shard->file) : BALE_OK);
    if (output && output->has_file) {
        serialize_shard(&output->saved, shard);
        BALE_TRY(bale_checkpoint_close(&output->saved));
    }
    run->planned_segments = (uint64_t)shard->info.segments;
    run->sums.segments_drawn += run->planned_segments - job->segments_done;
    report_progress(run, (double)job->segments_done);
    while (!job->is_done) {
        BALE_TRY(bale_draw(job));
        BALE_TRY(job->is_done ? BALE_OK : bale_make_checkpoint(run->driver, output, serialize_shard, shard));
    }
    return BALE_OK;
}

static bale_status draw_shard(shard_state *shard, bale_share share, bale_output *output)
{
    run_state *run = shard->run;
    bale_file_info *info = &shard->info;
    BALE_TRY(divide(shard, share));
    const bale_fractal_sink sink = {shard, take_piece, bale_has_name(info->fields, "index"),
                                    bale_has_name(info->fields, "parent")};
    shard->job = (bale_draw_job){run->fractal,
                                 &shard->division,
                                 &sink,
                                 .piece_segments = output ? BALE_SEGMENTS_PER_WRITE : 0,
                                 .progress = report_progress,
                                 .context = run,
                                 .finds_bounds = true,
                                 .pause = bale_pause_of(run->driver)};
    /* A counting pass has already drawn it all. */
    if (run->fractal->method->recall_bounds && !output && !run->options->digest) {
        run->fractal->method->recall_bounds(run->fractal, &shard->division, shard->job.bounds);
        run->sums.segments_drawn += (uint64_t)info->segments;
    } else {
        BALE_TRY(draw(shard, output));
    }
    for (size_t k = 0; k < BALE_COUNT_OF(info->bounds); k++)
        info->bounds[k] = info->points ? shard->job.bounds[k] + 0 : NAN;
    const drawing_sums sums = sums_of(info, 0, shard->file.digest.digest);
    add_sums(&run->sums, &sums, sizeof sums, NULL);
    run->result.plan.first_segment = (uint64_t)info->first_segment;
    return BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    run_state *run = context;
    bale_file_info *whole = NULL;
    bale_status status = bale_describe_fractal(run->fractal, run->options, &whole);
    if (status == BALE_OK) {
        shard_state shard = {run, .info = *whole, .file = {output, &shard.info, .division = &shard.division}};
        status = draw_shard(&shard, share, output);
        status = output ? bale_fractal_file_close(&shard.file, status) : status;
        bale_division_free(&shard.division);
    }
    bale_file_free_info(whole);
    return status;
}

static void read_outcome(run_state *run, const bale_file_info *written)
{
    bale_fractal_plan *plan = &run->result.plan;
    run->sums = sums_of(written, run->sums.segments_drawn, bale_digest_of(written));
    plan->first_segment = (uint64_t)written->first_segment;
    plan->all_segments = (uint64_t)written->all_segments;
    plan->deepest = (uint32_t)written->deepest;
    plan->has_radius = bale_has_name(written->fields, "radius");
    plan->has_color = bale_has_name(written->fields, "color");
    plan->length = written->length;
    memcpy(plan->end, written->end, sizeof plan->end);
    run->result.cost.file_size = run->driver->file_size;
}

static bale_status conclude(void *context, const bale_file_info *written)
{
    run_state *run = context;
    bale_fractal_result *result = &run->result;
    const drawing_sums *sums = &run->sums;
    const uint64_t first_segment = result->plan.first_segment;
    BALE_TRY(bale_allreduce(run->driver, &run->sums, sizeof run->sums, add_sums, NULL));
    result->plan = run->fractal->plan;
    result->plan.first_segment = first_segment;
    if (written)
        read_outcome(run, written);
    result->was_finished = run->driver->state.is_finished;
    result->segments_drawn = sums->segments_drawn;
    result->plan.segments = sums->segments;
    result->plan.lines = sums->lines;
    result->plan.polygons = sums->polygons;
    result->plan.points = sums->points;
    result->cost.parts = (int64_t)sums->parts;
    result->digest = sums->digest;
    memcpy(result->bounds, sums->bounds, sizeof result->bounds);
    BALE_TRY(bale_broadcast(run->driver, result, sizeof *result));
    result->plan.reason = run->fractal->plan.reason;
    if (!result->was_finished)
        bale_warn_of_drawing(run->fractal, run->options, result->bounds);
    if (!result->was_finished && run->options->output && run->options->job.shard_count <= 1 && !run->options->growth &&
        !run->settings.has_window)
        bale_warn_of_widths(run->fractal, result->bounds, bale_warner_of(run->options));
    return BALE_OK;
}

static bale_status plan(void *context, bale_driver *driver, const void *model, const void *given)
{
    run_state *run = context;
    run->driver = driver;
    const bale_grammar *grammar = model;
    const bale_fractal_run_options *options = run->options = given;
    bale_begin_run(driver, options, options->output);
    run->sums = (drawing_sums){.bounds = {NAN, NAN, NAN, NAN, NAN, NAN}};
    run->settings = options->fractal;
    run->settings.threads = bale_threads_for(driver, run->settings.threads);
    run->settings.may_estimate = false;
    const bale_earlier_run earlier = run->earlier =
        bale_find_earlier_run(options->output, &options->job, options->force);
    if (!run->settings.precision && (earlier.has_data || earlier.format == 1 || earlier.precision == BALE_F64))
        run->settings.precision = earlier.precision; /* the choice has been made */
    if (options->output && grammar->view.name)
        BALE_TRY(bale_check_target(options->output, grammar->view.name, true));
    if (checks_disk(run) && !options->job.resume)
        BALE_TRY(bale_check_disk_for_depth(grammar, options));
    BALE_TRY(bale_fractal_begin(grammar, &run->settings, &run->fractal));
    BALE_TRY(bale_check_fractal_run(run->fractal, options, driver->communicator && driver->communicator->size > 1));
    driver->changed_keys = run->fractal->rules.has_shapes ? "method,inputs" : NULL;
    return bale_describe_fractal(run->fractal, options, &run->driver->info);
}

static void end_run(void *context, bale_status status, void *result)
{
    run_state *run = context;
    if (status == BALE_OK && result)
        *(bale_fractal_result *)result = run->result;
    bale_fractal_free(run->fractal);
}

const bale_kind bale_lsystem_kind = {
    .name = "an L-system",
    .unit = "segments",
    .model = BALE_OF_GRAMMAR,
    .is_model = bale_is_grammar_path,
    .command = bale_fractal_command,
    .run_size = sizeof(run_state),
    .plan = plan,
    .prepare = prepare,
    .run_shard = run_shard,
    .conclude = conclude,
    .end = end_run,
    .file = BALE_FRACTAL_FILE,
    .schema = &bale_fractal_schema,
    .report_file = bale_report_fractal_file,
    .verify = bale_verify_fractal,
    .merge = bale_merge_fractal,
    .copy = bale_copy_fractal,
    .export = bale_export_scene,
    .write_scene = bale_export_stored_fractal,
    .write_view = bale_write_fractal_view,
};

bale_status bale_fractal_run(const bale_grammar *grammar, const bale_fractal_run_options *options,
                             bale_fractal_result *result)
{
    return grammar && options ? bale_drive(NULL, &bale_lsystem_kind, grammar, options, result) : bale_null_argument();
}
