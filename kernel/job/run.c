/* A swarm's run: a sweep for each frame, with the results going to the checksums, the file and the caller.
 * With no rows to store, the turtles go through all the frames a batch at a time. */
#include "job/plan.h"

#include "io/swarm_file.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_job job;
    bale_swarm *swarm;
    bale_checksums checksums;
    bale_swarm_file *file;
    bale_sink sinks[3];
    size_t sink_count;
    uint64_t *totals; /* in batches, a ledger for each frame */
    uint64_t turtle_steps;
    bale_faults faults;
} run_state;

static bale_status checked(const run_state *run, size_t sink, bale_status status)
{
    const bool is_callers = run->job.options->sink && sink + 1 == run->sink_count;
    return status != BALE_OK && is_callers ? bale_fail(status, "the sink ended the run") : status;
}

static bale_status take(void *context, const bale_block *block)
{
    const run_state *run = context;
    for (size_t i = 0; i < run->sink_count; i++)
        if (run->sinks[i].take)
            BALE_TRY(checked(run, i, run->sinks[i].take(run->sinks[i].context, block)));
    return BALE_OK;
}

static bale_status announce(const run_state *run, const bale_frame *frame, bool ended)
{
    for (size_t i = 0; i < run->sink_count; i++) {
        const bale_sink *sink = &run->sinks[i];
        bale_status (*const tell)(void *, const bale_frame *) = ended ? sink->end_frame : sink->begin_frame;
        if (tell)
            BALE_TRY(checked(run, i, tell(sink->context, frame)));
    }
    return BALE_OK;
}

static void report_progress(void *context, double done_in_sweep)
{
    const run_state *run = context;
    const bale_run_options *options = run->job.options;
    const bale_swarm *swarm = run->swarm;
    const double steps = (double)run->job.plan.steps;
    const double done = (double)swarm->first * steps + (double)swarm->size * (double)BALE_MAX(swarm->step, 0);
    if (options->progress)
        options->progress(options->context, done + done_in_sweep, (double)run->job.plan.turtles * steps);
}

static bale_frame frame_at(const bale_plan *plan, int64_t index)
{
    const int64_t step = index + 1 == plan->frames ? plan->steps : index * plan->every;
    return (bale_frame){.index = index, .step = step, .time = (double)step * plan->timestep};
}

/* Takes the swarm through some frames, and adds its statistics to a ledger for each. */
static bale_status sweep_through(run_state *run, int64_t first, int64_t count, uint64_t *ledgers)
{
    const bale_syntax *syntax = run->job.syntax;
    const bale_plan *plan = &run->job.plan;
    bale_sweep sweep = {.frame_count = (size_t)count,
                        .recorder = &run->job.recorder,
                        .frame = frame_at(plan, first + count - 1),
                        .progress = report_progress,
                        .context = run,
                        .check_finite = first + count == plan->frames};
    for (int64_t i = 0; i < count; i++)
        sweep.steps[i] = frame_at(plan, first + i).step;
    if (syntax->statistic_count > 0)
        sweep.measuring = bale_statistics_use(syntax, bale_word_draws) ? BALE_MEASURE_ALL : BALE_MEASURE_CHANGES;
    BALE_TRY(bale_sweep_run(run->swarm, &sweep));
    for (size_t i = 0; i < sweep.frame_count; i++)
        bale_swarm_collect(run->swarm, i, ledgers + i * run->swarm->binding.layout.words);
    report_progress(run, 0);
    run->turtle_steps += sweep.turtle_steps;
    bale_note_last_sweep(&run->faults, run->swarm, &sweep);
    return BALE_OK;
}

static bale_status end_frame(run_state *run, bale_frame frame, const uint64_t *ledger)
{
    const bale_swarm *swarm = run->swarm;
    bale_ledger_read(&swarm->binding.layout, ledger, swarm->statistics, swarm->bin_sums);
    frame.statistics = swarm->statistics;
    frame.statistic_count = swarm->binding.layout.count;
    bale_note_frame(&run->faults, &frame);
    return announce(run, &frame, true);
}

