#include "export/walls.h"

#include "base/interrupt.h"
#include "geom/operations.h"

#include <stdlib.h>

enum { WALL_IN_ROW = BALE_FIRST_FIELD_IN_ROW, ROW_WIDTH, MOST_SIDES = 48, USUAL_POLYGONS = 1 << 20 };

typedef struct {
    const bale_wall_source *source;
    bale_row_reader reader;
    double (*rows)[ROW_WIDTH];
    size_t row_count;
    double cell;
    size_t sides;                     /* of a circle */
    double circle[MOST_SIDES + 1][2]; /* its cosines and sines */
} tessellator;

static bale_status flush(tessellator *t)
{
    const bale_rows rows = {BALE_POLYGONS, t->row_count, *t->rows};
    t->row_count = 0;
    BALE_TRY(bale_check_interrupt());
    return rows.count > 0 ? t->reader.take(t->reader.context, &rows) : BALE_OK;
}

static bale_status add_polygon(tessellator *t, double wall, double (*points)[3], size_t count)
{
    if (count < 3)
        return BALE_OK;
    for (size_t i = 0; i < count; i++)
        memcpy(t->rows[t->row_count++], (const double[]){points[i][0], points[i][1], points[i][2], t->cell, wall},
               sizeof *t->rows);
    t->cell++;
    return t->row_count >= BALE_ROWS_AT_ONCE ? flush(t) : BALE_OK;
}

/* Keeps what is on the inner side of a plane. Returns the new count, which is at most one more. */
static size_t clip_polygon(double (*points)[3], size_t count, const double plane[4], double (*kept)[3])
{
    size_t left = 0;
    for (size_t i = 0; i < count && left <= count; i++) {
        const double *from = points[i];
        const double *to = points[(i + 1) % count];
        const double heights[] = {bale_dot3(plane, from) - plane[3], bale_dot3(plane, to) - plane[3]};
        if (heights[0] >= 0)
            memcpy(kept[left++], from, sizeof *kept);
        if (heights[0] * heights[1] >= 0 || left > count)
            continue;
        for (size_t k = 0; k < 3; k++)
            kept[left][k] = from[k] + (to[k] - from[k]) * heights[0] / (heights[0] - heights[1]);
        left++;
    }
    memcpy(points, kept, left * sizeof *kept);
    return left;
}

/* A square that is larger than all the walls, cut down by the other faces of its body, or else by the box. */
static bale_status add_face(tessellator *t, const bale_stored_face *body, size_t count, const bale_stored_face *face,
                            double (*points)[3])
{
    const bale_bounds *box = &t->source->box;
    const bale_bounds *around = count == 1 ? box : &t->source->shapes->extent;
    double centre[3];
    double across[2][3];
    bale_axes_across(face->plane, across[0], across[1]);
    for (size_t k = 0; k < 3; k++)
        centre[k] = (around->low[k] + around->high[k]) / 2;
    const double height = bale_dot3(face->plane, centre) - face->plane[3];
    for (size_t i = 0; i < 12; i++)
        points[i / 3][i % 3] =
            centre[i % 3] - height * face->plane[i % 3] +
            bale_longest_side(around) * ((i / 3 % 3 ? 1 : -1) * across[0][i % 3] + (i < 6 ? 1 : -1) * across[1][i % 3]);
    size_t corners = 4;
    double(*spare)[3] = points + count + 12;
    for (const bale_stored_face *other = body; other < body + count; other++)
        corners = other == face ? corners : clip_polygon(points, corners, other->plane, spare);
    for (size_t side = 0; count == 1 && side < 6; side++) {
        double plane[4] = {[3] = side % 2 ? -box->high[side / 2] : box->low[side / 2]};
        plane[side / 2] = side % 2 ? -1 : 1;
        corners = fabs(face->plane[side / 2]) == 1 ? corners : clip_polygon(points, corners, plane, spare);
    }
    return add_polygon(t, face->wall, points, corners);
}

static bale_status add_bodies(tessellator *t, double (*points)[3])
{
    const bale_wall_shapes *s = t->source->shapes;
    for (size_t first = 0, end = 0; first < s->face_count; first = end) {
        for (end++; end < s->face_count && s->faces[end].body == s->faces[first].body;)
            end++;
        for (size_t i = first; i < end; i++)
            BALE_TRY(add_face(t, s->faces + first, end - first, &s->faces[i], points));
    }
    return BALE_OK;
}

