/* The reference's geometry of walls. It uses no index: every member of a set is tried. */
#ifndef BALE_REFERENCE_WALLS_H
#define BALE_REFERENCE_WALLS_H

#include "reference/geometry.h"

typedef struct {
    double distance;    /* infinite if there is no hit */
    bale_triple normal; /* facing the turtle */
    ptrdiff_t member;   /* of a set, from 1; negative if the hit leads out of a round one, or to a triangle's back */
} bale_reference_hit;

/* walls.c, for a single shape. The depth is positive inside. */
double bale_reference_depth(const bale_wall *wall, bale_triple point);
/* The size of the numbers that a depth comes from, of which a tolerance is a share. */
double bale_reference_scale(const bale_wall *wall, bale_triple point);
/* What is left of a vector without its part along a cylinder. */
bale_triple bale_reference_across(const bale_wall *wall, bale_triple a);
/* Where an endless ray first meets it. A point that is on the wrong side, and going further, hits at once. */
bale_reference_hit bale_reference_hit_wall(const bale_wall *wall, bale_triple point, bale_triple direction,
                                           bool inside);

/* sets.c. A sphere or a cylinder of a set, as a wall of its own. */
bale_wall bale_reference_member(const bale_wall *wall, size_t member);
/* Whether a set holds a point. *first is the first member that does, or of a mesh the first body whose bounds do. */
bool bale_reference_locate(const bale_set *set, bale_triple point, size_t *first);
bool bale_reference_is_past_set(const bale_wall *wall, bale_triple point, double margin);
/* How far an L-system's turtle goes before it first leaves a wall of any kind, if that is less than `length`. */
double bale_reference_way_within(const bale_wall *wall, bale_triple point, bale_triple direction, double length,
                                 double margin);
/* The rest are for the turtle's present move. */
bale_reference_hit bale_reference_hit_set(const bale_reference *reference, const bale_wall *wall);
double bale_reference_thickness(const bale_reference *reference, const bale_wall *wall);
/* Where members overlap, a turtle that leaves one may be in another. If so, this makes that its own. */
bool bale_reference_enters_other_member(const bale_reference *reference, const bale_wall *wall);
void bale_reference_wrap_member(const bale_reference *reference, const bale_wall *wall);

#endif
