/* Goes through a graph in the order of the string, and stops at the nodes that its caller wants whole.
 *
 * A node's state is its parent's, with the summary of each earlier item added. That is so whether the walk went into
 * those items or skipped them, so where it starts cannot change a bit. */
#ifndef BALE_LSYSTEM_INSTANCING_WALK_H
#define BALE_LSYSTEM_INSTANCING_WALK_H

#include "lsystem/instancing/graph.h"

enum { BALE_LARGEST_GROUP = 1024 /* polygons, and vertices */ };

typedef enum {
    BALE_WALK_BLOCKS, /* with a few from before the window, whose joints the next ones need */
    BALE_WALK_SEGMENTS,
    BALE_WALK_COVER, /* the largest that lie in the window and leave marks */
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

/* Whether all of a node's polygons are its own, lie in the window, and are to be passed. */
bool bale_walk_passes(const bale_walk *walk, const bale_graph_node *node);

#endif
