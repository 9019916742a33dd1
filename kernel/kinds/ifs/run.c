/* The chaos game of one IFS, as work for the driver. Its points are the one frame of a swarm's file. */
#include "ifs/chaos.h"

#include "base/host.h"
#include "base/paths.h"
#include "kinds/kinds.h"
#include "kinds/swarm/file.h"
#include "kinds/swarm/frames.h"
#include "run/describe.h"
#include "run/driver.h"
#include "store/provenance.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct {
    bale_ifs_binding binding;
    const bale_ifs *ifs;
    const bale_run_options *options;
    bale_source source; /* its maps, as a table */
    bale_driver *driver;
    uint64_t sums[2]; /* the points made, and the digest */
    bale_result result;
} run_state;

typedef struct {
    run_state *run;
    bale_plan plan;
    bale_file_info *info;
    bale_checksums checksums;
    bale_swarm_file *file;
    bale_sinks sinks;
    size_t next_round;
    char *buffers; /* by thread */
} shard_state;

enum { POINTS_MADE, DIGEST };

/* It has an array, so that loops over it have an end to point to. */
static const bale_accumulator_layout no_statistics = {.stat_slots = (bale_stat_slot[1]){{0}}};

static size_t round_size(const bale_plan *plan)
{
    return (size_t)3 * BALE_POINTS_PER_ROUND * bale_real_size(plan->precision);
}

static bale_status plan_share(const run_state *run, bale_share share, bale_plan *plan)
{
    const bale_run_options *options = run->options;
    const bale_ifs_binding *binding = &run->binding;
    const int64_t points = (int64_t)bale_share_size((uint64_t)binding->points, share);
    *plan = (bale_plan){.turtles = points,
                        .every = 1,
                        .frames = 1,
                        .kept = points,
                        .parts = bale_parts_for(points, options->parts),
                        .first_turtle = (int64_t)bale_share_start((uint64_t)binding->points, share),
                        .all_turtles = binding->points,
                        .all_kept = binding->points,
                        .timestep = 1,
                        .seed = options->swarm.has_seed ? options->swarm.seed : 0,
                        .precision = binding->game.precision,
                        .store = binding->game.precision,
                        .backend = binding->game.backend,
                        .threads = binding->threads,
                        .field_count = 1,
                        .fields = {{"position", 3}},
                        .memory_free = bale_free_memory()};
    plan->memory_needed =
        (double)plan->threads * (double)round_size(plan) + bale_swarm_file_memory(plan, &no_statistics);
    plan->file_size = bale_swarm_file_size(plan, &no_statistics, run->source.text, false);
    BALE_TRY(bale_check_swarm_parts(plan));
    return bale_free_disk(options->output ? options->output : "", &plan->disk_free);
}

static bale_status describe(const run_state *run, const bale_plan *plan, bale_share share, bale_file_info **info)
{
    BALE_TRY(bale_describe_run(&run->source, plan->backend, &run->options->job, share, info));
    bale_describe_frames(plan, run->options, *info);
    return bale_check_info(*info);
}

static bale_status prepare(void *context)
{
    const run_state *run = context;
    const bale_plan *plan = &run->result.plan;
    if (!run->options->output || run->options->job.compress || run->driver->state.is_continued ||
        plan->file_size <= plan->disk_free)
        return BALE_OK;
    return bale_fail(BALE_EFILE, "%" PRId64 " points need %s of disk space, but only %s is free", plan->turtles,
                     bale_bytes_text(plan->file_size).text, bale_bytes_text(plan->disk_free).text);
}

/* How many of the shard's points come before a round. */
static size_t points_before(const bale_plan *plan, size_t round)
{
    const int64_t first = (int64_t)(round * BALE_POINTS_PER_ROUND) - plan->first_turtle;
    return (size_t)BALE_MIN(BALE_MAX(first, 0), plan->turtles);
}

