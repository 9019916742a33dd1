/* Grey projections of a figure whose bounds have been found. The first view looks down z, with y up, and the others go
 * round the y axis in even steps. */
#ifndef BALE_RENDER_IMAGE_H
#define BALE_RENDER_IMAGE_H

#include "render/figure.h"

enum { BALE_FILL_SIDE = 512, BALE_LARGEST_PATCH = 5 };

typedef struct {
    size_t width, height, views;
    double pixel_size; /* or 0, to fit the figure */
    bool is_fixed;     /* on the centre below, and not on the figure's */
    double centre[3];
    int64_t patch; /* the side of the random pattern that each point of a cloud pastes, or 0 */
} bale_image_spec;

double bale_pixel_size_for(const bale_figure *figure, const bale_image_spec *spec);

static inline double bale_image_centre(const bale_figure *figure, const bale_image_spec *spec, size_t axis)
{
    return spec->is_fixed ? spec->centre[axis] : bale_middle(figure->bounds, axis);
}

/* Into pixels[views][height][width]. A point lights its pixel. A stroke is smooth, and at least a pixel wide. The key
 * is for the patches. */
void bale_draw_images(const bale_figure *figure, const bale_image_spec *spec, uint64_t key, uint8_t *pixels);

/* Bit 0 of `flip` turns them upside down, and bit 1 swaps left and right. */
void bale_flip_images(const bale_image_spec *spec, unsigned flip, uint8_t *pixels);

/* The share of a square image that its x and y light, when each is stretched to span that. */
bale_status bale_fill_rate(const bale_figure *figure, double *rate);

#endif
