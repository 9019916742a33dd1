/* Finds the polygons, a vertex at a time. One may gather its vertices from several rules, across brackets, and around
 * other polygons, so they are not drawn from blocks. */
#include "fractal/fractal.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    const bale_fractal *fractal;
    bale_polygon_taker *take;
    void *context;
    bale_polygon *open;
    bale_triple *vertices; /* of the open ones */
    size_t open_count, vertex_count;
} finder;

/* Those after the last segment go with it. */
static bool is_past_range(const bale_fractal *fractal, uint64_t segments_before)
{
    const bool has_last = bale_end_segment(fractal) == fractal->plan.all_segments &&
                          (fractal->plan.segments > 0 || fractal->plan.all_segments == 0);
    return segments_before >= bale_end_segment(fractal) && !has_last;
}

static bale_status offer(const finder *f, const bale_polygon *polygon, const bale_triple *vertices)
{
    if (polygon->segments_before < f->fractal->plan.first_segment ||
        is_past_range(f->fractal, polygon->segments_before))
        return BALE_OK;
    return f->take(f->context, polygon, vertices ? vertices + polygon->first_vertex : NULL);
}

static bale_status obey(finder *f, const bale_subtree *command, const bale_walk_frame *at)
{
    if (command->role == BALE_OPENS_POLYGON) {
        BALE_APPEND(
            f->open, f->open_count,
            ((bale_polygon){f->vertex_count, 0, at->state.segments, at->state.color.offset, (int32_t)at->depth}));
    } else if (f->open_count > 0 && command->role == BALE_MARKS_VERTEX) {
        const bale_placement after = bale_place(&at->state.placement, &command->effect.placement);
        bale_triple vertex;
        bale_world_point(&after, vertex.part);
        BALE_APPEND(f->vertices, f->vertex_count, vertex);
    } else if (f->open_count > 0) {
        bale_polygon *polygon = &f->open[--f->open_count];
        polygon->vertex_count = f->vertex_count - polygon->first_vertex;
        f->vertex_count = polygon->first_vertex;
        return offer(f, polygon, f->vertices);
    }
    return BALE_OK;
}

bale_status bale_each_polygon(const bale_fractal *fractal, bale_polygon_taker *take, void *context)
{
    finder f = {.fractal = fractal, .take = take, .context = context};
    if (fractal->plan.backend == BALE_BACKEND_REFERENCE) {
        for (size_t i = 0; i < fractal->picture.polygon_count; i++)
            BALE_TRY(offer(&f, &fractal->picture.polygons[i], fractal->picture.vertices));
        return BALE_OK;
    }
    bale_walk walk;
    bale_status status = bale_walk_prepare(&walk, &fractal->graph, BALE_WALK_POLYGONS);
    if (status == BALE_OK)
        bale_walk_window(fractal, &walk, fractal->plan.first_segment, UINT64_MAX);
    for (const bale_subtree *command; status == BALE_OK && (command = bale_walk_next(&walk));) {
        if (f.open_count == 0 && is_past_range(fractal, walk.top->state.segments))
            break;
        status = obey(&f, command, walk.top);
    }
    bale_walk_free(&walk);
    free(f.open);
    free(f.vertices);
    return status;
}

bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices)
{
    *polygons = *vertices = 0;
    size_t open = 0;
    size_t open_past_range = 0; /* these lie within the others */
    bale_walk walk;
    const bale_status status = bale_walk_prepare(&walk, &fractal->graph, BALE_WALK_POLYGON_COUNTS);
    if (status == BALE_OK)
        bale_walk_window(fractal, &walk, fractal->plan.first_segment,
                         is_past_range(fractal, UINT64_MAX) ? bale_end_segment(fractal) : UINT64_MAX);
    for (const bale_subtree *node; status == BALE_OK && (node = bale_walk_next(&walk));) {
        const bool past = is_past_range(fractal, walk.top->state.segments);
        if (past && open == 0)
            break;
        size_t *innermost = past && (open_past_range || node->role == BALE_OPENS_POLYGON) ? &open_past_range : &open;
        *polygons = bale_saturated_sum(*polygons, past ? 0 : node->polygons);
        if (node->polygons || (open && !open_past_range))
            *vertices = bale_saturated_sum(*vertices, node->vertices);
        *innermost += node->role == BALE_OPENS_POLYGON;
        *innermost -= node->role == BALE_CLOSES_POLYGON && *innermost;
    }
    bale_walk_free(&walk);
    return status;
}
