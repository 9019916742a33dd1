/* A swarm's state: a column for each number that a turtle keeps.
 *
 * The turtles lie in blocks, by id. Where they can stop, each block is compacted: it keeps its live ones at the front,
 * so that tiles stay full and the stopped ones are never touched again. A turtle's slot, which is its index in the
 * columns, then differs from its number. */
#ifndef BALE_SWARM_SWARM_H
#define BALE_SWARM_SWARM_H

#include "base/memory.h"
#include "swarm/engine.h"
#include "swarm/state/row_kernels.h"

enum { BALE_NOT_STARTED = -1, BALE_LARGEST_COMPACTED_BLOCK = 1 << 14, BALE_MOST_FRAMES_PER_SWEEP = 64 };

/* One thread's. */
typedef struct {
    _Alignas(BALE_CACHE_LINE) void *engine;
    uint64_t *accumulators; /* two for each frame of a sweep, with no cells */
    bale_cell_writer cell_writer;
    uint64_t unreported; /* turtle-steps of progress */
} bale_worker;

typedef struct {
    uint32_t live;       /* every turtle from this slot on has stopped */
    uint32_t unmeasured; /* every turtle from this slot on is in a cumulative accumulator */
    uint32_t round;      /* steps between two looks for turtles that have stopped */
} bale_block_state;

struct bale_swarm {
    bale_binding binding;
    const bale_engine *engine;
    bale_precision storage; /* of the columns: the reference keeps doubles in either precision */
    size_t first, size;     /* the turtles that it holds, which may be one batch of the binding's */
    int64_t step;
    int64_t step_limit;         /* for a sweep, so that it needs few slices of a grid */
    int64_t slice;              /* steps that take about a tenth of a second, or 0 until that is known */
    bool keeps_order;           /* so that it is never compacted */
    bool has_failed;            /* within a step */
    bale_engine_report earlier; /* of the engines that it has replaced */
    uint32_t column_count;
    char **columns; /* NULL where one is not needed */
    uint64_t *ids;
    uint16_t *places;         /* by turtle: its slot within its block. NULL if turtles cannot stop. */
    bale_block_state *blocks; /* the same */
    char *memory;
    bale_worker *workers;
    uint64_t *cumulative; /* the sum of the cumulative accumulators that have been collected */
    /* The statistics that were last read. Unless it runs in batches, the cells of its volumes stay here throughout. */
    uint64_t *accumulator;
    bale_statistic *statistics;
    double *bin_sums;
};

/* Sets how the work is divided, for frames that take so many bytes a turtle. */
void bale_divide_swarm(bale_binding *binding, size_t row_bytes, bool may_batch);

/* Bytes for the accumulators of all the frames, which batches need. */
double bale_memory_of_totals(const bale_binding *binding);

/* Bytes that a swarm allocates. */
double bale_swarm_memory(const bale_binding *binding);

/* Allocates a swarm whose step 0 is still to be run. The binding's arrays move into it. */
bale_status bale_swarm_allocate(bale_binding *binding, bale_swarm **result);

/* Frees it, but gives the binding back. Accepts NULL. */
void bale_swarm_free_keeping_binding(bale_swarm *swarm, bale_binding *binding);

/* Forgets its turtles, and makes it the batch that starts with that one. */
void bale_swarm_restart(bale_swarm *swarm, size_t first);

/* After its binding has been replaced. */
bale_status bale_swarm_restart_engines(bale_swarm *swarm);

/* Readies its own accumulator for a frame. */
void bale_swarm_clear_frame(const bale_swarm *swarm);

/* Sums what its engines report. */
bale_engine_report bale_swarm_report(const bale_swarm *swarm);

/* Adds the statistics of one of a sweep's frames to an accumulator. Call it for each frame in turn. */
void bale_swarm_collect(const bale_swarm *swarm, size_t frame, uint64_t *accumulator);

/* Rebuilds the ids and blocks of a swarm whose columns have been loaded in the order of its turtles. Those that have
 * stopped are in no accumulator yet. */
void bale_swarm_reindex(const bale_swarm *swarm);

/* Puts its turtles back in their order, and keeps them so. */
void bale_swarm_keep_order(bale_swarm *swarm);

/* For the block that starts at `first`, in a swarm whose turtles can stop. */
void bale_block_begin(const bale_swarm *swarm, size_t first, size_t count);
void bale_block_compact(const bale_swarm *swarm, size_t first, int64_t steps_run);

/* For what counts at that frame and all later ones: tallied events, and turtles that have stopped. */
static inline uint64_t *bale_cumulative_accumulator(const bale_swarm *swarm, const bale_worker *worker, size_t frame)
{
    return worker->accumulators + 2 * frame * swarm->binding.layout.slot_words;
}

/* For what counts at that frame alone. */
static inline uint64_t *bale_frame_accumulator(const bale_swarm *swarm, const bale_worker *worker, size_t frame)
{
    return bale_cumulative_accumulator(swarm, worker, frame) + swarm->binding.layout.slot_words;
}

static inline bale_precision bale_storage_of(const bale_binding *binding)
{
    return bale_engine_for(binding)->storage ? bale_engine_for(binding)->storage : binding->precision;
}

static inline size_t bale_swarm_slot(const bale_swarm *swarm, size_t turtle)
{
    return swarm->places ? turtle - turtle % swarm->binding.block_size + swarm->places[turtle] : turtle;
}

static inline char *bale_swarm_cell(const bale_swarm *swarm, uint32_t column, size_t slot)
{
    return swarm->columns[column] + slot * bale_real_size(swarm->storage);
}

static inline bale_block_state *bale_block_at(const bale_swarm *swarm, size_t slot)
{
    return &swarm->blocks[slot / swarm->binding.block_size];
}

static inline const bale_row_kernels *bale_row_kernels_of(const bale_swarm *swarm)
{
    return bale_row_kernels_for(bale_kernel_backend(swarm->binding.backend), swarm->storage);
}

#endif
