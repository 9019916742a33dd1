#include "swarm/sets/locate.h"

/* From the centre or the axis. */
static void offset_from(const double centre[3], const double axis[3], const double point[3], double offset[3])
{
    bale_subtract3(point, centre, offset);
    const double along = bale_dot3(offset, axis);
    for (size_t k = 0; k < 3; k++)
        offset[k] -= along * axis[k];
}

static double depth_in_round(const double centre[3], const double axis[3], double radius, const double point[3])
{
    double offset[3];
    offset_from(centre, axis, point, offset);
    return radius - sqrt(bale_dot3(offset, offset));
}

static double depth_in_member(const bale_set *set, size_t member, const double point[3])
{
    const bale_round *round = &set->rounds[member];
    return depth_in_round(round->centre, round->axis, round->radius, point);
}

double bale_depth_in_wall(const bale_wall *wall, const double point[3])
{
    if (bale_is_round(wall))
        return depth_in_round(wall->centre, wall->axis, wall->outer_radius, point);
    double depth = INFINITY;
    for (size_t i = 0; i < wall->face_count; i++)
        depth = fmin(depth, bale_dot3(wall->faces[i], point) - wall->faces[i][3]);
    return depth;
}

/* What an index must allow for the rounding of a depth. */
static double rounding_at(const bale_set *set, const double point[3])
{
    return BALE_WALL_TOLERANCE(false) * (bale_largest3(point) + set->size);
}

/* Which side of an edge the x axis passes, once the ray's start is the origin. Where it meets the edge, it is taken to
 * be moved a little along y, and far less along z. So it passes through just one of the triangles there. */
static bool passes_left(const double from[3], const double to[3], double *area)
{
    *area = bale_product_difference(from[1], to[2], from[2], to[1]);
    if (*area != 0)
        return *area > 0;
    return from[2] != to[2] ? from[2] > to[2] : to[1] > from[1];
}

static bool ray_crosses(const double corners[3][3], const double point[3])
{
    double own[3][3];
    for (size_t k = 0; k < 3; k++)
        bale_subtract3(corners[k], point, own[k]);
    double x = 0;
    int lefts = 0;
    for (size_t k = 0; k < 3; k++) {
        double area = 0;
        lefts += passes_left(own[(k + 1) % 3], own[(k + 2) % 3], &area);
        x += area * own[k][0];
    }
    return lefts == 3 ? x > 0 : lefts == 0 && x < 0;
}

/* By the parity of the crossings along x. A body whose bounds lack the point has an even number, so it is left out. */
static bool locate_in_mesh(const bale_set *set, const double point[3], size_t *first)
{
    double end = point[0];
    bale_bvh_search search;
    bale_bvh_begin(&set->body_tree, point, (const double[3]){0}, 0, &search);
    for (uint32_t body; (body = bale_bvh_next(&set->body_tree, 1, &search)) != BALE_NO_ITEM;) {
        if (bale_bounds_hold(&set->bodies[body], point, 0)) {
            *first = BALE_MIN(*first, body);
            end = BALE_MAX(end, set->bodies[body].high[0]);
        }
    }
    if (*first == SIZE_MAX)
        return false;
    bool is_inside = false;
    bale_bvh_begin(&set->index.tree, point, (const double[]){end - point[0], 0, 0}, rounding_at(set, point), &search);
    for (uint32_t i; (i = bale_bvh_next(&set->index.tree, 1, &search)) != BALE_NO_ITEM;)
        is_inside ^= ray_crosses((const double(*)[3])set->corners[i], point) && set->body_of[i] != BALE_NO_ITEM &&
                     bale_bounds_hold(&set->bodies[set->body_of[i]], point, 0);
    return is_inside;
}

bool bale_locate_in_set(const bale_set *set, const double point[3], size_t *first)
{
    *first = SIZE_MAX;
    if (!set->rounds)
        return locate_in_mesh(set, point, first);
    bale_index_search search;
    bale_index_search_at(&set->index, point, rounding_at(set, point), &search);
    for (uint32_t i; (i = bale_index_next(&set->index, 1, &search)) != BALE_NO_ITEM;)
        if (i < *first && depth_in_member(set, i, point) >= 0)
            *first = i;
    return *first != SIZE_MAX;
}

