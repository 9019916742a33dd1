/* The vector type that kernels are written over, and the only header that names SIMDe. Where its translation to NEON is
 * roundabout, this folder names NEON's own instruction.
 *
 * BALE_VECTOR_BITS and BALE_REAL_BITS pick the build. A vreal takes + - * / as they are, and a vbits takes & | ^.
 * Everything here gives the same bits on every back end, NaN payloads apart. That rules out approximate reciprocals,
 * rounding to nearest and conversions to integers, which differ between x86 and ARM. */
#ifndef BALE_SIMD_VECTOR_H
#define BALE_SIMD_VECTOR_H

#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BALE_INLINE static inline __attribute__((always_inline))
/* Wholly. Given a number, Clang would unroll before it had inlined, and leave a loop for the remainder. */
#if defined(__clang__)
#define BALE_UNROLL _Pragma("clang loop unroll(full)")
#else
#define BALE_UNROLL _Pragma("GCC unroll 24")
#endif

#if BALE_VECTOR_BITS == 512
#include <simde/x86/avx512.h>
#define V_PREFIXED(name) simde_mm512_##name
#define V_TYPE(suffix) simde__m512##suffix
#define V_WHOLE(name) simde_mm512_##name##si512
#define V_SET1_64 simde_mm512_set1_epi64
/* For the instructions that SIMDe 0.7.2 lacks. */
#if defined(SIMDE_X86_AVX512F_NATIVE)
#define V_RECENT(name) _mm512_##name
#else
#define V_RECENT(name) simde_mm512_##name
#endif
#elif BALE_VECTOR_BITS == 256
#include <simde/x86/avx2.h>
#include <simde/x86/fma.h>
#define V_PREFIXED(name) simde_mm256_##name
#define V_TYPE(suffix) simde__m256##suffix
#define V_WHOLE(name) simde_mm256_##name##si256
#define V_SET1_64 simde_mm256_set1_epi64x
#else
#include <simde/x86/fma.h>
#include <simde/x86/sse4.1.h>
#define V_PREFIXED(name) simde_mm_##name
#define V_TYPE(suffix) simde__m128##suffix
#define V_WHOLE(name) simde_mm_##name##si128
#define V_SET1_64 simde_mm_set1_epi64x
#endif

typedef V_TYPE(i) vbits;

#if BALE_REAL_BITS == 32
typedef float real;
typedef V_TYPE() vreal;
#define V(name) V_PREFIXED(name##_ps)
#define V_INTEGER(name) V_PREFIXED(name##_epi32)
#define BY_PRECISION(f32, f64) f32
#else
typedef double real;
typedef V_TYPE(d) vreal;
#define V(name) V_PREFIXED(name##_pd)
#define V_INTEGER(name) V_PREFIXED(name##_epi64)
#define BY_PRECISION(f32, f64) f64
#endif

enum { LANES = BALE_VECTOR_BITS / BALE_REAL_BITS, ALL_LANES = (1 << LANES) - 1, FRACTION_BITS = BY_PRECISION(23, 52) };

/* Without it, each multiply-add is a call for every lane, and no specialised loop is worth its size. */
#if defined(BALE_BUILD_PORTABLE)
#define HAS_NATIVE_FMA false
#else
#define HAS_NATIVE_FMA true
#endif

#define REAL_EPSILON BY_PRECISION(0x1p-23, 0x1p-52)

/* Memory may have any alignment. */
BALE_INLINE vreal v_load(const real *from) { return V(loadu)(from); }
BALE_INLINE void v_store(real *to, vreal x) { V(storeu)(to, x); }
BALE_INLINE vreal v_broadcast(real x) { return V(set1)(x); }
BALE_INLINE vreal v_splat(double x) { return v_broadcast((real)x); }
BALE_INLINE vreal v_sqrt(vreal x) { return V(sqrt)(x); }

typedef double vwide __attribute__((vector_size(sizeof(vreal)), aligned(sizeof(double)), may_alias));
typedef float vnarrow __attribute__((vector_size(sizeof(vreal) / 2), aligned(sizeof(float)), may_alias));

