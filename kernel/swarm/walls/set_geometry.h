/* Where moves meet a set of spheres or cylinders, or a mesh. Each lane has a member of its own. Of two that are hit at
 * the same distance the first counts, so the order of the candidates changes nothing. */
#ifndef BALE_SWARM_WALLS_SET_GEOMETRY_H
#define BALE_SWARM_WALLS_SET_GEOMETRY_H

#include "simd/lookup.h"
#include "swarm/walls/index_search.h"

/* From numbers as vhit has them. A lane with none gets the first. */
BALE_INLINE void members_of(vreal numbers, int32_t members[LANES])
{
    v_store_truncated(members, v_max(v_abs(numbers) - v_splat(1), v_splat(0)));
}

BALE_INLINE vround gather_rounds(const bale_set *set, const int32_t members[LANES])
{
    const double *axis = set->rounds->axis;
    vreal parts[BALE_ROW_OF_NUMBERS];
    v_gather_rows(set->rounded, (size_t)BALE_ROW_OF_NUMBERS * (set->has_one_axis ? 1 : 2), members, parts);
    vround round = {vec3_from(parts), vec3_splat(axis[0], axis[1], axis[2]), parts[3], set->has_axes};
    if (!set->has_one_axis) {
        v_gather_rows((const real *)set->rounded + BALE_ROW_OF_NUMBERS, (size_t)2 * BALE_ROW_OF_NUMBERS, members,
                      parts);
        round.axis = vec3_from(parts);
    }
    return round;
}

BALE_INLINE vround round_numbered(const bale_set *set, vreal numbers)
{
    int32_t members[LANES];
    members_of(numbers, members);
    return gather_rounds(set, members);
}

BALE_INLINE vmask comes_first(vreal distance, vreal number, const vhit *first)
{
    return v_or(v_less(distance, first->distance),
                v_and(v_equal(distance, first->distance), v_less(number, v_abs(first->member))));
}

/* A cheap test that every hit from outside passes, and every end that slips in. The direction need not be a unit one.
 * If it is exact, a turtle that leaves a member is not near that for being on it. */
BALE_INLINE vmask round_is_near(const vround *round, const vsegment *segment, vreal margin, bool is_exact)
{
    const vec3 offset = round_offset(round, segment->start);
    const vec3 direction = round_across(round, segment->direction);
    const vreal b = vec3_dot(offset, direction);
    vreal distance = v_within(-b * (v_splat(1) / vec3_dot(direction, direction)), segment->length);
    if (is_exact)
        distance = v_select(v_is_negative(b), distance, segment->length);
    const vec3 nearest = vec3_fma(distance, direction, offset);
    return v_less(vec3_dot(nearest, nearest), (round->radius + margin) * (round->radius + margin));
}

/* As wall_is_near. The side is as bale_wall_rule has it. */
BALE_INLINE vmask rounds_are_near(const bale_wall *wall, const vsegment *rough, vreal side, vmask wanted)
{
    const vreal margin = search_margin(wall->size, rough);
    vmask near = v_is_zero(side);
    if (v_lanes(v_less(v_splat(0), side))) {
        const vround own = round_numbered(wall->set, side);
        const vec3 last = round_offset(&own, rough->end);
        near = v_or(near, v_and(v_less(v_splat(0), side),
                                v_not(v_less(vec3_dot(last, last), own.radius * own.radius * v_splat(0.999)))));
    }
    wanted = v_and(wanted, v_is_negative(side));
    if (!v_lanes(wanted))
        return near;
    const vsegment whole = {rough->start, vec3_subtract(rough->end, rough->start), rough->end, v_splat(1)};
    vlists lists;
    const vmask is_listed = find_lists(&wall->set->index, &whole, margin, wanted, &lists);
    near = v_or(near, v_and(wanted, v_not(is_listed)));
    for (uint32_t round = 0; round < lists.longest; round++) {
        int32_t members[LANES];
        const vmask has_one = take_from_lists(&lists, round, members);
        const vround member = gather_rounds(wall->set, members);
        near = v_or(near, v_and(has_one, round_is_near(&member, &whole, margin, false)));
    }
    return near;
}

