/* The swept move of one vector of turtles, of which some may hit a wall. */
#ifndef BALE_SWARM_WALLS_SWEPT_MOVE_LANES_H
#define BALE_SWARM_WALLS_SWEPT_MOVE_LANES_H

#include "base/interrupt.h"
#include "geom/frame.h"
#include "swarm/interpreter/lanes.h"
#include "swarm/sets/locate.h"
#include "swarm/walls/set_geometry.h"
#include "swarm/walls/swept_move.h"

/* Longer segments are cut to this while hits are sought, so that their squares are finite. */
#define LONGEST_SEGMENT BY_PRECISION(1e18, 1e150)

enum { HITS_BETWEEN_POLLS = 256 };

typedef struct {
    vsegment segment; /* the rest of the move */
    vreal sense;      /* 1 along the heading, -1 against it, and 0 for a `move` that no block has turned */
    vreal hits, stalls;
    vreal wall;   /* the number of the one that was hit last, from 1 */
    vreal member; /* of that hit, as in vhit */
    vec3 normal;
    vmask moving, waiting;
    const bale_wall_scene *scene;
    real *lanes;
    bale_swept_move_outcome *outcome;
} vswept_move;

/* After a hit on a surface that may be passed, the position cannot tell which side a turtle is on. So a column does. */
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

BALE_INLINE void find_side(const bale_wall *walls, const bale_wall *wall, real *lanes, vmask where,
                           const vsegment *segment)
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
BALE_INLINE void wrap_side(const bale_wall *walls, const bale_wall *first, real *lanes, vmask where, vec3 from, vec3 to)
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

/* A set's side is as bale_wall_rule has it. */
BALE_INLINE vreal side_of_set(const bale_wall *wall, const real *lanes)
{
    return wall->rule.has_side ? lanes_get(lanes, side_column(wall)) : v_splat(-1);
}

typedef struct {
    double part[3];
} lane_vector;

BALE_INLINE lane_vector vec3_lane(const vec3 *a, int lane)
{
    return (lane_vector){{a->x[lane], a->y[lane], a->z[lane]}};
}

static __attribute__((noinline)) void find_members(const bale_wall *wall, real *lanes, unsigned where,
                                                   const vsegment *segment)
{
    for (; where; where &= where - 1) {
        const int lane = __builtin_ctz(where);
        (lanes + side_column(wall) * STRIDE)[lane] =
            (real)bale_find_side_of_set(wall, vec3_lane(&segment->start, lane).part,
                                        vec3_lane(&segment->direction, lane).part, BALE_REAL_BITS == 32);
    }
}

/* A turtle that wraps stays in its member, but in another image of it. */
static __attribute__((noinline)) void wrap_members(const bale_wall *wall, real *lanes, unsigned where, const vec3 *to)
{
    real *sides = lanes + side_column(wall) * STRIDE;
    for (; where; where &= where - 1) {
        const int lane = __builtin_ctz(where);
        if (sides[lane] > 0)
            sides[lane] =
                (real)(bale_deepest_image(wall->set, vec3_lane(to, lane).part, (uint32_t)sides[lane] - 1) + 1);
    }
}

/* Where members overlap, a turtle that leaves one may be in another, which becomes its own. Returns those lanes. */
static __attribute__((noinline)) unsigned enter_other_members(const bale_wall *wall, real *lanes, unsigned leaving,
                                                              vec3 point, vreal member)
{
    const vreal rounding = wall_rounding(wall, point);
    unsigned entered = 0;
    for (; leaving; leaving &= leaving - 1) {
        const int lane = __builtin_ctz(leaving);
        double depth = 0;
        const uint32_t other =
            bale_deepest_member(wall->set, vec3_lane(&point, lane).part, 0, (uint32_t)-member[lane] - 1, &depth);
        if (depth > (double)rounding[lane]) {
            (lanes + side_column(wall) * STRIDE)[lane] = (real)(other + 1);
            entered |= 1U << lane;
        }
    }
    return entered;
}

