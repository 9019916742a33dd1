/* A swarm's run, as work for the conductor. */
#include "kinds/swarm/shard.h"

#include "base/host.h"
#include "kinds/swarm/kind.h"
#include "kinds/swarm/statistics.h"
#include "store/provenance.h"

#include <stdlib.h>

typedef struct {
    bale_run_options options;
    bale_job job;
    bale_conductor *conductor;
    bale_swarm_sums sums;
    /* Of the last frames. With no file to merge, a team's digest needs them all. */
    uint64_t *ledgers;
    int64_t ledger_count;
    bale_result result;
} run_state;

static void add_sums(void *own, const void *other, size_t size, const void *unused)
{
    (void)size, (void)unused;
    bale_swarm_sums *sums = own;
    const bale_swarm_sums *more = other;
    sums->turtle_steps += more->turtle_steps;
    sums->digest += more->digest;
    bale_add_faults(&sums->faults, &more->faults);
}

static void add_ledgers(void *own, const void *other, size_t size, const void *context)
{
    const bale_ledger_layout *layout = context;
    for (size_t at = 0; at < size / sizeof(uint64_t); at += layout->words)
        bale_ledger_merge(layout, (uint64_t *)own + at, (const uint64_t *)other + at);
}

/* Before any member has allocated its turtles, since each would see the same memory as free. */
static bale_status check_node_memory(run_state *run)
{
    const bale_team *team = run->conductor->team;
    const uint64_t count = run->conductor->state.shard_count;
    const int busy = (int)BALE_MIN((uint64_t)team->node_size, count);
    BALE_TRY(bale_job_take_share(&run->job, (bale_share){(uint64_t)team->rank % count, count}));
    run->job.plan.memory_free = bale_share_of_memory(busy);
    const bale_status status = bale_job_check_room(&run->job, true, false);
    if (status != BALE_OK && busy > 1)
        bale_set_message("%s\nthat is for each of the %d ranks that share a node", bale_message(), busy);
    return status;
}

static bale_status prepare(void *context)
{
    run_state *run = context;
    const bale_conductor *conductor = run->conductor;
    BALE_TRY(bale_job_check_room(&run->job, conductor->state.shard_count == 1 && bale_is_first(conductor),
                                 !conductor->state.is_continued && !conductor->options->compress));
    return conductor->team && conductor->state.shard_count > 1 ? check_node_memory(run) : BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    run_state *run = context;
    if (run->conductor->state.shard_count > 1) {
        BALE_TRY(bale_job_take_share(&run->job, share));
        BALE_TRY(bale_job_check_room(&run->job, true, false));
    }
    bale_swarm_shard shard = {&run->job, run->conductor, output, output ? NULL : run->ledgers,
                              .ledger_count = run->ledger_count};
    BALE_TRY(bale_run_swarm_shard(&shard));
    add_sums(&run->sums, &shard.sums, sizeof shard.sums, NULL);
    return BALE_OK;
}

static bale_status read_outcome(run_state *run, const bale_file_info *written)
{
    run->sums.faults.poses_not_finite = written->not_finite;
    run->sums.faults.capped_moves = written->capped_moves;
    run->sums.faults.running = written->running;
    run->sums.faults.strays = written->strays;
    run->result.digest = bale_digest_of(written);
    run->result.plan.file_size = run->conductor->file_size;
    bale_h5 h5;
    if (bale_h5_open(&h5, run->conductor->path) == BALE_OK)
        bale_read_ledgers(&h5, &run->job.binding.layout, written->frames - 1, 1, run->ledgers);
    return bale_h5_close(&h5);
}

/* The statistics of earlier frames matter only to a team's digest. */
static bale_status tell_statistics(run_state *run)
{
    const bale_run_options *options = run->job.options;
    const bale_ledger_layout *layout = &run->job.binding.layout;
    bale_clerk clerk;
    bale_frame frame = {0};
    const bale_status status = bale_clerk_prepare(&clerk, layout);
    for (int64_t i = 0; status == BALE_OK && i < run->ledger_count; i++) {
        frame = bale_frame_with(&clerk, bale_frame_at(&run->job.plan, run->job.plan.frames - run->ledger_count + i),
                                run->ledgers + (size_t)i * layout->words);
        run->result.digest += options->digest && !options->output ? bale_hash_statistics(&frame) : 0;
    }
    if (status == BALE_OK && options->conclude)
        options->conclude(options->context, frame.statistics, frame.statistic_count);
    bale_clerk_free(&clerk);
    return status;
}