/* Where there is no hit, `member` becomes one that the end has slipped into. */
BALE_INLINE void try_members(const vround *round, vreal number, const vsegment *segment, vhit *first)
{
    const vhit hit = round_hit(round, segment, v_not(v_every_lane()));
    const vec3 last = round_offset(round, segment->end);
    const vmask touches =
        v_or(v_less(hit.distance, v_splat(INFINITY)), v_less(vec3_dot(last, last), round->radius * round->radius));
    const vmask sooner = v_and(v_and(v_less(v_splat(0), number), touches), comes_first(hit.distance, number, first));
    first->distance = v_select(sooner, hit.distance, first->distance);
    first->plane[3] = v_select(sooner, hit.plane[3], first->plane[3]);
    first->member = v_select(sooner, number, first->member);
}

/* For turtles that are outside all the members. Few have more than one that is near, so the exact test waits until some
 * lane has a second. */
BALE_INLINE vhit rounds_hit_from_outside(const bale_wall *wall, const vsegment *segment, vmask wanted)
{
    vhit first;
    hit_clear(&first);
    first.member = v_splat(INFINITY);
    const vreal margin = search_margin(wall->size, segment);
    vsearch search; /* not cleared, for speed */
    search_begin(&search, &wall->set->index, segment, margin, wanted);
    vround waiting = {segment->start, segment->start, margin, wall->set->has_axes}; /* with no numbers, any will do */
    vreal numbers = v_splat(0);
    for (unsigned lanes = 1; lanes;) {
        int32_t members[LANES];
        lanes = search_next(&search, first.distance, members);
        vround round = waiting;
        vmask near = v_every_lane();
        if (lanes) {
            round = gather_rounds(wall->set, members);
            near = v_and(v_mask_of(lanes), round_is_near(&round, segment, margin, true));
        }
        if (v_lanes(v_and(near, v_less(v_splat(0), numbers)))) {
            try_members(&waiting, numbers, segment, &first);
            numbers = v_splat(0);
        }
        waiting.centre = vec3_select(near, round.centre, waiting.centre);
        waiting.axis = vec3_select(near, round.axis, waiting.axis);
        waiting.radius = v_select(near, round.radius, waiting.radius);
        numbers = v_select(near, v_load_int32(members) + v_splat(1), numbers);
    }
    first.member = v_select(v_less(first.member, v_splat(INFINITY)), first.member, v_splat(0));
    return first;
}

/* The side is as bale_wall_rule has it. */
BALE_INLINE vhit rounds_hit(const bale_wall *wall, const vsegment *segment, vreal side, vmask wanted)
{
    const vmask inside = v_and(wanted, v_less(v_splat(0), side));
    const vmask outside = v_and(wanted, v_is_negative(side));
    vhit hit;
    hit_clear(&hit);
    if (v_lanes(outside))
        hit = rounds_hit_from_outside(wall, segment, outside);
    if (v_lanes(inside)) {
        const vround own = round_numbered(wall->set, side);
        const vhit exit = round_hit(&own, segment, v_every_lane());
        hit_take(&hit, inside, exit.distance, exit.plane);
        hit.member = v_select(inside, -side, hit.member);
    }
    return hit;
}

typedef struct {
    vec3 corners[3], normal;
} vfacet;

BALE_INLINE vfacet gather_triangles(const bale_set *set, const int32_t members[LANES])
{
    vreal rows[3][BALE_ROW_OF_NUMBERS];
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++)
        v_gather_rows((const real *)set->rounded + k * BALE_ROW_OF_NUMBERS, BALE_TRIANGLE_NUMBERS, members, rows[k]);
    return (vfacet){{vec3_from(rows[0]), vec3_from(rows[1]), vec3_from(rows[2])}, {rows[0][3], rows[1][3], rows[2][3]}};
}

