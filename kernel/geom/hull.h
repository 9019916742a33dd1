/* A set of vertices, prepared for support queries.
 *
 * The vertices are sorted so that neighbours lie together, and put in groups of 16. The boxes around the groups are
 * grouped in turn, up to one group. A query skips a box if even its farthest corner cannot win. That corner's height is
 * worked out as a vertex's is, and rounding never reverses an order, so the answer is exactly that of a full scan. */
#ifndef BALE_GEOM_HULL_H
#define BALE_GEOM_HULL_H

#include "base/status.h"
#include "geom/operations.h"

enum { BALE_HULL_FAN = 16, BALE_HULL_LEVELS = 8 };

typedef struct {
    /* By group: rows of BALE_HULL_FAN reals. Vertices have x, y and z; boxes have those of the low corner and then of
     * the high one. Unused entries are NaN. */
    void *groups;
    uint32_t *first_vertex; /* by entry: the lowest index in it */
} bale_hull_level;

/* In one precision. */
typedef struct {
    size_t count;
    void *vertices; /* [count][3], in the caller's order */
    int level_count;
    bale_hull_level levels[BALE_HULL_LEVELS];
} bale_hull;

/* Prepares hulls[0] in f32 and hulls[1] in f64, from zero. Free them even if this fails. */
bale_status bale_hulls_prepare(bale_hull hulls[2], const double (*vertices)[3], size_t count);
void bale_hulls_free(bale_hull hulls[2]);

typedef struct {
    size_t row;    /* SIZE_MAX if every point has a NaN */
    double height; /* along a multiple of the direction */
} bale_highest;

typedef struct {
    /* The operands are a direction and then a point, as for an operation. `indices` may be NULL. */
    void (*query)(const bale_hull *hull, const bale_column *columns, const uint32_t *operands, size_t count,
                  int64_t *indices);
    /* The first of the highest among rows [first, end) of three columns, which need no padding. */
    bale_highest (*scan)(const void *const points[3], size_t first, size_t end, const double direction[3]);
} bale_support_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_support_kernels)

#endif
