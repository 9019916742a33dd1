/* What the baselines of the batch functions share. */
#ifndef BALE_BENCH_PLAIN_VECTOR_H
#define BALE_BENCH_PLAIN_VECTOR_H

#include "kernel_baselines.h"

#include <math.h>

typedef struct {
    float x, y, z;
} vector;

static inline float dot(vector a, vector b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
static inline vector cross(vector a, vector b)
{
    return (vector){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline vector normalize(vector a)
{
    const float inverse = 1 / sqrtf(dot(a, a));
    return (vector){inverse * a.x, inverse * a.y, inverse * a.z};
}

static inline vector mix(const vector axes[3], const float by[3])
{
    return (vector){axes[0].x * by[0] + axes[1].x * by[1] + axes[2].x * by[2],
                    axes[0].y * by[0] + axes[1].y * by[1] + axes[2].y * by[2],
                    axes[0].z * by[0] + axes[1].z * by[1] + axes[2].z * by[2]};
}

#if defined(__clang__)
#define NO_OVERLAP _Pragma("clang loop vectorize(assume_safety)")
#else
#define NO_OVERLAP _Pragma("GCC ivdep")
#endif

/* The copy and the pragma tell the compiler that nothing overlaps, so it vectorises all that it can. */
#define LOOP(name, ...) \
    void name(const kernel_data *data) \
    { \
        kernel_data d = *data; \
        NO_OVERLAP for (size_t i = 0; i < d.count; i++) { __VA_ARGS__; } \
    }

#endif
