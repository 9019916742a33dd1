/* Where moves meet a wall, one to a lane.
 *
 * Rounding leaves turtles a little on the wrong side of a surface. So no test asks whether a turtle will cross one, but
 * whether it ends on the wrong side and is still going the wrong way. One that is there already hits at once. So errors
 * cannot add up to a leak. */
#ifndef BALE_SWARM_WALLS_WALL_GEOMETRY_H
#define BALE_SWARM_WALLS_WALL_GEOMETRY_H

#include "geom/shape_operations.h"
#include "swarm/walls/walls.h"

/* With more faces than this, the balls are tried first. */
enum { FEW_FACES = 6 };

/* A straight piece of a move. */
typedef struct {
    vec3 start, direction, end;
    vreal length;
} vsegment;

typedef struct {
    vreal distance; /* infinite if there is none */
    /* The face that is hit, with the turtle above it. For a round wall only plane[3] is set, to the discriminant, which
     * is negative if the line misses the surface. */
    vreal plane[4];
    vreal member; /* of a set, from 1; negative if the hit leads out of a round one, or to a triangle's back */
} vhit;

/* A sphere or a cylinder, which may differ between lanes. */
typedef struct {
    vec3 centre, axis;
    vreal radius;
    bool has_axis;
} vround;

BALE_INLINE vreal wall_number(const bale_wall *wall, size_t index)
{
    return v_broadcast(((const real *)wall->rounded)[index]);
}

BALE_INLINE vec3 wall_vector(const bale_wall *wall, size_t index)
{
    return (vec3){wall_number(wall, index), wall_number(wall, index + 1), wall_number(wall, index + 2)};
}

BALE_INLINE void wall_face(const bale_wall *wall, size_t face, vreal *plane)
{
    vec3_to(plane, wall_vector(wall, BALE_WALL_FIRST_FACE + 4 * face));
    plane[3] = wall_number(wall, BALE_WALL_FIRST_FACE + 4 * face + 3);
}

BALE_INLINE vreal box_low(const bale_wall *wall, size_t axis)
{
    return wall_number(wall, BALE_WALL_FIRST_FACE + 8 * axis + 3);
}

BALE_INLINE vreal box_high(const bale_wall *wall, size_t axis)
{
    return -wall_number(wall, BALE_WALL_FIRST_FACE + 8 * axis + 7);
}

/* For a wall with faces, the ball around it. */
BALE_INLINE vround round_of(const bale_wall *wall)
{
    return (vround){wall_vector(wall, BALE_WALL_CENTRE), wall_vector(wall, BALE_WALL_AXIS),
                    wall_number(wall, BALE_WALL_OUTER_RADIUS), wall->kind == BALE_WALL_CYLINDER};
}

/* What is left of a vector without its part along a cylinder. */
BALE_INLINE vec3 round_across(const vround *round, vec3 a)
{
    return round->has_axis ? vec3_fma(-vec3_dot(a, round->axis), round->axis, a) : a;
}

BALE_INLINE vec3 round_offset(const vround *round, vec3 point)
{
    return round_across(round, vec3_subtract(point, round->centre));
}

BALE_INLINE vreal round_depth(const vround *round, vec3 point)
{
    const vec3 offset = round_offset(round, point);
    return round->radius - v_sqrt(vec3_dot(offset, offset));
}

BALE_INLINE vec3 wall_offset(const bale_wall *wall, vec3 point)
{
    const vround round = round_of(wall);
    return round_offset(&round, point);
}

BALE_INLINE vmask wall_is_within(const bale_wall *wall, vec3 point, vreal radius)
{
    const vec3 offset = wall_offset(wall, point);
    return v_less(vec3_dot(offset, offset), radius * radius);
}

/* Positive inside. Its size is the distance to the surface, or less outside an edge. */
BALE_INLINE vreal wall_depth(const bale_wall *wall, vec3 p)
{
    if (wall->kind == BALE_WALL_BOX)
        return v_min(v_min(v_min(p.x - box_low(wall, 0), box_high(wall, 0) - p.x),
                           v_min(p.y - box_low(wall, 1), box_high(wall, 1) - p.y)),
                     v_min(p.z - box_low(wall, 2), box_high(wall, 2) - p.z));
    if (bale_is_round(wall)) {
        const vround round = round_of(wall);
        return round_depth(&round, p);
    }
    vreal depth = v_splat(INFINITY);
    for (size_t face = 0; face < wall->face_count; face++) {
        vreal plane[4];
        wall_face(wall, face, plane);
        depth = v_min(depth, plane_distance(plane, p));
    }
    return depth;
}

