#include "render/image.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "geom/operations.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MARGIN = 1 }; /* pixels on each side */

/* So that a size spans the image, but for the margins. */
static double size_of_pixel(double size, size_t pixels) { return size / fmax((double)pixels - 2 * MARGIN, 0.5); }

/* How far a ball reaches from the middle, across any view and up. */
static void widen_reach(const bale_figure *figure, size_t views, const double centre[3], double radius, double reach[2])
{
    double point[3];
    for (size_t k = 0; k < 3; k++)
        point[k] = centre[k] - bale_middle(figure->bounds, k);
    const double out = views > 1 ? sqrt(point[0] * point[0] + point[2] * point[2]) : fabs(point[0]);
    reach[0] = BALE_MAX(reach[0], out + radius);
    reach[1] = BALE_MAX(reach[1], fabs(point[1]) + radius);
}

double bale_pixel_size_for(const bale_figure *figure, const bale_image_spec *spec)
{
    if (spec->pixel_size > 0)
        return spec->pixel_size;
    double reach[] = {bale_side(figure->bounds, 0) / 2, bale_side(figure->bounds, 1) / 2};
    for (size_t i = 0; figure->cell_count == 0 && spec->views > 1 && i < figure->point_count; i++) {
        double point[3];
        bale_figure_point(figure, i, point);
        widen_reach(figure, spec->views, point, 0, reach);
    }
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke);) {
        widen_reach(figure, spec->views, stroke.from, stroke.radii[0], reach);
        widen_reach(figure, spec->views, stroke.to, stroke.radii[1], reach);
    }
    const double size = fmax(size_of_pixel(2 * reach[0], spec->width), size_of_pixel(2 * reach[1], spec->height));
    return size > 0x1p-120 ? size : 1;
}

/* Here the middles of pixels are at whole numbers. */
static void project(const bale_camera *camera, const double point[3], double place[2])
{
    const double offset[] = {point[0] - camera->centre[0], point[1] - camera->centre[1], point[2] - camera->centre[2]};
    place[0] = ((double)camera->width - 1) / 2 + bale_dot3(offset, camera->right);
    place[1] = ((double)camera->height - 1) / 2 + bale_dot3(offset, camera->down);
}

/* The shadow of a cone is the hull of two ellipses. All is in pixels, along its axis and across that. */
typedef struct {
    double axis[2], length;
    double radius, growth;
    double flatness;     /* an ellipse's width over its length */
    bool bends, goes_on; /* from the stroke before */
} cone_shadow;

static cone_shadow shadow_of(const bale_camera *camera, const bale_stroke *stroke, const double step[2])
{
    const bale_cone cone = bale_cone_of(stroke);
    const double length = sqrt(step[0] * step[0] + step[1] * step[1]);
    const double seen = length / camera->scale;
    const double radii[] = {BALE_MAX(stroke->radii[0] * camera->scale, 0.5),
                            BALE_MAX(stroke->radii[1] * camera->scale, 0.5)};
    const double widest = BALE_MAX(radii[0], radii[1]);
    const double flatness = sqrt(fmax(1 - seen * seen / cone.squared_length, 0));
    return (cone_shadow){{length > 0 ? step[0] / length : 1, length > 0 ? step[1] / length : 0},
                         length,
                         radii[0],
                         radii[1] - radii[0],
                         fmax(flatness, 0.25 / (widest * widest)),
                         cone.bends,
                         bale_largest3(stroke->incoming) > 0};
}

