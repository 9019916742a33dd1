/* The f32 turtle of the plain C baselines. */
#ifndef BALE_BENCH_PLAIN_TURTLE_H
#define BALE_BENCH_PLAIN_TURTLE_H

#include <math.h>
#include <stdint.h>

typedef struct {
    float position[3], heading[3], left[3], up[3];
} turtle;

typedef struct {
    float cos, sin;
} angle;

/* An L-system's points go to a ring that stays in the cache, as bale's pieces do. */
enum { RING_POINTS = 2048 };
extern float plain_ring[RING_POINTS][3];

static const turtle home = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

/* SplitMix64. */
static inline float uniform(uint64_t *state, float lo, float hi)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return lo + (hi - lo) * (float)(int32_t)(z >> 40) * 0x1p-24F;
}

static inline angle degrees(float size)
{
    const float radians = size * ((float)M_PI / 180);
    return (angle){cosf(radians), sinf(radians)};
}

static inline void swing(float *a, float *b, angle by)
{
    for (int k = 0; k < 3; k++) {
        const float swung = by.cos * a[k] + by.sin * b[k];
        b[k] = by.cos * b[k] - by.sin * a[k];
        a[k] = swung;
    }
}

static inline void forward(turtle *t, float distance)
{
    for (int k = 0; k < 3; k++)
        t->position[k] += distance * t->heading[k];
}

#endif
