/* The swept move of one vector of turtles, of which some may hit a wall. */
#ifndef BALE_SWARM_WALLS_SWEPT_MOVE_LANES_H
#define BALE_SWARM_WALLS_SWEPT_MOVE_LANES_H

#include "base/interrupt.h"
#include "geom/frame.h"
#include "swarm/walls/sides.h"
#include "swarm/walls/swept_move.h"

/* Longer segments are cut to this while hits are sought, so that their squares are finite. */
#define LONGEST_SEGMENT BY_PRECISION(1e18, 1e150)

enum { HITS_BETWEEN_POLLS = 256 };

typedef struct {
    vleg segment; /* the rest of the move */
    vreal sense;  /* 1 along the heading, -1 against it, and 0 for a `move` that no block has turned */
    vreal hits, stalls;
    vreal wall; /* the number of the one that was hit last, from 1 */
    vec3 normal;
    vmask moving, waiting;
    const bale_surroundings *around;
    real *lanes;
    bale_swept_move_outcome *outcome;
} vflight;

BALE_INLINE vec3 vec3_mirror(vec3 a, vec3 normal) { return vec3_fma(v_splat(-2) * vec3_dot(a, normal), normal, a); }

BALE_INLINE vframe swept_move_frame(const vflight *f)
{
    return (vframe){lanes_get_vector(f->lanes, BALE_COLUMN_HEADING), lanes_get_vector(f->lanes, BALE_COLUMN_LEFT),
                    lanes_get_vector(f->lanes, BALE_COLUMN_UP)};
}

BALE_INLINE void swept_move_set_frame(const vflight *f, vmask where, vframe frame)
{
    lanes_change_vector(f->lanes, BALE_COLUMN_HEADING, where, frame.heading);
    lanes_change_vector(f->lanes, BALE_COLUMN_LEFT, where, frame.left);
    lanes_change_vector(f->lanes, BALE_COLUMN_UP, where, frame.up);
}

/* Mirrors some turtles, and sends them and any that graze the wall off on the side that they are then facing. */
BALE_INLINE void deflect(vflight *f, const bale_wall *wall, vmask where, vmask mirrored)
{
    const vec3 normal = f->normal;
    const vreal rate = vec3_dot(f->segment.direction, normal);
    vreal least = v_splat(BALE_LEAST_ANGLE(BALE_REAL_BITS == 32));
    if (bale_is_round(wall) && (wall->rule.keeps_in || wall->rule.action == BALE_PASS)) {
        const vec3 across = wall_across(wall, f->segment.direction);
        least = v_max(least, v_splat(BALE_LEAST_CURVED_ANGLE(BALE_REAL_BITS == 32)) * v_sqrt(vec3_dot(across, across)));
    }
    where = v_and(where, v_or(mirrored, v_less(v_abs(rate), least)));
    if (!v_lanes(where))
        return;
    const vreal size = v_max(v_abs(rate), least);
    const vreal wanted = v_select(v_and(v_not(mirrored), v_is_negative(rate)), -size, size);
    const vec3 direction = vec3_renormalize(vec3_fma(wanted - rate, normal, f->segment.direction));
    f->segment.direction = vec3_select(where, direction, f->segment.direction);

    const vframe frame = swept_move_frame(f);
    const vec3 plane = vec3_select(mirrored, normal, vec3_splat(0, 0, 0));
    const vec3 heading = vec3_select(v_is_zero(f->sense), vec3_renormalize(vec3_mirror(frame.heading, plane)),
                                     vec3_scale(f->sense, direction));
    const vec3 up = frame_square_to(heading, vec3_mirror(frame.up, plane));
    swept_move_set_frame(
        f, where, f->around->compass ? compass_face(frame, heading) : (vframe){heading, vec3_cross(up, heading), up});
}

