/* The reference's sets and meshes. */
#include "reference/walls.h"

#include <math.h>
#include <string.h>

static bale_triple minus(bale_triple a, bale_triple b) { return bale_triple_mix(1, a, -1, b); }

static bale_wall wall_of(const bale_round *round)
{
    bale_wall wall = {.kind = BALE_WALL_CYLINDER, .outer_radius = round->radius};
    memcpy(wall.centre, round->centre, sizeof wall.centre);
    memcpy(wall.axis, round->axis, sizeof wall.axis);
    return wall;
}

bale_wall bale_reference_member(const bale_wall *wall, size_t member) { return wall_of(&wall->set->rounds[member]); }

static double depth_in(const bale_set *set, size_t member, bale_triple point)
{
    const bale_wall wall = wall_of(&set->rounds[member]);
    return bale_reference_depth(&wall, point);
}

/* Of all but one, or of the images of one row. */
static size_t deepest_member(const bale_set *set, bale_triple point, size_t except, const uint32_t *row, double *depth)
{
    size_t deepest = 0;
    *depth = -INFINITY;
    for (size_t i = 0; i < set->count; i++) {
        if (i != except && (!row || set->rows[i] == *row) && depth_in(set, i, point) > *depth) {
            *depth = depth_in(set, i, point);
            deepest = i;
        }
    }
    return deepest;
}

static bale_triple normal_of(const double corners[3][3])
{
    const bale_triple first = bale_triple_of(corners[0]);
    return bale_triple_normalize(
        bale_triple_cross(minus(bale_triple_of(corners[1]), first), minus(bale_triple_of(corners[2]), first)));
}

/* By the solid angle of its triangles, which face outward. */
static bool is_in_mesh(const bale_set *set, bale_triple point)
{
    double angle = 0;
    for (size_t i = 0; i < set->count; i++) {
        if (set->body_of[i] == BALE_NO_ITEM)
            continue;
        bale_triple to[3];
        for (size_t k = 0; k < 3; k++)
            to[k] = bale_triple_normalize(minus(bale_triple_of(set->corners[i][k]), point));
        angle += 2 * atan2(bale_triple_dot(to[0], bale_triple_cross(to[1], to[2])), 1 + bale_triple_dot(to[0], to[1]) +
                                                                                        bale_triple_dot(to[1], to[2]) +
                                                                                        bale_triple_dot(to[2], to[0]));
    }
    return fabs(remainder(angle / (4 * M_PI), 2)) > 0.5;
}

bool bale_reference_locate(const bale_set *set, bale_triple point, size_t *first)
{
    for (*first = 0; *first < (set->rounds ? set->count : set->body_count); ++*first)
        if (set->rounds ? depth_in(set, *first, point) >= 0 : bale_bounds_hold(&set->bodies[*first], point.part, 0))
            return set->rounds || is_in_mesh(set, point);
    return false;
}

bool bale_reference_is_past_set(const bale_wall *wall, bale_triple point, double margin)
{
    const bale_set *set = wall->set;
    if (set->rounds) {
        double depth = 0;
        deepest_member(set, point, SIZE_MAX, NULL, &depth);
        return (wall->rule.keeps_in ? depth : -depth) < -margin;
    }
    for (size_t i = 0; i < set->count && margin > 0; i++) {
        const double(*corners)[3] = (const double(*)[3])set->corners[i];
        const bale_bounds bounds = bale_bounds_of_triangle(corners);
        if (bale_bounds_hold(&bounds, point.part, margin) &&
            fabs(bale_triple_dot(normal_of(corners), minus(point, bale_triple_of(*corners)))) <= margin)
            return false;
    }
    return bale_has_inside(set) && bale_reference_locate(set, point, &(size_t){0}) != wall->rule.keeps_in;
}

static double way_in_mesh(const bale_set *set, bale_triple point, bale_triple direction, double length, double margin)
{
    for (size_t i = 0; i < set->count; i++) {
        const double(*corners)[3] = (const double(*)[3])set->corners[i];
        const bale_triple normal = normal_of(corners);
        const double rate = bale_triple_dot(normal, direction);
        const double depth = bale_triple_dot(normal, minus(bale_triple_of(*corners), point));
        bool leaves = depth >= -margin && rate * length > fmax(depth, 0) + margin;
        for (size_t k = 0; k < 3 && leaves; k++) {
            const bale_triple edge =
                bale_triple_normalize(minus(bale_triple_of(corners[(k + 1) % 3]), bale_triple_of(corners[k])));
            const bale_triple hit = bale_triple_mix(1, point, depth / rate, direction);
            leaves =
                bale_triple_dot(bale_triple_cross(edge, minus(hit, bale_triple_of(corners[k]))), normal) >= -margin;
        }
        length = leaves ? fmax(depth / rate, 0) : length;
    }
    return length;
}

