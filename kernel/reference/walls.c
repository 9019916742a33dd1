/* The reference's single shapes as walls. */
#include "reference/walls.h"

#include <math.h>

static const bale_reference_hit no_hit = {.distance = INFINITY};

static double height_above(const double *face, bale_triple point)
{
    return bale_triple_dot(bale_triple_of(face), point) - face[3];
}

bale_triple bale_reference_across(const bale_wall *wall, bale_triple a)
{
    return bale_triple_mix(1, a, -bale_triple_dot(a, bale_triple_of(wall->axis)), bale_triple_of(wall->axis));
}

static bale_triple from_centre(const bale_wall *wall, bale_triple point)
{
    return bale_reference_across(wall, bale_triple_mix(1, point, -1, bale_triple_of(wall->centre)));
}

double bale_reference_depth(const bale_wall *wall, bale_triple point)
{
    if (bale_is_round(wall))
        return wall->outer_radius - bale_triple_length(from_centre(wall, point));
    double depth = INFINITY;
    for (size_t i = 0; i < wall->face_count; i++)
        depth = fmin(depth, height_above(wall->faces[i], point));
    return depth;
}

double bale_reference_scale(const bale_wall *wall, bale_triple point)
{
    const double largest = fmax(fmax(fabs(point.part[0]), fabs(point.part[1])), fabs(point.part[2]));
    return largest + wall->size;
}

static bale_reference_hit hit_round(const bale_wall *wall, bale_triple point, bale_triple direction, bool inside)
{
    const bale_triple offset = from_centre(wall, point);
    const bale_triple across = bale_reference_across(wall, direction);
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
    return (bale_reference_hit){distance,
                                bale_triple_normalize(bale_triple_mix(facing, offset, facing * distance, across)), 0};
}

static bale_reference_hit leave_faces(const bale_wall *wall, bale_triple point, bale_triple direction)
{
    bale_reference_hit first = no_hit;
    for (size_t i = 0; i < wall->face_count; i++) {
        const bale_triple normal = bale_triple_of(wall->faces[i]);
        const double rate = bale_triple_dot(normal, direction);
        const double distance = fmax(height_above(wall->faces[i], point), 0) / -rate;
        if (rate < 0 && distance < first.distance)
            first = (bale_reference_hit){distance, normal, 0};
    }
    return first;
}

static bale_reference_hit enter_faces(const bale_wall *wall, bale_triple point, bale_triple direction)
{
    const double depth = bale_reference_depth(wall, point);
    bale_reference_hit last = {.distance = -1};
    double exit = INFINITY;
    for (size_t i = 0; i < wall->face_count; i++) {
        const bale_triple normal = bale_triple_of(wall->faces[i]);
        const double rate = bale_triple_dot(normal, direction);
        const double height = height_above(wall->faces[i], point);
        const double distance = depth > 0 && height == depth ? 0 : height / -rate;
        if (rate > 0 && distance > last.distance)
            last = (bale_reference_hit){distance, bale_triple_mix(-1, normal, 0, normal), 0};
        if (rate < 0)
            exit = fmin(exit, height / -rate);
        if (rate == 0 && (height < 0 || (height == 0 && !wall->sealed[i])))
            return no_hit;
    }
    return last.distance >= 0 && last.distance <= exit && exit > 0 ? last : no_hit;
}

bale_reference_hit bale_reference_hit_wall(const bale_wall *wall, bale_triple point, bale_triple direction, bool inside)
{
    if (bale_is_round(wall))
        return hit_round(wall, point, direction, inside);
    return (inside ? leave_faces : enter_faces)(wall, point, direction);
}
