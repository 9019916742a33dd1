/* Draws a fractal on all threads. Each claims a stretch of segments, walks to its start, and places blocks from there.
 */
#ifndef BALE_FRACTAL_DRAW_H
#define BALE_FRACTAL_DRAW_H

#include "fractal/fractal.h"

#include <math.h>

typedef struct {
    const bale_fractal *fractal;
    const bale_division *division;
    /* One of these. */
    const bale_fractal_sink *sink;
    const bale_drawing *arrays;
    /* These may be left out. */
    size_t piece_segments;
    void (*progress)(void *context, double segments_done); /* called on the calling thread */
    void *context;
    bool finds_bounds;
    double bounds[6]; /* the result: of the points as drawn, and infinite the wrong way if there are none */
} bale_draw_job;

bale_status bale_draw(bale_draw_job *job);

/* One thread's tools, and the piece that it is filling. */
typedef struct {
    const bale_draw_job *job;
    bale_piece piece;
    bale_drawing own; /* its arrays, unless it fills the caller's */
    size_t capacity;  /* in segments or cells; it has room for twice as many points */
    bale_walk walk, seeker;
    double bounds[6];
} bale_pen;

/* Hands the piece over, and makes it the next. */
bale_status bale_pen_flush(bale_pen *pen);

/* Starts a piece in a part, at a segment that is in it. */
void bale_pen_begin(bale_pen *pen, bale_piece piece);

/* These draw segments [first, end) of the pen's part, from the piece that has been begun, and hand it over. */
bale_status bale_place_segments(bale_pen *pen, uint64_t first, uint64_t end);
bale_status bale_copy_reference_segments(bale_pen *pen, uint64_t first, uint64_t end);

bale_status bale_draw_polygons(bale_pen *pen);

/* The cell that has a segment, given its line; or -1 if that is before the range. */
int64_t bale_cell_of(const bale_division *division, uint64_t segment, uint64_t line);

static inline double bale_radius_of(double width) { return width > 0 ? width / 2 : 0; }

static inline int32_t bale_color_of(double color) { return (int32_t)fmax(fmin(color, INT32_MAX), INT32_MIN); }

#endif