double bale_reference_way_within(const bale_wall *wall, bale_triple point, bale_triple direction, double length,
                                 double margin)
{
    if (wall->kind == BALE_WALL_MESH)
        return way_in_mesh(wall->set, point, direction, length, margin);
    const bale_triple end = bale_triple_mix(1, point, length, direction);
    double reached = 0;
    for (double before = -1; reached > before + margin;) {
        before = reached;
        const bale_triple here = bale_triple_mix(1, point, before, direction);
        for (size_t i = 0; i < (wall->set ? wall->set->count : 1); i++) {
            const bale_wall part = wall->set ? bale_reference_member(wall, i) : *wall;
            if (wall->set && bale_reference_depth(&part, here) < -margin)
                continue;
            if (bale_reference_depth(&part, end) >= -margin)
                return length;
            bale_triple along = direction;
            for (size_t k = 0; k < 3; k++) /* so that it can run along a face */
                along.part[k] = fabs(along.part[k]) * length > margin ? along.part[k] : 0;
            reached = fmax(reached, fmin(before + bale_reference_hit_wall(&part, here, along, true).distance, length));
        }
    }
    return reached;
}

static double rounding_at(const bale_reference *reference, const bale_wall *wall)
{
    return BALE_WALL_TOLERANCE(reference->precision == BALE_F32) * bale_reference_scale(wall, reference->pose.position);
}

/* On the surface, a turtle that may pass is on the side that it is going to. */
static double find_member(const bale_reference *reference, const bale_wall *wall)
{
    const bale_triple point = reference->pose.position;
    double depth = 0;
    const size_t member = deepest_member(wall->set, point, SIZE_MAX, NULL, &depth);
    const bale_wall round = bale_reference_member(wall, member);
    const double rounding = rounding_at(reference, wall);
    if (wall->rule.action != BALE_PASS)
        return depth >= -BALE_MEMBER_TOLERANCE * bale_reference_scale(wall, point) ? (double)member + 1 : 0;
    const bale_triple outward = bale_reference_across(&round, minus(point, bale_triple_of(round.centre)));
    const bool is_in = fabs(depth) <= rounding ? bale_triple_dot(outward, reference->move.direction) < 0 : depth > 0;
    return is_in ? (double)member + 1 : -1;
}

static bale_reference_hit hit_rounds(const bale_reference *reference, const bale_wall *wall)
{
    double *side = wall->rule.has_side ? &reference->vars[wall->rule.side] : &(double){-1};
    *side = *side == 0 ? find_member(reference, wall) : *side;
    bale_reference_hit first = {.distance = INFINITY};
    for (size_t i = 0; i < wall->set->count; i++) {
        const bale_wall round = bale_reference_member(wall, i);
        if (*side >= 0 && *side != (double)i + 1)
            continue;
        bale_reference_hit hit =
            bale_reference_hit_wall(&round, reference->pose.position, reference->move.direction, *side > 0);
        hit.member = (*side > 0 ? -1 : 1) * (ptrdiff_t)(i + 1);
        first = hit.distance < first.distance ? hit : first;
    }
    return first;
}

bool bale_reference_enters_other_member(const bale_reference *reference, const bale_wall *wall)
{
    if (reference->move.member > 0)
        return false;
    double depth = 0;
    const size_t other =
        deepest_member(wall->set, reference->pose.position, (size_t)(-reference->move.member - 1), NULL, &depth);
    if (depth <= rounding_at(reference, wall))
        return false;
    reference->vars[wall->rule.side] = (double)other + 1;
    return true;
}

void bale_reference_wrap_member(const bale_reference *reference, const bale_wall *wall)
{
    double *side = wall->rule.has_side ? &reference->vars[wall->rule.side] : &(double){0};
    if (wall->kind == BALE_WALL_SET && *side > 0)
        *side = 1 + (double)deepest_member(wall->set, reference->pose.position, SIZE_MAX,
                                           &wall->set->rows[(size_t)*side - 1], &(double){0});
}

double bale_reference_thickness(const bale_reference *reference, const bale_wall *wall)
{
    return BALE_MESH_THICKNESS(reference->precision == BALE_F32) *
           (fmax(bale_largest3(reference->pose.position.part), wall->size) + bale_longest_side(&wall->set->bounds));
}

/* A move's rest, and the distances along it that lie in all the half-spaces so far. */
typedef struct {
    bale_triple start, direction;
    double entry, exit;
} clipped_ray;

/* To where normal . (x - point) is at least -margin. */
static void clip(clipped_ray *ray, bale_triple normal, bale_triple point, double margin)
{
    const double height = bale_triple_dot(normal, minus(ray->start, point)) + margin;
    const double rate = bale_triple_dot(normal, ray->direction);
    if (rate > 0)
        ray->entry = fmax(ray->entry, -height / rate);
    else if (height < 0)
        ray->exit = -1;
    else if (rate < 0)
        ray->exit = fmin(ray->exit, -height / rate);
}

