/* What a wall, a stop or a statistic adds to a model. The baseline is the same model without it, on one thread. */
#include "harness.h"
#include "jobs.h"

#include <bale/bale.h>
#include <stdio.h>

#define WALK "lt uniform(-30, 30); ut uniform(-30, 30); fd 1"
#define HELIX "var a = uniform(1, 20); var b = uniform(1, 20); var s = uniform(0.5, 1.5)\nstep { lt a; roll b; fd s }\n"
#define BROWNIAN "step { move vec(normal(0, 1), normal(0, 1), normal(0, 1)) }\n"
#define FAR_BOX "wall box(vec(-1e4, -1e4, -1e4), vec(1e4, 1e4, 1e4)) bounce\n"
#define FAR_STOP "tally out = 0, 1, 1\nwall sphere(vec(0, 0, 0), 1e4) stop { add out, 0 }\n"
#define MORTAL "step { " WALK "; if step >= life { stop } }\n"

typedef struct {
    const char *job, *variant, *text;
} variation;

static const variation variations[] = {
    {"far_wall_walk", "none", "step { " WALK " }"},
    {"far_wall_walk", "bounce", FAR_BOX "step { " WALK " }"},
    {"far_wall_walk", "stop", FAR_STOP "step { " WALK " }"},
    {"far_wall_helix", "none", HELIX},
    {"far_wall_helix", "bounce", FAR_BOX HELIX},
    {"far_wall_helix", "stop", FAR_STOP HELIX},
    {"far_wall_brownian", "none", BROWNIAN},
    {"far_wall_brownian", "bounce", FAR_BOX BROWNIAN},
    {"far_wall_brownian", "stop", FAR_STOP BROWNIAN},
    {"lifetimes", "equal", "var life = 1000\n" MORTAL},
    {"lifetimes", "10_to_1000", "var life = 10 * 100 ^ uniform(0, 1)\n" MORTAL},
    {"statistics", "none", "every 1\nstep { " WALK " }"},
    {"statistics", "mean", "every 1\nmean msd = dot(pos, pos)\nstep { " WALK " }"},
    {"statistics", "histogram", "every 1\nhistogram x = pos.x, -100, 100, 200\nstep { " WALK " }"},
};

static double run_turtles(const variation *v, int64_t turtles)
{
    bale_run_options options = bale_run_defaults();
    options.swarm.turtles = turtles;
    options.swarm.native = BALE_NATIVE_ON;
    options.swarm.steps = 1000;
    options.swarm.threads = 1;
    options.swarm.precision = BALE_F32;
    options.no_frames = true;
    bale_model *model = NULL;
    bale_result result = {0};
    if (bale_model_compile(v->text, "variation", &model) != BALE_OK || bale_run(model, &options, &result) != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return (double)result.turtle_steps;
}

static void fill_cache(const void *context) { run_turtles(context, 1); }
static double run_variation(const void *context) { return run_turtles(context, 1 << 16); }

void add_variation_jobs(void)
{
    for (const variation *v = variations; v < variations + sizeof variations / sizeof *variations; v++)
        bench_add(v->job, v->variant, (bench_work){.run = run_variation, .context = v, .prepare = fill_cache});
}
