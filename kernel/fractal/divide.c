/* Divides a fractal into parts. A run in N shards of P parts is divided into N P, and each shard takes the next P. */
#include "fractal/polygons.h"

#include "base/memory.h"

#include <stdlib.h>

bale_status bale_prepare_locating(const bale_fractal *fractal, bale_walk *walk)
{
    *walk = (bale_walk){0};
    return fractal->graph.nodes ? bale_walk_prepare(walk, &fractal->graph, BALE_WALK_BLOCKS) : BALE_OK;
}

bale_location bale_locate(const bale_fractal *fractal, bale_walk *walk, uint64_t segment)
{
    if (!fractal->graph.nodes)
        return (bale_location){(uint64_t)fractal->picture.segments[segment].line,
                               fractal->picture.segments[segment].starts_line};
    bale_walk_window(fractal, walk, segment, segment + 1);
    const bale_subtree *node = bale_walk_next(walk);
    while (walk->top->state.segments + node->effect.segments <= segment)
        node = bale_walk_next(walk);
    const bale_effect *state = &walk->top->state;
    const bale_point_block *block = bale_block_of(fractal, node);
    const bool joins = bale_joins(state, &node->effect);
    const uint32_t within = (uint32_t)(segment - state->segments);
    const uint32_t line = bale_block_line_of(block, within);
    return (bale_location){state->lines - joins + line,
                           (uint32_t)block->starts[line] - line == within && !(within == 0 && joins)};
}

static void find_lines(const bale_fractal *fractal, bale_walk *walk, bale_share share, bale_part *part)
{
    part->first_segment = fractal->plan.first_segment + bale_share_start(fractal->plan.segments, share);
    part->segments = bale_share_size(fractal->plan.segments, share);
    if (part->segments == 0)
        return;
    const bale_location first = bale_locate(fractal, walk, part->first_segment);
    part->first_line = first.line;
    part->cut = !first.starts_line;
    part->lines = bale_locate(fractal, walk, part->first_segment + part->segments - 1).line + 1 - first.line;
}

bale_status bale_count_lines(const bale_fractal *fractal, uint64_t *lines)
{
    bale_walk walk;
    bale_part whole = {0};
    const bale_status status = bale_prepare_locating(fractal, &walk);
    if (status == BALE_OK)
        find_lines(fractal, &walk, bale_sole_share, &whole);
    bale_walk_free(&walk);
    *lines = whole.lines;
    return status;
}

static bale_status find_polygons(const bale_fractal *fractal, bale_polygon_finder *finder, bale_share share,
                                 bale_part *part)
{
    part->first_polygon = bale_share_start(fractal->plan.polygons, share);
    part->polygons = bale_share_size(fractal->plan.polygons, share);
    uint64_t end = 0;
    BALE_TRY(bale_vertices_before(finder, part->first_polygon, &part->first_vertex));
    BALE_TRY(bale_vertices_before(finder, part->first_polygon + part->polygons, &end));
    part->polygon_points = end - part->first_vertex;
    return BALE_OK;
}

/* `share` is that of the first part. */
static bale_status divide_evenly(const bale_fractal *fractal, bale_share share, bale_part *parts, size_t count)
{
    bale_walk walk;
    bale_polygon_finder finder = {.fractal = fractal};
    bale_status status = bale_prepare_locating(fractal, &walk);
    for (bale_part *part = parts; part < parts + count && status == BALE_OK; part++, share.index++) {
        find_lines(fractal, &walk, share, part);
        status = find_polygons(fractal, &finder, share, part);
    }
    bale_polygon_finder_free(&finder);
    bale_walk_free(&walk);
    return status;
}

static uint64_t points_of(const bale_counts *counts) { return counts->segments + counts->lines + counts->vertices; }

/* Finds the first `count` of `all` parts. Each gets whole stretches. */
static void divide_stretches(const bale_trunk *trunk, size_t all, bale_part *parts, size_t count)
{
    const double share = (double)points_of(&trunk->counts) / (double)all;
    const bale_stretch *end = trunk->stretches + trunk->count;
    const bale_stretch *next = trunk->stretches;
    for (size_t i = 0; i < count; i++) {
        bale_part *part = &parts[i];
        const bale_counts first = next < end ? next->before : trunk->counts;
        *part = (bale_part){.first_segment = first.segments, .first_stretch = (size_t)(next - trunk->stretches)};
        for (const bale_stretch *own = next; next < end; next++) {
            const double middle = (double)points_of(&next->before) + (double)points_of(&next->notes->tally.counts) / 2;
            if (next > own && i + 1 < all && middle >= share * (double)(i + 1))
                break;
            part->cut |= next->joins && next->before.segments == first.segments;
        }
        const bale_counts last = next < end ? next->before : trunk->counts;
        part->end_stretch = (size_t)(next - trunk->stretches);
        part->segments = last.segments - first.segments;
        part->first_line = first.lines - part->cut;
        part->lines = last.lines - part->first_line;
        part->polygons = last.polygons - first.polygons;
        part->polygon_points = last.vertices - first.vertices;
    }
}

bale_status bale_fractal_divide(const bale_fractal *fractal, bale_share shard, size_t count, bool finds_parents,
                                bale_division *division)
{
    *division = (bale_division){0};
    if (fractal->plan.is_estimate)
        return bale_fail(BALE_EUNSUPPORTED, "the fractal has only been estimated");
    const size_t earlier = finds_parents || bale_has_trunk(fractal) ? shard.index * count : 0;
    bale_part *parts = calloc(earlier + count, sizeof *parts);
    if (!parts)
        return bale_out_of_memory();
    *division = (bale_division){parts + earlier, count, earlier, 0, 0};
    if (bale_has_trunk(fractal))
        divide_stretches(&fractal->trunk, shard.count * count, parts, earlier + count);
    else
        BALE_TRY(divide_evenly(fractal, (bale_share){shard.index * count - earlier, shard.count * count}, parts,
                               earlier + count));
    bale_division_number(division);
    return BALE_OK;
}
