#include "swarm/sweep.h"

#include <omp.h>
#include <stdatomic.h>
#include <stdio.h>

enum {
    BLOCKS_PER_THREAD = 8,               /* at least, so that threads finish together */
    LARGEST_BLOCK = 1 << 16,             /* turtles: enough for efficient writes */
    BUFFER_BUDGET = 128 * BALE_MEBIBYTE, /* for all threads */
    STEPS_PER_REPORT = 1 << 14,          /* a tile with further to go reports progress on the way */
    TURTLE_STEPS_PER_REPORT = 1 << 20
};

typedef struct {
    const bale_swarm *swarm;
    const bale_sweep *sweep;
    size_t block_size;
    atomic_size_t next_turtle;
    _Atomic uint64_t progress, turtle_steps, poses_not_finite, vars_not_finite;
    _Atomic bale_status status;
    char *message; /* of the first failure, whose own copy belongs to its thread */
} shared_work;

typedef struct {
    shared_work *shared;
    int thread;
    uint64_t unreported, turtle_steps, poses_not_finite, vars_not_finite;
} thread_work;

static size_t row_bytes(const bale_recorder *recorder, const bale_binding *binding)
{
    size_t width = 0;
    for (size_t i = 0; recorder && i < recorder->field_count; i++)
        width += (size_t)recorder->fields[i].width;
    return width * bale_real_size(binding->precision);
}

/* The reference's doubles make for smaller tiles. */
static size_t tile_size(const bale_binding *binding)
{
    return bale_tile_lanes(binding->backend == BALE_BACKEND_REFERENCE ? BALE_F64 : binding->precision);
}

static size_t block_size(const bale_recorder *recorder, const bale_binding *binding)
{
    const size_t threads = (size_t)binding->threads;
    size_t size = BALE_MIN((size_t)binding->turtles / (threads * BLOCKS_PER_THREAD), LARGEST_BLOCK);
    size = BALE_MIN(size, BUFFER_BUDGET / threads / BALE_MAX(row_bytes(recorder, binding), 1));
    return BALE_MAX(size / tile_size(binding), 1) * tile_size(binding);
}

size_t bale_recorder_size(const bale_recorder *recorder, const bale_binding *binding)
{
    return (size_t)binding->threads * block_size(recorder, binding) * row_bytes(recorder, binding);
}

static void report(thread_work *work, uint64_t turtle_steps)
{
    const bale_sweep *sweep = work->shared->sweep;
    work->unreported += turtle_steps;
    if (!sweep->progress || work->unreported < TURTLE_STEPS_PER_REPORT)
        return;
    const uint64_t done = atomic_fetch_add(&work->shared->progress, work->unreported) + work->unreported;
    work->unreported = 0;
    if (work->thread == 0)
        sweep->progress(sweep->context, (double)done);
}

static void advance(thread_work *work, size_t first, size_t count)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bale_sweep *sweep = work->shared->sweep;
    for (int64_t from = swarm->step; from < sweep->to;) {
        const int64_t steps = BALE_MIN(sweep->to - BALE_MAX(from, 0), STEPS_PER_REPORT);
        const int64_t to = BALE_MAX(from, 0) + steps;
        work->turtle_steps += bale_swarm_advance_tile(swarm, &swarm->workers[work->thread], first, count, from, to);
        report(work, count * (uint64_t)steps);
        from = to;
    }
    if (sweep->check_finite) {
        const bale_row_kernels *kernels = bale_row_kernels_of(swarm);
        work->poses_not_finite += kernels->count_not_finite(swarm->columns, BALE_POSE_COLUMNS, first, count);
        work->vars_not_finite += kernels->count_not_finite(swarm->columns + BALE_COLUMN_VARS,
                                                           swarm->column_count - BALE_COLUMN_VARS, first, count);
    }
}

static bale_status sweep_block(thread_work *work, size_t first, size_t end)
{
    const bale_swarm *swarm = work->shared->swarm;
    const bale_binding *binding = &swarm->binding;
    const bale_recorder *recorder = work->shared->sweep->recorder;
    const size_t kept_end = recorder ? BALE_MIN(end, recorder->kept) : 0;
    const size_t real_size = bale_real_size(binding->precision);
    const size_t capacity = work->shared->block_size;
    const void *rows[BALE_MAX_FIELDS];

    for (size_t tile = first; tile < end; tile += tile_size(binding)) {
        const size_t count = BALE_MIN(end - tile, tile_size(binding));
        advance(work, tile, count);
        if (tile >= kept_end)
            continue;
        char *buffer = recorder->buffers + (size_t)work->thread * capacity * row_bytes(recorder, binding);
        for (size_t i = 0; i < recorder->field_count; i++) {
            const size_t bytes_per_turtle = (size_t)recorder->fields[i].width * real_size;
            bale_field_read(swarm, &recorder->fields[i], tile, BALE_MIN(count, kept_end - tile), binding->precision,
                            buffer + (tile - first) * bytes_per_turtle);
            rows[i] = buffer;
            buffer += capacity * bytes_per_turtle;
        }
    }
    if (first >= kept_end)
        return BALE_OK;
    const bale_block block = {work->shared->sweep->frame, first, kept_end - first, rows};
    return recorder->sink.take(recorder->sink.context, &block);
}

static void sweep_blocks(shared_work *shared, int thread)
{
    thread_work work = {.shared = shared, .thread = thread};
    const size_t size = shared->swarm->size;
    while (shared->status == BALE_OK) {
        const size_t first = atomic_fetch_add(&shared->next_turtle, shared->block_size);
        if (first >= size)
            break;
        const bale_status status = sweep_block(&work, first, BALE_MIN(size, first + shared->block_size));
        bale_status none = BALE_OK;
        if (status != BALE_OK && atomic_compare_exchange_strong(&shared->status, &none, status))
            snprintf(shared->message, BALE_MESSAGE_SIZE, "%s", bale_message());
    }
    shared->turtle_steps += work.turtle_steps;
    shared->poses_not_finite += work.poses_not_finite;
    shared->vars_not_finite += work.vars_not_finite;
}

bale_status bale_sweep_run(bale_swarm *swarm, bale_sweep *sweep)
{
    char message[BALE_MESSAGE_SIZE];
    shared_work shared = {
        .swarm = swarm, .sweep = sweep, .block_size = block_size(sweep->recorder, &swarm->binding), .message = message};
    if (swarm->binding.threads == 1 || swarm->size <= shared.block_size) {
        sweep_blocks(&shared, 0);
    } else {
#pragma omp parallel num_threads(swarm->binding.threads)
        sweep_blocks(&shared, omp_get_thread_num());
    }
    swarm->step = sweep->to;
    sweep->turtle_steps = shared.turtle_steps;
    sweep->poses_not_finite = shared.poses_not_finite;
    sweep->vars_not_finite = shared.vars_not_finite;
    const bale_status status = shared.status;
    return status == BALE_OK ? BALE_OK : bale_fail(status, "%s", message);
}
