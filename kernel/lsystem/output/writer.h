/* A job of drawing, and each thread's writer. That fills a piece, which is a run of points and cells that knows its
 * place in the whole, and hands it to the sink. */
#ifndef BALE_LSYSTEM_OUTPUT_WRITER_H
#define BALE_LSYSTEM_OUTPUT_WRITER_H

#include "base/tasks.h"
#include "lsystem/output/fields.h"
#include "lsystem/output/parts.h"
#include "reference/lsystem.h"

#include <bale/fractal.h>
#include <math.h>

typedef struct {
    const bale_fractal *fractal;
    const bale_division *division;
    /* One of these, or neither for a counting pass. */
    const bale_fractal_sink *sink;
    const bale_drawing *arrays;
    /* These may be left out. */
    size_t piece_segments;
    void (*progress)(void *context, double segments_done); /* called on the calling thread */
    void *context;
    bool finds_bounds;
    bool draws_all; /* arrays, even those that the model does not change */
    bale_pause pause;
    /* The drawing goes on from these, and leaves them for the next call. */
    uint64_t reached; /* chunks, or else segments and polygons, from the start of the division */
    uint64_t segments_done;
    double bounds[6]; /* of the points as drawn, and infinite the wrong way if there are none */
    bool is_done;
} bale_draw_job;

typedef struct {
    /* Widens bounds to take in rows[count][3]. */
    void (*enclose)(const void *rows, size_t count, double bounds[6]);
} bale_bounds_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_bounds_kernels)

typedef struct {
    const bale_draw_job *job;
    const bale_bounds_kernels *kernels;
    bale_piece piece;
    bale_drawing own; /* its arrays, unless it fills the caller's */
    size_t capacity;  /* in segments or cells; it has room for twice as many points */
    double bounds[6];
} bale_piece_writer;

/* Its pieces have room for `least` segments, if the job asks for no more. Close it even if this fails. */
bale_status bale_writer_open(bale_piece_writer *writer, const bale_draw_job *job, size_t least);

/* Widens the bounds to take in the writer's. */
void bale_writer_close(bale_piece_writer *writer, double bounds[6]);

/* Starts a piece in a part, at a segment that is in it. */
void bale_writer_begin(bale_piece_writer *writer, bale_piece piece);

/* Hands the piece over, and makes it the next. The second also widens the writer's bounds, if the job finds them. */
bale_status bale_writer_flush(bale_piece_writer *writer);
bale_status bale_writer_finish(bale_piece_writer *writer);

/* These hand the piece over if it is full. A piece has the first point of each cell that starts in it. */
bale_status bale_writer_add_points(bale_piece_writer *writer, const bale_triple *points, size_t count, double width,
                                   uint64_t index);
bale_status bale_writer_add_cell(bale_piece_writer *writer, int32_t depth, double color, int64_t parent);
bale_status bale_writer_add_polygon(bale_piece_writer *writer, const bale_polygon *polygon,
                                    const bale_triple *vertices);

/* Keeps a piece that has all arrays. Freeing its points frees them all. */
bale_status bale_copy_piece(const bale_piece *piece, bale_precision precision, bale_piece *copy);

/* Hands such a piece over in place of the writer's own, which is empty and has room. */
bale_status bale_writer_put_piece(bale_piece_writer *writer, const bale_piece *piece);

static inline void bale_clear_bounds(double bounds[6])
{
    for (size_t k = 0; k < 6; k++)
        bounds[k] = k % 2 ? -INFINITY : INFINITY;
}

static inline void bale_widen_bounds(double bounds[6], const double other[6])
{
    for (size_t k = 0; k < 6; k++)
        bounds[k] = (k % 2 ? fmax : fmin)(bounds[k], other[k]);
}

static inline void bale_read_point(const void *rows, bale_precision precision, size_t row, double point[3])
{
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(rows, precision, 3 * row + k);
}

static inline double bale_radius_of(double width) { return width > 0 ? width / 2 : 0; }

static inline int32_t bale_color_of(double color)
{
    return color >= INT32_MAX ? INT32_MAX : color > INT32_MIN ? (int32_t)color : INT32_MIN;
}

/* For a piece that has room. The cell starts at its next point. */
static inline void bale_put_cell(bale_piece *piece, int32_t depth, int32_t color, int64_t parent)
{
    const bale_drawing *arrays = &piece->arrays;
    const size_t cell = piece->cell_count++;
    if (arrays->starts)
        arrays->starts[cell] = (int64_t)(piece->first_point + piece->point_count);
    if (arrays->depth)
        arrays->depth[cell] = depth;
    if (arrays->color)
        arrays->color[cell] = color;
    if (arrays->parent)
        arrays->parent[cell] = parent;
}

#endif
