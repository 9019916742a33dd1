/* The distance from the origin to a convex set, by GJK. */
#ifndef BALE_REFERENCE_CONVEX_H
#define BALE_REFERENCE_CONVEX_H

#include "reference/geometry.h"

/* `farthest` gives the set's farthest point along a direction. */
double bale_distance_to_convex(bale_triple (*farthest)(const void *set, bale_triple direction), const void *set);

#endif