static bale_status play_round(void *context, size_t round, int thread)
{
    shard_state *shard = context;
    const bale_plan *plan = &shard->plan;
    const bale_run_options *options = shard->run->options;
    const bale_game *game = &shard->run->binding.game;
    const size_t first = points_before(plan, round);
    const size_t count = points_before(plan, round + 1) - first;
    const size_t skipped = ((size_t)plan->first_turtle + first) % BALE_POINTS_PER_ROUND;
    char *points = shard->buffers + (size_t)thread * round_size(plan);
    if (!bale_play_round(game, round, skipped + count, points, false))
        return bale_refuse_divergence(shard->run->ifs, game);
    if (thread == 0 && options->progress)
        options->progress(options->context, (double)(first + count), (double)plan->turtles);
    const void *rows = points + 3 * skipped * bale_real_size(plan->precision);
    return count ? bale_sinks_take(&shard->sinks, &(bale_block){bale_frame_at(plan, 0), first, count, &rows}) : BALE_OK;
}

static void serialize_shard(bale_checkpoint *checkpoint, void *context)
{
    shard_state *shard = context;
    bale_begin_group(checkpoint, "ifs", 1);
    BALE_RECORD(checkpoint, "next_round", shard->next_round);
    bale_record(checkpoint, "checksums", shard->checksums.sums,
                bale_checksum_blocks(&shard->plan) * sizeof *shard->checksums.sums);
    bale_swarm_file_serialize(checkpoint, shard->file);
}

static bale_status connect_sinks(shard_state *shard, bale_share share, bale_output *output)
{
    const run_state *run = shard->run;
    bale_sinks *sinks = &shard->sinks;
    if (output || run->options->digest) {
        BALE_TRY(bale_checksums_create(&shard->checksums, &shard->plan,
                                       run->options->swarm.first_id + (uint64_t)shard->plan.first_turtle));
        sinks->of[sinks->count++] = bale_checksums_sink(&shard->checksums);
    }
    if (output) {
        BALE_TRY(describe(run, &shard->plan, share, &shard->info));
        BALE_TRY(bale_swarm_file_open(
            &(bale_swarm_contents){output, shard->info, &no_statistics, &shard->checksums, .keeps_open_frame = true},
            &shard->file));
        sinks->of[sinks->count++] = bale_swarm_file_sink(shard->file);
    }
    sinks->ends_with_callers = run->options->sink;
    if (run->options->sink)
        sinks->of[sinks->count++] = *run->options->sink;
    if (!output || !output->has_file)
        return bale_sinks_begin(sinks, bale_frame_at(&shard->plan, 0));
    serialize_shard(&output->saved, shard);
    return bale_checkpoint_close(&output->saved);
}

static bale_status play_shard(shard_state *shard, bale_share share, bale_output *output)
{
    run_state *run = shard->run;
    const bale_plan *plan = &shard->plan;
    BALE_TRY(plan_share(run, share, &shard->plan));
    shard->buffers = bale_allocate_aligned((size_t)plan->threads, round_size(plan));
    if (!shard->buffers)
        return bale_out_of_memory();
    shard->next_round = (size_t)plan->first_turtle / BALE_POINTS_PER_ROUND;
    BALE_TRY(connect_sinks(shard, share, output));
    run->sums[POINTS_MADE] += (size_t)plan->turtles - points_before(plan, shard->next_round);
    const size_t end = BALE_DIVIDE_UP((size_t)(plan->first_turtle + plan->turtles), BALE_POINTS_PER_ROUND);
    while (shard->next_round < end) {
        BALE_TRY(bale_parallel_for_from(&shard->next_round, end, plan->threads, play_round, shard,
                                        bale_pause_of(run->driver)));
        /* The file buffers a small frame in memory, where a checkpoint would miss it. */
        if (shard->next_round < end && plan->turtles > BALE_POINTS_PER_ROUND)
            BALE_TRY(bale_make_checkpoint(run->driver, output, serialize_shard, shard));
    }
    BALE_TRY(bale_sinks_end(&shard->sinks, bale_frame_at(plan, 0)));
    run->sums[DIGEST] += shard->checksums.digest;
    return BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    shard_state shard = {.run = context};
    bale_status status = play_shard(&shard, share, output);
    status = bale_swarm_file_close(shard.file, status);
    bale_checksums_free(&shard.checksums);
    bale_file_free_info(shard.info);
    free(shard.buffers);
    return status;
}

