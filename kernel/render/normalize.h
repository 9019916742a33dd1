/* A figure's size and spread, and the ways to centre and scale it. All but the first need its bounds. */
#ifndef BALE_RENDER_NORMALIZE_H
#define BALE_RENDER_NORMALIZE_H

#include "render/figure.h"

typedef enum {
    BALE_AS_DRAWN,
    BALE_CENTRED,   /* the middle of its box goes to the origin, as in the next three */
    BALE_IN_BOX,    /* its longest side spans [-1, 1] */
    BALE_IN_SPHERE, /* its farthest point is at 1 */
    BALE_BY_AXES,   /* every side spans [-1, 1] */
    BALE_BY_RANGE   /* the range of all its coordinates becomes 2, and its mean goes to the origin */
} bale_normalization;

/* Sets its bounds. False if a point is not finite, or the figure is too wide for its precision. */
bool bale_measure(bale_figure *figure);

/* It has been scaled as by BALE_BY_RANGE, so that no square overflows. A figure in a plane of z has no third. */
double bale_least_variance(const bale_figure *figure);

/* Keeps the bounds true. A radius takes the least of the scales. */
bale_transform bale_normalize_figure(bale_figure *figure, bale_normalization how);

static inline double bale_middle(const double bounds[6], size_t axis)
{
    return bounds[2 * axis] / 2 + bounds[2 * axis + 1] / 2;
}

static inline double bale_side(const double bounds[6], size_t axis) { return bounds[2 * axis + 1] - bounds[2 * axis]; }

#endif
