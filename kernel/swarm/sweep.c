#include "swarm/sweep.h"

#include "base/interrupt.h"
#include "base/tasks.h"
#include "swarm/tile.h"

enum {
    STEPS_PER_REPORT = 1 << 14, /* a tile with further to go reports progress on the way */
    TURTLE_STEPS_PER_REPORT = 1 << 20
};

typedef struct {
    const bale_swarm *swarm;
    bale_sweep *sweep;
    size_t tile;
    _Atomic uint64_t progress;
} shared_work;

typedef struct {
    shared_work *shared;
    int thread;
    bale_sweep_counts counts;
} thread_work;

size_t bale_row_bytes(const bale_recorder *recorder, const bale_binding *binding)
{
    size_t width = 0;
    for (size_t i = 0; i < recorder->field_count; i++)
        width += (size_t)recorder->fields[i].width;
    return width * bale_real_size(binding->store);
}

size_t bale_recorder_size(const bale_recorder *recorder, const bale_binding *binding)
{
    return (size_t)binding->threads * binding->block_size * bale_row_bytes(recorder, binding);
}

static bale_worker *worker_of(const thread_work *work) { return &work->shared->swarm->workers[work->thread]; }

static bale_status report(const thread_work *work, uint64_t turtle_steps)
{
    const bale_sweep *sweep = work->shared->sweep;
    uint64_t *unreported = &worker_of(work)->unreported;
    *unreported += turtle_steps;
    if (*unreported < TURTLE_STEPS_PER_REPORT)
        return BALE_OK;
    const uint64_t done = atomic_fetch_add(&work->shared->progress, *unreported) + *unreported;
    *unreported = 0;
    if (work->thread == 0 && sweep->progress)
        sweep->progress(sweep->context, (double)done);
    return bale_check_interrupt();
}

static void measure(const thread_work *work, size_t first, size_t end, int64_t step, uint64_t *accumulator)
{
    const shared_work *shared = work->shared;
    for (; first < end; first += shared->tile)
        bale_tile_measure(shared->swarm, worker_of(work), first, BALE_MIN(end - first, shared->tile), step,
                          accumulator);
}

static void measure_stopped(const thread_work *work, size_t first, bale_block_state *block,
                            const bale_step_range *step_range)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bool once = work->shared->sweep->measuring == BALE_MEASURE_CHANGES;
    for (size_t frame = step_range->first_frame; step_range->measures && frame < step_range->end_frame; frame++) {
        measure(work, first + block->live, first + block->unsettled, step_range->frame_steps[frame],
                (once ? bale_lasting_accumulator : bale_passing_accumulator)(swarm, worker_of(work), frame));
        block->unsettled = once ? block->live : block->unsettled;
    }
}

/* Up to the next multiple of `length`, or the end of the sweep. */
static void next_step_range(const bale_sweep *sweep, int64_t length, bale_step_range *step_range)
{
    step_range->from = step_range->to;
    step_range->to +=
        BALE_MIN(sweep->steps[sweep->frame_count - 1] - step_range->from, length - step_range->from % length);
    step_range->first_frame = step_range->end_frame;
    while (step_range->end_frame < sweep->frame_count && sweep->steps[step_range->end_frame] <= step_range->to)
        step_range->end_frame++;
}

/* A tile, or else a whole block of turtles that can stop. */
static bale_status advance(thread_work *work, size_t first, size_t end)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bale_sweep *sweep = work->shared->sweep;
    const size_t tile = work->shared->tile;
    bale_block_state *block = swarm->blocks ? bale_block_at(swarm, first) : NULL;
    if (swarm->step == BALE_UNBORN && block)
        bale_block_begin(swarm, first, end - first);
    for (size_t i = first; swarm->step == BALE_UNBORN && i < end; i += tile)
        BALE_TRY(bale_tile_start(swarm, worker_of(work), i, BALE_MIN(end - i, tile)));

    bale_step_range step_range = {
        .to = BALE_MAX(swarm->step, 0), .frame_steps = sweep->steps, .measures = sweep->measuring != BALE_MEASURE_NONE};
    while (step_range.end_frame < sweep->frame_count) {
        const size_t live_end = block ? first + block->live : end;
        const int64_t length = block ? (int64_t)block->round : STEPS_PER_REPORT;
        next_step_range(sweep, live_end > first ? length : INT64_MAX, &step_range);
        for (size_t i = first; i < live_end && (step_range.from < step_range.to || step_range.measures); i += tile)
            BALE_TRY(bale_tile_advance(swarm, worker_of(work), i, BALE_MIN(live_end - i, tile), &step_range,
                                       &work->counts.turtle_steps));
        if (block) {
            measure_stopped(work, first, block, &step_range);
            bale_block_compact(swarm, first, step_range.to - step_range.from);
        }
        BALE_TRY(report(work, (end - first) * (uint64_t)(step_range.to - step_range.from)));
    }
    return BALE_OK;
}

