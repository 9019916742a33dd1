/* Three-vectors, one to a lane. */
#ifndef BALE_GEOM_VEC3_H
#define BALE_GEOM_VEC3_H

#include "simd/vector.h"

/* Starts the definition of what an operation of operations.h does to one vector of lanes. */
#define OPERATION(name) BALE_INLINE void op_##name(const vreal *in, vreal *out)

typedef struct {
    vreal x, y, z;
} vec3;

BALE_INLINE vec3 vec3_from(const vreal *parts) { return (vec3){parts[0], parts[1], parts[2]}; }
BALE_INLINE vec3 vec3_scale(vreal k, vec3 a) { return (vec3){k * a.x, k * a.y, k * a.z}; }
BALE_INLINE vreal vec3_dot(vec3 a, vec3 b) { return v_fma(a.z, b.z, v_fma(a.y, b.y, a.x * b.x)); }

BALE_INLINE void vec3_to(vreal *parts, vec3 a)
{
    parts[0] = a.x;
    parts[1] = a.y;
    parts[2] = a.z;
}

/* k a + b */
BALE_INLINE vec3 vec3_fma(vreal k, vec3 a, vec3 b)
{
    return (vec3){v_fma(k, a.x, b.x), v_fma(k, a.y, b.y), v_fma(k, a.z, b.z)};
}

BALE_INLINE vec3 vec3_add(vec3 a, vec3 b) { return (vec3){a.x + b.x, a.y + b.y, a.z + b.z}; }
BALE_INLINE vec3 vec3_subtract(vec3 a, vec3 b) { return (vec3){a.x - b.x, a.y - b.y, a.z - b.z}; }
BALE_INLINE vec3 vec3_splat(double x, double y, double z) { return (vec3){v_splat(x), v_splat(y), v_splat(z)}; }

/* Not fused, so that a x a is exactly zero and b x a is exactly -(a x b). */
BALE_INLINE vec3 vec3_cross(vec3 a, vec3 b)
{
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

/* a b - c d, accurate however much cancels, by Kahan's method. */
BALE_INLINE vreal v_product_difference(vreal a, vreal b, vreal c, vreal d)
{
    const vreal rounded = c * d;
    return v_fms(a, b, rounded) - v_fms(c, d, rounded);
}

/* Square to both vectors even when they are nearly in line. */
BALE_INLINE vec3 vec3_accurate_cross(vec3 a, vec3 b)
{
    return (vec3){v_product_difference(a.y, b.z, a.z, b.y), v_product_difference(a.z, b.x, a.x, b.z),
                  v_product_difference(a.x, b.y, a.y, b.x)};
}

BALE_INLINE vec3 vec3_select(vmask where, vec3 yes, vec3 no)
{
    return (vec3){v_select(where, yes.x, no.x), v_select(where, yes.y, no.y), v_select(where, yes.z, no.z)};
}

BALE_INLINE vmask vec3_is_zero(vec3 a) { return v_is_zero(v_abs(a.x) + v_abs(a.y) + v_abs(a.z)); }

BALE_INLINE vreal vec3_largest(vec3 a) { return v_max(v_max(v_abs(a.x), v_abs(a.y)), v_abs(a.z)); }

/* The power of two that brings a size nearest to between 1 and 2. */
BALE_INLINE vreal v_unit_scale(vreal size)
{
    const vreal most = v_splat(BY_PRECISION(0x1p126, 0x1p1022));
    const vreal power = v_from_bits(v_bits(size) & v_bits(v_splat(INFINITY)));
    const vreal held = v_min(v_max(power, v_splat(1) / most), most);
    return v_from_bits(v_bits_subtract(v_shift_left(v_bits(v_splat(1)), 1), v_bits(held)));
}

BALE_INLINE vreal vec3_unit_scale(vec3 a) { return v_unit_scale(vec3_largest(a)); }

/* The same direction exactly, at a length near 1, where products neither overflow nor vanish. */
BALE_INLINE vec3 vec3_rescale(vec3 a) { return vec3_scale(vec3_unit_scale(a), a); }

/* Whether a sum of squares has lost nothing to overflow or underflow. */
BALE_INLINE vmask v_is_ordinary(vreal square)
{
    return v_between(v_splat(BY_PRECISION(0x1p-80, 0x1p-800)), square, v_splat(BY_PRECISION(0x1p80, 0x1p800)));
}

BALE_INLINE vreal vec3_length(vec3 a)
{
    const vreal square = vec3_dot(a, a);
    const vmask ordinary = v_is_ordinary(square);
    if (v_all(ordinary))
        return v_sqrt(square);
    const vreal scale = v_select(ordinary, v_splat(1), vec3_unit_scale(a));
    a = vec3_scale(scale, a);
    return v_sqrt(vec3_dot(a, a)) / scale;
}

/* Normalises a vector that is nearly a unit one already, by a step of Newton's method. */
BALE_INLINE vec3 vec3_renormalize(vec3 a) { return vec3_fma(v_fnma(v_splat(0.5), vec3_dot(a, a), v_splat(0.5)), a, a); }

/* 1 / sqrt(x), to half the precision. The divider is slower, and the processors' own estimates differ.
 * Halving the exponent's bits is right to 3.5%, and a quadratic in what that leaves corrects it. */
BALE_INLINE vreal v_rough_inverse_sqrt(vreal x)
{
    const vbits bias = v_bits(v_splat(BY_PRECISION(0x1.6eb3bep63, 0x1.6eb50c7b537a9p511)));
    const vreal guess = v_from_bits(v_bits_subtract(bias, v_shift_right(v_bits(x), 1)));
    const vreal miss = v_fnma(x * guess, guess, v_splat(1));
    const vreal better = guess * v_fma(v_fma(v_splat(0.375), miss, v_splat(0.5011)), miss, v_splat(1));
    return BY_PRECISION(better, v_fma(better, v_fnma(x * better, v_splat(0.5) * better, v_splat(0.5)), better));
}

/* Zero gives zero, and a vector along an axis gives exactly that axis. */
BALE_INLINE vec3 vec3_normalize(vec3 a)
{
    vreal square = vec3_dot(a, a);
    const vmask ordinary = v_is_ordinary(square);
    if (!v_all(ordinary)) {
        a = vec3_select(ordinary, a, vec3_rescale(a));
        square = vec3_dot(a, a);
    }
    return vec3_renormalize(vec3_scale(v_rough_inverse_sqrt(square), a));
}

#endif
