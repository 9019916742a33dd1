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
bale_status bale_wall_from_ball(bale_wall *wall, const double centre[3], double radius, bale_precision precision);
bale_status bale_wall_shifted(bale_wall *wall, const bale_wall *from, const double shift[3], bale_precision precision);
void bale_wall_free(bale_wall *wall);
void bale_walls_free(bale_walls *walls);

bool bale_have_same_walls(const bale_walls *a, const bale_walls *b);

/* For other walls: the balls are about the mean of the points, and rounding comes last. */
void bale_fit_balls(bale_wall *wall, const double (*points)[3], size_t count, bale_precision precision);
bale_status bale_round_wall(bale_wall *wall, bale_precision precision);

/* These refuse what the precision cannot hold: a wall whose largest number has that size, and its smallest part. */
bale_status bale_check_wall_size(double size, double smallest, bale_precision precision);
bale_status bale_check_radius(double radius, double size, bale_precision precision);

/* When the model's walls are made: finds the box that wraps, and then adds the periodic images of each in turn. */
void bale_find_periodic_box(bale_walls *walls, bale_precision precision);
bale_status bale_add_images(bale_walls *walls, uint32_t index, bale_precision precision);

/* The images of a wall that reach into the box are those shifted by `first` to `last` periods. */
typedef struct {
    double first[3], last[3];
} bale_shift_range;

bale_status bale_find_shifts(const bale_wall *wall, const bale_periodic_box *box, bale_shift_range *shifts);
size_t bale_count_shifts(const bale_shift_range *shifts);
void bale_nth_shift(const bale_shift_range *shifts, const bale_periodic_box *box, size_t number, double shift[3]);
bool bale_walls_coincide(const bale_wall *a, const bale_wall *b);

/* When all are made: marks their sealed faces, and then refuses a flat box, unless it lies in a wall as flat. */
bale_status bale_seal_walls(bale_wall *walls, size_t count, bale_precision precision);
bale_status bale_check_thickness(const bale_wall *wall, bale_precision precision);

/* Last of all. */
bale_status bale_index_obstacles(bale_walls *walls, const bale_bounds *domain);

#endif
