/* Runs one shard: a sweep for each frame, whose results go to the sinks. With no rows to store, the turtles go through
 * all the frames a batch at a time. A long way to the next frame is gone in slices, so that the run can pause between
 * them. A slice's length, the step budget, follows from how long the last one took. */
#include "kinds/swarm/shard.h"

#include "base/host.h"
#include "kinds/swarm/walls.h"

#include <stdlib.h>
#include <string.h>

enum { TURTLES_PER_WRITE = 1 << 12, WORDS_PER_MOVE = 1 << 23 };
enum { FIRST_STORED_VAR = 34 }; /* its number in a checkpoint, whatever columns the machine has */

typedef struct {
    uint64_t first, size; /* of the batch. All the turtles before it have been through every frame. */
    int64_t step, next_frame;
    uint64_t digest;
    bale_faults faults;
} progress;

void bale_serialize_faults(bale_checkpoint *checkpoint, const char *group, bool advects, bale_faults *faults)
{
    bale_begin_group(checkpoint, group, 1);
    BALE_RECORD(checkpoint, "poses_not_finite", faults->poses_not_finite);
    BALE_RECORD(checkpoint, "vars_not_finite", faults->vars_not_finite);
    BALE_RECORD(checkpoint, "capped_moves", faults->capped_moves);
    BALE_RECORD(checkpoint, "var", faults->var);
    BALE_RECORD(checkpoint, "left_out", faults->left_out);
    BALE_RECORD(checkpoint, "running", faults->running);
    BALE_RECORD(checkpoint, "strays", faults->strays);
    BALE_RECORD(checkpoint, "rounding_error", faults->rounding.error);
    BALE_RECORD(checkpoint, "rounding_statement", faults->rounding.statement);
    if (advects)
        BALE_RECORD(checkpoint, "left_flow", faults->left_flow);
}

/* In the order of the ids, so that a checkpoint does not depend on the threads. */
static void serialize_column(bale_checkpoint *checkpoint, const bale_swarm *swarm, uint32_t column)
{
    const size_t size = bale_real_size(swarm->storage);
    const bale_phrase name =
        bale_numbered("column", column < BALE_COLUMN_VARS ? column : column - BALE_COLUMN_VARS + FIRST_STORED_VAR);
    if (bale_is_loading(checkpoint) || !swarm->places) {
        bale_record(checkpoint, name.text, swarm->columns[column], swarm->size * size);
        return;
    }
    bale_begin_record(checkpoint, name.text, swarm->size * size);
    char values[TURTLES_PER_WRITE * sizeof(double)];
    for (size_t first = 0; first < swarm->size; first += TURTLES_PER_WRITE) {
        const size_t count = BALE_MIN(swarm->size - first, TURTLES_PER_WRITE);
        for (size_t i = 0; i < count; i++)
            memcpy(values + i * size, bale_swarm_cell(swarm, column, bale_swarm_slot(swarm, first + i)), size);
        bale_record_bytes(checkpoint, values, count * size);
    }
}

/* The rest of the lasting accumulator is of turtles that have stopped, which enter it again when they are revived. */
static void serialize_tallies(bale_checkpoint *checkpoint, const bale_swarm *swarm)
{
    const bale_accumulator_layout *layout = &swarm->binding.layout;
    if (!bale_is_loading(checkpoint))
        bale_swarm_collect(swarm, 0, swarm->accumulator); /* the events since the last frame */
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        if (slot->kind == BALE_TALLY)
            bale_record(checkpoint, bale_numbered("tally", (size_t)(slot - layout->stat_slots)).text,
                        swarm->cumulative + slot->offset,
                        (bale_exact_row(slot, bale_exact_rows(slot)) - slot->offset) * sizeof *swarm->cumulative);
    if (bale_has_volumes(layout) && !swarm->binding.in_batches)
        bale_record_sparse(checkpoint, "cells", swarm->accumulator + layout->slot_words,
                           layout->words - layout->slot_words);
}

static void make_swarm(bale_checkpoint *checkpoint, bale_swarm_shard *shard, const progress *at)
{
    bale_binding *binding = &shard->job->binding;
    const bale_plan *plan = &shard->job->plan;
    const bool is_within = at->first >= binding->first_turtle && at->first <= binding->end_turtle &&
                           at->size <= binding->end_turtle - at->first;
    if (!bale_checkpoint_require(checkpoint, is_within && at->step >= BALE_NOT_STARTED && at->next_frame >= 0 &&
                                                 at->next_frame < plan->frames &&
                                                 at->step <= bale_frame_at(plan, at->next_frame).step &&
                                                 bale_faults_fit(&at->faults, binding->syntax)))
        return;
    binding->held = BALE_MAX(binding->held, at->size); /* more threads may have made the batch larger */
    checkpoint->status = bale_swarm_allocate(binding, &shard->swarm);
    if (checkpoint->status != BALE_OK)
        return;
    shard->swarm->first = at->first;
    shard->swarm->size = at->size;
    shard->swarm->step = at->step;
    shard->next_frame = at->next_frame;
    shard->checksums.digest = at->digest;
    shard->sums.faults = at->faults;
}

