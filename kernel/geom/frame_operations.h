/* The operations on frames. */
#ifndef BALE_GEOM_FRAME_OPERATIONS_H
#define BALE_GEOM_FRAME_OPERATIONS_H

#include "geom/frame.h"
#include "geom/vector_operations.h"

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
OPERATION(bend) { frame_to(out, frame_bend(frame_from(in), vec3_scale(in[12], vec3_from(in + 9)))); }

OPERATION(lean)
{
    vframe frame = frame_from(in);
    const vec3 pull = vec3_scale(in[12], vec3_from(in + 9));
    frame_lean(&frame.heading, &frame.up, pull);
    frame_lean(&frame.heading, &frame.left, pull);
    frame_to(out, frame);
}

OPERATION(level)
{
    const vframe frame = frame_from(in);
    const vec3 across = vec3_cross(vec3_from(in + 9), frame.heading);
    const vreal sine = v_sqrt(vec3_dot(across, across));
    const vec3 left = vec3_scale(v_splat(1) / sine, across);
    const vmask vertical = v_less(sine, in[12]);
    vec3_to(out, vec3_select(vertical, frame.left, left));
    vec3_to(out + 3, vec3_select(vertical, frame.up, vec3_cross(frame.heading, left)));
}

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

#endif
