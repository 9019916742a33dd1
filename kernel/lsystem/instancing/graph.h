/* A derivation as a graph. Each (symbol, parameters, depth) becomes one node, however often it occurs, with its whole
 * summary. A node is a run of items, which are earlier nodes, or else one command. Brackets are gone: what a pair held
 * is a node that is marked as a branch. */
#ifndef BALE_LSYSTEM_INSTANCING_GRAPH_H
#define BALE_LSYSTEM_INSTANCING_GRAPH_H

#include "base/memory.h"
#include "lsystem/rules/double_double.h"
#include "lsystem/rules/rules.h"

typedef enum {
    BALE_NO_POLYGON,
    BALE_MARKS_VERTEX,
    BALE_OPENS_POLYGON,
    BALE_CLOSES_POLYGON,
    BALE_HAS_POLYGONS
} bale_polygon_role;

typedef struct {
    bale_subtree_summary summary;
    double length;               /* of its segments */
    uint64_t polygons, vertices; /* these stop at UINT64_MAX */
    uint32_t first_item, item_count;
    uint32_t open_before, open_after; /* polygons, if it has a role */
    uint32_t height;                  /* in nodes */
    uint32_t deepest;                 /* of the branches in it that draw */
    uint32_t block;                   /* its number from 1, if it is drawn as one */
    uint8_t role;
    bool is_branch;
} bale_graph_node;

typedef struct {
    bale_graph_node *nodes; /* the first has no summary */
    uint32_t *items;
    bale_placement *lows; /* by node, while it is built: what its placement lacks */
    uint32_t node_count, item_count, root;
    bool has_radius, has_color;
} bale_graph;

/* Free the graph even if this fails. */
bale_status bale_graph_build(bale_graph *graph, const bale_rules *rules, bale_backend backend);
void bale_graph_free(bale_graph *graph);

static inline bool bale_leaves_marks(const bale_graph_node *node) { return node->summary.segments > 0 || node->role; }
static inline bool bale_has_points(const bale_graph_node *node)
{
    return node->summary.segments > 0 || node->vertices > 0;
}

#endif
