/* The reference's walls: first their geometry, and then a swept move, which goes from hit to hit until its length is
 * spent. swarm/walls/ does the same in vectors. */
#include "reference/geometry.h"
#include "simd/stream.h"

#include <math.h>

typedef struct {
    double distance;    /* infinite if there is no hit */
    bale_triple normal; /* facing the turtle */
} wall_hit;

static const wall_hit no_hit = {.distance = INFINITY};

static bale_triple triple_of(const double *parts) { return (bale_triple){{parts[0], parts[1], parts[2]}}; }

static double height_above(const double *face, bale_triple point)
{
    return bale_triple_dot(triple_of(face), point) - face[3];
}

/* What is left of a vector without its part along a cylinder. */
static bale_triple across_axis(const bale_wall *wall, bale_triple a)
{
    return bale_triple_mix(1, a, -bale_triple_dot(a, triple_of(wall->axis)), triple_of(wall->axis));
}

static bale_triple from_centre(const bale_wall *wall, bale_triple point)
{
    return across_axis(wall, bale_triple_mix(1, point, -1, triple_of(wall->centre)));
}

/* Positive inside. */
static double depth_in(const bale_wall *wall, bale_triple point)
{
    if (bale_is_round(wall))
        return wall->outer_radius - bale_triple_length(from_centre(wall, point));
    double depth = INFINITY;
    for (size_t i = 0; i < wall->face_count; i++)
        depth = fmin(depth, height_above(wall->faces[i], point));
    return depth;
}

/* The size of the numbers that a depth comes from, of which a tolerance is a share. */
static double scale_at(const bale_wall *wall, bale_triple point)
{
    const double largest = fmax(fmax(fabs(point.part[0]), fabs(point.part[1])), fabs(point.part[2]));
    return largest + wall->size;
}

static wall_hit hit_round(const bale_wall *wall, bale_triple point, bale_triple direction, bool inside)
{
    const bale_triple offset = from_centre(wall, point);
    const bale_triple across = across_axis(wall, direction);
    const double speed = bale_triple_length(across);
    if (speed == 0)
        return no_hit;
    const double to_nearest = -bale_triple_dot(offset, across) / (speed * speed);
    const double miss = bale_triple_length(bale_triple_mix(1, offset, to_nearest, across));
    const double radius = wall->outer_radius;
    if (!inside && (to_nearest <= 0 || miss >= radius))
        return no_hit;
    const double half_chord = sqrt(fmax((radius - miss) * (radius + miss), 0)) / speed;
    const double distance = fmax(inside ? to_nearest + half_chord : to_nearest - half_chord, 0);
    const double facing = inside ? -1 : 1;
    return (wall_hit){distance, bale_triple_normalize(bale_triple_mix(facing, offset, facing * distance, across))};
}

static wall_hit leave_faces(const bale_wall *wall, bale_triple point, bale_triple direction)
{
    wall_hit first = no_hit;
    for (size_t i = 0; i < wall->face_count; i++) {
        const bale_triple normal = triple_of(wall->faces[i]);
        const double rate = bale_triple_dot(normal, direction);
        const double distance = fmax(height_above(wall->faces[i], point), 0) / -rate;
        if (rate < 0 && distance < first.distance)
            first = (wall_hit){distance, normal};
    }
    return first;
}

static wall_hit enter_faces(const bale_wall *wall, bale_triple point, bale_triple direction)
{
    const double depth = depth_in(wall, point);
    wall_hit last = {.distance = -1};
    double exit = INFINITY;
    for (size_t i = 0; i < wall->face_count; i++) {
        const bale_triple normal = triple_of(wall->faces[i]);
        const double rate = bale_triple_dot(normal, direction);
        const double height = height_above(wall->faces[i], point);
        const double distance = depth > 0 && height == depth ? 0 : height / -rate;
        if (rate > 0 && distance > last.distance)
            last = (wall_hit){distance, bale_triple_mix(-1, normal, 0, normal)};
        if (rate < 0)
            exit = fmin(exit, height / -rate);
        if (rate == 0 && (height < 0 || (height == 0 && !wall->sealed[i])))
            return no_hit;
    }
    return last.distance >= 0 && last.distance <= exit && exit > 0 ? last : no_hit;
}

