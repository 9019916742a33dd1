/* Runs a sweep: first what carries one tile between the swarm's columns and an engine, then the loops over blocks. */
#include "swarm/sweep.h"

#include "base/interrupt.h"
#include "base/tasks.h"

#include <inttypes.h>

enum {
    STEPS_PER_REPORT = 1 << 14, /* a tile with further to go reports progress on the way */
    TURTLE_STEPS_PER_REPORT = 1 << 20,
    WRONG_SIDE_ROUNDINGS = 4 /* further past a wall than any run of moves can come */
};

/* Steps `from` + 1 to `to`, and the frames of a sweep that fall from `from` to `to`. */
typedef struct {
    int64_t from, to;
    const bale_sweep *sweep;
    size_t first_frame, end_frame;
    bool measures;
} step_range;

/* A table may have been written in f32. */
static double wall_tolerance(const bale_binding *binding)
{
    return BALE_WALL_TOLERANCE(binding->starts.table || binding->precision == BALE_F32);
}

static void aim_cells(const bale_swarm *swarm, bale_worker *worker, const bale_sweep *sweep, size_t frame)
{
    worker->cell_writer.accumulator =
        sweep->totals ? sweep->totals + frame * swarm->binding.layout.words : swarm->accumulator;
}

/* After an engine has run, which it may not have done to the end. */
static bale_status check_engine(const bale_swarm *swarm, const bale_worker *worker)
{
    const bale_engine_report report = swarm->engine->report(worker->engine);
    BALE_TRY(report.failure);
    return report.is_abandoned ? bale_stopped() : bale_check_interrupt();
}

static bale_status refuse_start(const bale_swarm *swarm, const bale_wall *wall, size_t slot)
{
    const bale_binding *binding = &swarm->binding;
    const bale_table *table = binding->starts.table;
    double point[3];
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(swarm->columns[BALE_COLUMN_POSITION + k], swarm->storage, slot);
    const char *remedy = point[0] == 0 && point[1] == 0 && point[2] == 0
                             ? "; a goto in 'start' can place it"
                             : "; 'start' can draw another place for it, or stop it";
    const char *obstacle = wall < binding->walls.of + binding->syntax->wall_count
                               ? "inside this obstacle"
                               : "inside this obstacle, where it comes in through the other side of the box";
    return bale_source_fail(&binding->syntax->source, binding->syntax->statements[wall->rule.statement].at,
                            "turtle %" PRIu64 "%s%s%s starts %s, at (%.8g, %.8g, %.8g)%s%s", swarm->ids[slot],
                            table ? " (" : "", table ? bale_row_text(table, swarm->first + slot).text : "",
                            table ? ")" : "", wall->rule.keeps_in ? "outside this wall" : obstacle, point[0], point[1],
                            point[2], wall->face_count == 1 ? "; a plane's inside is where its normal points" : "",
                            table ? "" : remedy);
}

/* How many of a tile's turtles the engine takes at once. */
static size_t at_once(const bale_swarm *swarm, size_t count) { return swarm->engine->holds_tiles ? count : 1; }

static bale_status start_tile(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    const bale_engine *engine = swarm->engine;
    for (size_t i = first; i < first + count; i++)
        swarm->ids[i] = swarm->binding.first_id + swarm->first + i;
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        engine->start(worker->engine, swarm, slot, at_once(swarm, count),
                      bale_cumulative_accumulator(swarm, worker, 0));
        BALE_TRY(check_engine(swarm, worker));
        engine->store(worker->engine, swarm, slot, true);
        if (swarm->binding.walls.count == 0)
            continue;
        const bale_wrong_side found = engine->check_sides(worker->engine, wall_tolerance(&swarm->binding));
        if (found.wall)
            return refuse_start(swarm, found.wall, slot + found.first);
    }
    return BALE_OK;
}

