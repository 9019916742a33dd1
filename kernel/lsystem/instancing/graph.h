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
    uint32_t open_before, open_after; /* how many polygons are open, if it has a role */
    uint32_t height;                  /* in nodes */
    uint32_t deepest;                 /* of the branches in it that draw */
    uint32_t block;                   /* its number from 1, if it is drawn as one */
    uint8_t role;
    bool is_branch;
} bale_graph_node;

typedef struct {
    bale_graph_node *nodes; /* the first is empty */
    uint32_t *items;
    bale_placement *lows; /* by node: the low halves of the double-double placements */
    uint32_t node_count, item_count, root;
    uint64_t largest_group; /* of polygons that are placed together: how many, and how many vertices */
    bool has_radius, has_color;
} bale_graph;

/* Free the graph even if this fails. */
bale_status bale_graph_build(bale_graph *graph, const bale_rules *rules, bale_backend backend);
void bale_graph_free(bale_graph *graph);

static inline bool bale_has_output(const bale_graph_node *node) { return node->summary.segments > 0 || node->role; }
static inline bool bale_has_own_polygons(const bale_graph_node *node)
{
    return node->open_before == 0 && node->open_after == 0;
}
static inline bool bale_is_polygon_group(const bale_graph *graph, const bale_graph_node *node)
{
    return bale_has_own_polygons(node) && BALE_MAX(node->vertices, node->polygons) <= graph->largest_group;
}
static inline bool bale_has_points(const bale_graph_node *node)
{
    return node->summary.segments > 0 || node->vertices > 0;
}

/* A walk goes through the graph in the order of the string, and stops at the nodes that its caller wants whole within a
 * window of segments. A node's state is its parent's, with the summary of each earlier item added. That is so whether
 * the walk went into those items or skipped them, so where it starts cannot change a bit. */
typedef enum {
    BALE_WALK_BLOCKS, /* with a few from before the window, whose joints the next ones need */
    BALE_WALK_SEGMENTS,
    BALE_WALK_COVER, /* the largest nodes that lie in the window and have output */
    /* From the window's start on, the commands that make polygons; or in their place, whole nodes. */
    BALE_WALK_POLYGONS,
    BALE_WALK_POLYGON_GROUPS, /* small ones, whose polygons are all their own */
    BALE_WALK_POLYGON_COUNTS  /* those whose counts say enough */
} bale_walk_kind;

typedef struct {
    bale_subtree_summary state; /* before the next item */
    double joint[3];            /* where the turtle stands, exactly as it was drawn */
    bool joint_known;
    uint32_t depth;
    const uint32_t *next, *end;
} bale_walk_frame;

typedef struct {
    const bale_graph *graph;
    bale_walk_kind kind;
    uint64_t first, end; /* the window, in segments */
    bale_walk_frame *frames, *top;
    const bale_graph_node *visited;
    uint64_t polygons_to_pass; /* among groups, a node with no more is visited whole, however large */
} bale_walk;

/* Free it even if this fails. */
bale_status bale_walk_prepare(bale_walk *walk, const bale_graph *graph, bale_walk_kind kind);
void bale_walk_free(bale_walk *walk);

/* The node's number must stay where it is during the walk. */
void bale_walk_start(bale_walk *walk, const uint32_t *node, const bale_subtree_summary *state, uint64_t first,
                     uint64_t end);

/* NULL at the end. walk->top has the state before the node. If the node ends at one of its own segments, a caller that
 * needs joints sets the top's before the next call. */
const bale_graph_node *bale_walk_next(bale_walk *walk);

/* Whether a node is among the polygons_to_pass. Its polygons must open and close within it, inside the window. */
bool bale_walk_passes(const bale_walk *walk, const bale_graph_node *node);

#endif
