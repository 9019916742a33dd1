/* The surface is a list of pieces, laid end to end by area. Each point first tries a place in its own stretch of that,
 * and if it is hidden there, places anywhere. Directions come by rejection, which needs only exact operations. */
#include "render/surface.h"

#include "simd/stream.h"
#include "spatial/bvh.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_TRIES = 256 };

#define LEAST_BEND 0.01    /* in radians, for a joint to count */
#define INNER_SHARE 0.9999 /* of a solid's radius, within which a point is hidden whatever the rounding */

typedef enum { SIDE, JOINT, SPHERE, TRIANGLE } piece_kind;

typedef struct {
    double area;     /* up to its end */
    uint32_t number; /* of its cone or triangle */
    uint32_t cell;
    piece_kind kind;
} piece;

typedef struct {
    const bale_figure *figure;
    bale_cone *cones;
    bale_bounds *boxes;
    piece *pieces;
    size_t cone_count, piece_count;
    double area;
    bale_bvh tree;
    uint64_t key, draws;
} surface;

static bale_status add_piece(surface *s, piece_kind kind, size_t number, size_t cell, double area)
{
    if (area > 0)
        BALE_APPEND(s->pieces, s->piece_count, ((piece){s->area += area, (uint32_t)number, (uint32_t)cell, kind}));
    return BALE_OK;
}

/* In radians, from the chord between the two directions, by a series that is near enough for a weight. */
static double bend_of(const bale_cone *cone)
{
    const double cosine =
        bale_dot3(cone->step, cone->incoming) / sqrt(cone->squared_length * bale_dot3(cone->incoming, cone->incoming));
    const double square = fmax(2 - 2 * fabs(cosine), 0);
    const double acute = sqrt(square) * (1 + square / 24 + 3 * square * square / 640);
    return cosine < 0 ? M_PI - acute : acute;
}

static bale_status add_cone(surface *s, const bale_stroke *stroke)
{
    const bale_cone cone = bale_cone_of(stroke);
    const size_t number = s->cone_count;
    const double squared_radius = cone.radius * cone.radius;
    if (bale_widest_radius(&cone) == 0 || (cone.squared_length == 0 && !cone.is_sphere))
        return BALE_OK;
    size_t box_count = number;
    BALE_APPEND(s->boxes, box_count, bale_bounds_of_cone(&cone));
    BALE_APPEND(s->cones, s->cone_count, cone);
    if (cone.is_sphere)
        return add_piece(s, SPHERE, number, stroke->cell, 4 * M_PI * squared_radius);
    if (cone.bends && bend_of(&cone) > LEAST_BEND)
        BALE_TRY(add_piece(s, JOINT, number, stroke->cell, 2 * bend_of(&cone) * squared_radius));
    return add_piece(s, SIDE, number, stroke->cell,
                     M_PI * (2 * cone.radius + cone.growth) * sqrt(cone.squared_length + cone.growth * cone.growth));
}

static bale_status list_pieces(surface *s)
{
    const bale_figure *figure = s->figure;
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);)
        BALE_TRY(add_cone(s, &stroke));
    for (size_t i = 0, cell = figure->line_count; i < figure->triangle_count; i++) {
        double corners[3][3];
        bale_figure_triangle(figure, i, corners);
        while (bale_cell_end(figure, cell) <= figure->triangles[i][0])
            cell++;
        BALE_TRY(
            add_piece(s, TRIANGLE, i, cell, bale_normal_of_triangle((const double(*)[3])corners, (double[3]){0}) / 2));
    }
    if (!isnormal(s->area) || !s->pieces)
        return bale_fail(
            BALE_EARGUMENT,
            "--surface needs an area, but there is no polygon, and the lines have no width; --radius gives them one");
    return s->cone_count > 0 ? bale_bvh_build(&s->tree, s->boxes, s->cone_count) : BALE_OK;
}

static double draw_unit(surface *s) { return bale_fine_unit(bale_draw_bits(s->key, s->draws++)); }

static void draw_direction(surface *s, size_t dimensions, double direction[3])
{
    double squared = 0;
    do {
        for (size_t k = 0; k < 3; k++)
            direction[k] = k < dimensions ? 2 * draw_unit(s) - 1 : 0;
        squared = bale_dot3(direction, direction);
    } while (squared > 1 || squared < 0x1p-20);
    for (size_t k = 0; k < 3; k++)
        direction[k] /= sqrt(squared);
}

