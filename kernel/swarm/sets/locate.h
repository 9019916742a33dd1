/* Where one point lies among walls and sets. These work in double in either precision, with nothing from libm that
 * differs between machines. */
#ifndef BALE_SWARM_SETS_LOCATE_H
#define BALE_SWARM_SETS_LOCATE_H

#include "lang/swarm/wall.h"

/* Positive inside. */
double bale_depth_in_wall(const bale_wall *wall, const double point[3]);

/* Whether a set holds a point. *first is the first member that does, or of a mesh the first body whose bounds do. */
bool bale_locate_in_set(const bale_set *set, const double point[3], size_t *first);

/* Of those within a margin of a point, and other than `except`. BALE_NO_ITEM if there is none. */
uint32_t bale_deepest_member(const bale_set *set, const double point[3], double margin, uint32_t except, double *depth);
/* Of a member and its images. */
uint32_t bale_deepest_image(const bale_set *set, const double point[3], uint32_t member);

/* The side of a turtle that has just been put somewhere, as bale_wall_rule has it. */
double bale_find_side_of_set(const bale_wall *wall, const double point[3], const double direction[3], bool is_f32);

/* Whether a point is on the wrong side by more than a share of the size of the numbers; and the first such wall of
 * those in the index, or NULL. */
bool bale_is_past_wall(const bale_wall *wall, const double point[3], double tolerance);
const bale_wall *bale_indexed_wall_passed(const bale_walls *walls, const double point[3], double tolerance);

#endif