/* Format 1 knew of no images, so it has a turtle that is in one as outside. */
static void forget_sides_of_images(const bale_swarm *swarm)
{
    const bale_walls *walls = &swarm->binding.walls;
    for (size_t i = 0; i < walls->count; i++)
        if (walls->of[i].rule.action == BALE_PASS && walls->of[i].image == 2)
            memset(swarm->columns[BALE_COLUMN_VARS + walls->of[i].rule.side], 0,
                   swarm->size * bale_real_size(swarm->storage));
}

/* Where a swarm stands, between two sweeps. Loading makes the swarm. */
static void serialize_swarm_shard(bale_checkpoint *checkpoint, void *shard)
{
    bale_swarm_shard *own = shard;
    progress at = {0};
    if (!bale_is_loading(checkpoint)) {
        at = (progress){own->swarm->first, own->swarm->size,      own->swarm->step,
                        own->next_frame,   own->checksums.digest, own->sums.faults};
        at.faults.capped_moves += bale_swarm_capped_moves(own->swarm);
        at.faults.left_flow += bale_swarm_left_flow(own->swarm);
    }
    bale_begin_group(checkpoint, "swarm", 1);
    BALE_RECORD(checkpoint, "first", at.first);
    BALE_RECORD(checkpoint, "size", at.size);
    BALE_RECORD(checkpoint, "step", at.step);
    BALE_RECORD(checkpoint, "next_frame", at.next_frame);
    BALE_RECORD(checkpoint, "digest", at.digest);
    bale_serialize_faults(checkpoint, "faults", own->job->syntax->advects, &at.faults);
    bale_begin_group(checkpoint, "swarm", 1);
    if (bale_is_loading(checkpoint))
        make_swarm(checkpoint, own, &at);
    if (own->totals && bale_has_volumes(&own->layout))
        bale_record_sparse(checkpoint, "totals", own->totals, (size_t)own->job->plan.frames * own->layout.words);
    else if (own->totals)
        bale_record(checkpoint, "totals", own->totals,
                    (size_t)own->job->plan.frames * own->layout.words * sizeof *own->totals);
    if (checkpoint->status != BALE_OK || at.step == BALE_NOT_STARTED)
        return;
    for (uint32_t column = 0; column < own->swarm->column_count; column++)
        if (own->swarm->columns[column])
            serialize_column(checkpoint, own->swarm, column);
    serialize_tallies(checkpoint, own->swarm);
    if (!bale_is_loading(checkpoint) || checkpoint->status != BALE_OK)
        return;
    if (checkpoint->is_format_1)
        forget_sides_of_images(own->swarm);
    bale_swarm_reindex(own->swarm);
}

/* Each slice takes every turtle through memory once, which must cost little beside its steps. */
#define LEAST_SECONDS_PER_TURTLE 100e-9

/* A slice has a limit, in case steps grow slower as the turtles go. */
enum { BUDGET_GROWTH = 8, LONGEST_SLICE = 1 << 14 };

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
    const bool is_first_sweep = swarm->step <= 0;
    const double began = bale_now();
    sweep->progress = report_progress;
    sweep->context = shard;
    sweep->totals = shard->totals ? shard->totals + (size_t)shard->next_frame * shard->layout.words : NULL;
    BALE_TRY(bale_sweep_run(swarm, sweep));
    report_progress(shard, 0);
    shard->sums.turtle_steps += sweep->counts.turtle_steps;
    const double wanted = fmax(bale_poll_interval(shard->driver),
                               (double)swarm->size * LEAST_SECONDS_PER_TURTLE / shard->job->plan.threads);
    if (steps == 0 || isinf(wanted))
        return BALE_OK;
    const double fitting = fmin(steps * wanted / (bale_now() - began), (double)shard->step_budget * BUDGET_GROWTH);
    shard->step_budget = (int64_t)fmin(fmax(fitting, 1), sweep->counts.turtle_steps ? LONGEST_SLICE : 0x1p62);
    if (is_first_sweep)
        shard->first_step_budget = BALE_MIN(shard->step_budget, LONGEST_SLICE);
    return BALE_OK;
}

