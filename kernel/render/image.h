/* Grey projections of a figure whose bounds have been found. The first view looks down z, with y up, and the others go
 * round the y axis in even steps. */
#ifndef BALE_RENDER_IMAGE_H
#define BALE_RENDER_IMAGE_H

#include "render/figure.h"

enum { BALE_FILL_SIDE = 512 };

typedef struct {
    size_t width, height, views;
    double pixel_size; /* or 0, to fit the figure */
} bale_image_spec;

double bale_pixel_size_for(const bale_figure *figure, const bale_image_spec *spec);

/* Into pixels[views][height][width]. A point lights its pixel. A stroke is smooth, and at least a pixel wide. */
void bale_draw_images(const bale_figure *figure, const bale_image_spec *spec, uint8_t *pixels);

/* The share of a square image that its x and y light, when each is stretched to span that. */
bale_status bale_fill_rate(const bale_figure *figure, double *rate);

#endif
