/* Fractals drawn to a sink that drops them, where an item is a segment, and into an array, where it is a byte. The time
 * includes reading the grammar and building the blocks. */
#include "harness.h"
#include "jobs.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARRAY_DEPTH = 26 };

const lsystem dragon = {"FX", {"X --> X+YF+", "Y --> -FX-Y"}, 90};
static const lsystem hilbert = {"X", {"X --> ^\\XF^\\XFX-F^//XFX&F+//XFX-F/X-/"}, 90};
static const lsystem bush = {"A", {"A --> [&FA]/////[&FA]///////[&FA]", "F --> S/////F", "S --> F"}, 22.5F};

typedef struct {
    const char *name;
    const lsystem *system;
    int plain_depth, depth; /* a string must fit in memory, and plain C only slows down as it grows */
} job;

static const job jobs[] = {{"dragon", &dragon, 22, 28}, {"hilbert", &hilbert, 7, 9}, {"bush", &bush, 13, 16}};

bale_status compile_lsystem(const lsystem *system, bale_grammar **grammar)
{
    const char *const *rules = system->rules;
    char text[256];
    snprintf(text, sizeof text, "angle: %g\naxiom: %s\n%s\n%s\n%s\n", (double)system->angle, system->axiom, rules[0],
             rules[1] ? rules[1] : "", rules[2] ? rules[2] : "");
    return bale_grammar_compile(text, "bench", NULL, grammar);
}

static bale_status drop(void *context, const bale_piece *piece)
{
    (void)context;
    (void)piece;
    return BALE_OK;
}

/* Returns the segments. */
static double draw(const lsystem *system, const bale_fractal_options *options, void *points)
{
    bale_grammar *grammar = NULL;
    bale_fractal *fractal = NULL;
    const bool done = compile_lsystem(system, &grammar) == BALE_OK &&
                      bale_fractal_create(grammar, options, &fractal) == BALE_OK &&
                      (points ? bale_fractal_fill(fractal, &(bale_drawing){.points = points})
                              : bale_fractal_draw(fractal, &(bale_fractal_sink){.take = drop})) == BALE_OK;
    if (!done)
        fprintf(stderr, "%s\n", bale_message());
    const double segments = done ? (double)bale_fractal_plan_of(fractal)->segments : 0;
    bale_fractal_free(fractal);
    bale_grammar_free(grammar);
    return segments;
}

static double run_plain(const void *context)
{
    const job *j = context;
    return plain_lsystem(j->system, j->plain_depth);
}

static double run_bale(const void *context)
{
    const engine *e = context;
    const job *j = e->job;
    const bool slow = e->backend == BALE_BACKEND_REFERENCE || e->backend == BALE_BACKEND_PORTABLE;
    bale_fractal_options options = bale_fractal_defaults();
    options.depth = slow ? j->plain_depth : j->depth;
    options.backend = e->backend;
    options.precision = e->precision;
    options.threads = e->threads;
    return draw(j->system, &options, NULL);
}

static const size_t array_bytes = (((size_t)1 << ARRAY_DEPTH) + 1) * 3 * sizeof(float);
static void *array;

/* Its pages are touched here, outside the time. */
static void prepare_array(const void *unused)
{
    (void)unused;
    if (!array && (array = malloc(array_bytes)))
        memset(array, 1, array_bytes);
}

static double set_array(const void *unused)
{
    (void)unused;
    return array && memset(array, 2, array_bytes) ? (double)array_bytes : 0;
}

static double fill_array(const void *unused)
{
    (void)unused;
    bale_fractal_options options = bale_fractal_defaults();
    options.depth = ARRAY_DEPTH;
    options.threads = 1;
    return array && draw(&dragon, &options, array) > 0 ? (double)array_bytes : 0;
}

void add_fractal_jobs(void)
{
    for (const job *j = jobs; j < jobs + sizeof jobs / sizeof *jobs; j++) {
        bench_add(j->name, "plain_c/f32", (bench_work){.run = run_plain, .context = j});
        add_engines(j->name, j, (bench_work){.run = run_bale});
    }
    bench_add("dragon_array", "memset", (bench_work){.run = set_array, .prepare = prepare_array});
    bench_add("dragon_array", "one_thread", (bench_work){.run = fill_array, .prepare = prepare_array});
}
