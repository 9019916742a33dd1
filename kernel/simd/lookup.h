/* The ways in which each point can have numbers of its own: a table in a register, a gather from one in memory, or a
 * vector for each point. */
#ifndef BALE_SIMD_LOOKUP_H
#define BALE_SIMD_LOOKUP_H

#include "simd/interleave.h"

#if BALE_VECTOR_BITS == 512 || (BALE_VECTOR_BITS == 256 && BALE_REAL_BITS == 32)
#define V_HAS_LOOK_UP

/* As integers of a real's width. */
BALE_INLINE vbits v_load_indices(const uint16_t *from)
{
#if defined(SIMDE_X86_AVX512F_NATIVE)
    return BY_PRECISION(_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)from)),
                        _mm512_cvtepu16_epi64(_mm_loadu_si128((const void *)from)));
#elif BALE_VECTOR_BITS == 256
    return simde_mm256_cvtepu16_epi32(simde_mm_loadu_si128((const void *)from));
#else
    typedef BY_PRECISION(int32_t, int64_t) wide __attribute__((vector_size(sizeof(vreal))));
    typedef uint16_t narrow __attribute__((vector_size(LANES * sizeof(uint16_t)), aligned(2), may_alias));
    return (vbits) __builtin_convertvector(*(const narrow *)from, wide);
#endif
}

BALE_INLINE vreal v_look_up(vreal table, vbits indices)
{
#if BALE_VECTOR_BITS == 512
    return V(permutexvar)(indices, table);
#else
    return simde_mm256_permutevar8x32_ps(table, indices);
#endif
}
#endif

/* From a table of so many numbers, which has room to load a vector from its start. An index is whole, or NaN for NaN.
 */
BALE_INLINE vreal v_gather(const real *table, size_t count, vreal indices)
{
    const vreal safe = v_max(indices, v_splat(0));
    const vmask is_number = v_equal(indices, safe);
#if defined(V_HAS_LOOK_UP)
    if (count <= LANES)
        return v_select(is_number, v_look_up(v_load(table), v_bits(safe + v_rounder())), indices);
#endif
    (void)count;
    int32_t at[LANES];
    v_store_truncated(at, safe);
    vreal found = safe;
    BALE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++)
        found[lane] = table[at[lane]];
    return v_select(is_number, found, indices);
}

/* A vector of the rows from that lane's on. It is put together in registers: a load would wait for narrower stores. */
BALE_INLINE vreal v_load_rows(const real *table, size_t stride, const int32_t *indices)
{
#define ROW(k) (table + (size_t)(uint32_t)indices[k] * stride)
#if defined(SIMDE_X86_AVX512F_NATIVE) && BALE_REAL_BITS == 64
    return _mm512_insertf64x4(_mm512_castpd256_pd512(_mm256_loadu_pd(ROW(0))), _mm256_loadu_pd(ROW(1)), 1);
#elif defined(SIMDE_X86_AVX512F_NATIVE)
    const vreal half = _mm512_insertf32x4(_mm512_castps128_ps512(_mm_loadu_ps(ROW(0))), _mm_loadu_ps(ROW(1)), 1);
    return _mm512_insertf32x4(_mm512_insertf32x4(half, _mm_loadu_ps(ROW(2)), 2), _mm_loadu_ps(ROW(3)), 3);
#elif BALE_VECTOR_BITS == 256 && BALE_REAL_BITS == 32
    return simde_mm256_insertf128_ps(simde_mm256_castps128_ps256(simde_mm_loadu_ps(ROW(0))), simde_mm_loadu_ps(ROW(1)),
                                     1);
#elif BALE_VECTOR_BITS == 512
    vreal rows = v_splat(0);
    for (int lane = 0; lane < LANES; lane++)
        rows[lane] = ROW(lane / 4)[lane % 4];
    return rows;
#else
    return v_load(ROW(0));
#endif
#undef ROW
}

#define V_EVERY_OTHER(first, lane) (2 * (lane) + (first))

/* For each lane, the four numbers at its index times the stride. */
BALE_INLINE void v_gather_rows(const real *table, size_t stride, const int32_t *indices, vreal parts[4])
{
    vreal rows[4];
    BALE_UNROLL
    for (size_t k = 0; k < 4; k++)
        rows[k] = v_load_rows(table + k * LANES % 4, stride, indices + k * LANES / 4);
    const vreal even[] = {V_SHUFFLE(rows[0], rows[1], V_EVERY_OTHER, 0), V_SHUFFLE(rows[2], rows[3], V_EVERY_OTHER, 0)};
    const vreal odd[] = {V_SHUFFLE(rows[0], rows[1], V_EVERY_OTHER, 1), V_SHUFFLE(rows[2], rows[3], V_EVERY_OTHER, 1)};
    parts[0] = V_SHUFFLE(even[0], even[1], V_EVERY_OTHER, 0);
    parts[1] = V_SHUFFLE(odd[0], odd[1], V_EVERY_OTHER, 0);
    parts[2] = V_SHUFFLE(even[0], even[1], V_EVERY_OTHER, 1);
    parts[3] = V_SHUFFLE(odd[0], odd[1], V_EVERY_OTHER, 1);
}

/* Each lane takes the one that it names. */
BALE_INLINE vreal v_permute(vreal x, const uint16_t lanes[LANES])
{
#if defined(V_HAS_LOOK_UP)
    return v_look_up(x, v_load_indices(lanes));
#else
    vreal result = x;
    BALE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++)
        result[lane] = x[lanes[lane]];
    return result;
#endif
}

/* x, y, z and a spare. */
typedef real vpoint __attribute__((vector_size(4 * sizeof(real)), may_alias));

/* sum += column * factor */
BALE_INLINE void v_add_to_point(vpoint *sum, const real column[4], real factor)
{
#if BALE_VECTOR_BITS == 128
    BALE_UNROLL
    for (size_t k = 0; k < 4; k += LANES)
        v_store((real *)sum + k, v_fma(v_load(column + k), v_broadcast(factor), v_load((real *)sum + k)));
#else
    *sum = BY_PRECISION(simde_mm_fmadd_ps, simde_mm256_fmadd_pd)(*(const vpoint *)column,
                                                                 (vpoint){factor, factor, factor, factor}, *sum);
#endif
}

/* Four floats, or else four doubles. */
BALE_INLINE void v_load_point(vpoint *point, const void *numbers, size_t first, bool are_floats)
{
    typedef double doubles __attribute__((vector_size(4 * sizeof(double)), aligned(sizeof(double)), may_alias));
    if (!are_floats) {
        *point = __builtin_convertvector(*(const doubles *)((const double *)numbers + first), vpoint);
        return;
    }
#if BALE_VECTOR_BITS > 128 && BALE_REAL_BITS == 64 /* as in v_widen */
    *point = simde_mm256_cvtps_pd(simde_mm_loadu_ps((const float *)numbers + first));
#else
    typedef float floats __attribute__((vector_size(4 * sizeof(float)), aligned(sizeof(float)), may_alias));
    *point = __builtin_convertvector(*(const floats *)((const float *)numbers + first), vpoint);
#endif
}

/* point += (other - point) * weight */
BALE_INLINE void v_blend_points(vpoint *point, const vpoint *other, real weight)
{
    const vpoint difference = *other - *point;
    v_add_to_point(point, (const real *)&difference, weight);
}

#endif