/* Of the last hit. */
BALE_INLINE vround round_met(const vswept_move *m, const bale_wall *wall, vmask where)
{
    return wall->set ? round_numbered(wall->set, v_select(where, m->member, v_splat(0))) : round_of(wall);
}

BALE_INLINE vec3 vec3_mirror(vec3 a, vec3 normal) { return vec3_fma(v_splat(-2) * vec3_dot(a, normal), normal, a); }

BALE_INLINE vframe load_frame(const vswept_move *m)
{
    return (vframe){lanes_get_vector(m->lanes, BALE_COLUMN_HEADING), lanes_get_vector(m->lanes, BALE_COLUMN_LEFT),
                    lanes_get_vector(m->lanes, BALE_COLUMN_UP)};
}

BALE_INLINE void store_frame(const vswept_move *m, vmask where, vframe frame)
{
    lanes_change_vector(m->lanes, BALE_COLUMN_HEADING, where, frame.heading);
    lanes_change_vector(m->lanes, BALE_COLUMN_LEFT, where, frame.left);
    lanes_change_vector(m->lanes, BALE_COLUMN_UP, where, frame.up);
}

/* What the walls that some lanes are at do to them. Lanes at different walls then turn together. */
typedef struct {
    vmask acted, deflected, mirrored;
    vreal least; /* the angle at which they must leave */
} vreaction;

BALE_INLINE vreal least_angle(vswept_move *m, const bale_wall *wall, vmask where)
{
    vreal least = v_splat(BALE_LEAST_ANGLE(BALE_REAL_BITS == 32));
    if (wall->kind == BALE_WALL_MESH) { /* one that has drifted into a prism must end clear of it, or go no further */
        const vmask drifts = v_and(where, v_not(v_is_negative(vec3_dot(m->segment.direction, m->normal))));
        if (!v_lanes(drifts))
            return least;
        const vreal thickness = mesh_thickness(wall, m->segment.start);
        least = v_select(drifts, v_max(least, v_min(thickness / m->segment.length, v_splat(0.5))), least);
        m->segment.length =
            v_select(v_and(drifts, v_less(m->segment.length, thickness + thickness)), v_splat(0), m->segment.length);
    } else if ((bale_is_round(wall) || wall->set) && (wall->rule.keeps_in || wall->rule.action == BALE_PASS)) {
        const vround round = round_met(m, wall, where);
        const vec3 across = round_across(&round, m->segment.direction);
        least = v_max(least, v_splat(BALE_LEAST_CURVED_ANGLE(BALE_REAL_BITS == 32)) * v_sqrt(vec3_dot(across, across)));
    }
    return least;
}

/* Mirrors some turtles, and sends them and any that graze the wall off on the side that they are then facing. */
BALE_INLINE void deflect(vswept_move *m, vmask where, vmask mirrored, vreal least)
{
    const vec3 normal = m->normal;
    const vreal rate = vec3_dot(m->segment.direction, normal);
    where = v_and(where, v_or(mirrored, v_less(v_abs(rate), least)));
    if (!v_lanes(where))
        return;
    const vreal size = v_max(v_abs(rate), least);
    const vreal wanted = v_select(v_and(v_not(mirrored), v_is_negative(rate)), -size, size);
    const vec3 direction = vec3_renormalize(vec3_fma(wanted - rate, normal, m->segment.direction));
    m->segment.direction = vec3_select(where, direction, m->segment.direction);

    const vframe frame = load_frame(m);
    const vec3 plane = vec3_select(mirrored, normal, vec3_splat(0, 0, 0));
    const vec3 heading = vec3_select(v_is_zero(m->sense), vec3_renormalize(vec3_mirror(frame.heading, plane)),
                                     vec3_scale(m->sense, direction));
    const vec3 up = frame_square_to(heading, vec3_mirror(frame.up, plane));
    store_frame(m, where,
                m->scene->compass ? compass_face(frame, heading) : (vframe){heading, vec3_cross(up, heading), up});
}

