/* The reference, as a method. It draws the whole fractal into memory, and its cursor only copies from there. */
#include "lsystem/fractal.h"

typedef struct {
    const bale_fractal *fractal;
    const bale_reference_drawing *drawing;
} reader;

static bale_status open_cursor(void *cursor, const bale_fractal *fractal)
{
    *(reader *)cursor = (reader){fractal, fractal->state};
    return BALE_OK;
}

static bale_location locate(void *cursor, uint64_t segment)
{
    const bale_segment *found = &((reader *)cursor)->drawing->segments[segment];
    return (bale_location){(uint64_t)found->line, found->starts_line};
}

static bale_status draw_segments(void *cursor, bale_piece_writer *writer, uint64_t first, uint64_t end)
{
    const bale_segment *segments = ((reader *)cursor)->drawing->segments;
    const bool cut = writer->piece.cut;
    for (uint64_t i = first; i < end; i++) {
        const bale_segment *s = &segments[i];
        if (s->starts_line || (cut && i == first)) {
            const int64_t parent = s->parent < 0 ? -1
                                                 : bale_cell_of(writer->job->division, (uint64_t)s->parent,
                                                                (uint64_t)segments[s->parent].line);
            BALE_TRY(bale_writer_add_cell(writer, s->depth, s->color, parent));
            BALE_TRY(bale_writer_add_points(writer, &s->ends[0], 1, s->widths[0], i));
        }
        BALE_TRY(bale_writer_add_points(writer, &s->ends[1], 1, s->widths[1], i + 1));
        writer->piece.segments++;
    }
    return bale_writer_finish(writer);
}

static bale_status draw_polygons(void *cursor, bale_piece_writer *writer, uint64_t first, uint64_t end,
                                 uint64_t *vertices_before)
{
    const reader *r = cursor;
    *vertices_before = 0;
    for (size_t i = 0, number = 0; i < r->drawing->polygon_count && number < end; i++) {
        const bale_polygon *polygon = &r->drawing->polygons[i];
        if (!bale_is_in_range(r->fractal, polygon))
            continue;
        if (number++ < first)
            *vertices_before += polygon->vertex_count;
        else
            BALE_TRY(bale_writer_add_polygon(
                writer, polygon, r->drawing->vertices ? r->drawing->vertices + polygon->first_vertex : NULL));
    }
    return BALE_OK;
}

static bale_status build(bale_fractal *fractal, const bale_fractal_options *options)
{
    bale_fractal_plan *plan = &fractal->plan;
    bale_reference_drawing *drawing = fractal->state;
    BALE_TRY(bale_reference_draw(&fractal->rules.system, drawing));
    const uint64_t lines =
        drawing->segment_count ? (uint64_t)drawing->segments[drawing->segment_count - 1].line + 1 : 0;
    bale_plan_counts(fractal,
                     (bale_counts){drawing->segment_count, lines, drawing->polygon_count, drawing->vertex_count});
    plan->deepest = drawing->deepest;
    plan->has_radius = drawing->has_radius;
    plan->has_color = drawing->has_color;
    plan->length = drawing->length;
    for (size_t k = 0; k < BALE_COUNT_OF(plan->end); k++)
        plan->end[k] = drawing->end[k] + 0;
    BALE_TRY(bale_plan_range(fractal, options));
    plan->polygons = fractal->polygon_points = 0;
    for (size_t i = 0; i < drawing->polygon_count; i++) {
        plan->polygons += bale_is_in_range(fractal, &drawing->polygons[i]);
        fractal->polygon_points += bale_is_in_range(fractal, &drawing->polygons[i]) * drawing->polygons[i].vertex_count;
    }
    plan->points = plan->segments + plan->lines + fractal->polygon_points;
    return BALE_OK;
}

/* Of the whole, so that every range takes the same precision. */
static bale_status bound_coordinates(const bale_fractal *fractal, double *largest)
{
    const bale_reference_drawing *picture = fractal->state;
    *largest = 0;
    for (size_t i = 0; i < 6 * picture->segment_count; i++)
        *largest = fmax(*largest, fabs(picture->segments[i / 6].ends[i / 3 % 2].part[i % 3]));
    for (size_t i = 0; i < 3 * picture->vertex_count; i++)
        *largest = fmax(*largest, fabs(picture->vertices[i / 3].part[i % 3]));
    return BALE_OK;
}

static void release(void *drawing) { bale_reference_drawing_free(drawing); }

static const bale_cursor_type cursor_type = {sizeof(reader), open_cursor, NULL, locate, draw_segments, draw_polygons};

const bale_fractal_method bale_reference_method = {
    sizeof(bale_reference_drawing),        build, release, bale_divide_evenly, bale_draw_ranges, .cursor = &cursor_type,
    .bound_coordinates = bound_coordinates};
