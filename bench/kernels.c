/* Batch functions in f32 on one thread. In cache an item is a row; out of it, a byte that is read or written. */
#include "harness.h"
#include "jobs.h"
#include "kernel_baselines.h"

#include <bale/bale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    IN_CACHE_BYTES = 24 << 10, /* of all the columns: they fit in any first-level cache */
    CALLS_IN_CACHE = 1000,
    OUT_OF_CACHE_ROWS = 1 << 24,
    GAP = 16, /* between columns, so that they do not share cache sets */
    MOST_VARIANTS = 64
};

typedef struct {
    const char *name;
    size_t a_width, b_width, out_width, floats_moved;
    kernel_loop *structs, *cglm, *columns;
    bale_status (*bale)(bale_batch batch, const kernel_data *d);
} kernel;

static bale_vectors columns_of(const float *first, size_t stride)
{
    return bale_vectors_f32(first, first + stride, first + 2 * stride);
}

static bale_status dot(bale_batch batch, const kernel_data *d)
{
    return bale_dot(batch, columns_of(d->a, d->stride), columns_of(d->b, d->stride), bale_f32(d->out));
}

static bale_status cross(bale_batch batch, const kernel_data *d)
{
    return bale_cross(batch, columns_of(d->a, d->stride), columns_of(d->b, d->stride), columns_of(d->out, d->stride));
}

static bale_status normalize(bale_batch batch, const kernel_data *d)
{
    return bale_normalize(batch, columns_of(d->a, d->stride), columns_of(d->out, d->stride));
}

static bale_status rotate(bale_batch batch, const kernel_data *d)
{
    const float(*m)[3] = d->matrix;
    const bale_frames by = {bale_same_vector(m[0][0], m[0][1], m[0][2]), bale_same_vector(m[1][0], m[1][1], m[1][2]),
                            bale_same_vector(m[2][0], m[2][1], m[2][2])};
    const bale_frames frames = {columns_of(d->out, d->stride), columns_of(d->out + 3 * d->stride, d->stride),
                                columns_of(d->out + 6 * d->stride, d->stride)};
    return bale_rotate(batch, frames, bale_as_frame(by), BALE_OWN_AXES);
}

static const kernel kernels[] = {
    {"dot", 3, 3, 1, 7, structs_dot, cglm_dot, columns_dot, dot},
    {"cross", 3, 3, 3, 9, structs_cross, cglm_cross, columns_cross, cross},
    {"normalize", 3, 0, 3, 6, structs_normalize, cglm_normalize, columns_normalize, normalize},
    {"rotate", 0, 0, 9, 18, structs_rotate, cglm_rotate, columns_rotate, rotate}};

typedef struct {
    const kernel *kernel;
    bool in_cache;
    kernel_loop *loop; /* or NULL for bale */
    bale_backend backend;
} variant;

/* One block serves every job. Its numbers are of ordinary size, and stay so. */
static float *memory(void)
{
    static float *block;
    const size_t count = (size_t)9 * (OUT_OF_CACHE_ROWS + GAP);
    if (!block && (block = aligned_alloc(64, count * sizeof *block)))
        for (size_t i = 0; i < count; i++)
            block[i] = 0.25F + (float)(i % 61) / 64;
    if (!block)
        fputs("out of memory\n", stderr);
    return block;
}

static void copy_half(const kernel_data *d)
{
    const size_t half = 9 * d->stride / 2;
    memcpy(d->a + half, d->a, half * sizeof(float));
}

static void refill(void)
{
    for (size_t i = 0; memory() && i < IN_CACHE_BYTES; i++)
        memory()[i] = 0.25F + (float)(i % 61) / 64;
}

static double run(const void *context)
{
    const variant *v = context;
    const kernel *k = v->kernel;
    const size_t fitting = IN_CACHE_BYTES / sizeof(float) / (k->a_width + k->b_width + k->out_width) / GAP * GAP;
    kernel_data d = {.a = memory(),
                     .count = v->in_cache ? fitting : OUT_OF_CACHE_ROWS,
                     .matrix = {{0.36F, 0.48F, -0.8F}, {-0.8F, 0.6F, 0}, {0.48F, 0.64F, 0.6F}}};
    if (!d.a)
        return 0;
    d.stride = d.count + GAP;
    d.b = d.a + k->a_width * d.stride;
    d.out = d.b + k->b_width * d.stride;
    const int calls = v->in_cache ? CALLS_IN_CACHE : 1;
    for (int call = 0; call < calls; call++) {
        if (v->loop) {
            v->loop(&d);
        } else if (k->bale((bale_batch){d.count, v->backend, 1}, &d) != BALE_OK) {
            fprintf(stderr, "%s\n", bale_message());
            return 0;
        }
    }
    if (v->in_cache)
        return (double)d.count * calls;
    return (double)d.count * (double)((v->loop == copy_half ? 9 : k->floats_moved) * sizeof(float));
}

static void add(const char *name, variant v)
{
    static variant variants[MOST_VARIANTS];
    static size_t count;
    char job[64];
    snprintf(job, sizeof job, "%s_%s", v.kernel->name, v.in_cache ? "in_cache" : "in_memory");
    variants[count] = v;
    bench_add(job, name, (bench_work){run, refill, &variants[count++]});
}

static void add_back_ends(const kernel *k, bool in_cache)
{
    for (bale_backend backend = BALE_BACKEND_PORTABLE + 1; bale_backend_name(backend); backend++)
        if (bale_backend_available(backend))
            add(bale_backend_name(backend), (variant){k, in_cache, NULL, backend});
}

void add_kernel_jobs(void)
{
    for (const kernel *k = kernels; k < kernels + sizeof kernels / sizeof *kernels; k++) {
        add("structs", (variant){k, true, k->structs, 0});
        add("cglm", (variant){k, true, k->cglm, 0});
        add("columns", (variant){k, true, k->columns, 0});
        add_back_ends(k, true);
        add("memcpy", (variant){k, false, copy_half, 0});
        add_back_ends(k, false);
    }
}
