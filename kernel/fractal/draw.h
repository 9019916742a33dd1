/* Draws a fractal on all threads. With instancing, each claims a stretch of segments, walks to its start, and places
 * blocks from there. */
#ifndef BALE_FRACTAL_DRAW_H
#define BALE_FRACTAL_DRAW_H

#include "fractal/polygons.h"

/* Until the job is done, or its pause is due. */
bale_status bale_draw(bale_draw_job *job);

/* One thread's tools. */
typedef struct {
    bale_pen pen;
    bale_walk walk, seeker;
    bale_polygon_finder finder;
    bale_point_block *blocks; /* the fractal's, once they have been met; `memory` is NULL where the points are shared */
    size_t copied_bytes;
} bale_placer;

/* These draw segments [first, end) of the pen's part, from the piece that has been begun, and hand it over. */
bale_status bale_place_segments(bale_placer *placer, uint64_t first, uint64_t end);
bale_status bale_copy_reference_segments(bale_pen *pen, uint64_t first, uint64_t end);

bale_status bale_draw_polygons(bale_placer *placer, const bale_part *part, uint64_t first, uint64_t end);

#endif
