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
