/* Points go sixteen at a time, so that number i of a group is always of axis i mod 3, and nothing is shuffled. */
#include "render/cloud_kernels.h"

#include "base/memory.h"
#include "simd/vector.h"

#include <string.h>

enum { GROUP = 48, VECTORS = GROUP / LANES, NUMBERS_PER_SUM = 256 * GROUP, POINTS_PER_PLOT = 512 };

typedef struct {
    vreal of[VECTORS];
} vgroup;

BALE_INLINE vgroup repeat(const double axes[3])
{
    vgroup group;
    for (size_t i = 0; i < GROUP; i++)
        group.of[i / LANES][i % LANES] = (real)axes[i % 3];
    return group;
}

BALE_INLINE real number_in(const vgroup *group, size_t i) { return group->of[i / LANES][i % LANES]; }

static bool enclose(const void *points, size_t count, double bounds[6])
{
    const real *numbers = points;
    vgroup low = repeat((double[]){INFINITY, INFINITY, INFINITY});
    vgroup high = repeat((double[]){-INFINITY, -INFINITY, -INFINITY});
    vmask are_numbers = v_every_lane();
    size_t at = 0;
    for (; at + GROUP <= 3 * count; at += GROUP) {
        BALE_UNROLL
        for (size_t v = 0; v < VECTORS; v++) {
            const vreal x = v_load(numbers + at + v * LANES);
            low.of[v] = v_min(x, low.of[v]);
            high.of[v] = v_max(x, high.of[v]);
            are_numbers = v_and(are_numbers, v_equal(x, x));
        }
    }
    bool finite = v_all(are_numbers);
    for (size_t k = 0; k < 6; k++)
        bounds[k] = k % 2 ? -INFINITY : INFINITY;
    for (size_t i = 0; i < GROUP; i++) {
        const bool is_left_over = at + i < 3 * count;
        const double lows[] = {number_in(&low, i), is_left_over ? numbers[at + i] : INFINITY};
        const double highs[] = {number_in(&high, i), is_left_over ? numbers[at + i] : -INFINITY};
        finite &= !isnan(lows[1]);
        for (size_t k = 0; k < 2; k++) {
            bounds[i % 3 * 2] = BALE_MIN(bounds[i % 3 * 2], lows[k]);
            bounds[i % 3 * 2 + 1] = BALE_MAX(bounds[i % 3 * 2 + 1], highs[k]);
        }
    }
    for (size_t k = 0; k < 6; k++)
        finite &= isfinite(bounds[k]) != 0;
    return finite;
}

static void average(const void *points, size_t count, const bale_transform *transform, double means[3],
                    double mean_squares[3])
{
    const real *numbers = points;
    const vgroup shift = repeat(transform->shift);
    const vgroup scale = repeat(transform->scale);
    const size_t whole = 3 * count / GROUP * GROUP;
    double totals[2][3] = {{0}};
    for (size_t at = 0; at < whole;) {
        vgroup sums = repeat((double[3]){0});
        vgroup squares = sums;
        for (const size_t end = BALE_MIN(whole, at + NUMBERS_PER_SUM); at < end; at += GROUP) {
            BALE_UNROLL
            for (size_t v = 0; v < VECTORS; v++) {
                const vreal x = (v_load(numbers + at + v * LANES) - shift.of[v]) * scale.of[v];
                sums.of[v] += x;
                squares.of[v] += x * x;
            }
        }
        for (size_t i = 0; i < GROUP; i++) {
            totals[0][i % 3] += number_in(&sums, i);
            totals[1][i % 3] += number_in(&squares, i);
        }
    }
    for (size_t i = 0; whole + i < 3 * count; i++) {
        const real x = (numbers[whole + i] - number_in(&shift, i)) * number_in(&scale, i);
        totals[0][i % 3] += x;
        totals[1][i % 3] += x * x;
    }
    for (size_t k = 0; k < 3; k++) {
        means[k] = totals[0][k] / (double)count;
        mean_squares[k] = totals[1][k] / (double)count;
    }
}

static void transform_points(void *points, size_t count, const bale_transform *transform)
{
    real *numbers = points;
    const vgroup shift = repeat(transform->shift);
    const vgroup scale = repeat(transform->scale);
    size_t at = 0;
    for (; at + GROUP <= 3 * count; at += GROUP) {
        BALE_UNROLL
        for (size_t v = 0; v < VECTORS; v++)
            v_store(numbers + at + v * LANES, (v_load(numbers + at + v * LANES) - shift.of[v]) * scale.of[v]);
    }
    for (size_t i = 0; at + i < 3 * count; i++)
        numbers[at + i] = (numbers[at + i] - number_in(&shift, i)) * number_in(&scale, i);
}

/* The compiler makes vectors of this loop, which has no branch. A point that is out of view gets -1. */
BALE_INLINE void find_pixels(const real *points, size_t count, const bale_camera *camera, int32_t stride,
                             int32_t *places)
{
    real centre[3];
    real right[3];
    real down[3];
    for (size_t k = 0; k < 3; k++) {
        centre[k] = (real)camera->centre[k];
        right[k] = (real)camera->right[k];
        down[k] = (real)camera->down[k];
    }
    const real width = (real)camera->width;
    const real height = (real)camera->height;
    for (size_t i = 0; i < count; i++) {
        const real p[] = {points[3 * i] - centre[0], points[3 * i + 1] - centre[1], points[3 * i + 2] - centre[2]};
        const real column = width / 2 + p[0] * right[0] + p[1] * right[1] + p[2] * right[2];
        const real row = height / 2 + p[0] * down[0] + p[1] * down[1] + p[2] * down[2];
        const bool is_seen = (column >= 0) & (column < width) & (row >= 0) & (row < height);
        places[i] = (int32_t)(is_seen ? row : 0) * stride + (int32_t)(is_seen ? column : -1);
    }
}

static void plot(const void *points, size_t count, const bale_camera *camera, uint8_t *pixels)
{
    for (size_t first = 0; first < count; first += POINTS_PER_PLOT) {
        const size_t batch = BALE_MIN(count - first, POINTS_PER_PLOT);
        int32_t places[POINTS_PER_PLOT];
        find_pixels((const real *)points + 3 * first, batch, camera, (int32_t)camera->width, places);
        for (size_t i = 0; i < batch; i++)
            if (places[i] >= 0)
                pixels[places[i]] = UINT8_MAX;
    }
}

static void locate(const void *points, size_t count, const bale_camera *camera, int32_t *places)
{
    find_pixels(points, count, camera, BALE_ROW_STRIDE, places);
}

static void measure(const void *points, size_t count, double *restrict distances)
{
    const real *numbers = points;
    for (size_t i = 0; i + 1 < count; i++) {
        double step[3];
        BALE_UNROLL
        for (size_t k = 0; k < 3; k++)
            step[k] = (double)numbers[3 * i + 3 + k] - (double)numbers[3 * i + k];
        distances[i] = __builtin_sqrt(step[0] * step[0] + step[1] * step[1] + step[2] * step[2]);
    }
}

const bale_cloud_kernels BALE_BUILD_NAME(bale_cloud_kernels) = {enclose, average, transform_points,
                                                                measure, plot,    locate};
