/* Works out, one at a time, the numbers that belong to no module: constants, settings and globals. */
#ifndef BALE_FRACTAL_EVALUATE_H
#define BALE_FRACTAL_EVALUATE_H

#include "fractal/system.h"

typedef struct {
    const bale_system *system;
    double *results; /* by node */
    const double *globals;
    uint64_t stream;
} bale_evaluator;

/* Nodes [first, end). */
void bale_evaluate(const bale_evaluator *e, uint32_t first, uint32_t end);

#endif
