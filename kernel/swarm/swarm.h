/* A swarm's state: a column for each number that a turtle keeps. */
#ifndef BALE_SWARM_SWARM_H
#define BALE_SWARM_SWARM_H

#include "base/memory.h"
#include "reference/reference.h"
#include "swarm/model.h"
#include "vm/machine.h"

/* One thread's engine: the reference, or a machine for any other back end. */
typedef struct {
    _Alignas(BALE_CACHE_LINE) bale_machine machine;
    bale_reference reference;
} bale_worker;

struct bale_swarm {
    bale_binding binding;
    bale_precision storage; /* of the columns: the reference keeps doubles in either precision */
    size_t size;
    int64_t step;
    uint32_t column_count;
    char **columns; /* NULL for `stopped` and `travelled` where they are not needed */
    uint64_t *ids;
    char *memory;
    bale_worker *workers;
};

/* Bytes that a swarm allocates. */
double bale_swarm_memory(const bale_binding *binding);

/* Allocates a swarm whose step 0 is still to be run. The binding's arrays move into it. */
bale_status bale_swarm_allocate(bale_binding *binding, bale_swarm **result);

/* Takes up to a tile of turtles from step `from` to step `to`, and returns their live turtle-steps.
 * From BALE_UNBORN, it makes them first. */
enum { BALE_UNBORN = -1 };
uint64_t bale_swarm_advance_tile(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t from,
                                 int64_t to);

static inline char *bale_swarm_cell(const bale_swarm *swarm, uint32_t column, size_t turtle)
{
    return swarm->columns[column] + turtle * bale_real_size(swarm->storage);
}

#endif
