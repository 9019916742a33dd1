/* Adds up the length of line in each voxel, or counts points. Sums are whole numbers of one small unit, so they are the
 * same in any order. */
#ifndef BALE_RENDER_DENSITY_H
#define BALE_RENDER_DENSITY_H

#include "render/traversal.h"

#include <bale/fractal.h>

typedef struct {
    bale_cube_grid grid;
    bale_bounds window; /* what lies outside is left out; or all of space */
    double unit;        /* of length */
    bale_precision precision;
    uint64_t *sums;
    bool is_shared; /* by threads */
} bale_density;

/* It holds what is added to one voxel until the line leaves that, and rounds it only then. */
typedef struct {
    bale_density density;
    double last[3];
    bale_bounds box; /* of that voxel within the window, or empty if the last point is outside */
    size_t voxel;
    double length;
} bale_density_cursor;

static inline bale_density_cursor bale_cursor_in(bale_density density)
{
    return (bale_density_cursor){density, .box = BALE_NO_BOUNDS};
}

/* A sink's `take`, for pieces that come in order. */
bale_status bale_add_lines(void *cursor, const bale_piece *piece);
void bale_finish_lines(bale_density_cursor *cursor);

void bale_add_length(const bale_density *density, size_t voxel, double length);

/* Of points[count][3]. Returns how many were outside the window. */
size_t bale_count_points(const bale_density *density, const void *points, size_t count);

#endif
