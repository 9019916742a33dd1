/* A figure is what one sample of a dataset draws, held whole. It has cells, which are lines and then polygons as a
 * fractal has them, or else it is a cloud of points.
 *
 * A segment is a truncated cone between the radii of its two points. Its ends are flat, and where it bends away from
 * the one before, a wedge of a ball fills the gap. A polygon is filled, and one that has a radius is a sphere or a
 * disc. */
#ifndef BALE_RENDER_FIGURE_H
#define BALE_RENDER_FIGURE_H

#include "base/interrupt.h"
#include "render/cloud_kernels.h"
#include "spatial/bounds.h"

#include <bale/fractal.h>

typedef struct {
    bale_backend backend; /* not the reference */
    bale_precision precision;
    size_t point_count, line_count, cell_count;
    bale_drawing arrays;      /* it may have no index, and a cloud has only points */
    uint32_t (*triangles)[3]; /* the points of its polygons' triangles, after bale_triangulate_figure */
    size_t triangle_count;
    double *distances; /* room for resampling, if it has cells */
    double bounds[6];  /* of the points, after bale_find_bounds */
} bale_figure;

/* For the counts that it has. The points and starts are left to fill, and no line has a radius or a parent yet. Free it
 * even if this fails. */
bale_status bale_figure_allocate(bale_figure *figure);
void bale_figure_free(bale_figure *figure);

bale_status bale_triangulate_figure(bale_figure *figure);

/* Of all its lines, unless it is 0. */
void bale_set_radius(const bale_figure *figure, double radius);

static inline const bale_cloud_kernels *bale_kernels_of(const bale_figure *figure)
{
    return bale_cloud_kernels_for(figure->backend, figure->precision);
}

/* Some of a cloud's points. */
bale_figure bale_part_of_cloud(const bale_figure *cloud, size_t first, size_t count);

static inline void bale_figure_point(const bale_figure *figure, size_t index, double point[3])
{
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(figure->arrays.points, figure->precision, 3 * index + k);
}

static inline size_t bale_cell_end(const bale_figure *figure, size_t cell)
{
    return cell + 1 < figure->cell_count ? (size_t)figure->arrays.starts[cell + 1] : figure->point_count;
}

static inline double bale_figure_radius(const bale_figure *figure, size_t point)
{
    return bale_real_get(figure->arrays.radius, figure->precision, point);
}

static inline void bale_figure_triangle(const bale_figure *figure, size_t triangle, double corners[3][3])
{
    for (size_t k = 0; k < 3; k++)
        bale_figure_point(figure, figure->triangles[triangle][k], corners[k]);
}

/* A stroke is a segment of a line, an edge of a polygon, or a sphere. To iterate, set only the figure. */
typedef struct {
    const bale_figure *figure;
    size_t cell, point, left; /* strokes that its cell still has */
    double from[3], to[3], radii[2];
    bool is_sphere;
    double incoming[3]; /* the last segment with a length that leads to its start; or zeros, at a free end */
} bale_stroke;

bool bale_next_stroke(bale_stroke *stroke);

#define BALE_STRAIGHT (1 - 1e-9) /* the cosine of a bend that is only rounding */

/* A stroke as a solid. */
typedef struct {
    double from[3], step[3], squared_length;
    double radius, growth; /* at its start, and from there to its end */
    double incoming[3];    /* zeros unless it bends */
    bool bends, is_sphere;
} bale_cone;

bale_cone bale_cone_of(const bale_stroke *stroke);
bale_bounds bale_bounds_of_cone(const bale_cone *cone);

static inline double bale_widest_radius(const bale_cone *cone) { return cone->radius + BALE_MAX(cone->growth, 0); }

/* `offset` is from its start. */
static inline bool bale_is_in_cone(const bale_cone *cone, const double offset[3])
{
    const double along = bale_dot3(offset, cone->step);
    const double squared = bale_dot3(offset, offset);
    if (along < 0 || cone->is_sphere)
        return (cone->is_sphere || bale_dot3(offset, cone->incoming) > 0) && squared <= cone->radius * cone->radius;
    const double radius = cone->radius + cone->growth * along / cone->squared_length;
    return along <= cone->squared_length && (squared - radius * radius) * cone->squared_length <= along * along;
}

