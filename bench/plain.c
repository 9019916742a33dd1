/* One turtle at a time, all in registers, in f32, with a fast generator and libm. */
#include "jobs.h"

#include <math.h>
#include <stdint.h>

typedef struct {
    float position[3], heading[3], left[3], up[3];
} turtle;

typedef struct {
    float cos, sin;
} angle;

static const turtle home = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static volatile float result;

/* SplitMix64. */
static inline float uniform(uint64_t *state, float lo, float hi)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return lo + (hi - lo) * (float)(int32_t)(z >> 40) * 0x1p-24F;
}

static inline float normal(uint64_t *state, float mean, float deviation)
{
    const float radius = sqrtf(-2 * logf(1 - uniform(state, 0, 1)));
    return mean + deviation * radius * cosf(uniform(state, 0, 2 * (float)M_PI));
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

static inline void keep(const turtle *t) { result = t->position[0] + t->position[1] + t->position[2]; }

void plain_walk(int turtles, int steps)
{
    uint64_t random = 1;
    for (int i = 0; i < turtles; i++) {
        turtle t = home;
        for (int step = 0; step < steps; step++) {
            swing(t.heading, t.left, degrees(uniform(&random, -30, 30)));
            swing(t.heading, t.up, degrees(uniform(&random, -30, 30)));
            forward(&t, 1);
        }
        keep(&t);
    }
}

void plain_helix(int turtles, int steps)
{
    uint64_t random = 1;
    for (int i = 0; i < turtles; i++) {
        turtle t = home;
        const angle bend = degrees(uniform(&random, 1, 20));
        const angle twist = degrees(uniform(&random, 1, 20));
        const float speed = uniform(&random, 0.5F, 1.5F);
        for (int step = 0; step < steps; step++) {
            swing(t.heading, t.left, bend);
            swing(t.left, t.up, twist);
            forward(&t, speed);
        }
        keep(&t);
    }
}

void plain_tumble(int turtles, int steps)
{
    uint64_t random = 1;
    for (int i = 0; i < turtles; i++) {
        turtle t = home;
        const float speed = uniform(&random, 0.5F, 1.5F);
        for (int step = 0; step < steps; step++) {
            forward(&t, speed);
            if (uniform(&random, 0, 1) < 0.1F) {
                swing(t.left, t.up, degrees(uniform(&random, 0, 360)));
                swing(t.heading, t.left, degrees(normal(&random, 68, 36)));
            }
        }
        keep(&t);
    }
}
