/* The benchmarks. */
#ifndef BALE_BENCH_JOBS_H
#define BALE_BENCH_JOBS_H

void add_swarm_jobs(void);
void add_variation_jobs(void);
void add_kernel_jobs(void);
void add_support_jobs(void);
void add_output_job(void);

/* The models of the same names, as a competent programmer would write them in plain C. Each returns its turtle-steps.
 */
double plain_walk(int turtles, int steps);
double plain_helix(int turtles, int steps);
double plain_tumble(int turtles, int steps);
double plain_box(int turtles, int steps);
double plain_slab(int turtles, int steps);

#endif
