/* A swarm's run, as work for the driver. */
#include "kinds/swarm/shard.h"

#include "base/host.h"
#include "kinds/swarm/kind.h"
#include "kinds/swarm/statistics.h"
#include "store/provenance.h"
#include "swarm/native.h"

#include <stdlib.h>

enum { CELLS_PER_MESSAGE = 1 << 20 };

typedef struct {
    bale_run_options options;
    bale_swarm_job job;
    bale_driver *driver;
    bale_swarm_sums sums;
    /* Of the last frame. If ranks make a digest with no file to merge, of every frame. */
    uint64_t *accumulators;
    int64_t accumulator_count;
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

static void add_slots(void *own, const void *other, size_t size, const void *context)
{
    const bale_accumulator_layout *layout = context;
    for (size_t at = 0; at < size / sizeof(uint64_t); at += layout->words)
        bale_merge_slots(layout, (uint64_t *)own + at, (const uint64_t *)other + at);
}

static void add_cells(void *own, const void *other, size_t size, const void *slot)
{
    bale_merge_cells(slot, own, other, size / sizeof(uint64_t) / bale_cell_words(slot));
}

/* A volume goes a piece at a time, since each call needs room for another copy. */
static bale_status add_up_ranks(const run_state *run)
{
    const bale_accumulator_layout *layout = &run->job.binding.layout;
    const size_t count = (size_t)run->accumulator_count;
    if (!bale_has_volumes(layout))
        return bale_allreduce(run->driver, run->accumulators, count * layout->words * sizeof(uint64_t), add_slots,
                              layout);
    for (uint64_t *words = run->accumulators; words < run->accumulators + count * layout->words;
         words += layout->words) {
        BALE_TRY(bale_allreduce(run->driver, words, layout->slot_words * sizeof *words, add_slots, layout));
        for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
            for (size_t first = 0; first < slot->cell_count; first += CELLS_PER_MESSAGE)
                BALE_TRY(bale_allreduce(run->driver, words + slot->first_cell + first * bale_cell_words(slot),
                                        BALE_MIN(slot->cell_count - first, CELLS_PER_MESSAGE) * bale_cell_words(slot) *
                                            sizeof *words,
                                        add_cells, slot));
        BALE_TRY(bale_check_volumes(layout, words));
    }
    return BALE_OK;
}

/* Before any rank has allocated its turtles, since each would see the same memory as free. */
static bale_status check_node_memory(run_state *run)
{
    const bale_communicator *communicator = run->driver->communicator;
    const uint64_t count = run->driver->state.shard_count;
    const int busy = (int)BALE_MIN((uint64_t)communicator->node_size, count);
    BALE_TRY(bale_job_take_share(&run->job, (bale_share){(uint64_t)communicator->rank % count, count}));
    run->job.plan.memory_free = bale_share_of_memory(busy);
    const bale_status status = bale_job_check_room(&run->job, true, false);
    if (status != BALE_OK && busy > 1)
        bale_set_message("%s\nthat is for each of the %d ranks that share a node", bale_message(), busy);
    return status;
}

static bale_status prepare(void *context)
{
    run_state *run = context;
    const bale_driver *driver = run->driver;
    BALE_TRY(bale_job_check_room(&run->job, driver->state.shard_count == 1 && bale_is_first_rank(driver),
                                 !driver->state.is_continued && !driver->options->compress));
    return driver->communicator && driver->state.shard_count > 1 ? check_node_memory(run) : BALE_OK;
}

static bale_status run_shard(void *context, bale_share share, bale_output *output)
{
    run_state *run = context;
    if (run->driver->state.shard_count > 1) {
        BALE_TRY(bale_job_take_share(&run->job, share));
        BALE_TRY(bale_job_check_room(&run->job, true, false));
    }
    bale_swarm_shard shard = {&run->job, run->driver, output, output ? NULL : run->accumulators,
                              .accumulator_count = run->accumulator_count};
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
    run->sums.faults.left_flow = written->left_flow;
    run->result.digest = bale_digest_of(written);
    run->result.plan.file_size = run->driver->file_size;
    bale_h5 h5;
    if (bale_h5_open(&h5, run->driver->path) == BALE_OK)
        bale_read_accumulators(&h5, &run->job.binding.layout, written->frames - 1, 1, run->accumulators);
    if (h5.status == BALE_OK && run->options.conclude)
        bale_read_cells(&h5, &run->job.binding.layout, bale_frame_at(&run->job.plan, written->frames - 1),
                        run->accumulators);
    return bale_h5_close(&h5);
}

/* The statistics of earlier frames matter only to a digest that ranks make with no file. */
static bale_status tell_statistics(run_state *run)
{
    const bale_run_options *options = run->job.options;
    const bale_accumulator_layout *layout = &run->job.binding.layout;
    bale_finalizer finalizer;
    bale_frame frame = {0};
    const bale_status status = bale_finalizer_prepare(&finalizer, layout);
    for (int64_t i = 0; status == BALE_OK && i < run->accumulator_count; i++) {
        frame = bale_frame_with(&finalizer,
                                bale_frame_at(&run->job.plan, run->job.plan.frames - run->accumulator_count + i),
                                run->accumulators + (size_t)i * layout->words);
        run->result.digest += options->digest && !options->output ? bale_hash_statistics(&frame) : 0;
    }
    if (status == BALE_OK && bale_is_first_rank(run->driver))
        bale_warn_of_volumes(run->job.syntax, &frame, bale_warner_of(run->driver));
    if (status == BALE_OK && options->conclude)
        options->conclude(options->context, frame.statistics, frame.statistic_count);
    bale_finalizer_free(&finalizer);
    return status;
}

static bale_status conclude(void *context, const bale_file_info *written)
{
    run_state *run = context;
    const bale_driver *driver = run->driver;
    BALE_TRY(bale_allreduce(driver, &run->sums, sizeof run->sums, add_sums, NULL));
    run->job.plan = run->result.plan;
    run->result.digest = run->sums.digest;
    BALE_TRY(written ? read_outcome(run, written) : BALE_OK);
    run->result.was_finished = driver->state.is_finished;
    run->result.turtle_steps = run->sums.turtle_steps;
    run->result.not_finite = run->sums.faults.poses_not_finite;
    run->result.capped_moves = run->sums.faults.capped_moves;
    run->result.running = run->sums.faults.running;
    run->result.native = bale_native_program_of(run->job.binding.native);
    run->result.strays = run->sums.faults.strays;
    run->result.left_flow = run->sums.faults.left_flow;
    BALE_TRY(add_up_ranks(run));
    BALE_TRY(
        bale_broadcast(driver, &run->result.turtle_steps, sizeof run->result - offsetof(bale_result, turtle_steps)));
    BALE_TRY(bale_broadcast(driver, &run->result.plan.file_size, sizeof run->result.plan.file_size));
    if (bale_is_first_rank(driver))
        bale_warn_of_faults(run->job.syntax, &run->sums.faults, (uint64_t)run->job.plan.turtles,
                            bale_warner_of(driver));
    return tell_statistics(run);
}

static bale_status plan(void *context, bale_driver *driver, const void *model, const void *given)
{
    run_state *run = context;
    run->driver = driver;
    run->options = *(const bale_run_options *)given;
    const bale_run_options *options = &run->options;
    run->options.swarm.threads = bale_threads_for(driver, options->swarm.threads);
    bale_begin_run(driver, options, options->output);
    driver->init = options->init;
    BALE_TRY(bale_job_plan(&run->job, model, options));
    run->result.plan = run->job.plan;
    const size_t words = run->job.binding.layout.words;
    run->accumulator_count =
        run->driver->communicator && options->digest && !options->output && words > 0 ? run->job.plan.frames : 1;
    run->accumulators = calloc((size_t)run->accumulator_count, BALE_MAX(words, 1) * sizeof *run->accumulators);
    return run->accumulators ? bale_describe_swarm(&run->job, &driver->info) : bale_out_of_memory();
}

static void end_run(void *context, bale_status status, void *result)
{
    run_state *run = context;
    if (status == BALE_OK && result)
        *(bale_result *)result = run->result;
    free(run->accumulators);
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
