/* Enters a tile's values in an accumulator. */
#ifndef BALE_SWARM_STATS_RECORD_H
#define BALE_SWARM_STATS_RECORD_H

#include "base/volume.h"
#include "swarm/interpreter/tile_kernels.h"

typedef struct {
    const bale_stat_slot *slot;
    uint64_t *accumulator;
    bale_column mask;
    bale_column values[3], weight;
    size_t count;
    size_t item; /* of an indexed mean */
    const bale_cell_writer *cell_writer;
} bale_record;

typedef struct {
    void (*enter_binned)(const bale_record *record);
    void (*enter_mean)(const bale_record *record);
    void (*enter_volume)(const bale_record *record);
} bale_record_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_record_kernels)

#endif
