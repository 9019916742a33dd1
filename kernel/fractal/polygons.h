/* The polygons of a fractal that has no trunk. They are numbered in the order in which they close, and those belong to
 * a range that open within it. */
#ifndef BALE_FRACTAL_POLYGONS_H
#define BALE_FRACTAL_POLYGONS_H

#include "fractal/fractal.h"

typedef bale_status bale_polygon_taker(void *context, const bale_polygon *polygon, const bale_triple *vertices);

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
    bale_polygon_taker *take;
    void *context;
    uint64_t first, end, seen, vertices_passed;
} bale_polygon_finder;

void bale_polygon_finder_free(bale_polygon_finder *finder);

/* These get to a polygon in one descent. */
bale_status bale_each_polygon(bale_polygon_finder *finder, uint64_t first, uint64_t end, bale_polygon_taker *take,
                              void *context);
bale_status bale_vertices_before(bale_polygon_finder *finder, uint64_t polygon, uint64_t *vertices);

/* Of a range, without going through them. */
bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices);

#endif
