/* The distance between two convex shapes, by the method of Gilbert, Johnson and Keerthi (GJK), with a pair in each
 * lane.
 *
 * Each shape is a core and a radius about it. A core is a hull, or a box about its origin; a sphere's box has no size.
 */
#ifndef BALE_GEOM_CONVEX_H
#define BALE_GEOM_CONVEX_H

#include "geom/shape.h"

/* The operands. The first shape's frame and position are in the second's axes, and so are the results. */
enum {
    BALE_GJK_FRAME = 0,
    BALE_GJK_POSITION = 9,
    BALE_GJK_HALF_SIDES = 12, /* of each box. A negative first one is a sphere's radius. */
    BALE_GJK_INPUTS = 18,
    BALE_GJK_OUTPUTS = 7 /* the distance, and then a point of each shape */
};

/* With the first, a distance is 0 for an overlap, and otherwise only some positive number. */
typedef enum { BALE_FIND_OVERLAP, BALE_FIND_DISTANCE, BALE_FIND_POINTS } bale_gjk_goal;

typedef struct {
    /* As an operation, on at most a tile. Either shape that is not a hull may be NULL. */
    void (*separate)(const bale_shape *const shapes[2], bale_gjk_goal goal, const bale_column *columns,
                     const uint32_t *operands, size_t count);
} bale_convex_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_convex_kernels)

#endif
