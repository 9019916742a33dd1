/* An ensemble steps several small swarms of one model in the lanes of one. Its members may differ in their seeds and
 * parameters, and each gets the bits that it would alone. */
#ifndef BALE_SWARM_ENSEMBLE_H
#define BALE_SWARM_ENSEMBLE_H

#include "swarm/swarm.h"

enum { BALE_MOST_ENSEMBLE_TURTLES = 64 };

/* The joint swarm's ids number the turtles of all the members in turn, and the arrays are by those. */
struct bale_ensemble {
    bale_swarm *joint;
    bale_swarm *const *members;
    size_t count;
    bool values_differ;
    uint64_t ids[BALE_MOST_ENSEMBLE_TURTLES];  /* in their own swarms */
    uint64_t keys[BALE_MOST_ENSEMBLE_TURTLES]; /* the first of their runs, as in simd/stream.h */
    const double *values[BALE_MOST_ENSEMBLE_TURTLES];
};

/* For swarms that are all at one step. */
bool bale_can_share_lanes(bale_swarm *const *members, size_t count);

/* `options` are those of the first member. The ensemble must stay where it is. Free its joint swarm even if this fails.
 */
bale_status bale_ensemble_begin(bale_ensemble *ensemble, const bale_model *model, bale_swarm_options options,
                                bale_swarm *const *members, size_t count);

/* Brings the members to where the joint swarm is. */
void bale_ensemble_update_members(const bale_ensemble *ensemble);

#endif
