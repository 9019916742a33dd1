/* The scalar reference: it walks the syntax tree for one turtle at a time, in double, with libm.
 * It shares no arithmetic with the kernels, which are tested against it. */
#ifndef BALE_REFERENCE_REFERENCE_H
#define BALE_REFERENCE_REFERENCE_H

#include "model/syntax.h"

typedef struct {
    double part[3]; /* a number uses the first */
} bale_triple;

typedef struct {
    bale_triple position, heading, left, up;
} bale_pose;

typedef struct {
    /* The run. */
    const bale_syntax *syntax;
    const double *params; /* by slot */
    double timestep;
    uint64_t seed;
    bale_precision precision; /* decides only how random bits are shared out */
    /* The turtle. */
    uint64_t id;
    bale_pose pose;
    bool stopped;
    double travelled;
    double *vars; /* by slot */
    /* Where it is in the program. */
    int64_t step;
    uint64_t key, index; /* as in simd/stream.h */
    double *lets;
    bale_triple *results; /* by node */
} bale_reference;

/* Allocates for the run that the first members describe. Free it even if this fails. */
bale_status bale_reference_prepare(bale_reference *reference);
void bale_reference_free(bale_reference *reference);

/* Puts the turtle at the origin and runs step 0. */
void bale_reference_start(bale_reference *reference);

/* Runs steps from + 1 to `to`, and returns how many the turtle was live for. */
uint64_t bale_reference_step(bale_reference *reference, int64_t from, int64_t to);

bale_triple bale_reference_evaluate(const bale_reference *reference, bale_expression expression);

/* The numbers of a var or a let. */
double *bale_reference_variable(const bale_reference *reference, const bale_symbol *symbol);

#endif
