/* The operations that work on columns lane by lane, each with a kernel in every build. */
#ifndef BALE_GEOM_OPERATIONS_H
#define BALE_GEOM_OPERATIONS_H

#include "simd/backend.h"

#include <stdint.h>

/* X(NAME, function, inputs, outputs, whether the output is always 0 or 1).
 * A vector is three operands, a frame nine (heading, left, up), and an angle two (cosine, sine). */
#define BALE_OPERATIONS(X) \
    X(COPY, copy, 1, 1, false) \
    X(NEGATE, negate, 1, 1, false) \
    X(ABS, abs, 1, 1, false) \
    X(SQRT, sqrt, 1, 1, false) \
    X(FLOOR, floor, 1, 1, false) \
    X(EXP, exp, 1, 1, false) \
    X(LOG, log, 1, 1, false) \
    X(ADD, add, 2, 1, false) \
    X(SUBTRACT, subtract, 2, 1, false) \
    X(MULTIPLY, multiply, 2, 1, false) \
    X(DIVIDE, divide, 2, 1, false) \
    X(POWER, power, 2, 1, false) \
    X(MOD, mod, 2, 1, false) \
    X(MIN, min, 2, 1, false) \
    X(MAX, max, 2, 1, false) \
    X(MULTIPLY_ADD, multiply_add, 3, 1, false) /* a b + c, rounded twice */ \
    X(UNIFORM, uniform, 3, 1, false)           /* a unit draw, lo, hi */ \
    X(LESS, less, 2, 1, true) \
    X(LESS_EQUAL, less_equal, 2, 1, true) \
    X(EQUAL, equal, 2, 1, true) \
    X(NOT_EQUAL, not_equal, 2, 1, true) \
    X(AND, both, 2, 1, true) \
    X(OR, either, 2, 1, true) \
    X(SELECT, select, 3, 1, false) \
    X(SINCOS, sincos, 1, 2, false) /* degrees to an angle */ \
    X(ASIN, asin, 1, 1, false) \
    X(ACOS, acos, 1, 1, false) \
    X(ATAN2, atan2, 2, 1, false) \
    X(DOT, dot, 6, 1, false) \
    X(CROSS, cross, 6, 3, false) \
    X(LENGTH, length, 3, 1, false) \
    X(NORMALIZE, normalize, 3, 3, false) \
    X(SPHERE_POINT, sphere_point, 2, 3, false) /* z, longitude in degrees */ \
    X(ORTHONORMALIZE, orthonormalize, 9, 9, false) \
    X(ROTATE, rotate, 14, 9, false)           /* frame, unit axis, angle */ \
    X(FACE, face, 12, 9, false)               /* frame, direction */ \
    X(COMPASS_YAW, compass_yaw, 11, 9, false) /* frame, angle */ \
    X(COMPASS_PITCH, compass_pitch, 11, 9, false) \
    X(COMPASS_FACE, compass_face, 12, 9, false)

typedef enum {
#define X(NAME, ...) BALE_OP_##NAME,
    BALE_OPERATIONS(X)
#undef X
        BALE_OPERATION_COUNT
} bale_operation;

enum { BALE_MAX_INPUTS = 14, BALE_MAX_OUTPUTS = 9, BALE_WIDEST_VECTOR = 64 /* bytes */ };

/* Lane i is data[i & wrap]. With wrap = 0, one vector of equal lanes stands for a whole column. */
typedef struct {
    void *data;
    size_t wrap;
} bale_column;

/* `operands` index `columns`: the inputs, then the outputs. An output may be one of the inputs.
 * Kernels work in whole vectors, so columns need room for `count` lanes rounded up to BALE_WIDEST_VECTOR. */
typedef void bale_operation_kernel(const bale_column *columns, const uint32_t *operands, size_t count);

typedef struct {
    bale_operation_kernel *run[BALE_OPERATION_COUNT];
} bale_operation_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_operation_kernels)

#endif
