/* One move among the walls, a hit at a time. */
#include "reference/geometry.h"
#include "reference/surfaces.h"
#include "simd/stream.h"

#include <math.h>

typedef struct {
    bale_triple direction;
    double rest;
    double sense; /* 1 along the heading, -1 against it, and 0 for `move` */
    uint32_t statement;
    uint64_t blocks_run;
} flight;

void bale_reference_forget_sides(const bale_reference *reference)
{
    for (uint32_t side = 0; side < reference->syntax->side_count; side++)
        reference->vars[side] = 0;
}

bool bale_reference_strays(const bale_reference *reference, const bale_wall *wall, bale_precision precision)
{
    const bale_triple point = reference->pose.position;
    const double gap = (wall->rule.keeps_in ? 1 : -1) * bale_surface_depth(wall, point);
    return !reference->stopped && gap < -bale_surface_tolerance(wall, point, precision);
}

static bool is_inside(const bale_reference *reference, const bale_wall *wall, bale_triple direction)
{
    if (wall->rule.action != BALE_PASS)
        return wall->rule.keeps_in;
    double *side = &reference->vars[wall->rule.side];
    if (*side == 0) {
        bale_triple point = reference->pose.position;
        const double tolerance = bale_surface_tolerance(wall, point, reference->precision);
        double depth = bale_surface_depth(wall, point);
        if (fabs(depth) <= tolerance) {
            point = bale_triple_mix(1, point, 1e-7 * (bale_triple_length(point) + wall->size) + 1e-100, direction);
            depth = bale_surface_depth(wall, point) - depth;
        }
        *side = depth > 0 ? 1 : -1;
    }
    return *side > 0;
}

static const bale_wall *find_hit(const bale_reference *reference, const flight *f, bale_hit *first)
{
    const bale_wall *found = NULL;
    double first_rank = INFINITY;
    for (const bale_wall *wall = reference->walls; wall < reference->walls + reference->syntax->wall_count; wall++) {
        const bale_hit hit =
            bale_surface_hit(wall, reference->pose.position, f->direction, is_inside(reference, wall, f->direction));
        const double *n = hit.normal.part;
        const bool only_touches = wall->rule.action == BALE_WRAP && n[0] + n[1] + n[2] > 0 && hit.distance == f->rest;
        const double rounding = bale_surface_tolerance(wall, reference->pose.position, reference->precision);
        const double yield = fmin(rounding / fabs(bale_triple_dot(hit.normal, f->direction)), f->rest);
        const double rank = hit.distance + (wall->rule.action == BALE_WRAP ? yield : 0);
        if (hit.distance <= f->rest && !only_touches && rank < first_rank) {
            first_rank = rank;
            *first = hit;
            found = wall;
        }
    }
    return found;
}

static void run_block(bale_reference *reference, const bale_wall *wall, flight *f)
{
    const uint64_t outer_key = reference->key;
    const uint64_t outer_index = reference->index;
    const bale_triple before = reference->pose.heading;
    reference->key = bale_hit_key(bale_branch_key(outer_key, outer_index), f->statement);
    reference->index = f->blocks_run++;
    const uint32_t declaration = wall->rule.statement;
    bale_reference_run_block(reference, declaration + 1, reference->syntax->statements[declaration].end);
    reference->key = outer_key;
    reference->index = outer_index;

    const bale_triple heading = reference->pose.heading;
    const bale_triple change = bale_triple_mix(1, heading, -1, before);
    if (f->sense == 0 && bale_triple_dot(change, change) > BALE_TURNED)
        f->sense = 1;
    if (f->sense != 0)
        f->direction = bale_triple_mix(f->sense, heading, 0, heading);
}

static bale_triple mirror(bale_triple a, bale_triple normal)
{
    return bale_triple_mix(1, a, -2 * bale_triple_dot(a, normal), normal);
}