/* A turtle that has stopped is entered only once, unless what it enters may change, or has no cumulative place. */
static bale_measuring measuring_of(const bale_syntax *syntax)
{
    bool is_all = bale_statistics_use(syntax, bale_word_draws);
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        is_all |= syntax->statistics[i].kind == BALE_HISTOGRAM && bale_is_volume(&syntax->statistics[i]);
    return is_all ? BALE_MEASURE_ALL : BALE_MEASURE_CHANGES;
}

/* Takes the swarm through its next frames, and adds its statistics to an accumulator for each. */
static bale_status sweep_through(bale_swarm_shard *shard, int64_t count, uint64_t *accumulators)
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
        sweep.measuring = measuring_of(syntax);
    BALE_TRY(run_sweep(shard, &sweep));
    for (size_t i = 0; i < sweep.frame_count; i++)
        bale_swarm_collect(shard->swarm, i, accumulators + i * shard->layout.words);
    bale_note_last_sweep(&shard->sums.faults, shard->swarm, &sweep);
    shard->next_frame += count;
    if (sweep.is_last && plan->precision == BALE_F32 && shard->swarm->first == (size_t)plan->first_turtle)
        return bale_measure_rounding(shard->swarm, &shard->sums.faults.rounding);
    return BALE_OK;
}

/* A piece at a time, so that a volume is never in memory twice. */
static void move_words(uint64_t *to, uint64_t *from, size_t count)
{
    for (size_t first = 0; first < count; first += WORDS_PER_MOVE) {
        const size_t end = BALE_MIN(count, first + WORDS_PER_MOVE);
        for (size_t i = first; i < end; i++)
            if (from[i])
                to[i] = from[i];
        bale_clear_sparse(from + first, (end - first) * sizeof *from);
    }
}

static bale_status end_frame(bale_swarm_shard *shard, int64_t index, uint64_t *accumulator)
{
    BALE_TRY(bale_check_volumes(&shard->layout, accumulator));
    const bale_frame frame = bale_frame_with(&shard->finalizer, bale_frame_at(&shard->job->plan, index), accumulator);
    const int64_t place = index - (shard->job->plan.frames - shard->accumulator_count);
    bale_note_frame(&shard->sums.faults, &frame);
    BALE_TRY(bale_sinks_end(&shard->sinks, frame));
    if (!shard->accumulators || place < 0)
        return BALE_OK;
    shard->sums.digest -= shard->checksums.plan ? bale_hash_statistics(&frame) : 0;
    uint64_t *total = shard->accumulators + (size_t)place * shard->layout.words;
    if (index + 1 == shard->job->plan.frames)
        move_words(total, accumulator, shard->layout.words);
    else
        bale_accumulator_merge(&shard->layout, total, accumulator); // NOLINT(readability-suspicious-call-argument)
    return BALE_OK;
}

/* In batches, the cells of a tally have only the events since the frame before. */
static bale_status end_all_frames(bale_swarm_shard *shard)
{
    const bale_accumulator_layout *layout = &shard->layout;
    for (int64_t index = 0; index < shard->job->plan.frames; index++) {
        uint64_t *accumulator = shard->totals + (size_t)index * layout->words;
        for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
            if (index > 0 && slot->kind == BALE_TALLY)
                bale_merge_cells(slot, accumulator + slot->first_cell, accumulator - layout->words + slot->first_cell,
                                 slot->cell_count);
        BALE_TRY(bale_sinks_begin(&shard->sinks, bale_frame_at(&shard->job->plan, index)));
        BALE_TRY(end_frame(shard, index, accumulator));
    }
    return BALE_OK;
}

static bale_status make_checkpoint(bale_swarm_shard *shard)
{
    BALE_TRY(shard->file ? bale_swarm_file_commit(shard->file) : BALE_OK);
    return bale_make_checkpoint(shard->driver, shard->output, serialize_swarm_shard, shard);
}

static bale_status run_frame(bale_swarm_shard *shard)
{
    uint64_t *accumulator = shard->swarm->accumulator;
    const bale_status begun = bale_sinks_begin(&shard->sinks, bale_frame_at(&shard->job->plan, shard->next_frame));
    if (begun != BALE_OK) { /* A full disk shows here, before any harm, and may still have room for a checkpoint. */
        const bale_outcome outcome = bale_keep_outcome(begun);
        if (begun == BALE_EFILE && shard->next_frame > 0)
            make_checkpoint(shard);
        return bale_recall_outcome(&outcome);
    }
    bale_swarm_clear_frame(shard->swarm);
    BALE_TRY(sweep_through(shard, 1, accumulator));
    return end_frame(shard, shard->next_frame - 1, accumulator);
}