/* Nearly the signed distance to its edge. Once its ellipses are stretched to circles, the nearest of them is known. */
static double distance_to_shadow(const cone_shadow *s, double x, double y)
{
    double along = x * s->axis[0] + y * s->axis[1];
    const double aside = fabs(x * s->axis[1] - y * s->axis[0]);
    if (along < 0 && s->bends && s->flatness < 1) {
        const double to_joint = sqrt(along * along + aside * aside) - s->radius;
        if (to_joint < 0.5 || s->growth <= 0)
            return to_joint;
    }
    along = s->goes_on && along < 1 && along > -1 ? BALE_MIN(1, s->length) : along; /* or a seam would show */
    const double length = s->length / s->flatness;
    const double steepness = length * length - s->growth * s->growth;
    const double best =
        steepness > 0 ? (along / s->flatness + aside * s->growth / sqrt(steepness)) / length : s->growth > 0;
    const double t = BALE_MIN(BALE_MAX(best, 0), 1);
    const double radius = s->radius + t * s->growth;
    const double stretched = (along - t * s->length) / s->flatness;
    const double distance = sqrt(stretched * stretched + aside * aside);
    const double slope = sqrt(stretched * stretched / (s->flatness * s->flatness) + aside * aside);
    const double inside =
        -BALE_MIN(BALE_MIN(along, s->length - along), radius); /* where the ellipse is too flat to tell */
    const double estimate = slope > 0 ? (distance - radius) * distance / slope : -radius;
    return BALE_MAX(distance < radius ? BALE_MIN(estimate, inside) : estimate, aside - radius);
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
    const double reach = BALE_MAX(BALE_MAX(stroke->radii[0], stroke->radii[1]) * camera->scale, 0.5) + 0.5;
    const bool is_cone = reach > 1 && !stroke->is_sphere;
    if (is_cone && bale_is_same_point(stroke->from, stroke->to))
        return;
    const cone_shadow shadow = is_cone ? shadow_of(camera, stroke, step) : (cone_shadow){.length = 0};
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
            const double cover = is_cone ? 0.5 - distance_to_shadow(&shadow, x, y)
                                         : reach - sqrt(aside[0] * aside[0] + aside[1] * aside[1]);
            const uint8_t grey = (uint8_t)(BALE_MIN(BALE_MAX(cover, 0), 1) * UINT8_MAX + 0.5);
            *pixel = BALE_MAX(*pixel, grey);
        }
    }
}

static void fill_triangle(const bale_figure *figure, const bale_camera *camera, size_t triangle, uint8_t *pixels)
{
    double corners[3][3];
    double flat[3][2];
    bale_figure_triangle(figure, triangle, corners);
    for (size_t i = 0; i < 3; i++)
        project(camera, corners[i], flat[i]);
    const bale_index_range rows = bale_rows_of_triangle((const double(*)[2])flat, camera->height);
    for (size_t row = rows.first; row < rows.end; row++) {
        const bale_index_range columns = bale_columns_of_triangle((const double(*)[2])flat, row, camera->width);
        if (columns.first < columns.end)
            memset(pixels + row * camera->width + columns.first, UINT8_MAX, columns.end - columns.first);
    }
}

enum { PATCH_GREY = 127, POINTS_PER_PASTE = 512 };

/* The bits of the pattern go by rows, and those that are 0 are pasted too. */
static inline __attribute__((always_inline)) void paste(const bale_camera *camera, size_t side, int32_t place,
                                                        uint64_t pattern, const uint64_t *greys, uint8_t *pixels)
{
    const size_t width = camera->width;
    const size_t top = (size_t)place / BALE_ROW_STRIDE - side / 2; /* these wrap past an edge */
    const size_t left = (size_t)place % BALE_ROW_STRIDE - side / 2;
    if (top < camera->height && top + side <= camera->height && left < width && left + side <= width) {
        for (size_t row = 0; row < side; row++)
            memcpy(pixels + (top + row) * width + left, &greys[pattern >> row * side & ((1U << side) - 1)], side);
        return;
    }
    for (size_t i = 0; i < side * side; i++)
        if (top + i / side < camera->height && left + i % side < width)
            pixels[(top + i / side) * width + left + i % side] = pattern >> i & 1 ? PATCH_GREY : 0;
}

