/* Periodic boundaries. Space repeats along each axis of a box that wraps, unless another wall keeps turtles from one of
 * those two faces. Such a pair of faces is a seam.
 *
 * The part of an obstacle that sticks out at one face comes in at the other. Each such periodic image is a wall of its
 * own, with the rule of the one that was written. */
#include "swarm/walls/walls.h"

#include "base/memory.h"

#include <math.h>
#include <string.h>

enum { MOST_IMAGES = 4096, MOST_TURNS = 8 /* round the box, before a tilted cylinder must meet itself */ };

static double period_of(const bale_periodic_box *box, size_t axis) { return box->high[axis] - box->low[axis]; }

static double tolerance_along(const bale_periodic_box *box, size_t axis)
{
    return BALE_WALL_TOLERANCE(false) * fmax(fabs(box->low[axis]), fabs(box->high[axis]));
}

/* The least and the greatest height of a box's corners above a wall's face. */
static void heights_above(const double face[4], const double low[3], const double high[3], double range[2])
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
        heights_above(wall->faces[i], low, high, range);
        const bool is_parallel = fabs(wall->faces[i][axis]) == 1;
        is_outside |= range[1] <= tolerance && (is_parallel || range[0] < -tolerance);
        is_inside &= range[0] >= -tolerance;
    }
    return wall->rule.keeps_in ? is_outside : is_inside;
}

