/* Which build of the kernels to use.
 *
 * CMake compiles every *_kernels.c once per back end and precision. Each build exports a const table named by
 * BALE_BUILD_NAME, and the folder that owns the table picks among the builds with BALE_DEFINE_KERNEL_LOOKUP. */
#ifndef BALE_SIMD_BACKEND_H
#define BALE_SIMD_BACKEND_H

#include <bale/backend.h>
#include <stddef.h>

#if defined(__x86_64__) && BALE_WIDEST >= 512
#define BALE_EACH_BUILD(X, name) X(name, portable, PORTABLE) X(name, avx2, AVX2) X(name, avx512, AVX512)
#elif defined(__x86_64__) && BALE_WIDEST >= 256
#define BALE_EACH_BUILD(X, name) X(name, portable, PORTABLE) X(name, avx2, AVX2)
#elif defined(__aarch64__)
#define BALE_EACH_BUILD(X, name) X(name, portable, PORTABLE) X(name, neon, NEON)
#else
#define BALE_EACH_BUILD(X, name) X(name, portable, PORTABLE)
#endif

#define BALE_JOIN_BUILD(name, backend, bits) name##_##backend##_f##bits
#define BALE_EXPAND_BUILD(name, backend, bits) BALE_JOIN_BUILD(name, backend, bits)
#define BALE_BUILD_NAME(name) BALE_EXPAND_BUILD(name, BALE_BUILD, BALE_REAL_BITS)

#define BALE_DECLARE_TABLES(type, build, BACKEND) extern const type type##_##build##_f32, type##_##build##_f64;
#define BALE_LIST_TABLES(type, build, BACKEND) \
    [BALE_BACKEND_##BACKEND] = {&type##_##build##_f32, &type##_##build##_f64},

/* Defines `const TYPE *TYPE_for(backend, precision)`, for a back end from bale_backend_choose but the reference. */
#define BALE_DEFINE_KERNEL_LOOKUP(type) \
    BALE_EACH_BUILD(BALE_DECLARE_TABLES, type) \
    static inline const type *type##_for(bale_backend backend, bale_precision precision) \
    { \
        static const type *const tables[][2] = {BALE_EACH_BUILD(BALE_LIST_TABLES, type)}; \
        return tables[backend][precision == BALE_F64]; \
    }

/* Resolves BALE_BACKEND_AUTO, and refuses a back end that cannot run here. */
bale_status bale_backend_choose(bale_backend wanted, bale_backend *chosen);

bale_status bale_check_run(bale_precision precision, int threads);

static inline size_t bale_real_size(bale_precision precision)
{
    return precision == BALE_F64 ? sizeof(double) : sizeof(float);
}

static inline double bale_real_get(const void *reals, bale_precision precision, size_t index)
{
    return precision == BALE_F64 ? ((const double *)reals)[index] : (double)((const float *)reals)[index];
}

static inline void bale_real_set(void *reals, bale_precision precision, size_t index, double value)
{
    if (precision == BALE_F64)
        ((double *)reals)[index] = value;
    else
        ((float *)reals)[index] = (float)value;
}

/* The reference has no kernels of its own, and what it shares with the engines runs on the portable ones. */
static inline bale_backend bale_kernel_backend(bale_backend backend)
{
    return backend == BALE_BACKEND_REFERENCE ? BALE_BACKEND_PORTABLE : backend;
}

/* A tile is as many turtles as fill so many bytes of a column. */
enum { BALE_TILE_BYTES = 1024 };

static inline size_t bale_tile_lanes(bale_precision precision) { return BALE_TILE_BYTES / bale_real_size(precision); }

#endif
