#include "swarm/walls/walls.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static double epsilon_of(bale_precision precision) { return precision == BALE_F32 ? FLT_EPSILON : DBL_EPSILON; }

static double largest_of(const double *numbers, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(numbers[i]));
    return largest;
}

static bale_status round_numbers(bale_wall *wall, bale_precision precision)
{
    /* Hits are found from squares of lengths. */
    const double most = precision == BALE_F32 ? 1e15 : 1e140;
    const double least = wall->face_count == 1 ? 0 : 1 / most;
    if (!(wall->size <= most && wall->outer_radius >= least))
        return bale_fail(BALE_EARGUMENT, "in %s, a wall's size must be from %g to %g, but is %g",
                         bale_precision_name(precision), least, most,
                         wall->outer_radius < least ? wall->outer_radius : wall->size);
    const double head[BALE_WALL_FIRST_FACE] = {wall->centre[0],    wall->centre[1],    wall->centre[2],
                                               wall->axis[0],      wall->axis[1],      wall->axis[2],
                                               wall->inner_radius, wall->outer_radius, wall->size};
    wall->rounded = calloc(BALE_WALL_FIRST_FACE + 4 * wall->face_count, bale_real_size(precision));
    wall->sealed = calloc(wall->face_count + 1, sizeof *wall->sealed);
    if (!wall->rounded || !wall->sealed)
        return bale_out_of_memory();
    for (size_t i = 0; i < BALE_WALL_FIRST_FACE; i++)
        bale_real_set(wall->rounded, precision, i, head[i]);
    for (size_t i = 0; i < 4 * wall->face_count; i++)
        bale_real_set(wall->rounded, precision, BALE_WALL_FIRST_FACE + i, wall->faces[i / 4][i % 4]);
    return BALE_OK;
}

/* Whether the precision can tell the middle of a wall from its surface. */
static bool has_depth(const bale_wall *wall, bale_precision precision)
{
    return wall->inner_radius > 8 * epsilon_of(precision) * wall->size;
}

static void allow_for_rounding(bale_wall *wall, bale_precision precision)
{
    const double margin = 8 * epsilon_of(precision) * wall->size;
    wall->inner_radius = fmax(wall->inner_radius - margin, 0);
    wall->outer_radius += margin;
}

/* The balls are about the mean of the points, and err on the safe side. */
static void fit_balls(bale_wall *wall, const double (*points)[3], size_t count, bale_precision precision)
{
    for (size_t i = 0; i < 3 * count; i++) {
        const double x = points[i / 3][i % 3];
        wall->centre[i % 3] += x / (double)count;
        wall->low[i % 3] = i < 3 ? x : fmin(wall->low[i % 3], x);
        wall->high[i % 3] = i < 3 ? x : fmax(wall->high[i % 3], x);
    }
    for (size_t i = 0; i < count; i++) {
        double square = 0;
        for (size_t k = 0; k < 3; k++)
            square += (points[i][k] - wall->centre[k]) * (points[i][k] - wall->centre[k]);
        wall->outer_radius = fmax(wall->outer_radius, sqrt(square));
    }
    wall->inner_radius = wall->face_count ? INFINITY : 0;
    for (size_t i = 0; i < wall->face_count; i++) {
        const double *face = wall->faces[i];
        const double height = face[0] * wall->centre[0] + face[1] * wall->centre[1] + face[2] * wall->centre[2];
        wall->inner_radius = fmin(wall->inner_radius, height - face[3]);
    }
    allow_for_rounding(wall, precision);
}

