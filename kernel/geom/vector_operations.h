/* The operations on vectors. */
#ifndef BALE_GEOM_VECTOR_OPERATIONS_H
#define BALE_GEOM_VECTOR_OPERATIONS_H

#include "geom/vec3.h"
#include "simd/trigonometry.h"

/* Where both products overflow, their difference is NaN although the true one may be small. */
BALE_INLINE vec3 vec3_cross_of_any(vec3 a, vec3 b)
{
    const vec3 product = vec3_cross(a, b);
    const vreal sum = product.x + product.y + product.z;
    const vmask sound = v_equal(sum, sum);
    if (v_all(sound))
        return product;
    const vreal a_scale = vec3_unit_scale(a);
    const vreal b_scale = vec3_unit_scale(b);
    const vec3 scaled = vec3_cross(vec3_scale(a_scale, a), vec3_scale(b_scale, b));
    return vec3_select(sound, product, vec3_scale(v_splat(1) / b_scale, vec3_scale(v_splat(1) / a_scale, scaled)));
}

BALE_INLINE vec3 vec3_project(vec3 a, vec3 onto)
{
    const vec3 unit = vec3_normalize(onto);
    return vec3_scale(vec3_dot(a, unit), unit);
}

/* From the cross and dot products together: either alone loses small or nearly straight angles. */
BALE_INLINE vreal vec3_angle(vec3 a, vec3 b, vec3 *normal)
{
    a = vec3_rescale(a);
    b = vec3_rescale(b);
    *normal = vec3_accurate_cross(a, b);
    return v_atan2(vec3_length(*normal), vec3_dot(a, b));
}

BALE_INLINE vreal v_hypot(vreal x, vreal y) { return vec3_length((vec3){x, y, v_splat(0)}); }

/* 1 where all of some numbers are zero, or one is not finite. */
BALE_INLINE vreal v_no_size(vreal largest, vreal nan_if_any)
{
    return v_select(v_is_zero(largest), v_splat(1), v_one_unless(v_is_zero(nan_if_any)));
}

BALE_INLINE vreal vec3_nan_if_not_finite(vec3 a) { return vec3_dot(a, vec3_splat(0, 0, 0)); }
BALE_INLINE vreal vec3_no_direction(vec3 a) { return v_no_size(vec3_largest(a), vec3_nan_if_not_finite(a)); }
BALE_INLINE vec3 second_minus_first(const vreal *in) { return vec3_subtract(vec3_from(in + 3), vec3_from(in)); }

OPERATION(add_vectors) { vec3_to(out, vec3_add(vec3_from(in), vec3_from(in + 3))); }
OPERATION(subtract_vectors) { vec3_to(out, vec3_subtract(vec3_from(in), vec3_from(in + 3))); }
OPERATION(scale) { vec3_to(out, vec3_scale(in[3], vec3_from(in))); }
OPERATION(advance) { vec3_to(out, vec3_fma(in[6], vec3_from(in + 3), vec3_from(in))); }
OPERATION(dot) { *out = vec3_dot(vec3_from(in), vec3_from(in + 3)); }
OPERATION(cross) { vec3_to(out, vec3_cross_of_any(vec3_from(in), vec3_from(in + 3))); }
OPERATION(cross_2d) { *out = vec3_cross_of_any((vec3){in[0], in[1], v_splat(0)}, (vec3){in[2], in[3], v_splat(0)}).z; }
OPERATION(length) { *out = vec3_length(vec3_from(in)); }
OPERATION(length_squared) { *out = vec3_dot(vec3_from(in), vec3_from(in)); }
OPERATION(distance) { *out = vec3_length(second_minus_first(in)); }
OPERATION(distance_squared) { *out = vec3_dot(second_minus_first(in), second_minus_first(in)); }
OPERATION(normalize) { vec3_to(out, vec3_normalize(vec3_from(in))); }
OPERATION(direction_to) { vec3_to(out, vec3_normalize(second_minus_first(in))); }
OPERATION(project) { vec3_to(out, vec3_project(vec3_from(in), vec3_from(in + 3))); }
OPERATION(bounce)
{
    vec3_to(out, vec3_fma(v_splat(-2), vec3_project(vec3_from(in), vec3_from(in + 3)), vec3_from(in)));
}
OPERATION(not_finite) { *out = v_one_unless(v_is_zero(vec3_nan_if_not_finite(vec3_from(in)))); }
OPERATION(no_direction) { *out = vec3_no_direction(vec3_from(in)); }

OPERATION(angle)
{
    vec3 normal;
    *out = vec3_angle(vec3_from(in), vec3_from(in + 3), &normal);
}

OPERATION(signed_angle)
{
    vec3 normal;
    const vreal size = vec3_angle(vec3_from(in), vec3_from(in + 3), &normal);
    *out = v_select(v_is_negative(vec3_dot(normal, vec3_rescale(vec3_from(in + 6)))), -size, size);
}

OPERATION(to_polar)
{
    out[0] = v_hypot(in[0], in[1]);
    out[1] = v_atan2(in[1], in[0]);
}

OPERATION(from_polar)
{
    const vangle angle = v_sincos(in[1]);
    out[0] = in[0] * angle.cos;
    out[1] = in[0] * angle.sin;
}

OPERATION(to_spherical)
{
    out[0] = vec3_length(vec3_from(in));
    out[1] = v_atan2(in[1], in[0]);
    out[2] = v_atan2(in[2], v_hypot(in[0], in[1]));
}

OPERATION(from_spherical)
{
    const vangle azimuth = v_any_sincos(in[1]);
    const vangle elevation = v_any_sincos(in[2]);
    vec3_to(out, vec3_scale(in[0], (vec3){elevation.cos * azimuth.cos, elevation.cos * azimuth.sin, elevation.sin}));
}

OPERATION(sphere_point)
{
    const vreal radius = v_other_leg(in[0]);
    const vangle longitude = v_any_sincos(in[1]);
    vec3_to(out, (vec3){radius * longitude.cos, radius * longitude.sin, in[0]});
}

#endif