BALE_INLINE void wrap(vswept_move *m, const bale_wall *wall, vmask where)
{
    vreal point[3];
    vreal normal[3];
    vec3_to(point, m->segment.start);
    vec3_to(normal, m->normal);
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        const vmask crossed = v_and(where, v_not(v_is_zero(normal[k])));
        const vreal from = v_select(v_is_negative(normal[k]), box_high(wall, k), box_low(wall, k));
        const vreal to = v_select(v_is_negative(normal[k]), box_low(wall, k), box_high(wall, k));
        point[k] = v_select(crossed, to + (point[k] - from), point[k]);
        lanes_change(m->lanes, BALE_COLUMN_WRAPS + k, crossed,
                     lanes_get(m->lanes, BALE_COLUMN_WRAPS + k) + (from - to));
    }
    const bale_wall *walls = m->scene->walls.of;
    const vec3 to = vec3_from(point);
    for (size_t i = 0; m->scene->side_count > 0 && i < m->scene->walls.count; i++) {
        if (walls[i].kind == BALE_WALL_SET && walls[i].rule.has_side)
            wrap_members(&walls[i], m->lanes, v_lanes(where), &to);
        else if (walls[i].rule.action == BALE_PASS && walls[i].image == 1 && !walls[i].set)
            wrap_side(walls, &walls[i], m->lanes, where, m->segment.start, to);
    }
    m->segment.start = to;
}

/* The lanes in `bounces` do that in place of the wall's action. */
BALE_INLINE void act(vswept_move *m, const bale_wall *wall, vmask where, vmask bounces, vreaction *reaction)
{
    const bale_action action = wall->rule.action;
    const vmask acts = v_and(where, v_not(bounces));
    if (action == BALE_STOP) {
        lanes_change(m->lanes, BALE_COLUMN_STOPPED, acts, v_splat(1));
        m->moving = v_and(m->moving, v_not(acts));
        m->outcome->stopped = true;
        where = v_and(where, bounces);
        if (!v_lanes(where))
            return;
    }
    const vmask into = v_is_negative(vec3_dot(m->segment.direction, m->normal));
    if (action == BALE_WRAP)
        wrap(m, wall, v_and(acts, into));
    if (action != BALE_WRAP || wall->rule.bounces) {
        const vmask deflected = action == BALE_WRAP ? v_and(where, bounces) : where;
        reaction->deflected = v_or(reaction->deflected, deflected);
        reaction->mirrored =
            v_or(reaction->mirrored, v_and(deflected, action == BALE_BOUNCE ? into : v_and(into, bounces)));
        reaction->least = v_select(deflected, least_angle(m, wall, deflected), reaction->least);
    }
    if (action == BALE_PASS && wall->set)
        lanes_change(m->lanes, side_column(wall), v_and(acts, into),
                     wall->kind == BALE_WALL_SET ? v_max(m->member, v_splat(-1)) : m->member);
    else if (action == BALE_PASS)
        cross_surface(wall, m->lanes, v_and(acts, into));
    reaction->acted = v_or(reaction->acted, where);
}

BALE_INLINE void react(vswept_move *m, const vreaction *reaction)
{
    const vmask where = reaction->acted;
    if (!v_lanes(where))
        return;
    deflect(m, reaction->deflected, reaction->mirrored, reaction->least);
    m->segment.end =
        vec3_select(where, vec3_fma(m->segment.length, m->segment.direction, m->segment.start), m->segment.end);

    const vmask capped = v_and(where, v_or(v_less_equal(v_splat(BALE_MOST_HITS), m->hits),
                                           v_less_equal(v_splat(BALE_MOST_STALLS), m->stalls)));
    m->outcome->capped += (size_t)__builtin_popcount(v_lanes(capped));
    m->moving = v_and(m->moving, v_not(capped));
}

/* Finds the wall of the first of some lanes, and moves all the lanes that are at it from *rest to *where. */
BALE_INLINE const bale_wall *next_wall(const vswept_move *m, vmask *rest, vmask *where)
{
    const real number = m->wall[__builtin_ctz(v_lanes(*rest))];
    *where = v_and(*rest, v_equal(m->wall, v_broadcast(number)));
    *rest = v_and(*rest, v_not(*where));
    return &m->scene->walls.of[(size_t)number - 1];
}

