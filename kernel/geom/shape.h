/* Shapes for support queries. */
#ifndef BALE_GEOM_SHAPE_H
#define BALE_GEOM_SHAPE_H

#include "geom/hull.h"

#include <bale/support.h>

typedef enum { BALE_SHAPE_BOX, BALE_SHAPE_SPHERE, BALE_SHAPE_HULL } bale_shape_kind;

struct bale_shape {
    bale_shape_kind kind;
    double numbers[6];  /* a box's corners, or a sphere's centre and radius */
    double largest;     /* of its numbers or vertices, in size */
    bale_hull hulls[2]; /* in f32 and in f64 */
};

bool bale_all_finite(const double *numbers, size_t count);

/* bale_shape_hull, from rows. */
bale_status bale_shape_from_rows(const double (*vertices)[3], size_t count, bale_shape **shape);

bale_status bale_shape_check_range(const bale_shape *shape, bale_precision precision);

/* As bale_support_kernels.query. */
static inline void bale_hull_query(const bale_shape *shape, bale_backend backend, bale_precision precision,
                                   const bale_column *columns, const uint32_t *operands, size_t count, int64_t *indices)
{
    bale_support_kernels_for(backend, precision)
        ->query(&shape->hulls[precision == BALE_F64], columns, operands, count, indices);
}

#endif
