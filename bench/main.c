#include "harness.h"
#include "jobs.h"

#include <stdio.h>

void add_engine(const char *job, bale_backend backend, bale_precision precision, int threads, bench_work work)
{
    char name[64];
    snprintf(name, sizeof name, "%s/%s%s", bale_backend_name(backend), bale_precision_name(precision),
             threads == 1 ? "" : "/all_threads");
    bench_add(job, name, work);
}

int main(int argc, char **argv)
{
    add_fractal_jobs();
    add_swarm_jobs();
    add_variation_jobs();
    add_kernel_jobs();
    add_support_jobs();
    add_output_jobs();
    return bench_run_all(argc, argv);
}