/* Whether turtles can reach the face of the box that lies there. */
static bool is_open(const bale_walls *walls, size_t axis, double at)
{
    bale_periodic_box face = walls->box;
    face.low[axis] = face.high[axis] = at;
    for (const bale_wall *wall = walls->of; wall < walls->of + walls->count; wall++)
        if ((wall->rule.action == BALE_BOUNCE || wall->rule.action == BALE_STOP) && !bale_is_set(wall) &&
            keeps_off(wall, axis, face.low, face.high, tolerance_along(&walls->box, axis)))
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

static bool has_face_at(const bale_wall *wall, const bale_periodic_box *box, size_t axis, double at)
{
    for (size_t i = 0; i < wall->face_count; i++)
        if (fabs(wall->faces[i][axis]) == 1 &&
            fabs(wall->faces[i][3] * wall->faces[i][axis] - at) <= tolerance_along(box, axis))
            return true;
    return false;
}

static bool lies_on_seam(const bale_wall *wall, const bale_periodic_box *box, size_t axis)
{
    return wall->rule.action == BALE_PASS && box->repeats[axis] &&
           (has_face_at(wall, box, axis, box->low[axis]) || has_face_at(wall, box, axis, box->high[axis]));
}

/* A plane on a seam must be met from both sides, so it becomes a slab with a face at each end of the box. */
static bale_status double_plane(bale_walls *walls, bale_wall *plane, size_t axis, bale_precision precision)
{
    const bale_periodic_box *box = &walls->box;
    const double other_end = has_face_at(plane, box, axis, box->low[axis]) ? box->high[axis] : box->low[axis];
    for (const bale_wall *wall = walls->of; wall < walls->of + walls->count; wall++)
        if (wall->face_count == 1 && wall->rule.action == BALE_PASS && has_face_at(wall, box, axis, other_end))
            return BALE_OK; /* the model has written it out */
    double corners[2][3];
    for (size_t k = 0; k < 3; k++) {
        const double margin = k == axis ? 0 : period_of(box, axis);
        corners[0][k] = box->low[k] - margin;
        corners[1][k] = box->high[k] + margin;
    }
    bale_wall_free(plane);
    *plane = (bale_wall){.rule = plane->rule, .image = plane->image, .first_image = plane->first_image};
    return bale_wall_from_box(plane, (const double(*)[3])corners, precision);
}

/* Its length, without the part along a cylinder. */
static double length_across(const bale_wall *wall, const double a[3])
{
    const double *axis = wall->axis;
    const double along = a[0] * axis[0] + a[1] * axis[1] + a[2] * axis[2];
    double square = 0;
    for (size_t k = 0; k < 3; k++)
        square += (a[k] - along * axis[k]) * (a[k] - along * axis[k]);
    return sqrt(square);
}

static bool has_face(const bale_wall *wall, const double face[4], double tolerance)
{
    for (size_t i = 0; i < wall->face_count; i++) {
        const double *own = wall->faces[i];
        double gap = face[3] - own[3];
        double turn = 0;
        for (size_t k = 0; k < 3; k++) {
            gap += (own[k] - face[k]) * wall->centre[k];
            turn += fabs(own[k] - face[k]);
        }
        if (fabs(gap) + turn * wall->outer_radius <= tolerance)
            return true;
    }
    return false;
}

/* An image that is written out may have been given to six digits. */
bool bale_walls_coincide(const bale_wall *a, const bale_wall *b)
{
    const double tolerance = 1e-5 * a->outer_radius + BALE_WALL_TOLERANCE(false) * a->size;
    const double offset[] = {a->centre[0] - b->centre[0], a->centre[1] - b->centre[1], a->centre[2] - b->centre[2]};
    if (a->kind != b->kind || a->face_count != b->face_count || a->rule.action != b->rule.action ||
        length_across(a, offset) > tolerance)
        return false;
    if (bale_is_round(a))
        return fabs(a->outer_radius - b->outer_radius) <= tolerance && length_across(a, b->axis) <= 1e-9;
    for (size_t i = 0; i < a->face_count; i++)
        if (!has_face(b, a->faces[i], tolerance))
            return false;
    return true;
}

/* How far along a cylinder, from its point, it meets its own image. Infinite if it never does. */
static double repeat_length(const bale_wall *cylinder, const bale_periodic_box *box)
{
    double rates[3] = {0};
    double fastest = 0;
    for (size_t k = 0; k < 3; k++) {
        rates[k] = box->repeats[k] ? cylinder->axis[k] / period_of(box, k) : 0;
        fastest = fmax(fastest, fabs(rates[k]));
    }
    for (int turns = 1; turns <= MOST_TURNS; turns++) {
        const double length = turns / fastest;
        double miss = 0;
        for (size_t k = 0; k < 3; k++)
            miss += fabs(length * rates[k] - round(length * rates[k]));
        if (miss < 1e-9)
            return length;
    }
    return INFINITY;
}

/* The bounds of a piece of a cylinder whose images make up all that the box can meet. False if there is none. */
static bool bound_cylinder(const bale_wall *cylinder, const bale_periodic_box *box, double low[3], double high[3])
{
    const double radius = cylinder->outer_radius;
    double ends[] = {-INFINITY, INFINITY};
    for (size_t k = 0; k < 3; k++) {
        if (box->repeats[k] || fabs(cylinder->axis[k]) < 1e-12)
            continue;
        const double a = (box->low[k] - radius - cylinder->centre[k]) / cylinder->axis[k];
        const double b = (box->high[k] + radius - cylinder->centre[k]) / cylinder->axis[k];
        ends[0] = fmax(ends[0], fmin(a, b));
        ends[1] = fmin(ends[1], fmax(a, b));
    }
    if (isinf(ends[0])) {
        ends[0] = 0;
        ends[1] = repeat_length(cylinder, box);
    }
    for (size_t k = 0; k < 3; k++) {
        const double part = cylinder->axis[k];
        const double reach = radius * sqrt(fmax(1 - part * part, 0));
        low[k] = cylinder->centre[k] + fmin(ends[0] * part, ends[1] * part) - reach;
        high[k] = cylinder->centre[k] + fmax(ends[0] * part, ends[1] * part) + reach;
    }
    return isfinite(ends[1]);
}

static bool lies_beside(const bale_wall *cylinder, const bale_periodic_box *box)
{
    for (size_t k = 0; k < 3; k++)
        if (cylinder->axis[k] == 0 && (cylinder->low[k] >= box->high[k] || cylinder->high[k] <= box->low[k]))
            return true;
    return false;
}

/* Whether it goes through the box unchanged along an axis, as a slab does, so that images would add nothing. */
static bool runs_through(const bale_wall *wall, const bale_periodic_box *box, size_t axis, double tolerance)
{
    for (size_t i = 0; i < wall->face_count; i++) {
        double range[2];
        heights_above(wall->faces[i], box->low, box->high, range);
        if (fabs(wall->faces[i][axis]) > 1e-12 && range[0] < -tolerance)
            return false;
    }
    return !bale_is_round(wall) || fabs(wall->axis[axis]) == 1;
}

/* A turtle keeps one side for a surface and all its images, so it cannot be in two of them. */
static bool overlaps_itself(const bale_wall *wall, const bale_periodic_box *box, size_t axis, double tolerance)
{
    double shift[3] = {0};
    shift[axis] = period_of(box, axis);
    const double width = bale_is_round(wall) ? 2 * wall->outer_radius : wall->high[axis] - wall->low[axis];
    return width > length_across(wall, shift) + (bale_is_round(wall) ? tolerance : -tolerance);
}

/* Whether it cuts the two faces of a seam differently, other than by lying between them as a plane does. */
static bool is_torn(const bale_wall *wall, const bale_periodic_box *box, size_t axis, double tolerance)
{
    bool cuts = bale_is_round(wall);
    for (size_t i = 0; i < wall->face_count; i++) {
        double range[2];
        heights_above(wall->faces[i], box->low, box->high, range);
        cuts |= fabs(wall->faces[i][axis]) != 1 && range[0] < -tolerance && range[1] > tolerance;
    }
    return cuts && fabs(2 * wall->centre[axis] - box->low[axis] - box->high[axis]) > 2 * tolerance;
}

bale_status bale_find_shifts(const bale_wall *wall, const bale_periodic_box *box, bale_shift_range *shifts)
{
    const bool is_passed = wall->rule.action == BALE_PASS;
    double low[3];
    double high[3];
    memcpy(low, wall->low, sizeof low);
    memcpy(high, wall->high, sizeof high);
    *shifts = (bale_shift_range){0};
    if (wall->kind == BALE_WALL_CYLINDER && !bound_cylinder(wall, box, low, high))
        return is_passed || lies_beside(wall, box)
                   ? BALE_OK
                   : bale_fail(BALE_EARGUMENT,
                               "this cylinder does not repeat with the box that wraps, so turtles would wrap into it; "
                               "lay it along an edge or a diagonal of the box");
    double count = 1;
    for (size_t k = 0; k < 3; k++) {
        const double tolerance = tolerance_along(box, k);
        if (!box->repeats[k] || runs_through(wall, box, k, tolerance))
            continue;
        if (is_passed && overlaps_itself(wall, box, k, tolerance)) {
            if ((wall->rule.turns || wall->rule.bounces) && is_torn(wall, box, k, tolerance))
                return bale_fail(BALE_EARGUMENT,
                                 "this is as wide as the box that wraps, so it has no images, and turtles "
                                 "would wrap through it; centre it in the box, or use planes");
            continue;
        }
        const double overlap = lies_on_seam(wall, box, k) ? -tolerance : tolerance; /* one that touches is met too */
        shifts->first[k] = ceil((box->low[k] + overlap - high[k]) / period_of(box, k));
        shifts->last[k] = floor((box->high[k] - overlap - low[k]) / period_of(box, k));
        count *= shifts->last[k] - shifts->first[k] + 1;
    }
    if (!(count <= MOST_IMAGES))
        return bale_fail(BALE_EARGUMENT,
                         "this is so much larger than the box that wraps that it has over %d images there",
                         MOST_IMAGES);
    return BALE_OK;
}

static size_t count_along(const bale_shift_range *shifts, size_t axis)
{
    return (size_t)fmax(shifts->last[axis] - shifts->first[axis] + 1, 0);
}

size_t bale_count_shifts(const bale_shift_range *shifts)
{
    return count_along(shifts, 0) * count_along(shifts, 1) * count_along(shifts, 2);
}

void bale_nth_shift(const bale_shift_range *shifts, const bale_periodic_box *box, size_t number, double shift[3])
{
    for (size_t k = 0; k < 3; number /= count_along(shifts, k++))
        shift[k] = (shifts->first[k] + (double)(number % count_along(shifts, k))) * period_of(box, k);
}

static void join(bale_walls *walls, uint32_t first, uint32_t index)
{
    bale_wall *last = &walls->of[first];
    while (last->next_image)
        last = &walls->of[last->next_image];
    last->next_image = index;
    bale_wall *image = &walls->of[index];
    image->image = last->image + 1;
    image->first_image = first;
    image->next_image = 0;
    image->rule.side = last->rule.side;
}

/* The wall that already stands where an image of wall `index` would, or NULL. One that is written in the same place as
 * that wall, such as a second membrane, has images of its own. */
static const bale_wall *find_existing(const bale_walls *walls, uint32_t index, const bale_wall *image)
{
    const bale_wall *own = &walls->of[index];
    for (const bale_wall *wall = walls->of; wall < walls->of + walls->count; wall++)
        if (bale_walls_coincide(wall, image) &&
            (wall->first_image == index || !bale_walls_coincide(&walls->of[wall->first_image], own)))
            return wall;
    return NULL;
}

static bale_status append(bale_walls *walls, uint32_t first, const bale_wall *image)
{
    BALE_APPEND(walls->of, walls->count, *image);
    join(walls, first, (uint32_t)walls->count - 1);
    return BALE_OK;
}

static bale_status add_image(bale_walls *walls, uint32_t index, const double shift[3], bale_precision precision)
{
    bale_wall image;
    bale_status status = bale_wall_shifted(&image, &walls->of[index], shift, precision);
    const bale_wall *existing = status == BALE_OK ? find_existing(walls, index, &image) : NULL;
    if (existing && existing->first_image > index) /* it is written later */
        join(walls, index, (uint32_t)(existing - walls->of));
    if (status == BALE_OK && !existing)
        status = append(walls, index, &image);
    if (status != BALE_OK || existing)
        bale_wall_free(&image);
    return status;
}

bale_status bale_add_images(bale_walls *walls, uint32_t index, bale_precision precision)
{
    const bale_periodic_box *box = &walls->box;
    bale_wall *wall = &walls->of[index];
    for (size_t k = 0; k < 3; k++) {
        if (lies_on_seam(wall, box, k)) {
            BALE_TRY(wall->face_count == 1 ? double_plane(walls, wall, k, precision) : BALE_OK);
            wall->lies_on_seam = true;
        }
    }
    const bool is_body =
        wall->face_count != 1 && !wall->set && (!wall->rule.keeps_in || wall->rule.action == BALE_PASS);
    if (!is_body || wall->image > 1 || !(box->repeats[0] || box->repeats[1] || box->repeats[2]))
        return BALE_OK;
    bale_shift_range shifts;
    BALE_TRY(bale_find_shifts(wall, box, &shifts));
    for (size_t i = 0; i < bale_count_shifts(&shifts); i++) {
        double shift[3];
        bale_nth_shift(&shifts, box, i, shift);
        if (shift[0] != 0 || shift[1] != 0 || shift[2] != 0)
            BALE_TRY(add_image(walls, index, shift, precision));
    }
    return BALE_OK;
}
