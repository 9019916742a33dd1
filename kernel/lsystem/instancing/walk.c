#include "lsystem/instancing/graph.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

bale_status bale_walk_prepare(bale_walk *walk, const bale_graph *graph, bale_walk_kind kind)
{
    *walk = (bale_walk){.graph = graph, .kind = kind};
    walk->frames = reallocarray(NULL, (size_t)graph->nodes[graph->root].height + 2, sizeof *walk->frames);
    return walk->frames ? BALE_OK : bale_out_of_memory();
}

void bale_walk_free(bale_walk *walk) { free(walk->frames); }

void bale_walk_start(bale_walk *walk, const uint32_t *node, const bale_subtree_summary *state, uint64_t first,
                     uint64_t end)
{
    walk->first = first;
    walk->end = end;
    walk->top = walk->frames;
    walk->visited = NULL;
    *walk->top = (bale_walk_frame){.state = *state, .next = node, .end = node + 1};
}

typedef enum { SKIP, ENTER, VISIT } choice;

static bool lies_within(const bale_walk *walk, const bale_graph_node *node)
{
    const uint64_t first = walk->top->state.segments;
    return first >= walk->first && first + node->summary.segments < walk->end;
}

bool bale_walk_passes(const bale_walk *walk, const bale_graph_node *node)
{
    return node->polygons - 1 < walk->polygons_to_pass && bale_has_own_polygons(node) && lies_within(walk, node);
}

static bool takes_polygons_whole(const bale_walk *walk, const bale_graph_node *node)
{
    if (walk->kind == BALE_WALK_POLYGON_GROUPS)
        return bale_walk_passes(walk, node) || bale_is_polygon_group(walk->graph, node);
    const bool only_vertices = node->open_before == node->open_after && node->polygons == 0;
    return walk->kind == BALE_WALK_POLYGON_COUNTS &&
           (only_vertices || (bale_has_own_polygons(node) && lies_within(walk, node)));
}

static choice choose(const bale_walk *walk, const bale_graph_node *node)
{
    const uint64_t first = walk->top->state.segments;
    const uint64_t end = first + node->summary.segments;
    const choice closer = node->item_count ? ENTER : VISIT;
    switch (walk->kind) {
    case BALE_WALK_BLOCKS:
        if (node->block)
            return VISIT;
        return end > first && end > walk->first ? ENTER : SKIP;
    case BALE_WALK_SEGMENTS: return end > first ? closer : SKIP;
    case BALE_WALK_POLYGONS:
    case BALE_WALK_POLYGON_GROUPS:
    case BALE_WALK_POLYGON_COUNTS:
        if (!node->role || end < walk->first)
            return SKIP;
        return takes_polygons_whole(walk, node) ? VISIT : closer;
    default:
        if (first >= walk->first && end <= walk->end)
            return bale_has_output(node) ? VISIT : SKIP;
        return end > walk->first && node->item_count ? ENTER : SKIP;
    }
}

/* The state after a frame's last item is never needed. */
static void pass(bale_walk_frame *frame, const bale_graph_node *node)
{
    if (++frame->next == frame->end)
        return;
    if (node->is_branch)
        bale_add_counts(&frame->state, &node->summary);
    else
        bale_add_summary(&frame->state, &node->summary);
}

/* A last item takes over its parent's frame, so that a long chain needs few. */
static void enter(bale_walk *walk, const bale_graph_node *node)
{
    if (walk->top->next + 1 != walk->top->end || node->is_branch) {
        walk->top[1] = *walk->top;
        walk->top++;
    }
    bale_walk_frame *frame = walk->top;
    frame->next = walk->graph->items + node->first_item;
    frame->end = frame->next + node->item_count;
    frame->depth += node->is_branch;
    frame->state.broken |= node->is_branch;
    frame->state.branched |= node->is_branch;
}

static void leave(bale_walk *walk)
{
    const bale_walk_frame *inner = walk->top--;
    bale_walk_frame *outer = walk->top;
    const bale_graph_node *node = &walk->graph->nodes[*outer->next];
    if (node->summary.joint == BALE_AT_SEGMENT) {
        memcpy(outer->joint, inner->joint, sizeof outer->joint);
        outer->joint_known = inner->joint_known;
    }
    pass(outer, node);
}

const bale_graph_node *bale_walk_next(bale_walk *walk)
{
    if (walk->visited)
        pass(walk->top, walk->visited);
    for (walk->visited = NULL; !walk->visited;) {
        bale_walk_frame *frame = walk->top;
        if (frame->next == frame->end) {
            if (frame == walk->frames)
                break;
            leave(walk);
            continue;
        }
        if (frame->state.segments >= walk->end && walk->kind < BALE_WALK_POLYGONS)
            break;
        const bale_graph_node *node = &walk->graph->nodes[*frame->next];
        switch (choose(walk, node)) {
        case VISIT: walk->visited = node; break;
        case ENTER: enter(walk, node); break;
        default: frame->joint_known &= node->summary.joint != BALE_AT_SEGMENT; pass(frame, node);
        }
    }
    return walk->visited;
}
