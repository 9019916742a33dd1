/* Draws a point at a time: polygons, and what the reference found. */
#include "fractal/draw.h"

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
            BALE_TRY(bale_pen_add_cell(pen, s->depth, s->color, parent));
            BALE_TRY(bale_pen_add_points(pen, &s->ends[0], 1, s->widths[0], i));
        }
        BALE_TRY(bale_pen_add_points(pen, &s->ends[1], 1, s->widths[1], i + 1));
        pen->piece.segments++;
    }
    return bale_pen_finish(pen);
}

static bale_status add_polygon(void *pen, const bale_polygon *polygon, const bale_triple *vertices)
{
    return bale_pen_add_polygon(pen, polygon, vertices);
}

bale_status bale_draw_polygons(bale_placer *placer, const bale_part *part, uint64_t first, uint64_t end)
{
    bale_pen *pen = &placer->pen;
    uint64_t vertices = 0;
    BALE_TRY(bale_vertices_before(&placer->finder, first, &vertices));
    bale_pen_begin(pen, (bale_piece){.polygons = true,
                                     .part = (size_t)(part - pen->job->division->parts),
                                     .first_point = part->first_point + part->segments + part->lines + vertices -
                                                    part->first_vertex,
                                     .first_cell = part->first_cell + part->lines + first - part->first_polygon});
    BALE_TRY(bale_each_polygon(&placer->finder, first, end, add_polygon, pen));
    return bale_pen_finish(pen);
}
