/* Masks of a figure whose bounds have been found. */
#ifndef BALE_RENDER_VOXELS_H
#define BALE_RENDER_VOXELS_H

#include "render/figure.h"

typedef struct {
    size_t size[3];    /* along x, y and z */
    double spacing[3]; /* or zeros, to fit the figure with cubes */
    double origin[3];  /* the middle of the first voxel */
    uint64_t clipped;  /* cells that reach outside it; or of a cloud, points */
} bale_voxel_grid;

/* Puts its middle at the figure's, and sets the members after `size`. */
void bale_place_grid(const bale_figure *figure, bale_voxel_grid *grid);

/* Into mask[z][y][x], as 1 and 0. A stroke is a cylinder, whose joints are round and whose free ends are flat. A voxel
 * is in it if its middle is. One too thin or short for that to keep it whole also takes those along its axis. */
void bale_voxelize(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask);

#endif
