/* What shows a fractal that is too large to store. For a picture an item is a pixel, and for a density a segment. */
#include "harness.h"
#include "jobs.h"

#include <stdio.h>

enum { SIDE = 1024, DEEP = 50, VOXELS = 256 };

typedef struct {
    const char *name, *model;
    int depth;
    bool is_zoomed, is_density;
} job;

static const job jobs[] = {{"picture_dragon", DATA_FOLDER "/dragon.l", DEEP, false, false},
                           {"picture_zoom", DATA_FOLDER "/dragon.l", DEEP, true, false},
                           {"picture_hilbert", DATA_FOLDER "/hilbert3d.l", 17, false, false},
                           {"density_dragon", DATA_FOLDER "/dragon.l", 28, false, true},
                           {"density_hilbert", DATA_FOLDER "/hilbert3d.l", 9, false, true},
                           {"density_tree", MODEL_FOLDER "/tree.l", 24, false, true}};

typedef struct {
    const job *job;
    int threads;
} variant;

static bale_status draw_picture(const bale_grammar *grammar, const bale_fractal_options *options, bool is_zoomed)
{
    const bale_export_options picture = {
        true, .width = SIDE, .threads = options->threads, .has_window = is_zoomed, {-25, 25, -25, 25}};
    bale_fractal *fractal = NULL;
    bale_status status = bale_fractal_create(grammar, options, &fractal);
    status = status == BALE_OK ? bale_fractal_export_png(fractal, OUTPUT_FOLDER, &picture) : status;
    bale_fractal_free(fractal);
    return status;
}

static double run(const void *context)
{
    const variant *v = context;
    bale_density_options options = bale_density_defaults();
    bale_density_result result = {.done = SIDE * SIDE};
    bale_grammar *grammar = NULL;
    bale_status status = bale_grammar_load(v->job->model, NULL, &grammar);
    options.grammar = grammar;
    options.voxels = VOXELS;
    options.fractal.depth = v->job->depth;
    options.fractal.threads = v->threads;
    if (status == BALE_OK)
        status = v->job->is_density ? bale_density_run(&options, &result)
                                    : draw_picture(grammar, &options.fractal, v->job->is_zoomed);
    if (status != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    bale_grammar_free(grammar);
    return status == BALE_OK ? result.done : 0;
}

void add_large_fractal_jobs(void)
{
    static variant variants[2 * sizeof jobs / sizeof *jobs];
    for (size_t i = 0; i < sizeof variants / sizeof *variants; i++) {
        variants[i] = (variant){&jobs[i / 2], i % 2 == 0};
        bench_add(jobs[i / 2].name, i % 2 ? "all_threads" : "one_thread",
                  (bench_work){run, remove_outputs, .context = &variants[i]});
    }
}
