/* A particle push, fused by hand in C that vectorises. It is built for each precision and width. */
#include "jobs.h"

#if BITS == 32
typedef float real;
#else
typedef double real;
#endif

/* Part k of row i is at [i * along + k * across]. */
static inline __attribute__((always_inline)) void push(real *restrict x, real *restrict v, const real *restrict b,
                                                       real dt, size_t count, size_t along, size_t across)
{
#pragma omp simd
    for (size_t i = 0; i < count * along; i += along) {
        const size_t j = i + across;
        const size_t k = j + across;
        const real vx = v[i] + dt * (v[j] * b[k] - v[k] * b[j]);
        const real vy = v[j] + dt * (v[k] * b[i] - v[i] * b[k]);
        const real vz = v[k] + dt * (v[i] * b[j] - v[j] * b[i]);
        v[i] = vx;
        v[j] = vy;
        v[k] = vz;
        x[i] += dt * vx;
        x[j] += dt * vy;
        x[k] += dt * vz;
    }
}

void VECTOR_PUSH(void *const arrays[3], double dt, size_t count, size_t column_length)
{
    if (column_length)
        push(arrays[0], arrays[1], arrays[2], (real)dt, count, 1, column_length);
    else
        push(arrays[0], arrays[1], arrays[2], (real)dt, count, 3, 1);
}
