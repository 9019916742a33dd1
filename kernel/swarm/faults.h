/* What went wrong in a swarm that nonetheless finished, and the warnings of it. */
#ifndef BALE_SWARM_FAULTS_H
#define BALE_SWARM_FAULTS_H

#include "swarm/sweep.h"

typedef struct {
    double error;       /* as a share of the length of its moves, or 0 if none is known */
    uint64_t statement; /* that has it */
} bale_rounding;

/* What f32 does to the move that it rounds worst. This changes nothing in the swarm. */
bale_status bale_measure_rounding(const bale_swarm *swarm, bale_rounding *worst);

typedef struct {
    uint64_t poses_not_finite, vars_not_finite, capped_moves, left_flow;
    uint64_t var;                           /* the symbol of one that is not finite, counting from 1 */
    uint64_t left_out[BALE_MAX_STATISTICS]; /* the most at any frame */
    uint64_t running, strays;
    bale_rounding rounding;
} bale_faults;

void bale_note_last_sweep(bale_faults *faults, const bale_swarm *swarm, const bale_sweep *sweep);
void bale_note_frame(bale_faults *faults, const bale_frame *frame);
void bale_add_faults(bale_faults *faults, const bale_faults *other);

/* Of faults that have been loaded: whether the model has all that they name. */
bool bale_faults_fit(const bale_faults *faults, const bale_syntax *syntax);

/* The first is called before the swarm runs, and the others after. */
void bale_warn_of_counts(const bale_syntax *syntax, bale_precision precision, uint64_t last_id, uint64_t steps,
                         bale_warner warner);
void bale_warn_of_volumes(const bale_syntax *syntax, const bale_frame *last, bale_warner warner);
void bale_warn_of_faults(const bale_syntax *syntax, const bale_faults *faults, uint64_t turtles, bale_warner warner);

#endif
