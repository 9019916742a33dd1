/* Runge-Kutta 4 through a grid, as C that is written to vectorise: a tile of tracers takes each stage together. It is
 * built for each precision and width. */
#include "jobs.h"

#if BITS == 32
typedef float real;
#else
typedef double real;
#endif

enum { TILE = 128 };

static inline real blend(real a, real b, real weight) { return a + weight * (b - a); }

static inline real interpolate(const float *restrict part, int at, real u, real v, real w)
{
    enum { X = 3, Y = X * FLOW_SIDE, Z = Y * FLOW_SIDE };
    return blend(blend(blend(part[at], part[at + X], u), blend(part[at + Y], part[at + Y + X], u), v),
                 blend(blend(part[at + Z], part[at + Z + X], u), blend(part[at + Z + Y], part[at + Z + Y + X], u), v),
                 w);
}

/* The tracers stay well inside, so it has no test for that. */
static void take_stage(const float *restrict flow, real p[3][TILE], real ahead, real weight, real slope[3][TILE],
                       real sum[3][TILE])
{
#pragma omp simd
    for (int i = 0; i < TILE; i++) {
        const real x = p[0][i] + ahead * slope[0][i];
        const real y = p[1][i] + ahead * slope[1][i];
        const real z = p[2][i] + ahead * slope[2][i];
        const int at = 3 * (((int)z * FLOW_SIDE + (int)y) * FLOW_SIDE + (int)x);
        const real u = x - (real)(int)x;
        const real v = y - (real)(int)y;
        const real w = z - (real)(int)z;
        sum[0][i] += weight * (slope[0][i] = interpolate(flow, at, u, v, w));
        sum[1][i] += weight * (slope[1][i] = interpolate(flow + 1, at, u, v, w));
        sum[2][i] += weight * (slope[2][i] = interpolate(flow + 2, at, u, v, w));
    }
}

double VECTOR_TRACERS(const float *flow, int turtles, int steps)
{
    uint64_t state = 1;
    double total = 0;
    for (int done = 0; done < turtles; done += TILE) {
        real first[3][TILE];
        real p[3][TILE];
        real slope[3][TILE] = {0};
        for (int i = 0; i < 3 * TILE; i++) {
            state = state * 6364136223846793005U + 1442695040888963407U;
            p[i / TILE][i % TILE] = first[i / TILE][i % TILE] = 64 + (real)(state >> 40) / (1 << 17);
        }
        for (int step = 0; step < steps; step++) {
            real sum[3][TILE] = {0};
            take_stage(flow, p, 0, 1, slope, sum);
            take_stage(flow, p, (real)0.5, 2, slope, sum);
            take_stage(flow, p, (real)0.5, 2, slope, sum);
            take_stage(flow, p, 1, 1, slope, sum);
            for (int k = 0; k < 3; k++)
                for (int i = 0; i < TILE; i++)
                    p[k][i] += sum[k][i] / 6;
        }
        for (int i = 0; i < 3 * TILE; i++)
            total += (double)((p[i / TILE][i % TILE] - first[i / TILE][i % TILE]) *
                              (p[i / TILE][i % TILE] - first[i / TILE][i % TILE]));
    }
    return total / turtles;
}