/* A generous bound on the error of a depth. */
BALE_INLINE vreal wall_rounding(const bale_wall *wall, vec3 point)
{
    return v_splat(BALE_WALL_TOLERANCE(BALE_REAL_BITS == 32)) *
           (vec3_largest(point) + wall_number(wall, BALE_WALL_SIZE));
}

/* How near a segment must come to walls of that size for any test to find a hit, with room to spare. */
BALE_INLINE vreal search_margin(double size, const vsegment *segment)
{
    return v_splat(6 * BALE_WALL_TOLERANCE(BALE_REAL_BITS == 32)) * (vec3_largest(segment->start) + v_splat(size));
}

/* The depth into the side that a turtle belongs on. */
BALE_INLINE vreal wall_gap(const bale_wall *wall, vec3 point, vreal side)
{
    const vreal depth = wall_depth(wall, point);
    return v_select(v_is_zero(side), v_abs(depth), side * depth);
}

BALE_INLINE vreal v_sign_of(vreal x) { return v_from_bits((v_bits(x) & v_sign_bit()) | v_bits(v_splat(1))); }

/* A cheap test that every hit passes. It needs no direction, and the length may be an overestimate. */
BALE_INLINE vmask wall_is_near(const bale_wall *wall, const vsegment *segment, vreal side)
{
    const vreal reach = segment->length * v_splat(1.001);
    if (wall->rule.action == BALE_PASS) { /* an unknown side must be found while the place still shows it */
        const vreal margin = v_splat(2) * wall_rounding(wall, segment->start);
        if (wall->face_count != 1)
            return v_less_equal(wall_gap(wall, segment->start, side),
                                reach + v_select(v_is_zero(side), margin, v_splat(0)));
        vreal plane[4];
        wall_face(wall, 0, plane);
        const vreal first = plane_distance(plane, segment->start);
        const vreal last = plane_distance(plane, segment->end);
        const vreal gap = v_select(v_is_zero(side), v_min(v_abs(first), v_sign_of(first) * last), side * last);
        return v_less_equal(gap, v_fma(v_splat(0x1p-16), reach, margin));
    }
    const bool keeps_in = wall->rule.keeps_in;
    vmask near = v_every_lane();
    if (bale_is_round(wall) || wall->face_count > FEW_FACES) {
        const vreal outer = v_fma(wall_number(wall, BALE_WALL_OUTER_RADIUS), v_splat(1.001), reach);
        near = keeps_in ? v_not(wall_is_within(wall, segment->end, wall_number(wall, BALE_WALL_INNER_RADIUS)))
                        : wall_is_within(wall, segment->start, outer);
        if (bale_is_round(wall) || !v_lanes(near))
            return near;
    }
    return v_and(near, keeps_in ? v_less_equal(wall_depth(wall, segment->end), v_splat(0))
                                : v_less_equal(-reach, wall_depth(wall, segment->start)));
}

/* Member by member, or GCC would clear it with a slow string instruction. */
BALE_INLINE void hit_clear(vhit *hit)
{
    hit->distance = v_splat(INFINITY);
    hit->plane[0] = hit->plane[1] = hit->plane[2] = hit->plane[3] = hit->member = v_splat(0);
}

BALE_INLINE void hit_take(vhit *hit, vmask where, vreal distance, const vreal *plane)
{
    hit->distance = v_select(where, distance, hit->distance);
    BALE_UNROLL
    for (size_t k = 0; k < 4; k++)
        hit->plane[k] = v_select(where, plane[k], hit->plane[k]);
}

BALE_INLINE vreal v_within(vreal x, vreal most) { return v_min(v_max(x, v_splat(0)), most); }

BALE_INLINE vhit faces_hit_from_inside(const bale_wall *wall, const vsegment *segment, vmask wanted)
{
    vhit hit = {.distance = v_splat(INFINITY)};
    for (size_t face = 0; face < wall->face_count; face++) {
        vreal plane[4];
        wall_face(wall, face, plane);
        const vreal last = plane_distance(plane, segment->end);
        /* A box that wraps is half open, so that a point on its surface has one place. */
        const bool may_touch = wall->rule.action == BALE_WRAP && face % 2 == 0;
        const vmask beyond = v_and(wanted, may_touch ? v_is_negative(last) : v_less_equal(last, v_splat(0)));
        if (!v_lanes(beyond))
            continue;
        const vreal rate = vec3_dot(vec3_from(plane), segment->direction);
        const vreal distance = v_within(plane_distance(plane, segment->start) / -rate, segment->length);
        hit_take(&hit, v_and(v_and(beyond, v_is_negative(rate)), v_less(distance, hit.distance)), distance, plane);
    }
    return hit;
}

