/* A wall keeps its numbers twice: in double for the reference, and rounded to the run's precision for the kernels. One
 * with faces also has a ball within it and a ball around it, which settle most tests without the faces. */
#include "swarm/walls/walls.h"

#include "base/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_UNINDEXED = 12 }; /* obstacles, which it is quicker to try in turn */

static double epsilon_of(bale_precision precision) { return precision == BALE_F32 ? FLT_EPSILON : DBL_EPSILON; }

static double largest_of(const double *numbers, size_t count)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(numbers[i]));
    return largest;
}

bale_status bale_check_wall_size(double size, double smallest, bale_precision precision)
{
    /* Hits are found from squares of lengths. */
    const double most = precision == BALE_F32 ? 1e15 : 1e140;
    if (size <= most && smallest >= 1 / most)
        return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "in %s, a wall's size must be from %g to %g, but is %g",
                     bale_precision_name(precision), 1 / most, most, smallest < 1 / most ? smallest : size);
}

/* The precision must tell the middle from the surface. */
bale_status bale_check_radius(double radius, double size, bale_precision precision)
{
    if (radius == 0)
        return bale_fail(BALE_EARGUMENT, "a wall or an obstacle needs a radius above 0");
    if (radius > 8 * epsilon_of(precision) * size)
        return BALE_OK;
    return bale_fail(BALE_EARGUMENT, "a radius of %g is too small for %s at %g from the origin", radius,
                     bale_precision_name(precision), size);
}

bale_status bale_round_wall(bale_wall *wall, bale_precision precision)
{
    BALE_TRY(bale_check_wall_size(wall->size, wall->face_count == 1 || wall->set ? 1 : wall->outer_radius, precision));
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

static void allow_for_rounding(bale_wall *wall, bale_precision precision)
{
    const double margin = 8 * epsilon_of(precision) * wall->size;
    wall->inner_radius = fmax(wall->inner_radius - margin, 0);
    wall->outer_radius += margin;
}

/* They err on the safe side. */
void bale_fit_balls(bale_wall *wall, const double (*points)[3], size_t count, bale_precision precision)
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

bale_status bale_wall_from_box(bale_wall *wall, const double corners[2][3], bale_precision precision)
{
    wall->size = fmax(largest_of(corners[0], 3), largest_of(corners[1], 3));
    wall->kind = BALE_WALL_BOX;
    wall->faces = calloc(6, sizeof *wall->faces);
    if (!wall->faces)
        return bale_out_of_memory();
    for (; wall->face_count < 6; wall->face_count++) {
        const size_t axis = wall->face_count / 2;
        const size_t high = wall->face_count % 2;
        wall->faces[wall->face_count][axis] = high ? -1 : 1;
        wall->faces[wall->face_count][3] = high ? -corners[1][axis] : corners[0][axis];
    }
    bale_fit_balls(wall, corners, 2, precision);
    return bale_round_wall(wall, precision);
}

bale_status bale_wall_from_ball(bale_wall *wall, const double centre[3], double radius, bale_precision precision)
{
    memcpy(wall->centre, centre, sizeof wall->centre);
    wall->inner_radius = wall->outer_radius = radius;
    wall->size = largest_of(centre, 3) + radius;
    for (size_t k = 0; k < 3; k++) {
        wall->low[k] = centre[k] - radius;
        wall->high[k] = centre[k] + radius;
    }
    BALE_TRY(bale_check_radius(radius, wall->size, precision));
    return bale_round_wall(wall, precision);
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
    return bale_round_wall(wall, precision);
}

void bale_wall_free(bale_wall *wall)
{
    free(wall->faces);
    free(wall->sealed);
    free(wall->rounded);
}

void bale_walls_free(bale_walls *walls)
{
    for (size_t i = 0; i < walls->count; i++)
        bale_wall_free(&walls->of[i]);
    free(walls->of);
    free(walls->order);
    if (walls->index)
        bale_index_free(walls->index);
    free(walls->index);
}

static bool can_be_indexed(const bale_wall *wall)
{
    return wall->face_count != 1 && !wall->set && (!wall->rule.keeps_in || wall->rule.action == BALE_PASS);
}

static bale_status build_index(bale_walls *walls, const bale_bounds *domain, bale_round *rounds, bale_bounds *bounds)
{
    const size_t count = walls->count - walls->direct_count;
    for (size_t i = 0; i < count; i++) {
        const bale_wall *wall = &walls->of[walls->order[walls->direct_count + i]];
        rounds[i] = bale_is_round(wall) ? bale_round_of(wall) : (bale_round){0};
        memcpy(bounds[i].low, wall->low, sizeof wall->low);
        memcpy(bounds[i].high, wall->high, sizeof wall->high);
        walls->indexed_size = fmax(walls->indexed_size, wall->size);
    }
    return bale_index_build(walls->index, rounds, bounds, count, domain);
}

bale_status bale_index_obstacles(bale_walls *walls, const bale_bounds *domain)
{
    size_t count = 0;
    for (size_t i = 0; i < walls->count; i++)
        count += can_be_indexed(&walls->of[i]);
    count = count > MOST_UNINDEXED ? count : 0;
    walls->order = calloc(walls->count + 1, sizeof *walls->order);
    if (!walls->order)
        return bale_out_of_memory();
    for (uint32_t i = 0, indexed = 0; i < walls->count; i++)
        walls
            ->order[count && can_be_indexed(&walls->of[i]) ? walls->count - count + indexed++ : walls->direct_count++] =
            i;
    if (count == 0)
        return BALE_OK;
    walls->index = calloc(1, sizeof *walls->index);
    bale_round *rounds = calloc(count, sizeof *rounds);
    bale_bounds *bounds = calloc(count, sizeof *bounds);
    const bale_status status =
        walls->index && rounds && bounds ? build_index(walls, domain, rounds, bounds) : bale_out_of_memory();
    free(rounds);
    free(bounds);
    return status;
}

bool bale_have_same_walls(const bale_walls *a, const bale_walls *b)
{
    bool same = a->count == b->count;
    for (size_t i = 0; same && i < a->count; i++) {
        const bale_wall *x = &a->of[i];
        const bale_wall *y = &b->of[i];
        same = x->set == y->set && x->face_count == y->face_count && x->outer_radius == y->outer_radius &&
               bale_have_same_bits((const double *)x->faces, (const double *)y->faces, 4 * x->face_count) &&
               bale_have_same_bits(x->centre, y->centre, 3) && bale_have_same_bits(x->axis, y->axis, 3);
    }
    return same;
}
