/* Swarms with no output. An item is a turtle-step, and the time includes compiling the model and making the turtles. */
#include "harness.h"
#include "jobs.h"

#include <bale/bale.h>
#include <stdio.h>

/* The slow engines get fewer turtles. Their rate does not depend on how many there are. */
enum { STEPS = 1000, MANY_TURTLES = 1 << 16, FEW_TURTLES = 1 << 10, MOST_VARIANTS = 64 };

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

typedef struct {
    const job *job;
    bale_backend backend;
    bale_precision precision;
    int threads;
} variant;

static double run_plain(const void *context)
{
    const job *j = context;
    return j->plain(FEW_TURTLES * j->crowd, STEPS);
}

static double run_bale(const void *context)
{
    const variant *v = context;
    bale_run_options options = bale_run_defaults();
    const bool slow = v->backend == BALE_BACKEND_REFERENCE || v->backend == BALE_BACKEND_PORTABLE;
    options.swarm.turtles = (int64_t)(slow ? FEW_TURTLES : MANY_TURTLES) * v->job->crowd;
    options.no_frames = true;
    options.swarm.steps = STEPS;
    options.swarm.backend = v->backend;
    options.swarm.precision = v->precision;
    options.swarm.threads = v->threads;
    bale_model *model = NULL;
    bale_result result = {0};
    if (bale_model_load(v->job->model, &model) != BALE_OK || bale_run(model, &options, &result) != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return (double)result.turtle_steps;
}

static void add_variant(variant v)
{
    static variant variants[MOST_VARIANTS];
    static size_t count;
    variants[count] = v;
    add_engine(v.job->name, v.backend, v.precision, v.threads,
               (bench_work){.run = run_bale, .context = &variants[count++]});
}

void add_swarm_jobs(void)
{
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        bench_add(j->name, "plain_c/f32", (bench_work){.run = run_plain, .context = j});
        add_variant((variant){j, BALE_BACKEND_REFERENCE, BALE_F64, 1});
        for (bale_backend backend = BALE_BACKEND_PORTABLE; bale_backend_name(backend); backend++)
            for (bale_precision precision = BALE_F32; precision <= BALE_F64; precision++)
                if (bale_backend_available(backend))
                    add_variant((variant){j, backend, precision, 1});
        add_variant((variant){j, BALE_BACKEND_AUTO, BALE_F32, 0});
    }
}
