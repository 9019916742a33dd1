/* What the C tests share. */
#ifndef BALE_TESTS_SUPPORT_H
#define BALE_TESTS_SUPPORT_H

#include "base/memory.h"

#include <bale/bale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* cmocka needs these first. */
#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_ok(call) require_ok((call), __FILE__, __LINE__)
#define assert_fails(call, status, words) require_failure((call), (status), (words), __FILE__, __LINE__)
void require_ok(bale_status status, const char *file, int line);
void require_failure(bale_status status, bale_status wanted, const char *words, const char *file, int line);

/* How many random cases to try: fewer where each takes twenty times as long. */
static inline uint64_t rounds(uint64_t usual)
{
    return getenv("BALE_SANITIZED") || getenv("BALE_EMULATED") ? usual / 12 : usual;
}

/* The setup and teardown of a group of tests that write files. */
int enter_scratch_folder(void **state);
int remove_scratch_folder(void **state);

/* Stands for the back ends that run here, from `first` on. */
#define EACH_BACKEND(backend, first) \
    for (bale_backend backend = available_from(first); (backend) != BALE_BACKEND_AUTO; \
         (backend) = available_from((backend) + 1))
#define EACH_PRECISION(precision) for (bale_precision precision = BALE_F32; (precision) <= BALE_F64; (precision)++)
bale_backend available_from(bale_backend first);

/* A swarm with its model. */
typedef struct {
    bale_model *model;
    bale_swarm *swarm;
} trial;

bale_swarm_options options_for(bale_backend backend, bale_precision precision, int64_t turtles);
trial trial_run(const char *text, bale_swarm_options options, int64_t steps);
void trial_free(trial t);

/* A field of every turtle. The caller frees it. */
double *trial_read(trial t, const char *field);

/* What it points to lasts until the next call. */
bale_statistic trial_statistic(trial t, size_t index);

/* For a model whose first two means are of its bounces and of being lost. Steps it until it has bounced so often in
 * all, fails if any turtle is lost, and returns the bounces. */
double trial_bounce(trial t, bale_swarm_options options, double wanted, const char *text);

/* Whether all their counts and exact sums are equal. */
bool same_statistics(trial a, trial b);

/* Compiles a model called "m", and makes a swarm of it. */
bale_status try_model(const char *text, bale_swarm_options options);

/* A fractal with its grammar. */
typedef struct {
    bale_grammar *grammar;
    bale_fractal *fractal;
} derived;

/* Compiles a grammar called "g", and makes its fractal. The caller frees *d, even if that fails. */
bale_status try_grammar(const char *text, bale_fractal_options options, derived *d);
void derived_free(derived d);

/* What a model must give after some steps: the numbers of a field, turtle after turtle. */
typedef struct {
    const char *model;
    int64_t turtles, steps;
    const char *field;
    double expected[12];
    bool exact;
} known_answer;

/* On every back end, the reference included, and in both precisions. */
void check_known_answers(const known_answer *answers, size_t count);

#endif
