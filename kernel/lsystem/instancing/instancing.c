#include "lsystem/instancing/instancing.h"

#include <inttypes.h>

enum { BYTES_PER_NODE = 600 }; /* with its share of the tables that build it */

static bale_status plan_whole(bale_fractal *fractal, const bale_instances *own)
{
    const bale_graph_node *root = &own->graph.nodes[own->graph.root];
    const char *name = fractal->rules.system.grammar->source.name;
    bale_fractal_plan *plan = &fractal->plan;
    bale_plan_counts(fractal,
                     (bale_counts){root->summary.segments, root->summary.lines, root->polygons, root->vertices});
    fractal->seek_cost = root->height;
    plan->deepest = root->deepest;
    plan->has_radius = own->graph.has_radius;
    plan->has_color = own->graph.has_color;
    plan->length = root->length;
    const bale_placement end = bale_place(&own->start.placement, &root->summary.placement);
    bale_world_point(&end, plan->end);
    if (!isfinite(plan->length))
        return bale_fail(BALE_EARGUMENT, "at depth %" PRId64 ", the steps of %s grow too long for f64", plan->depth,
                         name);
    return BALE_OK;
}

static bale_status build(bale_fractal *fractal, const bale_fractal_options *options)
{
    bale_instances *own = fractal->state;
    bale_fractal_plan *plan = &fractal->plan;
    own->kernels = bale_block_kernels_for(plan->backend, plan->precision);
    own->start = bale_start_of(&fractal->rules.system);
    BALE_TRY(bale_graph_build(&own->graph, &fractal->rules, plan->backend));
    BALE_TRY(plan_whole(fractal, own));
    BALE_TRY(bale_blocks_build(&own->graph, plan->precision, &own->blocks, &own->block_count));
    BALE_TRY(bale_plan_range(fractal, options));
    if (plan->segments < plan->all_segments)
        BALE_TRY(bale_count_polygons(fractal, &plan->polygons, &fractal->polygon_points));
    if (plan->polygons > INT64_MAX ||
        __builtin_add_overflow(plan->segments + plan->lines, fractal->polygon_points, &plan->points) ||
        fractal->polygon_points > INT64_MAX)
        return bale_fail(BALE_EMEMORY, "at depth %" PRId64 ", the polygons have 2^63 points or more", plan->depth);
    return BALE_OK;
}

static void release(void *state)
{
    bale_instances *own = state;
    bale_blocks_free(own->blocks, own->block_count);
    bale_graph_free(&own->graph);
}

static double memory(const bale_fractal *fractal)
{
    return (double)bale_instances_of(fractal)->graph.node_count * BYTES_PER_NODE;
}

const bale_fractal_method bale_instancing_method = {sizeof(bale_instances),
                                                    build,
                                                    release,
                                                    bale_divide_evenly,
                                                    bale_draw_ranges,
                                                    &bale_instancing_cursor,
                                                    memory,
                                                    .search_supports = bale_search_supports,
                                                    .bound_coordinates = bale_bound_coordinates,
                                                    .plan_pruning = bale_plan_pruning,
                                                    .prune = bale_prune};
