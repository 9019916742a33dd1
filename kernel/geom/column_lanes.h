/* For kernels: a column's numbers, a vector at a time. */
#ifndef BALE_GEOM_COLUMN_LANES_H
#define BALE_GEOM_COLUMN_LANES_H

#include "base/memory.h"
#include "geom/operations.h"
#include "simd/vector.h"

BALE_INLINE vreal load_lanes(bale_column column, size_t i)
{
    return v_load((const real *)column.data + (i & column.wrap));
}

/* A bit for each lane from i on that is one of the first `count`. */
BALE_INLINE unsigned lanes_present(size_t i, size_t count)
{
    return count - i < LANES ? (1U << (count - i)) - 1 : ALL_LANES;
}

/* A loop over a tile takes a word of lanes' bits at a time, which mispredicts fewer branches than a vector at a
 * time. */
enum { WORD_LANES = 64 };

#endif