/* The same for the lanes that wait for one block. */
BALE_INLINE const bale_wall *next_block(const vswept_move *m, vmask *rest, vmask *where)
{
    const vreal blocks = lanes_get(m->lanes, BALE_COLUMN_HIT_BLOCK);
    const real number = blocks[__builtin_ctz(v_lanes(*rest))];
    *where = v_and(*rest, v_equal(blocks, v_broadcast(number)));
    *rest = v_and(*rest, v_not(*where));
    return &m->scene->walls.of[(size_t)number - 1];
}

/* The search for the first hit of a vector's segments. */
typedef struct {
    vsegment segment;
    vmask endless; /* the lanes that have been cut short */
    vhit first;
    vreal rank;
} hit_search;

/* On a tie, the wall that is written first wins. */
BALE_INLINE void offer_hit(vswept_move *m, hit_search *s, size_t index, const vhit *hit, vreal rank, vmask where)
{
    const vreal number = v_broadcast((real)(int32_t)(index + 1));
    const vmask sooner = v_and(v_and(where, v_less(rank, v_splat(INFINITY))),
                               v_or(v_less(rank, s->rank), v_and(v_equal(rank, s->rank), v_less(number, m->wall))));
    s->rank = v_select(sooner, rank, s->rank);
    hit_take(&s->first, sooner, hit->distance, hit->plane);
    m->member = v_select(sooner, hit->member, m->member);
    m->wall = v_select(sooner, number, m->wall);
}

BALE_INLINE vmask lanes_that_miss(const hit_search *s, const vhit *hit, vmask where)
{
    return v_and(v_and(where, v_not(s->endless)), v_equal(hit->distance, v_splat(INFINITY)));
}

/* A wall that wraps yields to any other within rounding, such as a pipe inside it. */
BALE_INLINE void try_wall(vswept_move *m, hit_search *s, size_t index, vmask wanted)
{
    const vsegment *segment = &s->segment;
    const bale_wall *wall = &m->scene->walls.of[index];
    vreal side = side_of(wall, m->lanes);
    const vmask near = v_and(wanted, wall_is_near(wall, segment, side));
    if (!v_lanes(near))
        return;
    const vmask unknown = v_and(near, v_is_zero(side));
    if (v_lanes(unknown)) {
        find_side(m->scene->walls.of, wall, m->lanes, unknown, segment);
        side = side_of(wall, m->lanes);
    }
    const vhit hit = wall_hit(wall, segment, side, near);
    const vmask missed = lanes_that_miss(s, &hit, near);
    if (v_lanes(missed))
        m->segment.end = wall_clamp_end(wall, &m->segment, side, missed);
    vreal rank = hit.distance;
    if (wall->rule.action == BALE_WRAP)
        rank += v_min(wall_rounding(wall, segment->start) / v_abs(vec3_dot(vec3_from(hit.plane), segment->direction)),
                      segment->length);
    offer_hit(m, s, index, &hit, rank, near);
}

/* These are apart, so that the move of a model with no sets stays in registers. */
static __attribute__((noinline)) void find_mesh_hit(const bale_wall *wall, real *lanes, const vsegment *segment,
                                                    unsigned moving, vhit *hit)
{
    *hit = mesh_hit(wall, segment, side_of_set(wall, lanes), v_mask_of(moving));
}

static __attribute__((noinline)) void find_rounds_hit(const bale_wall *wall, real *lanes, const vsegment *segment,
                                                      unsigned moving, vhit *hit)
{
    const unsigned unknown = moving & v_lanes(v_is_zero(side_of_set(wall, lanes)));
    if (unknown)
        find_members(wall, lanes, unknown, segment);
    *hit = rounds_hit(wall, segment, side_of_set(wall, lanes), v_mask_of(moving));
}

