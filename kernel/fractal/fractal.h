/* A fractal, by whichever method it is drawn. */
#ifndef BALE_FRACTAL_FRACTAL_H
#define BALE_FRACTAL_FRACTAL_H

#include "fractal/block.h"
#include "fractal/stretches.h"
#include "fractal/walk.h"

struct bale_fractal {
    bale_fractal_plan plan;
    bale_rules rules;
    const bale_block_kernels *kernels;
    uint64_t polygon_points;
    bool took_f64;          /* unasked */
    bale_forecast forecast; /* for batches */
    /* For instancing. */
    bale_graph graph;
    bale_effect start;
    bale_point_block *blocks;
    size_t block_count;
    bale_trunk trunk;     /* for the other methods */
    bale_picture picture; /* for the reference */
};

/* bale_fractal_create, with a grain. */
bale_status bale_fractal_make(const bale_grammar *grammar, const bale_fractal_options *options, bale_grain grain,
                              bale_fractal **fractal);

/* The same in stages. The first settles the settings and the method; free *fractal even if it fails. If there is a
 * trunk after the second, that is still to be rehearsed. */
bale_status bale_fractal_begin(const bale_grammar *grammar, const bale_fractal_options *options, bale_grain grain,
                               bale_fractal **fractal);
bale_status bale_fractal_grow(bale_fractal *fractal, const bale_fractal_options *options);

/* Of one that has been made in f32, since no precision was asked for: whether it must be made again in f64. */
bale_status bale_outgrows_f32(const bale_fractal *fractal, bool *outgrows);

/* Whether the numbers of a precision, within those bounds, are no further apart than a length. */
bool bale_resolves(bale_precision precision, const double bounds[6], double length);

static inline double bale_mean_length(const bale_fractal_plan *plan)
{
    return plan->all_segments ? plan->length / (double)plan->all_segments : 0;
}

/* Whether they are so coarse that its user must be told. */
static inline bool bale_is_coarse(bale_precision precision, const double bounds[6], double mean_length)
{
    return !bale_resolves(precision, bounds, mean_length / 4);
}

/* The precision, the threads and the back end. */
bale_status bale_settle_options(bale_fractal_plan *plan, const bale_fractal_options *options);

/* Refuses a depth that has more levels than can be followed. */
bale_status bale_check_levels(const bale_rules *rules);

/* The method and its reason. If that is batches, the forecast is made too. */
bale_status bale_choose_method(const bale_rules *rules, const bale_fractal_options *options, bale_fractal_plan *plan,
                               bale_forecast *forecast);

bale_effect bale_start_of(const bale_system *system);

/* Of a whole fractal that has no graph. */
void bale_plan_counts(bale_fractal *fractal, bale_counts counts);

static inline bool bale_has_trunk(const bale_fractal *fractal) { return fractal->trunk.count > 0; }

/* The farthest point along each direction, for a fractal with a graph. The directions are finite, and not zero. */
bale_status bale_search_supports(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                 double (*points)[3]);

/* At least the size of any coordinate of a graph's points, and seldom twice that. */
bale_status bale_bound_coordinates(const bale_graph *graph, double *largest);

/* bale_fractal_draw on the calling thread alone, so that lines come in order, and so do polygons. */
bale_status bale_draw_in_order(const bale_fractal *fractal, const bale_fractal_sink *sink);

/* Divides a shard into so many parts. Free the division even if this fails. */
bale_status bale_fractal_divide(const bale_fractal *fractal, bale_share shard, size_t count, bool finds_parents,
                                bale_division *division);

typedef struct {
    uint64_t line;
    bool starts_line;
} bale_location;

/* A walk over blocks, if there are any. Free it even if this fails. */
bale_status bale_prepare_locating(const bale_fractal *fractal, bale_walk *walk);

/* Leaves the walk anywhere. */
bale_location bale_locate(const bale_fractal *fractal, bale_walk *walk, uint64_t segment);

/* Within the range, for a fractal with no trunk. */
bale_status bale_count_lines(const bale_fractal *fractal, uint64_t *lines);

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
