/* A sweep for each frame, with the results going to the checksums, the file and the caller. With no rows to store, the
 * turtles go through all the frames a batch at a time. A long way is gone in slices, between which it can pause. */
#include "kinds/swarm/shard.h"

#include "base/host.h"

#include <stdlib.h>
#include <string.h>

/* Each slice takes every turtle through memory once, which must cost little beside its steps. */
#define LEAST_SECONDS_PER_TURTLE 100e-9

/* The longest is for turtles whose steps grow dearer as they go. */
enum { ALLOWANCE_GROWTH = 8, LONGEST_SLICE = 1 << 14 };

static void report_progress(void *context, double done_in_sweep)
{
    const bale_swarm_shard *shard = context;
    const bale_run_options *options = shard->job->options;
    const bale_plan *plan = &shard->job->plan;
    const bale_swarm *swarm = shard->swarm;
    const double steps = (double)plan->steps;
    const double done = (double)(swarm->first - (size_t)plan->first_turtle) * steps +
                        (double)swarm->size * (double)BALE_MAX(swarm->step, 0);
    if (options->progress)
        options->progress(options->context, done + done_in_sweep, (double)plan->turtles * steps);
}

static bale_status run_sweep(bale_swarm_shard *shard, bale_sweep *sweep)
{
    bale_swarm *swarm = shard->swarm;
    const double steps = (double)(sweep->steps[sweep->frame_count - 1] - BALE_MAX(swarm->step, 0));
    const bool is_opening = swarm->step <= 0;
    const double began = bale_now();
    sweep->progress = report_progress;
    sweep->context = shard;
    BALE_TRY(bale_sweep_run(swarm, sweep));
    report_progress(shard, 0);
    shard->sums.turtle_steps += sweep->counts.turtle_steps;
    const double wanted = fmax(bale_seconds_between_looks(shard->conductor),
                               (double)swarm->size * LEAST_SECONDS_PER_TURTLE / shard->job->plan.threads);
    if (steps == 0 || isinf(wanted))
        return BALE_OK;
    const double fitting = fmin(steps * wanted / (bale_now() - began), (double)shard->allowance * ALLOWANCE_GROWTH);
    shard->allowance = (int64_t)fmin(fmax(fitting, 1), sweep->counts.turtle_steps ? LONGEST_SLICE : 0x1p62);
    if (is_opening)
        shard->opening_allowance = BALE_MIN(shard->allowance, LONGEST_SLICE);
    return BALE_OK;
}

/* Takes the swarm through its next frames, and adds its statistics to a ledger for each. */
static bale_status sweep_through(bale_swarm_shard *shard, int64_t count, uint64_t *ledgers)
{
    const bale_syntax *syntax = shard->job->syntax;
    const bale_plan *plan = &shard->job->plan;
    const int64_t first = shard->next_frame;
    bale_sweep sweep = {.frame_count = (size_t)count,
                        .recorder = &shard->job->recorder,
                        .frame = bale_frame_at(plan, first + count - 1),
                        .is_last = first + count == plan->frames};
    for (int64_t i = 0; i < count; i++)
        sweep.steps[i] = bale_frame_at(plan, first + i).step;
    if (syntax->statistic_count > 0)
        sweep.measuring = bale_statistics_use(syntax, bale_word_draws) ? BALE_MEASURE_ALL : BALE_MEASURE_CHANGES;
    BALE_TRY(run_sweep(shard, &sweep));
    for (size_t i = 0; i < sweep.frame_count; i++)
        bale_swarm_collect(shard->swarm, i, ledgers + i * shard->layout.words);
    bale_note_last_sweep(&shard->sums.faults, shard->swarm, &sweep);
    shard->next_frame += count;
    if (sweep.is_last && plan->precision == BALE_F32 && shard->swarm->first == (size_t)plan->first_turtle)
        return bale_measure_rounding(shard->swarm, &shard->sums.faults.rounding);
    return BALE_OK;
}

static bale_status end_frame(bale_swarm_shard *shard, int64_t index, const uint64_t *ledger)
{
    const bale_frame frame = bale_frame_with(&shard->clerk, bale_frame_at(&shard->job->plan, index), ledger);
    const int64_t place = index - (shard->job->plan.frames - shard->ledger_count);
    if (shard->ledgers && place >= 0)
        memcpy(shard->ledgers + (size_t)place * shard->layout.words, ledger, shard->layout.words * sizeof *ledger);
    if (shard->ledgers && place >= 0 && shard->checksums.plan)
        shard->sums.digest -= bale_hash_statistics(&frame);
    bale_note_frame(&shard->sums.faults, &frame);
    return bale_sinks_end(&shard->sinks, frame);
}

static bale_status rest(bale_swarm_shard *shard)
{
    BALE_TRY(shard->file ? bale_swarm_file_commit(shard->file) : BALE_OK);
    return bale_rest(shard->conductor, shard->output, bale_carry_swarm_shard, shard);
}

static bale_status run_frame(bale_swarm_shard *shard)
{
    uint64_t *ledger = shard->swarm->ledger;
    const bale_status begun = bale_sinks_begin(&shard->sinks, bale_frame_at(&shard->job->plan, shard->next_frame));
    if (begun != BALE_OK) { /* A full disk shows here, before any harm, and may still have room for a checkpoint. */
        const bale_outcome outcome = bale_keep_outcome(begun);
        if (begun == BALE_EFILE && shard->next_frame > 0)
            rest(shard);
        return bale_recall_outcome(&outcome);
    }
    memset(ledger, 0, shard->layout.words * sizeof *ledger);
    BALE_TRY(sweep_through(shard, 1, ledger));
    return end_frame(shard, shard->next_frame - 1, ledger);
}

