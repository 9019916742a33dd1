#include "render/figure.h"

#include "base/memory.h"
#include "mesh/triangulate.h"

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
    figure->distances = reallocarray(NULL, figure->point_count + 1, sizeof *figure->distances);
    if (!arrays->points || !arrays->radius || !arrays->starts || !arrays->depth || !arrays->color || !arrays->parent ||
        !figure->distances)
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
    free(arrays->index);
    free(figure->triangles);
    free(figure->distances);
    figure->arrays = (bale_drawing){0};
    figure->distances = NULL;
    figure->triangles = NULL;
    figure->triangle_count = 0;
}

static size_t points_of_lines(const bale_figure *figure)
{
    return figure->line_count ? bale_cell_end(figure, figure->line_count - 1) : 0;
}

static bale_status add_triangles(bale_figure *figure, size_t cell, double (*corners)[3])
{
    const size_t first = (size_t)figure->arrays.starts[cell];
    const size_t count = bale_cell_end(figure, cell) - first;
    for (size_t i = 0; i < count; i++)
        bale_figure_point(figure, first + i, corners[i]);
    BALE_TRY(bale_triangulate((const double(*)[3])corners, NULL, count, figure->triangles + figure->triangle_count));
    for (size_t i = 2; i < count; i++, figure->triangle_count++)
        for (size_t k = 0; k < 3; k++)
            figure->triangles[figure->triangle_count][k] += (uint32_t)first;
    return BALE_OK;
}

bale_status bale_triangulate_figure(bale_figure *figure)
{
    size_t most = 0;
    for (size_t cell = figure->line_count; cell < figure->cell_count; cell++)
        most = BALE_MAX(most, bale_cell_end(figure, cell) - (size_t)figure->arrays.starts[cell]);
    if (most < 3)
        return BALE_OK;
    double(*corners)[3] = reallocarray(NULL, most, sizeof *corners);
    figure->triangles = reallocarray(NULL, figure->point_count - points_of_lines(figure), sizeof *figure->triangles);
    bale_status status = corners && figure->triangles ? BALE_OK : bale_out_of_memory();
    for (size_t cell = figure->line_count; cell < figure->cell_count && status == BALE_OK; cell++)
        status = add_triangles(figure, cell, corners);
    free(corners);
    return status;
}

void bale_set_radius(const bale_figure *figure, double radius)
{
    for (size_t i = 0; radius > 0 && i < points_of_lines(figure); i++)
        bale_real_set(figure->arrays.radius, figure->precision, i, radius);
}

bale_figure bale_part_of_cloud(const bale_figure *cloud, size_t first, size_t count)
{
    bale_figure part = *cloud;
    part.arrays.points = (char *)cloud->arrays.points + 3 * first * bale_real_size(cloud->precision);
    part.point_count = count;
    return part;
}

static void note_incoming(bale_stroke *stroke, const double from[3], const double to[3])
{
    for (size_t k = 0; k < 3 && (from[0] != to[0] || from[1] != to[1] || from[2] != to[2]); k++)
        stroke->incoming[k] = to[k] - from[k];
}

static void begin_cell(bale_stroke *stroke)
{
    const bale_figure *figure = stroke->figure;
    const int64_t parent = figure->arrays.parent[stroke->cell];
    stroke->point = (size_t)figure->arrays.starts[stroke->cell];
    memset(stroke->incoming, 0, sizeof stroke->incoming);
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
    note_incoming(stroke, stroke->from, stroke->to);
    memcpy(stroke->from, stroke->to, sizeof stroke->from);
    stroke->point++;
    stroke->left--;
    const bool closes = stroke->left == 0 && stroke->cell >= figure->line_count;
    const size_t end = closes ? (size_t)figure->arrays.starts[stroke->cell] : stroke->point;
    bale_figure_point(figure, end, stroke->to);
    stroke->is_sphere = closes && end + 1 == stroke->point;
    const bool has_radius = stroke->cell < figure->line_count || stroke->is_sphere;
    stroke->radii[0] = has_radius ? bale_figure_radius(figure, stroke->point - 1) : 0;
    stroke->radii[1] = has_radius ? bale_figure_radius(figure, end) : 0;
    return true;
}

