/* A swarm's walls as a scene of polygons, with the field `wall`. */
#ifndef BALE_EXPORT_WALLS_H
#define BALE_EXPORT_WALLS_H

#include "export/scene.h"
#include "store/walls.h"

typedef struct {
    const bale_wall_shapes *shapes;
    bale_bounds box; /* to which planes and cylinders are cut */
} bale_wall_source;

/* Where the walls leave space open, the box reaches around them and the turtles, which may have no bounds. The scene
 * points to the source. */
bale_scene bale_scene_of_walls(const char *name, const bale_wall_shapes *shapes, const bale_bounds *turtles,
                               bale_wall_source *source);

#endif
