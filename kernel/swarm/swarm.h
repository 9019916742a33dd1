/* A swarm's state: a column for each number that a turtle keeps.
 *
 * The turtles lie in blocks, by id. Where they can stop, each block keeps its live ones at the front, so that tiles
 * stay full and the stopped ones are never touched again. A turtle's slot in the columns then differs from its number.
 */
#ifndef BALE_SWARM_SWARM_H
#define BALE_SWARM_SWARM_H

#include "base/memory.h"
#include "reference/reference.h"
#include "swarm/model.h"
#include "vm/machine.h"

enum { BALE_UNBORN = -1, BALE_LARGEST_MORTAL_BLOCK = 1 << 14 };

/* One thread's engine: the reference, or a machine for any other back end. */
typedef struct {
    _Alignas(BALE_CACHE_LINE) bale_machine machine;
    bale_reference reference;
    uint64_t *lasting; /* a ledger of what counts at every later frame too: tallies, and turtles that have stopped */
    uint64_t *current; /* one of what counts only at this frame */
} bale_worker;

typedef struct {
    uint32_t live;      /* every turtle from this slot on has stopped */
    uint32_t unsettled; /* every turtle from this slot on is in a lasting ledger */
    uint32_t round;     /* steps between two looks for turtles that have stopped */
} bale_block_state;

struct bale_swarm {
    bale_binding binding;
    bale_precision storage; /* of the columns: the reference keeps doubles in either precision */
    size_t first, size;     /* the turtles that it holds, which may be one batch of the binding's */
    int64_t step;
    uint32_t column_count;
    char **columns; /* NULL where one is not needed */
    uint64_t *ids;
    uint16_t *places;         /* by turtle: its slot within its block. NULL if turtles cannot stop. */
    bale_block_state *blocks; /* the same */
    char *memory;
    bale_worker *workers;
    /* The statistics that were last read. */
    uint64_t *ledger;
    bale_statistic *statistics;
    double *bin_sums;
};

/* Sets how many turtles are held at once, and in a block, whose frames take so many bytes a turtle. */
void bale_divide_swarm(bale_binding *binding, size_t row_bytes, bool in_batches);

/* Bytes that a swarm allocates. */
double bale_swarm_memory(const bale_binding *binding);

/* Allocates a swarm whose step 0 is still to be run. The binding's arrays move into it. */
bale_status bale_swarm_allocate(bale_binding *binding, bale_swarm **result);

/* Forgets its turtles, and makes it the batch that starts with that one. */
void bale_swarm_restart(bale_swarm *swarm, size_t first);

/* After a sweep that measured, adds the swarm's statistics to a ledger. */
void bale_swarm_collect(const bale_swarm *swarm, uint64_t *ledger);

/* These take up to a tile of slots. */
bale_status bale_tile_start(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count);
/* Returns the live turtle-steps. */
uint64_t bale_tile_advance(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t from,
                           int64_t to);
void bale_tile_measure(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t step,
                       uint64_t *ledger);

static inline bale_precision bale_storage_of(const bale_binding *binding)
{
    return binding->backend == BALE_BACKEND_REFERENCE ? BALE_F64 : binding->precision;
}

static inline size_t bale_swarm_slot(const bale_swarm *swarm, size_t turtle)
{
    return swarm->places ? turtle - turtle % swarm->binding.block_size + swarm->places[turtle] : turtle;
}

static inline char *bale_swarm_cell(const bale_swarm *swarm, uint32_t column, size_t slot)
{
    return swarm->columns[column] + slot * bale_real_size(swarm->storage);
}

#endif