static void count_endings(thread_work *work, size_t first, size_t count)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bale_row_kernels *kernels = bale_row_kernels_of(swarm);
    work->counts.poses_not_finite += kernels->count_not_finite(swarm->columns, BALE_POSE_COLUMNS, first, count);
    work->counts.vars_not_finite += kernels->count_not_finite(swarm->columns + BALE_COLUMN_VARS,
                                                              swarm->column_count - BALE_COLUMN_VARS, first, count);
    if (swarm->blocks && first % swarm->binding.block_size == 0)
        work->counts.running += bale_block_at(swarm, first)->live;
    if (swarm->binding.syntax->may_stray)
        work->counts.strays += bale_tile_count_strays(swarm, worker_of(work), first, count);
}

static bale_status sweep_block(thread_work *work, size_t first, size_t end)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bale_binding *binding = &swarm->binding;
    const bale_recorder *recorder = work->shared->sweep->recorder;
    const size_t kept_end = recorder ? BALE_MIN(end, recorder->kept) : 0;
    const void *rows[BALE_MAX_FIELDS];

    if (swarm->blocks)
        BALE_TRY(advance(work, first, end));
    for (size_t tile = first; tile < end; tile += work->shared->tile) {
        const size_t count = BALE_MIN(end - tile, work->shared->tile);
        if (!swarm->blocks)
            BALE_TRY(advance(work, tile, tile + count));
        if (work->shared->sweep->is_last)
            count_endings(work, tile, count);
        if (tile >= kept_end)
            continue;
        char *buffer =
            recorder->buffers + (size_t)work->thread * binding->block_size * bale_row_bytes(recorder, binding);
        for (size_t i = 0; i < recorder->field_count; i++) {
            const size_t bytes_per_turtle = (size_t)recorder->fields[i].width * bale_real_size(binding->store);
            bale_field_read(swarm, &recorder->fields[i], tile, BALE_MIN(count, kept_end - tile), binding->store,
                            buffer + (tile - first) * bytes_per_turtle);
            rows[i] = buffer;
            buffer += binding->block_size * bytes_per_turtle;
        }
    }
    if (first >= kept_end)
        return BALE_OK;
    const bale_block block = {work->shared->sweep->frame, first, kept_end - first, rows};
    return recorder->sink.take(recorder->sink.context, &block);
}

static bale_status take_block(void *context, size_t number, int thread)
{
    thread_work work = {context, .thread = thread};
    const bale_swarm *swarm = work.shared->swarm;
    const size_t first = number * swarm->binding.block_size;
    BALE_TRY(sweep_block(&work, first, BALE_MIN(swarm->size, first + swarm->binding.block_size)));
    bale_sweep_counts *totals = &work.shared->sweep->counts;
    __atomic_fetch_add(&totals->turtle_steps, work.counts.turtle_steps, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->poses_not_finite, work.counts.poses_not_finite, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->vars_not_finite, work.counts.vars_not_finite, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->running, work.counts.running, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->strays, work.counts.strays, __ATOMIC_RELAXED);
    return BALE_OK;
}

bale_status bale_sweep_run(bale_swarm *swarm, bale_sweep *sweep)
{
    shared_work shared = {swarm, sweep, .tile = bale_tile_lanes(swarm->storage)};
    for (int i = 0; i < swarm->binding.threads; i++)
        swarm->workers[i].unreported = 0;
    const bale_status status = bale_share_out(BALE_DIVIDE_UP(swarm->size, swarm->binding.block_size),
                                              swarm->binding.threads, take_block, &shared);
    swarm->step = sweep->steps[sweep->frame_count - 1];
    return status;
}