/* GCC 12 converts a vector of floats in two halves, unless it is asked for the instruction. */
BALE_INLINE vwide v_widen(vnarrow x)
{
#if defined(SIMDE_X86_AVX512F_NATIVE)
    return _mm512_cvtps_pd(x);
#elif defined(BALE_BUILD_NEON)
    return vcvt_f64_f32(x);
#elif BALE_VECTOR_BITS == 256
    return simde_mm256_cvtps_pd(x);
#else
    return __builtin_convertvector(x, vwide);
#endif
}

BALE_INLINE vreal v_to_f32(vreal x)
{
#if BALE_REAL_BITS == 32
    return x;
#else
    return (vreal)v_widen(__builtin_convertvector((vwide)x, vnarrow));
#endif
}

/* Keeps the compiler from loading a value again at each use. */
BALE_INLINE vreal v_in_register(vreal x)
{
#if defined(SIMDE_X86_AVX512F_NATIVE)
    __asm__("" : "+v"(x));
#endif
    return x;
}

/* An aligned store that need not read its cache line first. A run of them ends with v_finish_streaming. */
BALE_INLINE void v_stream_store(real *to, vreal x)
{
#if defined(SIMDE_X86_AVX512F_NATIVE)
    BY_PRECISION(_mm512_stream_ps, _mm512_stream_pd)(to, x);
#elif BALE_VECTOR_BITS == 256
    V(stream)(to, x);
#else
    v_store(to, x);
#endif
}

BALE_INLINE void v_finish_streaming(void) { simde_mm_sfence(); }

BALE_INLINE vbits v_bits(vreal x) { return (vbits)x; }
BALE_INLINE vreal v_from_bits(vbits x) { return (vreal)x; }
BALE_INLINE vbits v_sign_bit(void) { return v_bits(v_splat(-0.0)); }
BALE_INLINE vbits v_fraction_mask(void) { return ~v_bits(v_splat(-INFINITY)); }
BALE_INLINE vreal v_abs(vreal x) { return v_from_bits(v_bits(x) & ~v_sign_bit()); }

BALE_INLINE vbits v_bits_add(vbits a, vbits b) { return V_INTEGER(add)(a, b); }
BALE_INLINE vbits v_bits_subtract(vbits a, vbits b) { return V_INTEGER(sub)(a, b); }

/* Shifts within each real's width. The count must be a constant. */
#define v_shift_left(x, count) V_INTEGER(slli)((x), (count))
#define v_shift_right(x, count) V_INTEGER(srli)((x), (count))

/* a b + c, c - a b and a b - c, each rounded once. SIMDe's stand-ins round twice, so they are never used. */
#if defined(SIMDE_X86_AVX512F_NATIVE) || BALE_VECTOR_BITS == 256
BALE_INLINE vreal v_fma(vreal a, vreal b, vreal c) { return V(fmadd)(a, b, c); }
BALE_INLINE vreal v_fnma(vreal a, vreal b, vreal c) { return V(fnmadd)(a, b, c); }
BALE_INLINE vreal v_fms(vreal a, vreal b, vreal c) { return V(fmsub)(a, b, c); }
#else
#if defined(BALE_BUILD_NEON)
BALE_INLINE vreal v_fma(vreal a, vreal b, vreal c) { return V(fmadd)(a, b, c); }
#else
static __attribute__((noinline, const, unused)) vreal v_fma(vreal a, vreal b, vreal c)
{
    for (int lane = 0; lane < LANES; lane++)
        c[lane] = BY_PRECISION(fmaf, fma)(a[lane], b[lane], c[lane]);
    return c;
}
#endif
BALE_INLINE vreal v_fnma(vreal a, vreal b, vreal c) { return v_fma(-a, b, c); }
BALE_INLINE vreal v_fms(vreal a, vreal b, vreal c) { return v_fma(a, b, -c); }
#endif