static bale_status run_frames(run_state *run)
{
    uint64_t *ledger = run->swarm->ledger;
    for (int64_t index = 0; index < run->job.plan.frames; index++) {
        const bale_frame frame = frame_at(&run->job.plan, index);
        memset(ledger, 0, run->swarm->binding.layout.words * sizeof *ledger);
        BALE_TRY(announce(run, &frame, false));
        BALE_TRY(sweep_through(run, index, 1, ledger));
        BALE_TRY(end_frame(run, frame, ledger));
    }
    return BALE_OK;
}

static bale_status run_batches(run_state *run)
{
    const bale_plan *plan = &run->job.plan;
    const size_t words = run->swarm->binding.layout.words;
    const int64_t at_once = (int64_t)run->swarm->binding.frames_per_sweep;
    run->totals = calloc(words ? (size_t)plan->frames : 1, BALE_MAX(words, 1) * sizeof *run->totals);
    if (!run->totals)
        return bale_out_of_memory();
    for (size_t first = 0; first < (size_t)plan->turtles; first += run->swarm->size) {
        bale_swarm_restart(run->swarm, first);
        for (int64_t index = 0; index < plan->frames; index += at_once)
            BALE_TRY(sweep_through(run, index, BALE_MIN(at_once, plan->frames - index),
                                   run->totals + (size_t)index * words));
    }
    for (int64_t index = 0; index < plan->frames; index++) {
        const bale_frame frame = frame_at(plan, index);
        BALE_TRY(announce(run, &frame, false));
        BALE_TRY(end_frame(run, frame, run->totals + (size_t)index * words));
    }
    return BALE_OK;
}

static bale_status connect_sinks(run_state *run)
{
    const bale_run_options *options = run->job.options;
    const bale_binding *binding = &run->swarm->binding;
    bale_recorder *recorder = &run->job.recorder;
    recorder->sink = (bale_sink){.context = run, .take = take};
    recorder->buffers = bale_allocate_aligned(bale_recorder_size(recorder, binding), 1);
    if (!recorder->buffers)
        return bale_out_of_memory();
    if (options->output || options->digest) {
        BALE_TRY(bale_checksums_create(&run->checksums, &run->job.plan, binding->first_id));
        run->sinks[run->sink_count++] = bale_checksums_sink(&run->checksums);
    }
    if (options->output) {
        BALE_TRY(bale_swarm_file_create(options, binding, &run->checksums, &run->file));
        run->sinks[run->sink_count++] = bale_swarm_file_sink(run->file);
    }
    if (options->sink)
        run->sinks[run->sink_count++] = *options->sink;
    return BALE_OK;
}

static bale_status run_all(run_state *run, const bale_model *model, const bale_run_options *options)
{
    BALE_TRY(bale_job_plan(&run->job, model, options));
    BALE_TRY(bale_job_check_room(&run->job));
    BALE_TRY(bale_swarm_allocate(&run->job.binding, &run->swarm));
    BALE_TRY(connect_sinks(run));
    BALE_TRY(options->no_frames ? run_batches(run) : run_frames(run));
    run->faults.capped_moves = bale_swarm_capped_moves(run->swarm);
    bale_warn_of_faults(&run->job, &run->faults);
    return BALE_OK;
}

bale_status bale_run(const bale_model *model, const bale_run_options *options, bale_result *result)
{
    if (!model || !options)
        return bale_null_argument();
    run_state run = {0};
    bale_status status = run_all(&run, model, options);
    status = bale_swarm_file_finish(run.file, status);
    if (status == BALE_OK && result)
        *result = (bale_result){.plan = run.job.plan,
                                .turtle_steps = run.turtle_steps,
                                .not_finite = run.faults.poses_not_finite,
                                .capped_moves = run.faults.capped_moves,
                                .digest = run.checksums.digest};
    free(run.totals);
    bale_checksums_free(&run.checksums);
    free(run.job.recorder.buffers);
    bale_swarm_free(run.swarm);
    bale_job_free(&run.job);
    return status;
}