BALE_INLINE void wrap(vflight *f, const bale_wall *wall, vmask where)
{
    vreal point[3];
    vreal normal[3];
    vec3_to(point, f->segment.start);
    vec3_to(normal, f->normal);
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        const vmask crossed = v_and(where, v_not(v_is_zero(normal[k])));
        const vreal from = v_select(v_is_negative(normal[k]), box_high(wall, k), box_low(wall, k));
        const vreal to = v_select(v_is_negative(normal[k]), box_low(wall, k), box_high(wall, k));
        point[k] = v_select(crossed, to + (point[k] - from), point[k]);
        lanes_change(f->lanes, BALE_COLUMN_WRAPS + k, crossed,
                     lanes_get(f->lanes, BALE_COLUMN_WRAPS + k) + (from - to));
    }
    const bale_wall *walls = f->around->walls;
    for (size_t i = 0; f->around->side_count > 0 && i < f->around->wall_count; i++)
        if (walls[i].rule.action == BALE_PASS && walls[i].image == 1)
            carry_side(walls, &walls[i], f->lanes, where, f->segment.start, vec3_from(point));
    f->segment.start = vec3_from(point);
}

/* The lanes in `bounces` do that in place of the wall's action. */
BALE_INLINE void act(vflight *f, const bale_wall *wall, vmask where, vmask bounces)
{
    const bale_action action = wall->rule.action;
    const vmask acts = v_and(where, v_not(bounces));
    if (action == BALE_STOP) {
        lanes_change(f->lanes, BALE_COLUMN_STOPPED, acts, v_splat(1));
        f->moving = v_and(f->moving, v_not(acts));
        f->outcome->stopped = true;
        where = v_and(where, bounces);
        if (!v_lanes(where))
            return;
    }
    const vmask into = v_is_negative(vec3_dot(f->segment.direction, f->normal));
    if (action == BALE_WRAP)
        wrap(f, wall, v_and(acts, into));
    if (action != BALE_WRAP || wall->rule.bounces)
        deflect(f, wall, action == BALE_WRAP ? v_and(where, bounces) : where,
                action == BALE_BOUNCE ? into : v_and(into, bounces));
    if (action == BALE_PASS)
        cross_surface(wall, f->lanes, v_and(acts, into));
    f->segment.end =
        vec3_select(where, vec3_fma(f->segment.length, f->segment.direction, f->segment.start), f->segment.end);

    const vmask capped = v_and(where, v_or(v_less_equal(v_splat(BALE_MOST_HITS), f->hits),
                                           v_less_equal(v_splat(BALE_MOST_STALLS), f->stalls)));
    f->outcome->capped += (size_t)__builtin_popcount(v_lanes(capped));
    f->moving = v_and(f->moving, v_not(capped));
}

/* Finds the wall of the first of some lanes, and moves all the lanes that are at it from *rest to *where. */
BALE_INLINE const bale_wall *next_wall(const vflight *f, vmask *rest, vmask *where)
{
    const real number = f->wall[__builtin_ctz(v_lanes(*rest))];
    *where = v_and(*rest, v_equal(f->wall, v_broadcast(number)));
    *rest = v_and(*rest, v_not(*where));
    return &f->around->walls[(size_t)number - 1];
}

/* On a tie, the wall that is written first.
 * One that wraps yields to any other within rounding, as to a pipe inside it. */
BALE_INLINE vhit first_hit(vflight *f)
{
    vleg segment = f->segment;
    const vmask endless = v_less(v_splat(LONGEST_SEGMENT), segment.length);
    if (v_lanes(endless)) {
        segment.length = v_min(segment.length, v_splat(LONGEST_SEGMENT));
        segment.end = vec3_select(endless, vec3_fma(segment.length, segment.direction, segment.start), segment.end);
    }
    vhit first = {.distance = v_splat(INFINITY)};
    vreal first_rank = first.distance;
    for (size_t i = 0; i < f->around->wall_count; i++) {
        const bale_wall *wall = &f->around->walls[i];
        vreal side = side_of(wall, f->lanes);
        const vmask near = v_and(f->moving, wall_is_near(wall, &segment, side));
        if (!v_lanes(near))
            continue;
        const vmask unknown = v_and(near, v_is_zero(side));
        if (v_lanes(unknown)) {
            find_side(f->around->walls, wall, f->lanes, unknown, &segment);
            side = side_of(wall, f->lanes);
        }
        const vhit hit = wall_hit(wall, &segment, side, near);
        const vmask missed = v_and(v_and(near, v_not(endless)), v_equal(hit.distance, v_splat(INFINITY)));
        if (v_lanes(missed))
            f->segment.end = wall_hold_back(wall, &f->segment, side, missed);
        vreal rank = hit.distance;
        if (wall->rule.action == BALE_WRAP)
            rank += v_min(wall_rounding(wall, segment.start) / v_abs(vec3_dot(vec3_from(hit.plane), segment.direction)),
                          segment.length);
        const vmask sooner = v_and(near, v_less(rank, first_rank));
        first_rank = v_select(sooner, rank, first_rank);
        hit_take(&first, sooner, hit.distance, hit.plane);
        f->wall = v_select(sooner, v_broadcast((real)(int32_t)(i + 1)), f->wall);
    }
    return first;
}

