/* The chaos game of five weighted maps, into an array that is far larger than the caches. An item is a point. */
#include "jobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAPS = 5, COLUMNS = 13, POINTS = 1 << 24, SHARE_OF_SLOW_ENGINES = 16 };

static double maps[MAPS][COLUMNS];
static void *cloud;

static void choose_maps(void)
{
    static const double weights[MAPS] = {0.1, 0.2, 0.25, 0.25, 0.2};
    unsigned short state[3] = {1};
    for (size_t i = 0; i < MAPS; i++)
        for (size_t k = 0; k < COLUMNS; k++)
            maps[i][k] = k + 1 < COLUMNS ? 0.8 * erand48(state) - 0.4 : weights[i];
}

/* Its pages are touched before the clock starts. */
static void make_cloud(const void *unused)
{
    (void)unused;
    const size_t size = sizeof(double[3]) * POINTS;
    cloud = cloud ? cloud : aligned_alloc(64, size);
    if (cloud)
        memset(cloud, 1, size);
}

static void free_cloud(void)
{
    free(cloud);
    cloud = NULL;
}

static double play_plainly(const void *unused)
{
    (void)unused;
    return cloud ? plain_chaos(maps[0], MAPS, cloud, POINTS) : 0;
}

static double play(const void *context)
{
    const engine *e = context;
    bale_swarm_options options = bale_swarm_defaults();
    options.turtles = e->backend <= BALE_BACKEND_PORTABLE ? POINTS / SHARE_OF_SLOW_ENGINES : POINTS;
    options.backend = e->backend;
    options.precision = e->precision;
    options.threads = e->threads;
    bale_ifs *ifs = NULL;
    const bool done =
        bale_ifs_create(maps[0], MAPS, 3, &ifs) == BALE_OK && bale_ifs_fill(ifs, &options, cloud) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", bale_message());
    bale_ifs_free(ifs);
    return done ? (double)options.turtles : 0;
}

void add_chaos_jobs(void)
{
    choose_maps();
    bench_add("chaos", "plain_c/f32", (bench_work){.run = play_plainly, .tidy = free_cloud, .prepare = make_cloud});
    add_engines("chaos", NULL, (bench_work){.run = play, .tidy = free_cloud, .prepare = make_cloud});
}
