#include "lsystem/instancing/instancing.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    SEGMENT_BUDGET = 1 << 18, /* in all blocks */
    VERTEX_BUDGET = 1 << 17,  /* in all groups of polygons */
    SMALL_GROUP = 64,
    PADDING = 32 /* what a block costs of the budget, beyond its segments */
};

/* Makes blocks of the largest nodes with at most so many segments, and returns their cost. Items precede their node. */
static uint64_t mark_blocks(bale_graph *graph, uint64_t most, bool *reached, size_t *count)
{
    uint64_t total = 0;
    *count = 0;
    memset(reached, 0, graph->node_count * sizeof *reached);
    reached[graph->root] = true;
    for (uint32_t i = graph->node_count; i-- > 0;) {
        bale_graph_node *node = &graph->nodes[i];
        const bool is_block = reached[i] && node->summary.segments > 0 && node->summary.segments <= most;
        *count += is_block;
        node->block = is_block ? (uint32_t)*count : 0;
        total += is_block ? node->summary.segments + PADDING : 0;
        for (uint32_t k = 0; reached[i] && node->summary.segments > most && k < node->item_count; k++)
            reached[graph->items[node->first_item + k]] = true;
    }
    return total;
}

static uint64_t cost_of_groups(const bale_graph *graph, bool *reached)
{
    uint64_t total = 0;
    memset(reached, 0, graph->node_count * sizeof *reached);
    reached[graph->root] = true;
    for (uint32_t i = graph->node_count; i-- > 0;) {
        const bale_graph_node *node = &graph->nodes[i];
        const bool is_group = bale_is_polygon_group(graph, node);
        total += reached[i] && is_group ? node->vertices + node->polygons : 0;
        for (uint32_t k = 0; reached[i] && !is_group && k < node->item_count; k++)
            reached[graph->items[node->first_item + k]] = true;
    }
    return total;
}

typedef double local_point[BALE_LOCAL_PARTS];

static void take_point(const bale_placement *placement, local_point point)
{
    for (int k = 0; k < BALE_LOCAL_PARTS; k++)
        point[k] = placement->of[bale_local_part(k)];
}

/* A line that starts at an earlier segment's end gets a copy of that point, and so the same bits. */
static void start_line(bale_point_block *block, const bale_walk_frame *at, local_point *points)
{
    const bale_subtree_summary *state = &at->state;
    const size_t line = state->lines;
    const size_t start = state->segments + line;
    block->starts[line] = (int32_t)start;
    block->depths[line] = (int32_t)at->depth;
    block->details[line] = (bale_block_line){BALE_NO_PARENT, 0, state->color, state->branched};
    block->widths[start] = state->joint == BALE_AT_SEGMENT && !state->branched ? state->joint_width : state->width;
    take_point(&state->placement, points[start]);
    if (state->joint == BALE_AT_SEGMENT) {
        block->details[line].parent_segment = (int32_t)state->joint_segment;
        block->details[line].parent_line = (int32_t)state->joint_line;
        memcpy(points[start], points[state->joint_segment + state->joint_line + 1], sizeof *points);
    } else if (state->joint == BALE_AT_ENTRY) {
        block->details[line].parent_segment = BALE_ENTRY_PARENT;
        block->entry_lines[block->entry_line_count++] = (uint32_t)line;
    }
}

static void trace(bale_point_block *block, bale_walk *walk, local_point *points)
{
    for (const bale_graph_node *segment; (segment = bale_walk_next(walk));) {
        const bale_subtree_summary *state = &walk->top->state;
        const bool joins = bale_joins(state, &segment->summary);
        if (!joins)
            start_line(block, walk->top, points);
        const size_t end = state->segments + state->lines + !joins;
        const bale_placement after = bale_place(&state->placement, &segment->summary.placement);
        take_point(&after, points[end]);
        block->widths[end] = state->width;
    }
}

