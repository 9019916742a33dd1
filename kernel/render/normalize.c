#include "render/normalize.h"

#include "base/memory.h"

#include <math.h>

/* Far enough within the range of f32 that a size and its inverse both fit, and within that of f64 for its square. */
static double largest_size(const bale_figure *figure) { return figure->precision == BALE_F32 ? 0x1p120 : 0x1p480; }

bool bale_measure(bale_figure *figure)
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

static double diameter_about_middle(const bale_figure *figure)
{
    double most = 0;
    for (size_t i = 0; i < figure->point_count; i++) {
        double point[3];
        bale_figure_point(figure, i, point);
        for (size_t k = 0; k < 3; k++)
            point[k] -= bale_middle(figure->bounds, k);
        most = BALE_MAX(most, bale_dot3(point, point));
    }
    return 2 * sqrt(most);
}

static bale_transform transform_for(const bale_figure *figure, bale_normalization how)
{
    const double *bounds = figure->bounds;
    const double longest = fmax(fmax(bale_side(bounds, 0), bale_side(bounds, 1)), bale_side(bounds, 2));
    if (how == BALE_BY_RANGE)
        return by_range(figure, (double[3]){0});
    if (how == BALE_IN_SPHERE)
        return about_middle(figure, diameter_about_middle(figure));
    bale_transform transform = about_middle(figure, how == BALE_CENTRED ? 0 : longest);
    for (size_t k = 0; how == BALE_BY_AXES && k < 3; k++)
        if (bale_side(bounds, k) > 0)
            transform.scale[k] = scale_for(figure, bale_side(bounds, k));
    return transform;
}

bale_transform bale_normalize_figure(bale_figure *figure, bale_normalization how)
{
    if (how == BALE_AS_DRAWN)
        return (bale_transform){.scale = {1, 1, 1}};
    const bale_transform transform = transform_for(figure, how);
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
