/* What bounds the points of each node, in its own frame. */
#ifndef BALE_LSYSTEM_INSTANCING_VOLUMES_H
#define BALE_LSYSTEM_INSTANCING_VOLUMES_H

#include "lsystem/instancing/instancing.h"

typedef struct {
    double of[BALE_LOCAL_PARTS];
} bale_local_vector;

/* A bounding box, and a ball with the same centre. */
typedef struct {
    bale_local_vector centre, reach;
    double radius;
} bale_node_volume;

static inline double bale_local_dot(const bale_local_vector *a, const bale_local_vector *b)
{
    double sum = 0;
    for (int k = 0; k < BALE_LOCAL_PARTS; k++)
        sum += a->of[k] * b->of[k];
    return sum;
}

static inline bale_local_vector bale_local_offset(const bale_placement *placement)
{
    bale_local_vector offset;
    for (int k = 0; k < BALE_LOCAL_PARTS; k++)
        offset.of[k] = placement->of[bale_local_part(k)];
    return offset;
}

/* Entry (j, k) of the matrix that takes a local point bale_local_outward. */
static inline double bale_local_entry(const bale_placement *placement, int j, int k)
{
    if (j < 3 || k < 3)
        return j < 3 && k < 3 ? placement->of[3 * k + j] : 0;
    return j == k ? placement->of[BALE_SECOND_HEADING] : (j - k) * placement->of[BALE_SECOND_HEADING + 1];
}

static inline bale_local_vector bale_local_outward(const bale_placement *placement, const bale_local_vector *point)
{
    bale_local_vector placed = bale_local_offset(placement);
    for (int j = 0; j < BALE_LOCAL_PARTS; j++)
        for (int k = 0; k < BALE_LOCAL_PARTS; k++)
            placed.of[j] += bale_local_entry(placement, j, k) * point->of[k];
    return placed;
}

static inline const bale_graph_node *bale_item_of(const bale_graph *graph, const bale_graph_node *node, uint32_t i)
{
    return &graph->nodes[graph->items[node->first_item + i]];
}

/* By node. The caller frees them. */
bale_status bale_find_volumes(const bale_graph *graph, bale_node_volume **volumes);

#endif
