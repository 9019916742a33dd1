/* A fractal, and its division into parts. */
#ifndef BALE_FRACTAL_FRACTAL_H
#define BALE_FRACTAL_FRACTAL_H

#include "fractal/block.h"
#include "fractal/walk.h"
#include "reference/lsystem.h"

struct bale_fractal {
    bale_fractal_plan plan;
    bale_system system;
    bale_graph graph;
    bale_effect start;
    bale_point_block *blocks;
    size_t block_count;
    const bale_block_kernels *kernels;
    bale_picture picture; /* only for the reference */
    uint64_t polygon_points;
};

/* Its points are those of its lines and then those of its polygons, and so are its cells. */
typedef struct {
    uint64_t first_segment, segments;
    uint64_t first_line, lines; /* the first has that segment, and counts as in the whole fractal */
    bool cut;                   /* it was begun before */
    uint64_t polygons, polygon_points;
    uint64_t first_point, first_cell;
} bale_part;

typedef struct {
    bale_part *parts;
    size_t count;
    uint64_t points, cells;
} bale_division;

/* The caller frees the parts, even on failure. */
bale_status bale_fractal_divide(const bale_fractal *fractal, size_t count, bale_division *division);

typedef struct {
    uint64_t line;
    bool starts_line;
} bale_location;

/* Leaves the walk anywhere. */
bale_location bale_locate(const bale_fractal *fractal, bale_walk *walk, uint64_t segment);

/* In the order in which they close. Those belong to a range that open within it. */
typedef bale_status bale_polygon_taker(void *context, const bale_polygon *polygon, const bale_triple *vertices);
bale_status bale_each_polygon(const bale_fractal *fractal, bale_polygon_taker *take, void *context);

/* Of those, without going through them. */
bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices);

static inline uint64_t bale_end_segment(const bale_fractal *fractal)
{
    return fractal->plan.first_segment + fractal->plan.segments;
}

static inline void bale_walk_window(const bale_fractal *fractal, bale_walk *walk, uint64_t first, uint64_t end)
{
    bale_walk_start(walk, &fractal->graph.root, &fractal->start, first, end);
}

static inline const bale_point_block *bale_block_of(const bale_fractal *fractal, const bale_subtree *node)
{
    return &fractal->blocks[node->block - 1];
}

#endif
