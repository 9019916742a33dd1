/* For kernels: a hull's farthest vertex along a direction in each lane. */
#ifndef BALE_GEOM_HULL_LANES_H
#define BALE_GEOM_HULL_LANES_H

#include "geom/shape.h"
#include "geom/vec3.h"

#define bale_hull_support BALE_BUILD_NAME(bale_hull_support)

/* Only the first so many lanes count. It gives the vertices' numbers too. */
vec3 bale_hull_support(const bale_hull *hull, vec3 direction, size_t lanes, uint32_t winners[LANES]);

#endif
