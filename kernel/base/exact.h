/* Sums with no rounding, so that their order cannot matter.
 *
 * A sum is a whole number of the smallest value that its terms can have, in two's complement, with the lowest word
 * first. It is wide enough for 2^63 of the largest. */
#ifndef BALE_BASE_EXACT_H
#define BALE_BASE_EXACT_H

#include <bale/backend.h>
#include <stdint.h>
#include <string.h>

__extension__ typedef unsigned __int128 bale_wide;

typedef struct {
    int words;
    int unit; /* the power of two that the lowest bit stands for */
} bale_exact_format;

static inline bale_exact_format bale_format_of_sums(bale_precision precision)
{
    return precision == BALE_F64 ? (bale_exact_format){34, -1074} : (bale_exact_format){6, -149};
}

static inline bale_exact_format bale_format_of_squares(bale_precision precision)
{
    return precision == BALE_F64 ? (bale_exact_format){67, -2148} : (bale_exact_format){10, -298};
}

/* The size of a finite number that is not zero, as odd 2^exponent. */
typedef struct {
    uint64_t odd;
    int exponent;
} bale_dyadic;

static inline bale_dyadic bale_dyadic_of(double x)
{
    uint64_t bits = 0;
    memcpy(&bits, &x, sizeof bits);
    const int field = (int)(bits >> 52 & 0x7FF);
    const uint64_t whole = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(field != 0) << 52;
    const int zeros = __builtin_ctzll(whole);
    return (bale_dyadic){whole >> zeros, field + (field == 0) - 1075 + zeros};
}

static inline void bale_exact_add_bits(uint64_t *sum, bale_exact_format format, uint64_t bits, int exponent,
                                       bool subtract)
{
    const unsigned shift = (unsigned)(exponent - format.unit);
    bale_wide rest = (bale_wide)bits << shift % 64;
    for (unsigned i = shift / 64; rest && i < (unsigned)format.words; i++) {
        const bool carry = subtract ? __builtin_sub_overflow(sum[i], (uint64_t)rest, &sum[i])
                                    : __builtin_add_overflow(sum[i], (uint64_t)rest, &sum[i]);
        rest = (rest >> 64) + carry;
    }
}

/* x is finite, and a multiple of the format's unit. */
static inline void bale_exact_add(uint64_t *sum, bale_exact_format format, double x)
{
    if (x == 0)
        return;
    const bale_dyadic size = bale_dyadic_of(x);
    bale_exact_add_bits(sum, format, size.odd, size.exponent, x < 0);
}

void bale_exact_add_square(uint64_t *sum, bale_exact_format format, double x);
void bale_exact_merge(uint64_t *sum, const uint64_t *other, bale_exact_format format);

/* sum / divisor, rounded once. */
double bale_exact_quotient(const uint64_t *sum, bale_exact_format format, uint64_t divisor);

/* Of the mean of n values, at least two. Nothing cancels after a rounding, so equal values give exactly 0. */
double bale_exact_standard_error(const uint64_t *sum, const uint64_t *squares, bale_precision precision, uint64_t n);

#endif
