/* A tile of turtles as columns, for loops that the compiler vectorises. BITS is 32 or 64. */
#ifndef BALE_BENCH_VECTOR_TILE_H
#define BALE_BENCH_VECTOR_TILE_H

#include <math.h>
#include <stdint.h>
#include <string.h>

#if BITS == 32
typedef float real;
typedef uint32_t word;
enum { ROTATE_RESULT = 7, SHIFT = 9, ROTATE_STATE = 11, FRACTION = 23 }; /* xoshiro128++ */
#define LIBM(name) name##f
#else
typedef double real;
typedef uint64_t word;
enum { ROTATE_RESULT = 23, SHIFT = 17, ROTATE_STATE = 45, FRACTION = 52 }; /* xoshiro256++ */
#define LIBM(name) name
#endif

#define INLINE static inline __attribute__((always_inline))
#define R(x) ((real)(x))
#define DEGREE R(M_PI / 180)
#define TAU R(2 * M_PI)
#define EACH_TURTLE _Pragma("omp simd") for (int i = 0; i < TILE; i++)

enum { TILE = 64 };

typedef struct {
    real position[3][TILE], heading[3][TILE], left[3][TILE], up[3][TILE];
    word random[4][TILE];
} tile;

typedef struct {
    real x, y, z;
} vec;

INLINE uint64_t split_mix(uint64_t *state)
{
    uint64_t z = *state += 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

INLINE void start_tile(tile *t, uint64_t *seed)
{
    memset(t, 0, sizeof *t);
    for (int i = 0; i < TILE; i++) {
        t->heading[0][i] = t->left[1][i] = t->up[2][i] = 1;
        for (int k = 0; k < 4; k++)
            t->random[k][i] = (word)split_mix(seed);
    }
}

INLINE word rotate(word x, int by) { return x << by | x >> (BITS - by); }

/* In [0, 1). */
INLINE real draw(tile *t, int i)
{
    const word bits = rotate(t->random[0][i] + t->random[3][i], ROTATE_RESULT) + t->random[0][i];
    const word shifted = t->random[1][i] << SHIFT;
    t->random[2][i] ^= t->random[0][i];
    t->random[3][i] ^= t->random[1][i];
    t->random[1][i] ^= t->random[2][i];
    t->random[0][i] ^= t->random[3][i];
    t->random[2][i] ^= shifted;
    t->random[3][i] = rotate(t->random[3][i], ROTATE_STATE);
    const union {
        real number;
        word bits;
    } one = {1}, result = {.bits = one.bits | bits >> (BITS - FRACTION)};
    return result.number - 1;
}

INLINE real cosine(real x) { return LIBM(cos)(x); }

/* GCC would merge sin and cos into a sincos that it cannot vectorise. */
INLINE real sine(real x) { return cosine(x - TAU / 4); }

/* The length of a pair of standard normals. */
INLINE real normal_radius(tile *t, int i) { return LIBM(sqrt)(-2 * LIBM(log)(1 - draw(t, i))); }

INLINE void swing(real a[3][TILE], real b[3][TILE], int i, real c, real s)
{
#pragma GCC unroll 3
    for (int k = 0; k < 3; k++) {
        const real x = a[k][i];
        const real y = b[k][i];
        a[k][i] = c * x + s * y;
        b[k][i] = c * y - s * x;
    }
}

INLINE vec along(vec p, real h, vec v) { return (vec){p.x + h * v.x, p.y + h * v.y, p.z + h * v.z}; }
INLINE vec position_of(const tile *t, int i) { return (vec){t->position[0][i], t->position[1][i], t->position[2][i]}; }

INLINE void place(tile *t, int i, vec p)
{
    t->position[0][i] = p.x;
    t->position[1][i] = p.y;
    t->position[2][i] = p.z;
}

INLINE void forward(tile *t, int i, real distance)
{
    place(t, i, along(position_of(t, i), distance, (vec){t->heading[0][i], t->heading[1][i], t->heading[2][i]}));
}

#endif