BALE_INLINE void try_set(vswept_move *m, hit_search *s, size_t index)
{
    const bale_wall *wall = &m->scene->walls.of[index];
    const vsegment segment = s->segment;
    vhit hit;
    (wall->kind == BALE_WALL_MESH ? find_mesh_hit : find_rounds_hit)(wall, m->lanes, &segment, v_lanes(m->moving),
                                                                     &hit);
    const vmask slipping = v_and(lanes_that_miss(s, &hit, m->moving), v_not(v_is_zero(hit.member)));
    if (v_lanes(slipping)) {
        const vround round = round_numbered(wall->set, hit.member);
        m->segment.end = round_clamp_end(wall, &round, &m->segment, -v_sign_of(hit.member), slipping);
    }
    offer_hit(m, s, index, &hit, hit.distance, m->moving);
}

/* Lanes that have the same candidate try it together. */
static __attribute__((noinline)) void try_indexed_walls(vswept_move *m, hit_search *s)
{
    const bale_walls *walls = &m->scene->walls;
    vsearch search; /* not cleared, for speed */
    search_begin(&search, walls->index, &s->segment, search_margin(walls->indexed_size, &s->segment), m->moving);
    int32_t members[LANES];
    for (unsigned lanes; (lanes = search_next(&search, s->rank, members));) {
        while (lanes) {
            const int32_t member = members[__builtin_ctz(lanes)];
            const vmask where = v_and(v_mask_of(lanes), v_equal(v_load_int32(members), v_splat(member)));
            try_wall(m, s, walls->order[walls->direct_count + (size_t)member], where);
            lanes &= ~v_lanes(where);
        }
    }
}

BALE_INLINE vhit first_hit(vswept_move *m)
{
    const bale_walls *walls = &m->scene->walls;
    hit_search s;
    s.segment = m->segment;
    s.endless = v_less(v_splat(LONGEST_SEGMENT), m->segment.length);
    s.rank = v_splat(INFINITY);
    hit_clear(&s.first);
    if (v_lanes(s.endless)) {
        vsegment *segment = &s.segment;
        segment->length = v_min(segment->length, v_splat(LONGEST_SEGMENT));
        segment->end =
            vec3_select(s.endless, vec3_fma(segment->length, segment->direction, segment->start), segment->end);
    }
    for (const uint32_t *i = walls->order; i < walls->order + walls->direct_count; i++) {
        if (walls->of[*i].set)
            try_set(m, &s, *i);
        else
            try_wall(m, &s, *i, m->moving);
    }
    if (walls->index) {
        vswept_move own_move = *m;
        hit_search own_search = s;
        try_indexed_walls(&own_move, &own_search);
        *m = own_move;
        return own_search.first;
    }
    return s.first;
}

/* Goes to the hit, or to the end where there is none. */
BALE_INLINE void advance(vswept_move *m, vreal distance)
{
    const vmask moving = m->moving;
    m->moving = v_and(moving, v_less(distance, v_splat(INFINITY)));
    vsegment *segment = &m->segment;
    const vec3 point = vec3_select(m->moving, vec3_fma(distance, segment->direction, segment->start), segment->end);
    segment->start = vec3_select(moving, point, segment->start);
    if (m->scene->keeps_travelled)
        lanes_change(m->lanes, BALE_COLUMN_TRAVELLED, moving,
                     lanes_get(m->lanes, BALE_COLUMN_TRAVELLED) + v_select(m->moving, distance, segment->length));
    const vreal rest = segment->length - distance;
    m->hits += v_one_where(m->moving);
    m->stalls =
        v_select(m->moving, v_select(v_equal(rest, segment->length), m->stalls + v_splat(1), v_splat(0)), m->stalls);
    segment->length = v_select(m->moving, rest, segment->length);
}

BALE_INLINE void suspend(const vswept_move *m)
{
    const vmask where = m->waiting;
    lanes_change(m->lanes, BALE_COLUMN_HIT_WALL, where, m->wall);
    lanes_change_vector(m->lanes, BALE_COLUMN_HIT_NORMAL, where, m->normal);
    lanes_change_vector(m->lanes, BALE_COLUMN_HIT_DIRECTION, where, m->segment.direction);
    lanes_change(m->lanes, BALE_COLUMN_HIT_BOUNCES, where, v_splat(0));
    lanes_change(m->lanes, BALE_COLUMN_HIT_HALTS, where, v_splat(0));
    lanes_change(m->lanes, BALE_COLUMN_HIT_REST, where, m->segment.length);
    lanes_change(m->lanes, BALE_COLUMN_HIT_SENSE, where, m->sense);
    lanes_change(m->lanes, BALE_COLUMN_HIT_COUNT, where, m->hits);
    lanes_change(m->lanes, BALE_COLUMN_HIT_STALLS, where, m->stalls);
    lanes_change(m->lanes, BALE_COLUMN_HIT_MEMBER, where, m->member);
    m->outcome->waiting = true;
}

