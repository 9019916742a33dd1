#include "reference/geometry.h"

#include <float.h>
#include <math.h>

/* The sine of degrees + 90 quarters. Whole right angles are taken out first, so that they are exact. */
static double shifted_sine(double degrees, int quarters)
{
    int quotient = 0;
    const double rest = remquo(degrees, 90, &quotient) / 180 * M_PI;
    const unsigned quadrant = (unsigned)(quotient + quarters) % 4;
    const double size = quadrant % 2 ? cos(rest) : sin(rest);
    return quadrant >= 2 ? 0 - size : 0 + size;
}

double bale_scalar_sin(double degrees) { return shifted_sine(degrees, 0); }

double bale_scalar_cos(double degrees) { return shifted_sine(degrees, 1); }

double bale_scalar_atan2(double y, double x)
{
    return atan2(y + 0, x + 0) / M_PI * 180; /* + 0 drops the sign of a zero */
}

bale_triple bale_triple_mix(double j, bale_triple a, double k, bale_triple b)
{
    for (int i = 0; i < 3; i++)
        a.part[i] = j * a.part[i] + k * b.part[i];
    return a;
}

bale_triple bale_triple_cross(bale_triple a, bale_triple b)
{
    bale_triple product;
    for (int i = 0; i < 3; i++)
        product.part[i] = a.part[(i + 1) % 3] * b.part[(i + 2) % 3] - a.part[(i + 2) % 3] * b.part[(i + 1) % 3];
    return product;
}

double bale_triple_dot(bale_triple a, bale_triple b)
{
    return a.part[0] * b.part[0] + a.part[1] * b.part[1] + a.part[2] * b.part[2];
}

static long double long_length(bale_triple a)
{
    long double sum = 0; /* its exponent is wide enough for the square of any double */
    for (int i = 0; i < 3; i++)
        sum += (long double)a.part[i] * a.part[i];
    return sqrtl(sum);
}

double bale_triple_length(bale_triple a) { return (double)long_length(a); }

bale_triple bale_triple_normalize(bale_triple a)
{
    const long double length = long_length(a);
    for (int i = 0; i < 3 && length != 0; i++)
        a.part[i] = (double)(a.part[i] / length);
    return a;
}

double bale_triple_angle(bale_triple a, bale_triple b)
{
    a = bale_triple_normalize(a);
    b = bale_triple_normalize(b);
    return bale_scalar_atan2(bale_triple_length(bale_triple_cross(a, b)), bale_triple_dot(a, b));
}

void bale_pose_swing(bale_triple *a, bale_triple *b, double degrees)
{
    const double cosine = bale_scalar_cos(degrees);
    const double sine = bale_scalar_sin(degrees);
    const bale_triple swung = bale_triple_mix(cosine, *a, sine, *b);
    *b = bale_triple_mix(cosine, *b, -sine, *a);
    *a = swung;
}

/* Rodrigues' formula. */
void bale_pose_rotate(bale_pose *pose, bale_triple world_axis, double degrees)
{
    if (bale_triple_length(world_axis) == 0)
        return;
    const bale_triple k = bale_triple_normalize(world_axis);
    const double cosine = bale_scalar_cos(degrees);
    const double sine = bale_scalar_sin(degrees);
    bale_triple *const axes[] = {&pose->heading, &pose->left, &pose->up};
    for (int i = 0; i < 3; i++) {
        const bale_triple turned = bale_triple_mix(cosine, *axes[i], sine, bale_triple_cross(k, *axes[i]));
        *axes[i] = bale_triple_mix(1, turned, (1 - cosine) * bale_triple_dot(k, *axes[i]), k);
    }
}

void bale_pose_face(bale_pose *pose, bale_triple direction, double most_degrees, bale_precision precision)
{
    if (bale_triple_length(direction) == 0)
        return;
    const bale_triple target = bale_triple_normalize(direction);
    bale_triple axis = bale_triple_cross(pose->heading, target);
    const double sine = bale_triple_length(axis);
    if (sine < 4 * (precision == BALE_F32 ? (double)FLT_EPSILON : DBL_EPSILON))
        axis = pose->up;
    /* Rounding tilts a short axis off the square, and a half turn about it would then miss. */
    axis = bale_triple_mix(1, axis, -bale_triple_dot(axis, pose->heading), pose->heading);
    bale_pose_rotate(pose, axis, fmin(bale_triple_angle(pose->heading, target), most_degrees < 0 ? 0 : most_degrees));
}

static double azimuth_of(const bale_pose *pose) { return bale_scalar_atan2(-pose->left.part[0], pose->left.part[1]); }

static void set_compass(bale_pose *pose, double azimuth, double elevation)
{
    const double east = bale_scalar_cos(azimuth);
    const double north = bale_scalar_sin(azimuth);
    const double level = bale_scalar_cos(elevation);
    pose->heading = (bale_triple){{level * east, level * north, bale_scalar_sin(elevation)}};
    pose->left = (bale_triple){{-north, east, 0}};
    pose->up = bale_triple_cross(pose->heading, pose->left);
}

void bale_pose_compass_turn(bale_pose *pose, double azimuth_change, double elevation_change)
{
    const double elevation = bale_scalar_atan2(pose->heading.part[2], pose->up.part[2]);
    set_compass(pose, azimuth_of(pose) + fmod(azimuth_change, 360), elevation + fmod(elevation_change, 360));
}

void bale_pose_compass_face(bale_pose *pose, bale_triple direction)
{
    const double *d = direction.part;
    const double level = hypot(d[0], d[1]);
    if (level != 0 || d[2] != 0)
        set_compass(pose, level == 0 ? azimuth_of(pose) : bale_scalar_atan2(d[1], d[0]),
                    bale_scalar_atan2(d[2], level));
}
