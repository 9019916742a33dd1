/* From vectors of x, y and z to three vectors of x, y, z, x, y, z, and back; and the same for four. */
#ifndef BALE_SIMD_INTERLEAVE_H
#define BALE_SIMD_INTERLEAVE_H

#include "simd/vector.h"

#define V_LANES_2(of, a, first) of(a, first), of(a, (first) + 1)
#define V_LANES_4(of, a, first) V_LANES_2(of, a, first), V_LANES_2(of, a, (first) + 2)
#define V_LANES_8(of, a, first) V_LANES_4(of, a, first), V_LANES_4(of, a, (first) + 4)
#define V_LANES_16(of, a, first) V_LANES_8(of, a, first), V_LANES_8(of, a, (first) + 8)
#if BALE_VECTOR_BITS == 512
#define V_EACH_LANE BY_PRECISION(V_LANES_16, V_LANES_8)
#elif BALE_VECTOR_BITS == 256
#define V_EACH_LANE BY_PRECISION(V_LANES_8, V_LANES_4)
#else
#define V_EACH_LANE BY_PRECISION(V_LANES_4, V_LANES_2)
#endif

/* A lane of the result is lane of(argument, lane) of a and then b. */
#if defined(__clang__)
#define V_SHUFFLE(a, b, of, argument) __builtin_shufflevector(a, b, V_EACH_LANE(of, argument, 0))
#else
typedef BY_PRECISION(int32_t, int64_t) vindices __attribute__((vector_size(sizeof(vreal))));
#define V_SHUFFLE(a, b, of, argument) __builtin_shuffle(a, b, (vindices){V_EACH_LANE(of, argument, 0)})
#endif

/* Which coordinate, of which point, a lane of output v holds. */
#define V_PART(v, lane) (((v)*LANES + (lane)) % 3)
#define V_POINT(v, lane) (((v)*LANES + (lane)) / 3)

/* The inverse of 3, modulo any number of lanes. */
enum { V_THIRD = 11 };

#if BALE_VECTOR_BITS == 256
/* With no shuffle of two vectors, each coordinate first goes to the lane that it has in its output. */
#define V_SOURCE(part, lane) (((lane) + 2 * LANES - (part)) * V_THIRD % LANES)
#define V_PREPARED(x, part) V_SHUFFLE(x, x, V_SOURCE, part)
#define V_FROM(v, lane) (lane)
#else
#define V_PREPARED(x, part) (x)
#define V_FROM V_POINT
#endif
#define V_WITH_Y(v, lane) (V_FROM(v, lane) + (V_PART(v, lane) == 1) * LANES)
#define V_WITH_Z(v, lane) (V_PART(v, lane) == 2 ? V_FROM(v, lane) + LANES : (lane))

BALE_INLINE void v_interleave(const vreal xyz[3], vreal rows[3])
{
    const vreal x = V_PREPARED(xyz[0], 0);
    const vreal y = V_PREPARED(xyz[1], 1);
    const vreal z = V_PREPARED(xyz[2], 2);
    rows[0] = V_SHUFFLE(V_SHUFFLE(x, y, V_WITH_Y, 0), z, V_WITH_Z, 0);
    rows[1] = V_SHUFFLE(V_SHUFFLE(x, y, V_WITH_Y, 1), z, V_WITH_Z, 1);
    rows[2] = V_SHUFFLE(V_SHUFFLE(x, y, V_WITH_Y, 2), z, V_WITH_Z, 2);
}

/* With `streaming`, the stores bypass the caches, and `rows` is aligned. */
BALE_INLINE void v_store_interleaved(real *rows, const vreal xyz[3], bool streaming)
{
#if defined(BALE_BUILD_NEON)
    (void)streaming;
    BY_PRECISION(vst3q_f32, vst3q_f64)(rows, (BY_PRECISION(float32x4x3_t, float64x2x3_t)){{xyz[0], xyz[1], xyz[2]}});
#else
    vreal vectors[3];
    v_interleave(xyz, vectors);
    BALE_UNROLL
    for (size_t v = 0; v < 3; v++) {
        if (streaming)
            v_stream_store(rows + v * LANES, vectors[v]);
        else
            v_store(rows + v * LANES, vectors[v]);
    }
#endif
}

