/* Random bits, as stream.h lays them out, and the standard variates made from them. */
#ifndef BALE_SIMD_RANDOM_H
#define BALE_SIMD_RANDOM_H

#include "simd/exponential.h"
#include "simd/stream.h"
#include "simd/trigonometry.h"

enum { VALUES_PER_BLOCK = 128 / BALE_REAL_BITS };

/* Vectors made side by side: a round takes longer to finish than to issue. */
enum { RANDOM_VECTORS = HAS_NATIVE_FMA ? BY_PRECISION(2, 4) : 1 };

/* One block of one stream, for any ids. */
typedef struct {
    vbits block_low, block_high;
    vbits keys[BALE_PHILOX_ROUNDS][2];
} vstream;

BALE_INLINE vstream v_stream(uint64_t key, uint64_t block)
{
    vstream stream;
    stream.block_low = v_wide_splat(block);
    stream.block_high = v_wide_splat(block >> 32);
    BALE_UNROLL
    for (uint64_t round = 0; round < BALE_PHILOX_ROUNDS; round++) {
        stream.keys[round][0] = v_wide_splat(key + round * BALE_PHILOX_KEY_STEP_0);
        stream.keys[round][1] = v_wide_splat((key >> 32) + round * BALE_PHILOX_KEY_STEP_1);
    }
    return stream;
}

/* Each 32-bit word sits in the low half of a 64-bit lane. The high half holds litter, which the multiply ignores. */
BALE_INLINE void v_philox_round(vbits word[4], const vbits key[2])
{
    const vbits product0 = v_multiply_low_halves(word[0], v_wide_splat(BALE_PHILOX_MULTIPLIER_0));
    const vbits product1 = v_multiply_low_halves(word[2], v_wide_splat(BALE_PHILOX_MULTIPLIER_1));
    word[0] = v_xor3(v_high_half(product1), word[1], key[0]);
    word[1] = product1;
    word[2] = v_xor3(v_high_half(product0), word[3], key[1]);
    word[3] = product0;
}

/* A real's width of bits for each value of the block, for RANDOM_VECTORS * LANES ids. */
BALE_INLINE void v_random_bits(const vstream *stream, const uint64_t *ids, vbits bits[][VALUES_PER_BLOCK])
{
    enum { GROUPS = RANDOM_VECTORS * LANES / WIDE_LANES };
    vbits word[GROUPS][4];
    BALE_UNROLL
    for (size_t group = 0; group < GROUPS; group++) {
        word[group][0] = stream->block_low;
        word[group][1] = v_wide_load(ids + group * WIDE_LANES);
        word[group][2] = stream->block_high;
        word[group][3] = v_high_half(word[group][1]);
    }
    BALE_UNROLL
    for (size_t round = 0; round < BALE_PHILOX_ROUNDS; round++) {
        BALE_UNROLL
        for (size_t group = 0; group < GROUPS; group++)
            v_philox_round(word[group], stream->keys[round]);
    }
    BALE_UNROLL
    for (size_t v = 0; v < RANDOM_VECTORS; v++) {
        BALE_UNROLL
        for (size_t i = 0; i < VALUES_PER_BLOCK; i++)
            bits[v][i] = BY_PRECISION(v_pack_low_halves(word[2 * v][i], word[2 * v + 1][i]),
                                      v_join_halves(word[v][2 * i], word[v][2 * i + 1]));
    }
}

/* In [0, 1), from the low FRACTION_BITS. */
BALE_INLINE vreal v_unit(vbits bits)
{
    return v_from_bits((bits & v_fraction_mask()) | v_bits(v_splat(1))) - v_splat(1);
}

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

/* Two independent standard normals, by Box and Muller's method. */
BALE_INLINE void v_normal_pair(const vbits bits[2], vreal normal[2])
{
    const vreal radius = v_sqrt(v_splat(2) * v_exponential(bits[0]));
    const vangle angle = v_any_sincos(v_splat(360) * v_unit(bits[1]));
    normal[0] = radius * angle.cos;
    normal[1] = radius * angle.sin;
}

#endif
