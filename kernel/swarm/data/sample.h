/* Reads grids for a tile. */
#ifndef BALE_SWARM_DATA_SAMPLE_H
#define BALE_SWARM_DATA_SAMPLE_H

#include "geom/operations.h"
#include "grid/reader.h"

typedef struct {
    /* The operands are x, y, z and t, and then three outputs. Fails if a slice cannot be read. */
    bale_status (*sample)(bale_grid_reader *reader, const bale_column *columns, const uint32_t *operands, size_t count);
} bale_sample_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_sample_kernels)

#endif
