/* Two ways in which each point can have coefficients of its own: a table in a register, or a vector for each point. */
#ifndef BALE_SIMD_LOOKUP_H
#define BALE_SIMD_LOOKUP_H

#include "simd/vector.h"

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

#endif