/* Between two circles about an axis, each of which has a height along it and a radius. */
static bale_status add_band(tessellator *t, const bale_stored_round *own, const double axis[3],
                            const double circles[2][2])
{
    double across[2][3];
    bale_axes_across(axis, across[0], across[1]);
    for (size_t side = 0; side < t->sides; side++) {
        double points[4][3];
        for (size_t i = 0; i < 12; i++) {
            const double *circle = circles[i / 6];
            const double *turn = t->circle[side + (i / 3 % 3 != 0)];
            points[i / 3][i % 3] = own->round.centre[i % 3] + circle[0] * axis[i % 3] +
                                   circle[1] * (turn[0] * across[0][i % 3] + turn[1] * across[1][i % 3]);
        }
        BALE_TRY(add_polygon(t, own->wall, points + (circles[0][1] == 0),
                             4 - (size_t)(circles[0][1] == 0 || circles[1][1] == 0)));
    }
    return BALE_OK;
}

static bale_status add_round(tessellator *t, const bale_stored_round *own)
{
    const double radius = own->round.radius;
    if (bale_largest3(own->round.axis) > 0) {
        bale_round axis = own->round;
        double ends[2];
        axis.radius = 1e-300;
        bale_clip_axis(&axis, &t->source->box, ends);
        return ends[0] < ends[1]
                   ? add_band(t, own, axis.axis, (const double[2][2]){{ends[0], radius}, {ends[1], radius}})
                   : BALE_OK;
    }
    for (size_t i = 0; i < t->sides / 2; i++) {
        const double circles[2][2] = {{-radius * t->circle[i][0], radius * t->circle[i][1]},
                                      {-radius * t->circle[i + 1][0], radius * t->circle[i + 1][1]}};
        BALE_TRY(add_band(t, own, (const double[]){0, 0, 1}, circles));
    }
    return BALE_OK;
}

static bale_status add_all(tessellator *t, double (*points)[3])
{
    const bale_wall_shapes *s = t->source->shapes;
    size_t spheres = 0;
    for (size_t i = 0; i < s->round_count; i++)
        spheres += bale_largest3(s->rounds[i].round.axis) == 0;
    while (t->sides > 6 && (spheres * t->sides / 2 + s->round_count) * t->sides > USUAL_POLYGONS)
        t->sides -= 2;
    for (size_t i = 0; i <= t->sides; i++) {
        double operands[3] = {360.0 * (double)i / (double)t->sides};
        bale_operation_evaluate(BALE_OP_SINCOS, operands);
        memcpy(t->circle[i], operands + 1, sizeof *t->circle);
    }
    BALE_TRY(add_bodies(t, points));
    for (size_t i = 0; i < s->round_count; i++)
        BALE_TRY(add_round(t, &s->rounds[i]));
    for (size_t i = 0; i < s->triangle_count; i++) {
        for (size_t k = 0; k < 3; k++)
            memcpy(points[k], s->vertices[s->triangles[i][1 + k]], sizeof *points);
        BALE_TRY(add_polygon(t, *s->triangles[i], points, 3));
    }
    return flush(t);
}

static bale_status play(const bale_scene *scene, bale_row_reader reader)
{
    const bale_wall_source *source = scene->source;
    const size_t most_corners = source->shapes->face_count + 12;
    tessellator t = {source, reader, calloc(BALE_ROWS_AT_ONCE + most_corners, sizeof *t.rows), .sides = MOST_SIDES};
    double(*points)[3] = calloc(2 * most_corners, sizeof *points);
    const bale_status status = t.rows && points ? add_all(&t, points) : bale_out_of_memory();
    free(t.rows);
    free(points);
    return status;
}

bale_scene bale_scene_of_walls(const char *name, const bale_wall_shapes *shapes, const bale_bounds *turtles,
                               bale_wall_source *source)
{
    bale_bounds box = shapes->extent;
    bale_bounds_include(&box, turtles->low, turtles->high);
    const double size = bale_longest_side(&box) > 0 ? bale_longest_side(&box) : 1;
    for (size_t k = 0; k < 3; k++) {
        const double margin = box.high[k] - box.low[k] < size / 4 ? size / 4 : 0;
        box.low[k] = isfinite(shapes->domain.low[k]) ? shapes->domain.low[k] : box.low[k] - margin;
        box.high[k] = isfinite(shapes->domain.high[k]) ? shapes->domain.high[k] : box.high[k] + margin;
    }
    *source = (bale_wall_source){shapes, box};
    bale_scene scene = {
        name,         BALE_F64,        .has_cells = true, .stands_on_z = true, .width = BALE_FIRST_FIELD_IN_ROW,
        .play = play, .source = source};
    bale_add_scene_field(&scene, "wall", 1, BALE_AS_INT32);
    return scene;
}
