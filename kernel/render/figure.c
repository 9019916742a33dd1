#include "render/figure.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bale_status bale_figure_allocate(bale_figure *figure)
{
    const size_t real_size = bale_real_size(figure->precision);
    const size_t cells = figure->cell_count;
    bale_drawing *arrays = &figure->arrays;
    *arrays = (bale_drawing){.points = reallocarray(NULL, BALE_MAX(figure->point_count, 1), 3 * real_size)};
    if (cells == 0)
        return arrays->points ? BALE_OK : bale_out_of_memory();
    arrays->radius = calloc(BALE_MAX(figure->point_count, 1), real_size);
    arrays->starts = calloc(cells, sizeof *arrays->starts);
    arrays->depth = calloc(cells, sizeof *arrays->depth);
    arrays->color = calloc(cells, sizeof *arrays->color);
    arrays->parent = calloc(cells, sizeof *arrays->parent);
    if (!arrays->points || !arrays->radius || !arrays->starts || !arrays->depth || !arrays->color || !arrays->parent)
        return bale_out_of_memory();
    memset(arrays->parent, -1, cells * sizeof *arrays->parent);
    return BALE_OK;
}

void bale_figure_free(bale_figure *figure)
{
    const bale_drawing *arrays = &figure->arrays;
    free(arrays->points);
    free(arrays->radius);
    free(arrays->starts);
    free(arrays->depth);
    free(arrays->color);
    free(arrays->parent);
    figure->arrays = (bale_drawing){0};
}

bale_figure bale_part_of_cloud(const bale_figure *cloud, size_t first, size_t count)
{
    bale_figure part = *cloud;
    part.arrays.points = (char *)cloud->arrays.points + 3 * first * bale_real_size(cloud->precision);
    part.point_count = count;
    return part;
}

static void note_arrival(bale_stroke *stroke, const double from[3], const double to[3])
{
    for (size_t k = 0; k < 3 && (from[0] != to[0] || from[1] != to[1] || from[2] != to[2]); k++)
        stroke->arrival[k] = to[k] - from[k];
}

static void begin_cell(bale_stroke *stroke)
{
    const bale_figure *figure = stroke->figure;
    const int64_t parent = figure->arrays.parent[stroke->cell];
    stroke->point = (size_t)figure->arrays.starts[stroke->cell];
    memset(stroke->arrival, 0, sizeof stroke->arrival);
    bale_figure_point(figure, stroke->point, stroke->to);
    bale_figure_point(figure, parent < 0 ? stroke->point : bale_cell_end(figure, (size_t)parent) - 2, stroke->from);
}

static size_t strokes_in(const bale_figure *figure, size_t cell)
{
    const size_t points = bale_cell_end(figure, cell) - (size_t)figure->arrays.starts[cell];
    return points - (points > 0 && cell < figure->line_count);
}

bool bale_next_stroke(bale_stroke *stroke)
{
    const bale_figure *figure = stroke->figure;
    if (stroke->left == 0) {
        stroke->cell += stroke->point > 0;
        while (stroke->cell < figure->cell_count && (stroke->left = strokes_in(figure, stroke->cell)) == 0)
            stroke->cell++;
        if (stroke->left == 0)
            return false;
        begin_cell(stroke);
    }
    note_arrival(stroke, stroke->from, stroke->to);
    memcpy(stroke->from, stroke->to, sizeof stroke->from);
    stroke->point++;
    stroke->left--;
    const bool closes = stroke->left == 0 && stroke->cell >= figure->line_count;
    const size_t end = closes ? (size_t)figure->arrays.starts[stroke->cell] : stroke->point;
    bale_figure_point(figure, end, stroke->to);
    stroke->radius = bale_real_get(figure->arrays.radius, figure->precision, end);
    return true;
}

static double length_of(const bale_stroke *stroke)
{
    const double step[] = {stroke->to[0] - stroke->from[0], stroke->to[1] - stroke->from[1],
                           stroke->to[2] - stroke->from[2]};
    return sqrt(bale_dot3(step, step));
}

static void pick_points(const bale_figure *figure, size_t count, char *points)
{
    const size_t size = 3 * bale_real_size(figure->precision);
    if (count == figure->point_count) {
        memcpy(points, figure->arrays.points, count * size);
        return;
    }
    for (size_t i = 0; i < count; i++)
        memcpy(points + i * size, (const char *)figure->arrays.points + i * figure->point_count / count * size, size);
}

void bale_spread_points(const bale_figure *figure, size_t count, void *points)
{
    double total = 0;
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);)
        total += length_of(&stroke);
    const double gap = total / (double)count;
    if (!isnormal(gap)) {
        pick_points(figure, count, points);
        return;
    }
    double before = 0;
    size_t done = 0;
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);) {
        const double length = length_of(&stroke);
        for (double at = 0; done < count && (at = ((double)done + 0.5) * gap) < before + length; done++)
            for (size_t k = 0; k < 3; k++)
                bale_real_set(points, figure->precision, 3 * done + k,
                              stroke.from[k] + (at - before) / length * (stroke.to[k] - stroke.from[k]));
        before += length;
    }
}