/* Where an endless ray first meets the wall. A point that is on the wrong side, and going further, hits at once. */
static wall_hit hit_wall(const bale_wall *wall, bale_triple point, bale_triple direction, bool inside)
{
    if (bale_is_round(wall))
        return hit_round(wall, point, direction, inside);
    return (inside ? leave_faces : enter_faces)(wall, point, direction);
}

static double rounding_at(const bale_reference *reference, const bale_wall *wall, bale_triple point)
{
    return BALE_WALL_TOLERANCE(reference->precision == BALE_F32) * scale_at(wall, point);
}

void bale_reference_forget_sides(const bale_reference *reference)
{
    for (uint32_t side = 0; side < reference->syntax->side_count; side++)
        reference->vars[side] = 0;
}

const bale_wall *bale_reference_wall_passed(const bale_reference *reference, double tolerance)
{
    const bale_triple point = reference->pose.position;
    for (size_t i = 0; i < reference->walls.count && !reference->stopped; i++) {
        const bale_wall *wall = &reference->walls.of[i];
        const double gap = (wall->rule.keeps_in ? 1 : -1) * depth_in(wall, point);
        if (wall->rule.action != BALE_PASS && gap < -tolerance * scale_at(wall, point))
            return wall;
    }
    return NULL;
}

/* On the surface, a turtle is on the side that it is going to. */
static bool lies_inside(const bale_reference *reference, const bale_wall *wall)
{
    const bale_triple point = reference->pose.position;
    const double depth = depth_in(wall, point);
    if (fabs(depth) > rounding_at(reference, wall, point))
        return depth > 0;
    const double nudge = 1e-7 * (bale_triple_length(point) + wall->size) + 1e-100;
    return depth_in(wall, bale_triple_mix(1, point, nudge, reference->move.direction)) > depth;
}

static bool is_inside(const bale_reference *reference, const bale_wall *wall)
{
    if (wall->rule.action != BALE_PASS)
        return wall->rule.keeps_in;
    double *side = &reference->vars[wall->rule.side];
    if (*side == 0) {
        *side = -1;
        const bale_wall *walls = reference->walls.of;
        for (const bale_wall *image = &walls[wall->first_image]; image; image = bale_next_image(walls, image))
            *side = lies_inside(reference, image) ? image->image : *side;
    }
    return *side == wall->image;
}

static const bale_wall *find_hit(const bale_reference *reference, wall_hit *first)
{
    const bale_reference_move_state *m = &reference->move;
    const bale_triple point = reference->pose.position;
    const bale_wall *found = NULL;
    double first_rank = INFINITY;
    for (const bale_wall *wall = reference->walls.of; wall < reference->walls.of + reference->walls.count; wall++) {
        const wall_hit hit = hit_wall(wall, point, m->direction, is_inside(reference, wall));
        const double *n = hit.normal.part;
        const bool only_touches = wall->rule.action == BALE_WRAP && n[0] + n[1] + n[2] > 0 && hit.distance == m->rest;
        const double yield =
            fmin(rounding_at(reference, wall, point) / fabs(bale_triple_dot(hit.normal, m->direction)), m->rest);
        const double rank = hit.distance + (wall->rule.action == BALE_WRAP ? yield : 0);
        if (hit.distance <= m->rest && !only_touches && rank < first_rank) {
            first_rank = rank;
            *first = hit;
            found = wall;
        }
    }
    return found;
}

void bale_reference_check_heading(bale_reference *reference, uint32_t statement)
{
    const bale_reference_move_state *m = &reference->move;
    if (reference->syntax->statements[statement].by_heading && m->sense == 0 &&
        bale_triple_length(bale_triple_mix(1, reference->pose.heading, -1, m->hit_direction)) > BALE_ALONG_HEADING) {
        reference->refused = statement;
        reference->is_abandoned = true;
    }
}