/* What was being drawn is then unfinished, so whoever asked for it must check for the interrupt too. */
static inline bool bale_is_drawing_interrupted(const bale_stroke *stroke)
{
    return stroke->point % 64 == 0 && bale_is_interrupted();
}

/* Narrows a range of t to where start + t * step lies within `reach` of `place`. False if none is left. */
static inline bool bale_clip_range(double t[2], double start, double step, double place, double reach)
{
    if (step == 0)
        return start >= place - reach && start <= place + reach;
    const double ends[] = {(place - reach - start) / step, (place + reach - start) / step};
    t[0] = ends[step < 0] > t[0] ? ends[step < 0] : t[0];
    t[1] = ends[step > 0] < t[1] ? ends[step > 0] : t[1];
    return t[0] <= t[1];
}

/* Whole numbers [first, end). */
typedef struct {
    size_t first, end;
} bale_index_range;

/* Those below `count` that lie within `reach` of start + t * step, for some t in the range. */
static inline bale_index_range bale_indices_near(const double t[2], double start, double step, double reach,
                                                 size_t count)
{
    const double low = start + t[step < 0] * step - reach;
    const double high = start + t[step >= 0] * step + reach;
    if (!(high >= 0 && low < (double)count))
        return (bale_index_range){0, 0};
    const int64_t below = low > 0 ? (int64_t)low : 0;
    return (bale_index_range){(size_t)(below + ((double)below < low)),
                              high < (double)count ? (size_t)(int64_t)high + 1 : count};
}

/* The whole numbers that a triangle in the plane covers: its rows, and the columns in one of those. */
static inline bale_index_range bale_rows_of_triangle(const double corners[3][2], size_t count)
{
    const double low = fmin(fmin(corners[0][1], corners[1][1]), corners[2][1]);
    const double high = fmax(fmax(corners[0][1], corners[1][1]), corners[2][1]);
    return bale_indices_near((double[]){0, 1}, low, high - low, 0, count);
}

static inline bale_index_range bale_columns_of_triangle(const double corners[3][2], size_t row, size_t count)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < 3; i++) {
        const bool rises = corners[i][1] < corners[(i + 1) % 3][1]; /* so that neighbours round alike */
        const double *from = corners[(i + !rises) % 3];
        const double *to = corners[(i + rises) % 3];
        const double t = ((double)row - from[1]) / (to[1] - from[1]);
        if (t >= 0 && t <= 1) {
            low = fmin(low, from[0] + t * (to[0] - from[0]));
            high = fmax(high, from[0] + t * (to[0] - from[0]));
        }
    }
    return bale_indices_near((double[]){0, 1}, low, high - low, 0x1p-30, count);
}

/* Fills points[count][3]: at even steps along all its strokes, or if they have no length, through its own points. */
void bale_resample_points(const bale_figure *figure, size_t count, void *points);

typedef enum {
    BALE_AS_DRAWN,
    BALE_CENTRED,   /* the middle of its box goes to the origin, as in the next three */
    BALE_IN_BOX,    /* its longest side spans [-1, 1] */
    BALE_IN_SPHERE, /* its farthest point is at 1 */
    BALE_BY_AXES,   /* every side spans [-1, 1] */
    BALE_BY_RANGE   /* the range of all its coordinates becomes 2, and its mean goes to the origin */
} bale_normalization;

/* The functions below need them. False if a point is not finite, or the figure is too wide for its precision. */
bool bale_find_bounds(bale_figure *figure);

/* Along an axis, once scaled as by BALE_BY_RANGE, so that no square overflows. A flat figure's z does not count. */
double bale_least_variance(const bale_figure *figure);

/* It transforms the bounds too. A radius takes the least of the scales. */
bale_transform bale_normalize_figure(bale_figure *figure, bale_normalization how, bool by_solids);

/* Its box, widened to hold its tubes and spheres. */
bale_bounds bale_bounds_of_solids(const bale_figure *figure);

static inline double bale_middle(const double bounds[6], size_t axis)
{
    return bounds[2 * axis] / 2 + bounds[2 * axis + 1] / 2;
}

static inline double bale_side(const double bounds[6], size_t axis) { return bounds[2 * axis + 1] - bounds[2 * axis]; }

#endif
