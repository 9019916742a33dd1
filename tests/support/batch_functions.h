/* Every batch function that works row by row, behind one signature, with its meaning in long double. The
 * benchmarks use it too. */
#ifndef BALE_TESTS_BATCH_FUNCTIONS_H
#define BALE_TESTS_BATCH_FUNCTIONS_H

#include <bale/bale.h>
#include <stdbool.h>

enum { MOST_OPERANDS = 27 };

typedef struct {
    const char *name;
    /* n a number, a an angle, v a vector, u a unit vector, q a quaternion, f a frame. */
    const char *inputs;
    size_t output_count;
    bool in_place; /* the outputs are the first inputs */
    /* The manual's bound, in epsilons of the scale that `exact` returns. */
    double bound;
    bale_status (*call)(bale_batch batch, const bale_numbers *operands);
    long double (*exact)(const long double *in, long double *out);
} batch_function;

extern const batch_function batch_functions[];
extern const size_t batch_function_count;

size_t input_count_of(const char *inputs);

/* A seeded number in [lo, hi). */
double random_between(double lo, double hi);

/* One row of inputs, with vectors whose lengths lie between two powers of ten. */
void random_row(const char *inputs, double least_power, double most_power, double *row);

#endif
