#include "render/image.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "geom/operations.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MARGIN = 1 }; /* pixels on each side */

/* So that a size spans the image, but for the margins. */
static double size_of_pixel(double size, size_t pixels) { return size / fmax((double)pixels - 2 * MARGIN, 0.5); }

double bale_pixel_size_for(const bale_figure *figure, const bale_image_spec *spec)
{
    if (spec->pixel_size > 0)
        return spec->pixel_size;
    double across = bale_side(figure->bounds, 0) / 2;
    double up = bale_side(figure->bounds, 1) / 2;
    for (size_t i = 0; (figure->cell_count > 0 || spec->views > 1) && i < figure->point_count; i++) {
        double point[3];
        bale_figure_point(figure, i, point);
        for (size_t k = 0; k < 3; k++)
            point[k] -= bale_middle(figure->bounds, k);
        double radius = 0; /* of the strokes that end and start here */
        for (size_t end = i; figure->cell_count > 0 && end < BALE_MIN(i + 2, figure->point_count); end++)
            radius = BALE_MAX(radius, bale_real_get(figure->arrays.radius, figure->precision, end));
        const double out = spec->views > 1 ? sqrt(point[0] * point[0] + point[2] * point[2]) : fabs(point[0]);
        across = BALE_MAX(across, out + radius);
        up = BALE_MAX(up, fabs(point[1]) + radius);
    }
    const double size = fmax(size_of_pixel(2 * across, spec->width), size_of_pixel(2 * up, spec->height));
    return size > 0x1p-120 ? size : 1;
}

/* Here the middles of pixels are at whole numbers. */
static void project(const bale_camera *camera, const double point[3], double place[2])
{
    const double offset[] = {point[0] - camera->centre[0], point[1] - camera->centre[1], point[2] - camera->centre[2]};
    place[0] = ((double)camera->width - 1) / 2 + bale_dot3(offset, camera->right);
    place[1] = ((double)camera->height - 1) / 2 + bale_dot3(offset, camera->down);
}

static void draw_stroke(const bale_camera *camera, const bale_stroke *stroke, uint8_t *pixels)
{
    double from[2];
    double to[2];
    project(camera, stroke->from, from);
    project(camera, stroke->to, to);
    const double step[] = {to[0] - from[0], to[1] - from[1]};
    const double squared = step[0] * step[0] + step[1] * step[1];
    const double inverse = squared > 0x1p-100 ? 1 / squared : 0;
    const double reach = BALE_MAX(stroke->radius * camera->scale, 0.5) + 0.5;
    const bale_index_range rows = bale_indices_near((double[]){0, 1}, from[1], step[1], reach, camera->height);
    for (size_t row = rows.first; row < rows.end; row++) {
        double t[] = {0, 1};
        if (squared > reach * reach && !bale_clip_range(t, from[1], step[1], (double)row, reach))
            continue;
        const bale_index_range columns = bale_indices_near(t, from[0], step[0], reach, camera->width);
        const double y = (double)row - from[1];
        for (size_t column = columns.first; column < columns.end; column++) {
            uint8_t *pixel = &pixels[row * camera->width + column];
            if (*pixel == UINT8_MAX)
                continue;
            const double x = (double)column - from[0];
            const double along = BALE_MIN(BALE_MAX((x * step[0] + y * step[1]) * inverse, 0), 1);
            const double aside[] = {x - along * step[0], y - along * step[1]};
            const double cover = reach - sqrt(aside[0] * aside[0] + aside[1] * aside[1]);
            const uint8_t grey = (uint8_t)(BALE_MIN(BALE_MAX(cover, 0), 1) * UINT8_MAX + 0.5);
            *pixel = BALE_MAX(*pixel, grey);
        }
    }
}

static void draw_view(const bale_figure *figure, bale_camera *camera, uint8_t *pixels)
{
    for (size_t k = 0; k < 3; k++)
        camera->centre[k] = bale_middle(figure->bounds, k);
    memset(pixels, 0, camera->width * camera->height);
    if (figure->cell_count == 0)
        bale_kernels_of(figure)->plot(figure->arrays.points, figure->point_count, camera, pixels);
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke) && !bale_is_drawing_interrupted(&stroke);)
        draw_stroke(camera, &stroke, pixels);
}

void bale_draw_images(const bale_figure *figure, const bale_image_spec *spec, uint8_t *pixels)
{
    const double scale = 1 / bale_pixel_size_for(figure, spec);
    for (size_t view = 0; view < spec->views && !bale_is_interrupted(); view++) {
        enum { DEGREES, COSINE, SINE };
        double angle[3] = {360.0 * (double)view / (double)spec->views};
        bale_operation_evaluate(BALE_OP_SINCOS, angle);
        bale_camera camera = {spec->width, spec->height, .right = {scale * angle[COSINE], 0, -scale * angle[SINE]},
                              .down = {0, -scale, 0}, .scale = scale};
        draw_view(figure, &camera, pixels + view * spec->width * spec->height);
    }
}

bale_status bale_fill_rate(const bale_figure *figure, double *rate)
{
    enum { PIXELS = BALE_FILL_SIDE * BALE_FILL_SIDE };
    uint8_t *pixels = malloc(PIXELS);
    if (!pixels)
        return bale_out_of_memory();
    double scales[2];
    for (size_t k = 0; k < 2; k++)
        scales[k] = 1 / fmax(size_of_pixel(bale_side(figure->bounds, k), BALE_FILL_SIDE), 0x1p-120);
    draw_view(figure,
              &(bale_camera){BALE_FILL_SIDE, BALE_FILL_SIDE, .right = {scales[0], 0, 0}, .down = {0, -scales[1], 0},
                             .scale = fmin(scales[0], scales[1])},
              pixels);
    uint32_t lit = 0;
    for (size_t i = 0; i < PIXELS; i++)
        lit += pixels[i] >> 7;
    free(pixels);
    *rate = (double)lit / PIXELS;
    return BALE_OK;
}
