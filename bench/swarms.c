/* Swarms with no output. An item is a turtle-step. The time includes reading the model and making the turtles, and
 * loading its native code from the cache. */
#include "harness.h"
#include "jobs.h"

#include <bale/bale.h>
#include <math.h>
#include <stdio.h>

/* The slow engines get fewer turtles. Their rate does not depend on how many there are. */
enum { STEPS = 500, MANY_TURTLES = 1 << 17, FEW_TURTLES = 1 << 11, RIVAL_TURTLES = 1 << 15 };

typedef struct {
    const char *name, *model;
    double (*plain)(int turtles, int steps); /* where vectorised C has not been written */
    int crowd;                               /* times as many turtles, where they do not last */
} job;

#define MODEL(name) name, MODEL_FOLDER "/" name ".turtle"
static const job jobs[] = {[JOB_WALK] = {MODEL("walk"), NULL, 1},
                           [JOB_HELIX] = {MODEL("helix"), NULL, 1},
                           [JOB_TUMBLE] = {MODEL("tumble"), NULL, 1},
                           [JOB_TRAP] = {MODEL("trap"), NULL, 1},
                           [JOB_LORENZ] = {MODEL("lorenz"), NULL, 1},
                           [JOB_GYRE] = {MODEL("gyre"), NULL, 1},
                           {MODEL("box"), plain_box, 1},
                           {MODEL("slab"), plain_slab, 8}};
enum { JOBS = sizeof jobs / sizeof *jobs };

typedef struct {
    vector_job job;
    vector_swarm *run;
} rival;

static double spreads[VECTOR_JOBS];

static void find_spread(const void *context)
{
    const vector_job which = ((const rival *)context)->job;
    bale_swarm_options options = bale_swarm_defaults();
    options.turtles = RIVAL_TURTLES;
    options.native = BALE_NATIVE_OFF;
    bale_model *model = NULL;
    bale_swarm *swarm = NULL;
    const bale_statistic *statistics = NULL;
    size_t count = 0;
    if (spreads[which] == 0 && bale_model_load(jobs[which].model, &model) == BALE_OK &&
        bale_swarm_create(model, &options, &swarm) == BALE_OK && bale_swarm_step(swarm, STEPS) == BALE_OK &&
        bale_swarm_statistics(swarm, &statistics, &count) == BALE_OK)
        spreads[which] = statistics->mean[0];
    bale_swarm_free(swarm);
    bale_model_free(model);
}

static double run_rival(const void *context)
{
    const rival *r = context;
    const double spread = r->run(r->job, RIVAL_TURTLES, STEPS);
    if (fabs(spread / spreads[r->job] - 1) < 0.05)
        return (double)RIVAL_TURTLES * STEPS;
    fprintf(stderr, "the rival's %s has a spread of %g, and the model's %g\n", jobs[r->job].name, spread,
            spreads[r->job]);
    return 0;
}

static double run_plain(const void *context)
{
    const job *j = context;
    return j->plain(FEW_TURTLES * j->crowd, STEPS);
}

static double run_turtles(const engine *e, int64_t turtles)
{
    const job *j = e->job;
    bale_run_options options = bale_run_defaults();
    options.no_frames = true;
    options.swarm.turtles = turtles;
    options.swarm.steps = STEPS;
    options.swarm.backend = e->backend;
    options.swarm.precision = e->precision;
    options.swarm.threads = e->threads;
    options.swarm.native = e->is_interpreted || e->backend == BALE_BACKEND_REFERENCE ? BALE_NATIVE_OFF : BALE_NATIVE_ON;
    bale_model *model = NULL;
    bale_result result = {0};
    if (bale_model_load(j->model, &model) != BALE_OK || bale_run(model, &options, &result) != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    bale_model_free(model);
    return (double)result.turtle_steps;
}

static void fill_cache(const void *context) { run_turtles(context, 1); }

static double run_bale(const void *context)
{
    const engine *e = context;
    const bool slow = e->backend == BALE_BACKEND_REFERENCE || e->backend == BALE_BACKEND_PORTABLE;
    return run_turtles(e, (int64_t)(slow ? FEW_TURTLES : MANY_TURTLES) * ((const job *)e->job)->crowd);
}

static void add_rivals(vector_job which)
{
    static vector_swarm *const builds[] = {vector_swarm_32_256, vector_swarm_64_256, vector_swarm_32_512,
                                           vector_swarm_64_512};
    static rival rivals[VECTOR_JOBS][4];
    for (size_t i = 0; i < count_vector_rivals(); i++) {
        rivals[which][i] = (rival){which, builds[i]};
        bench_add(jobs[which].name, vector_rival_names[i],
                  (bench_work){.run = run_rival, .context = &rivals[which][i], .prepare = find_spread});
    }
}

void add_swarm_jobs(void)
{
    static const char *const names[] = {"interpreter/f32/threads:1", "interpreter/f64/threads:1"};
    static engine interpreters[JOBS][2];
    for (size_t i = 0; i < JOBS; i++) {
        if (jobs[i].plain)
            bench_add(jobs[i].name, "plain_c/f32", (bench_work){.run = run_plain, .context = &jobs[i]});
        else
            add_rivals((vector_job)i);
        add_engines(jobs[i].name, &jobs[i], (bench_work){.run = run_bale, .prepare = fill_cache});
        for (size_t k = 0; k < 2; k++) {
            interpreters[i][k] = (engine){&jobs[i], BALE_BACKEND_AUTO, k ? BALE_F64 : BALE_F32, 1, true};
            bench_add(jobs[i].name, names[k], (bench_work){.run = run_bale, .context = &interpreters[i][k]});
        }
    }
}