static bale_status conclude(void *context, const bale_file_info *written)
{
    run_state *run = context;
    const bale_conductor *conductor = run->conductor;
    const bale_ledger_layout *layout = &run->job.binding.layout;
    BALE_TRY(bale_pool(conductor, &run->sums, sizeof run->sums, add_sums, NULL));
    run->job.plan = run->result.plan;
    run->result.digest = run->sums.digest;
    BALE_TRY(written ? read_outcome(run, written) : BALE_OK);
    run->result.was_finished = conductor->state.is_finished;
    run->result.turtle_steps = run->sums.turtle_steps;
    run->result.not_finite = run->sums.faults.poses_not_finite;
    run->result.capped_moves = run->sums.faults.capped_moves;
    run->result.running = run->sums.faults.running;
    run->result.strays = run->sums.faults.strays;
    BALE_TRY(bale_pool(conductor, run->ledgers, (size_t)run->ledger_count * layout->words * sizeof *run->ledgers,
                       add_ledgers, layout));
    BALE_TRY(
        bale_spread(conductor, &run->result.turtle_steps, sizeof run->result - offsetof(bale_result, turtle_steps)));
    BALE_TRY(bale_spread(conductor, &run->result.plan.file_size, sizeof run->result.plan.file_size));
    if (bale_is_first(conductor))
        bale_warn_of_faults(run->job.syntax, &run->sums.faults, (uint64_t)run->job.plan.turtles,
                            bale_warner_of(conductor));
    return tell_statistics(run);
}

static bale_status plan(void *context, bale_conductor *conductor, const void *model, const void *given)
{
    run_state *run = context;
    run->conductor = conductor;
    run->options = *(const bale_run_options *)given;
    const bale_run_options *options = &run->options;
    run->options.swarm.threads = bale_threads_for(conductor, options->swarm.threads);
    bale_begin_run(conductor, options, options->output);
    conductor->init = options->init;
    BALE_TRY(bale_job_plan(&run->job, model, options));
    run->result.plan = run->job.plan;
    const size_t words = run->job.binding.layout.words;
    run->ledger_count =
        run->conductor->team && options->digest && !options->output && words > 0 ? run->job.plan.frames : 1;
    run->ledgers = calloc((size_t)run->ledger_count, BALE_MAX(words, 1) * sizeof *run->ledgers);
    return run->ledgers ? bale_describe_swarm(&run->job, &conductor->info) : bale_out_of_memory();
}

static void end_run(void *context, bale_status status, void *result)
{
    run_state *run = context;
    if (status == BALE_OK && result)
        *(bale_result *)result = run->result;
    free(run->ledgers);
    bale_job_free(&run->job);
}

/* It takes what no other kind does. */
static bool is_model(const char *path, bool is_hinted) { return (void)path, (void)is_hinted, true; }

const bale_kind bale_swarm_kind = {
    .name = "a swarm",
    .unit = "turtle-steps",
    .model = BALE_OF_SWARM,
    .is_model = is_model,
    .command = bale_swarm_command,
    .run_size = sizeof(run_state),
    .plan = plan,
    .prepare = prepare,
    .run_shard = run_shard,
    .conclude = conclude,
    .end = end_run,
    .file = BALE_SWARM_FILE,
    .schema = &bale_swarm_schema,
    .report_file = bale_report_swarm_file,
    .verify = bale_verify_swarm,
    .merge = bale_merge_swarm,
    .copy = bale_copy_swarm,
    .export = bale_export_swarm,
    .write_scene = bale_export_stored_swarm,
    .write_view = bale_write_swarm_view,
};

bale_status bale_run(const bale_model *model, const bale_run_options *options, bale_result *result)
{
    return model && options ? bale_drive(NULL, &bale_swarm_kind, model, options, result) : bale_null_argument();
}
