/* Points by area over the surface of a figure, as a scanner sees it from all sides: the sides of its tubes, its
 * polygons and its spheres, but not what lies within a solid. */
#ifndef BALE_RENDER_SURFACE_H
#define BALE_RENDER_SURFACE_H

#include "render/figure.h"

typedef enum { BALE_ON_TUBE, BALE_ON_POLYGON, BALE_ON_ROUND } bale_surface_part;

typedef struct {
    double point[3], normal[3];
    int32_t cell;
    uint8_t part;
} bale_surface_point;

/* For a figure that has its triangles. It refuses one with no area. */
bale_status bale_sample_surface(const bale_figure *figure, uint64_t key, size_t count, bale_surface_point *points);

#endif
