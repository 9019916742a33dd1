#include "geom/batch/call.h"

#include <bale/vectors.h>

bale_status bale_add(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors sum)
{
    return BALE_RUN_CALL(BALE_CALL_OF(ADD_VECTORS, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(sum)));
}

bale_status bale_subtract(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors difference)
{
    return BALE_RUN_CALL(BALE_CALL_OF(SUBTRACT_VECTORS, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(difference)));
}

bale_status bale_scale(bale_batch batch, bale_vectors a, bale_numbers factor, bale_vectors scaled)
{
    return BALE_RUN_CALL(BALE_CALL_OF(SCALE, BALE_XYZ(a), factor, BALE_XYZ(scaled)));
}

bale_status bale_advance(bale_batch batch, bale_vectors position, bale_vectors velocity, bale_numbers dt,
                         bale_vectors advanced)
{
    return BALE_RUN_CALL(BALE_CALL_OF(ADVANCE, BALE_XYZ(position), BALE_XYZ(velocity), dt, BALE_XYZ(advanced)));
}

bale_status bale_dot(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers product)
{
    return BALE_RUN_CALL(BALE_CALL_OF(DOT, BALE_XYZ(a), BALE_XYZ(b), product));
}

bale_status bale_cross(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors product)
{
    return BALE_RUN_CALL(BALE_CALL_OF(CROSS, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(product)));
}

bale_status bale_cross_2d(bale_batch batch, bale_numbers ax, bale_numbers ay, bale_numbers bx, bale_numbers by,
                          bale_numbers product)
{
    return BALE_RUN_CALL(BALE_CALL_OF(CROSS_2D, ax, ay, bx, by, product));
}

bale_status bale_length(bale_batch batch, bale_vectors a, bale_numbers length)
{
    return BALE_RUN_CALL(BALE_CALL_OF(LENGTH, BALE_XYZ(a), length));
}

bale_status bale_length_squared(bale_batch batch, bale_vectors a, bale_numbers square)
{
    return BALE_RUN_CALL(BALE_CALL_OF(LENGTH_SQUARED, BALE_XYZ(a), square));
}

bale_status bale_distance(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers distance)
{
    return BALE_RUN_CALL(BALE_CALL_OF(DISTANCE, BALE_XYZ(a), BALE_XYZ(b), distance));
}

bale_status bale_distance_squared(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers square)
{
    return BALE_RUN_CALL(BALE_CALL_OF(DISTANCE_SQUARED, BALE_XYZ(a), BALE_XYZ(b), square));
}

bale_status bale_normalize(bale_batch batch, bale_vectors a, bale_vectors unit)
{
    return BALE_RUN_CALL(BALE_CALL_OF(NORMALIZE, BALE_XYZ(a), BALE_XYZ(unit)));
}

bale_status bale_direction_to(bale_batch batch, bale_vectors from, bale_vectors to, bale_vectors unit)
{
    return BALE_RUN_CALL(BALE_CALL_OF(DIRECTION_TO, BALE_XYZ(from), BALE_XYZ(to), BALE_XYZ(unit)));
}

bale_status bale_project(bale_batch batch, bale_vectors a, bale_vectors onto, bale_vectors projected)
{
    return BALE_RUN_CALL(BALE_CALL_OF(PROJECT, BALE_XYZ(a), BALE_XYZ(onto), BALE_XYZ(projected)));
}

bale_status bale_bounce(bale_batch batch, bale_vectors a, bale_vectors normal, bale_vectors bounced)
{
    return BALE_RUN_CALL(BALE_CALL_OF(BOUNCE, BALE_XYZ(a), BALE_XYZ(normal), BALE_XYZ(bounced)),
                         .test = {BALE_OP_NO_DIRECTION, 3, "the normal is zero or not finite"});
}

bale_status bale_angle(bale_batch batch, bale_vectors a, bale_vectors b, bale_numbers angle)
{
    return BALE_RUN_CALL(BALE_CALL_OF(ANGLE, BALE_XYZ(a), BALE_XYZ(b), angle));
}

bale_status bale_signed_angle(bale_batch batch, bale_vectors a, bale_vectors b, bale_vectors axis, bale_numbers angle)
{
    return BALE_RUN_CALL(BALE_CALL_OF(SIGNED_ANGLE, BALE_XYZ(a), BALE_XYZ(b), BALE_XYZ(axis), angle),
                         .test = {BALE_OP_NO_DIRECTION, 6, "the axis is zero or not finite"});
}

bale_status bale_to_polar(bale_batch batch, bale_numbers x, bale_numbers y, bale_numbers radius, bale_numbers angle)
{
    return BALE_RUN_CALL(BALE_CALL_OF(TO_POLAR, x, y, radius, angle));
}

bale_status bale_from_polar(bale_batch batch, bale_numbers radius, bale_numbers angle, bale_numbers x, bale_numbers y)
{
    return BALE_RUN_CALL(BALE_CALL_OF(FROM_POLAR, radius, angle, x, y));
}

bale_status bale_to_spherical(bale_batch batch, bale_vectors a, bale_numbers radius, bale_numbers azimuth,
                              bale_numbers elevation)
{
    return BALE_RUN_CALL(BALE_CALL_OF(TO_SPHERICAL, BALE_XYZ(a), radius, azimuth, elevation));
}

bale_status bale_from_spherical(bale_batch batch, bale_numbers radius, bale_numbers azimuth, bale_numbers elevation,
                                bale_vectors a)
{
    return BALE_RUN_CALL(BALE_CALL_OF(FROM_SPHERICAL, radius, azimuth, elevation, BALE_XYZ(a)));
}
