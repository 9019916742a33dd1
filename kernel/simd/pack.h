/* Packing moves the chosen lanes of a vector to its front, in order, and unpacking moves them back. What the other
 * lanes get differs between back ends. */
#ifndef BALE_SIMD_PACK_H
#define BALE_SIMD_PACK_H

#include "simd/vector.h"

#if defined(SIMDE_X86_AVX512F_NATIVE)
typedef vmask vpacking;

BALE_INLINE vpacking v_packing(unsigned lanes) { return (vmask)lanes; }
BALE_INLINE vpacking v_unpacking(unsigned lanes) { return (vmask)lanes; }

/* Merging with x, since the forms that write zeros wait for their register's last value on AMD. */
BALE_INLINE vreal v_pack(vreal x, vpacking how)
{
    return BY_PRECISION(_mm512_mask_compress_ps, _mm512_mask_compress_pd)(x, how, x);
}
BALE_INLINE vreal v_unpack(vreal x, vpacking how)
{
    return BY_PRECISION(_mm512_mask_expand_ps, _mm512_mask_expand_pd)(x, how, x);
}
#elif BALE_VECTOR_BITS == 512
typedef unsigned vpacking;

BALE_INLINE vpacking v_packing(unsigned lanes) { return lanes; }
BALE_INLINE vpacking v_unpacking(unsigned lanes) { return lanes; }

BALE_INLINE vreal v_pack(vreal x, vpacking lanes)
{
    for (int front = 0; lanes; lanes &= lanes - 1)
        x[front++] = x[__builtin_ctz(lanes)];
    return x;
}

BALE_INLINE vreal v_unpack(vreal x, vpacking lanes)
{
    vreal unpacked = x;
    for (int front = 0; lanes; lanes &= lanes - 1)
        unpacked[__builtin_ctz(lanes)] = x[front++];
    return unpacked;
}
#else
/* A shuffle, which is put together from these. For each choice among four words of 32 bits, they have a byte for each
 * word of the result: which it takes. */
typedef vbits vpacking;

static const uint32_t packing_sources[16] = {0, 0,     0x1,   0x100,   0x2,   0x200,   0x201,   0x20100,
                                             3, 0x300, 0x301, 0x30100, 0x302, 0x30200, 0x30201, 0x3020100};
static const uint32_t unpacking_sources[16] = {0,         0,         0,         0x100,     0,         0x10000,
                                               0x10000,   0x20100,   0,         0x1000000, 0x1000000, 0x2000100,
                                               0x1000000, 0x2010000, 0x2010000, 0x3020100};

BALE_INLINE unsigned v_words_of(unsigned lanes)
{
    return BY_PRECISION(lanes, 3 * ((lanes & 1) | (lanes & 2) << 1 | (lanes & 4) << 2 | (lanes & 8) << 3));
}

#if BALE_VECTOR_BITS == 256
BALE_INLINE vpacking v_shuffle_from(const uint32_t *sources, unsigned words, bool packs)
{
    const unsigned in_low_half = (unsigned)__builtin_popcount(words & 15);
    const uint64_t high = sources[words >> 4] + 0x01010101U * (packs ? 4 : in_low_half);
    const uint64_t both = sources[words & 15] | high << 8 * (packs ? in_low_half : 4);
    return simde_mm256_cvtepu8_epi32(simde_mm_cvtsi64_si128((int64_t)both));
}

BALE_INLINE vreal v_pack(vreal x, vpacking how) { return (vreal)simde_mm256_permutevar8x32_ps((simde__m256)x, how); }
#else
BALE_INLINE vpacking v_shuffle_from(const uint32_t *sources, unsigned words, bool packs)
{
    (void)packs;
    typedef uint32_t vwords32 __attribute__((vector_size(sizeof(vreal))));
    const vwords32 each = (vwords32)simde_mm_cvtepu8_epi32(simde_mm_cvtsi32_si128((int32_t)sources[words]));
    return (vbits)(each * 0x04040404U + 0x03020100U);
}

BALE_INLINE vreal v_pack(vreal x, vpacking how) { return (vreal)simde_mm_shuffle_epi8((vbits)x, how); }
#endif

BALE_INLINE vpacking v_packing(unsigned lanes) { return v_shuffle_from(packing_sources, v_words_of(lanes), true); }
BALE_INLINE vpacking v_unpacking(unsigned lanes) { return v_shuffle_from(unpacking_sources, v_words_of(lanes), false); }
BALE_INLINE vreal v_unpack(vreal x, vpacking how) { return v_pack(x, how); }
#endif

#if defined(SIMDE_X86_AVX512F_NATIVE)
#define V_HAS_MASKED_STORE true
#else
#define V_HAS_MASKED_STORE false
#endif

/* As v_store_first, but quicker on some processors. The other lanes must be there to read. */
BALE_INLINE void v_replace_first(real *to, size_t count, vreal x)
{
    if (V_HAS_MASKED_STORE || (__builtin_constant_p(count) && count == LANES))
        v_store_first(to, count, x);
    else
        v_store(to, v_select(v_first_lanes(count), x, v_load(to)));
}

/* The bits for the vector that starts at lane i, from a bit for each lane. */
BALE_INLINE unsigned v_lanes_at(const uint64_t *bits, size_t i)
{
    return (unsigned)(bits[i / 64] >> i % 64) & ALL_LANES;
}

#endif
