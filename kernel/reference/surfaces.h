/* The reference's geometry of walls. */
#ifndef BALE_REFERENCE_SURFACES_H
#define BALE_REFERENCE_SURFACES_H

#include "reference/reference.h"

typedef struct {
    double distance;    /* infinite if there is no hit */
    bale_triple normal; /* facing the turtle */
} bale_hit;

/* Positive inside. */
double bale_surface_depth(const bale_wall *wall, bale_triple point);

/* How near to the surface a point must be to count as on it. */
double bale_surface_tolerance(const bale_wall *wall, bale_triple point, bale_precision precision);

/* Where an endless ray first meets the wall. A point that is on the wrong side, and going further, hits at once. */
bale_hit bale_surface_hit(const bale_wall *wall, bale_triple point, bale_triple direction, bool inside);

/* What is left of a vector without its part along a cylinder. */
bale_triple bale_surface_across(const bale_wall *wall, bale_triple a);

#endif
