/* Stores the nodes of a graph, and sums up those that are runs of others. */
#include "lsystem/instancing/graph.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_NODES = 1 << 23, MOST_ITEMS = 1 << 28 };

bale_status bale_add_subtree(bale_graph *graph, const bale_subtree *subtree, const bale_placement *low, uint32_t *node)
{
    if (graph->node_count == MOST_NODES || graph->item_count > MOST_ITEMS)
        return bale_fail(BALE_EMEMORY,
                         "the derivation has more than %d different subtrees, or %d items in them; try a smaller depth",
                         MOST_NODES, MOST_ITEMS);
    uint32_t count = *node = graph->node_count;
    BALE_APPEND(graph->lows, count, *low);
    BALE_APPEND(graph->nodes, graph->node_count, *subtree);
    return BALE_OK;
}

void bale_graph_free(bale_graph *graph)
{
    free(graph->nodes);
    free(graph->items);
}

static void sum_up(const bale_graph *graph, bale_subtree *run, bale_fine_placement *placement)
{
    for (uint32_t i = 0; i < run->item_count; i++) {
        const uint32_t index = graph->items[run->first_item + i];
        const bale_subtree *item = &graph->nodes[index];
        const double *axis = placement->high.of;
        run->length += item->length * sqrt(axis[0] * axis[0] + axis[1] * axis[1] + axis[2] * axis[2]);
        run->polygons = bale_saturated_sum(run->polygons, item->polygons);
        run->vertices = bale_saturated_sum(run->vertices, item->vertices);
        run->height = BALE_MAX(run->height, item->height + 1);
        run->deepest = BALE_MAX(run->deepest, item->deepest);
        run->open_before = run->role ? run->open_before : item->open_before;
        run->open_after = item->role ? item->open_after : run->open_after;
        run->role = item->role ? BALE_HAS_POLYGONS : run->role;
        bale_add_counts(&run->effect, &item->effect);
        if (i == 0)
            *placement = (bale_fine_placement){item->effect.placement, graph->lows[index]};
        else if (!item->is_branch)
            bale_fine_place(placement, &item->effect.placement, &graph->lows[index]);
    }
    run->effect.placement = placement->high;
}

bale_status bale_add_run(bale_graph *graph, uint32_t first_item, bool is_branch, uint32_t *node)
{
    bale_subtree run = {.effect = bale_no_effect,
                        .first_item = first_item,
                        .item_count = graph->item_count - first_item,
                        .is_branch = is_branch};
    *node = run.item_count == 1 ? graph->items[first_item] : 0;
    if (run.item_count == 0 || (run.item_count == 1 && !is_branch)) {
        graph->item_count = first_item;
        return BALE_OK;
    }
    bale_fine_placement placement = {.high = bale_no_effect.placement};
    sum_up(graph, &run, &placement);
    if (!bale_leaves_marks(&run)) { /* so nothing will look inside it */
        graph->item_count = first_item;
        run.item_count = run.height = *node = 0;
        if (is_branch)
            return BALE_OK;
    }
    if (is_branch) {
        const bale_effect inside = run.effect;
        run.effect = bale_no_effect;
        run.effect.segments = inside.segments;
        run.effect.lines = inside.lines;
        run.deepest++;
        placement.low = (bale_placement){{0}};
    }
    return bale_add_subtree(graph, &run, &placement.low, node);
}
