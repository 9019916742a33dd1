/* L-systems that cannot be instanced, drawn once to no file. The time includes reading the model. An item is a segment,
 * or for the signal a module that a step reads. */
#include "harness.h"
#include "jobs.h"

#include <stdio.h>

typedef struct {
    const char *name, *path;
    double (*plain)(int depth);
    int depth, slow_depth;
    bool counts_modules;
} job;

static const job jobs[] = {{"tree", MODEL_FOLDER "/tree.l", plain_tree, 24, 19, false},
                           {"weed", MODEL_FOLDER "/weed.l", plain_weed, 12, 10, false},
                           {"signal", MODEL_FOLDER "/signal.l", plain_signal, 42, 36, true}};

static double run_plain(const void *context)
{
    const job *j = context;
    return j->plain(j->depth);
}

/* By depth, as the plain program counted them. */
static double modules_read[64];

static void count_modules(const void *unused)
{
    (void)unused;
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        if (j->counts_modules && modules_read[j->depth] == 0) {
            modules_read[j->depth] = j->plain(j->depth);
            modules_read[j->slow_depth] = j->plain(j->slow_depth);
        }
    }
}

static double run_bale(const void *context)
{
    const engine *e = context;
    const job *j = e->job;
    const bool slow = e->backend == BALE_BACKEND_REFERENCE || e->backend == BALE_BACKEND_PORTABLE;
    bale_fractal_run_options options = bale_fractal_run_defaults();
    options.fractal.depth = slow ? j->slow_depth : j->depth;
    options.fractal.backend = e->backend;
    options.fractal.precision = e->precision;
    options.fractal.threads = e->threads;
    bale_grammar *grammar = NULL;
    bale_fractal_result result;
    const bool done = bale_grammar_load(j->path, NULL, &grammar) == BALE_OK &&
                      bale_fractal_run(grammar, &options, &result) == BALE_OK;
    bale_grammar_free(grammar);
    if (!done) {
        fprintf(stderr, "%s\n", bale_message());
        return 0;
    }
    return j->counts_modules ? modules_read[options.fractal.depth] : (double)result.plan.segments;
}

void add_plant_jobs(void)
{
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        bench_add(j->name, "plain_c/f32", (bench_work){.run = run_plain, .context = j});
        add_engines(j->name, j, (bench_work){.run = run_bale, .prepare = count_modules});
    }
}
