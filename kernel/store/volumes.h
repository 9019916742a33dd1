/* The cells of a volume in /stats/NAME. Chunks with no entries are never written. */
#ifndef BALE_STORE_VOLUMES_H
#define BALE_STORE_VOLUMES_H

#include "base/volume.h"
#include "store/vtk_layout.h"

#include <bale/file.h>

/* A NULL dataset gives the group. */
bale_h5_path bale_statistic_path(const char *name, const char *dataset);

/* Makes its datasets, with no frames. A shard also keeps the unrounded sums, so that a merge is exact. */
void bale_put_volume(bale_h5 *h5, const bale_stat_slot *slot, int64_t frames, const bale_file_info *info);
void bale_put_frame_of_volume(bale_h5 *h5, const bale_statistic *volume, int64_t frame);

/* The most bytes in a frame. */
double bale_volume_size(const bale_stat_slot *slot, bool is_shard);

bool bale_is_stored_volume(bale_h5 *h5, const char *name);
/* Fails, with a list of the file's volumes, unless that is one. The name may be NULL. */
bool bale_require_volume(bale_h5 *h5, const bale_file_info *info, const char *name);
bale_volume_cells bale_read_volume_cells(bale_h5 *h5, const char *name);

/* Adds a frame to the cells of an accumulator, and returns that frame's checksum. */
uint64_t bale_add_stored_cells(bale_h5 *h5, const bale_stat_slot *slot, int64_t frame, uint64_t *accumulator);

#endif
