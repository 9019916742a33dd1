/* Masks of a figure whose bounds have been found. */
#ifndef BALE_RENDER_VOXELS_H
#define BALE_RENDER_VOXELS_H

#include "render/figure.h"

typedef struct {
    size_t size[3];    /* along x, y and z */
    double spacing[3]; /* or zeros, to fit the figure with cubes */
    double origin[3];  /* the middle of the first voxel */
    bool is_fixed;     /* its spacing and origin are given */
    uint64_t clipped;  /* cells that reach outside it; or of a cloud, points */
} bale_voxel_grid;

/* Puts its middle at the figure's, unless it is fixed, and counts what is clipped. */
void bale_place_grid(const bale_figure *figure, bale_voxel_grid *grid);

/* These fill mask[z][y][x]. In the first, a voxel is 1 if its middle is in a solid. One too thin or short for that to
 * keep it whole also takes those along its axis, and a polygon is one voxel thick. */
void bale_voxelize(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask);

/* Only the voxels along the axes of lines, which are among those. */
void bale_voxelize_centerlines(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask);

/* The share of each voxel that solids cover, from 0 to 255. What has no volume, such as a polygon, is as in the first.
 */
bale_status bale_voxelize_partial_volume(const bale_figure *figure, const bale_voxel_grid *grid, uint8_t *mask);

#endif
