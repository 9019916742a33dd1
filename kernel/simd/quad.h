/* Four floats, in any build and outside the kernels, for tests whose rounding changes no result. */
#ifndef BALE_SIMD_QUAD_H
#define BALE_SIMD_QUAD_H

#include <simde/x86/sse.h>

typedef simde__m128 bale_quad;

static inline bale_quad bale_quad_load(const float *from) { return simde_mm_loadu_ps(from); }
static inline void bale_quad_store(float *to, bale_quad x) { simde_mm_storeu_ps(to, x); }
static inline bale_quad bale_quad_splat(float x) { return simde_mm_set1_ps(x); }
/* None may be NaN. */
static inline bale_quad bale_quad_min(bale_quad a, bale_quad b) { return simde_mm_min_ps(a, b); }
static inline bale_quad bale_quad_max(bale_quad a, bale_quad b) { return simde_mm_max_ps(a, b); }

/* A bit for each lane. */
static inline unsigned bale_quad_less_equal(bale_quad a, bale_quad b)
{
    return (unsigned)simde_mm_movemask_ps(simde_mm_cmple_ps(a, b));
}

#endif