/* Comparisons are false where either side is NaN. v_lanes gives one bit per lane. */
#if BALE_VECTOR_BITS == 512
typedef BY_PRECISION(simde__mmask16, simde__mmask8) vmask;
#define V_COMPARE BY_PRECISION(simde_mm512_cmp_ps_mask, simde_mm512_cmp_pd_mask)
BALE_INLINE vreal v_select(vmask where, vreal yes, vreal no) { return V(mask_blend)(where, no, yes); }
BALE_INLINE unsigned v_lanes(vmask mask) { return mask; }
BALE_INLINE vmask v_and(vmask a, vmask b) { return a & b; }
BALE_INLINE vmask v_or(vmask a, vmask b) { return a | b; }
BALE_INLINE vmask v_not(vmask a) { return (vmask)~a; }
BALE_INLINE vmask v_every_lane(void) { return ALL_LANES; }
BALE_INLINE vreal v_floor(vreal x)
{
    return BY_PRECISION(V_RECENT(roundscale_ps)(x, SIMDE_MM_FROUND_TO_NEG_INF),
                        V_RECENT(roundscale_pd)(x, SIMDE_MM_FROUND_TO_NEG_INF));
}
#else
typedef vreal vmask;
#define V_COMPARE V(cmp)
#if defined(BALE_BUILD_NEON)
/* SIMDe must heed only each lane's top bit, as x86 does. A mask here has all of them, which saves instructions. */
BALE_INLINE vreal v_select(vmask where, vreal yes, vreal no)
{
    return (vreal)vbslq_u32((uint32x4_t)where, (uint32x4_t)yes, (uint32x4_t)no);
}
BALE_INLINE unsigned v_lanes(vmask mask)
{
    return vaddvq_u32((uint32x4_t)mask & BY_PRECISION(((uint32x4_t){1, 2, 4, 8}), ((uint32x4_t){1, 0, 2, 0})));
}
#else
BALE_INLINE vreal v_select(vmask where, vreal yes, vreal no) { return V(blendv)(no, yes, where); }
BALE_INLINE unsigned v_lanes(vmask mask) { return (unsigned)V(movemask)(mask); }
#endif
BALE_INLINE vmask v_and(vmask a, vmask b) { return v_from_bits(v_bits(a) & v_bits(b)); }
BALE_INLINE vmask v_or(vmask a, vmask b) { return v_from_bits(v_bits(a) | v_bits(b)); }
BALE_INLINE vmask v_not(vmask a) { return v_from_bits(~v_bits(a)); }
BALE_INLINE vmask v_every_lane(void) { return v_not(v_splat(0)); }
BALE_INLINE vreal v_floor(vreal x) { return V(floor)(x); }
#endif

#if BALE_VECTOR_BITS > 128
BALE_INLINE vmask v_less(vreal a, vreal b) { return V_COMPARE(a, b, SIMDE_CMP_LT_OQ); }
BALE_INLINE vmask v_less_equal(vreal a, vreal b) { return V_COMPARE(a, b, SIMDE_CMP_LE_OQ); }
BALE_INLINE vmask v_equal(vreal a, vreal b) { return V_COMPARE(a, b, SIMDE_CMP_EQ_OQ); }
#else
BALE_INLINE vmask v_less(vreal a, vreal b) { return V(cmplt)(a, b); }
BALE_INLINE vmask v_less_equal(vreal a, vreal b) { return V(cmple)(a, b); }
BALE_INLINE vmask v_equal(vreal a, vreal b) { return V(cmpeq)(a, b); }
#endif

/* For the test before a fast path. */
#if defined(SIMDE_X86_AVX512F_NATIVE) && BALE_REAL_BITS == 32
BALE_INLINE bool v_all(vmask mask) { return __builtin_expect(_mm512_kortestc(mask, mask), true); }
#elif defined(BALE_BUILD_NEON)
BALE_INLINE bool v_all(vmask mask) { return __builtin_expect(vminvq_u32((uint32x4_t)mask) != 0, true); }
#else
BALE_INLINE bool v_all(vmask mask) { return __builtin_expect(v_lanes(mask) == ALL_LANES, true); }
#endif

BALE_INLINE vmask v_is_zero(vreal x) { return v_equal(x, v_splat(0)); }
BALE_INLINE vreal v_one_where(vmask mask) { return v_select(mask, v_splat(1), v_splat(0)); }
BALE_INLINE vreal v_one_unless(vmask mask) { return v_select(mask, v_splat(0), v_splat(1)); }
BALE_INLINE vmask v_is_negative(vreal x) { return v_less(x, v_splat(0)); }

