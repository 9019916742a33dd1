#include "geom/columns.h"

#include <stdlib.h>

// NOLINTBEGIN(readability-redundant-declaration): these make the library's copies of what batch.h has inline
extern inline bale_numbers bale_f32(const float *column);
extern inline bale_numbers bale_f64(const double *column);
extern inline bale_numbers bale_strided(bale_numbers column, int32_t bytes);
extern inline bale_numbers bale_same(double number);
extern inline bale_vectors bale_vectors_f32(const float *x, const float *y, const float *z);
extern inline bale_vectors bale_vectors_f64(const double *x, const double *y, const double *z);
extern inline bale_vectors bale_same_vector(double x, double y, double z);
// NOLINTEND(readability-redundant-declaration)

static bale_vectors interleaved(bale_numbers x)
{
    const int32_t size = (int32_t)bale_stride_of(&x);
    x.stride = 3 * size;
    bale_vectors vectors = {x, x, x};
    vectors.y.column = x.column ? (const char *)x.column + size : NULL;
    vectors.z.column = x.column ? (const char *)vectors.y.column + size : NULL;
    return vectors;
}

bale_vectors bale_xyz_f32(const float *rows) { return interleaved(bale_f32(rows)); }
bale_vectors bale_xyz_f64(const double *rows) { return interleaved(bale_f64(rows)); }

double bale_numbers_get(bale_numbers numbers, size_t row)
{
    if (numbers.kind == BALE_SAME_NUMBER)
        return numbers.number;
    float narrow = 0;
    double wide = 0;
    memcpy(numbers.kind == BALE_FLOATS ? (void *)&narrow : &wide, bale_row_of(&numbers, row),
           bale_real_size(bale_precision_of(&numbers)));
    return numbers.kind == BALE_FLOATS ? (double)narrow : wide;
}

static bool overlap(const bale_numbers *a, const bale_numbers *b, size_t count)
{
    if (count == 0 || !bale_is_column(a) || !bale_is_column(b))
        return false;
    const bale_numbers *both[] = {a, b};
    uintptr_t low[2];
    size_t size[2];
    size_t step[2];
    for (size_t i = 0; i < 2; i++) {
        low[i] = (uintptr_t)bale_row_of(both[i], bale_stride_of(both[i]) < 0 ? count - 1 : 0);
        size[i] = bale_real_size(bale_precision_of(both[i]));
        step[i] = (size_t)labs(bale_stride_of(both[i]));
    }
    const size_t first = low[1] < low[0];
    const size_t offset = low[!first] - low[first];
    if (offset >= (count - 1) * step[first] + size[first])
        return false;
    while (step[1]) { /* to their greatest common divisor, in whose multiples both lie */
        const size_t rest = step[0] % step[1];
        step[0] = step[1];
        step[1] = rest;
    }
    return offset % step[0] < size[first] || offset % step[0] + size[!first] > step[0];
}

bool bale_vectors_overlap(const bale_vectors *a, const bale_vectors *b, size_t count)
{
    const bale_numbers *parts[][3] = {{&a->x, &a->y, &a->z}, {&b->x, &b->y, &b->z}};
    for (size_t k = 0; k < 9; k++)
        if (overlap(parts[0][k / 3], parts[1][k % 3], count))
            return true;
    return false;
}

bool bale_overlaps_itself(const bale_vectors *vectors, size_t count)
{
    const bale_numbers *parts[] = {&vectors->x, &vectors->y, &vectors->z};
    for (size_t k = 0; k < 3; k++)
        if (overlap(parts[k], parts[(k + 1) % 3], count) ||
            (bale_is_column(parts[k]) && count > 1 &&
             (size_t)labs(bale_stride_of(parts[k])) < bale_real_size(bale_precision_of(parts[k]))))
            return true;
    return false;
}
