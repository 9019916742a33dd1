/* A fused kernel on the caller's arrays, as columns and as rows of x, y and z. An item is a row. */
#include "jobs.h"

#include <stdio.h>
#include <stdlib.h>

#define DT 1e-6 /* so small that the speeds stay as they are */

enum { MOST_ROWS = 10000000, ROWS_PER_RUN = 1000000, GAP = 48 };

typedef struct {
    const char *name;
    size_t rows;
    bool is_interleaved;
} job;

static const job jobs[] = {{"push_1000", 1000, false},
                           {"push_xyz_1000", 1000, true},
                           {"push_1e7", MOST_ROWS, false},
                           {"push_xyz_1e7", MOST_ROWS, true}};

static bale_kernel *kernel;
static void *arrays[3];

/* Columns start on cache lines, which suits the rivals best, and do not compete for the same sets. */
static size_t length_of(const job *j) { return (j->rows + GAP) / 16 * 16; }

static size_t calls_of(const job *j) { return j->rows < ROWS_PER_RUN ? ROWS_PER_RUN / j->rows : 1; }

static void fill_arrays(const job *j, bale_precision precision)
{
    static char *memory;
    static size_t filled;
    const size_t length = 3 * length_of(j);
    const size_t size = precision == BALE_F32 ? sizeof(float) : sizeof(double);
    if (!memory && !(memory = aligned_alloc(64, (size_t)9 * (MOST_ROWS + GAP) * sizeof(double))))
        abort();
    for (size_t i = 0; filled != length + size && i < 3 * length; i++) {
        if (precision == BALE_F32)
            ((float *)memory)[i] = (float)(i % 7) - 2.5F;
        else
            ((double *)memory)[i] = (double)(i % 7) - 2.5;
    }
    filled = length + size;
    for (size_t k = 0; k < 3; k++)
        arrays[k] = memory + k * length * size;
}

static bale_status bind(const engine *e)
{
    const job *j = e->job;
    const size_t length = length_of(j);
    bale_argument arguments[4] = {[3] = bale_number_argument("dt", bale_same(DT))};
    for (size_t k = 0; k < 3; k++) {
        const float *f = arrays[k];
        const double *d = arrays[k];
        const bale_vectors layouts[2][2] = {{bale_vectors_f32(f, f + length, f + 2 * length), bale_xyz_f32(f)},
                                            {bale_vectors_f64(d, d + length, d + 2 * length), bale_xyz_f64(d)}};
        arguments[k] = bale_vector_argument((const char *[]){"x", "v", "B"}[k],
                                            layouts[e->precision == BALE_F64][j->is_interleaved]);
    }
    return bale_kernel_bind(kernel, (bale_batch){j->rows, e->backend, e->threads}, arguments, 4);
}

static void prepare(const void *context)
{
    const engine *e = context;
    fill_arrays(e->job, e->precision);
    if ((!kernel && bale_kernel_create("v += dt * cross(v, B); x += dt * v", "push", BALE_NATIVE_AUTO, &kernel)) ||
        bind(e))
        fprintf(stderr, "%s\n", bale_message());
}

static double run(const void *context)
{
    const job *j = ((const engine *)context)->job;
    for (size_t i = 0; i < calls_of(j); i++)
        if (bale_kernel_run(kernel) != BALE_OK)
            return 0;
    return (double)(calls_of(j) * j->rows);
}

/* As a caller must whose arrays or values change at every call. */
static double bind_and_run(const void *context)
{
    const job *j = ((const engine *)context)->job;
    for (size_t i = 0; i < calls_of(j); i++)
        if (bind(context) != BALE_OK || bale_kernel_run(kernel) != BALE_OK)
            return 0;
    return (double)(calls_of(j) * j->rows);
}

typedef struct {
    const job *job;
    vector_push *push;
    bale_precision precision;
} rival;

static void prepare_rival(const void *context)
{
    fill_arrays(((const rival *)context)->job, ((const rival *)context)->precision);
}

static double run_rival(const void *context)
{
    const rival *r = context;
    for (size_t i = 0; i < calls_of(r->job); i++)
        r->push(arrays, DT, r->job->rows, r->job->is_interleaved ? 0 : length_of(r->job));
    return (double)(calls_of(r->job) * r->job->rows);
}

void add_fused_jobs(void)
{
    static vector_push *const pushes[] = {vector_push_32_256, vector_push_64_256, vector_push_32_512,
                                          vector_push_64_512};
    static rival rivals[sizeof jobs / sizeof *jobs][4];
    for (size_t i = 0; i < sizeof jobs / sizeof *jobs; i++) {
        for (size_t k = 0; k < count_vector_rivals(); k++) {
            rivals[i][k] = (rival){&jobs[i], pushes[k], k % 2 ? BALE_F64 : BALE_F32};
            bench_add(jobs[i].name, vector_rival_names[k],
                      (bench_work){.run = run_rival, .context = &rivals[i][k], .prepare = prepare_rival});
        }
        add_back_ends(jobs[i].name, &jobs[i], (bench_work){.run = run, .prepare = prepare});
    }
    static const engine rebound = {jobs, BALE_BACKEND_AUTO, BALE_F64, .threads = 1};
    bench_add(jobs->name, "bound_each_time/f64",
              (bench_work){.run = bind_and_run, .context = &rebound, .prepare = prepare});
}