static bale_status make_box(bale_wall *wall, const double corners[2][3], bale_precision precision)
{
    wall->form = BALE_WALL_BOX;
    wall->faces = calloc(6, sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    for (; wall->face_count < 6; wall->face_count++) {
        const size_t axis = wall->face_count / 2;
        const size_t high = wall->face_count % 2;
        wall->faces[wall->face_count][axis] = high ? -1 : 1;
        wall->faces[wall->face_count][3] = high ? -corners[1][axis] : corners[0][axis];
    }
    fit_balls(wall, corners, 2, precision);
    return BALE_OK;
}

static bale_status make_hull(bale_wall *wall, const bale_shape *shape, bale_precision precision)
{
    const bale_hull *hull = &shape->hulls[1];
    wall->form = BALE_WALL_FACES;
    BALE_TRY(bale_find_faces(shape, &wall->faces, &wall->face_count));
    fit_balls(wall, hull->vertices, hull->count, precision);
    if (wall->inner_radius == 0)
        return bale_fail(BALE_EARGUMENT, "this hull is flat%s, so it has no inside and cannot be a wall or an obstacle",
                         wall->face_count && precision == BALE_F32 ? " as far as f32 can tell" : "");
    return BALE_OK;
}

static bale_status make_round(bale_wall *wall, const double centre[3], double radius, bale_precision precision)
{
    memcpy(wall->centre, centre, sizeof wall->centre);
    wall->inner_radius = wall->outer_radius = radius;
    wall->size = largest_of(centre, 3) + radius;
    for (size_t k = 0; k < 3; k++) {
        wall->low[k] = centre[k] - radius;
        wall->high[k] = centre[k] + radius;
    }
    if (radius == 0)
        return bale_fail(BALE_EARGUMENT, "a wall or an obstacle needs a radius above 0");
    if (!has_depth(wall, precision))
        return bale_fail(BALE_EARGUMENT, "a radius of %g is too small for %s at %g from the origin", radius,
                         bale_precision_name(precision), wall->size);
    return BALE_OK;
}

bale_status bale_wall_from_shape(bale_wall *wall, const bale_shape *shape, bale_precision precision)
{
    wall->size = shape->largest;
    wall->form = BALE_WALL_SPHERE;
    if (shape->kind == BALE_SHAPE_BOX)
        BALE_TRY(make_box(wall, (const double(*)[3])shape->numbers, precision));
    else if (shape->kind == BALE_SHAPE_HULL)
        BALE_TRY(make_hull(wall, shape, precision));
    else
        BALE_TRY(make_round(wall, shape->numbers, shape->numbers[3], precision));
    return round_numbers(wall, precision);
}

bale_status bale_wall_from_box(bale_wall *wall, const double corners[2][3], bale_precision precision)
{
    wall->size = fmax(largest_of(corners[0], 3), largest_of(corners[1], 3));
    BALE_TRY(make_box(wall, corners, precision));
    return round_numbers(wall, precision);
}

bale_status bale_wall_from_plane(bale_wall *wall, const double point[3], const double normal[3],
                                 bale_precision precision)
{
    if (!bale_all_finite(point, 3))
        return bale_fail(BALE_EARGUMENT, "a plane's point must be finite");
    wall->faces = malloc(sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    double operands[10] = {point[0], point[1], point[2], normal[0], normal[1], normal[2]};
    bale_operation_evaluate(BALE_OP_PLANE_FROM_NORMAL, operands);
    memcpy(wall->faces, operands + 6, sizeof *wall->faces);
    wall->form = BALE_WALL_FACES;
    wall->face_count = 1;
    wall->size = fabs(wall->faces[0][3]);
    return round_numbers(wall, precision);
}

bale_status bale_wall_from_cylinder(bale_wall *wall, const double point[3], const double axis[3], double radius,
                                    bale_precision precision)
{
    double operands[6] = {axis[0], axis[1], axis[2]};
    bale_operation_evaluate(BALE_OP_NORMALIZE, operands);
    memcpy(wall->axis, operands + 3, sizeof wall->axis);
    wall->form = BALE_WALL_CYLINDER;
    BALE_TRY(make_round(wall, point, radius, precision));
    return round_numbers(wall, precision);
}

bale_status bale_wall_shifted(bale_wall *wall, const bale_wall *from, const double shift[3], bale_precision precision)
{
    *wall = *from;
    wall->sealed = wall->rounded = NULL;
    wall->faces = calloc(from->face_count + 1, sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    for (size_t i = 0; i < from->face_count; i++) {
        const double *face = from->faces[i];
        memcpy(wall->faces[i], face, sizeof *wall->faces);
        wall->faces[i][3] += face[0] * shift[0] + face[1] * shift[1] + face[2] * shift[2];
    }
    for (size_t k = 0; k < 3; k++) {
        wall->centre[k] += shift[k];
        wall->low[k] += shift[k];
        wall->high[k] += shift[k];
    }
    wall->size = fmax(largest_of(wall->low, 3), largest_of(wall->high, 3));
    if (!bale_is_round(wall))
        allow_for_rounding(wall, precision);
    return round_numbers(wall, precision);
}

void bale_wall_free(bale_wall *wall)
{
    free(wall->faces);
    free(wall->sealed);
    free(wall->rounded);
}