/* On a tie or a NaN these give b, as x86 does. */
#if BALE_VECTOR_BITS > 128
BALE_INLINE vreal v_min(vreal a, vreal b) { return V(min)(a, b); }
BALE_INLINE vreal v_max(vreal a, vreal b) { return V(max)(a, b); }
#else
BALE_INLINE vreal v_min(vreal a, vreal b) { return v_select(v_less(a, b), a, b); }
BALE_INLINE vreal v_max(vreal a, vreal b) { return v_select(v_less(b, a), a, b); }
#endif

BALE_INLINE vmask v_between(vreal least, vreal x, vreal most) { return v_equal(x, v_min(v_max(x, least), most)); }

/* first, first + 1 and so on, for what an int32 holds. */
BALE_INLINE vreal v_count_from(size_t first)
{
    static const real steps[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    return v_load(steps) + v_broadcast((real)(int32_t)first);
}

BALE_INLINE vmask v_first_lanes(size_t count)
{
    return v_less(v_count_from(0), v_broadcast((real)(int)(count < LANES ? count : LANES)));
}

/* These touch only the first `count` reals, or a vector's if that is fewer. The other lanes are loaded as zeros. */
BALE_INLINE vreal v_load_first(const real *from, size_t count)
{
    if (__builtin_constant_p(count) && count >= LANES)
        return v_load(from);
#if defined(SIMDE_X86_AVX512F_NATIVE)
    return BY_PRECISION(_mm512_maskz_loadu_ps,
                        _mm512_maskz_loadu_pd)(count < LANES ? (vmask)((1U << count) - 1) : ALL_LANES, from);
#elif defined(BALE_BUILD_AVX2)
    return BY_PRECISION(_mm256_maskload_ps, _mm256_maskload_pd)(from, v_bits(v_first_lanes(count)));
#else
    vreal x = v_splat(0);
    __builtin_memcpy(&x, from, (count < LANES ? count : LANES) * sizeof(real));
    return x;
#endif
}

BALE_INLINE void v_store_first(real *to, size_t count, vreal x)
{
    if (__builtin_constant_p(count) && count >= LANES) {
        v_store(to, x);
        return;
    }
#if defined(SIMDE_X86_AVX512F_NATIVE)
    BY_PRECISION(_mm512_mask_storeu_ps, _mm512_mask_storeu_pd)
    (to, count < LANES ? (vmask)((1U << count) - 1) : ALL_LANES, x);
#elif defined(BALE_BUILD_AVX2)
    BY_PRECISION(_mm256_maskstore_ps, _mm256_maskstore_pd)(to, v_bits(v_first_lanes(count)), x);
#else
    __builtin_memcpy(to, &x, (count < LANES ? count : LANES) * sizeof(real));
#endif
}

/* None may be NaN. */
BALE_INLINE real v_largest_lane(vreal x)
{
    BALE_UNROLL
    for (int half = LANES / 2; half > 0; half /= 2) {
        vreal other = x;
        BALE_UNROLL
        for (int lane = 0; lane < LANES; lane++)
            other[lane] = x[lane ^ half];
        x = v_max(x, other);
    }
    return x[0];
}

/* Adding this rounds a number under 2^(FRACTION_BITS - 1) to a whole one, and leaves that in the sum's low bits. */
BALE_INLINE vreal v_rounder(void) { return v_splat(1.5 / REAL_EPSILON); }

/* Such numbers as integers of a real's width. */
BALE_INLINE vbits v_whole(vreal x) { return v_bits_subtract(v_bits(x + v_rounder()), v_bits(v_rounder())); }

/* For numbers that an int32 holds, which every processor converts alike. */
BALE_INLINE void v_store_truncated(int32_t *to, vreal x)
{
    typedef int32_t narrow __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(sizeof(int32_t)), may_alias));
    *(narrow *)to = __builtin_convertvector(x, narrow);
}