static void clip_to_prism(clipped_ray *ray, const double corners[3][3], bale_triple normal, double thickness)
{
    const bale_bounds bounds = bale_bounds_of_triangle(corners);
    clip(ray, normal, bale_triple_of(*corners), thickness);
    clip(ray, bale_triple_mix(-1, normal, 0, normal), bale_triple_of(*corners), thickness);
    for (size_t k = 0; k < 3; k++) {
        const bale_triple edge = minus(bale_triple_of(corners[(k + 1) % 3]), bale_triple_of(corners[k]));
        const double length = fabs(edge.part[0]) + fabs(edge.part[1]) + fabs(edge.part[2]);
        clip(ray, bale_triple_cross(normal, edge), bale_triple_of(corners[k]), thickness * length);
        clip(ray, (bale_triple){{k == 0, k == 1, k == 2}}, bale_triple_of(bounds.low), thickness);
        clip(ray, (bale_triple){{-(k == 0), -(k == 1), -(k == 2)}}, bale_triple_of(bounds.high), thickness);
    }
}

static double height_over(const bale_set *set, size_t triangle, bale_triple point)
{
    const double(*corners)[3] = (const double(*)[3])set->corners[triangle];
    return bale_triple_dot(normal_of(corners), minus(point, bale_triple_of(*corners)));
}

/* Which side of a triangle a turtle is on where it enters its prism: 1 in front, -1 behind, and 0 if it is free. */
static double side_at_entry(const bale_reference *reference, const bale_wall *wall, size_t triangle, clipped_ray ray)
{
    const bale_set *set = wall->set;
    const double thickness = bale_reference_thickness(reference, wall);
    const bale_triple entry = bale_triple_mix(1, ray.start, ray.entry, ray.direction);
    const double crossed = wall->rule.has_side ? reference->vars[wall->rule.side] : 0;
    const size_t last = crossed != 0 ? (size_t)fabs(crossed) - 1 : 0;
    const double cosine = bale_triple_dot(normal_of((const double(*)[3])set->corners[last]),
                                          normal_of((const double(*)[3])set->corners[triangle]));
    if (crossed != 0 && fabs(height_over(set, last, ray.start)) <= 2 * thickness &&
        fabs(height_over(set, last, entry)) <= 2 * thickness)
        return copysign(1, cosine < BALE_BACK_TO_BACK ? -crossed : crossed);
    if (fabs(height_over(set, triangle, entry)) >= thickness / 4)
        return copysign(1, height_over(set, triangle, entry));
    if (wall->rule.action != BALE_PASS && bale_has_inside(set))
        return wall->rule.keeps_in ? -1 : 1;
    return ray.entry > 0 ? copysign(1, height_over(set, triangle, ray.start)) : 0;
}

static bale_reference_hit hit_mesh(const bale_reference *reference, const bale_wall *wall)
{
    const bale_reference_move_state *m = &reference->move;
    const double thickness = bale_reference_thickness(reference, wall);
    const bale_triple start = reference->pose.position;
    const bale_triple by = minus(bale_triple_mix(1, start, fmin(m->rest, 1e150), m->direction), start);
    bale_reference_hit first = {.distance = INFINITY};
    for (size_t i = 0; i < wall->set->count; i++) {
        const double(*corners)[3] = (const double(*)[3])wall->set->corners[i];
        const bale_triple normal = normal_of(corners);
        clipped_ray ray = {start, m->direction, 0, m->rest};
        const bool is_near =
            wall->rule.has_side && fabs(height_over(wall->set, i, start)) <= BALE_THICKER_WHEN_NEAR * thickness;
        clip_to_prism(&ray, corners, normal, is_near ? BALE_THICKER_WHEN_NEAR * thickness : thickness);
        if (!(ray.entry <= ray.exit && ray.entry < first.distance))
            continue;
        const double side = side_at_entry(reference, wall, i, ray);
        const double rise = side * bale_triple_dot(normal, by);
        /* Rounding can carry a move toward a surface that it leads away from. */
        if (rise < 0 && (side * bale_triple_dot(normal, m->direction) < 0 ||
                         side * height_over(wall->set, i, start) + rise < thickness / 2))
            first = (bale_reference_hit){ray.entry, bale_triple_mix(side, normal, 0, normal),
                                         (ptrdiff_t)-side * (ptrdiff_t)(i + 1)};
    }
    return first;
}

bale_reference_hit bale_reference_hit_set(const bale_reference *reference, const bale_wall *wall)
{
    if (bale_reference_skips(reference, wall->set))
        return (bale_reference_hit){.distance = INFINITY};
    return (wall->kind == BALE_WALL_MESH ? hit_mesh : hit_rounds)(reference, wall);
}
