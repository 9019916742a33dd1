/* /stats: a group for each statistic, with datasets that grow by a frame at a time. */
#ifndef BALE_KINDS_SWARM_STATISTICS_H
#define BALE_KINDS_SWARM_STATISTICS_H

#include "dataset/statistic_arrays.h"
#include "store/hdf5/series.h"
#include "store/volumes.h"

#include <bale/file.h>
#include <bale/sink.h>

/* Estimates, in bytes. */
double bale_statistics_size(const bale_accumulator_layout *layout, int64_t frames, bool is_shard);
double bale_size_of_cells(const bale_accumulator_layout *layout, bool is_shard); /* in one frame */
double bale_statistics_memory(const bale_accumulator_layout *layout, int64_t frames);

/* Fills in the first of `series`, and returns how many. */
size_t bale_statistics_open(bale_output *output, const bale_file_info *info, const bale_accumulator_layout *layout,
                            int64_t frames, bale_series *series);

/* Into the same series, which have begun the frame. */
void bale_statistics_put(bale_h5 *h5, const bale_series *series, const bale_frame *frame);

/* The layout of a file's statistics. Its names point into `names`, which has room for them all. The caller frees the
 * slots and their edges, even on failure. */
void bale_read_stat_slots(bale_h5 *h5, const bale_file_info *info, bale_name *names, bale_accumulator_layout *layout);

/* Adds one frame of each volume to an accumulator, and returns what those cells add to the digest. */
uint64_t bale_read_cells(bale_h5 *h5, const bale_accumulator_layout *layout, bale_frame frame, uint64_t *accumulator);

/* The slots of an accumulator for each of some frames. */
void bale_read_accumulators(bale_h5 *h5, const bale_accumulator_layout *layout, int64_t first, size_t count,
                            uint64_t *accumulators);

#endif
