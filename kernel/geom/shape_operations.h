/* The operations on triangles, planes, boxes and spheres. */
#ifndef BALE_GEOM_SHAPE_OPERATIONS_H
#define BALE_GEOM_SHAPE_OPERATIONS_H

#include "geom/vector_operations.h"

#include <float.h>

/* The cross product of two edges, each brought to a length near 1 by the scale that comes with it. */
typedef struct {
    vec3 normal;
    vreal scales[2];
} vtriangle;

BALE_INLINE vtriangle triangle_from(const vreal *corners)
{
    const vec3 first = vec3_subtract(vec3_from(corners + 3), vec3_from(corners));
    const vec3 second = vec3_subtract(vec3_from(corners + 6), vec3_from(corners));
    vtriangle triangle = {.scales = {vec3_unit_scale(first), vec3_unit_scale(second)}};
    triangle.normal =
        vec3_accurate_cross(vec3_scale(triangle.scales[0], first), vec3_scale(triangle.scales[1], second));
    return triangle;
}

BALE_INLINE void plane_through(vec3 point, vec3 normal, vreal *plane)
{
    const vec3 unit = vec3_normalize(normal);
    vec3_to(plane, unit);
    plane[3] = vec3_dot(unit, point);
}

BALE_INLINE vreal plane_distance(const vreal *plane, vec3 point)
{
    return v_fma(plane[2], point.z, v_fma(plane[1], point.y, v_fms(plane[0], point.x, plane[3])));
}

/* How far from unit or from square the axes that a caller gives may be. Four digits pass. */
BALE_INLINE vreal v_beyond_tolerance(vreal error) { return v_one_unless(v_less_equal(v_abs(error), v_splat(5e-4))); }

OPERATION(triangle_normal) { vec3_to(out, vec3_normalize(triangle_from(in).normal)); }
OPERATION(no_triangle) { *out = vec3_no_direction(triangle_from(in).normal); }

OPERATION(triangle_area)
{
    const vtriangle triangle = triangle_from(in);
    *out = v_splat(0.5) * vec3_length(triangle.normal) / triangle.scales[0] / triangle.scales[1];
}

OPERATION(plane_from_normal) { plane_through(vec3_from(in), vec3_from(in + 3), out); }
OPERATION(plane_from_points) { plane_through(vec3_from(in), triangle_from(in).normal, out); }

OPERATION(plane_from_coefficients)
{
    vec3_to(out, vec3_normalize(vec3_from(in)));
    out[3] = (v_splat(0) - in[3]) / vec3_length(vec3_from(in));
}

OPERATION(not_unit) { *out = v_beyond_tolerance(vec3_dot(vec3_from(in), vec3_from(in)) - v_splat(1)); }
OPERATION(signed_distance) { *out = plane_distance(in, vec3_from(in + 4)); }

OPERATION(nearest_point)
{
    const vec3 point = vec3_from(in + 4);
    vec3_to(out, vec3_fma(-plane_distance(in, point), vec3_from(in), point));
}

OPERATION(ray_hit)
{
    const vec3 origin = vec3_from(in + 4);
    const vreal scale = vec3_unit_scale(vec3_from(in + 7));
    const vec3 direction = vec3_scale(scale, vec3_from(in + 7));
    const vreal height = plane_distance(in, origin);
    const vreal along = v_select(v_is_zero(height), v_splat(0), -height / vec3_dot(vec3_from(in), direction));
    const vmask hits = v_between(v_splat(0), along, v_splat(BY_PRECISION(FLT_MAX, DBL_MAX)));
    out[0] = v_select(hits, along * scale, v_splat(INFINITY));
    vec3_to(out + 1, vec3_select(hits, vec3_fma(along, direction, origin), origin));
}

OPERATION(box_support)
{
    out[3] = v_splat(0);
    BALE_UNROLL
    for (int k = 0; k < 3; k++) {
        const vmask low = v_is_negative(in[6 + k]);
        out[k] = v_select(low, in[k], in[3 + k]);
        out[3] += v_select(low, v_splat(0), v_splat(1 << k));
    }
}

OPERATION(sphere_support) { vec3_to(out, vec3_fma(in[3], vec3_normalize(vec3_from(in + 4)), vec3_from(in))); }

#endif
