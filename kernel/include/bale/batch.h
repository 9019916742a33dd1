/** Batches: one geometric operation on many rows of the caller's own columns.
 *
 * Columns may have any alignment, stride and length. Those of one call are all float or all double, and any input may
 * instead be one number for every row. An output may be the very same column as an input, but may not overlap one
 * otherwise. Angles are in degrees. A call that fails has changed nothing. Results are the same bits on every back end
 * and for any number of threads. docs/geometry.md gives each function's error bound. */
#ifndef BALE_BATCH_H
#define BALE_BATCH_H

#include <bale/backend.h>
#include <stddef.h>
#include <stdint.h>

/** How many rows, and how to run them. All but the count may be left 0. */
typedef struct bale_batch {
    size_t count;
    bale_backend backend; /**< any but the reference */
    int threads;          /**< the most; a small batch, or one inside an OpenMP region, uses only the caller's */
} bale_batch;

typedef enum bale_numbers_kind {
    BALE_NO_NUMBERS = 0, /**< for an optional output that is not wanted */
    BALE_FLOATS,
    BALE_DOUBLES,
    BALE_SAME_NUMBER
} bale_numbers_kind;

/** A number for each row. Make one with bale_f32, bale_f64, bale_strided or bale_same. */
typedef struct bale_numbers {
    bale_numbers_kind kind;
    int32_t stride;     /**< bytes from one row to the next, which may be negative; 0 if they are packed */
    const void *column; /**< its first row; written to, if these numbers are an output */
    double number;      /**< for BALE_SAME_NUMBER */
} bale_numbers;

typedef struct bale_vectors {
    bale_numbers x, y, z;
} bale_vectors;

/** Right-handed and orthonormal: up = heading x left. */
typedef struct bale_frames {
    bale_vectors heading, left, up;
} bale_frames;

/* The library exports these too, for other languages. */

BALE_API inline bale_numbers bale_f32(const float *column)
{
    const bale_numbers numbers = {BALE_FLOATS, 0, column, 0};
    return numbers;
}

BALE_API inline bale_numbers bale_f64(const double *column)
{
    const bale_numbers numbers = {BALE_DOUBLES, 0, column, 0};
    return numbers;
}

/** A member of an array of structs is  bale_strided(bale_f64(&particles[0].mass), sizeof *particles). */
BALE_API inline bale_numbers bale_strided(bale_numbers column, int32_t bytes)
{
    column.stride = bytes;
    return column;
}

/** It is rounded to the precision of the call's columns. */
BALE_API inline bale_numbers bale_same(double number)
{
    const bale_numbers numbers = {BALE_SAME_NUMBER, 0, NULL, number};
    return numbers;
}

BALE_API inline bale_vectors bale_vectors_f32(const float *x, const float *y, const float *z)
{
    const bale_vectors vectors = {bale_f32(x), bale_f32(y), bale_f32(z)};
    return vectors;
}

BALE_API inline bale_vectors bale_vectors_f64(const double *x, const double *y, const double *z)
{
    const bale_vectors vectors = {bale_f64(x), bale_f64(y), bale_f64(z)};
    return vectors;
}

/** An array of x, y, z, x, y, z, ... */
BALE_API bale_vectors bale_xyz_f32(const float *rows);
BALE_API bale_vectors bale_xyz_f64(const double *rows);

BALE_API inline bale_vectors bale_same_vector(double x, double y, double z)
{
    const bale_vectors vectors = {bale_same(x), bale_same(y), bale_same(z)};
    return vectors;
}

#endif
