/* The instancing method, for rules with no chance, context or tropism.
 *
 * There a module with so many steps to go always derives the same thing, so the string is never built. graph.h keeps
 * one node for each such module, block.h draws the small nodes once, and place.c puts copies of those where walk.h
 * finds that they belong. */
#ifndef BALE_LSYSTEM_INSTANCING_INSTANCING_H
#define BALE_LSYSTEM_INSTANCING_INSTANCING_H

#include "lsystem/instancing/block.h"
#include "lsystem/instancing/walk.h"

typedef struct {
    bale_graph graph;
    bale_subtree_summary start;
    bale_point_block *blocks;
    size_t block_count;
    const bale_block_kernels *kernels;
} bale_instances;

static inline const bale_instances *bale_instances_of(const bale_fractal *fractal) { return fractal->state; }

static inline void bale_walk_window(const bale_fractal *fractal, bale_walk *walk, uint64_t first, uint64_t end)
{
    bale_walk_start(walk, &bale_instances_of(fractal)->graph.root, &bale_instances_of(fractal)->start, first, end);
}

typedef struct {
    struct bale_outline *outlines;
    bale_triple *vertices;
    size_t count, vertex_count;
} bale_outlines;

/* One thread's. Set the fractal, and leave the rest zero. */
typedef struct {
    const bale_fractal *fractal;
    bale_outlines open;
    struct bale_polygon_group *groups; /* by node, once it has been met */
    bale_walk walk, tracer;
    /* During a search. */
    bale_piece_writer *writer;
    uint64_t first, end, seen, vertices_passed;
} bale_polygon_finder;

void bale_polygon_finder_free(bale_polygon_finder *finder);

/* As a cursor's draw_polygons. Polygons are numbered in the order in which they close, and it gets to one in one
 * descent. */
bale_status bale_place_polygons(bale_polygon_finder *finder, bale_piece_writer *writer, uint64_t first, uint64_t end,
                                uint64_t *vertices_before);

/* Of a range, without going through them. */
bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices);

extern const bale_cursor_type bale_instancing_cursor;

bale_status bale_search_supports(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                 double (*points)[3]);
bale_status bale_bound_coordinates(const bale_fractal *fractal, double *largest);

#endif