/* A move may slide along a face, unless that is sealed. A turtle that is inside hits its nearest face. */
BALE_INLINE vhit faces_hit_from_outside(const bale_wall *wall, const vsegment *segment)
{
    const vreal zero = v_splat(0);
    vhit entry = {.distance = v_splat(-INFINITY)};
    vhit nearest = {.distance = v_splat(INFINITY)};
    vreal exit = v_splat(INFINITY);
    for (size_t face = 0; face < wall->face_count; face++) {
        vreal plane[4];
        wall_face(wall, face, plane);
        const vreal height = plane_distance(plane, segment->start);
        const vreal rate = vec3_dot(vec3_from(plane), segment->direction);
        const vreal distance = height / -rate;
        hit_take(&entry, v_and(v_less(zero, rate), v_less(entry.distance, distance)), distance, plane);
        /* A sealed face that a turtle is sliding along might as well not be there. */
        const vmask counts = wall->sealed[face] ? v_not(v_and(v_is_zero(rate), v_is_zero(height))) : v_every_lane();
        hit_take(&nearest, v_and(counts, v_less(height, nearest.distance)), height, plane);
        exit = v_select(v_is_negative(rate), v_min(distance, exit), exit);
        exit = v_select(v_and(counts, v_and(v_is_zero(rate), v_less_equal(height, zero))), v_splat(-INFINITY), exit);
    }
    hit_take(&entry, v_less(zero, nearest.distance), zero, nearest.plane);
    const vmask enters =
        v_and(v_less(zero, vec3_dot(vec3_from(entry.plane), segment->direction)),
              v_and(v_less(zero, exit), v_between(zero, entry.distance, v_min(exit, segment->length))));
    return (vhit){v_select(enters, entry.distance, v_splat(INFINITY)),
                  .plane = {-entry.plane[0], -entry.plane[1], -entry.plane[2], -entry.plane[3]}};
}

/* Those two for a plane, which they can share all the work of. */
BALE_INLINE vhit plane_hit(const bale_wall *wall, const vsegment *segment, vmask inside)
{
    const vreal zero = v_splat(0);
    vhit hit;
    hit.member = zero;
    wall_face(wall, 0, hit.plane);
    const vreal height = plane_distance(hit.plane, segment->start);
    const vreal rate = vec3_dot(vec3_from(hit.plane), segment->direction);
    const vreal distance = height / -rate;
    const vreal entry = v_select(v_less(zero, height), zero, distance);
    const vmask leaves = v_and(v_less_equal(plane_distance(hit.plane, segment->end), zero), v_is_negative(rate));
    const vmask enters = v_and(v_less(zero, rate), v_between(zero, entry, segment->length));
    hit.distance = v_select(inside, v_select(leaves, v_within(distance, segment->length), v_splat(INFINITY)),
                            v_select(enters, entry, v_splat(INFINITY)));
    BALE_UNROLL
    for (size_t k = 0; k < 4; k++)
        hit.plane[k] = v_select(inside, hit.plane[k], -hit.plane[k]);
    return hit;
}

/* The roots of a t^2 + 2 b t + c, in the forms that do not cancel. The discriminant comes from the line's nearest
 * point to the centre, which stays accurate from far away. */
BALE_INLINE vhit round_hit(const vround *round, const vsegment *segment, vmask inside)
{
    const vreal zero = v_splat(0);
    const vreal radius = round->radius;
    const vec3 offset = round_offset(round, segment->start);
    const vec3 direction = round_across(round, segment->direction);
    const vreal a = vec3_dot(direction, direction);
    const vreal b = vec3_dot(offset, direction);
    const vreal c = v_fnma(radius, radius, vec3_dot(offset, offset));
    vreal to_nearest = -b;
    if (round->has_axis)
        to_nearest /= a;
    const vec3 nearest = vec3_fma(to_nearest, direction, offset);
    const vreal discriminant = a * v_fms(radius, radius, vec3_dot(nearest, nearest));
    const vreal sum = v_abs(b) + v_sqrt(v_max(discriminant, zero));
    const vmask approaching = v_is_negative(b);
    const vmask far_side = v_and(inside, approaching);
    const vreal distance = v_select(far_side, sum, v_select(inside, -c, c)) / v_select(far_side, a, sum);

    const vec3 last = round_offset(round, segment->end);
    const vmask leaves =
        v_and(v_less_equal(radius * radius, vec3_dot(last, last)), v_less(zero, vec3_dot(last, direction)));
    const vmask enters = v_and(v_and(approaching, v_less(zero, discriminant)), v_less_equal(distance, segment->length));
    const vmask hits = v_or(v_and(inside, leaves), v_and(v_not(inside), enters));
    return (vhit){v_select(hits, v_within(distance, segment->length), v_splat(INFINITY)), .plane[3] = discriminant};
}

