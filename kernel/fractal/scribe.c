/* Draws a point at a time: polygons, and what the reference found. */
#include "fractal/draw.h"

#include "base/memory.h"

static bale_status flush(bale_pen *pen)
{
    if (pen->job->finds_bounds)
        pen->job->fractal->kernels->enclose(pen->piece.arrays.points, pen->piece.point_count, pen->bounds);
    return bale_pen_flush(pen);
}

static bale_status add_point(bale_pen *pen, const bale_triple *point, double width, uint64_t index)
{
    const bale_precision precision = pen->job->fractal->plan.precision;
    if (pen->piece.point_count == 2 * pen->capacity)
        BALE_TRY(flush(pen));
    const bale_drawing *arrays = &pen->piece.arrays;
    const size_t row = pen->piece.point_count++;
    for (size_t k = 0; k < 3; k++)
        bale_real_set(arrays->points, precision, 3 * row + k, point->part[k] + 0);
    if (arrays->radius)
        bale_real_set(arrays->radius, precision, row, bale_radius_of(width));
    if (arrays->index)
        arrays->index[row] = (int64_t)index;
    return BALE_OK;
}

/* A piece has the first point of each cell that starts in it. */
static bale_status add_cell(bale_pen *pen, int32_t depth, double color, int64_t parent)
{
    if (pen->piece.cell_count == pen->capacity || pen->piece.point_count + 2 > 2 * pen->capacity)
        BALE_TRY(flush(pen));
    const bale_drawing *arrays = &pen->piece.arrays;
    const size_t cell = pen->piece.cell_count++;
    if (arrays->starts)
        arrays->starts[cell] = (int64_t)(pen->piece.first_point + pen->piece.point_count);
    if (arrays->depth)
        arrays->depth[cell] = depth;
    if (arrays->color)
        arrays->color[cell] = bale_color_of(color);
    if (arrays->parent)
        arrays->parent[cell] = parent;
    return BALE_OK;
}

bale_status bale_copy_reference_segments(bale_pen *pen, uint64_t first, uint64_t end)
{
    const bale_segment *segments = pen->job->fractal->picture.segments;
    const bool cut = pen->piece.cut;
    for (uint64_t i = first; i < end; i++) {
        const bale_segment *s = &segments[i];
        if (s->starts_line || (cut && i == first)) {
            const int64_t parent = s->parent < 0 ? -1
                                                 : bale_cell_of(pen->job->division, (uint64_t)s->parent,
                                                                (uint64_t)segments[s->parent].line);
            BALE_TRY(add_cell(pen, s->depth, s->color, parent));
            BALE_TRY(add_point(pen, &s->ends[0], s->widths[0], i));
        }
        BALE_TRY(add_point(pen, &s->ends[1], s->widths[1], i + 1));
        pen->piece.segments++;
    }
    return flush(pen);
}

static void begin_polygons(bale_pen *pen, size_t index)
{
    const bale_part *part = &pen->job->division->parts[index];
    bale_pen_begin(pen, (bale_piece){.polygons = true,
                                     .part = index,
                                     .first_point = part->first_point + part->segments + part->lines,
                                     .first_cell = part->first_cell + part->lines});
}

static bale_status add_polygon(void *context, const bale_polygon *polygon, const bale_triple *vertices)
{
    bale_pen *pen = context;
    const bale_part *part = &pen->job->division->parts[pen->piece.part];
    if (pen->piece.first_cell + pen->piece.cell_count == part->first_cell + part->lines + part->polygons) {
        BALE_TRY(flush(pen));
        begin_polygons(pen, pen->piece.part + 1);
    }
    BALE_TRY(add_cell(pen, polygon->depth, polygon->color, -1));
    for (size_t i = 0; i < polygon->vertex_count; i++)
        BALE_TRY(add_point(pen, &vertices[i], 0, polygon->segments_before));
    return BALE_OK;
}

bale_status bale_draw_polygons(bale_pen *pen)
{
    begin_polygons(pen, 0);
    BALE_TRY(bale_each_polygon(pen->job->fractal, add_polygon, pen));
    return flush(pen);
}
