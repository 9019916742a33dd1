/* /walls: the shapes of a swarm's walls and obstacles, so that they can be seen beside its turtles. Each row starts
 * with the number of its wall, from 0. */
#ifndef BALE_STORE_WALLS_H
#define BALE_STORE_WALLS_H

#include "lang/swarm/wall.h"
#include "store/hdf5/h5.h"

typedef struct {
    double wall, body; /* a plane is a body with one face */
    double plane[4];
} bale_stored_face;

typedef struct {
    double wall;
    bale_round round;
} bale_stored_round;

typedef struct {
    bale_stored_face *faces;
    bale_stored_round *rounds;
    double (*vertices)[3];
    uint32_t (*triangles)[4];
    size_t face_count, round_count, vertex_count, triangle_count;
    bale_bounds domain; /* that they keep turtles in */
    bale_bounds extent; /* of those that have one */
} bale_wall_shapes;

void bale_put_walls(bale_h5 *h5, const bale_wall_shapes *shapes);
/* Fails if the file has none. Free them even then. */
void bale_get_walls(bale_h5 *h5, bale_wall_shapes *shapes);
void bale_wall_shapes_free(bale_wall_shapes *shapes);

#endif
