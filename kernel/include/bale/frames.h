/** Turtles' frames and rotations, in batches. batch.h has the rules. Positions and frames change in place.
 *  Each turn adds a little rounding, so call bale_orthonormalize after every hundred or so in f32. */
#ifndef BALE_FRAMES_H
#define BALE_FRAMES_H

#include <bale/batch.h>

typedef enum bale_rotation_form { BALE_MATRIX = 1, BALE_QUATERNION, BALE_AXIS_ANGLE, BALE_COMPASS } bale_rotation_form;

/** A rotation for each row, in any form. Make one with the functions below. */
typedef struct bale_rotations {
    bale_rotation_form form;
    bale_numbers part[9];
} bale_rotations;

/** The nine entries, row by row, of a matrix that multiplies column vectors. One that is not orthonormal within 5e-4,
 *  or that mirrors, is refused. */
BALE_API bale_rotations bale_as_matrix(const bale_numbers entries[9]);

/** The rotation that takes +x, +y and +z to the frame's axes: the matrix that has them as its columns. */
BALE_API bale_rotations bale_as_frame(bale_frames frame);

/** Any length but zero goes in. It comes out a unit one, with w >= 0. */
BALE_API bale_rotations bale_as_quaternion(bale_numbers w, bale_vectors xyz);

/** By the right-hand rule. Any axis but zero goes in. It comes out a unit one, with an angle from 0 to 180. */
BALE_API bale_rotations bale_as_axis_angle(bale_vectors axis, bale_numbers angle);

/** Yaw by the azimuth, then pitch by the elevation, then roll. Straight up or down, the roll comes out 0. */
BALE_API bale_rotations bale_as_compass(bale_numbers azimuth, bale_numbers elevation, bale_numbers roll);

/** From any form to any. Parts of `to` may be left out. */
BALE_API bale_status bale_convert_rotations(bale_batch batch, bale_rotations from, bale_rotations to);

typedef enum bale_axes {
    BALE_OWN_AXES = 1, /**< F' = F R: x is the heading, y left and z up */
    BALE_WORLD_AXES    /**< F' = R F */
} bale_axes;

BALE_API bale_status bale_rotate(bale_batch batch, bale_frames frame, bale_rotations rotation, bale_axes axes);

BALE_API bale_status bale_forward(bale_batch batch, bale_vectors position, bale_frames frame, bale_numbers distance);

/** These swing heading toward left, heading toward up, and left toward up. */
BALE_API bale_status bale_yaw(bale_batch batch, bale_frames frame, bale_numbers angle);
BALE_API bale_status bale_pitch(bale_batch batch, bale_frames frame, bale_numbers angle);
BALE_API bale_status bale_roll(bale_batch batch, bale_frames frame, bale_numbers angle);

/** Keeps the heading's direction, and the plane of heading and left. They must span one. `up` is not read. */
BALE_API bale_status bale_orthonormalize(bale_batch batch, bale_frames frame);

/** Takes the shortest turn toward a target, but turns by at most `most` degrees. Straight behind, it turns left.
 *  At the target itself, it does nothing. */
BALE_API bale_status bale_aim(bale_batch batch, bale_vectors position, bale_frames frame, bale_vectors target,
                              bale_numbers most);

/** 1 where the target lies in the cone about the heading whose full angle is field_of_view, or on its edge.
 *  Elsewhere 0, and at the position itself too. */
BALE_API bale_status bale_sees(bale_batch batch, bale_vectors position, bale_vectors heading, bale_vectors target,
                               bale_numbers field_of_view, bale_numbers seen);

/** The inverse turtle. From batch.count points, it gives batch.count - 1 links. A turtle at the first point, heading
 *  along +x with up along +z, retraces the chain if for each link it rolls, yaws by the bend, and goes forward.
 *  Bends are from 0 to 180. A link that is straight on, straight back or of length 0 has no roll.
 *  The points must be finite, and the outputs apart from them. */
BALE_API bale_status bale_chain_angles(bale_batch batch, bale_vectors points, bale_numbers roll, bale_numbers bend,
                                       bale_numbers length);

#endif
