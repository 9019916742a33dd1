/* The arrays of a dataset's file. A sample has one row of each, or of its geometry a range of rows. */
#ifndef BALE_DATASET_LAYOUT_H
#define BALE_DATASET_LAYOUT_H

#include "store/vtk_layout.h"

#include <bale/sampler.h>

#define BALE_LARGEST_ROW ((size_t)1 << 31) /* bytes, well within the limit on a chunk */

enum { BALE_LENGTHS = BALE_BY_CELL + 1 };

/* The file's own arrays, by bale_row_kind: each sample's checksum, and its ranges of points and of cells. */
extern const bale_array_info bale_own_arrays[BALE_LENGTHS];

/* SIZE_MAX if that overflows. */
size_t bale_row_size(const bale_array_info *array);

/* What the names of a swarm's statistics start with. They come last. */
#define BALE_STATISTICS_NAME "stats"
bool bale_is_of_statistics(const char *name);

/* Images and masks are mostly empty, so they are always compressed. */
static inline bool bale_is_picture(const bale_array_info *array) { return array->item_size == 1 && array->rank > 0; }

static inline bool bale_is_mask(const bale_array_info *array)
{
    return bale_has_name("voxels,centerlines", array->name);
}

bale_dims bale_shape_with(const bale_array_info *array, uint64_t rows);
hid_t bale_type_of(const bale_array_info *array);

/* Makes the groups that a name starts with, unless they are there. */
void bale_put_group_for(bale_h5 *h5, const char *name);

/* Its part of the digest. `arrays` has every one that the sample has, in order. Statistics count only if it has no
 * figure; the file's seal covers them in any case. */
uint64_t bale_hash_sample(uint64_t index, const bale_request *arrays, size_t count);

#endif