/* For the turtles that the worker's engine holds. */
static bale_status run_range(const bale_swarm *swarm, bale_worker *worker, const step_range *range,
                             uint64_t *turtle_steps)
{
    const bale_engine *engine = swarm->engine;
    int64_t from = range->from;
    for (size_t frame = range->first_frame; frame < range->end_frame || from < range->to; frame++) {
        const int64_t to = frame < range->end_frame ? range->sweep->steps[frame] : range->to;
        aim_cells(swarm, worker, range->sweep, frame);
        *turtle_steps += engine->step(worker->engine, from, to, bale_cumulative_accumulator(swarm, worker, frame));
        if (engine->report(worker->engine).is_abandoned)
            break;
        from = to;
        if (range->measures && frame < range->end_frame)
            engine->measure(worker->engine, to, bale_frame_accumulator(swarm, worker, frame));
    }
    return check_engine(swarm, worker);
}

static bale_status advance_tile(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count,
                                const step_range *range, uint64_t *turtle_steps)
{
    const unsigned purposes = (range->from < range->to ? BALE_TO_STEP : 0U) |
                              (range->measures && range->first_frame < range->end_frame ? BALE_TO_MEASURE : 0U);
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        swarm->engine->load(worker->engine, swarm, slot, at_once(swarm, count), purposes);
        BALE_TRY(run_range(swarm, worker, range, turtle_steps));
        if (purposes & BALE_TO_STEP)
            swarm->engine->store(worker->engine, swarm, slot, false);
    }
    return BALE_OK;
}

static size_t count_strays(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    size_t strays = 0;
    for (size_t slot = first; slot < first + count; slot += at_once(swarm, count)) {
        swarm->engine->load(worker->engine, swarm, slot, at_once(swarm, count), BALE_TO_CHECK_SIDES);
        strays +=
            swarm->engine->check_sides(worker->engine, WRONG_SIDE_ROUNDINGS * wall_tolerance(&swarm->binding)).count;
    }
    return strays;
}

size_t bale_count_strays(const bale_swarm *swarm)
{
    const size_t tile = bale_tile_lanes(swarm->storage);
    size_t strays = 0;
    for (size_t first = 0; first < swarm->size; first += tile)
        strays += count_strays(swarm, swarm->workers, first, BALE_MIN(swarm->size - first, tile));
    return strays;
}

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

static bale_status measure(const thread_work *work, size_t first, size_t end, int64_t step, uint64_t *accumulator)
{
    const bale_swarm *swarm = work->shared->swarm;
    for (size_t count; first < end; first += count) {
        count = at_once(swarm, BALE_MIN(end - first, work->shared->tile));
        swarm->engine->load(worker_of(work)->engine, swarm, first, count, BALE_TO_MEASURE);
        swarm->engine->measure(worker_of(work)->engine, step, accumulator);
        BALE_TRY(check_engine(swarm, worker_of(work)));
    }
    return BALE_OK;
}

static bale_status measure_stopped(const thread_work *work, size_t first, bale_block_state *block,
                                   const step_range *range)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bool once = work->shared->sweep->measuring == BALE_MEASURE_CHANGES;
    for (size_t frame = range->first_frame; range->measures && frame < range->end_frame; frame++) {
        aim_cells(swarm, worker_of(work), range->sweep, frame);
        BALE_TRY(measure(work, first + block->live, first + block->unmeasured, range->sweep->steps[frame],
                         (once ? bale_cumulative_accumulator : bale_frame_accumulator)(swarm, worker_of(work), frame)));
        block->unmeasured = once ? block->live : block->unmeasured;
    }
    return BALE_OK;
}

/* Up to the next multiple of `length`, or the end of the sweep. */
static void next_range(const bale_sweep *sweep, int64_t length, step_range *range)
{
    range->from = range->to;
    range->to += BALE_MIN(sweep->steps[sweep->frame_count - 1] - range->from, length - range->from % length);
    range->first_frame = range->end_frame;
    while (range->end_frame < sweep->frame_count && sweep->steps[range->end_frame] <= range->to)
        range->end_frame++;
}

