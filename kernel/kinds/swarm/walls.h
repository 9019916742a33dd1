/* The shapes of a swarm's walls, for its file and its pictures. */
#ifndef BALE_KINDS_SWARM_WALLS_H
#define BALE_KINDS_SWARM_WALLS_H

#include "store/walls.h"
#include "swarm/model.h"

/* With their periodic images, but for those of a mesh. Free them even if this fails. */
bale_status bale_list_wall_shapes(const bale_binding *binding, bale_wall_shapes *shapes);

/* In a file. */
double bale_size_of_walls(const bale_binding *binding);

#endif
