/* The f32 turtle of the plain C baselines. */
#ifndef BALE_BENCH_PLAIN_TURTLE_H
#define BALE_BENCH_PLAIN_TURTLE_H

#include <math.h>

typedef struct {
    float position[3], heading[3], left[3], up[3];
} turtle;

typedef struct {
    float cos, sin;
} angle;

static const turtle home = {{0, 0, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}};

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
