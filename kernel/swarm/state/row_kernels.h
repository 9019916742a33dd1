/* Kernels that read and reorder a swarm's columns. */
#ifndef BALE_SWARM_STATE_ROW_KERNELS_H
#define BALE_SWARM_STATE_ROW_KERNELS_H

#include "simd/backend.h"

#include <stdint.h>

typedef struct {
    /* The first `count` turtles of one or three columns, as rows. Every NaN comes out with the same bits. */
    void (*interleave)(char *const *columns, int width, size_t count, void *rows);
    /* How many of turtles [first, first + count), up to a tile, have a NaN or an infinity in any of the columns. */
    size_t (*count_not_finite)(char *const *columns, size_t width, size_t first, size_t count);
    /* Lists the flags in [first, end) that are not zero, or else those that are. Returns how many. */
    size_t (*list)(const void *flags, size_t first, size_t end, bool wanted, uint16_t *indices);
    /* Exchanges cell these[i] with cell those[i]. */
    void (*swap)(void *column, const uint16_t *these, const uint16_t *those, size_t count);
} bale_row_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_row_kernels)

#endif
