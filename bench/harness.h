/* Google Benchmark, for C. */
#ifndef BALE_BENCH_HARNESS_H
#define BALE_BENCH_HARNESS_H

#include <stdbool.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
    /* Does the work once, and returns how many items that was, or 0 if it failed and said why. */
    double (*run)(const void *context);
    /* Untimed, after each run. May be NULL. */
    void (*tidy)(void);
    const void *context;
    /* Untimed, before each run. May be NULL. */
    void (*prepare)(const void *context);
    /* One of hundreds, so it is given little time. */
    bool is_brief;
} bench_work;

/* Adds JOB/VARIANT. A job's first variant is its baseline, and the others report their rate as a `ratio` to its latest
 * run. report.py takes its own ratios, of medians. */
void bench_add(const char *job, const char *variant, bench_work work);

/* Adds to the context in the JSON. */
void bench_describe(const char *key, const char *value);

/* Returns an exit status. */
int bench_run_all(int argc, char **argv);

#ifdef __cplusplus
}
#endif

#endif