/* Resumes the moves that were suspended at blocks that draw, or else at the others. A block may have turned the turtle,
 * or stopped it. */
BALE_INLINE void resume_lanes(vswept_move *m, bool after_draws)
{
    real *lanes = m->lanes;
    const vmask waiting = m->moving;
    m->wall = lanes_get(lanes, BALE_COLUMN_HIT_WALL);
    m->moving = v_and(waiting, v_is_zero(lanes_get(lanes, BALE_COLUMN_STOPPED)));
    m->normal = lanes_get_vector(lanes, BALE_COLUMN_HIT_NORMAL);
    m->sense = lanes_get(lanes, BALE_COLUMN_HIT_SENSE);
    m->hits = lanes_get(lanes, BALE_COLUMN_HIT_COUNT);
    m->stalls = lanes_get(lanes, BALE_COLUMN_HIT_STALLS);
    m->member = lanes_get(lanes, BALE_COLUMN_HIT_MEMBER);
    m->segment.start = lanes_get_vector(lanes, BALE_COLUMN_POSITION);
    m->segment.length = lanes_get(lanes, BALE_COLUMN_HIT_REST);
    m->segment.direction = lanes_get_vector(lanes, BALE_COLUMN_HIT_DIRECTION);

    vmask resumed = waiting;
    vmask turned = v_not(v_every_lane());
    for (vmask rest = waiting, where; v_lanes(rest);) {
        const bale_wall *wall = next_block(m, &rest, &where);
        resumed = wall->rule.draws == after_draws ? resumed : v_and(resumed, v_not(where));
        turned = wall->rule.turns ? v_or(turned, where) : turned;
    }
    m->outcome->waiting |= v_lanes(resumed) != v_lanes(waiting);
    lanes_change(lanes, BALE_COLUMN_HIT_WALL, resumed, v_splat(0));
    lanes_change(lanes, BALE_COLUMN_HIT_BLOCK, resumed, v_splat(0));
    m->moving = v_and(m->moving, resumed);
    turned = v_and(turned, m->moving);
    if (v_lanes(turned)) {
        if (!m->scene->compass)
            store_frame(m, turned, frame_renormalize(load_frame(m)));
        const vec3 along = vec3_scale(m->sense, lanes_get_vector(lanes, BALE_COLUMN_HEADING));
        m->segment.direction = vec3_select(v_and(turned, v_not(v_is_zero(m->sense))), along, m->segment.direction);
    }
    vreaction reaction = {0};
    for (vmask rest = m->moving, where; v_lanes(rest);) {
        const bale_wall *wall = next_wall(m, &rest, &where);
        act(m, wall, where, lanes_true(lanes, BALE_COLUMN_HIT_BOUNCES), &reaction);
    }
    react(m, &reaction);
    m->moving = v_and(m->moving, v_not(lanes_true(lanes, BALE_COLUMN_HIT_HALTS)));
}

/* Rounding can give a hit on a surface that the turtle is leaving, or one so glancing that a block which mirrors it may
 * not turn it back. Returns the lanes that do meet the surface, with their normals tilted to leave no doubt. */
BALE_INLINE vmask confirm_hit(vswept_move *m, vmask where)
{
    const vreal rate = vec3_dot(m->segment.direction, m->normal);
    const vreal shortfall = rate + v_splat(BALE_LEAST_ANGLE(BALE_REAL_BITS == 32));
    where = v_and(where, v_is_negative(rate));
    m->normal = vec3_select(v_and(where, v_less(v_splat(0), shortfall)),
                            vec3_fma(-shortfall, m->segment.direction, m->normal), m->normal);
    return where;
}

