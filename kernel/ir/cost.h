/* Rough costs, for choices that change only a run's speed. */
#ifndef BALE_IR_COST_H
#define BALE_IR_COST_H

#include "ir/instruction.h"

/* For one vector of turtles, in simple vector instructions. A draw's is its share of a block of random values. */
unsigned bale_cost_of(const bale_instruction *instruction);

enum { BALE_COST_OF_COPYING_LANE = 3, BALE_COST_OF_PACKING = 120 /* a tile, beyond its copies */ };

#endif
