/* Divides a fractal into parts. */
#include "fractal/fractal.h"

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

bale_status bale_divide_lines(const bale_fractal *fractal, const bale_division *division)
{
    bale_walk walk;
    const bale_status status = bale_prepare_locating(fractal, &walk);
    uint64_t next = fractal->plan.first_segment;
    for (size_t i = 0; i < division->count && status == BALE_OK; i++) {
        bale_part *part = &division->parts[i];
        part->first_segment = next;
        part->segments = bale_share_of(fractal->plan.segments, division->count, i);
        next += part->segments;
        if (part->segments == 0)
            continue;
        const bale_location first = bale_locate(fractal, &walk, part->first_segment);
        part->first_line = first.line;
        part->cut = !first.starts_line;
        part->lines = bale_locate(fractal, &walk, next - 1).line + 1 - first.line;
    }
    bale_walk_free(&walk);
    return status;
}

typedef struct {
    bale_part *part;
    uint64_t seen; /* in that part */
} polygon_tally;

static bale_status count_polygon(void *context, const bale_polygon *polygon, const bale_triple *unused)
{
    (void)unused;
    polygon_tally *tally = context;
    if (tally->seen == tally->part->polygons)
        *tally = (polygon_tally){tally->part + 1, 0};
    tally->seen++;
    tally->part->polygon_points += polygon->vertex_count;
    return BALE_OK;
}

static bale_status divide_evenly(const bale_fractal *fractal, const bale_division *division)
{
    BALE_TRY(bale_divide_lines(fractal, division));
    for (size_t i = 0; i < division->count; i++)
        division->parts[i].polygons = bale_share_of(fractal->plan.polygons, division->count, i);
    if (division->count > 1)
        return bale_each_polygon(fractal, count_polygon, &(polygon_tally){division->parts, 0});
    division->parts->polygon_points = fractal->polygon_points;
    return BALE_OK;
}

bale_status bale_fractal_divide(const bale_fractal *fractal, size_t count, bale_division *division)
{
    *division = (bale_division){.parts = calloc(count, sizeof(bale_part)), .count = count};
    if (!division->parts)
        return bale_out_of_memory();
    if (fractal->plan.is_estimate)
        return bale_refuse_estimate();
    if (bale_has_trunk(fractal))
        bale_divide_stretches(&fractal->trunk, division);
    else
        BALE_TRY(divide_evenly(fractal, division));
    for (bale_part *part = division->parts; part < division->parts + count; part++) {
        part->first_point = division->points;
        part->first_cell = division->cells;
        division->points += part->segments + part->lines + part->polygon_points;
        division->cells += part->lines + part->polygons;
    }
    return BALE_OK;
}
