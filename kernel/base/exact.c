#include "base/exact.h"

#include <math.h>

enum { MOST_WORDS = 70, GUARD_WORDS = 2 };

void bale_exact_add_square(uint64_t *sum, bale_exact_format format, double x)
{
    if (x == 0)
        return;
    const bale_dyadic size = bale_dyadic_of(x);
    const bale_wide square = (bale_wide)size.odd * size.odd;
    bale_exact_add_bits(sum, format, (uint64_t)square, 2 * size.exponent, false);
    bale_exact_add_bits(sum, format, (uint64_t)(square >> 64), 2 * size.exponent + 64, false);
}

void bale_exact_merge(uint64_t *sum, const uint64_t *other, bale_exact_format format)
{
    bale_wide carry = 0;
    for (int i = 0; i < format.words; i++, carry >>= 64) {
        carry += (bale_wide)sum[i] + other[i];
        sum[i] = (uint64_t)carry;
    }
}

/* Writes its absolute value to `size`, and returns whether the sum is negative. */
static bool take_size(const uint64_t *sum, int words, uint64_t *size)
{
    const bool negative = sum[words - 1] >> 63;
    bale_wide carry = negative;
    for (int i = 0; i < words; i++, carry >>= 64) {
        carry += negative ? ~sum[i] : sum[i];
        size[i] = (uint64_t)carry;
    }
    return negative;
}

/* Rounds a size to the result times 2^*exponent, with an even exponent. */
static double leading_bits(const uint64_t *size, int words, bool more_below, int *exponent)
{
    int top = words - 1;
    while (top > 1 && size[top] == 0)
        top--;
    for (int i = 0; i < top - 1; i++)
        more_below |= size[i] != 0;
    *exponent = 64 * (top - 1);
    return (double)((bale_wide)size[top] << 64 | size[top - 1] | more_below);
}

double bale_exact_quotient(const uint64_t *sum, bale_exact_format format, uint64_t divisor)
{
    uint64_t size[MOST_WORDS] = {0};
    const int words = GUARD_WORDS + format.words;
    const bool negative = take_size(sum, format.words, size + GUARD_WORDS);
    bale_wide rest = 0;
    for (int i = words; divisor > 1 && i-- > 0; rest %= divisor) {
        rest = rest << 64 | size[i];
        size[i] = (uint64_t)(rest / divisor);
    }
    int exponent = 0;
    const double leading = leading_bits(size, words, rest != 0, &exponent);
    return ldexp(negative ? -leading : leading, exponent + format.unit - 64 * GUARD_WORDS);
}

static void add_product(uint64_t *sum, uint64_t a, uint64_t b, int word, bool subtract)
{
    const bale_exact_format whole = {MOST_WORDS, 0};
    const bale_wide product = (bale_wide)a * b;
    bale_exact_add_bits(sum, whole, (uint64_t)product, 64 * word, subtract);
    bale_exact_add_bits(sum, whole, (uint64_t)(product >> 64), 64 * (word + 1), subtract);
}

double bale_exact_standard_error(const uint64_t *sum, const uint64_t *squares, bale_precision precision, uint64_t n)
{
    const bale_exact_format format = bale_format_of_sums(precision);
    uint64_t size[MOST_WORDS];
    uint64_t spread[MOST_WORDS] = {0}; /* n squares - sum^2 */
    take_size(sum, format.words, size);
    for (int i = 0; i < bale_format_of_squares(precision).words; i++)
        add_product(spread, n, squares[i], i, false);
    for (int i = 0; i < format.words; i++)
        for (int k = 0; size[i] && k < format.words; k++)
            add_product(spread, size[i], size[k], i + k, true);
    int exponent = 0;
    const double leading = leading_bits(spread, MOST_WORDS, false, &exponent);
    return ldexp(sqrt(leading / (double)(n - 1)) / (double)n, exponent / 2 + format.unit);
}