BALE_INLINE vreal height_over(const vfacet *triangle, vec3 point)
{
    return vec3_dot(triangle->normal, vec3_subtract(point, *triangle->corners));
}

/* Half of it, as in BALE_MESH_THICKNESS. */
BALE_INLINE vreal mesh_thickness(const bale_wall *wall, vec3 point)
{
    return v_splat(BALE_MESH_THICKNESS(BALE_REAL_BITS == 32)) *
           (v_max(vec3_largest(point), v_splat(wall->size)) + v_splat(bale_longest_side(&wall->set->bounds)));
}

/* The distances along a segment that lie in all the half-spaces so far. */
typedef struct {
    vreal entry, exit;
} vspan;

/* To where a height, which changes at that rate, is not negative. */
BALE_INLINE void span_clip(vspan *span, vreal height, vreal rate)
{
    const vreal distance = -height / rate;
    const vmask rises = v_less(v_splat(0), rate);
    span->entry = v_select(rises, v_max(distance, span->entry), span->entry);
    span->exit = v_select(v_is_negative(rate), v_min(distance, span->exit), span->exit);
    span->exit = v_select(v_and(v_not(rises), v_is_negative(height)), v_splat(-1), span->exit);
}

BALE_INLINE bool span_narrows(const vspan *span, vmask *wanted)
{
    *wanted = v_and(*wanted, v_less_equal(span->entry, span->exit));
    return v_lanes(*wanted);
}

/* The bounds cut off what a sharp corner would add. Returns false as soon as no wanted lane is left. */
BALE_INLINE bool clip_to_prism(const vfacet *t, const vsegment *segment, vreal thickness, vspan *span, vmask *wanted)
{
    const vreal height = height_over(t, segment->start);
    const vreal rate = vec3_dot(t->normal, segment->direction);
    span_clip(span, thickness + height, rate);
    span_clip(span, thickness - height, -rate);
    if (!span_narrows(span, wanted))
        return false;
    vreal offsets[3][3];
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        const vec3 edge = vec3_subtract(t->corners[(k + 1) % 3], t->corners[k]);
        const vec3 inward = vec3_cross(t->normal, edge);
        const vec3 offset = vec3_subtract(segment->start, t->corners[k]);
        span_clip(span, v_fma(thickness, v_abs(edge.x) + v_abs(edge.y) + v_abs(edge.z), vec3_dot(inward, offset)),
                  vec3_dot(inward, segment->direction));
        vec3_to(offsets[k], offset);
    }
    if (!span_narrows(span, wanted))
        return false;
    vreal rates[3];
    vec3_to(rates, segment->direction);
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        span_clip(span, thickness + v_max(v_max(offsets[0][k], offsets[1][k]), offsets[2][k]), rates[k]);
        span_clip(span, thickness - v_min(v_min(offsets[0][k], offsets[1][k]), offsets[2][k]), -rates[k]);
    }
    return span_narrows(span, wanted);
}

/* Which side of a triangle a turtle is on where it enters its prism: 1 in front, -1 behind, and 0 if it is free.
 * One that has just crossed the surface is still in the prisms there, and remembers its side. It has also crossed any
 * triangle that lies back to back with that one. */
BALE_INLINE vreal side_at_entry(const bale_wall *wall, const vfacet *t, const vsegment *segment, vreal distance,
                                vreal thickness, vreal crossed)
{
    const vec3 entry = vec3_fma(distance, segment->direction, segment->start);
    const vreal height = height_over(t, entry);
    vreal side = v_select(v_less(v_splat(0), distance), v_sign_of(height_over(t, segment->start)), v_splat(0));
    if (wall->rule.action != BALE_PASS && bale_has_inside(wall->set))
        side = v_splat(wall->rule.keeps_in ? -1 : 1);
    side = v_select(v_less(v_abs(height), v_splat(0.25) * thickness), side, v_sign_of(height));
    if (!wall->rule.has_side)
        return side;
    int32_t members[LANES];
    members_of(crossed, members);
    const vfacet last = gather_triangles(wall->set, members);
    const vreal furthest = v_max(v_abs(height_over(&last, segment->start)), v_abs(height_over(&last, entry)));
    const vmask is_opposed = v_less(vec3_dot(last.normal, t->normal), v_splat(BALE_BACK_TO_BACK));
    return v_select(v_and(v_not(v_is_zero(crossed)), v_less_equal(furthest, thickness + thickness)),
                    v_sign_of(v_select(is_opposed, -crossed, crossed)), side);
}

