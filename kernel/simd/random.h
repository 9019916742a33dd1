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

/* The same in half the operations, for bounds that v_has_short_uniform allows. */
BALE_INLINE vreal v_short_uniform(vbits bits, vreal lo, vreal hi)
{
    return v_fma(v_one_to_two(bits), hi - lo, lo - (hi - lo));
}

/* It needs a start that is exact, and a largest value that stays below hi. */
BALE_INLINE bool v_has_short_uniform(vreal lo, vreal hi)
{
    const vreal width = hi - lo;
    const vreal start = lo - width;
    const vmask is_exact = v_and(v_equal(start + width, lo), v_equal(lo - start, width));
    return v_all(v_and(is_exact, v_and(v_less(lo, hi), v_less(v_fma(v_splat(1 - REAL_EPSILON), width, lo), hi))));
}

/* In (0, 1), for a logarithm. The bits that v_unit leaves go below its last place, which lengthens the tail. */
BALE_INLINE vreal v_fine_unit(vbits bits)
{
    const double whole = 1 / REAL_EPSILON;
    const vreal spare = v_from_bits(v_shift_right(bits, FRACTION_BITS) | v_bits(v_splat(whole))) - v_splat(whole - 0.5);
    return v_fma(spare, v_splat(BY_PRECISION(0x1p-32, 0x1p-64)), v_unit(bits));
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
