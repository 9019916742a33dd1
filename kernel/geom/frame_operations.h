/* The operations on frames, and on rotations. Each form of a rotation converts to and from the frame that it turns the
 * world's axes into. */
#ifndef BALE_GEOM_FRAME_OPERATIONS_H
#define BALE_GEOM_FRAME_OPERATIONS_H

#include "geom/frame.h"
#include "geom/shape_operations.h"

BALE_INLINE vangle angle_from(const vreal *parts) { return (vangle){parts[0], parts[1]}; }

BALE_INLINE vec3 normal_of_pair(const vreal *in)
{
    return vec3_accurate_cross(vec3_rescale(vec3_from(in)), vec3_rescale(vec3_from(in + 3)));
}

BALE_INLINE void swing_axes(const vreal *in, vangle angle, vreal *out)
{
    BALE_UNROLL
    for (int k = 0; k < 3; k++) {
        out[k] = in[k];
        out[3 + k] = in[3 + k];
        frame_swing(&out[k], &out[3 + k], angle);
    }
}

OPERATION(swing) { swing_axes(in, v_sincos(in[6]), out); }
OPERATION(swing_by) { swing_axes(in, angle_from(in + 6), out); }
OPERATION(compose) { frame_to(out, frame_compose(frame_from(in), frame_from(in + 9))); }
OPERATION(to_world) { vec3_to(out, vec3_add(vec3_from(in + 9), frame_to_world(frame_from(in), vec3_from(in + 12)))); }
OPERATION(from_world) { vec3_to(out, frame_from_world(frame_from(in), vec3_rescale(vec3_from(in + 9)))); }
OPERATION(renormalize) { frame_to(out, frame_renormalize(frame_from(in))); }
OPERATION(no_frame) { *out = vec3_no_direction(normal_of_pair(in)); }

OPERATION(orthonormalize)
{
    const vec3 heading = vec3_normalize(vec3_from(in));
    const vec3 up = vec3_normalize(normal_of_pair(in));
    frame_to(out, (vframe){heading, vec3_cross(up, heading), up});
}

OPERATION(face) { frame_to(out, frame_face(frame_from(in), vec3_from(in + 9))); }
OPERATION(aim) { frame_to(out, frame_aim(frame_from(in), vec3_from(in + 9), in[12])); }

OPERATION(sees)
{
    const vec3 toward = vec3_subtract(vec3_from(in + 6), vec3_from(in));
    vec3 normal;
    const vreal angle = vec3_angle(vec3_from(in + 3), toward, &normal);
    *out = v_select(vec3_is_zero(toward), v_splat(0), v_one_where(v_less_equal(angle + angle, in[9])));
}

OPERATION(compass_face) { frame_to(out, compass_face(frame_from(in), vec3_from(in + 9))); }

OPERATION(compass_aim)
{
    const vframe frame = frame_from(in);
    const vframe aimed = compass_face(frame, frame_aim(frame, vec3_from(in + 9), in[12]).heading);
    frame_to(out, frame_select(frame_aim_is_idle(vec3_from(in + 9), in[12]), frame, aimed));
}

OPERATION(compass_yaw)
{
    const vframe frame = frame_from(in);
    frame_to(out, compass_frame(compass_add(compass_azimuth(frame), angle_from(in + 9)), compass_elevation(frame)));
}

OPERATION(compass_pitch)
{
    const vframe frame = frame_from(in);
    frame_to(out, compass_frame(compass_azimuth(frame), compass_add(compass_elevation(frame), angle_from(in + 9))));
}

typedef struct {
    vreal w;
    vec3 xyz;
} vquaternion;

BALE_INLINE vquaternion quaternion_select(vmask where, vquaternion yes, vquaternion no)
{
    return (vquaternion){v_select(where, yes.w, no.w), vec3_select(where, yes.xyz, no.xyz)};
}

BALE_INLINE vreal quaternion_square(vquaternion q) { return v_fma(q.w, q.w, vec3_dot(q.xyz, q.xyz)); }
BALE_INLINE vreal quaternion_largest(const vreal *parts)
{
    return v_max(v_abs(parts[0]), vec3_largest(vec3_from(parts + 1)));
}

/* Not a unit one, but with w >= 0. Each row below is the quaternion times four times one of its own parts, and the
 * row that is picked has a diagonal of at least 1, so it loses no accuracy. */