/* A tile, or else a whole block of turtles that can stop. */
static bale_status advance(thread_work *work, size_t first, size_t end)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bale_sweep *sweep = work->shared->sweep;
    const size_t tile = work->shared->tile;
    bale_block_state *block = swarm->blocks ? bale_block_at(swarm, first) : NULL;
    aim_cells(swarm, worker_of(work), sweep, 0);
    if (swarm->step == BALE_NOT_STARTED && block)
        bale_block_begin(swarm, first, end - first);
    for (size_t i = first; swarm->step == BALE_NOT_STARTED && i < end; i += tile)
        BALE_TRY(start_tile(swarm, worker_of(work), i, BALE_MIN(end - i, tile)));

    step_range range = {
        .to = BALE_MAX(swarm->step, 0), .sweep = sweep, .measures = sweep->measuring != BALE_MEASURE_NONE};
    while (range.end_frame < sweep->frame_count) {
        const size_t live_end = block ? first + block->live : end;
        const int64_t length = block ? (int64_t)block->round : STEPS_PER_REPORT;
        next_range(sweep, live_end > first ? length : INT64_MAX, &range);
        for (size_t i = first; i < live_end && (range.from < range.to || range.measures); i += tile)
            BALE_TRY(advance_tile(swarm, worker_of(work), i, BALE_MIN(live_end - i, tile), &range,
                                  &work->counts.turtle_steps));
        if (block) {
            BALE_TRY(measure_stopped(work, first, block, &range));
            bale_block_compact(swarm, first, range.to - range.from);
        }
        BALE_TRY(report(work, (end - first) * (uint64_t)(range.to - range.from)));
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
    if (swarm->binding.syntax->says_stop && first % swarm->binding.block_size == 0)
        work->counts.running += bale_block_at(swarm, first)->live;
    if (swarm->binding.syntax->may_skip_walls)
        work->counts.strays += count_strays(swarm, worker_of(work), first, count);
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
    bale_flush_cells(&worker_of(&work)->cell_writer);
    bale_sweep_counts *totals = &work.shared->sweep->counts;
    __atomic_fetch_add(&totals->turtle_steps, work.counts.turtle_steps, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->poses_not_finite, work.counts.poses_not_finite, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->vars_not_finite, work.counts.vars_not_finite, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->running, work.counts.running, __ATOMIC_RELAXED);
    __atomic_fetch_add(&totals->strays, work.counts.strays, __ATOMIC_RELAXED);
    return BALE_OK;
}

/* A sweep holds every slice that it touches, so it should go about as far as from one to the next. */
static void adapt_step_limit(bale_swarm *swarm, int64_t steps)
{
    const size_t taken = bale_release_idle_grids(&swarm->binding);
    if (taken > 1)
        swarm->step_limit = BALE_MAX(steps / 2, 1);
    else if (taken == 0 && steps == swarm->step_limit && steps < INT64_MAX / 2)
        swarm->step_limit *= 2;
}

bale_status bale_sweep_run(bale_swarm *swarm, bale_sweep *sweep)
{
    shared_work shared = {swarm, sweep, .tile = bale_tile_lanes(swarm->storage)};
    for (int i = 0; i < swarm->binding.threads; i++)
        swarm->workers[i].unreported = 0;
    const bale_status status = bale_parallel_for(BALE_DIVIDE_UP(swarm->size, swarm->binding.block_size),
                                                 swarm->binding.threads, take_block, &shared);
    const int64_t steps = sweep->steps[sweep->frame_count - 1] - BALE_MAX(swarm->step, 0);
    swarm->step = sweep->steps[sweep->frame_count - 1];
    if (swarm->binding.streams_grids && steps > 0)
        adapt_step_limit(swarm, steps);
    return status;
}
