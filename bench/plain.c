/* One turtle at a time, all in registers, in f32, with a fast generator and libm. */
#include "jobs.h"
#include "plain_turtle.h"

#include <math.h>

static volatile float result;

static inline void keep(const turtle *t) { result = t->position[0] + t->position[1] + t->position[2]; }

/* In a box the axes do not mix, so a bounce is a fold of one coordinate. */
double plain_box(int turtles, int steps)
{
    const float half = 20;
    uint64_t random = 1;
    for (int i = 0; i < turtles; i++) {
        turtle t = home;
        for (int k = 0; k < 3; k++)
            t.position[k] = uniform(&random, -half, half);
        for (int step = 0; step < steps; step++) {
            swing(t.heading, t.left, degrees(uniform(&random, -30, 30)));
            swing(t.heading, t.up, degrees(uniform(&random, -30, 30)));
            forward(&t, 1);
            for (int k = 0; k < 3; k++) {
                while (fabsf(t.position[k]) > half) {
                    t.position[k] = copysignf(2 * half, t.position[k]) - t.position[k];
                    t.heading[k] = -t.heading[k];
                    t.up[k] = -t.up[k];
                    t.left[(k + 1) % 3] = -t.left[(k + 1) % 3];
                    t.left[(k + 2) % 3] = -t.left[(k + 2) % 3];
                }
            }
        }
        keep(&t);
    }
    return (double)turtles * steps;
}

/* A photon needs only a direction, and the cosine of its scattering angle, never the angle. */
static inline void scatter(float *d, float cosine, angle around)
{
    const float sine = sqrtf(1 - cosine * cosine);
    const float level = sqrtf(d[1] * d[1] + d[2] * d[2]);
    const float y = level > 1e-5F ? d[1] / level : 1;
    const float z = level > 1e-5F ? d[2] / level : 0;
    const float outward = cosine * level + sine * around.cos * d[0];
    d[0] = cosine * d[0] - sine * around.cos * level;
    d[1] = outward * y - sine * around.sin * z;
    d[2] = outward * z + sine * around.sin * y;
}

static inline void count_exit(const turtle *t, float beyond, uint64_t *bins)
{
    const float back = beyond / t->heading[0];
    const float y = t->position[1] - back * t->heading[1];
    const float z = t->position[2] - back * t->heading[2];
    const float bin = 2 * sqrtf(y * y + z * z);
    bins[bin < 100 ? (int)bin : 100]++;
}

double plain_slab(int turtles, int steps)
{
    const float thickness = 20;
    const float albedo = 0.99F;
    const float g = 0.9F;
    uint64_t exits[2][101] = {{0}};
    uint64_t random = 1;
    uint64_t done = 0;
    for (int i = 0; i < turtles; i++) {
        turtle t = home;
        for (int step = 0; step < steps; step++) {
            done++;
            forward(&t, -logf(1 - uniform(&random, 0, 1)));
            const float x = t.position[0];
            if (x < 0 || x > thickness) {
                count_exit(&t, x < 0 ? x : x - thickness, exits[x > 0]);
                break;
            }
            if (uniform(&random, 0, 1) >= albedo)
                break;
            const float s = (1 - g * g) / uniform(&random, 1 - g, 1 + g);
            const float cosine = (1 + g * g - s * s) * (0.5F / g);
            scatter(t.heading, cosine * cosine < 1 ? cosine : copysignf(1, cosine), degrees(uniform(&random, 0, 360)));
        }
    }
    result = (float)(exits[0][random % 101] + exits[1][random % 101]);
    return (double)done;
}