BALE_INLINE vquaternion quaternion_of(vframe frame)
{
    const vec3 u = frame.heading;
    const vec3 v = frame.left;
    const vec3 w = frame.up;
    const vreal one = v_splat(1);
    const vec3 twist = {v.z - w.y, w.x - u.z, u.y - v.x};
    const vquaternion rows[] = {{(one + u.x) + (v.y + w.z), twist},
                                {twist.x, {(one + u.x) - (v.y + w.z), v.x + u.y, w.x + u.z}},
                                {twist.y, {v.x + u.y, (one - u.x) + (v.y - w.z), w.y + v.z}},
                                {twist.z, {w.x + u.z, w.y + v.z, (one - u.x) - (v.y - w.z)}}};
    const vquaternion early = quaternion_select(v_less(rows[0].w, rows[1].xyz.x), rows[1], rows[0]);
    const vquaternion late = quaternion_select(v_less(rows[2].xyz.y, rows[3].xyz.z), rows[3], rows[2]);
    const vquaternion best = quaternion_select(v_is_negative(u.x), late, early);
    const vreal sign = v_select(v_is_negative(best.w), -one, one);
    return (vquaternion){sign * best.w, vec3_scale(sign, best.xyz)};
}

OPERATION(copy_frame) { frame_to(out, frame_from(in)); }
OPERATION(from_axis_angle) { frame_to(out, frame_from_axis_angle(vec3_from(in), v_sincos(in[3]))); }

/* Dividing by the square, and not by the length, keeps (1, 0, 0, 1) an exact quarter turn. */
OPERATION(from_quaternion)
{
    const vreal scale = v_unit_scale(quaternion_largest(in));
    const vquaternion q = {scale * in[0], vec3_scale(scale, vec3_from(in + 1))};
    const vec3 a = q.xyz;
    const vec3 k = vec3_scale(v_splat(2) / quaternion_square(q), a);
    const vreal one = v_splat(1);
    frame_to(out, (vframe){{one - v_fma(k.y, a.y, k.z * a.z), v_fma(k.x, a.y, k.z * q.w), v_fms(k.x, a.z, k.y * q.w)},
                           {v_fms(k.x, a.y, k.z * q.w), one - v_fma(k.x, a.x, k.z * a.z), v_fma(k.y, a.z, k.x * q.w)},
                           {v_fma(k.x, a.z, k.y * q.w), v_fms(k.y, a.z, k.x * q.w), one - v_fma(k.x, a.x, k.y * a.y)}});
}

OPERATION(from_compass)
{
    vframe frame = compass_frame(v_any_sincos(in[0]), v_any_sincos(in[1]));
    const vangle roll = v_sincos(in[2]);
    frame_swing(&frame.left.x, &frame.up.x, roll);
    frame_swing(&frame.left.y, &frame.up.y, roll);
    frame_swing(&frame.left.z, &frame.up.z, roll);
    frame_to(out, frame);
}

OPERATION(to_quaternion)
{
    const vquaternion q = quaternion_of(frame_from(in));
    const vreal inverse = v_splat(1) / v_sqrt(quaternion_square(q));
    out[0] = inverse * q.w;
    vec3_to(out + 1, vec3_scale(inverse, q.xyz));
}

OPERATION(to_axis_angle)
{
    const vquaternion q = quaternion_of(frame_from(in));
    vec3_to(out, vec3_select(vec3_is_zero(q.xyz), vec3_splat(1, 0, 0), vec3_normalize(q.xyz)));
    out[3] = v_splat(2) * v_atan2(vec3_length(q.xyz), q.w);
}

/* Near the vertical the azimuth is mostly noise. The roll is measured from the same one, and so makes up for it. */
OPERATION(to_compass)
{
    const vframe frame = frame_from(in);
    const vreal level = v_hypot(frame.heading.x, frame.heading.y);
    const vmask vertical = v_less(level, v_splat(2 * REAL_EPSILON));
    const vec3 unrolled_left = {v_select(vertical, frame.left.x, -frame.heading.y),
                                v_select(vertical, frame.left.y, frame.heading.x), v_splat(0)};
    out[0] = v_atan2(-unrolled_left.x, unrolled_left.y);
    out[1] = v_atan2(frame.heading.z, level);
    const vreal roll = v_atan2(-vec3_dot(frame.up, unrolled_left), vec3_dot(frame.left, unrolled_left));
    out[2] = v_select(vertical, v_splat(0), roll);
}

OPERATION(no_quaternion)
{
    *out = v_no_size(quaternion_largest(in), v_fma(in[0], v_splat(0), vec3_nan_if_not_finite(vec3_from(in + 1))));
}

OPERATION(no_rotation)
{
    const vframe frame = frame_from(in);
    const vreal one = v_splat(1);
    const vec3 lengths = {vec3_dot(frame.heading, frame.heading) - one, vec3_dot(frame.left, frame.left) - one,
                          vec3_dot(frame.heading, frame.left)};
    const vec3 third = vec3_subtract(vec3_cross(frame.heading, frame.left), frame.up);
    const vreal nan_if_any = vec3_nan_if_not_finite(third);
    *out = v_beyond_tolerance(v_max(vec3_largest(lengths), vec3_largest(third)) + nan_if_any);
}

#endif