/* For the lanes that are wanted, whose sides are known. */
BALE_INLINE vhit wall_hit(const bale_wall *wall, const vsegment *segment, vreal side, vmask wanted)
{
    const vmask inside = v_less(v_splat(0), side);
    if (bale_is_round(wall)) {
        const vround round = round_of(wall);
        return round_hit(&round, segment, inside);
    }
    if (wall->face_count == 1)
        return plane_hit(wall, segment, inside);
    vhit hit = {.distance = v_splat(INFINITY)};
    if (v_lanes(v_and(wanted, inside)))
        hit = faces_hit_from_inside(wall, segment, wanted);
    if (v_lanes(v_and(wanted, v_not(inside)))) {
        const vhit outer = faces_hit_from_outside(wall, segment);
        hit_take(&hit, v_not(inside), outer.distance, outer.plane);
    }
    return hit;
}

/* Rounding can carry a move that is nearly parallel to a surface across it, a little further each time, although it
 * leads the right way. So an end that has slipped over is put back on the surface. */
BALE_INLINE vec3 wall_clamp_end(const bale_wall *wall, const vsegment *segment, vreal side, vmask wanted)
{
    const vreal depth = wall_depth(wall, segment->end);
    vmask slipped = v_and(wanted, v_is_negative(side * depth));
    if (!v_lanes(slipped))
        return segment->end;
    slipped =
        v_and(slipped, v_less_equal(-wall_rounding(wall, segment->start), side * wall_depth(wall, segment->start)));
    vec3 outward = vec3_normalize(wall_offset(wall, segment->end));
    for (size_t face = 0; face < wall->face_count; face++) {
        vreal plane[4];
        wall_face(wall, face, plane);
        outward = vec3_select(v_equal(plane_distance(plane, segment->end), depth),
                              vec3_scale(v_splat(-1), vec3_from(plane)), outward);
    }
    return vec3_select(slipped, vec3_fma(depth, outward, segment->end), segment->end);
}

/* The same for a member of a set. */
BALE_INLINE vec3 round_clamp_end(const bale_wall *wall, const vround *round, const vsegment *segment, vreal side,
                                 vmask wanted)
{
    const vreal depth = round_depth(round, segment->end);
    vmask slipped = v_and(wanted, v_is_negative(side * depth));
    if (!v_lanes(slipped))
        return segment->end;
    slipped =
        v_and(slipped, v_less_equal(-wall_rounding(wall, segment->start), side * round_depth(round, segment->start)));
    return vec3_select(slipped, vec3_fma(depth, vec3_normalize(round_offset(round, segment->end)), segment->end),
                       segment->end);
}

/* On the surface, the side is the one that the turtle is going to. */
BALE_INLINE vreal wall_side_of(const bale_wall *wall, vec3 point, vec3 direction)
{
    vreal depth = wall_depth(wall, point);
    vreal inward = v_splat(INFINITY);
    if (bale_is_round(wall))
        inward = -vec3_dot(wall_offset(wall, point), direction);
    for (size_t face = 0; face < wall->face_count; face++) {
        vreal plane[4];
        wall_face(wall, face, plane);
        const vreal rate = vec3_dot(vec3_from(plane), direction);
        inward = v_select(v_less_equal(plane_distance(plane, point), wall_rounding(wall, point)), v_min(rate, inward),
                          inward);
    }
    depth = v_select(v_less_equal(v_abs(depth), wall_rounding(wall, point)), inward, depth);
    return v_select(v_less(v_splat(0), depth), v_splat(1), v_splat(-1));
}

/* These put a point that has been moved to a hit exactly on the surface, and return the normal that faces the turtle.
 */
BALE_INLINE vec3 face_project_hit(const vhit *hit, vec3 *point)
{
    const vec3 normal = vec3_from(hit->plane);
    *point =
        vec3_select(v_is_zero(hit->distance), *point, vec3_fma(-plane_distance(hit->plane, *point), normal, *point));
    return normal;
}

BALE_INLINE vec3 round_project_hit(const bale_wall *wall, const vround *round, const vhit *hit, vreal side, vec3 *point)
{
    const vec3 offset = round_offset(round, *point);
    const vec3 outward = vec3_normalize(offset);
    const vreal depth = round->radius - vec3_dot(offset, outward);
    const vmask missed = v_and(v_is_negative(hit->plane[3]), v_less(depth, -wall_rounding(wall, *point)));
    *point = vec3_select(v_or(v_is_zero(hit->distance), missed), *point, vec3_fma(depth, outward, *point));
    return vec3_scale(-side, vec3_normalize(round_offset(round, *point)));
}

#endif