bale_cone bale_cone_of(const bale_stroke *stroke)
{
    bale_cone cone = {
        .radius = stroke->radii[0], .growth = stroke->radii[1] - stroke->radii[0], .is_sphere = stroke->is_sphere};
    memcpy(cone.from, stroke->from, sizeof cone.from);
    bale_subtract3(stroke->to, stroke->from, cone.step);
    cone.squared_length = bale_dot3(cone.step, cone.step);
    const double lengths = sqrt(cone.squared_length) * sqrt(bale_dot3(stroke->incoming, stroke->incoming));
    cone.bends = bale_dot3(cone.step, stroke->incoming) < BALE_STRAIGHT * lengths;
    if (cone.bends)
        memcpy(cone.incoming, stroke->incoming, sizeof cone.incoming);
    return cone;
}

bale_bounds bale_bounds_of_cone(const bale_cone *cone)
{
    bale_bounds bounds;
    for (size_t k = 0; k < 3; k++) {
        const double across = cone->squared_length > 0 ? 1 - cone->step[k] * cone->step[k] / cone->squared_length : 0;
        const double rim = sqrt(BALE_MAX(across, 0));
        const double reach[] = {cone->radius * (cone->bends || cone->is_sphere ? 1 : rim),
                                (cone->radius + cone->growth) * rim};
        const double end = cone->from[k] + cone->step[k];
        bounds.low[k] = BALE_MIN(cone->from[k] - reach[0], end - reach[1]);
        bounds.high[k] = BALE_MAX(cone->from[k] + reach[0], end + reach[1]);
    }
    return bounds;
}

static inline double find_step(const bale_figure *figure, size_t from, size_t to, double start[3], double step[3])
{
    bale_figure_point(figure, from, start);
    bale_figure_point(figure, to, step);
    for (size_t k = 0; k < 3; k++)
        step[k] -= start[k];
    return sqrt(bale_dot3(step, step));
}

/* How far along all the strokes each point is, and then the end. Returns that. */
static double sum_distances(const bale_figure *figure)
{
    double *distances = figure->distances;
    bale_kernels_of(figure)->measure(figure->arrays.points, figure->point_count, distances + 1);
    for (size_t cell = 0; cell < figure->line_count; cell++)
        distances[bale_cell_end(figure, cell)] = 0;
    for (size_t cell = figure->line_count; cell < figure->cell_count; cell++) {
        const size_t first = (size_t)figure->arrays.starts[cell];
        const size_t end = bale_cell_end(figure, cell);
        if (end > first)
            distances[end] = find_step(figure, end - 1, first, (double[3]){0}, (double[3]){0});
    }
    double sum = distances[0] = 0;
    for (size_t i = 1; i <= figure->point_count; i++)
        distances[i] = sum += distances[i];
    return sum;
}

/* From one on, the last point that is no farther along than that. The end is farther. */
static size_t last_reached(const double *distances, size_t from, size_t end, double at)
{
    enum { AHEAD = 16 };
    while (from + AHEAD <= end && distances[from + AHEAD] <= at)
        from += AHEAD;
    for (size_t step = AHEAD / 2; step > 0; step /= 2)
        from += step * (distances[BALE_MIN(from + step, end)] <= at);
    return from;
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

void bale_resample_points(const bale_figure *figure, size_t count, void *points)
{
    const double gap = figure->cell_count > 0 ? sum_distances(figure) / (double)count : 0;
    if (!isnormal(gap)) {
        pick_points(figure, count, points);
        return;
    }
    const double *distances = figure->distances;
    size_t polygon = figure->line_count;
    for (size_t i = 0, from = 0; i < count; i++) {
        const double at = ((double)i + 0.5) * gap;
        from = last_reached(distances, from, figure->point_count, at);
        while (polygon < figure->cell_count && bale_cell_end(figure, polygon) <= from)
            polygon++;
        const bool closes = polygon < figure->cell_count && bale_cell_end(figure, polygon) == from + 1;
        double start[3];
        double step[3];
        const double length =
            find_step(figure, from, closes ? (size_t)figure->arrays.starts[polygon] : from + 1, start, step);
        for (size_t k = 0; k < 3; k++)
            bale_real_set(points, figure->precision, 3 * i + k, start[k] + (at - distances[from]) / length * step[k]);
    }
}

/* Far enough within the range of f32 that a size and its inverse both fit, and within that of f64 for its square. */
static double largest_size(const bale_figure *figure) { return figure->precision == BALE_F32 ? 0x1p120 : 0x1p480; }

bool bale_find_bounds(bale_figure *figure)
{
    bool fits = bale_kernels_of(figure)->enclose(figure->arrays.points, figure->point_count, figure->bounds);
    for (size_t k = 0; k < 6; k++)
        fits &= fabs(figure->bounds[k]) < largest_size(figure);
    return fits;
}

/* One with no size is left as it is. */
static double scale_for(const bale_figure *figure, double size)
{
    return size * largest_size(figure) > 1 ? 2 / size : 1;
}

static bale_transform about_middle(const bale_figure *figure, double size)
{
    bale_transform transform;
    for (size_t k = 0; k < 3; k++) {
        transform.shift[k] = bale_middle(figure->bounds, k);
        transform.scale[k] = scale_for(figure, size);
    }
    return transform;
}

static bale_transform by_range(const bale_figure *figure, double variances[3])
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t k = 0; k < (bale_side(figure->bounds, 2) > 0 ? 3 : 2); k++) {
        low = BALE_MIN(low, figure->bounds[2 * k]);
        high = BALE_MAX(high, figure->bounds[2 * k + 1]);
    }
    bale_transform transform = about_middle(figure, high - low);
    double means[3];
    bale_kernels_of(figure)->average(figure->arrays.points, figure->point_count, &transform, means, variances);
    for (size_t k = 0; k < 3; k++) {
        variances[k] -= means[k] * means[k];
        transform.shift[k] += means[k] / transform.scale[k];
    }
    return transform;
}

