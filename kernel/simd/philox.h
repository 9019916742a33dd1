/* Random bits, as stream.h lays them out. */
#ifndef BALE_SIMD_PHILOX_H
#define BALE_SIMD_PHILOX_H

#include "simd/stream.h"
#include "simd/vector.h"

enum { VALUES_PER_BLOCK = 128 / BALE_REAL_BITS };

/* So many vectors are made side by side, to hide the latency of a round. */
enum { RANDOM_VECTORS = HAS_NATIVE_FMA ? BY_PRECISION(2, 4) : 1 };

/* Numbers of 64 bits, as two words of 32. */
typedef struct {
    vbits low, high;
} vhalves;

#if defined(BALE_BUILD_NEON)
/* NEON multiplies words that lie side by side. */
enum { WORDS_PER_VECTOR = 4 };

BALE_INLINE vbits v_word_splat(uint64_t x) { return (vbits)vdupq_n_u32((uint32_t)x); }

BALE_INLINE vhalves v_halves_of(vbits first, vbits second)
{
    return (vhalves){(vbits)vuzp1q_u32((uint32x4_t)first, (uint32x4_t)second),
                     (vbits)vuzp2q_u32((uint32x4_t)first, (uint32x4_t)second)};
}

BALE_INLINE vhalves v_load_halves(const uint64_t *from)
{
    return v_halves_of(v_wide_load(from), v_wide_load(from + 2));
}

BALE_INLINE vhalves v_multiply_words(vbits words, uint32_t factor)
{
    const uint32x4_t factors = vdupq_n_u32(factor);
    return v_halves_of((vbits)vmull_u32(vget_low_u32((uint32x4_t)words), vget_low_u32(factors)),
                       (vbits)vmull_high_u32((uint32x4_t)words, factors));
}

/* Value i of the blocks of the ids in vector v. */
BALE_INLINE vbits v_block_value(vbits blocks[][4], size_t v, size_t i)
{
    if (BALE_REAL_BITS == 32)
        return blocks[v][i];
    const uint32x4_t low = (uint32x4_t)blocks[v / 2][2 * i];
    const uint32x4_t high = (uint32x4_t)blocks[v / 2][2 * i + 1];
    return (vbits)(v % 2 ? vzip2q_u32(low, high) : vzip1q_u32(low, high));
}
#else
/* On x86 a word sits in the low half of a 64-bit lane. The high half holds garbage, which the multiply ignores. */
enum { WORDS_PER_VECTOR = WIDE_LANES };

BALE_INLINE vbits v_word_splat(uint64_t x) { return v_wide_splat(x); }
BALE_INLINE vhalves v_halves_of(vbits wide) { return (vhalves){wide, v_high_half(wide)}; }
BALE_INLINE vhalves v_load_halves(const uint64_t *from) { return v_halves_of(v_wide_load(from)); }

BALE_INLINE vhalves v_multiply_words(vbits words, uint32_t factor)
{
    return v_halves_of(v_multiply_low_halves(words, v_wide_splat(factor)));
}

BALE_INLINE vbits v_block_value(vbits blocks[][4], size_t v, size_t i)
{
    return BY_PRECISION(v_pack_low_halves(blocks[2 * v][i], blocks[2 * v + 1][i]),
                        v_join_halves(blocks[v][2 * i], blocks[v][2 * i + 1]));
}
#endif

/* One block of one stream, for any ids. */
typedef struct {
    vhalves block;
    vbits keys[BALE_PHILOX_ROUNDS][2];
} vstream;

BALE_INLINE vstream v_stream(uint64_t key, uint64_t block)
{
    vstream stream;
    stream.block = (vhalves){v_word_splat(block), v_word_splat(block >> 32)};
    BALE_UNROLL
    for (uint64_t round = 0; round < BALE_PHILOX_ROUNDS; round++) {
        stream.keys[round][0] = v_word_splat(key + round * BALE_PHILOX_KEY_STEP_0);
        stream.keys[round][1] = v_word_splat((key >> 32) + round * BALE_PHILOX_KEY_STEP_1);
    }
    return stream;
}

BALE_INLINE void v_philox_round(vbits word[4], const vbits key[2])
{
    const vhalves product0 = v_multiply_words(word[0], BALE_PHILOX_MULTIPLIER_0);
    const vhalves product1 = v_multiply_words(word[2], BALE_PHILOX_MULTIPLIER_1);
    word[0] = v_xor3(product1.high, word[1], key[0]);
    word[1] = product1.low;
    word[2] = v_xor3(product0.high, word[3], key[1]);
    word[3] = product0.low;
}

/* A real's width of bits for each value of the block, for RANDOM_VECTORS * LANES ids. If the caller knows the high word
 * of all of them, two more multiplications are the same for each call, and leave its loop. Any `keys`
 * are the ids' own, in place of the stream's. */
BALE_INLINE void v_random_bits(const vstream *stream, const uint64_t *ids, const uint64_t *keys, const vbits *high,
                               vbits bits[][VALUES_PER_BLOCK])
{
    enum { GROUPS = RANDOM_VECTORS * LANES / WORDS_PER_VECTOR };
    vbits blocks[GROUPS][4];
    BALE_UNROLL
    for (size_t group = 0; group < GROUPS; group++) {
        const vhalves id = v_load_halves(ids + group * WORDS_PER_VECTOR);
        blocks[group][0] = stream->block.low;
        blocks[group][1] = id.low;
        blocks[group][2] = stream->block.high;
        blocks[group][3] = high ? *high : id.high;
    }
    BALE_UNROLL
    for (size_t round = 0; round < BALE_PHILOX_ROUNDS; round++) {
        BALE_UNROLL
        for (size_t group = 0; group < GROUPS; group++) {
            vbits key[] = {stream->keys[round][0], stream->keys[round][1]};
            if (keys) {
                const vhalves own = v_load_halves(keys + group * WORDS_PER_VECTOR);
                key[0] = V_PREFIXED(add_epi32)(own.low, v_word_splat(round * BALE_PHILOX_KEY_STEP_0));
                key[1] = V_PREFIXED(add_epi32)(own.high, v_word_splat(round * BALE_PHILOX_KEY_STEP_1));
            }
            v_philox_round(blocks[group], key);
        }
    }
    BALE_UNROLL
    for (size_t v = 0; v < RANDOM_VECTORS; v++) {
        BALE_UNROLL
        for (size_t i = 0; i < VALUES_PER_BLOCK; i++)
            bits[v][i] = v_block_value(blocks, v, i);
    }
}

#endif