void bale_reference_steer(bale_reference *reference, uint32_t statement, bale_triple argument)
{
    bale_reference_move_state *m = &reference->move;
    const bale_statement_kind kind = reference->syntax->statements[statement].kind;
    bale_reference_check_heading(reference, statement);
    if (kind == BALE_DO_AIM)
        argument = bale_triple_mix(1, argument, -1, reference->pose.position);
    const bool has_direction = kind == BALE_DO_FACE || kind == BALE_DO_AIM || kind == BALE_DO_REDIRECT;
    if (kind == BALE_DO_ROLL || (has_direction && bale_triple_length(argument) == 0))
        return;
    if (kind == BALE_DO_REDIRECT)
        m->hit_direction = bale_triple_normalize(argument);
    if (m->is_move)
        m->sense = kind != BALE_DO_REDIRECT;
}

static void run_block(bale_reference *reference, const bale_wall *wall)
{
    bale_reference_move_state *m = &reference->move;
    const uint64_t outer_key = reference->key;
    const uint64_t outer_index = reference->index;
    reference->key = bale_hit_key(bale_branch_key(outer_key, outer_index), m->number);
    reference->index = m->blocks_drawn;
    m->blocks_drawn += wall->rule.draws;
    m->hit_direction = m->direction;
    const uint32_t declaration = wall->rule.statement;
    bale_reference_run_block(reference, declaration + 1, reference->syntax->statements[declaration].end);
    reference->key = outer_key;
    reference->index = outer_index;
    const bale_triple heading = reference->pose.heading;
    m->direction = m->sense != 0 ? bale_triple_mix(m->sense, heading, 0, heading) : m->hit_direction;
}

static bale_triple mirror(bale_triple a, bale_triple normal)
{
    return bale_triple_mix(1, a, -2 * bale_triple_dot(a, normal), normal);
}

static void deflect(bale_reference *reference, const bale_wall *wall, bool mirrored)
{
    bale_reference_move_state *m = &reference->move;
    const bool is_f32 = reference->precision == BALE_F32;
    const bale_triple normal = m->normal;
    const double rate = bale_triple_dot(m->direction, normal);
    double least = BALE_LEAST_ANGLE(is_f32);
    if (bale_is_round(wall) && (wall->rule.keeps_in || wall->rule.action == BALE_PASS))
        least = fmax(least, BALE_LEAST_CURVED_ANGLE(is_f32) * bale_triple_length(across_axis(wall, m->direction)));
    if (!mirrored && fabs(rate) >= least)
        return;
    const double wanted = (mirrored || rate >= 0 ? 1 : -1) * fmax(fabs(rate), least);
    m->direction = bale_triple_normalize(bale_triple_mix(1, m->direction, wanted - rate, normal));

    bale_pose *pose = &reference->pose;
    bale_triple heading = mirrored ? mirror(pose->heading, normal) : pose->heading;
    if (m->sense != 0)
        heading = bale_triple_mix(m->sense, m->direction, 0, heading);
    if (reference->syntax->compass) {
        bale_pose_compass_face(pose, heading);
        return;
    }
    pose->heading = heading;
    pose->left = bale_triple_normalize(bale_triple_cross(mirrored ? mirror(pose->up, normal) : pose->up, heading));
    pose->up = bale_triple_cross(heading, pose->left);
}

/* The one of a wall and its images that a point is deepest in, or nearest to. */
static const bale_wall *nearest_image(const bale_wall *walls, const bale_wall *first, bale_triple point)
{
    const bale_wall *nearest = first;
    for (const bale_wall *image = first; image; image = bale_next_image(walls, image))
        nearest = depth_in(image, point) > depth_in(nearest, point) ? image : nearest;
    return nearest;
}

/* A wrap keeps a turtle's side of a surface that repeats with the box. */
static void wrap_side(const bale_reference *reference, const bale_wall *first, bale_triple from, bale_triple to)
{
    const bale_wall *after = nearest_image(reference->walls.of, first, to);
    const double change = depth_in(after, to) - depth_in(nearest_image(reference->walls.of, first, from), from);
    double *side = &reference->vars[first->rule.side];
    if (first->lies_on_seam || fabs(change) > rounding_at(reference, first, from) + rounding_at(reference, first, to))
        *side = 0;
    else if (*side > 0)
        *side = after->image;
}