/* `share` is of its area, from its start. */
static void place_on_side(surface *s, const bale_cone *cone, double share, bale_surface_point *found)
{
    const double end = cone->radius + cone->growth;
    const double radius = sqrt(cone->radius * cone->radius * (1 - share) + end * end * share);
    const double t = radius + cone->radius > 0 ? share * (cone->radius + end) / (radius + cone->radius) : 0;
    const double length = sqrt(cone->squared_length);
    const double slant = sqrt(cone->squared_length + cone->growth * cone->growth);
    const double axis[] = {cone->step[0] / length, cone->step[1] / length, cone->step[2] / length};
    double across[2][3];
    double round[3];
    bale_axes_across(axis, across[0], across[1]);
    draw_direction(s, 2, round);
    for (size_t k = 0; k < 3; k++) {
        const double outward = round[0] * across[0][k] + round[1] * across[1][k];
        found->point[k] = cone->from[k] + t * cone->step[k] + radius * outward;
        found->normal[k] = (length * outward - cone->growth * axis[k]) / slant;
    }
}

static void place_on_ball(surface *s, const bale_cone *cone, bale_surface_point *found)
{
    do
        draw_direction(s, 3, found->normal);
    while (!cone->is_sphere &&
           !(bale_dot3(found->normal, cone->step) < 0 && bale_dot3(found->normal, cone->incoming) > 0));
    for (size_t k = 0; k < 3; k++)
        found->point[k] = cone->from[k] + cone->radius * found->normal[k];
}

static void place_on_triangle(surface *s, size_t number, double share, bale_surface_point *found)
{
    double corners[3][3];
    bale_figure_triangle(s->figure, number, corners);
    bale_normal_of_triangle((const double(*)[3])corners, found->normal);
    const double across = draw_unit(s);
    for (size_t k = 0; k < 3; k++)
        found->point[k] =
            corners[0][k] + sqrt(share) * (corners[1][k] - corners[0][k] + across * (corners[2][k] - corners[1][k]));
    found->part = bale_figure_radius(s->figure, s->figure->triangles[number][0]) > 0 ? BALE_ON_ROUND : BALE_ON_POLYGON;
}

static void place(surface *s, double share, bale_surface_point *found)
{
    const double area = share * s->area;
    const piece *on = s->pieces;
    for (size_t count = s->piece_count; count > 1; count -= count / 2)
        on += on[count / 2 - 1].area <= area ? count / 2 : 0;
    const double before = on > s->pieces ? on[-1].area : 0;
    share = fmin((area - before) / (on->area - before), 1);
    found->cell = (int32_t)on->cell;
    found->part = on->kind == SPHERE ? BALE_ON_ROUND : BALE_ON_TUBE;
    if (on->kind == TRIANGLE)
        place_on_triangle(s, on->number, share, found);
    else if (on->kind == SIDE)
        place_on_side(s, &s->cones[on->number], share, found);
    else
        place_on_ball(s, &s->cones[on->number], found);
}

static bool is_hidden(const surface *s, const double point[3])
{
    bale_bvh_search search;
    bale_bounds box = BALE_NO_BOUNDS;
    bale_bounds_include(&box, point, point);
    bale_bvh_begin_in(&s->tree, &box, &search);
    for (uint32_t i; (i = bale_bvh_next(&s->tree, 1, &search)) != BALE_NO_ITEM;) {
        double offset[3];
        bale_subtract3(point, s->cones[i].from, offset);
        bale_cone inner = s->cones[i];
        inner.radius *= INNER_SHARE;
        inner.growth *= INNER_SHARE;
        if (bale_is_in_cone(&inner, offset))
            return true;
    }
    return false;
}

bale_status bale_sample_surface(const bale_figure *figure, uint64_t key, size_t count, bale_surface_point *points)
{
    surface s = {.figure = figure, .key = key};
    bale_status status = list_pieces(&s);
    for (size_t i = 0; i < count && status == BALE_OK; i++) {
        place(&s, ((double)i + draw_unit(&s)) / (double)count, &points[i]);
        for (int tries = 1; tries < MOST_TRIES && s.cone_count > 0 && is_hidden(&s, points[i].point); tries++)
            place(&s, draw_unit(&s), &points[i]);
        status = i % 64 == 0 ? bale_check_interrupt() : BALE_OK;
    }
    for (size_t i = count; i > 1 && status == BALE_OK; i--) { /* so that the first few are a fair sample too */
        const size_t other = (size_t)(draw_unit(&s) * (double)i);
        const bale_surface_point last = points[i - 1];
        points[i - 1] = points[other];
        points[other] = last;
    }
    free(s.cones);
    free(s.boxes);
    free(s.pieces);
    free(s.tree.nodes);
    return status;
}