/* Goes to the hit, or to the end where there is none. */
BALE_INLINE void advance(vflight *f, vreal distance)
{
    const vmask moving = f->moving;
    f->moving = v_and(moving, v_less(distance, v_splat(INFINITY)));
    vleg *segment = &f->segment;
    const vec3 point = vec3_select(f->moving, vec3_fma(distance, segment->direction, segment->start), segment->end);
    segment->start = vec3_select(moving, point, segment->start);
    if (f->around->keeps_travelled)
        lanes_change(f->lanes, BALE_COLUMN_TRAVELLED, moving,
                     lanes_get(f->lanes, BALE_COLUMN_TRAVELLED) + v_select(f->moving, distance, segment->length));
    const vreal rest = segment->length - distance;
    f->hits += v_one_where(f->moving);
    f->stalls =
        v_select(f->moving, v_select(v_equal(rest, segment->length), f->stalls + v_splat(1), v_splat(0)), f->stalls);
    segment->length = v_select(f->moving, rest, segment->length);
}

BALE_INLINE void put_aside(const vflight *f)
{
    const vmask where = f->waiting;
    lanes_change(f->lanes, BALE_COLUMN_HIT_WALL, where, f->wall);
    lanes_change_vector(f->lanes, BALE_COLUMN_HIT_NORMAL, where, f->normal);
    lanes_change_vector(f->lanes, BALE_COLUMN_HIT_DIRECTION, where, f->segment.direction);
    lanes_change(f->lanes, BALE_COLUMN_HIT_BOUNCES, where, v_splat(0));
    lanes_change(f->lanes, BALE_COLUMN_HIT_HALTS, where, v_splat(0));
    lanes_change(f->lanes, BALE_COLUMN_HIT_REST, where, f->segment.length);
    lanes_change(f->lanes, BALE_COLUMN_HIT_SENSE, where, f->sense);
    lanes_change(f->lanes, BALE_COLUMN_HIT_COUNT, where, f->hits);
    lanes_change(f->lanes, BALE_COLUMN_HIT_STALLS, where, f->stalls);
    f->outcome->waiting = true;
}

/* Takes up the swept moves that were put aside at blocks that draw, or else at the others. A block may have turned the
 * turtle, or stopped it. */
BALE_INLINE void take_up(vflight *f, bool after_draws)
{
    real *lanes = f->lanes;
    const vmask waiting = f->moving;
    f->wall = lanes_get(lanes, BALE_COLUMN_HIT_WALL);
    f->moving = v_and(waiting, v_is_zero(lanes_get(lanes, BALE_COLUMN_STOPPED)));
    f->normal = lanes_get_vector(lanes, BALE_COLUMN_HIT_NORMAL);
    f->sense = lanes_get(lanes, BALE_COLUMN_HIT_SENSE);
    f->hits = lanes_get(lanes, BALE_COLUMN_HIT_COUNT);
    f->stalls = lanes_get(lanes, BALE_COLUMN_HIT_STALLS);
    f->segment.start = lanes_get_vector(lanes, BALE_COLUMN_POSITION);
    f->segment.length = lanes_get(lanes, BALE_COLUMN_HIT_REST);
    f->segment.direction = lanes_get_vector(lanes, BALE_COLUMN_HIT_DIRECTION);

    for (vmask rest = waiting, where; v_lanes(rest);) {
        const bale_wall *wall = next_wall(f, &rest, &where);
        if (wall->rule.draws != after_draws) {
            f->moving = v_and(f->moving, v_not(where));
            f->outcome->waiting = true;
            continue;
        }
        lanes_change(lanes, BALE_COLUMN_HIT_WALL, where, v_splat(0));
        lanes_change(lanes, BALE_COLUMN_HIT_BLOCK, where, v_splat(0));
        where = v_and(where, f->moving);
        if (wall->rule.turns) {
            if (!f->around->compass)
                swept_move_set_frame(f, where, frame_renormalize(swept_move_frame(f)));
            const vec3 along = vec3_scale(f->sense, lanes_get_vector(lanes, BALE_COLUMN_HEADING));
            f->segment.direction = vec3_select(v_and(where, v_not(v_is_zero(f->sense))), along, f->segment.direction);
        }
        act(f, wall, where, lanes_true(lanes, BALE_COLUMN_HIT_BOUNCES));
        f->moving = v_and(f->moving, v_not(v_and(where, lanes_true(lanes, BALE_COLUMN_HIT_HALTS))));
    }
}

