/* Support queries in f32 on one thread. An item is a query, and preparing the hull is not timed. */
#include "harness.h"
#include "jobs.h"
#include "kernel_baselines.h"

#include <bale/bale.h>
#include <math.h>
#include <stdio.h>

enum { MOST_VERTICES = 100000, QUERIES = 1 << 14, VARIANTS = 8 };

/* Points spread evenly over the unit sphere, in a scrambled order, as structs and as columns. */
static float structs[MOST_VERTICES + QUERIES][3];
static float columns[3][MOST_VERTICES + QUERIES];

typedef struct {
    const char *name;
    size_t vertex_count, plain_queries;
    bale_shape *hull;
} job;

static job jobs[] = {{"support_64", 64, QUERIES, NULL}, {"support_100000", MOST_VERTICES, 64, NULL}};

typedef struct {
    const job *job;
    bale_backend backend;
} variant;

static void scatter_points(void)
{
    uint64_t random = 1;
    for (size_t i = 0; i < MOST_VERTICES + QUERIES; i++) {
        double unit[2];
        for (int k = 0; k < 2; k++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            unit[k] = (double)(random >> 11) * 0x1p-53;
        }
        const double z = 2 * unit[0] - 1;
        const double point[] = {sqrt(1 - z * z) * cos(2 * M_PI * unit[1]), sqrt(1 - z * z) * sin(2 * M_PI * unit[1]),
                                z};
        for (int k = 0; k < 3; k++)
            structs[i][k] = columns[k][i] = (float)point[k];
    }
}

static double run_plain(const void *context)
{
    const job *j = context;
    static int indices[QUERIES];
    plain_support(structs[0], j->vertex_count, structs[MOST_VERTICES], j->plain_queries, indices);
    return (double)j->plain_queries;
}

static double run_bale(const void *context)
{
    const variant *v = context;
    static int64_t indices[QUERIES];
    static float found[4][QUERIES];
    const bale_vectors directions =
        bale_vectors_f32(columns[0] + MOST_VERTICES, columns[1] + MOST_VERTICES, columns[2] + MOST_VERTICES);
    const bale_supports supports = {bale_vectors_f32(found[0], found[1], found[2]), bale_f32(found[3]), indices};
    if (bale_support((bale_batch){QUERIES, v->backend, 1}, v->job->hull, directions, supports) == BALE_OK)
        return QUERIES;
    fprintf(stderr, "%s\n", bale_message());
    return 0;
}

void add_support_jobs(void)
{
    static variant variants[VARIANTS];
    size_t count = 0;
    scatter_points();
    for (job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        if (bale_shape_hull(j->vertex_count, bale_vectors_f32(columns[0], columns[1], columns[2]), &j->hull) != BALE_OK)
            fprintf(stderr, "%s\n", bale_message());
        bench_add(j->name, "plain_scan", (bench_work){.run = run_plain, .context = j});
        for (bale_backend backend = BALE_BACKEND_PORTABLE + 1; bale_backend_name(backend); backend++) {
            variants[count] = (variant){j, backend};
            if (bale_backend_available(backend))
                bench_add(j->name, bale_backend_name(backend),
                          (bench_work){.run = run_bale, .context = &variants[count++]});
        }
    }
}
