/* Whether f32 can make a swarm's moves. The engines do not check, since that would slow every move. The reference runs
 * a few steps of a few turtles, from their starts and from where they are, and works out what rounding does to each. */
#ifndef BALE_SWARM_ROUNDING_H
#define BALE_SWARM_ROUNDING_H

#include "swarm/swarm.h"

typedef struct {
    double error;       /* as a share of the length of its moves, or 0 if none is known */
    uint64_t statement; /* that has it */
} bale_rounding;

/* Of the move that fares worst. It changes nothing in the swarm. */
bale_status bale_measure_rounding(const bale_swarm *swarm, bale_rounding *worst);

#endif
