/* The standard variates, from random bits. */
#ifndef BALE_SIMD_RANDOM_H
#define BALE_SIMD_RANDOM_H

#include "simd/exponential.h"
#include "simd/trigonometry.h"

/* In [1, 2) and [0, 1), from the low FRACTION_BITS. */
BALE_INLINE vreal v_one_to_two(vbits bits) { return v_from_bits((bits & v_fraction_mask()) | v_bits(v_splat(1))); }
BALE_INLINE vreal v_unit(vbits bits) { return v_one_to_two(bits) - v_splat(1); }

/* lo + unit (hi - lo). Where rounding would reach hi, the result wraps to lo. */
BALE_INLINE vreal v_uniform(vreal unit, vreal lo, vreal hi)
{
    const vreal value = v_fma(unit, hi - lo, lo);
    return v_select(v_equal(value, hi), lo, value);
}

/* With mean 1. The bits that v_unit leaves go below its last place, which lengthens the tail and keeps it finite. */
BALE_INLINE vreal v_exponential(vbits bits)
{
    const double whole = 1 / REAL_EPSILON;
    const vreal spare = v_from_bits(v_shift_right(bits, FRACTION_BITS) | v_bits(v_splat(whole))) - v_splat(whole - 0.5);
    const vreal fine = v_fma(spare, v_splat(BY_PRECISION(0x1p-32, 0x1p-64)), v_unit(bits));
    return v_splat(0) - v_log_of_split(v_split_normal(fine));
}

/* Two independent standard normals, by Box and Muller's method. `square` is exponential, with mean 2. The angle is
 * within 45 degrees of an axis, and so needs no reduction: the top bit picks the axis, and the next one its end. */
BALE_INLINE void v_normal_pair(vreal square, vbits bits, vreal normal[2])
{
    const vreal radius = v_from_bits(v_bits(v_sqrt(square)) ^ (v_shift_left(bits, 1) & v_sign_bit()));
    const vangle angle = v_small_sincos(v_fma(v_one_to_two(bits), v_splat(90), v_splat(-135)));
    const vmask swap = v_is_negative(v_from_bits((bits & v_sign_bit()) | v_bits(v_splat(1))));
    normal[0] = radius * v_select(swap, angle.sin, angle.cos);
    normal[1] = radius * v_select(swap, angle.cos, angle.sin);
}

#endif
