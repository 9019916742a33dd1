/* Plants, drawn once to no file. The time includes reading the model. An item is a segment, for the signal a module
 * that a step reads, and for the saplings a sample. */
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
                           {"vessels", MODEL_FOLDER "/vessels.l", plain_vessels, 70, 19, false},
                           {"fir", MODEL_FOLDER "/fir.l", plain_fir, 80, 11, false},
                           {"leafy", MODEL_FOLDER "/leafy.l", plain_leafy, 14, 10, false},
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

enum { SAPLINGS = 4000, SLOW_SAPLINGS = 200 };

static double run_plain_saplings(const void *unused)
{
    (void)unused;
    return plain_saplings(SAPLINGS);
}

/* bale also spreads 256 points along each. */
static double run_saplings(const void *context)
{
    const engine *e = context;
    char backend[32];
    snprintf(backend, sizeof backend, "backend=%s", bale_backend_name(e->backend));
    const char *const settings[] = {"set=LEAST=0.1", "points=256", backend,
                                    e->precision == BALE_F32 ? "precision=f32" : "precision=f64", NULL};
    const bale_dataset_options options = {MODEL_FOLDER "/vessels.l", settings,
                                          e->backend == BALE_BACKEND_PORTABLE ? SLOW_SAPLINGS : SAPLINGS,
                                          .threads = e->threads};
    if (bale_dataset_run(&options, NULL) == BALE_OK)
        return (double)options.count;
    fprintf(stderr, "%s\n", bale_message());
    return 0;
}

void add_plant_jobs(void)
{
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        bench_add(j->name, "plain_c/f32", (bench_work){.run = run_plain, .context = j});
        add_engines(j->name, j, (bench_work){.run = run_bale, .prepare = count_modules});
    }
    bench_add("saplings", "plain_c/f32", (bench_work){.run = run_plain_saplings});
    add_back_ends("saplings", NULL, (bench_work){.run = run_saplings});
}
