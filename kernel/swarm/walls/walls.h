/* The stages in which a model's walls are made. */
#ifndef BALE_SWARM_WALLS_WALLS_H
#define BALE_SWARM_WALLS_WALLS_H

#include "geom/shape.h"
#include "lang/swarm/wall.h"

/* The order of a wall's `rounded` numbers. Each face has four. */
enum {
    BALE_WALL_CENTRE = 0,
    BALE_WALL_AXIS = 3,
    BALE_WALL_INNER_RADIUS = 6,
    BALE_WALL_OUTER_RADIUS,
    BALE_WALL_SIZE,
    BALE_WALL_FIRST_FACE
};

/* Free the wall even if these fail. */
bale_status bale_wall_from_box(bale_wall *wall, const double corners[2][3], bale_precision precision);
bale_status bale_wall_shifted(bale_wall *wall, const bale_wall *from, const double shift[3], bale_precision precision);
void bale_wall_free(bale_wall *wall);

/* When the model's walls are made: finds the box that wraps, and then adds the periodic images of each in turn. */
void bale_find_periodic_box(bale_walls *walls, bale_precision precision);
bale_status bale_add_images(bale_walls *walls, uint32_t index, bale_precision precision);

/* When all are made: marks their sealed faces, and then refuses a flat box, unless it lies in a wall as flat. */
bale_status bale_seal_walls(bale_wall *walls, size_t count, bale_precision precision);
bale_status bale_check_thickness(const bale_wall *wall, bale_precision precision);

#endif
