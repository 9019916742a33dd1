/** Support queries: the farthest point of a shape along a direction. batch.h has the rules. */
#ifndef BALE_SUPPORT_H
#define BALE_SUPPORT_H

#include <bale/batch.h>
#include <stdint.h>

/** A shape never changes, so threads may share it. It serves calls in either precision. The caller frees it. */
typedef struct bale_shape bale_shape;

BALE_API bale_status bale_shape_box(const double low[3], const double high[3], bale_shape **shape);
BALE_API bale_status bale_shape_sphere(const double centre[3], double radius, bale_shape **shape);

/** Copies the vertices, which may be any finite points, and prepares them so that a query on a large set looks at few.
 *  The answers are exactly those of looking at all. */
BALE_API bale_status bale_shape_hull(size_t count, bale_vectors vertices, bale_shape **shape);

/** Accepts NULL. */
BALE_API void bale_shape_free(bale_shape *shape);

/** Where answers go. Leave out, as zero, those that are not wanted.
 *  On a tie the lowest vertex wins, and the high side of a box. A zero direction gives a sphere's centre. */
typedef struct bale_supports {
    bale_vectors point;
    bale_numbers extent; /**< point . direction: a distance if the direction is a unit one */
    int64_t *index;      /**< of a vertex; for a box, the sum of 1, 2 and 4 for high x, y and z; for a sphere, -1 */
} bale_supports;

/** Many directions against one shape. */
BALE_API bale_status bale_support(bale_batch batch, const bale_shape *shape, bale_vectors direction,
                                  bale_supports found);

/** The same, for a shape that each turtle carries: its x is the heading, y left and z up. The directions and the
 *  answers are in the world's axes. */
BALE_API bale_status bale_support_carried(bale_batch batch, const bale_shape *shape, bale_vectors position,
                                          bale_frames frame, bale_vectors direction, bale_supports found);

typedef struct bale_farthest {
    double point[3];
    double extent;
    int64_t index;
} bale_farthest;

/** One direction against batch.count points, with nothing prepared: the extent of a swarm. Points with a NaN are
 *  passed over. */
BALE_API bale_status bale_support_of_points(bale_batch batch, bale_vectors points, const double direction[3],
                                            bale_farthest *found);

#endif
