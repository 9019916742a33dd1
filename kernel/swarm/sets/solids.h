/* What `inside`, `which` and `random_point` ask about. */
#ifndef BALE_SWARM_SETS_SOLIDS_H
#define BALE_SWARM_SETS_SOLIDS_H

#include "swarm/model.h"

/* Around the space that the walls keep turtles in. They need not have their sets yet. */
bale_bounds bale_bounds_within_walls(const bale_walls *walls);

/* For a solid that has its walls or its set: finds the boxes that its random points are tried in. */
bale_status bale_bound_solid(const bale_binding *binding, const bale_node *query, bale_solid *solid);

/* *first is as in bale_locate_in_set, or 0. */
bool bale_is_in_solid(const bale_walls *walls, const bale_solid *solid, const double point[3], size_t *first);

bale_status bale_draw_point(const bale_binding *binding, const bale_node *query, uint64_t key, double point[3]);

#endif
