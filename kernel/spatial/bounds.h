/* Boxes along the axes, and the little vector arithmetic in double that building an index takes. */
#ifndef BALE_SPATIAL_BOUNDS_H
#define BALE_SPATIAL_BOUNDS_H

#include "base/memory.h"

#include <math.h>

typedef struct {
    double low[3], high[3];
} bale_bounds;

#define BALE_NO_BOUNDS ((bale_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
#define BALE_ALL_SPACE ((bale_bounds){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}})

static inline void bale_bounds_include(bale_bounds *bounds, const double low[3], const double high[3])
{
    for (size_t k = 0; k < 3; k++) {
        bounds->low[k] = BALE_MIN(bounds->low[k], low[k]);
        bounds->high[k] = BALE_MAX(bounds->high[k], high[k]);
    }
}

static inline void bale_bounds_clip(bale_bounds *bounds, const double low[3], const double high[3])
{
    for (size_t k = 0; k < 3; k++) {
        bounds->low[k] = BALE_MAX(bounds->low[k], low[k]);
        bounds->high[k] = BALE_MIN(bounds->high[k], high[k]);
    }
}

static inline bool bale_bounds_hold(const bale_bounds *bounds, const double p[3], double margin)
{
    bool holds = true;
    for (size_t k = 0; k < 3; k++)
        holds &= p[k] >= bounds->low[k] - margin && p[k] <= bounds->high[k] + margin;
    return holds;
}

static inline bool bale_bounds_touch(const bale_bounds *a, const bale_bounds *b)
{
    bool touches = true;
    for (size_t k = 0; k < 3; k++)
        touches &= a->low[k] <= b->high[k] && a->high[k] >= b->low[k];
    return touches;
}

/* From xmin, xmax, ymin and so on. */
static inline bale_bounds bale_bounds_from(const double ranges[6])
{
    return (bale_bounds){{ranges[0], ranges[2], ranges[4]}, {ranges[1], ranges[3], ranges[5]}};
}

/* Whether a segment touches a box. If so, it is within it between those two shares of its length. */
static inline bool bale_clip_segment(const bale_bounds *box, const double from[3], const double to[3], double shares[2])
{
    shares[0] = 0;
    shares[1] = 1;
    for (size_t k = 0; k < 3; k++) {
        if (!(BALE_MAX(from[k], to[k]) >= box->low[k] && BALE_MIN(from[k], to[k]) <= box->high[k]))
            return false;
        for (size_t end = 0; end < 2; end++) {
            const double place = (end ? to : from)[k];
            if (place >= box->low[k] && place <= box->high[k])
                continue;
            const double share = ((place < box->low[k] ? box->low : box->high)[k] - from[k]) / (to[k] - from[k]);
            shares[end] = end ? BALE_MIN(shares[1], share) : BALE_MAX(shares[0], share);
        }
    }
    return shares[0] <= shares[1];
}

static inline double bale_longest_side(const bale_bounds *b)
{
    return fmax(fmax(b->high[0] - b->low[0], b->high[1] - b->low[1]), b->high[2] - b->low[2]);
}

static inline bale_bounds bale_bounds_of_triangle(const double corners[3][3])
{
    bale_bounds bounds = BALE_NO_BOUNDS;
    for (size_t k = 0; k < 3; k++)
        bale_bounds_include(&bounds, corners[k], corners[k]);
    return bounds;
}

static inline double bale_dot3(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

static inline bool bale_is_same_point(const double a[3], const double b[3])
{
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2];
}

static inline double bale_largest3(const double a[3]) { return BALE_MAX(BALE_MAX(fabs(a[0]), fabs(a[1])), fabs(a[2])); }

static inline void bale_subtract3(const double a[3], const double b[3], double difference[3])
{
    for (size_t k = 0; k < 3; k++)
        difference[k] = a[k] - b[k];
}

/* a b - c d by Kahan's method, which gets its sign exactly. */
static inline double bale_product_difference(double a, double b, double c, double d)
{
    const double rounded = c * d;
    return fma(a, b, -rounded) - fma(c, d, -rounded);
}

static inline void bale_cross3(const double a[3], const double b[3], double product[3])
{
    for (size_t k = 0; k < 3; k++)
        product[k] = bale_product_difference(a[(k + 1) % 3], b[(k + 2) % 3], a[(k + 2) % 3], b[(k + 1) % 3]);
}

/* Zero stays zero. Returns the length that it had. */
static inline double bale_normalize3(double a[3])
{
    const double largest = bale_largest3(a);
    for (size_t k = 0; k < 3 && largest > 0; k++)
        a[k] /= largest;
    const double length = sqrt(bale_dot3(a, a));
    for (size_t k = 0; k < 3 && largest > 0; k++)
        a[k] /= length;
    return largest * length;
}

/* A unit one, or zero for a triangle that is flat. Returns twice the area. */
static inline double bale_normal_of_triangle(const double corners[3][3], double normal[3])
{
    double edges[2][3];
    bale_subtract3(corners[1], corners[0], edges[0]);
    bale_subtract3(corners[2], corners[0], edges[1]);
    bale_cross3(edges[0], edges[1], normal);
    return bale_normalize3(normal);
}

/* Two unit vectors that are square to a third and to each other. For an axis of the world they are the other two. */
static inline void bale_axes_across(const double axis[3], double first[3], double second[3])
{
    const bool is_along_x = fabs(axis[0]) > 0.6;
    bale_cross3(axis, (const double[]){!is_along_x, is_along_x, 0}, second);
    bale_normalize3(second);
    bale_cross3(second, axis, first);
}

#endif
