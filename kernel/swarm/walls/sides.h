/* Which side of a wall the turtles of one vector are on. For a surface that may be passed, a column remembers it, since
 * after a hit the position cannot tell. */
#ifndef BALE_SWARM_WALLS_SIDES_H
#define BALE_SWARM_WALLS_SIDES_H

#include "swarm/interpreter/lanes.h"
#include "swarm/walls/wall_geometry.h"

BALE_INLINE size_t side_column(const bale_wall *wall) { return BALE_COLUMN_VARS + (size_t)wall->rule.side; }

BALE_INLINE vreal image_number(const bale_wall *wall) { return v_broadcast((real)(int32_t)wall->image); }

/* 1 inside, -1 outside, and 0 if it is not known. */
BALE_INLINE vreal side_of(const bale_wall *wall, const real *lanes)
{
    if (wall->rule.action != BALE_PASS)
        return v_splat(wall->rule.keeps_in ? 1 : -1);
    const vreal kept = lanes_get(lanes, side_column(wall));
    if (!bale_has_images(wall))
        return kept;
    return v_select(v_equal(kept, image_number(wall)), v_splat(1), v_select(v_is_zero(kept), kept, v_splat(-1)));
}

BALE_INLINE void cross_surface(const bale_wall *wall, real *lanes, vmask where)
{
    const vmask was_inside = v_less(v_splat(0), side_of(wall, lanes));
    lanes_change(lanes, side_column(wall), where, v_select(was_inside, v_splat(-1), image_number(wall)));
}

BALE_INLINE void find_side(const bale_wall *walls, const bale_wall *wall, real *lanes, vmask where, const vleg *segment)
{
    vreal found = v_splat(-1);
    for (const bale_wall *image = &walls[wall->first_image]; image; image = bale_next_image(walls, image))
        found = v_select(v_less(v_splat(0), wall_side_of(image, segment->start, segment->direction)),
                         image_number(image), found);
    lanes_change(lanes, side_column(wall), where, found);
}

/* The depth in whichever of a wall and its images is nearest, and the number of that one. */
BALE_INLINE vreal depth_in_images(const bale_wall *walls, const bale_wall *first, vec3 point, vreal *number)
{
    vreal deepest = v_splat(-INFINITY);
    *number = v_splat(1);
    for (const bale_wall *image = first; image; image = bale_next_image(walls, image)) {
        const vreal depth = wall_depth(image, point);
        *number = v_select(v_less(deepest, depth), image_number(image), *number);
        deepest = v_max(depth, deepest);
    }
    return deepest;
}

/* A wrap keeps a turtle's side of a surface that repeats with the box. Of any other, the side must be found again. */
BALE_INLINE void carry_side(const bale_wall *walls, const bale_wall *first, real *lanes, vmask where, vec3 from,
                            vec3 to)
{
    if (first->lies_on_seam) {
        lanes_change(lanes, side_column(first), where, v_splat(0));
        return;
    }
    vreal number;
    const vreal before = depth_in_images(walls, first, from, &number);
    const vreal change = v_abs(depth_in_images(walls, first, to, &number) - before);
    const vmask repeats = v_less_equal(change, wall_rounding(first, from) + wall_rounding(first, to));
    const vreal kept = lanes_get(lanes, side_column(first));
    lanes_change(lanes, side_column(first), where,
                 v_select(repeats, v_select(v_less(v_splat(0), kept), number, kept), v_splat(0)));
}

#endif
