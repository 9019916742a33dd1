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
    X(TO_F32, to_f32, 1, 1, false) /* rounds as storing in a float would */ \
    X(EXP, exp, 1, 1, false) \
    X(LOG, log, 1, 1, false) \
    X(ROUND, round, 1, 1, false) \
    X(LOG10, log10, 1, 1, false) \
    X(LOG1P, log1p, 1, 1, false) \
    X(EXPM1, expm1, 1, 1, false) \
    X(TANH, tanh, 1, 1, false) \
    X(ERF, erf, 1, 1, false) \
    X(POWER_THIRD, power_third, 1, 1, false) \
    X(INDEX, index, 2, 1, false) /* the floor of the first, or NaN unless that counts fewer than the second */ \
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
    X(OTHER_LEG, other_leg, 1, 1, false) /* sqrt(1 - x^2) */ \
    X(ATAN2, atan2, 2, 1, false) \
    /* Vectors. */ \
    X(ADD_VECTORS, add_vectors, 6, 3, false) \
    X(SUBTRACT_VECTORS, subtract_vectors, 6, 3, false) \
    X(SCALE, scale, 4, 3, false) \
    X(ADVANCE, advance, 7, 3, false) /* a + b k */ \
    X(DOT, dot, 6, 1, false) \
    X(CROSS, cross, 6, 3, false) \
    X(CROSS_2D, cross_2d, 4, 1, false) \
    X(LENGTH, length, 3, 1, false) \
    X(LENGTH_SQUARED, length_squared, 3, 1, false) \
    X(DISTANCE, distance, 6, 1, false) \
    X(DISTANCE_SQUARED, distance_squared, 6, 1, false) \
    X(NORMALIZE, normalize, 3, 3, false) \
    X(DIRECTION_TO, direction_to, 6, 3, false) \
    X(PROJECT, project, 6, 3, false) \
    X(BOUNCE, bounce, 6, 3, false) \
    X(ANGLE, angle, 6, 1, false) \
    X(SIGNED_ANGLE, signed_angle, 9, 1, false) \
    X(TO_POLAR, to_polar, 2, 2, false) \
    X(FROM_POLAR, from_polar, 2, 2, false) \
    X(TO_SPHERICAL, to_spherical, 3, 3, false) \
    X(FROM_SPHERICAL, from_spherical, 3, 3, false) \
    X(SPHERE_POINT, sphere_point, 2, 3, false) /* z, longitude in degrees */ \
    X(NOT_FINITE, not_finite, 3, 1, true) \
    X(NO_DIRECTION, no_direction, 3, 1, true) \
    X(FRESNEL, fresnel, 2, 1, false) \
    X(REFRACT, refract, 7, 3, false) \
    X(HENYEY_GREENSTEIN, henyey_greenstein, 2, 1, false) \
    /* Shapes. A plane is its normal and its offset. */ \
    X(TRIANGLE_NORMAL, triangle_normal, 9, 3, false) \
    X(TRIANGLE_AREA, triangle_area, 9, 1, false) \
    X(NO_TRIANGLE, no_triangle, 9, 1, true) \
    X(PLANE_FROM_NORMAL, plane_from_normal, 6, 4, false) \
    X(PLANE_FROM_POINTS, plane_from_points, 9, 4, false) \
    X(PLANE_FROM_COEFFICIENTS, plane_from_coefficients, 4, 4, false) \
    X(NOT_UNIT, not_unit, 3, 1, true) \
    X(SIGNED_DISTANCE, signed_distance, 7, 1, false) \
    X(NEAREST_POINT, nearest_point, 7, 3, false) \
    X(RAY_HIT, ray_hit, 10, 4, false) \
    X(BOX_SUPPORT, box_support, 9, 4, false) /* low, high, direction; the point and its corner's number */ \
    X(SPHERE_SUPPORT, sphere_support, 7, 3, false) \
    /* Frames. */ \
    X(SWING, swing, 7, 6, false)       /* two axes, degrees */ \
    X(SWING_BY, swing_by, 8, 6, false) /* two axes, an angle */ \
    X(COMPOSE, compose, 18, 9, false) \
    X(TO_WORLD, to_world, 15, 3, false)     /* frame, position, a point in the frame */ \
    X(FROM_WORLD, from_world, 12, 3, false) /* frame, direction */ \
    X(RENORMALIZE, renormalize, 9, 9, false) \
    X(ORTHONORMALIZE, orthonormalize, 6, 9, false) \
    X(NO_FRAME, no_frame, 6, 1, true) \
    X(FACE, face, 12, 9, false)               /* frame, direction */ \
    X(AIM, aim, 13, 9, false)                 /* frame, direction, most degrees */ \
    X(SEES, sees, 10, 1, true)                /* position, heading, target, degrees */ \
    X(COMPASS_YAW, compass_yaw, 11, 9, false) /* frame, angle */ \
    X(COMPASS_PITCH, compass_pitch, 11, 9, false) \
    X(COMPASS_FACE, compass_face, 12, 9, false) \
    X(COMPASS_AIM, compass_aim, 13, 9, false) \
    /* Rotations, to frames and from them. */ \
    X(FROM_QUATERNION, from_quaternion, 4, 9, false) \
    X(FROM_AXIS_ANGLE, from_axis_angle, 4, 9, false) \
    X(FROM_COMPASS, from_compass, 3, 9, false) \
    X(TO_QUATERNION, to_quaternion, 9, 4, false) \
    X(TO_AXIS_ANGLE, to_axis_angle, 9, 4, false) \
    X(TO_COMPASS, to_compass, 9, 3, false) \
    X(COPY_FRAME, copy_frame, 9, 9, false) \
    X(NO_ROTATION, no_rotation, 9, 1, true) \
    X(NO_QUATERNION, no_quaternion, 4, 1, true)

typedef enum {
#define X(NAME, ...) BALE_OP_##NAME,
    BALE_OPERATIONS(X)
#undef X
        BALE_OPERATION_COUNT
} bale_operation;

enum { BALE_MAX_INPUTS = 18, BALE_MAX_OUTPUTS = 9, BALE_WIDEST_VECTOR = 64 /* bytes */ };

typedef struct {
    uint8_t inputs, outputs;
    bool is_flag;
} bale_operation_type;

extern const bale_operation_type bale_operation_types[BALE_OPERATION_COUNT];

/* An operation on single numbers, by the f64 kernel, so that every machine agrees. The outputs follow the inputs. */
void bale_operation_evaluate(bale_operation operation, double *operands);

/* Lane i is data[i & wrap]. With wrap = 0, one vector of equal lanes stands for a whole column. */
typedef struct {
    void *data;
    size_t wrap;
} bale_column;

/* In one store. A copy of a column that was stored in two halves must wait until all earlier stores have reached the
 * cache, which after a kernel takes longer than the next kernel does. */
static inline void bale_set_column(bale_column *column, void *data, size_t wrap)
{
    typedef size_t both __attribute__((vector_size(sizeof(bale_column))));
    __builtin_memcpy(column, &(both){(size_t)data, wrap}, sizeof *column);
}

/* `operands` index `columns`: the inputs, then the outputs. An output may be one of the inputs.
 * Kernels work in whole vectors, so columns need room for `count` lanes rounded up to BALE_WIDEST_VECTOR. */
typedef void bale_operation_kernel(const bale_column *columns, const uint32_t *operands, size_t count);

typedef struct {
    bale_operation_kernel *run[BALE_OPERATION_COUNT];
} bale_operation_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_operation_kernels)

#endif
