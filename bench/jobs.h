/* The benchmarks. */
#ifndef BALE_BENCH_JOBS_H
#define BALE_BENCH_JOBS_H

#include "harness.h"

#include <bale/bale.h>

void add_limit_jobs(void);
void add_swarm_jobs(void);
void add_world_jobs(void);
void add_fractal_jobs(void);
void add_plant_jobs(void);
void add_chaos_jobs(void);
void add_variation_jobs(void);
void add_kernel_jobs(void);
void add_function_jobs(void);
void add_support_jobs(void);
void add_fused_jobs(void);
void add_convex_jobs(void);
void add_output_jobs(void);
void add_sample_jobs(void);
void add_large_fractal_jobs(void);

#define DATA_FOLDER MODEL_FOLDER "/../../data"
#define OUTPUT_FOLDER "bale_bench_output"

/* What a job has written in the current folder. */
void remove_outputs(void);

typedef struct {
    const void *job;
    bale_backend backend;
    bale_precision precision;
    int threads;
    bool is_interpreted;
} engine;

/* Adds a variant for each back end and precision, on one thread and on all, and the fastest on 2, 4, 8 and so on.
 * The work's context is the engine. */
void add_engines(const char *job_name, const void *job, bench_work work);

/* The same, but for the reference. */
void add_back_ends(const char *job_name, const void *job, bench_work work);

/* The models of the same names, as a competent programmer would write them in plain C. Each returns its turtle-steps.
 */
double plain_box(int turtles, int steps);
double plain_slab(int turtles, int steps);

/* The same for C that is written to vectorise, by precision and width. Each returns the model's mean `spread`. */
typedef enum { JOB_WALK, JOB_HELIX, JOB_TUMBLE, JOB_TRAP, JOB_LORENZ, JOB_GYRE, VECTOR_JOBS } vector_job;
typedef double vector_swarm(vector_job job, int turtles, int steps);
vector_swarm vector_swarm_32_256, vector_swarm_64_256, vector_swarm_32_512, vector_swarm_64_512;

/* In that order. The last two count only where there is AVX-512. */
extern const char *const vector_rival_names[4];
size_t count_vector_rivals(void);

/* The rival of fused.c. The arrays are x, v and B, each as three columns of that length, or with 0 interleaved. */
typedef void vector_push(void *const arrays[3], double dt, size_t count, size_t column_length);
vector_push vector_push_32_256, vector_push_64_256, vector_push_32_512, vector_push_64_512;

/* The rivals of worlds.c, which return the same. */
enum { FLOW_SIDE = 256 };
typedef double vector_tracers(const float *flow, int turtles, int steps);
vector_tracers vector_tracers_32_256, vector_tracers_64_256, vector_tracers_32_512, vector_tracers_64_512;
void prepare_embree(const bale_mesh *mesh);
double embree_diffusion(int turtles, int steps, float stride);

typedef struct {
    const char *axiom, *rules[4]; /* up to a NULL */
    float angle;
} lsystem;

extern const lsystem dragon;

bale_status compile_lsystem(const lsystem *system, bale_grammar **grammar);

/* Returns its segments. */
double plain_lsystem(const lsystem *system, int depth);

/* Only the walk of a string. */
double plain_string_walk(const char *string, float size);

/* The models of the same names. They return their segments, but the signal the modules that its steps read. */
double plain_tree(int depth);
double plain_weed(int depth);
double plain_vessels(int depth);
double plain_fir(int depth);
double plain_leafy(int depth);
double plain_signal(int depth);

/* So many small trees of vessels. Returns their count. */
double plain_saplings(int count);

/* For at most eight rows of 13 columns, whose weights add up to 1. Returns its points. */
double plain_chaos(const double *rows, int count, float (*points)[3], int point_count);

#endif
