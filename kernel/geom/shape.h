/* Shapes for support queries, which ask for a shape's farthest point in a direction.
 *
 * A hull's vertices are sorted so that neighbours lie together, and put in groups of 16. The boxes around the groups
 * are grouped in turn, up to one group. A query skips a box if even its farthest corner cannot win. That corner's
 * height is worked out as a vertex's is, and rounding never reverses an order, so the answer is exactly that of a full
 * scan. */
#ifndef BALE_GEOM_SHAPE_H
#define BALE_GEOM_SHAPE_H

#include "base/status.h"
#include "geom/operations.h"

#include <bale/support.h>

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

typedef enum { BALE_SHAPE_BOX, BALE_SHAPE_SPHERE, BALE_SHAPE_HULL } bale_shape_kind;

struct bale_shape {
    bale_shape_kind kind;
    double numbers[6];  /* a box's corners, or a sphere's centre and radius */
    double largest;     /* of its numbers or vertices, in size */
    double middle[3];   /* the mean of a hull's vertices */
    bale_hull hulls[2]; /* in f32 and in f64 */
};

bool bale_all_finite(const double *numbers, size_t count);

/* bale_shape_hull, from rows. */
bale_status bale_shape_from_rows(const double (*vertices)[3], size_t count, bale_shape **shape);

bale_status bale_shape_check_range(const bale_shape *shape, bale_precision precision);

/* A hull's faces, each as (n, d) with the inside at n.x >= d. A flat hull has none. The caller frees them. */
bale_status bale_find_faces(const bale_shape *hull, double (**faces)[4], size_t *face_count);

/* As bale_support_kernels.query. */
static inline void bale_hull_query(const bale_shape *shape, bale_backend backend, bale_precision precision,
                                   const bale_column *columns, const uint32_t *operands, size_t count, int64_t *indices)
{
    bale_support_kernels_for(backend, precision)
        ->query(&shape->hulls[precision == BALE_F64], columns, operands, count, indices);
}

#endif
