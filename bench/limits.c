/* What one core of this machine can do at best. An item is a fused multiply-add of f32, or a byte read or written. */
#include "harness.h"
#include "jobs.h"

#include <stdlib.h>
#include <string.h>

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX__)
#define LANES 8
#else
#define LANES 4
#endif

/* Enough chains to hide the latency, and few enough to stay in registers. */
#if defined(__AVX512F__) || defined(__aarch64__)
#define CHAINS 24
#else
#define CHAINS 12
#endif

enum { ROUNDS = 1 << 20, COPY_BYTES = 1 << 29 };

typedef float lanes __attribute__((vector_size(LANES * sizeof(float))));

static volatile float factor = 1e-6F, result;
static char *memory;

static double multiply_and_add(const void *unused)
{
    (void)unused;
    const lanes scale = (lanes){0} + factor;
    lanes chains[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        chains[i] = scale * (float)i;
    /* A chain is the addend, which is the operand that NEON overwrites, and is a factor so that none is hoisted. */
    for (int round = 0; round < ROUNDS; round++)
#pragma GCC unroll 24
        for (int i = 0; i < CHAINS; i++)
            chains[i] += chains[i] * scale;
    for (int i = 1; i < CHAINS; i++)
        chains[0] += chains[i];
    for (int lane = 0; lane < LANES; lane++)
        result = chains[0][lane];
    return (double)ROUNDS * CHAINS * LANES;
}

/* Its pages are touched here, outside the time. */
static void prepare_memory(const void *unused)
{
    (void)unused;
    if (!memory && (memory = malloc((size_t)2 * COPY_BYTES)))
        memset(memory, 1, (size_t)2 * COPY_BYTES);
}

static double copy(const void *unused)
{
    (void)unused;
    return memory && memcpy(memory + COPY_BYTES, memory, COPY_BYTES) ? 2.0 * COPY_BYTES : 0;
}

void add_limit_jobs(void)
{
    bench_add("limit_fma", "f32", (bench_work){.run = multiply_and_add});
    bench_add("limit_memory", "memcpy", (bench_work){.run = copy, .prepare = prepare_memory});
}
