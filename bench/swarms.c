/* Swarms with no output. An item is a turtle-step, and the time includes compiling the model and making the turtles. */
#include "harness.h"
#include "jobs.h"

#include <bale/bale.h>
#include <stdio.h>

/* The slow engines get fewer turtles. Their rate does not depend on how many there are. */
enum { STEPS = 1000, MANY_TURTLES = 1 << 16, FEW_TURTLES = 1 << 10 };

typedef struct {
    const char *name, *model;
    double (*plain)(int turtles, int steps);
    int crowd; /* times as many turtles, where they do not last */
} job;

static const job jobs[] = {{"walk", MODEL_FOLDER "/walk.turtle", plain_walk, 1},
                           {"helix", MODEL_FOLDER "/helix.turtle", plain_helix, 1},
                           {"tumble", MODEL_FOLDER "/tumble.turtle", plain_tumble, 1},
                           {"box", MODEL_FOLDER "/box.turtle", plain_box, 1},
                           {"slab", MODEL_FOLDER "/slab.turtle", plain_slab, 16}};

static double run_plain(const void *context)
{
    const job *j = context;
    return j->plain(FEW_TURTLES * j->crowd, STEPS);
}

static double run_bale(const void *context)
{
    const engine *e = context;
    const job *j = e->job;
    bale_run_options options = bale_run_defaults();
    const bool slow = e->backend == BALE_BACKEND_REFERENCE || e->backend == BALE_BACKEND_PORTABLE;
    options.swarm.turtles = (int64_t)(slow ? FEW_TURTLES : MANY_TURTLES) * j->crowd;
    options.no_frames = true;
    options.swarm.steps = STEPS;
    options.swarm.backend = e->backend;
    options.swarm.precision = e->precision;
    options.swarm.threads = e->threads;
    bale_model *model = NULL;
    bale_result result = {0};
    if (bale_model_load(j->model, &model) != BALE_OK || bale_run(model, &options, &result) != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return (double)result.turtle_steps;
}

void add_swarm_jobs(void)
{
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        bench_add(j->name, "plain_c/f32", (bench_work){.run = run_plain, .context = j});
        add_engines(j->name, j, (bench_work){.run = run_bale});
    }
}
