/* Four floats or eight, in any build and outside the kernels, for tests whose rounding changes no result. */
#ifndef BALE_SIMD_FLOATS_H
#define BALE_SIMD_FLOATS_H

#ifdef __AVX__
#include <simde/x86/avx.h>
#define BALE_ON_FLOATS(name) simde_mm256_##name##_ps
typedef simde__m256 bale_floats;
#else
#include <simde/x86/sse.h>
#define BALE_ON_FLOATS(name) simde_mm_##name##_ps
typedef simde__m128 bale_floats;
#endif

enum { BALE_FLOAT_LANES = sizeof(bale_floats) / sizeof(float) };

static inline bale_floats bale_floats_load(const float *from) { return BALE_ON_FLOATS(loadu)(from); }
static inline void bale_floats_store(float *to, bale_floats x) { BALE_ON_FLOATS(storeu)(to, x); }
static inline bale_floats bale_floats_splat(float x) { return BALE_ON_FLOATS(set1)(x); }
/* None may be NaN. */
static inline bale_floats bale_floats_min(bale_floats a, bale_floats b) { return BALE_ON_FLOATS(min)(a, b); }
static inline bale_floats bale_floats_max(bale_floats a, bale_floats b) { return BALE_ON_FLOATS(max)(a, b); }

/* A bit for each lane. */
static inline unsigned bale_floats_less_equal(bale_floats a, bale_floats b)
{
    return (unsigned)BALE_ON_FLOATS(movemask)((bale_floats)(a <= b));
}

#endif
