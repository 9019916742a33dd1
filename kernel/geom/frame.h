/* Turtles' frames, one to a lane. They are kept as three axes: turns by right angles are then exact, so a walk on a
 * lattice stays on it, which a quaternion cannot give. */
#ifndef BALE_GEOM_FRAME_H
#define BALE_GEOM_FRAME_H

#include "geom/vec3.h"
#include "simd/trigonometry.h"

typedef struct {
    vec3 heading, left, up;
} vframe;

BALE_INLINE vframe frame_from(const vreal *parts)
{
    return (vframe){vec3_from(parts), vec3_from(parts + 3), vec3_from(parts + 6)};
}

BALE_INLINE void frame_to(vreal *parts, vframe frame)
{
    vec3_to(parts, frame.heading);
    vec3_to(parts + 3, frame.left);
    vec3_to(parts + 6, frame.up);
}

BALE_INLINE vframe frame_select(vmask where, vframe yes, vframe no)
{
    return (vframe){vec3_select(where, yes.heading, no.heading), vec3_select(where, yes.left, no.left),
                    vec3_select(where, yes.up, no.up)};
}

/* Swings axis a toward axis b, for one of their three parts. */
BALE_INLINE void frame_swing(vreal *a, vreal *b, vangle angle)
{
    const vreal swung = v_fma(angle.cos, *a, angle.sin * *b);
    *b = v_fms(angle.cos, *b, angle.sin * *a);
    *a = swung;
}

/* A unit vector square to `axis`, from one that nearly is. */
BALE_INLINE vec3 frame_square_to(vec3 axis, vec3 nearly)
{
    return vec3_renormalize(vec3_fma(-vec3_dot(nearly, axis), axis, nearly));
}

/* Removes the drift of rounding. `up` leads, so that a turtle that only yaws stays exactly in its plane. */
BALE_INLINE vframe frame_orthonormalize(vframe frame)
{
    const vec3 up = vec3_renormalize(frame.up);
    const vec3 heading = frame_square_to(up, frame.heading);
    return (vframe){heading, vec3_cross(up, heading), up};
}

BALE_INLINE vec3 frame_rotate_vector(vec3 a, vec3 unit_axis, vangle angle)
{
    const vec3 along = vec3_scale(vec3_dot(a, unit_axis), unit_axis);
    const vec3 across = vec3_fma(v_splat(-1), along, a);
    return vec3_fma(angle.sin, vec3_cross(unit_axis, a), vec3_fma(angle.cos, across, along));
}

/* About an axis of the world. A zero axis does nothing. */
BALE_INLINE vframe frame_rotate(vframe frame, vec3 unit_axis, vangle angle)
{
    const vframe rotated = {frame_rotate_vector(frame.heading, unit_axis, angle),
                            frame_rotate_vector(frame.left, unit_axis, angle),
                            frame_rotate_vector(frame.up, unit_axis, angle)};
    return frame_select(vec3_is_zero(unit_axis), frame, rotated);
}

/* The shortest turn onto a direction; straight behind, a left turn. A zero direction does nothing. */
BALE_INLINE vframe frame_face(vframe frame, vec3 direction)
{
    const vec3 target = vec3_normalize(direction);
    /* The cross product vanishes for a target along the heading however far the frame has drifted. */
    const vec3 normal = vec3_cross(frame.heading, target);
    const vreal leftward = vec3_dot(normal, frame.up);
    const vreal upward = -vec3_dot(normal, frame.left);
    const vreal sine = v_sqrt(v_fma(leftward, leftward, upward * upward));
    const vmask in_line = v_less(sine, v_splat(4 * REAL_EPSILON));
    const vreal left_share = v_select(in_line, v_splat(1), leftward / sine);
    const vreal up_share = v_select(in_line, v_splat(0), upward / sine);

    /* The heading swings toward `side`, about `axis`. */
    const vec3 side = vec3_fma(left_share, frame.left, vec3_scale(up_share, frame.up));
    const vec3 axis = vec3_fma(left_share, frame.up, vec3_scale(-up_share, frame.left));
    const vec3 turned_side = vec3_fma(vec3_dot(target, frame.heading), side, vec3_scale(-sine, frame.heading));
    const vec3 up = frame_square_to(target, vec3_fma(up_share, turned_side, vec3_scale(left_share, axis)));
    return frame_select(vec3_is_zero(target), frame, (vframe){target, vec3_cross(up, target), up});
}

/* A compass turtle's frame holds the cosines and sines of its two angles, so it needs no other state. */
BALE_INLINE vangle compass_azimuth(vframe frame) { return (vangle){frame.left.y, -frame.left.x}; }
BALE_INLINE vangle compass_elevation(vframe frame) { return (vangle){frame.up.z, frame.heading.z}; }

BALE_INLINE vframe compass_frame(vangle azimuth, vangle elevation)
{
    return (vframe){{elevation.cos * azimuth.cos, elevation.cos * azimuth.sin, elevation.sin},
                    {-azimuth.sin, azimuth.cos, v_splat(0)},
                    {-elevation.sin * azimuth.cos, -elevation.sin * azimuth.sin, elevation.cos}};
}

BALE_INLINE vangle compass_add(vangle a, vangle b)
{
    frame_swing(&a.sin, &a.cos, b);
    const vec3 unit = vec3_renormalize((vec3){a.cos, a.sin, v_splat(0)});
    return (vangle){unit.x, unit.y};
}

/* Straight up or down, the azimuth stays. A zero direction does nothing. */
BALE_INLINE vframe compass_face(vframe frame, vec3 direction)
{
    const vec3 target = vec3_normalize(direction);
    const vec3 level = vec3_normalize((vec3){direction.x, direction.y, v_splat(0)});
    const vangle kept = compass_azimuth(frame);
    const vmask vertical = vec3_is_zero(level);
    const vangle azimuth = {v_select(vertical, kept.cos, level.x), v_select(vertical, kept.sin, level.y)};
    const vangle elevation = {vec3_dot(target, level), target.z};
    return frame_select(vec3_is_zero(target), frame, compass_frame(azimuth, elevation));
}

#endif
