/** Triangles and planes, in batches. batch.h has the rules. The last arguments are the outputs. */
#ifndef BALE_PLANES_H
#define BALE_PLANES_H

#include <bale/batch.h>

/** The points x with normal . x = offset. A normal that is not a unit vector is refused. */
typedef struct bale_planes {
    bale_vectors normal;
    bale_numbers offset;
} bale_planes;

/** The unit normal on the side from which a, b, c run anticlockwise, or zero if they lie on a line. */
BALE_API bale_status bale_triangle_normal(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors c,
                                          bale_vectors normal);
BALE_API bale_status bale_triangle_area(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors c,
                                        bale_numbers area);

/** The normal may have any length but zero. */
BALE_API bale_status bale_plane_from_normal(bale_batch batch, bale_vectors point, bale_vectors normal,
                                            bale_planes plane);

/** With the triangle's normal. Points on a line are refused. */
BALE_API bale_status bale_plane_from_points(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors c,
                                            bale_planes plane);

/** From A x + B y + C z + D = 0. */
BALE_API bale_status bale_plane_from_coefficients(bale_batch batch, bale_vectors abc, bale_numbers d,
                                                  bale_planes plane);

/** Positive on the side to which the normal points. */
BALE_API bale_status bale_signed_distance(bale_batch batch, bale_planes plane, bale_vectors point,
                                          bale_numbers distance);
BALE_API bale_status bale_nearest_point(bale_batch batch, bale_planes plane, bale_vectors point, bale_vectors nearest);

/** The least t >= 0 at which origin + t direction is in the plane, and that point. A ray that misses gives an infinite
 *  t, and its origin. Either output may be left out. */
BALE_API bale_status bale_ray_hit(bale_batch batch, bale_planes plane, bale_vectors origin, bale_vectors direction,
                                  bale_numbers t, bale_vectors hit);

#endif