BALE_INLINE vreal v_load_int32(const int32_t *from)
{
    typedef int32_t narrow __attribute__((vector_size(LANES * sizeof(int32_t)), aligned(sizeof(int32_t)), may_alias));
    return __builtin_convertvector(*(const narrow *)from, vreal);
}

/* The mask that v_lanes gives those bits for. */
BALE_INLINE vmask v_mask_of(unsigned lanes)
{
#if BALE_VECTOR_BITS == 512
    return (vmask)lanes;
#else
    typedef BY_PRECISION(int32_t, int64_t) wide __attribute__((vector_size(sizeof(vreal))));
    wide bits;
    BALE_UNROLL
    for (int lane = 0; lane < LANES; lane++)
        bits[lane] = 1 << lane;
    return (vmask)((bits & (int32_t)lanes) != 0);
#endif
}

/* c[0] + c[1] x + c[2] x^2 ... */
BALE_INLINE vreal v_polynomial(vreal x, const double *c, size_t count)
{
    vreal sum = v_splat(c[count - 1]);
    BALE_UNROLL
    for (size_t i = count - 1; i > 0; i--)
        sum = v_fma(sum, x, v_splat(c[i - 1]));
    return sum;
}

/* For the rare quotient too large for a real to hold. fmod is exact, so every libm agrees. */
static __attribute__((noinline, cold, unused)) vreal v_fmod_slowly(vreal a, vreal b)
{
    for (int lane = 0; lane < LANES; lane++)
        a[lane] = BY_PRECISION(fmodf, fmod)(a[lane], b[lane]);
    return a;
}

/* The remainder that has the sign of b and never reaches it. */
BALE_INLINE vreal v_mod(vreal a, vreal b)
{
    const vreal quotient = v_floor(a / b);
    vreal rest = v_fnma(quotient, b, a);
    const vreal nan_if_infinite = b * v_splat(0);
    const vmask exact = v_less(v_abs(quotient) + nan_if_infinite, v_splat(0.5 / REAL_EPSILON));
    if (!v_all(exact))
        rest = v_select(exact, rest, v_fmod_slowly(a, b));
    const vreal along_b = v_select(v_is_negative(b), -rest, rest);
    rest = v_select(v_is_negative(along_b), rest + b, rest);
    return v_select(v_equal(rest, b), v_splat(0), rest);
}

/* Operations on 64-bit lanes, whatever the precision. */
enum { WIDE_LANES = BALE_VECTOR_BITS / 64 };

BALE_INLINE vbits v_wide_load(const uint64_t *from) { return V_WHOLE(loadu_)((const void *)from); }
BALE_INLINE vbits v_wide_splat(uint64_t x) { return V_SET1_64((int64_t)x); }
BALE_INLINE vbits v_high_half(vbits x) { return V_PREFIXED(srli_epi64)(x, 32); }
BALE_INLINE vbits v_multiply_low_halves(vbits a, vbits b) { return V_PREFIXED(mul_epu32)(a, b); }

BALE_INLINE vbits v_xor3(vbits a, vbits b, vbits c)
{
#if BALE_VECTOR_BITS == 512
    return V_RECENT(ternarylogic_epi64)(a, b, c, 0x96);
#else
    return a ^ (b ^ c);
#endif
}

/* 64-bit lanes made of the low halves of two. */
BALE_INLINE vbits v_join_halves(vbits low, vbits high)
{
    return (low & v_wide_splat(UINT32_MAX)) | V_PREFIXED(slli_epi64)(high, 32);
}

/* 32-bit lanes: the low halves of a, then those of b. */
BALE_INLINE vbits v_pack_low_halves(vbits a, vbits b)
{
#if BALE_VECTOR_BITS == 512
    static const int32_t even[] = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    return simde_mm512_permutex2var_epi32(a, simde_mm512_loadu_si512(even), b);
#elif BALE_VECTOR_BITS == 256
    return simde_mm256_permute4x64_epi64((vbits)simde_mm256_shuffle_ps((simde__m256)a, (simde__m256)b, 0x88), 0xD8);
#else
    return (vbits)simde_mm_shuffle_ps((simde__m128)a, (simde__m128)b, 0x88);
#endif
}

#endif
