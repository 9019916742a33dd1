/* The reference's swept move, which goes from hit to hit until its length is spent. swarm/walls/ does the same in
 * vectors. */
#include "reference/walls.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>

static double rounding_at(const bale_reference *reference, const bale_wall *wall, bale_triple point)
{
    return BALE_WALL_TOLERANCE(reference->precision == BALE_F32) * bale_reference_scale(wall, point);
}

void bale_reference_forget_sides(const bale_reference *reference)
{
    for (uint32_t side = 0; side < reference->syntax->side_count; side++)
        reference->vars[side] = 0;
}

const bale_wall *bale_reference_wall_passed(const bale_walls *walls, bale_triple point, double tolerance)
{
    for (const bale_wall *wall = walls->of; wall && wall < walls->of + walls->count; wall++) {
        const double margin = tolerance * bale_reference_scale(wall, point);
        if (wall->rule.action == BALE_PASS)
            continue;
        if (wall->set ? bale_reference_is_past_set(wall, point, margin)
                      : (wall->rule.keeps_in ? 1 : -1) * bale_reference_depth(wall, point) < -margin)
            return wall;
    }
    return NULL;
}

/* On the surface, a turtle is on the side that it is going to. */
static bool lies_inside(const bale_reference *reference, const bale_wall *wall)
{
    const bale_triple point = reference->pose.position;
    const double depth = bale_reference_depth(wall, point);
    if (fabs(depth) > rounding_at(reference, wall, point))
        return depth > 0;
    const double nudge = 1e-7 * (bale_triple_length(point) + wall->size) + 1e-100;
    return bale_reference_depth(wall, bale_triple_mix(1, point, nudge, reference->move.direction)) > depth;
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

static const bale_wall *find_hit(const bale_reference *reference, bale_reference_hit *first)
{
    const bale_reference_move_state *m = &reference->move;
    const bale_triple point = reference->pose.position;
    const bale_wall *found = NULL;
    double first_rank = INFINITY;
    for (const bale_wall *wall = reference->walls.of; wall < reference->walls.of + reference->walls.count; wall++) {
        const bale_reference_hit hit =
            wall->set ? bale_reference_hit_set(reference, wall)
                      : bale_reference_hit_wall(wall, point, m->direction, is_inside(reference, wall));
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
        bale_triple_length(bale_triple_mix(1, reference->pose.heading, -1, m->hit_direction)) > BALE_ALONG_HEADING)
        bale_reference_fail(reference, bale_refuse_steering(reference->syntax, statement));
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
    const uint32_t declaration = wall->rule.block_statement;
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
    const bale_wall round =
        wall->kind == BALE_WALL_SET ? bale_reference_member(wall, (size_t)labs(m->member) - 1) : *wall;
    if (bale_is_round(&round) && (wall->rule.keeps_in || wall->rule.action == BALE_PASS))
        least = fmax(least,
                     BALE_LEAST_CURVED_ANGLE(is_f32) * bale_triple_length(bale_reference_across(&round, m->direction)));
    if (wall->kind == BALE_WALL_MESH && rate >= 0) {
        const double thickness = bale_reference_thickness(reference, wall);
        least = fmax(least, fmin(thickness / m->rest, 0.5));
        m->rest = m->rest < 2 * thickness ? 0 : m->rest;
    }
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
        nearest = bale_reference_depth(image, point) > bale_reference_depth(nearest, point) ? image : nearest;
    return nearest;
}

/* A wrap keeps a turtle's side of a surface that repeats with the box. */
static void wrap_side(const bale_reference *reference, const bale_wall *first, bale_triple from, bale_triple to)
{
    const bale_wall *after = nearest_image(reference->walls.of, first, to);
    const double change =
        bale_reference_depth(after, to) - bale_reference_depth(nearest_image(reference->walls.of, first, from), from);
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
        if (wall->set)
            bale_reference_wrap_member(reference, wall);
        else if (wall->rule.action == BALE_PASS && wall->image == 1)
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
    const ptrdiff_t member = reference->move.member;
    if (action == BALE_PASS && into && wall->set)
        reference->vars[wall->rule.side] = (double)(wall->kind == BALE_WALL_SET && member < 0 ? -1 : member);
    else if (action == BALE_PASS && into)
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
        bale_reference_hit hit = {0};
        const bale_wall *wall = find_hit(reference, &hit);
        go(reference, wall ? hit.distance : m->rest);
        if (!wall)
            return;
        stalls = m->rest - hit.distance == m->rest ? stalls + 1 : 0;
        m->rest -= hit.distance;
        m->normal = hit.normal;
        m->bounces = false;
        m->member = hit.member;
        m->hit_index = wall->set ? wall->set->rows[labs(hit.member) - 1] : 0;
        if (wall->kind == BALE_WALL_SET && bale_reference_enters_other_member(reference, wall))
            continue;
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