static bale_status conclude(void *context, const bale_file_info *written)
{
    run_state *run = context;
    bale_result *result = &run->result;
    BALE_TRY(bale_allreduce(run->driver, run->sums, sizeof run->sums, bale_add_words, NULL));
    result->turtle_steps = run->sums[POINTS_MADE];
    result->digest = written ? bale_digest_of(written) : run->sums[DIGEST];
    result->was_finished = run->driver->state.is_finished;
    result->plan.file_size = written ? run->driver->file_size : result->plan.file_size;
    BALE_TRY(bale_broadcast(run->driver, &result->plan.file_size, sizeof result->plan.file_size));
    return bale_broadcast(run->driver, &result->digest, sizeof result->digest);
}

char *bale_text_of_maps(const bale_ifs *ifs)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (out)
        bale_print_maps(out, ifs->sets->maps, ifs->sets->count, ifs->dimensions);
    if (out && bale_close_stream(out))
        return text;
    free(text);
    return NULL;
}

static bale_status plan_run(run_state *run, int threads, bale_file_info **info)
{
    const bale_run_options *options = run->options;
    bale_share share;
    if (options->field_count || options->keep || options->no_frames || options->init ||
        options->swarm.parameter_count || options->swarm.store)
        return bale_fail(BALE_EARGUMENT,
                         "the run of an IFS takes no --fields, --keep, --no-frames, --init, --set or --store");
    BALE_TRY(bale_asked_share(&options->job, &share));
    BALE_TRY(bale_check_parts(options->parts));
    bale_swarm_options swarm = options->swarm;
    swarm.threads = threads;
    if (!swarm.precision)
        swarm.precision =
            bale_precision_in_format_1(bale_find_earlier_run(options->output, &options->job, options->force));
    BALE_TRY(bale_ifs_bind(run->ifs, &swarm, &run->binding));
    run->source.name = run->ifs->path;
    if (!(run->source.text = bale_text_of_maps(run->ifs)))
        return bale_out_of_memory();
    BALE_TRY(plan_share(run, share, &run->result.plan));
    return describe(run, &run->result.plan, share, info);
}

static bale_status plan(void *context, bale_driver *driver, const void *model, const void *given)
{
    run_state *run = context;
    run->driver = driver;
    run->ifs = model;
    const bale_run_options *options = run->options = given;
    bale_begin_run(driver, options, options->output);
    return plan_run(run, bale_threads_for(driver, options->swarm.threads), &driver->info);
}

static void end_run(void *context, bale_status status, void *result)
{
    run_state *run = context;
    if (status == BALE_OK && result)
        *(bale_result *)result = run->result;
    free(run->source.text);
}

static bool is_model(const char *path, bool is_hinted) { return (void)is_hinted, bale_is_ifs_path(path); }

/* Its files are a swarm's, with one frame, so that every reader of those takes them. */
const bale_kind bale_ifs_kind = {
    .name = "an IFS",
    .unit = "points",
    .model = BALE_OF_IFS,
    .is_model = is_model,
    .command = bale_ifs_command,
    .run_size = sizeof(run_state),
    .plan = plan,
    .prepare = prepare,
    .run_shard = run_shard,
    .conclude = conclude,
    .end = end_run,
};

bale_status bale_ifs_run(const bale_ifs *ifs, const bale_run_options *options, bale_result *result)
{
    return ifs && options ? bale_drive(NULL, &bale_ifs_kind, ifs, options, result) : bale_null_argument();
}

bale_status bale_ifs_run_plan(const bale_ifs *ifs, const bale_run_options *options, bale_plan *plan)
{
    if (!ifs || !options || !plan)
        return bale_null_argument();
    run_state run = {.ifs = ifs, .options = options};
    bale_file_info *info = NULL;
    const bale_status status = plan_run(&run, options->swarm.threads, &info);
    *plan = run.result.plan;
    bale_file_free_info(info);
    free(run.source.text);
    return status;
}
