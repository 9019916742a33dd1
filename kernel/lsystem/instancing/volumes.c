#include "lsystem/instancing/volumes.h"

#include <stdlib.h>

static bale_node_volume placed_volume(const bale_placement *placement, const bale_node_volume *inner)
{
    const double *axis = placement->of;
    bale_node_volume placed = {bale_local_outward(placement, &inner->centre),
                               {{0}},
                               inner->radius * sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2])};
    for (int j = 0; j < BALE_LOCAL_PARTS; j++) {
        for (int k = 0; k < BALE_LOCAL_PARTS; k++)
            placed.reach.of[j] += fabs(bale_local_entry(placement, j, k)) * inner->reach.of[k];
        placed.reach.of[j] = BALE_MIN(placed.reach.of[j], placed.radius);
    }
    return placed;
}

/* Widens a box, as its two corners, to hold a node's items; or once it does, finds the radius of its ball. */
static void enclose_items(const bale_graph *graph, const bale_node_volume *volumes, const bale_graph_node *node,
                          bale_local_vector corners[2], bale_node_volume *whole)
{
    bale_placement placement = bale_empty_summary.placement;
    for (uint32_t i = 0; i < node->item_count; i++) {
        const bale_graph_node *item = bale_item_of(graph, node, i);
        if (bale_has_points(item)) {
            bale_node_volume e = placed_volume(&placement, &volumes[item - graph->nodes]);
            for (int k = 0; k < BALE_LOCAL_PARTS; k++) {
                corners[0].of[k] = BALE_MIN(corners[0].of[k], e.centre.of[k] - e.reach.of[k]);
                corners[1].of[k] = BALE_MAX(corners[1].of[k], e.centre.of[k] + e.reach.of[k]);
                e.centre.of[k] -= whole->centre.of[k];
            }
            whole->radius = fmax(whole->radius, sqrt(bale_local_dot(&e.centre, &e.centre)) + e.radius);
        }
        if (!item->is_branch && i + 1 < node->item_count)
            placement = bale_place(&placement, &item->summary.placement);
    }
}

static void find_volume(const bale_graph *graph, const bale_node_volume *volumes, const bale_graph_node *node,
                        bale_node_volume *whole)
{
    const bale_local_vector end = bale_local_offset(&node->summary.placement);
    bale_local_vector corners[2];
    for (int k = 0; k < BALE_LOCAL_PARTS; k++) {
        const double start = node->summary.segments ? 0 : end.of[k];
        corners[0].of[k] = node->item_count ? INFINITY : fmin(start, end.of[k]);
        corners[1].of[k] = node->item_count ? -INFINITY : fmax(start, end.of[k]);
    }
    enclose_items(graph, volumes, node, corners, whole);
    for (int k = 0; k < BALE_LOCAL_PARTS; k++) {
        whole->centre.of[k] = (corners[0].of[k] + corners[1].of[k]) / 2;
        whole->reach.of[k] = (corners[1].of[k] - corners[0].of[k]) / 2;
    }
    whole->radius = node->item_count ? 0 : INFINITY;
    enclose_items(graph, volumes, node, corners, whole);
    whole->radius = fmin(whole->radius, sqrt(bale_local_dot(&whole->reach, &whole->reach)));
}

bale_status bale_find_volumes(const bale_graph *graph, bale_node_volume **volumes)
{
    if (!(*volumes = calloc(graph->node_count, sizeof **volumes)))
        return bale_out_of_memory();
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (bale_has_points(&graph->nodes[i]))
            find_volume(graph, *volumes, &graph->nodes[i], *volumes + i);
    return BALE_OK;
}

bale_status bale_bound_coordinates(const bale_fractal *fractal, double *largest)
{
    const bale_graph *graph = &bale_instances_of(fractal)->graph;
    bale_node_volume *volumes = NULL;
    BALE_TRY(bale_find_volumes(graph, &volumes));
    const bale_node_volume *whole = &volumes[graph->root];
    *largest = 0;
    for (int k = 0; k < BALE_LOCAL_PARTS; k++)
        *largest = fmax(*largest, fabs(whole->centre.of[k]) + whole->reach.of[k]);
    free(volumes);
    return BALE_OK;
}
