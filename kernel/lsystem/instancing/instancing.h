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

/* Of a range, without going through them. */
bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices);

extern const bale_cursor_type bale_instancing_cursor;

bale_status bale_search_supports(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                 double (*points)[3]);
bale_status bale_bound_coordinates(const bale_fractal *fractal, double *largest);

#endif
