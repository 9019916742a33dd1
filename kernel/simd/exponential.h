/* Logarithms, exponentials and powers, from Taylor series.
 *
 * These are our own because a seed's results must outlive any library's version, and because SLEEF's fused family
 * stops with an illegal instruction on an x86 without FMA. */
#ifndef BALE_SIMD_EXPONENTIAL_H
#define BALE_SIMD_EXPONENTIAL_H

#include "simd/vector.h"

/* What is left of ln 2, 2/3 and 1/3 after rounding them to a real. */
#define LN2_TAIL BY_PRECISION(-1.9046543e-9, 2.3190468138462996e-17)
#define TWO_THIRDS_TAIL BY_PRECISION(-1.986821493e-8, 3.7007434154171885e-17)
#define THIRD_TAIL (TWO_THIRDS_TAIL / 2)

enum { EXPONENT_BIAS = BY_PRECISION(127, 1023) };

/* log((1 + s) / (1 - s)) = 2 s + s^3 (2/3 + 2/5 s^2 + ...) */
static const double log_terms[] = {2.0 / 3,  2.0 / 5,  2.0 / 7,  2.0 / 9,  2.0 / 11, 2.0 / 13,
                                   2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21, 2.0 / 23, 2.0 / 25};

/* exp(r) = 1 + r + r^2 (1/2! + r/3! + ...) */
static const double exp_terms[] = {1.0 / 2,       1.0 / 6,        1.0 / 24,        1.0 / 120,
                                   1.0 / 720,     1.0 / 5040,     1.0 / 40320,     1.0 / 362880,
                                   1.0 / 3628800, 1.0 / 39916800, 1.0 / 479001600, 1.0 / 6227020800};

/* A number in twice the precision: head + tail. */
typedef struct {
    vreal head, tail;
} vpair;

/* For |a| >= |b|, or a = 0. */
BALE_INLINE vpair v_exact_sum(vreal a, vreal b)
{
    const vreal head = a + b;
    return (vpair){head, b - (head - a)};
}

BALE_INLINE vpair v_exact_product(vreal a, vreal b)
{
    const vreal head = a * b;
    return (vpair){head, v_fms(a, b, head)};
}

/* x = (1 + excess) 2^exponent, with 1 + excess between sqrt(1/2) and sqrt(2). */
typedef struct {
    vreal excess, exponent;
} vsplit;

BALE_INLINE vsplit v_split_normal(vreal x)
{
    /* Adding to the bits carries into the exponent just where the fraction is over the root of 2. */
    const vbits lift = v_bits_subtract(v_fraction_mask(), v_bits(v_splat(M_SQRT2)) & v_fraction_mask());
    const vbits lifted = v_bits_add(v_bits(x), lift);
    const vreal fraction =
        v_from_bits(v_bits_add(lifted & v_fraction_mask(), v_bits_subtract(v_bits(v_splat(1)), lift)));
    const vreal biased = v_from_bits(v_shift_right(lifted, FRACTION_BITS) | v_bits(v_rounder()));
    return (vsplit){fraction - v_splat(1), biased - (v_rounder() + v_splat(EXPONENT_BIAS))};
}

/* Subnormal numbers too. */
BALE_INLINE vsplit v_split(vreal x)
{
    const vmask tiny = v_less(x, v_splat(0x1p-100));
    vsplit split = v_split_normal(x * v_select(tiny, v_splat(0x1p64), v_splat(1)));
    split.exponent = v_select(tiny, split.exponent - v_splat(64), split.exponent);
    return split;
}

/* The s of log_terms. */
BALE_INLINE vreal v_log_ratio(vsplit x) { return x.excess / (x.excess + v_splat(2)); }

BALE_INLINE vreal v_log_by_ratio(vsplit x, vreal s)
{
    const vreal square = s * s;
    const vreal series = v_polynomial(square, log_terms, BY_PRECISION(4, 10));
    /* 2 s = excess - s excess, which keeps the leading term exact. */
    const vreal near_one = v_fnma(s, v_fnma(square, series, x.excess), x.excess);
    return v_fma(x.exponent, v_splat(M_LN2), v_fma(x.exponent, v_splat(LN2_TAIL), near_one));
}

BALE_INLINE vreal v_log_special_cases(vreal x, vreal ordinary)
{
    const vreal not_positive = v_select(v_is_zero(x), v_splat(-INFINITY), v_splat(NAN));
    return v_select(v_less(v_splat(0), x), v_select(v_equal(x, v_splat(INFINITY)), x, ordinary), not_positive);
}

BALE_INLINE vreal v_log(vreal x)
{
    const vsplit split = v_split(x);
    return v_log_special_cases(x, v_log_by_ratio(split, v_log_ratio(split)));
}

