#include "harness.h"
#include "jobs.h"

int main(int argc, char **argv)
{
    bench_describe("compiler", COMPILER);
    bench_describe("bale", bale_version());
    add_limit_jobs();
    add_fractal_jobs();
    add_plant_jobs();
    add_swarm_jobs();
    add_world_jobs();
    add_chaos_jobs();
    add_variation_jobs();
    add_kernel_jobs();
    add_function_jobs();
    add_support_jobs();
    add_fused_jobs();
    add_convex_jobs();
    add_output_jobs();
    add_sample_jobs();
    add_large_fractal_jobs();
    return bench_run_all(argc, argv);
}