static void deflect(bale_reference *reference, const bale_wall *wall, flight *f, bool mirrored)
{
    const bool is_f32 = reference->precision == BALE_F32;
    const bale_triple normal = reference->hit_normal;
    const double rate = bale_triple_dot(f->direction, normal);
    double least = BALE_LEAST_ANGLE(is_f32);
    if (bale_is_round(wall) && (wall->rule.keeps_in || wall->rule.action == BALE_PASS))
        least =
            fmax(least, BALE_LEAST_CURVED_ANGLE(is_f32) * bale_triple_length(bale_surface_across(wall, f->direction)));
    if (!mirrored && fabs(rate) >= least)
        return;
    const double wanted = (mirrored || rate >= 0 ? 1 : -1) * fmax(fabs(rate), least);
    f->direction = bale_triple_normalize(bale_triple_mix(1, f->direction, wanted - rate, normal));

    bale_pose *pose = &reference->pose;
    bale_triple heading = mirrored ? mirror(pose->heading, normal) : pose->heading;
    if (f->sense != 0)
        heading = bale_triple_mix(f->sense, f->direction, 0, heading);
    if (reference->syntax->compass) {
        bale_pose_compass_face(pose, heading);
        return;
    }
    pose->heading = heading;
    pose->left = bale_triple_normalize(bale_triple_cross(mirrored ? mirror(pose->up, normal) : pose->up, heading));
    pose->up = bale_triple_cross(heading, pose->left);
}

static void wrap(bale_reference *reference, const bale_wall *wall)
{
    for (size_t k = 0; k < 3; k++) {
        const double jump = reference->hit_normal.part[k] * (-wall->faces[2 * k + 1][3] - wall->faces[2 * k][3]);
        reference->pose.position.part[k] += jump;
        reference->wraps.part[k] -= jump;
    }
    bale_reference_forget_sides(reference);
}

static void act(bale_reference *reference, const bale_wall *wall, flight *f)
{
    const bale_action action = wall->rule.action;
    const bool into = bale_triple_dot(f->direction, reference->hit_normal) < 0;
    if (action == BALE_STOP)
        bale_reference_stop(reference);
    else if (action == BALE_WRAP && into)
        wrap(reference, wall);
    else if (action != BALE_WRAP)
        deflect(reference, wall, f, action == BALE_BOUNCE && into);
    if (action == BALE_PASS && into)
        reference->vars[wall->rule.side] *= -1;
}

static void go(bale_reference *reference, const flight *f, double distance)
{
    reference->pose.position = bale_triple_mix(1, reference->pose.position, distance, f->direction);
    reference->travelled += distance;
}

static void fly(bale_reference *reference, flight f)
{
    int stalls = 0;
    for (int hits = 0; hits < BALE_MOST_HITS && stalls < BALE_MOST_STALLS; hits++) {
        bale_hit hit = {0};
        const bale_wall *wall = find_hit(reference, &f, &hit);
        go(reference, &f, wall ? hit.distance : f.rest);
        if (!wall)
            return;
        stalls = f.rest - hit.distance == f.rest ? stalls + 1 : 0;
        f.rest -= hit.distance;
        reference->hit_normal = hit.normal;
        if (wall->rule.has_block)
            run_block(reference, wall, &f);
        if (!reference->stopped)
            act(reference, wall, &f);
        if (reference->stopped)
            return;
    }
    reference->capped_moves++;
}

void bale_reference_move(bale_reference *reference, uint32_t statement, bale_triple by, bool along_heading)
{
    bale_pose *pose = &reference->pose;
    const double length = along_heading ? fabs(by.part[0]) : bale_triple_length(by);
    if (reference->syntax->wall_count > 0 && length > 0 && isfinite(bale_triple_length(pose->position))) {
        const double sense = along_heading ? copysign(1, by.part[0]) : 0;
        const bale_triple direction =
            along_heading ? bale_triple_mix(sense, pose->heading, 0, pose->heading) : bale_triple_normalize(by);
        fly(reference, (flight){direction, length, sense, statement, 0});
        return;
    }
    pose->position =
        bale_triple_mix(1, pose->position, along_heading ? by.part[0] : 1, along_heading ? pose->heading : by);
    reference->travelled += length;
}
