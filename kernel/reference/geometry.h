/* The reference's geometry, written as a textbook would. Angles are in degrees. */
#ifndef BALE_REFERENCE_GEOMETRY_H
#define BALE_REFERENCE_GEOMETRY_H

#include "reference/reference.h"

static inline double bale_scalar_f32(double value)
{
    const volatile float rounded = (float)value; /* GCC 12 may drop a plain pair of casts */
    return rounded;
}

double bale_scalar_sin(double degrees);
double bale_scalar_cos(double degrees);
double bale_scalar_atan2(double y, double x);

static inline bale_triple bale_triple_of(const double *parts) { return (bale_triple){{parts[0], parts[1], parts[2]}}; }
/* j a + k b */
bale_triple bale_triple_mix(double j, bale_triple a, double k, bale_triple b);
bale_triple bale_triple_cross(bale_triple a, bale_triple b);
bale_triple bale_triple_normalize(bale_triple a);
double bale_triple_dot(bale_triple a, bale_triple b);
double bale_triple_length(bale_triple a);
double bale_triple_angle(bale_triple a, bale_triple b);

/* Swings axis a toward axis b. */
void bale_pose_swing(bale_triple *a, bale_triple *b, double degrees);
void bale_pose_rotate(bale_pose *pose, bale_triple world_axis, double degrees);
void bale_pose_face(bale_pose *pose, bale_triple direction, double most_degrees, bale_precision precision);

void bale_pose_compass_turn(bale_pose *pose, double azimuth_change, double elevation_change);
void bale_pose_compass_face(bale_pose *pose, bale_triple direction);

#endif
