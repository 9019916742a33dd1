/** Vectors, in batches. batch.h has the rules. The last arguments are the outputs. */
#ifndef BALE_VECTORS_H
#define BALE_VECTORS_H

#include <bale/batch.h>

BALE_API bale_status bale_add(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors sum);
BALE_API bale_status bale_subtract(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors difference);
BALE_API bale_status bale_scale(bale_batch batch, bale_vectors a, bale_numbers factor, bale_vectors scaled);

/** position + velocity dt */
BALE_API bale_status bale_advance(bale_batch batch, bale_vectors position, bale_vectors velocity, bale_numbers dt,
                                  bale_vectors advanced);

BALE_API bale_status bale_dot(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers product);
BALE_API bale_status bale_cross(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors product);

/** ax by - ay bx */
BALE_API bale_status bale_cross_2d(bale_batch batch, bale_numbers ax, bale_numbers ay, bale_numbers bx, bale_numbers by,
                                   bale_numbers product);

BALE_API bale_status bale_length(bale_batch batch, bale_vectors a, bale_numbers length);
BALE_API bale_status bale_length_squared(bale_batch batch, bale_vectors a, bale_numbers square);
BALE_API bale_status bale_distance(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers distance);
BALE_API bale_status bale_distance_squared(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers square);

/** Both give zero where there is no direction. */
BALE_API bale_status bale_normalize(bale_batch batch, bale_vectors a, bale_vectors unit);
BALE_API bale_status bale_direction_to(bale_batch batch, bale_vectors from, bale_vectors to, bale_vectors unit);

/** The part of a that lies along `onto`, which may have any length. Onto zero, it is zero. */
BALE_API bale_status bale_project(bale_batch batch, bale_vectors a, bale_vectors onto, bale_vectors projected);

/** Reverses the part of a that lies along the normal, which may have any length but zero. */
BALE_API bale_status bale_bounce(bale_batch batch, bale_vectors a, bale_vectors normal, bale_vectors bounced);

/** From 0 to 180. With a zero vector, 0. */
BALE_API bale_status bale_angle(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers angle);

/** The same angle, negative where a turns toward b clockwise as seen from the tip of the axis. */
BALE_API bale_status bale_signed_angle(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors axis,
                                       bale_numbers angle);

/** The angle is from +x toward +y, and comes out from -180 to 180. */
BALE_API bale_status bale_to_polar(bale_batch batch, bale_numbers x, bale_numbers y, bale_numbers radius,
                                   bale_numbers angle);
BALE_API bale_status bale_from_polar(bale_batch batch, bale_numbers radius, bale_numbers angle, bale_numbers x,
                                     bale_numbers y);

/** A vector is radius (cos el cos az, cos el sin az, sin el). Along the z axis, the azimuth comes out 0. */
BALE_API bale_status bale_to_spherical(bale_batch batch, bale_vectors a, bale_numbers radius, bale_numbers azimuth,
                                       bale_numbers elevation);
BALE_API bale_status bale_from_spherical(bale_batch batch, bale_numbers radius, bale_numbers azimuth,
                                         bale_numbers elevation, bale_vectors a);

#endif