/* Rounding can give a hit on a surface that the turtle is leaving, or one so glancing that a block which mirrors it may
 * not turn it back. Returns the lanes that do meet the surface, with their normals tilted to leave no doubt. */
BALE_INLINE vmask meet_squarely(vflight *f, vmask where)
{
    const vreal rate = vec3_dot(f->segment.direction, f->normal);
    const vreal shortfall = rate + v_splat(BALE_LEAST_ANGLE(BALE_REAL_BITS == 32));
    where = v_and(where, v_is_negative(rate));
    f->normal = vec3_select(v_and(where, v_less(v_splat(0), shortfall)),
                            vec3_fma(-shortfall, f->segment.direction, f->normal), f->normal);
    return where;
}

/* Returns the lanes that need not wait for the wall's block. */
BALE_INLINE vmask wait_for_block(vflight *f, const bale_wall *wall, vmask where)
{
    const vmask waits = wall->rule.action == BALE_PASS ? meet_squarely(f, where) : where;
    lanes_change(f->lanes, BALE_COLUMN_HIT_BLOCK, waits, v_broadcast((real)(int32_t)wall->rule.number));
    f->waiting = v_or(f->waiting, waits);
    f->moving = v_and(f->moving, v_not(waits));
    f->outcome->waiting_without_draws |= !wall->rule.draws && v_lanes(waits);
    return v_and(where, v_not(waits));
}

BALE_INLINE void fly(vflight *f)
{
    for (unsigned hits = 1; v_lanes(f->moving) && (hits % HITS_BETWEEN_POLLS || !bale_is_interrupted()); hits++) {
        const vhit hit = first_hit(f);
        advance(f, hit.distance);
        for (vmask rest = f->moving, where; v_lanes(rest);) {
            const bale_wall *wall = next_wall(f, &rest, &where);
            vec3 point = f->segment.start;
            f->normal = vec3_select(where, wall_land(wall, &hit, side_of(wall, f->lanes), &point), f->normal);
            f->segment.start = vec3_select(where, point, f->segment.start);
            if (wall->rule.has_block)
                where = wait_for_block(f, wall, where);
            if (v_lanes(where))
                act(f, wall, where, v_not(v_every_lane()));
        }
    }
    lanes_change_vector(f->lanes, BALE_COLUMN_POSITION, v_every_lane(), f->segment.start);
    if (v_lanes(f->waiting))
        put_aside(f);
}

/* A wrap through a low face leads to the high one, and what is left of the move may be too short to leave it. */
BALE_INLINE void keep_off_high_faces(const vflight *f, vmask flown)
{
    const bale_periodic_box *box = f->around->box;
    vreal direction[3];
    vec3_to(direction, f->segment.direction);
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        if (!box->repeats[k])
            continue;
        const vreal x = lanes_get(f->lanes, BALE_COLUMN_POSITION + k);
        const vmask is_on = v_and(v_and(flown, v_equal(x, v_splat(box->high[k]))), v_not(v_is_zero(direction[k])));
        if (v_lanes(is_on))
            lanes_change(f->lanes, BALE_COLUMN_POSITION + k,
                         v_and(is_on, v_not(lanes_true(f->lanes, BALE_COLUMN_HIT_WALL))), v_splat(box->below_high[k]));
    }
}

#endif