/* Returns the lanes that need not wait for the wall's block. */
BALE_INLINE vmask wait_for_block(vswept_move *m, const bale_wall *wall, vmask where)
{
    const vmask waits = wall->rule.action == BALE_PASS ? confirm_hit(m, where) : where;
    lanes_change(m->lanes, BALE_COLUMN_HIT_BLOCK, waits, v_broadcast((real)(int32_t)wall->rule.block_number));
    vreal rows = v_splat(0);
    for (unsigned rest = wall->set ? v_lanes(waits) : 0; rest; rest &= rest - 1)
        rows[__builtin_ctz(rest)] = (real)wall->set->rows[(size_t)v_abs(m->member)[__builtin_ctz(rest)] - 1];
    if (m->scene->has_sets)
        lanes_change(m->lanes, BALE_COLUMN_HIT_INDEX, waits, rows);
    m->waiting = v_or(m->waiting, waits);
    m->moving = v_and(m->moving, v_not(waits));
    m->outcome->waiting_without_draws |= !wall->rule.draws && v_lanes(waits);
    return v_and(where, v_not(waits));
}

/* Sets the point and the normal of a hit. Returns the lanes that do meet a surface. */
BALE_INLINE vmask settle_hit(vswept_move *m, const bale_wall *wall, const vhit *hit, vmask where)
{
    vec3 point = m->segment.start;
    vec3 normal = vec3_from(hit->plane);
    if (bale_is_round(wall) || wall->kind == BALE_WALL_SET) {
        const vround round = round_met(m, wall, where);
        normal =
            round_project_hit(wall, &round, hit, wall->set ? -v_sign_of(m->member) : side_of(wall, m->lanes), &point);
    } else if (!wall->set) {
        normal = face_project_hit(hit, &point);
    }
    m->normal = vec3_select(where, normal, m->normal);
    m->segment.start = vec3_select(where, point, m->segment.start);
    const unsigned leaving = wall->kind == BALE_WALL_SET ? v_lanes(v_and(where, v_is_negative(m->member))) : 0;
    return leaving ? v_and(where,
                           v_not(v_mask_of(enter_other_members(wall, m->lanes, leaving, m->segment.start, m->member))))
                   : where;
}

BALE_INLINE void trace_hits(vswept_move *m)
{
    for (unsigned hits = 1; v_lanes(m->moving) && (hits % HITS_BETWEEN_POLLS || !bale_is_interrupted()); hits++) {
        const vhit hit = first_hit(m);
        advance(m, hit.distance);
        vreaction reaction = {0};
        for (vmask rest = m->moving, where; v_lanes(rest);) {
            const bale_wall *wall = next_wall(m, &rest, &where);
            where = settle_hit(m, wall, &hit, where);
            if (wall->rule.has_block)
                where = wait_for_block(m, wall, where);
            if (v_lanes(where))
                act(m, wall, where, v_not(v_every_lane()), &reaction);
        }
        react(m, &reaction);
    }
    lanes_change_vector(m->lanes, BALE_COLUMN_POSITION, v_every_lane(), m->segment.start);
    if (v_lanes(m->waiting))
        suspend(m);
}

/* A wrap through a low face leads to the high one, and what is left of the move may be too short to leave it. */
BALE_INLINE void keep_off_high_faces(const vswept_move *m, vmask moved)
{
    const bale_periodic_box *box = &m->scene->walls.box;
    vreal direction[3];
    vec3_to(direction, m->segment.direction);
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        if (!box->repeats[k])
            continue;
        const vreal x = lanes_get(m->lanes, BALE_COLUMN_POSITION + k);
        const vmask is_on = v_and(v_and(moved, v_equal(x, v_splat(box->high[k]))), v_not(v_is_zero(direction[k])));
        if (v_lanes(is_on))
            lanes_change(m->lanes, BALE_COLUMN_POSITION + k,
                         v_and(is_on, v_not(lanes_true(m->lanes, BALE_COLUMN_HIT_WALL))), v_splat(box->below_high[k]));
    }
}

#endif
