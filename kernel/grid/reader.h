/* A swarm's hold on the slices of a grid. A slice is read when a turtle first needs it, once for all the threads and
 * swarms of a model, and is freed when none of them has used it for a sweep. */
#ifndef BALE_GRID_READER_H
#define BALE_GRID_READER_H

#include "grid/grid.h"

#include <stdatomic.h>

typedef struct {
    bale_grid_view *view;
    const void *_Atomic *in_use; /* by slice: its numbers, if they have been asked for in this sweep */
    bool *is_held;               /* by slice */
    size_t taken;                /* in this sweep, and not held before it */
} bale_grid_reader;

/* Free it even if this fails, and if it is all zeros. */
bale_status bale_grid_reader_init(bale_grid_reader *reader, bale_grid_view *view);
void bale_grid_reader_free(bale_grid_reader *reader);

bale_status bale_take_slice(bale_grid_reader *reader, size_t slice, const void **numbers);

/* Any thread may call it. Four numbers can be loaded from any node. */
static inline bale_status bale_slice_of(bale_grid_reader *reader, size_t slice, const void **numbers)
{
    *numbers = atomic_load_explicit(&reader->in_use[slice], memory_order_acquire);
    return *numbers ? BALE_OK : bale_take_slice(reader, slice, numbers);
}

/* Between sweeps: lets go of the slices that the last has not used, and returns how many it had to take. */
size_t bale_release_idle_slices(bale_grid_reader *reader);

/* Whether it has too many slices to keep them all. */
bool bale_grid_is_streamed(const bale_grid_view *view);
/* An estimate, in bytes. */
double bale_grid_memory(const bale_grid_view *view);

#endif