/* Each lane tries one triangle. Returns the wanted lanes that hit theirs. */
BALE_INLINE unsigned triangles_hit(const bale_wall *wall, const int32_t members[LANES], const vsegment *segment,
                                   vreal crossed, vmask wanted, vhit *hit)
{
    const vfacet t = gather_triangles(wall->set, members);
    const vreal thickness = mesh_thickness(wall, segment->start);
    const vreal thicker = v_splat(wall->rule.has_side ? BALE_THICKER_WHEN_NEAR : 1) * thickness;
    const vreal height = height_over(&t, segment->start);
    vspan span = {v_splat(0), segment->length};
    if (!clip_to_prism(&t, segment, v_select(v_less_equal(v_abs(height), thicker), thicker, thickness), &span, &wanted))
        return 0;
    const vreal side = side_at_entry(wall, &t, segment, span.entry, thickness, crossed);
    const vec3 normal = vec3_scale(side, t.normal);
    const vreal rise = vec3_dot(normal, vec3_subtract(segment->end, segment->start));
    /* Rounding can carry a move toward a surface that it leads away from. */
    const vmask sinks = v_or(v_is_negative(vec3_dot(normal, segment->direction)),
                             v_less(v_fma(side, height, rise), v_splat(0.5) * thickness));
    *hit = (vhit){span.entry, {normal.x, normal.y, normal.z, side}, -side * (v_load_int32(members) + v_splat(1))};
    return v_lanes(v_and(wanted, v_and(v_is_negative(rise), sinks)));
}

BALE_INLINE vec3 vec3_permute(vec3 a, const uint16_t lanes[LANES])
{
    return (vec3){v_permute(a.x, lanes), v_permute(a.y, lanes), v_permute(a.z, lanes)};
}

/* Few lanes have many candidates, so a lane's segment is lent to others. */
BALE_INLINE vhit mesh_hit(const bale_wall *wall, const vsegment *segment, vreal crossed, vmask wanted)
{
    vhit first;
    hit_clear(&first);
    vsearch search; /* not cleared, for speed */
    search_begin(&search, &wall->set->index, segment, search_margin(wall->size, segment), wanted);
    uint16_t owners[LANES];
    int32_t members[LANES];
    for (unsigned lanes; (lanes = search_next_packed(&search, first.distance, owners, members));) {
        const vsegment lent = {vec3_permute(segment->start, owners), vec3_permute(segment->direction, owners),
                               vec3_permute(segment->end, owners), v_permute(segment->length, owners)};
        vhit hit;
        lanes = triangles_hit(wall, members, &lent, v_permute(crossed, owners), v_mask_of(lanes), &hit);
        for (; lanes; lanes &= lanes - 1) {
            const int lane = __builtin_ctz(lanes);
            const vmask sooner = v_and(v_mask_of(1U << owners[lane]), comes_first(v_broadcast(hit.distance[lane]),
                                                                                  v_splat(members[lane] + 1), &first));
            hit_take(&first, sooner, v_broadcast(hit.distance[lane]),
                     (const vreal[]){v_broadcast(hit.plane[0][lane]), v_broadcast(hit.plane[1][lane]),
                                     v_broadcast(hit.plane[2][lane]), v_broadcast(hit.plane[3][lane])});
            first.member = v_select(sooner, v_broadcast(hit.member[lane]), first.member);
        }
    }
    return first;
}

#endif
