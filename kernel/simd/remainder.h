/* Exact remainders. */
#ifndef BALE_SIMD_REMAINDER_H
#define BALE_SIMD_REMAINDER_H

#include "simd/vector.h"

/* For the rare quotient too large for a real to hold. fmod is exact, so every libm agrees. */
static __attribute__((noinline, cold, unused)) vreal v_fmod_slowly(vreal a, vreal b)
{
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = BY_PRECISION(fmodf, fmod)(a[lane], b[lane]);
    return a;
}

/* The remainder that has the sign of b and never reaches it. */
BALE_INLINE vreal v_mod(vreal a, vreal b)
{
    const vreal quotient = v_floor(a / b);
    vreal rest = v_fnma(quotient, b, a);
    const vreal nan_if_infinite = b * v_splat(0);
    const vmask exact = v_less(v_abs(quotient) + nan_if_infinite, v_splat(0.5 / REAL_EPSILON));
    if (!v_all(exact))
        rest = v_select(exact, rest, v_fmod_slowly(a, b));
    const vreal along_b = v_select(v_is_negative(b), -rest, rest);
    rest = v_select(v_is_negative(along_b), rest + b, rest);
    return v_select(v_equal(rest, b), v_splat(0), rest);
}

#endif