static bale_status advance(bale_swarm_shard *shard)
{
    const bale_plan *plan = &shard->job->plan;
    bale_swarm *swarm = shard->swarm;
    const int64_t from = BALE_MAX(swarm->step, 0);
    const int64_t most = BALE_MIN((int64_t)swarm->binding.frames_per_sweep, plan->frames - shard->next_frame);
    int64_t count = 0;
    while (count < most && bale_frame_at(plan, shard->next_frame + count).step - from <= shard->allowance)
        count++;
    if (count == 0)
        return run_sweep(shard, &(bale_sweep){.steps = {from + shard->allowance}, .frame_count = 1});
    if (!shard->totals)
        return run_frame(shard);
    BALE_TRY(sweep_through(shard, count, shard->totals + (size_t)shard->next_frame * shard->layout.words));
    if (shard->next_frame == plan->frames && swarm->first + swarm->size < swarm->binding.end_turtle) {
        bale_swarm_restart(swarm, swarm->first + swarm->size);
        shard->allowance = shard->opening_allowance;
        shard->next_frame = 0;
    }
    return BALE_OK;
}

static bale_status connect_sinks(bale_swarm_shard *shard)
{
    bale_job *job = shard->job;
    bale_sinks *sinks = &shard->sinks;
    job->recorder.sink = (bale_sink){.context = sinks, .take = bale_sinks_take};
    job->recorder.buffers = bale_allocate_aligned(bale_recorder_size(&job->recorder, &job->binding), 1);
    if (!job->recorder.buffers)
        return bale_out_of_memory();
    if (shard->output || job->options->digest) {
        BALE_TRY(
            bale_checksums_create(&shard->checksums, &job->plan, job->binding.first_id + job->binding.first_turtle));
        sinks->of[sinks->count++] = bale_checksums_sink(&shard->checksums);
    }
    if (shard->output) {
        BALE_TRY(bale_describe_swarm(job, &shard->info));
        BALE_TRY(bale_swarm_file_open(
            &(bale_swarm_contents){shard->output, shard->info, &shard->layout, &shard->checksums, .shards = NULL},
            &shard->file));
        sinks->of[sinks->count++] = bale_swarm_file_sink(shard->file);
    }
    sinks->ends_with_callers = job->options->sink;
    if (job->options->sink)
        sinks->of[sinks->count++] = *job->options->sink;
    return BALE_OK;
}

static bale_status set_up(bale_swarm_shard *shard)
{
    const bale_plan *plan = &shard->job->plan;
    shard->layout = shard->job->binding.layout;
    BALE_TRY(bale_clerk_prepare(&shard->clerk, &shard->layout));
    if (plan->kept == 0) {
        shard->totals = calloc(shard->layout.words ? (size_t)plan->frames : 1,
                               BALE_MAX(shard->layout.words, 1) * sizeof *shard->totals);
        if (!shard->totals)
            return bale_out_of_memory();
    }
    BALE_TRY(connect_sinks(shard));
    if (!shard->output || !shard->output->has_file)
        return bale_swarm_allocate(&shard->job->binding, &shard->swarm);
    bale_carry_swarm_shard(&shard->output->saved, shard);
    return bale_checkpoint_close(&shard->output->saved);
}

static bale_status run_all(bale_swarm_shard *shard)
{
    const bale_plan *plan = &shard->job->plan;
    BALE_TRY(set_up(shard));
    shard->allowance = shard->opening_allowance = isinf(bale_seconds_between_looks(shard->conductor)) ? INT64_MAX : 1;
    report_progress(shard, 0);
    while (shard->next_frame < plan->frames) {
        BALE_TRY(advance(shard));
        if (shard->next_frame < plan->frames && bale_is_due(bale_pause_of(shard->conductor)))
            BALE_TRY(rest(shard));
    }
    for (int64_t index = 0; shard->totals && index < plan->frames; index++) {
        BALE_TRY(bale_sinks_begin(&shard->sinks, bale_frame_at(plan, index)));
        BALE_TRY(end_frame(shard, index, shard->totals + (size_t)index * shard->layout.words));
    }
    shard->sums.faults.capped_moves += bale_swarm_capped_moves(shard->swarm);
    shard->sums.digest += shard->checksums.digest;
    if (shard->info) {
        shard->info->not_finite = shard->sums.faults.poses_not_finite;
        shard->info->capped_moves = shard->sums.faults.capped_moves;
        shard->info->running = shard->sums.faults.running;
        shard->info->strays = shard->sums.faults.strays;
    }
    return BALE_OK;
}

bale_status bale_run_swarm_shard(bale_swarm_shard *shard)
{
    bale_status status = run_all(shard);
    status = bale_swarm_file_close(shard->file, status);
    bale_swarm_dissolve(shard->swarm, &shard->job->binding);
    free(shard->job->recorder.buffers);
    shard->job->recorder.buffers = NULL;
    free(shard->totals);
    bale_checksums_free(&shard->checksums);
    bale_clerk_free(&shard->clerk);
    bale_file_free_info(shard->info);
    return status;
}