/* A power multiplies the logarithm's error by its exponent, so this one carries a tail. */
BALE_INLINE vpair v_long_log(vreal x)
{
    const vsplit split = v_split(x);
    const vpair divisor = v_exact_sum(v_splat(2), split.excess);
    const vreal s = split.excess / divisor.head;
    const vreal s_tail = v_fnma(s, divisor.tail, v_fnma(s, divisor.head, split.excess)) / divisor.head;

    const vpair square = v_exact_product(s, s);
    vpair cube = v_exact_product(square.head, s);
    cube.tail = v_fma(square.tail, s, v_fma(v_splat(3) * square.head, s_tail, cube.tail));

    const vreal later_terms = square.head * v_polynomial(square.head, log_terms + 1, BY_PRECISION(5, 11));
    vpair factor = v_exact_sum(v_splat(2.0 / 3), later_terms);
    factor.tail += v_splat(TWO_THIRDS_TAIL);
    vpair series = v_exact_product(cube.head, factor.head);
    series.tail = v_fma(cube.tail, factor.head, v_fma(cube.head, factor.tail, series.tail));

    const vpair whole = v_exact_product(split.exponent, v_splat(M_LN2));
    const vpair first = v_exact_sum(whole.head, s + s);
    const vpair second = v_exact_sum(first.head, series.head);
    const vreal small = v_fma(split.exponent, v_splat(LN2_TAIL), whole.tail) + v_fma(v_splat(2), s_tail, series.tail);
    const vpair sum = v_exact_sum(second.head, first.tail + second.tail + small);
    return (vpair){v_log_special_cases(x, sum.head), sum.tail};
}

/* For a whole k within the range of exponents. */
BALE_INLINE vreal v_two_to_the(vreal k)
{
    return v_from_bits(v_shift_left(v_bits(k + (v_rounder() + v_splat(EXPONENT_BIAS))), FRACTION_BITS));
}

BALE_INLINE vreal v_long_exp(vpair x)
{
    const vreal limit = v_splat(BY_PRECISION(110, 750)); /* past this, the result is 0 or infinite */
    const vreal head = v_min(limit, v_max(-limit, x.head));
    const vreal k = v_fma(head, v_splat(M_LOG2E), v_rounder()) - v_rounder();
    const vreal r = v_fnma(k, v_splat(M_LN2), head);
    const vreal r_tail = v_fnma(k, v_splat(LN2_TAIL), v_select(v_equal(head, x.head), x.tail, v_splat(0)));

    const vpair linear = v_exact_sum(v_splat(1), r);
    const vreal curve = v_fma(r * r, v_polynomial(r, exp_terms, BY_PRECISION(7, 12)), linear.tail);
    const vreal near_one = linear.head + v_fma(r_tail, linear.head + curve, curve);

    /* In two halves, so that subnormal and infinite results come out right. */
    const vreal half = v_floor(k * v_splat(0.5));
    return near_one * v_two_to_the(half) * v_two_to_the(k - half);
}

BALE_INLINE vreal v_exp(vreal x) { return v_long_exp((vpair){x, v_splat(0)}); }

/* Accurate enough that a result which a real can hold, such as 10^3, is exact. */
BALE_INLINE vreal v_pow(vreal x, vreal y)
{
    const vreal one = v_splat(1);
    const vpair logarithm = v_long_log(v_abs(x));
    vpair product = v_exact_product(logarithm.head, y);
    product.tail = v_fma(logarithm.tail, y, product.tail);
    const vreal size = v_select(v_equal(v_abs(x), one), one, v_long_exp(product));

    const vreal half = y * v_splat(0.5);
    const vreal signed_size = v_select(v_equal(v_floor(half), half), size, -size);
    const vreal of_negative = v_select(v_equal(v_floor(y), y), signed_size, v_splat(NAN));
    return v_select(v_is_zero(y), one, v_select(v_is_negative(x), of_negative, size));
}

/* v_pow(x, 1.0 / 3) in a third of the time, which is how a cube root is written. So it allows for the rounding of that
 * exponent, and a negative number has none. */
BALE_INLINE vreal v_power_third(vreal x)
{
    static const double inverse_root_terms[] = {1, -1.0 / 3, 2.0 / 9, -14.0 / 81, 35.0 / 243}; /* of 1 + f */
    const vreal one = v_splat(1);
    const vreal third = v_splat(1.0 / 3);
    const vsplit split = v_split(x);
    const vreal k = v_fma(split.exponent, third, v_rounder()) - v_rounder();
    const vreal rest = v_fnma(k, v_splat(3), split.exponent);
    const vreal reduced = (one + split.excess) * v_two_to_the(rest);

    const vreal guess = v_polynomial(split.excess, inverse_root_terms, 5) *
                        v_polynomial(rest, (const double[]){1, -0.2331, 0.0268}, 3); /* 2^(-rest / 3) */
    const vreal inverse = guess * v_polynomial(v_fms(reduced * guess, guess * guess, one), inverse_root_terms, 4);
    const vreal root = reduced * (inverse * inverse);
    const vpair square = v_exact_product(root, root);
    const vreal residual = v_fnma(root, square.tail, v_fnma(root, square.head, reduced));
    const vreal logarithm = v_fma(split.exponent, v_splat(M_LN2), split.excess);
    const vreal correction = v_fms(residual, inverse * inverse * third, root * logarithm * v_splat(THIRD_TAIL));

    const vreal size = v_abs(x);
    const vmask is_own_root = v_or(v_is_zero(x), v_equal(size, v_splat(INFINITY)));
    return v_select(is_own_root, size,
                    v_select(v_less(v_splat(0), x), (root + correction) * v_two_to_the(k), v_splat(NAN)));
}

#endif
