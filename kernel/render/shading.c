/* Light is summed as the squares of pixel values, which is near enough to sRGB and needs only exact operations. */
#include "render/shading.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { STOPS = 5, SHADOWS_ACROSS = 90 /* how many times a shadow's reach goes into the picture */ };

static const double sunset[STOPS][3] = {
    {56, 110, 235}, {142, 92, 230}, {232, 84, 160}, {252, 146, 84}, {255, 222, 110}};
static const double plant[STOPS][3] = {{150, 104, 66}, {140, 128, 62}, {84, 150, 62}, {112, 190, 74}, {186, 226, 108}};
static const double backgrounds[2][3] = {{16, 18, 27}, {255, 255, 255}};
static const double greys[2] = {215, 70};

/* The depths in each pixel, and how many of its samples have one. */
typedef struct {
    float depths, count;
} cover;

static void blur_line(cover *line, size_t length, size_t stride, size_t reach, cover *copy)
{
    for (size_t i = 0; i < length; i++)
        copy[i] = line[i * stride];
    double sums[2] = {0};
    for (size_t i = 0; i < length + reach; i++) {
        const cover entering = i < length ? copy[i] : (cover){0};
        const cover leaving = i > 2 * reach ? copy[i - 2 * reach - 1] : (cover){0};
        sums[0] += (double)entering.depths - leaving.depths;
        sums[1] += (double)entering.count - leaving.count;
        const double size = (double)(2 * reach + 1);
        if (i >= reach)
            line[(i - reach) * stride] = (cover){(float)(sums[0] / size), (float)(sums[1] / size)};
    }
}

static void find_surroundings(const bale_canvas *canvas, size_t reach, cover *around)
{
    const size_t width = canvas->width / canvas->fineness;
    const size_t height = canvas->height / canvas->fineness;
    for (size_t row = 0; row < canvas->height; row++) {
        for (size_t column = 0; column < canvas->width; column++) {
            const uint64_t sample = canvas->samples[row * canvas->width + column];
            cover *pixel = &around[row / canvas->fineness * width + column / canvas->fineness];
            pixel->depths += (float)bale_depth_in(sample);
            pixel->count += sample ? 1 : 0;
        }
    }
    for (int pass = 0; pass < 2; pass++) {
        for (size_t row = 0; row < height; row++)
            blur_line(around + row * width, width, 1, reach, around + width * height);
        for (size_t column = 0; column < width; column++)
            blur_line(around + column, height, width, reach, around + width * height);
    }
}

static void add_surface(const bale_look *look, uint64_t sample, double shadow, double sum[3])
{
    const double place = (double)bale_tone_in(sample) / BALE_NO_TONE * (STOPS - 1);
    const size_t stop = BALE_MIN((size_t)place, STOPS - 2);
    const double(*ramp)[3] = look->is_plant ? plant : sunset;
    const double light = bale_light_in(sample);
    double gleam = light;
    for (int i = 0; i < 5; i++)
        gleam *= gleam;
    const double haze = 0.4 * BALE_MAX(1 - bale_depth_in(sample) / look->depth, 0);
    for (size_t k = 0; k < 3; k++) {
        const double own = bale_tone_in(sample) == BALE_NO_TONE
                               ? greys[look->is_light]
                               : ramp[stop][k] + (place - (double)stop) * (ramp[stop + 1][k] - ramp[stop][k]);
        const double lit = (own * sqrt(0.2 + (look->is_light ? 0.8 : 1.1) * light) + 50 * gleam) * (1 - 0.6 * shadow);
        const double seen = BALE_MIN(lit + haze * (backgrounds[look->is_light][k] - lit), UINT8_MAX);
        sum[k] += seen * seen;
    }
}

static void shade_pixel(const bale_canvas *canvas, const bale_look *look, const uint64_t *corner, cover around,
                        double reach, uint8_t pixel[3])
{
    const size_t count = canvas->fineness * canvas->fineness;
    const double *background = backgrounds[look->is_light];
    double sum[3] = {0};
    for (size_t i = 0; i < count; i++) {
        const uint64_t sample = corner[i / canvas->fineness * canvas->width + i % canvas->fineness];
        const double behind = BALE_MAX((around.depths - around.count * bale_depth_in(sample)) / (double)count, 0);
        if (sample)
            add_surface(look, sample, behind / (behind + reach), sum);
        for (size_t k = 0; k < 3 && !sample; k++)
            sum[k] += background[k] * background[k];
    }
    for (size_t k = 0; k < 3; k++)
        pixel[k] = (uint8_t)(sqrt(sum[k] / (double)count) + 0.5);
}

bale_status bale_shade(const bale_canvas *canvas, const bale_look *look, uint8_t *pixels)
{
    const size_t fineness = canvas->fineness;
    const size_t width = canvas->width / fineness;
    const size_t height = canvas->height / fineness;
    const size_t reach = BALE_MAX(width, height) / SHADOWS_ACROSS + 1;
    cover *around = calloc(width * height + BALE_MAX(width, height), sizeof *around); /* and a line to work in */
    if (!around)
        return bale_out_of_memory();
    find_surroundings(canvas, reach, around);
    for (size_t row = 0; row < height; row++)
        for (size_t column = 0; column < width; column++)
            shade_pixel(canvas, look, canvas->samples + (row * canvas->width + column) * fineness,
                        around[row * width + column], 2.5 * (double)(reach * fineness),
                        pixels + 3 * (row * width + column));
    free(around);
    return BALE_OK;
}
