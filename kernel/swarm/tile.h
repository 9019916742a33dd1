/* Carries a tile of turtles between the swarm's columns and an engine. */
#ifndef BALE_SWARM_TILE_H
#define BALE_SWARM_TILE_H

#include "swarm/swarm.h"

/* Steps `from` + 1 to `to`, and the frames of a sweep that fall from `from` to `to`. */
typedef struct {
    int64_t from, to;
    const int64_t *frame_steps; /* of the whole sweep */
    size_t first_frame, end_frame;
    bool measures;
} bale_step_range;

/* These take up to a tile of slots. */
bale_status bale_tile_start(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count);
/* Adds the live turtle-steps to a sum. */
bale_status bale_tile_advance(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count,
                              const bale_step_range *step_range, uint64_t *turtle_steps);
void bale_tile_measure(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t step,
                       uint64_t *accumulator);
/* How many live turtles are on the wrong side of a wall. */
size_t bale_tile_count_strays(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count);

#endif