static bale_status make_columns(bale_point_block *block, const local_point *points, bale_precision precision)
{
    const size_t count = (size_t)block->segments + block->lines;
    for (int k = 0; k < BALE_LOCAL_PARTS; k++) {
        double low = INFINITY;
        double high = -INFINITY;
        for (size_t i = 0; i < count; i++) {
            low = fmin(low, points[i][k]);
            high = fmax(high, points[i][k]);
        }
        block->middle[k] = (low + high) / 2;
        block->reach[k] = (high - low) / 2;
        if (low != 0 || high != 0 || k < 2)
            block->parts[block->part_count++] = (uint8_t)k;
    }
    const size_t column_bytes = bale_block_column_bytes(block, precision);
    block->memory = calloc((size_t)block->part_count, column_bytes);
    if (!block->memory)
        return bale_out_of_memory();
    for (int k = 0; k < block->part_count; k++) {
        block->columns[k] = (char *)block->memory + (size_t)k * column_bytes;
        for (size_t i = 0; i < count; i++)
            bale_real_set(block->columns[k], precision, i, points[i][block->parts[k]]);
    }
    return BALE_OK;
}

static bale_status build_block(bale_point_block *block, bale_walk *walk, uint32_t node, bale_precision precision)
{
    const bale_subtree_summary *summary = &walk->graph->nodes[node].summary;
    const size_t count = summary->segments + summary->lines;
    *block = (bale_point_block){.segments = (uint32_t)summary->segments,
                                .lines = (uint32_t)summary->lines,
                                .starts = calloc(summary->lines, sizeof(int32_t)),
                                .depths = calloc(summary->lines, sizeof(int32_t)),
                                .details = calloc(summary->lines, sizeof(bale_block_line)),
                                .widths = calloc(count, sizeof(bale_change)),
                                .entry_lines = calloc(summary->lines, sizeof(uint32_t))};
    local_point *points = calloc(count, sizeof *points);
    bale_status status = BALE_OK;
    if (points && block->starts && block->depths && block->details && block->widths && block->entry_lines) {
        bale_walk_start(walk, &node, &bale_empty_summary, 0, UINT64_MAX);
        trace(block, walk, points);
        status = make_columns(block, (const local_point *)points, precision);
    } else {
        status = bale_out_of_memory();
    }
    free(points);
    return status;
}

bale_status bale_blocks_build(bale_graph *graph, bale_precision precision, bale_point_block **blocks, size_t *count)
{
    size_t wanted = 0;
    bool *reached = calloc(graph->node_count, sizeof *reached);
    if (!reached)
        return bale_out_of_memory();
    for (uint64_t most = BALE_LARGEST_BLOCK; mark_blocks(graph, most, reached, &wanted) > SEGMENT_BUDGET && most > 1;)
        most /= 2;
    graph->largest_group = BALE_LARGEST_BLOCK;
    while (graph->largest_group > SMALL_GROUP && cost_of_groups(graph, reached) > VERTEX_BUDGET)
        graph->largest_group /= 2;
    free(reached);
    *blocks = calloc(wanted + 1, sizeof **blocks);
    if (!*blocks)
        return bale_out_of_memory();
    *count = wanted;
    bale_walk walk;
    bale_status status = bale_walk_prepare(&walk, graph, BALE_WALK_SEGMENTS);
    for (uint32_t node = 0; node < graph->node_count && status == BALE_OK; node++)
        if (graph->nodes[node].block)
            status = build_block(*blocks + graph->nodes[node].block - 1, &walk, node, precision);
    bale_walk_free(&walk);
    return status;
}

void bale_blocks_free(bale_point_block *blocks, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        free(blocks[i].starts);
        free(blocks[i].depths);
        free(blocks[i].details);
        free(blocks[i].widths);
        free(blocks[i].entry_lines);
        free(blocks[i].memory);
    }
    free(blocks);
}

uint32_t bale_block_line_of(const bale_point_block *block, uint32_t segment)
{
    uint32_t low = segment + 1 == block->segments ? block->lines - 1 : 0;
    for (uint32_t high = segment ? block->lines : 1; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        *((uint32_t)block->starts[middle] - middle <= segment ? &low : &high) = middle;
    }
    return low;
}
