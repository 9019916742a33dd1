/* Enters a tile's values in an accumulator. */
#ifndef BALE_SWARM_STATS_RECORD_H
#define BALE_SWARM_STATS_RECORD_H

#include "base/accumulator.h"
#include "swarm/interpreter/tile_kernels.h"

typedef struct {
    const bale_stat_slot *slot;
    uint64_t *accumulator;
    bale_column mask;
    bale_column values[3]; /* the parts of a mean's, or a value and a weight */
    size_t count;
} bale_record;

typedef struct {
    void (*enter_binned)(const bale_record *record);
    /* Counts a mean's entries, and gives their parts as doubles, with 0 for each lane that is not one. */
    void (*count_entries)(const bale_record *record, double (*parts)[BALE_MOST_LANES]);
    /* Adds such parts to a row of a mean's sums, and spoils them. Only the f64 builds have it. */
    void (*add_moments)(double *values, size_t count, uint64_t *row, bale_precision precision);
} bale_record_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_record_kernels)

#endif
