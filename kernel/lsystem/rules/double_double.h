/* Placements in pairs of doubles. A rule's net turn is used again at every depth above it, so its error grows with the
 * segments. With 106 bits it is still below the last place of a double at 2^50 of them. */
#ifndef BALE_LSYSTEM_RULES_DOUBLE_DOUBLE_H
#define BALE_LSYSTEM_RULES_DOUBLE_DOUBLE_H

#include "lsystem/rules/summary.h"

typedef struct {
    double high, low;
} bale_double_double;

typedef struct {
    bale_placement high, low;
} bale_double_double_placement;

/* Of numerator / denominator degrees. Right angles are exact. */
void bale_double_double_sincos(double numerator, double denominator, bale_double_double *cosine,
                               bale_double_double *sine);

void bale_double_double_place(bale_double_double_placement *outer, const bale_placement *inner_high,
                              const bale_placement *inner_low);

/* Takes out the error of a turn that is a round angle but for it. Past 2^50 segments it would move a curve's far end.
 */
void bale_double_double_round_turn(bale_double_double_placement *placement);

#endif
