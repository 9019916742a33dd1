/* An L-system's draws and ids, as simd/stream.h defines them. */
#include "vm/rule_machine.h"

#include "simd/exponential.h"
#include "simd/stream.h"

#if BALE_REAL_BITS == 64
typedef uint64_t vwords __attribute__((vector_size(sizeof(vreal))));

/* Left to itself, GCC 12 makes a long chain of shifts where there is no such instruction. */
BALE_INLINE vwords times(vwords z, uint64_t factor)
{
#if BALE_VECTOR_BITS == 512
    return z * factor;
#else
    const vbits low = v_wide_splat(factor);
    const vwords across = (vwords)v_multiply_low_halves(v_high_half((vbits)z), low) +
                          (vwords)v_multiply_low_halves((vbits)z, v_wide_splat(factor >> 32));
    return (vwords)v_multiply_low_halves((vbits)z, low) + (across << 32);
#endif
}

/* SplitMix64 but for its last step, which leaves the top 31 bits as they are. */
BALE_INLINE vwords mixed(const uint64_t *ids, uint64_t key, uint64_t index)
{
    vwords z = (vwords)v_wide_load(ids) + (key + (index + 1) * BALE_SPLITMIX_STEP);
    z = times(z ^ z >> 30, BALE_SPLITMIX_MULTIPLIER_0);
    return times(z ^ z >> 27, BALE_SPLITMIX_MULTIPLIER_1);
}

BALE_INLINE vwords finished(vwords z) { return z ^ z >> 31; }

/* `offset` less than a fraction of the top bits, exactly. */
BALE_INLINE vreal fraction(vwords words, int bits, double offset)
{
    const double base = (double)(UINT64_C(1) << (FRACTION_BITS - bits));
    return v_from_bits((vbits)(words >> (64 - bits)) | v_bits(v_splat(base))) - v_splat(base + offset);
}

BALE_INLINE void draw_with(bale_variate variate, const uint64_t *ids, uint64_t key, uint64_t site,
                           const bale_column *operands, size_t scale_wrap, size_t offset_wrap, size_t count)
{
    const double *scales = operands[0].data;
    const double *offsets = operands[1].data;
    double *values = operands[2].data;
#pragma GCC unroll 2
    for (size_t i = 0; i < count; i += LANES) {
        const vwords words = mixed(ids + i, key, 2 * site);
        vreal standard = fraction(words, 24, 0);
        if (variate == BALE_EXPONENTIAL)
            standard = -v_log(fraction(finished(words), FRACTION_BITS, -0x1p-53));
        v_store(values + i, standard * v_load(scales + (i & scale_wrap)) + v_load(offsets + (i & offset_wrap)));
    }
}

static void draw(bale_variate variate, const uint64_t *ids, uint64_t key, uint64_t site, const bale_column *operands,
                 size_t count)
{
    if (variate == BALE_EXPONENTIAL)
        draw_with(BALE_EXPONENTIAL, ids, key, site, operands, operands[0].wrap, operands[1].wrap, count);
    else if (operands[0].wrap | operands[1].wrap)
        draw_with(BALE_UNIFORM, ids, key, site, operands, operands[0].wrap, operands[1].wrap, count);
    else
        draw_with(BALE_UNIFORM, ids, key, site, operands, 0, 0, count);
}

static void descend(const uint64_t *ids, uint64_t key, uint64_t place, uint64_t *children, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        v_store((double *)(children + i), v_from_bits((vbits)finished(mixed(ids + i, key, 2 * place + 1))));
}

const bale_chance_kernels BALE_BUILD_NAME(bale_chance_kernels) = {draw, descend};
#else
const bale_chance_kernels BALE_BUILD_NAME(bale_chance_kernels) = {0};
#endif
