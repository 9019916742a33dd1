/* A z-buffer with several samples to a pixel. Each sample keeps the nearest surface that has been drawn over it, as one
 * number that only ever grows. So threads may draw at once, and the order changes nothing. */
#ifndef BALE_RENDER_CANVAS_H
#define BALE_RENDER_CANVAS_H

#include "base/status.h"

#include <bale/export.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    size_t width, height; /* in samples */
    size_t supersampling; /* samples along a pixel's side */
    uint64_t *samples;
    bool is_sheer; /* only one sample in each row of a pixel is drawn, so that what lies behind shows through */
} bale_canvas;

/* In samples, whose middles are at whole numbers: x goes right, y down, and z toward the eye from at least 0. */
typedef struct {
    double x, y, z, radius;
    double tone; /* its place on the colour ramp, from 0 to 1; or NaN for none */
} bale_vertex;

/* A sample is 0 where nothing is. Otherwise it has from the top its depth, 16 bits of tone and 16 of light. */
#define BALE_DEPTH_UNITS 4096.0
static inline double bale_depth_in(uint64_t sample) { return (double)(sample >> 32) / BALE_DEPTH_UNITS; }
enum { BALE_NO_TONE = UINT16_MAX };
static inline unsigned bale_tone_in(uint64_t sample) { return sample >> 16 & UINT16_MAX; }
static inline double bale_light_in(uint64_t sample) { return (double)(sample & UINT16_MAX) / UINT16_MAX; }

#define BALE_LEAST_ROUND_RADIUS 1.5 /* the facets of a thinner tube would only be noise */

/* A tube with round ends and the radius of `to`. If the two are the same, it is a ball. */
void bale_draw_tube(const bale_canvas *canvas, const bale_vertex *from, const bale_vertex *to);

/* A truncated cone with flat ends. */
void bale_draw_cone(const bale_canvas *canvas, const bale_vertex *from, const bale_vertex *to);

/* By the even-odd rule, and with its outline, so that it shows when it is seen edge on. */
bale_status bale_fill_polygon(const bale_canvas *canvas, const bale_vertex *vertices, size_t count);

typedef struct {
    bale_colormap colormap;
    bool is_light; /* the background */
    double depth;  /* of the nearest thing, where the farthest is at 0 */
} bale_shading;

/* Red, green and blue, from 0 to 255, of a tone that may be NaN. */
void bale_color_of_tone(const bale_shading *shading, double tone, double color[3]);

const double *bale_background_of(const bale_shading *shading);

/* Into pixels[row][column][3]. What is far fades, and what lies behind its neighbours is in their shadow. */
bale_status bale_shade(const bale_canvas *canvas, const bale_shading *shading, int threads, uint8_t *pixels);

#endif
