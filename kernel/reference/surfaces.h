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

/* The size of the numbers that a depth comes from, of which a tolerance is a share. */
double bale_surface_scale(const bale_wall *wall, bale_triple point);

/* Where an endless ray first meets the wall. A point that is on the wrong side, and going further, hits at once. */
bale_hit bale_surface_hit(const bale_wall *wall, bale_triple point, bale_triple direction, bool inside);

/* What is left of a vector without its part along a cylinder. */
bale_triple bale_surface_across(const bale_wall *wall, bale_triple a);

#endif