/* Only so many points, which are at most a vector's. */
BALE_INLINE void v_store_first_interleaved(real *rows, size_t count, const vreal xyz[3])
{
    if (__builtin_constant_p(count) && count == LANES) {
        v_store_interleaved(rows, xyz, false);
        return;
    }
    vreal vectors[3];
    v_interleave(xyz, vectors);
    BALE_UNROLL
    for (size_t v = 0; v < 3; v++)
        if (3 * count > v * LANES)
            v_store_first(rows + v * LANES, 3 * count - v * LANES, vectors[v]);
}

/* Each lane has a coordinate in just one of the three vectors. So two blends collect it, and a shuffle sorts it. */
#define V_FROM_SECOND(part, lane) ((lane) + (V_PART(1, lane) == (part)) * LANES)
#define V_FROM_THIRD(part, lane) ((lane) + (V_PART(2, lane) == (part)) * LANES)
#define V_SORTED(part, lane) ((3 * (lane) + (part)) % LANES)
#define V_COLLECTED(rows, part) \
    V_SHUFFLE(V_SHUFFLE((rows)[0], (rows)[1], V_FROM_SECOND, part), (rows)[2], V_FROM_THIRD, part)

/* Likewise. The other lanes are zeros. */
BALE_INLINE void v_load_interleaved(const real *rows, size_t count, vreal xyz[3])
{
#if defined(BALE_BUILD_NEON)
    if (count == LANES) {
        const BY_PRECISION(float32x4x3_t, float64x2x3_t) parts = BY_PRECISION(vld3q_f32, vld3q_f64)(rows);
        __builtin_memcpy(xyz, parts.val, sizeof parts.val);
        return;
    }
#endif
    vreal vectors[3];
    BALE_UNROLL
    for (size_t v = 0; v < 3; v++)
        vectors[v] =
            v_in_register(3 * count > v * LANES ? v_load_first(rows + v * LANES, 3 * count - v * LANES) : v_splat(0));
    const vreal x = V_COLLECTED(vectors, 0);
    const vreal y = V_COLLECTED(vectors, 1);
    const vreal z = V_COLLECTED(vectors, 2);
    xyz[0] = V_SHUFFLE(x, x, V_SORTED, 0);
    xyz[1] = V_SHUFFLE(y, y, V_SORTED, 1);
    xyz[2] = V_SHUFFLE(z, z, V_SORTED, 2);
}

/* For a vector that is about to be read back as integers. Intel forwards no such load from the upper half
 * of a 64-byte store, so each would wait for all earlier stores to reach the cache. */
BALE_INLINE void v_store_for_scalars(void *to, vreal x)
{
#if defined(SIMDE_X86_AVX512F_NATIVE)
    _mm256_storeu_pd((double *)to, _mm512_castpd512_pd256((__m512d)x));
    _mm256_storeu_pd((double *)to + 4, _mm512_extractf64x4_pd((__m512d)x, 1));
#else
    __builtin_memcpy(to, &x, sizeof x);
#endif
}

/* One half of each of two vectors, in turn. */
#define V_ZIP(half, lane) ((half)*LANES / 2 + (lane) / 2 + (lane) % 2 * LANES)

BALE_INLINE void v_interleave_four(const vreal parts[4], vreal rows[4])
{
    const vreal even[] = {V_SHUFFLE(parts[0], parts[2], V_ZIP, 0), V_SHUFFLE(parts[0], parts[2], V_ZIP, 1)};
    const vreal odd[] = {V_SHUFFLE(parts[1], parts[3], V_ZIP, 0), V_SHUFFLE(parts[1], parts[3], V_ZIP, 1)};
    BALE_UNROLL
    for (size_t half = 0; half < 2; half++) {
        rows[2 * half] = V_SHUFFLE(even[half], odd[half], V_ZIP, 0);
        rows[2 * half + 1] = V_SHUFFLE(even[half], odd[half], V_ZIP, 1);
    }
}

#endif