static void wrap(bale_reference *reference, const bale_wall *box)
{
    const bale_triple from = reference->pose.position;
    for (size_t k = 0; k < 3; k++) {
        const double jump = reference->move.normal.part[k] * (box->high[k] - box->low[k]);
        reference->pose.position.part[k] += jump;
        reference->wraps.part[k] -= jump;
    }
    for (const bale_wall *wall = reference->walls.of; wall < reference->walls.of + reference->walls.count; wall++)
        if (wall->rule.action == BALE_PASS && wall->image == 1)
            wrap_side(reference, wall, from, reference->pose.position);
}

static bool leads_in(const bale_reference_move_state *m) { return bale_triple_dot(m->direction, m->normal) < 0; }

static void act(bale_reference *reference, const bale_wall *wall)
{
    const bale_action action = reference->move.bounces ? BALE_BOUNCE : wall->rule.action;
    const bool into = leads_in(&reference->move);
    if (action == BALE_STOP)
        bale_reference_stop(reference);
    else if (action == BALE_WRAP && into)
        wrap(reference, wall);
    else if (action != BALE_WRAP)
        deflect(reference, wall, action == BALE_BOUNCE && into);
    if (action == BALE_PASS && into)
        reference->vars[wall->rule.side] = is_inside(reference, wall) ? -1.0 : wall->image;
}

static void go(bale_reference *reference, double distance)
{
    reference->pose.position = bale_triple_mix(1, reference->pose.position, distance, reference->move.direction);
    reference->travelled += distance;
}

static void trace_hits(bale_reference *reference)
{
    bale_reference_move_state *m = &reference->move;
    int stalls = 0;
    for (int hits = 0; hits < BALE_MOST_HITS && stalls < BALE_MOST_STALLS; hits++) {
        wall_hit hit = {0};
        const bale_wall *wall = find_hit(reference, &hit);
        go(reference, wall ? hit.distance : m->rest);
        if (!wall)
            return;
        stalls = m->rest - hit.distance == m->rest ? stalls + 1 : 0;
        m->rest -= hit.distance;
        m->normal = hit.normal;
        m->bounces = false;
        if (wall->rule.has_block && (wall->rule.action != BALE_PASS || leads_in(m)))
            run_block(reference, wall);
        if (!reference->stopped)
            act(reference, wall);
        if (!bale_reference_goes_on(reference) || m->halts)
            return;
    }
    reference->capped_moves++;
}

/* A box that wraps does not hold its high faces, even once a position has been rounded to the run's precision. */
static void keep_off_high_faces(bale_reference *reference)
{
    const bale_periodic_box *box = &reference->walls.box;
    for (size_t k = 0; k < 3; k++) {
        double *x = &reference->pose.position.part[k];
        const double high = box->high[k];
        if (box->repeats[k] && reference->move.direction.part[k] != 0 && *x > box->below_high[k] &&
            *x <= high + BALE_WALL_TOLERANCE(false) * (high - box->low[k]))
            *x = box->below_high[k];
    }
}

void bale_reference_move(bale_reference *reference, uint32_t statement, bale_triple by, bool along_heading)
{
    bale_pose *pose = &reference->pose;
    const double length = along_heading ? fabs(by.part[0]) : bale_triple_length(by);
    const double sense = along_heading ? copysign(1, by.part[0]) : 0;
    if (along_heading)
        by = bale_triple_mix(by.part[0], pose->heading, 0, pose->heading);
    if (reference->observe)
        reference->observe(reference->observer, statement, pose->position, by);
    if (reference->walls.count > 0 && length > 0 && isfinite(bale_triple_length(pose->position))) {
        reference->move = (bale_reference_move_state){
            .direction =
                along_heading ? bale_triple_mix(sense, pose->heading, 0, pose->heading) : bale_triple_normalize(by),
            .rest = length,
            .sense = sense,
            .is_move = !along_heading,
            .number = reference->syntax->statements[statement].symbol};
        reference->is_moving = true;
        trace_hits(reference);
        reference->is_moving = false;
        keep_off_high_faces(reference);
        return;
    }
    pose->position = bale_triple_mix(1, pose->position, 1, by);
    reference->travelled += length;
}