static bale_status advance(bale_swarm_shard *shard)
{
    const bale_plan *plan = &shard->job->plan;
    bale_swarm *swarm = shard->swarm;
    const int64_t from = BALE_MAX(swarm->step, 0);
    const int64_t most = BALE_MIN((int64_t)swarm->binding.frames_per_sweep, plan->frames - shard->next_frame);
    const int64_t budget = BALE_MIN(shard->step_budget, swarm->step_limit);
    int64_t count = 0;
    while (count < most && bale_frame_at(plan, shard->next_frame + count).step - from <= budget)
        count++;
    if (count == 0)
        return run_sweep(shard, &(bale_sweep){.steps = {from + budget}, .frame_count = 1});
    if (!shard->totals)
        return run_frame(shard);
    BALE_TRY(sweep_through(shard, count, shard->totals + (size_t)shard->next_frame * shard->layout.words));
    if (shard->next_frame == plan->frames && swarm->first + swarm->size < swarm->binding.end_turtle) {
        bale_swarm_restart(swarm, swarm->first + swarm->size);
        shard->step_budget = shard->first_step_budget;
        shard->next_frame = 0;
    }
    return BALE_OK;
}

/* Only the first shard has the walls, since a mesh may be large. */
static bale_status open_file(bale_swarm_shard *shard)
{
    const bale_swarm_job *job = shard->job;
    const bool has_walls = job->binding.walls.count > 0 && job->share.index == 0;
    BALE_TRY(bale_describe_swarm(job, &shard->info));
    bale_wall_shapes walls = {0};
    bale_status status = has_walls ? bale_list_wall_shapes(&job->binding, &walls) : BALE_OK;
    if (status == BALE_OK)
        status = bale_swarm_file_open(&(bale_swarm_contents){shard->output, shard->info, &shard->layout,
                                                             &shard->checksums, .walls = has_walls ? &walls : NULL},
                                      &shard->file);
    bale_wall_shapes_free(&walls);
    return status;
}

static bale_status connect_sinks(bale_swarm_shard *shard)
{
    bale_swarm_job *job = shard->job;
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
        BALE_TRY(open_file(shard));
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
    BALE_TRY(bale_finalizer_prepare(&shard->finalizer, &shard->layout));
    if (shard->job->binding.in_batches) {
        shard->totals = bale_allocate_zeros(shard->layout.words ? (size_t)plan->frames : 1,
                                            BALE_MAX(shard->layout.words, 1) * sizeof *shard->totals);
        if (!shard->totals)
            return bale_out_of_memory();
    }
    BALE_TRY(connect_sinks(shard));
    if (!shard->output || !shard->output->has_file)
        return bale_swarm_allocate(&shard->job->binding, &shard->swarm);
    serialize_swarm_shard(&shard->output->saved, shard);
    return bale_checkpoint_close(&shard->output->saved);
}

static bale_status run_all(bale_swarm_shard *shard)
{
    const bale_plan *plan = &shard->job->plan;
    BALE_TRY(set_up(shard));
    shard->step_budget = shard->first_step_budget = isinf(bale_poll_interval(shard->driver)) ? INT64_MAX : 1;
    report_progress(shard, 0);
    while (shard->next_frame < plan->frames) {
        BALE_TRY(advance(shard));
        if (shard->next_frame < plan->frames && bale_is_due(bale_pause_of(shard->driver)))
            BALE_TRY(make_checkpoint(shard));
    }
    BALE_TRY(shard->totals ? end_all_frames(shard) : BALE_OK);
    shard->sums.faults.capped_moves += bale_swarm_capped_moves(shard->swarm);
    shard->sums.faults.left_flow += bale_swarm_left_flow(shard->swarm);
    shard->sums.digest += shard->checksums.digest;
    if (shard->info) {
        shard->info->not_finite = shard->sums.faults.poses_not_finite;
        shard->info->capped_moves = shard->sums.faults.capped_moves;
        shard->info->running = shard->sums.faults.running;
        shard->info->left_flow = shard->sums.faults.left_flow;
        shard->info->strays = shard->sums.faults.strays;
    }
    return BALE_OK;
}

bale_status bale_run_swarm_shard(bale_swarm_shard *shard)
{
    bale_status status = run_all(shard);
    status = bale_swarm_file_close(shard->file, status);
    bale_swarm_free_keeping_binding(shard->swarm, &shard->job->binding);
    free(shard->job->recorder.buffers);
    shard->job->recorder.buffers = NULL;
    free(shard->totals);
    bale_checksums_free(&shard->checksums);
    bale_finalizer_free(&shard->finalizer);
    bale_file_free_info(shard->info);
    return status;
}
