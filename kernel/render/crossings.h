/* Branches of a figure that run into each other.
 *
 * Two segments cross if their surfaces come within a clearance, each being taken with round ends and the larger of its
 * radii. That does not count near a joint: close along one branch, or close to where two branches meet, or where the
 * way along the branches is itself so short. */
#ifndef BALE_RENDER_CROSSINGS_H
#define BALE_RENDER_CROSSINGS_H

#include "render/figure.h"

/* The segments that cross an earlier one, with a clearance of 0. */
bale_status bale_count_crossings(const bale_figure *figure, uint64_t *count);

/* Of two segments that cross, it removes the thinner, and all that grows from it. A figure with polygons needs its
 * index, and must have no triangles yet. */
bale_status bale_prune_crossings(bale_figure *figure, double clearance);

#endif
