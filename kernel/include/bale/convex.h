/** The distance between two convex shapes, for many poses of each. batch.h has the rules. */
#ifndef BALE_CONVEX_H
#define BALE_CONVEX_H

#include <bale/support.h>

/** Where a shape lies in each row: its origin is at the position, with its x along the heading, y left and z up.
 *  Leave the frame out, as zero, for a shape that is not turned. One that is no rotation is refused. */
typedef struct bale_poses {
    bale_vectors position;
    bale_frames frame;
} bale_poses;

/** Where answers go. Leave out, as zero, those that are not wanted. `overlap` alone is the fastest to find. */
typedef struct bale_separations {
    bale_numbers distance; /**< 0 where the shapes overlap */
    /** The nearest point of each shape, in the world's axes. Where they overlap, both are one point that they share. */
    bale_vectors on_a, on_b;
    bale_numbers overlap; /**< 1 where they overlap or touch, and otherwise 0 */
} bale_separations;

/** A position that is not finite gives NaN, and no overlap. */
BALE_API bale_status bale_convex_distance(bale_batch batch, const bale_shape *a, bale_poses a_poses,
                                          const bale_shape *b, bale_poses b_poses, bale_separations found);

#endif