static void paste_patches(const bale_figure *figure, const bale_camera *camera, size_t side, uint64_t key,
                          uint8_t *pixels)
{
    const bale_camera own = *camera;                            /* which the pixels cannot alias */
    const uint64_t patterns = (UINT64_C(1) << side * side) - 1; /* that are not empty */
    uint64_t greys[1 << BALE_LARGEST_PATCH] = {0};
    for (size_t i = 0; i < BALE_COUNT_OF(greys) * side; i++)
        greys[i / side] |= (uint64_t)(i / side >> i % side & 1) * PATCH_GREY << 8 * (i % side);
    for (size_t first = 0; first < figure->point_count; first += POINTS_PER_PASTE) {
        const bale_figure part =
            bale_part_of_cloud(figure, first, BALE_MIN(figure->point_count - first, POINTS_PER_PASTE));
        int32_t places[POINTS_PER_PASTE];
        bale_kernels_of(figure)->locate(part.arrays.points, part.point_count, camera, places);
        for (size_t i = 0; i < part.point_count; i++) {
            const uint64_t pattern = 1 + ((bale_draw_bits(key, first + i) >> 32) * patterns >> 32);
            if (places[i] >= 0 && side == 3)
                paste(&own, 3, places[i], pattern, greys, pixels);
            else if (places[i] >= 0)
                paste(&own, side, places[i], pattern, greys, pixels);
        }
    }
}

static void draw_view(const bale_figure *figure, const bale_image_spec *spec, uint64_t key, bale_camera *camera,
                      uint8_t *pixels)
{
    for (size_t k = 0; k < 3; k++)
        camera->centre[k] = bale_image_centre(figure, spec, k);
    memset(pixels, 0, camera->width * camera->height);
    if (spec->patch)
        paste_patches(figure, camera, (size_t)spec->patch, key, pixels);
    else if (figure->cell_count == 0)
        bale_kernels_of(figure)->plot(figure->arrays.points, figure->point_count, camera, pixels);
    for (size_t i = 0; i < figure->triangle_count && !(i % 64 == 0 && bale_is_interrupted()); i++)
        fill_triangle(figure, camera, i, pixels);
    for (bale_stroke stroke = {.figure = figure}; bale_next_stroke(&stroke) && !bale_is_drawing_interrupted(&stroke);)
        draw_stroke(camera, &stroke, pixels);
}

void bale_draw_images(const bale_figure *figure, const bale_image_spec *spec, uint64_t key, uint8_t *pixels)
{
    const double scale = 1 / bale_pixel_size_for(figure, spec);
    for (size_t view = 0; view < spec->views && !bale_is_interrupted(); view++) {
        enum { DEGREES, COSINE, SINE };
        double angle[3] = {360.0 * (double)view / (double)spec->views};
        bale_operation_evaluate(BALE_OP_SINCOS, angle);
        bale_camera camera = {spec->width, spec->height, .right = {scale * angle[COSINE], 0, -scale * angle[SINE]},
                              .down = {0, -scale, 0}, .scale = scale};
        draw_view(figure, spec, bale_branch_key(key, view), &camera, pixels + view * spec->width * spec->height);
    }
}

static void reverse(uint8_t *bytes, size_t count)
{
    for (size_t i = 0; i < count / 2; i++) {
        const uint8_t first = bytes[i];
        bytes[i] = bytes[count - 1 - i];
        bytes[count - 1 - i] = first;
    }
}

/* Reversing a whole image flips it both ways. */
void bale_flip_images(const bale_image_spec *spec, unsigned flip, uint8_t *pixels)
{
    for (size_t view = 0; flip & 1 && view < spec->views; view++)
        reverse(pixels + view * spec->width * spec->height, spec->width * spec->height);
    for (size_t row = 0; (flip & 1) != flip >> 1 && row < spec->views * spec->height; row++)
        reverse(pixels + row * spec->width, spec->width);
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
    draw_view(figure, &(bale_image_spec){.views = 1}, 0,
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
