/** Batches: one geometric operation on many rows of the caller's own columns.
 *
 * Columns may have any alignment and length. Those of one call are all float or all double, and any input may instead
 * be one number for every row. An output may be the very same column as an input, but may not overlap one otherwise.
 * Angles are in degrees. A call that fails has changed nothing. Results are the same bits on every back end and for
 * any number of threads. docs/geometry.md gives each function's error bound. */
#ifndef BALE_BATCH_H
#define BALE_BATCH_H

#include <bale/backend.h>
#include <stddef.h>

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

/** A number for each row. Make one with bale_f32, bale_f64 or bale_same. */
typedef struct bale_numbers {
    bale_numbers_kind kind;
    union {
        const void *column; /**< written to, if these numbers are an output */
        double number;
    } of;
} bale_numbers;

typedef struct bale_vectors {
    bale_numbers x, y, z;
} bale_vectors;

/** Right-handed and orthonormal: up = heading x left. */
typedef struct bale_frames {
    bale_vectors heading, left, up;
} bale_frames;

static inline bale_numbers bale_f32(const float *column)
{
    const bale_numbers numbers = {BALE_FLOATS, {column}};
    return numbers;
}

static inline bale_numbers bale_f64(const double *column)
{
    const bale_numbers numbers = {BALE_DOUBLES, {column}};
    return numbers;
}

/** It is rounded to the precision of the call's columns. */
static inline bale_numbers bale_same(double number)
{
    bale_numbers numbers = {BALE_SAME_NUMBER, {NULL}};
    numbers.of.number = number;
    return numbers;
}

static inline bale_vectors bale_vectors_f32(const float *x, const float *y, const float *z)
{
    const bale_vectors vectors = {bale_f32(x), bale_f32(y), bale_f32(z)};
    return vectors;
}

static inline bale_vectors bale_vectors_f64(const double *x, const double *y, const double *z)
{
    const bale_vectors vectors = {bale_f64(x), bale_f64(y), bale_f64(z)};
    return vectors;
}

static inline bale_vectors bale_same_vector(double x, double y, double z)
{
    const bale_vectors vectors = {bale_same(x), bale_same(y), bale_same(z)};
    return vectors;
}

#endif
