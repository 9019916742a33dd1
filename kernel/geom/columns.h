/* A caller's columns, which may have any stride. Kernels take only packed ones, so others are copied a chunk at a time.
 */
#ifndef BALE_GEOM_COLUMNS_H
#define BALE_GEOM_COLUMNS_H

#include "geom/operations.h"

#include <bale/batch.h>
#include <string.h>

static inline bool bale_is_column(const bale_numbers *numbers)
{
    return numbers->kind == BALE_FLOATS || numbers->kind == BALE_DOUBLES;
}

static inline bale_precision bale_precision_of(const bale_numbers *column)
{
    return column->kind == BALE_FLOATS ? BALE_F32 : BALE_F64;
}

static inline ptrdiff_t bale_stride_of(const bale_numbers *column)
{
    return column->stride ? column->stride : (ptrdiff_t)bale_real_size(bale_precision_of(column));
}

static inline bool bale_is_strided(const bale_numbers *numbers)
{
    return numbers->stride && bale_is_column(numbers) &&
           numbers->stride != (int32_t)bale_real_size(bale_precision_of(numbers));
}

static inline char *bale_row_of(const bale_numbers *column, size_t row)
{
    return (char *)column->column + (ptrdiff_t)row * bale_stride_of(column);
}

/* Whether three columns are the parts of one array of x, y, z, x, y, z, ... */
static inline bool bale_are_interleaved(const bale_numbers parts[3])
{
    const size_t size = bale_real_size(bale_precision_of(parts));
    for (size_t k = 0; k < 3; k++)
        if (!bale_is_column(&parts[k]) || parts[k].stride != (int32_t)(3 * size) ||
            (uintptr_t)parts[k].column != (uintptr_t)parts->column + k * size)
            return false;
    return true;
}

double bale_numbers_get(bale_numbers numbers, size_t row);

/* Whether any columns of the two, of so many rows, may share a byte. It is exact if they have one stride. */
bool bale_vectors_overlap(const bale_vectors *a, const bale_vectors *b, size_t count);
bool bale_overlaps_itself(const bale_vectors *vectors, size_t count);

/* These copy rows [first, first + count) of `width` columns, but for those whose packed one is NULL. */
typedef struct {
    /* It also takes numbers that are the same in every row. It fills the last vector with zeros. */
    void (*gather)(const bale_numbers *from, size_t width, size_t first, size_t count, void *const *packed);
    void (*scatter)(const bale_numbers *to, size_t width, size_t first, size_t count, void *const *packed);
    /* As BALE_OP_LOOK_UP, on packed columns: a table, the places in it, and the values. */
    void (*look_up)(bale_column table, bale_column places, void *values, size_t count);
} bale_column_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_column_kernels)

#endif
