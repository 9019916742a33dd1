/* Trigonometry in degrees. Reducing by multiples of 90 is exact, so right angles give exactly 0 and 1.
 * The polynomials are minimax fits in the square of the argument. */
#ifndef BALE_SIMD_TRIGONOMETRY_H
#define BALE_SIMD_TRIGONOMETRY_H

#include "base/memory.h"
#include "simd/vector.h"

#if BALE_REAL_BITS == 32
static const double sine_terms[] = {1.74532925e-2, -8.86095295e-7, 1.3493898e-11, -9.62127436e-17};
static const double cosine_terms[] = {1, -1.52308709e-4, 3.86631978e-9, -3.92522598e-14, 2.09993786e-19};
static const double arctangent_terms[] = {57.2957793, -19.098515, 11.4553693, -8.11734832, 5.80409868, -2.91603691};
#else
static const double sine_terms[] = {1.7453292519943296e-2,   -8.8609615570129529e-7, 1.3496016231611086e-11,
                                    -9.7883848552834366e-17, 4.1412665269942569e-22, -1.1467559273222704e-27,
                                    2.216356393590856e-33};
static const double cosine_terms[] = {1.0000000000000000,      -1.523087098933543e-4,  3.8663238515629767e-9,
                                      -3.9258319857358769e-14, 2.1354943021421865e-19, -7.2278735996166997e-25,
                                      1.6678897726077487e-30,  -2.7633270208735813e-36};
static const double arctangent_terms[] = {
    57.295779513082321,  -19.098593171027149, 11.45915590255007,   -8.1851113530622797, 6.3661974462236166,
    -5.2086995077172634, 4.407229184617345,   -3.8180440184636529, 3.3563390607591117,  -2.9338538540054391,
    2.3966293062718612,  -1.5689752278772152, 0.57781566369130126};
#endif

/* Up to here, reduction leaves an angle as it is. */
#define SMALL_ANGLE 44.9

typedef struct {
    vreal cos, sin;
} vangle;

/* For up to 45.1 degrees either way. */
BALE_INLINE vangle v_small_sincos(vreal degrees)
{
    const vreal square = degrees * degrees;
    const vreal sine_ratio = v_polynomial(square, sine_terms, BALE_COUNT_OF(sine_terms));
    return (vangle){.cos = v_polynomial(square, cosine_terms, BALE_COUNT_OF(cosine_terms)),
                    .sin = v_fma(degrees, sine_ratio, v_splat(0))}; /* the + 0 turns -0 into 0 */
}

BALE_INLINE vangle v_any_sincos(vreal degrees)
{
    const vmask huge = v_less(v_splat(BY_PRECISION(1e10, 1e24)), degrees * degrees);
    if (v_lanes(huge))
        degrees = v_select(huge, v_fmod_slowly(degrees, v_splat(360)), degrees);

    const vreal rounded = v_fma(degrees, v_splat(1.0 / 90), v_rounder());
    const vangle near = v_small_sincos(v_fnma(rounded - v_rounder(), v_splat(90), degrees));

    /* The quadrant is in the two low bits. */
    const vbits odd = v_shift_left(v_bits(rounded), BALE_REAL_BITS - 1);
    const vbits lower_half = v_shift_left(v_bits(rounded), BALE_REAL_BITS - 2) & v_sign_bit();
    const vmask swap = v_is_negative(v_from_bits(odd | v_bits(v_splat(1))));
    const vbits cosine = v_bits(v_select(swap, near.sin, near.cos)) ^ lower_half ^ odd;
    const vbits sine = v_bits(v_select(swap, near.cos, near.sin)) ^ lower_half;
    return (vangle){.cos = v_from_bits(cosine) + v_splat(0), .sin = v_from_bits(sine) + v_splat(0)};
}

/* Both paths give a small angle the same bits, so a lane's result does not depend on its neighbours. */
BALE_INLINE vangle v_sincos(vreal degrees)
{
    if (v_lanes(v_less(v_splat(SMALL_ANGLE * SMALL_ANGLE), degrees * degrees)))
        return v_any_sincos(degrees);
    return v_small_sincos(degrees);
}

/* From -180 to 180. The sign of a zero is ignored, and the angle of (0, 0) is 0. */
BALE_INLINE vreal v_atan2(vreal y, vreal x)
{
    const vreal one = v_splat(1);
    const vmask steep = v_less(v_abs(x), v_abs(y));
    const vreal rise = v_abs(v_select(steep, x, y));
    const vreal run = v_abs(v_select(steep, y, x));
    const vreal slope = v_select(v_equal(rise, run), v_select(v_is_zero(run), run, one), rise / run);

    const vmask near_diagonal = v_less(v_splat(0.5), slope);
    const vreal t = v_select(near_diagonal, (slope - one) / (slope + one), slope);
    const vreal ratio = v_polynomial(t * t, arctangent_terms, BALE_COUNT_OF(arctangent_terms));
    vreal angle = v_fma(t, ratio, v_select(near_diagonal, v_splat(45), v_splat(0)));
    angle = v_select(steep, v_splat(90) - angle, angle);
    angle = v_select(v_is_negative(x), v_splat(180) - angle, angle);
    return v_select(v_is_negative(y), -angle, angle);
}

/* sqrt(1 - x^2) */
BALE_INLINE vreal v_other_leg(vreal x) { return v_sqrt(v_fnma(x, x, v_splat(1))); }

#endif
