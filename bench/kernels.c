/* Batch functions in f32 on one thread. In cache an item is a row; out of it, a byte that is read or written. */
#include "harness.h"
#include "jobs.h"
#include "kernel_baselines.h"

#include <bale/bale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    ROWS_PER_RUN = 1 << 22,
    OUT_OF_CACHE_ROWS = 1 << 24,
    GAP = 16, /* between columns, so that they do not share cache sets */
    MOST_VARIANTS = 80
};

typedef struct {
    bale_batch batch;
    bale_vectors a, b;
    bale_frames out;
    bale_rotations rotation;
} arguments;

typedef enum { IN_L1, IN_L2, IN_MEMORY } place;

typedef struct {
    const char *name;
    size_t a_width, b_width, out_width, floats_moved;
    kernel_loop *structs, *cglm, *columns;
    bale_status (*bale)(const arguments *a);
} kernel;

static bale_vectors columns_of(const float *first, size_t stride)
{
    return bale_vectors_f32(first, first + stride, first + 2 * stride);
}

static bale_status dot(const arguments *a) { return bale_dot(a->batch, a->a, a->b, a->out.heading.x); }
static bale_status cross(const arguments *a) { return bale_cross(a->batch, a->a, a->b, a->out.heading); }
static bale_status normalize(const arguments *a) { return bale_normalize(a->batch, a->a, a->out.heading); }
static bale_status rotate(const arguments *a) { return bale_rotate(a->batch, a->out, a->rotation, BALE_OWN_AXES); }

static arguments arguments_for(const kernel_data *d, bale_backend backend)
{
    bale_numbers entries[9];
    for (size_t i = 0; i < 9; i++)
        entries[i] = bale_same(d->matrix[i % 3][i / 3]);
    return (arguments){{d->count, backend, 1},
                       columns_of(d->a, d->stride),
                       columns_of(d->b, d->stride),
                       {columns_of(d->out, d->stride), columns_of(d->out + 3 * d->stride, d->stride),
                        columns_of(d->out + 6 * d->stride, d->stride)},
                       bale_as_matrix(entries)};
}

static const kernel kernels[] = {
    {"dot", 3, 3, 1, 7, structs_dot, cglm_dot, columns_dot, dot},
    {"cross", 3, 3, 3, 9, structs_cross, cglm_cross, columns_cross, cross},
    {"normalize", 3, 0, 3, 6, structs_normalize, cglm_normalize, columns_normalize, normalize},
    {"rotate", 0, 0, 9, 18, structs_rotate, cglm_rotate, columns_rotate, rotate}};

typedef struct {
    const kernel *kernel;
    kernel_loop *loop; /* or NULL for bale */
    place place;
    bale_backend backend;
} variant;

static float ordinary(size_t i) { return 0.25F + (float)(i % 61) / 64; }

/* One block serves every job. Its numbers are of ordinary size, and stay so. */
static float *memory(void)
{
    static float *block;
    const size_t count = (size_t)9 * (OUT_OF_CACHE_ROWS + GAP);
    if (!block && (block = aligned_alloc(64, count * sizeof *block)))
        for (size_t i = 0; i < count; i++)
            block[i] = ordinary(i);
    if (!block)
        fputs("out of memory\n", stderr);
    return block;
}

static void copy_half(const kernel_data *d)
{
    const size_t half = 9 * d->stride / 2;
    memcpy(d->a + half, d->a, half * sizeof(float));
}

/* The columns together fill two thirds of the first-level cache, or a third of the second. */
static size_t floats_in(place where)
{
    static long sizes[2]; /* asking is slow in a virtual machine */
    if (!sizes[where])
        sizes[where] = sysconf(where == IN_L1 ? _SC_LEVEL1_DCACHE_SIZE : _SC_LEVEL2_CACHE_SIZE);
    const size_t known = sizes[where] > 0 ? (size_t)sizes[where] : 0;
    return (where == IN_L1 ? 2 * (known ? known : 32 << 10) : (known ? known : 512 << 10)) / 3 / sizeof(float);
}

static void refill(void)
{
    float *block = memory();
    for (size_t i = 0, count = 2 * floats_in(IN_L2); block && i < count; i++)
        block[i] = ordinary(i);
}

static double run(const void *context)
{
    const variant *v = context;
    const kernel *k = v->kernel;
    kernel_data d = {.a = memory(),
                     .count = OUT_OF_CACHE_ROWS,
                     .matrix = {{0.36F, 0.48F, -0.8F}, {-0.8F, 0.6F, 0}, {0.48F, 0.64F, 0.6F}}};
    if (!d.a)
        return 0;
    if (v->place != IN_MEMORY)
        d.count = floats_in(v->place) / (k->a_width + k->b_width + k->out_width) / GAP * GAP;
    d.stride = d.count + GAP;
    d.b = d.a + k->a_width * d.stride;
    d.out = d.b + k->b_width * d.stride;
    const arguments given = arguments_for(&d, v->backend);
    size_t rows = 0;
    for (; rows < ROWS_PER_RUN; rows += d.count) {
        if (v->loop) {
            v->loop(&d);
        } else if (k->bale(&given) != BALE_OK) {
            fprintf(stderr, "%s\n", bale_message());
            return 0;
        }
    }
    const size_t bytes_per_row = (v->loop == copy_half ? 9 : k->floats_moved) * sizeof(float);
    return (double)rows * (double)(v->place == IN_MEMORY ? bytes_per_row : 1);
}

static void add(const char *name, variant v)
{
    static const char *const places[] = {"in_l1", "in_l2", "in_memory"};
    static variant variants[MOST_VARIANTS];
    static size_t count;
    char job[64];
    snprintf(job, sizeof job, "%s_%s", v.kernel->name, places[v.place]);
    variants[count] = v;
    bench_add(job, name, (bench_work){.run = run, .tidy = refill, .context = &variants[count++]});
}

static void add_job(const kernel *k, place where)
{
    if (where == IN_MEMORY) {
        add("memcpy", (variant){k, copy_half, where, 0});
    } else {
        add("structs", (variant){k, k->structs, where, 0});
        add("cglm", (variant){k, k->cglm, where, 0});
        add("columns", (variant){k, k->columns, where, 0});
    }
    for (bale_backend backend = BALE_BACKEND_PORTABLE + 1; bale_backend_name(backend); backend++)
        if (bale_backend_available(backend))
            add(bale_backend_name(backend), (variant){k, NULL, where, backend});
}

void add_kernel_jobs(void)
{
    for (const kernel *k = kernels; k < kernels + sizeof kernels / sizeof *kernels; k++)
        for (place where = IN_L1; where <= IN_MEMORY; where++)
            add_job(k, where);
}
