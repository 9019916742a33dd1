/* Turtles' frames, one to a lane. They are kept as three axes: turns by right angles are then exact, so a walk on a
 * lattice stays on it, which a quaternion cannot give. */
#ifndef BALE_GEOM_FRAME_H
#define BALE_GEOM_FRAME_H

#include "geom/bend.h"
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

/* Rotates axis a toward axis b, for one of their three parts. NEON has c - a b, but no a b - c. */
BALE_INLINE void frame_swing(vreal *a, vreal *b, vangle angle)
{
    const vreal swung = v_fma(angle.cos, *a, angle.sin * *b);
    *b = v_fnma(angle.sin, *a, angle.cos * *b);
    *a = swung;
}

/* A unit vector square to `axis`, from one that nearly is. */
BALE_INLINE vec3 frame_square_to(vec3 axis, vec3 nearly)
{
    return vec3_renormalize(vec3_fma(-vec3_dot(nearly, axis), axis, nearly));
}

/* Removes the drift of rounding. `up` leads, so that a turtle that only yaws stays exactly in its plane. */
BALE_INLINE vframe frame_renormalize(vframe frame)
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

/* The rotation about an axis, as the frame that it turns the world's axes into. A zero axis gives no rotation. */
BALE_INLINE vframe frame_from_axis_angle(vec3 axis, vangle angle)
{
    const vec3 unit = vec3_normalize(axis);
    const vframe world = {vec3_splat(1, 0, 0), vec3_splat(0, 1, 0), vec3_splat(0, 0, 1)};
    const vframe turned = {frame_rotate_vector(world.heading, unit, angle),
                           frame_rotate_vector(world.left, unit, angle), frame_rotate_vector(world.up, unit, angle)};
    return frame_select(vec3_is_zero(unit), world, turned);
}

/* From the frame's own axes to the world's, and back. */
BALE_INLINE vec3 frame_to_world(vframe frame, vec3 own)
{
    return vec3_fma(own.z, frame.up, vec3_fma(own.y, frame.left, vec3_scale(own.x, frame.heading)));
}

BALE_INLINE vec3 frame_from_world(vframe frame, vec3 a)
{
    return (vec3){vec3_dot(a, frame.heading), vec3_dot(a, frame.left), vec3_dot(a, frame.up)};
}

/* The matrix product a b. */
BALE_INLINE vframe frame_compose(vframe a, vframe b)
{
    return (vframe){frame_to_world(a, b.heading), frame_to_world(a, b.left), frame_to_world(a, b.up)};
}

/* A turn that swings the heading toward left_share left + up_share up. */
typedef struct {
    vreal left_share, up_share;
    vangle angle;
} vturn;

/* Straight behind, it is a left turn. */
BALE_INLINE vturn frame_shortest_turn(vframe frame, vec3 unit_target)
{
    /* The cross product vanishes for a target along the heading however far the frame has drifted. */
    const vec3 normal = vec3_cross(frame.heading, unit_target);
    const vreal leftward = vec3_dot(normal, frame.up);
    const vreal upward = -vec3_dot(normal, frame.left);
    const vreal sine = v_sqrt(v_fma(leftward, leftward, upward * upward));
    const vmask in_line = v_less(sine, v_splat(4 * REAL_EPSILON));
    return (vturn){v_select(in_line, v_splat(1), leftward / sine),
                   v_select(in_line, v_splat(0), upward / sine),
                   {vec3_dot(unit_target, frame.heading), sine}};
}

BALE_INLINE vec3 frame_side(vframe frame, vturn turn)
{
    return vec3_fma(turn.left_share, frame.left, vec3_scale(turn.up_share, frame.up));
}

/* The frame after a turn whose new heading is known. It comes out renormalised. */
BALE_INLINE vframe frame_turned(vframe frame, vturn turn, vec3 heading)
{
    const vec3 axis = vec3_fma(turn.left_share, frame.up, vec3_scale(-turn.up_share, frame.left));
    const vec3 side = vec3_fma(turn.angle.cos, frame_side(frame, turn), vec3_scale(-turn.angle.sin, frame.heading));
    const vec3 up = frame_square_to(heading, vec3_fma(turn.up_share, side, vec3_scale(turn.left_share, axis)));
    return (vframe){heading, vec3_cross(up, heading), up};
}

/* A zero direction does nothing. */
BALE_INLINE vframe frame_face(vframe frame, vec3 direction)
{
    const vec3 target = vec3_normalize(direction);
    return frame_select(vec3_is_zero(target), frame, frame_turned(frame, frame_shortest_turn(frame, target), target));
}

BALE_INLINE vmask frame_aim_is_idle(vec3 direction, vreal most)
{
    return v_less_equal(v_select(vec3_is_zero(direction), v_splat(0), most), v_splat(0));
}

/* As frame_face, by at most so many degrees. */
BALE_INLINE vframe frame_aim(vframe frame, vec3 direction, vreal most)
{
    const vec3 target = vec3_normalize(direction);
    vturn turn = frame_shortest_turn(frame, target);
    const vmask too_far = v_less(most, v_atan2(turn.angle.sin, turn.angle.cos));
    const vangle limit = v_sincos(v_min(most, v_splat(180)));
    const vec3 short_of = vec3_fma(limit.cos, frame.heading, vec3_scale(limit.sin, frame_side(frame, turn)));
    turn.angle = (vangle){v_select(too_far, limit.cos, turn.angle.cos), v_select(too_far, limit.sin, turn.angle.sin)};
    const vframe turned = frame_turned(frame, turn, vec3_select(too_far, vec3_renormalize(short_of), target));
    return frame_select(frame_aim_is_idle(direction, most), frame, turned);
}

/* Turns toward `pull`, by |heading x pull| radians and at most by one. */
BALE_INLINE vframe frame_bend(vframe frame, vec3 pull)
{
    vreal leftward = vec3_dot(pull, frame.left);
    vreal upward = vec3_dot(pull, frame.up);
    vreal square = v_fma(leftward, leftward, upward * upward);
    if (v_lanes(v_less(v_splat(1), square))) {
        const vreal excess = v_sqrt(v_max(square, v_splat(1)));
        leftward /= excess;
        upward /= excess;
        square = v_min(square, v_splat(1));
    }
    const size_t terms = BY_PRECISION(BALE_BEND_TERMS_F32, BALE_BEND_TERMS);
    const vreal sine = v_polynomial(square, bale_sine_over_angle, terms);
    const vreal versine = v_polynomial(square, bale_versine_over_square, terms);
    const vec3 side = vec3_fma(leftward, frame.left, vec3_scale(upward, frame.up));
    const vec3 lost = vec3_fma(sine, frame.heading, vec3_scale(versine, side));
    return (vframe){vec3_fma(sine, side, vec3_fma(-versine * square, frame.heading, frame.heading)),
                    vec3_fma(-leftward, lost, frame.left), vec3_fma(-upward, lost, frame.up)};
}

/* Turns the heading toward another axis, by the angle whose sine is the pull along that axis. frame_swing fuses the
 * other product of each pair, so using it here would change the bits. */
BALE_INLINE void frame_lean(vec3 *heading, vec3 *side, vec3 pull)
{
    const vreal sine = v_max(v_min(vec3_dot(pull, *side), v_splat(1)), v_splat(-1));
    const vreal cosine = v_sqrt(v_fma(-sine, sine, v_splat(1)));
    const vec3 before = *heading;
    *heading = vec3_fma(sine, *side, vec3_scale(cosine, before));
    *side = vec3_fma(-sine, before, vec3_scale(cosine, *side));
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
