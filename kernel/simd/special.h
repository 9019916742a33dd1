/* The rarer functions: those near 0, the hyperbolic tangent and the error function. */
#ifndef BALE_SIMD_SPECIAL_H
#define BALE_SIMD_SPECIAL_H

#include "base/memory.h"
#include "simd/exponential.h"

/* Least-squares fits: erf(x) / x - 1 in x^2, up to 1; and from there erfc(x) exp(x^2) in (x - 2) / (x + 2). */
#if BALE_REAL_BITS == 32
static const double near_erf_terms[] = {0.128379166,   -0.376126269,    0.112835975,  -0.0268543288,
                                        0.00518931194, -0.000801885499, 7.88249711e-5};
static const double far_erf_terms[] = {0.255395678,   -0.427185846,  0.241657491,
                                       -0.0789851953, 0.00373506196, 0.00721839815};
#else
static const double near_erf_terms[] = {0.12837916709551257,    -0.37612638903183544,   0.1128379167094513,
                                        -0.026866170643256994,  0.0052239776072699453,  -0.00085483259825432251,
                                        0.00012055295112667001, -1.4924740785377575e-5, 1.6447471190594618e-6,
                                        -1.6208829856810201e-7, 1.3721520406351094e-8,  -7.7985438505499469e-10};
static const double far_erf_terms[] = {0.25539567631050575,     -0.42718584741395836,   0.24165819424245785,
                                       -0.078978581015842651,   0.0037328924055097775,  0.0069974617617708353,
                                       -0.00084714323125944931, -0.0009819782008797134, 4.3550237451340089e-5,
                                       0.00017437414082161748,  2.7667321039042511e-5,  -2.7358639329653365e-5,
                                       -1.4720814079443692e-5,  -1.7199927421149935e-6};
#endif

#define LOG10E_TAIL BY_PRECISION(-1.01030501e-8, 1.0983196502167651e-17)

BALE_INLINE vreal v_with_sign_of(vreal size, vreal x) { return v_from_bits(v_bits(size) | (v_bits(x) & v_sign_bit())); }

/* Halves go away from 0. */
BALE_INLINE vreal v_round(vreal x)
{
    const vreal whole = v_floor(v_abs(x));
    return v_with_sign_of(whole + v_one_where(v_less_equal(v_splat(0.5), v_abs(x) - whole)), x);
}

/* Exact at powers of ten. */
BALE_INLINE vreal v_log10(vreal x)
{
    const vpair natural = v_long_log(x);
    const vreal tail = v_fma(natural.tail, v_splat(M_LOG10E), natural.head * v_splat(LOG10E_TAIL));
    return v_log_special_cases(x, v_fma(natural.head, v_splat(M_LOG10E), tail));
}

/* The second term gives back what rounding 1 + x has lost. */
BALE_INLINE vreal v_log1p(vreal x)
{
    const vreal sum = x + v_splat(1);
    return v_log_special_cases(sum, v_log(sum) + (x - (sum - v_splat(1))) / sum);
}

/* 2^k (1 + e) - 1, where e is the series for the rest of x. Past the limit, the 1 or all else is lost. */
BALE_INLINE vreal v_expm1(vreal x)
{
    const vreal held = v_min(v_max(x, v_splat(-60)), v_splat(60));
    const vreal k = v_fma(held, v_splat(M_LOG2E), v_rounder()) - v_rounder();
    const vreal r = v_fnma(k, v_splat(LN2_TAIL), v_fnma(k, v_splat(M_LN2), held));
    const vreal e = v_fma(r * r, v_polynomial(r, exp_terms, BY_PRECISION(7, 12)), r);
    const vreal power = v_two_to_the(k);
    const vreal near = v_fma(power, e, power - v_splat(1));
    const vmask is_near = v_less(x, v_splat(60));
    return v_all(is_near) ? near : v_select(is_near, near, v_exp(x));
}

BALE_INLINE vreal v_tanh(vreal x)
{
    const vreal e = v_expm1(v_min(v_splat(50), v_splat(2) * v_abs(x)));
    return v_with_sign_of(e / (e + v_splat(2)), x);
}

BALE_INLINE vreal v_erf(vreal x)
{
    const vreal size = v_min(v_splat(BY_PRECISION(4, 6)), v_abs(x));
    const vreal square = size * size;
    const vreal near = v_fma(size, v_polynomial(square, near_erf_terms, BALE_COUNT_OF(near_erf_terms)), size);
    const vreal t = (size - v_splat(2)) / (size + v_splat(2));
    const vreal far = v_fnma(v_exp(-square), v_polynomial(t, far_erf_terms, BALE_COUNT_OF(far_erf_terms)), v_splat(1));
    return v_with_sign_of(v_select(v_less(size, v_splat(1)), near, far), x);
}

#endif
