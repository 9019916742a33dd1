/* Along which axes a model's space repeats. */
#include "swarm/walls/walls.h"

#include <math.h>

void bale_heights_above(const double face[4], const double low[3], const double high[3], double range[2])
{
    range[0] = range[1] = -face[3];
    for (size_t k = 0; k < 3; k++) {
        range[0] += fmin(face[k] * low[k], face[k] * high[k]);
        range[1] += fmax(face[k] * low[k], face[k] * high[k]);
    }
}

/* Whether a wall keeps turtles off a rectangle that is square to an axis. */
static bool keeps_off(const bale_wall *wall, size_t axis, const double low[3], const double high[3], double tolerance)
{
    if (bale_is_round(wall))
        return wall->rule.keeps_in && wall->axis[axis] == 0 &&
               fabs(low[axis] - wall->centre[axis]) >= wall->outer_radius - tolerance;
    bool is_outside = false;
    bool is_inside = true;
    for (size_t i = 0; i < wall->face_count; i++) {
        double range[2];
        bale_heights_above(wall->faces[i], low, high, range);
        const bool is_parallel = fabs(wall->faces[i][axis]) == 1;
        is_outside |= range[1] <= tolerance && (is_parallel || range[0] < -tolerance);
        is_inside &= range[0] >= -tolerance;
    }
    return wall->rule.keeps_in ? is_outside : is_inside;
}

static bool is_open(const bale_walls *walls, size_t axis, double at)
{
    bale_periodic_box face = walls->box;
    const double tolerance = BALE_WALL_TOLERANCE(false) * fmax(fabs(face.low[axis]), fabs(face.high[axis]));
    face.low[axis] = face.high[axis] = at;
    for (const bale_wall *wall = walls->of; wall < walls->of + walls->count; wall++)
        if ((wall->rule.action == BALE_BOUNCE || wall->rule.action == BALE_STOP) &&
            keeps_off(wall, axis, face.low, face.high, tolerance))
            return false;
    return true;
}

/* Of several boxes, the narrowest along each axis counts. */
void bale_find_periodic_box(bale_walls *walls, bale_precision precision)
{
    bale_periodic_box *box = &walls->box;
    bool is_first = true;
    for (const bale_wall *wall = walls->of; wall < walls->of + walls->count; wall++) {
        for (size_t k = 0; k < 3 && wall->rule.action == BALE_WRAP; k++) {
            if (is_first || wall->high[k] - wall->low[k] < box->high[k] - box->low[k]) {
                box->low[k] = wall->low[k];
                box->high[k] = wall->high[k];
            }
        }
        is_first &= wall->rule.action != BALE_WRAP;
    }
    for (size_t k = 0; k < 3; k++) {
        box->repeats[k] =
            box->low[k] < box->high[k] && is_open(walls, k, box->low[k]) && is_open(walls, k, box->high[k]);
        box->below_high[k] = precision == BALE_F32 ? (double)nextafterf((float)box->high[k], -INFINITY)
                                                   : nextafter(box->high[k], -INFINITY);
    }
}