uint32_t bale_deepest_member(const bale_set *set, const double point[3], double margin, uint32_t except, double *depth)
{
    uint32_t deepest = BALE_NO_ITEM;
    *depth = -margin;
    bale_index_search search;
    bale_index_search_at(&set->index, point, margin + rounding_at(set, point), &search);
    for (uint32_t i; (i = bale_index_next(&set->index, 1, &search)) != BALE_NO_ITEM;) {
        const double own = depth_in_member(set, i, point);
        if (i != except && (own > *depth || (own == *depth && i < deepest))) {
            *depth = own;
            deepest = i;
        }
    }
    return deepest;
}

uint32_t bale_deepest_image(const bale_set *set, const double point[3], uint32_t member)
{
    while (member > 0 && set->rows[member - 1] == set->rows[member])
        member--;
    for (uint32_t i = member + 1; i < set->count && set->rows[i] == set->rows[member]; i++)
        member = depth_in_member(set, i, point) > depth_in_member(set, member, point) ? i : member;
    return member;
}

/* On the surface, a turtle that may pass is on the side that it is going to. */
double bale_find_side_of_set(const bale_wall *wall, const double point[3], const double direction[3], bool is_f32)
{
    const bool is_passed = wall->rule.action == BALE_PASS;
    const double margin =
        (is_passed ? BALE_WALL_TOLERANCE(is_f32) : BALE_MEMBER_TOLERANCE) * (bale_largest3(point) + wall->size);
    double depth = 0;
    const uint32_t member = bale_deepest_member(wall->set, point, margin, BALE_NO_ITEM, &depth);
    if (member == BALE_NO_ITEM)
        return is_passed ? -1 : 0;
    double outward[3];
    offset_from(wall->set->rounds[member].centre, wall->set->rounds[member].axis, point, outward);
    return !is_passed || depth > margin || bale_dot3(outward, direction) < 0 ? (double)member + 1 : -1;
}

static bool is_on_mesh(const bale_set *set, const double point[3], double margin)
{
    bale_index_search search;
    bale_index_search_at(&set->index, point, margin + rounding_at(set, point), &search);
    for (uint32_t i; (i = bale_index_next(&set->index, 1, &search)) != BALE_NO_ITEM;) {
        const double(*corners)[3] = (const double(*)[3])set->corners[i];
        const bale_bounds bounds = bale_bounds_of_triangle(corners);
        double normal[3];
        double offset[3];
        bale_normal_of_triangle(corners, normal);
        bale_subtract3(point, *corners, offset);
        if (bale_bounds_hold(&bounds, point, margin) && fabs(bale_dot3(normal, offset)) <= margin)
            return true;
    }
    return false;
}

bool bale_is_past_wall(const bale_wall *wall, const double point[3], double tolerance)
{
    const double margin = tolerance * (bale_largest3(point) + wall->size);
    const bool keeps_in = wall->rule.keeps_in;
    const bale_set *set = wall->set;
    if (wall->rule.action == BALE_PASS || !isfinite(point[0] + point[1] + point[2]))
        return false;
    if (!set)
        return (keeps_in ? 1 : -1) * bale_depth_in_wall(wall, point) < -margin;
    if (!set->rounds)
        return bale_has_inside(set) && bale_locate_in_set(set, point, &(size_t){0}) != keeps_in &&
               !(margin > 0 && is_on_mesh(set, point, margin));
    double depth = 0;
    const uint32_t deepest = bale_deepest_member(set, point, margin, BALE_NO_ITEM, &depth);
    return keeps_in ? deepest == BALE_NO_ITEM : depth > margin;
}

const bale_wall *bale_indexed_wall_passed(const bale_walls *walls, const double point[3], double tolerance)
{
    const bale_wall *first = NULL;
    if (!walls->index || !isfinite(point[0] + point[1] + point[2]))
        return NULL;
    bale_index_search search;
    bale_index_search_at(walls->index, point, BALE_WALL_TOLERANCE(false) * (bale_largest3(point) + walls->indexed_size),
                         &search);
    for (uint32_t i; (i = bale_index_next(walls->index, 1, &search)) != BALE_NO_ITEM;) {
        const bale_wall *wall = &walls->of[walls->order[walls->direct_count + i]];
        first = (!first || wall < first) && bale_is_past_wall(wall, point, tolerance) ? wall : first;
    }
    return first;
}
