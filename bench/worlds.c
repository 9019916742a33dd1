/* Swarms in a user's data: tracers in a grid, and diffusion in a mesh. An item is a turtle-step. Neither side's time
 * includes making the data ready. */
#include "harness.h"
#include "jobs.h"
#include "sample_data.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { TURTLES = 1 << 16, TRACER_STEPS = 40, MESH_STEPS = 200, MESH_DETAIL = 112 /* for 100,352 triangles */ };

typedef struct {
    const char *name, *text;
    int steps;
    double stride;
    bale_model *model;
    double spread; /* the model's */
} world;

#define IN_MESH(stride) \
    "wall mesh(\"data\") bounce\nstart { goto random_point(sphere(vec(0, 0, 0), 0.999)) }\nvar first = pos\n" \
    "mean spread = distance(pos, first) ^ 2\nstep { move " #stride " * random_direction() }", \
        MESH_STEPS, stride

static world worlds[] = {
    {"tracers",
     "timestep 1\ngrid flow = \"data\"\nstart { goto random_point(box(vec(64, 64, 64), vec(192, 192, 192))) }\n"
     "var first = pos\nmean spread = distance(pos, first) ^ 2\nstep { advect flow }",
     .steps = TRACER_STEPS},
    {"mesh", IN_MESH(0.02), .model = NULL},
    {"mesh_long_steps", IN_MESH(0.3), .model = NULL}};

static float *flow; /* [z][y][x][3] */
static bale_mesh ball;

/* The ABC flow, in cells a step. */
static bale_status compile_tracers(world *w)
{
    const size_t count = (size_t)FLOW_SIDE * FLOW_SIDE * FLOW_SIDE;
    double *parts = calloc(3 * count, sizeof *parts);
    flow = calloc(3 * count, sizeof *flow);
    if (!parts || !flow)
        abort();
    double waves[FLOW_SIDE][2];
    for (size_t i = 0; i < FLOW_SIDE; i++) {
        waves[i][0] = 0.4 * sin(4 * M_PI * (double)i / FLOW_SIDE);
        waves[i][1] = 0.3 * cos(4 * M_PI * (double)i / FLOW_SIDE);
    }
    for (size_t i = 0; i < count; i++) {
        const size_t place[] = {i % FLOW_SIDE, i / FLOW_SIDE % FLOW_SIDE, i / FLOW_SIDE / FLOW_SIDE};
        for (size_t k = 0; k < 3; k++)
            parts[k * count + i] = flow[3 * i + k] =
                (float)(waves[place[(k + 2) % 3]][0] + waves[place[(k + 1) % 3]][1]);
    }
    const bale_grid grid = {
        3, {FLOW_SIDE, FLOW_SIDE, FLOW_SIDE}, .components = {parts, parts + count, parts + 2 * count}};
    const bale_status status =
        bale_model_compile_with(w->text, w->name, &(bale_model_data){"data", .grid = &grid}, 1, &w->model);
    free(parts);
    return status;
}

static void keep_spread(void *context, const bale_statistic *statistics, size_t count)
{
    ((world *)context)->spread = count > 0 ? *statistics->mean : NAN;
}

static double run_turtles(const engine *e, int64_t turtles)
{
    world *w = (world *)e->job;
    bale_run_options options = bale_run_defaults();
    options.no_frames = true;
    options.context = w;
    options.conclude = keep_spread;
    options.swarm.turtles = turtles;
    options.swarm.steps = w->steps;
    options.swarm.backend = e->backend;
    options.swarm.precision = e->precision;
    options.swarm.threads = e->threads;
    options.swarm.native = BALE_NATIVE_ON;
    bale_result result = {0};
    if (bale_run(w->model, &options, &result) != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    return (double)result.turtle_steps;
}

static void make_ready(const engine *e)
{
    world *w = (world *)e->job;
    if (w->stride > 0 && !ball.vertices)
        ball = ball_mesh(MESH_DETAIL, (const double[3]){0});
    if (!w->model && (w->stride > 0 ? bale_model_compile_with(w->text, w->name,
                                                              &(bale_model_data){"data", .mesh = &ball}, 1, &w->model)
                                    : compile_tracers(w)) != BALE_OK)
        fprintf(stderr, "%s\n", bale_message());
    run_turtles(e, TURTLES / 16);
}

static void prepare_bale(const void *context) { make_ready(context); }

static double run_bale(const void *context)
{
    const engine *e = context;
    return run_turtles(e, e->backend == BALE_BACKEND_PORTABLE ? TURTLES / 16 : TURTLES);
}

typedef struct {
    world *of;
    vector_tracers *trace; /* or NULL, for Embree */
} rival;

static void prepare_rival(const void *context)
{
    const rival *r = context;
    make_ready(&(engine){r->of, BALE_BACKEND_AUTO, BALE_F64, .threads = 1});
    if (!r->trace)
        prepare_embree(&ball);
}

static double run_rival(const void *context)
{
    const rival *r = context;
    const world *w = r->of;
    const double spread =
        r->trace ? r->trace(flow, TURTLES, w->steps) : embree_diffusion(TURTLES, w->steps, (float)w->stride);
    if (fabs(spread / w->spread - 1) < 0.05)
        return (double)TURTLES * w->steps;
    fprintf(stderr, "the rival's %s has a spread of %g, and the model's %g\n", w->name, spread, w->spread);
    return 0;
}

void add_world_jobs(void)
{
    static const rival tracers[] = {{worlds, vector_tracers_32_256},
                                    {worlds, vector_tracers_64_256},
                                    {worlds, vector_tracers_32_512},
                                    {worlds, vector_tracers_64_512}};
    static const rival in_meshes[] = {{worlds + 1, NULL}, {worlds + 2, NULL}};
    for (size_t i = 0; i < count_vector_rivals(); i++)
        bench_add(worlds->name, vector_rival_names[i],
                  (bench_work){.run = run_rival, .context = &tracers[i], .prepare = prepare_rival});
    for (size_t i = 0; i < sizeof worlds / sizeof *worlds; i++) {
        if (i > 0)
            bench_add(worlds[i].name, "embree/f32",
                      (bench_work){.run = run_rival, .context = &in_meshes[i - 1], .prepare = prepare_rival});
        add_back_ends(worlds[i].name, &worlds[i], (bench_work){.run = run_bale, .prepare = prepare_bale});
    }
}
