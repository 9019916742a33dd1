/* Two hulls of 64 vertices on a sphere, in random poses of which about half overlap. An item is a pair. */
#include "jobs.h"

#include <ccd/ccd.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { VERTICES = 64, PAIRS = 1 << 13, POSE = 12 };

static double vertices[2][3][VERTICES];
static double poses[PAIRS][2][POSE]; /* a position, and three axes */
static float narrow_poses[PAIRS][2][POSE];
static bale_shape *hulls[2];
static bool overlaps[PAIRS]; /* as libccd finds them */

static void draw_direction(unsigned short random[3], double direction[3])
{
    const double longitude = 2 * M_PI * erand48(random);
    direction[2] = 2 * erand48(random) - 1;
    direction[0] = sqrt(1 - direction[2] * direction[2]) * cos(longitude);
    direction[1] = sqrt(1 - direction[2] * direction[2]) * sin(longitude);
}

static bale_poses poses_of(size_t shape, bale_precision precision)
{
    bale_vectors parts[4];
    for (size_t k = 0; k < 4; k++) {
        parts[k] = precision == BALE_F32 ? bale_xyz_f32(narrow_poses[0][shape] + 3 * k)
                                         : bale_xyz_f64(poses[0][shape] + 3 * k);
        parts[k].x.stride = parts[k].y.stride = parts[k].z.stride =
            precision == BALE_F32 ? sizeof *narrow_poses : sizeof *poses;
    }
    return (bale_poses){parts[0], {parts[1], parts[2], parts[3]}};
}

typedef struct {
    size_t shape;
    const double *pose;
} placed_hull;

/* A scan that the compiler vectorises, and a second for the vertex. */
static void support(const void *object, const ccd_vec3_t *direction, ccd_vec3_t *point)
{
    const double *pose = ((const placed_hull *)object)->pose;
    double(*v)[VERTICES] = vertices[((const placed_hull *)object)->shape];
    double own[3];
    for (size_t k = 0; k < 3; k++)
        own[k] =
            pose[3 + 3 * k] * direction->v[0] + pose[4 + 3 * k] * direction->v[1] + pose[5 + 3 * k] * direction->v[2];
    double heights[VERTICES];
    double top = -1e300;
    for (size_t i = 0; i < VERTICES; i++) {
        heights[i] = v[0][i] * own[0] + v[1][i] * own[1] + v[2][i] * own[2];
        top = heights[i] > top ? heights[i] : top;
    }
    int64_t best = 0;
    for (int64_t i = 0; i < VERTICES; i++)
        best |= heights[i] == top ? i : 0;
    for (size_t k = 0; k < 3; k++)
        point->v[k] =
            (ccd_real_t)(pose[k] + v[0][best] * pose[3 + k] + v[1][best] * pose[6 + k] + v[2][best] * pose[9 + k]);
}

static void centre(const void *object, ccd_vec3_t *point)
{
    for (size_t k = 0; k < 3; k++)
        point->v[k] = (ccd_real_t)((const placed_hull *)object)->pose[k];
}

static void toward_other(const void *a, const void *b, ccd_vec3_t *direction)
{
    for (size_t k = 0; k < 3; k++)
        direction->v[k] = (ccd_real_t)(((const placed_hull *)b)->pose[k] - ((const placed_hull *)a)->pose[k]);
}

typedef struct {
    int (*intersect)(const void *a, const void *b, const ccd_t *ccd);
} method;

static double run_libccd(const void *context)
{
    ccd_t ccd;
    CCD_INIT(&ccd);
    ccd.support1 = ccd.support2 = support;
    ccd.center1 = ccd.center2 = centre;
    ccd.first_dir = toward_other;
    ccd.max_iterations = 100;
    for (size_t i = 0; i < PAIRS; i++)
        overlaps[i] =
            ((const method *)context)->intersect(&(placed_hull){0, poses[i][0]}, &(placed_hull){1, poses[i][1]}, &ccd);
    return PAIRS;
}

static const method gjk = {ccdGJKIntersect};
static const method mpr = {ccdMPRIntersect};

static void make_pairs(const void *unused)
{
    (void)unused;
    unsigned short random[3] = {1, 2, 3};
    for (size_t shape = 0; shape < 2 && !hulls[shape]; shape++) {
        for (size_t i = 0; i < VERTICES; i++) {
            double vertex[3];
            draw_direction(random, vertex);
            for (size_t k = 0; k < 3; k++)
                vertices[shape][k][i] = vertex[k];
        }
        for (size_t i = 0; i < (size_t)3 * PAIRS; i++)
            draw_direction(random, poses[i / 3][shape] + 3 * (i % 3));
        const bale_poses all = poses_of(shape, BALE_F64);
        const bale_batch batch = {.count = PAIRS};
        if (bale_shape_hull(VERTICES, bale_vectors_f64(vertices[shape][0], vertices[shape][1], vertices[shape][2]),
                            &hulls[shape]) ||
            bale_scale(batch, all.position, bale_same(1.3), all.position) || bale_orthonormalize(batch, all.frame))
            fprintf(stderr, "%s\n", bale_message());
        for (size_t i = 0; i < (size_t)POSE * PAIRS; i++)
            narrow_poses[i / POSE][shape][i % POSE] = (float)poses[i / POSE][shape][i % POSE];
        run_libccd(&gjk);
    }
}

static double run_bale(const void *context)
{
    const engine *e = context;
    static double found[PAIRS];
    const bale_numbers column = {e->precision == BALE_F32 ? BALE_FLOATS : BALE_DOUBLES, .column = found};
    const bale_separations wanted =
        e->job ? (bale_separations){.distance = column} : (bale_separations){.overlap = column};
    if (bale_convex_distance((bale_batch){PAIRS, e->backend, e->threads}, hulls[0], poses_of(0, e->precision), hulls[1],
                             poses_of(1, e->precision), wanted) != BALE_OK) {
        fprintf(stderr, "%s\n", bale_message());
        return 0;
    }
    size_t disagreements = 0;
    for (size_t i = 0; e->precision == BALE_F64 && !e->job && i < PAIRS; i++)
        disagreements += found[i] != overlaps[i];
    if (disagreements > PAIRS / 1000)
        fprintf(stderr, "libccd disagrees on %zu pairs\n", disagreements);
    return disagreements > PAIRS / 1000 ? 0 : PAIRS;
}

void add_convex_jobs(void)
{
    bench_add("overlap", "libccd_gjk/f64", (bench_work){.run = run_libccd, .context = &gjk, .prepare = make_pairs});
    bench_add("overlap", "libccd_mpr/f64", (bench_work){.run = run_libccd, .context = &mpr, .prepare = make_pairs});
    add_back_ends("overlap", NULL, (bench_work){.run = run_bale, .prepare = make_pairs});
    add_back_ends("convex_distance", "distance", (bench_work){.run = run_bale, .prepare = make_pairs});
}