double bale_least_variance(const bale_figure *figure)
{
    double variances[3];
    by_range(figure, variances);
    return fmin(fmin(variances[0], variances[1]), bale_side(figure->bounds, 2) > 0 ? variances[2] : INFINITY);
}

bale_bounds bale_bounds_of_solids(const bale_figure *figure)
{
    const double *own = figure->bounds;
    bale_bounds all = {{own[0], own[2], own[4]}, {own[1], own[3], own[5]}};
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);) {
        const bale_cone cone = bale_cone_of(&stroke);
        const bale_bounds bounds = bale_bounds_of_cone(&cone);
        if (bale_widest_radius(&cone) > 0)
            bale_bounds_include(&all, bounds.low, bounds.high);
    }
    return all;
}

static double diameter_about_middle(const bale_figure *figure, bool by_solids)
{
    double most = 0;
    for (size_t i = 0; i < figure->point_count; i++) {
        double point[3];
        bale_figure_point(figure, i, point);
        for (size_t k = 0; k < 3; k++)
            point[k] -= bale_middle(figure->bounds, k);
        const double distance = sqrt(bale_dot3(point, point)) + (by_solids ? bale_figure_radius(figure, i) : 0);
        most = BALE_MAX(most, distance);
    }
    return 2 * most;
}

static bale_transform transform_for(const bale_figure *figure, bale_normalization how, bool by_solids)
{
    const double *bounds = figure->bounds;
    const double longest = fmax(fmax(bale_side(bounds, 0), bale_side(bounds, 1)), bale_side(bounds, 2));
    if (how == BALE_BY_RANGE)
        return by_range(figure, (double[3]){0});
    if (how == BALE_IN_SPHERE)
        return about_middle(figure, diameter_about_middle(figure, by_solids));
    bale_transform transform = about_middle(figure, how == BALE_CENTRED ? 0 : longest);
    for (size_t k = 0; how == BALE_BY_AXES && k < 3; k++)
        if (bale_side(bounds, k) > 0)
            transform.scale[k] = scale_for(figure, bale_side(bounds, k));
    return transform;
}

bale_transform bale_normalize_figure(bale_figure *figure, bale_normalization how, bool by_solids)
{
    if (how == BALE_AS_DRAWN)
        return (bale_transform){.scale = {1, 1, 1}};
    const bale_bounds solids = by_solids ? bale_bounds_of_solids(figure) : BALE_NO_BOUNDS;
    for (size_t k = 0; k < 6 && by_solids; k++)
        figure->bounds[k] = (k % 2 ? solids.high : solids.low)[k / 2];
    const bale_transform transform = transform_for(figure, how, by_solids);
    const bale_cloud_kernels *kernels = bale_kernels_of(figure);
    kernels->transform(figure->arrays.points, figure->point_count, &transform);

    union {
        float f32[6];
        double f64[6];
    } corners; /* which are rounded as the points are */
    for (size_t k = 0; k < 6; k++)
        bale_real_set(&corners, figure->precision, k % 2 * 3 + k / 2, figure->bounds[k]);
    kernels->transform(&corners, 2, &transform);
    for (size_t k = 0; k < 6; k++)
        figure->bounds[k] = bale_real_get(&corners, figure->precision, k % 2 * 3 + k / 2);

    const double least = fmin(fmin(transform.scale[0], transform.scale[1]), transform.scale[2]);
    void *radii = figure->arrays.radius;
    for (size_t i = 0; radii && i < figure->point_count; i++)
        bale_real_set(radii, figure->precision, i, least * bale_real_get(radii, figure->precision, i));
    return transform;
}
