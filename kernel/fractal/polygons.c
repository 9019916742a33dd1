/* Finds the polygons. Those of a small node are traced once in its own frame, and then placed as a group. Any other may
 * gather its vertices from several rules, across brackets, and around other polygons, and is traced where it stands. */
#include "fractal/fractal.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    bale_polygon polygon;
    bale_change color;
} outline;

typedef struct {
    outline *outlines;
    bale_triple *vertices;
    size_t count, vertex_count;
} outlines;

typedef struct {
    const bale_fractal *fractal;
    bale_polygon_taker *take;
    void *context;
    outlines open;
    outlines *groups; /* by node, once it has been met */
    bale_walk tracer;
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

/* *closed is NULL unless the command closes one. Its vertices last until the next call. */
static bale_status obey(outlines *open, const bale_subtree *command, const bale_walk_frame *at, outline **closed)
{
    *closed = NULL;
    if (command->role == BALE_OPENS_POLYGON) {
        const bale_polygon polygon = {open->vertex_count, 0, at->state.segments, at->state.color.offset,
                                      (int32_t)at->depth};
        BALE_APPEND(open->outlines, open->count, ((outline){polygon, at->state.color}));
    } else if (open->count > 0 && command->role == BALE_MARKS_VERTEX) {
        const bale_placement after = bale_place(&at->state.placement, &command->effect.placement);
        bale_triple vertex;
        bale_world_point(&after, vertex.part);
        BALE_APPEND(open->vertices, open->vertex_count, vertex);
    } else if (open->count > 0) {
        *closed = &open->outlines[--open->count];
        (*closed)->polygon.vertex_count = open->vertex_count - (*closed)->polygon.first_vertex;
        open->vertex_count = (*closed)->polygon.first_vertex;
    }
    return BALE_OK;
}

static bale_status trace_group(finder *f, uint32_t node, outlines *group)
{
    bale_walk_start(&f->tracer, &node, &bale_no_effect, 0, UINT64_MAX);
    for (const bale_subtree *command; (command = bale_walk_next(&f->tracer));) {
        outline *closed = NULL;
        BALE_TRY(obey(&f->open, command, f->tracer.top, &closed));
        if (!closed)
            continue;
        const size_t first = closed->polygon.first_vertex;
        closed->polygon.first_vertex = group->vertex_count;
        BALE_APPEND(group->outlines, group->count, *closed);
        for (size_t i = 0; i < closed->polygon.vertex_count; i++)
            BALE_APPEND(group->vertices, group->vertex_count, f->open.vertices[first + i]);
    }
    return BALE_OK;
}

static bale_status place_group(finder *f, const bale_subtree *node, const bale_walk_frame *at)
{
    const uint32_t index = (uint32_t)(node - f->fractal->graph.nodes);
    outlines *group = &f->groups[index];
    if (group->count == 0)
        BALE_TRY(trace_group(f, index, group));
    bale_triple placed[BALE_LARGEST_GROUP];
    const double *axes = at->state.placement.of;
    for (size_t i = 0; i < group->vertex_count; i++) {
        const double *local = group->vertices[i].part;
        for (int j = 0; j < 3; j++)
            placed[i].part[j] =
                local[0] * axes[j] + local[1] * axes[3 + j] + local[2] * axes[6 + j] + axes[BALE_OFFSET + j];
    }
    for (size_t i = 0; i < group->count; i++) {
        bale_polygon polygon = group->outlines[i].polygon;
        polygon.segments_before += at->state.segments;
        polygon.depth += (int32_t)at->depth;
        polygon.color = bale_change_after(at->state.color, group->outlines[i].color).offset;
        BALE_TRY(offer(f, &polygon, placed));
    }
    return BALE_OK;
}

static bale_status find_all(finder *f, bale_walk *walk)
{
    BALE_TRY(bale_walk_prepare(walk, &f->fractal->graph, BALE_WALK_POLYGON_GROUPS));
    BALE_TRY(bale_walk_prepare(&f->tracer, &f->fractal->graph, BALE_WALK_POLYGONS));
    bale_walk_window(f->fractal, walk, f->fractal->plan.first_segment, UINT64_MAX);
    for (const bale_subtree *node; (node = bale_walk_next(walk));) {
        if (f->open.count == 0 && is_past_range(f->fractal, walk->top->state.segments))
            break;
        outline *closed = NULL;
        BALE_TRY(node->item_count ? place_group(f, node, walk->top) : obey(&f->open, node, walk->top, &closed));
        if (closed)
            BALE_TRY(offer(f, &closed->polygon, f->open.vertices));
    }
    return BALE_OK;
}

static void free_outlines(outlines *o)
{
    free(o->outlines);
    free(o->vertices);
}

bale_status bale_each_polygon(const bale_fractal *fractal, bale_polygon_taker *take, void *context)
{
    finder f = {.fractal = fractal, .take = take, .context = context};
    if (fractal->plan.backend == BALE_BACKEND_REFERENCE) {
        for (size_t i = 0; i < fractal->picture.polygon_count; i++)
            BALE_TRY(offer(&f, &fractal->picture.polygons[i], fractal->picture.vertices));
        return BALE_OK;
    }
    bale_walk walk = {0};
    f.groups = calloc(fractal->graph.node_count, sizeof *f.groups);
    const bale_status status = f.groups ? find_all(&f, &walk) : bale_out_of_memory();
    for (uint32_t i = 0; f.groups && i < fractal->graph.node_count; i++)
        free_outlines(&f.groups[i]);
    free(f.groups);
    free_outlines(&f.open);
    bale_walk_free(&f.tracer);
    bale_walk_free(&walk);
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
