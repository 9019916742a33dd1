/* An L-system's draws and ids, as simd/stream.h defines them, its choice among rules, and its table. */
#include "lsystem/rules/rule_machine.h"

#include "geom/column_lanes.h"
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
        const vmask is_rare =
            v_or(v_less(standard, v_splat(BALE_RARE_CHANCE)), v_less_equal(v_splat(1 - BALE_RARE_CHANCE), standard));
        if (variate == BALE_CHANCE && __builtin_expect(v_lanes(is_rare) != 0, false))
            standard = v_select(is_rare, fraction(finished(words), FRACTION_BITS, 0), standard);
        v_store(values + i, standard * v_load(scales + (i & scale_wrap)) + v_load(offsets + (i & offset_wrap)));
    }
}

static void draw(bale_variate variate, const uint64_t *ids, uint64_t key, uint64_t site, const bale_column *operands,
                 size_t count)
{
    if (variate == BALE_EXPONENTIAL)
        draw_with(BALE_EXPONENTIAL, ids, key, site, operands, operands[0].wrap, operands[1].wrap, count);
    else if (variate == BALE_CHANCE)
        draw_with(BALE_CHANCE, ids, key, site, operands, operands[0].wrap, operands[1].wrap, count);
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

/* Each weighted rule that applies takes over by its share of the weights so far, which leaves each its share of all. */
static void offer(uint32_t rule, bale_column scores, const double *draws, bale_choices *choices, size_t count)
{
    const vreal zero = v_splat(0);
    for (size_t i = 0; i < count; i += LANES) {
        const vreal score = load_lanes(scores, i);
        const vreal so_far = v_load(choices->rules + i);
        vmask takes = v_and(v_is_zero(so_far), v_less(zero, score));
        if (draws) {
            const vreal weights = v_load(choices->weights + i);
            const vreal weight = v_select(v_or(takes, v_and(v_less(zero, weights), v_less(zero, score))), score, zero);
            takes = v_less(v_load(draws + i) * (weights + weight), weight);
            v_store(choices->weights + i, weights + weight);
        }
        v_store(choices->rules + i, v_select(takes, v_splat(rule), so_far));
    }
}

static uint32_t find_lanes(const bale_choices *choices, uint32_t rule, size_t count, uint64_t *lanes)
{
    uint32_t found = 0;
    for (size_t first = 0; first < count; first += WORD_LANES) {
        uint64_t bits = 0;
        for (size_t i = first; i < BALE_MIN(count, first + WORD_LANES); i += LANES)
            bits |= (uint64_t)v_lanes(v_equal(v_load(choices->rules + i), v_splat(rule))) << (i - first);
        *lanes = count - first < WORD_LANES ? bits & ((UINT64_C(1) << (count - first)) - 1) : bits;
        found += (uint32_t)__builtin_popcountll(*lanes++);
    }
    return found;
}

const bale_chance_kernels BALE_BUILD_NAME(bale_chance_kernels) = {draw, descend, offer, find_lanes};
#else
const bale_chance_kernels BALE_BUILD_NAME(bale_chance_kernels) = {0};
#endif
