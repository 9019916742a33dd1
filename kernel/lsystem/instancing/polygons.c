/* Finds the polygons. Those of a small node are traced once in its own frame, and then placed as a group. Any other may
 * gather its vertices from several rules, across brackets, and around other polygons, and is traced where it stands. */
#include "lsystem/instancing/instancing.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct bale_outline {
    bale_polygon polygon;
    bale_change color;
} outline;

/* A node's polygons, with their vertices as the f64 columns of a block. */
typedef struct bale_polygon_group {
    bale_outlines traced;
    bale_point_block block;
} polygon_group;

static bale_status offer(bale_polygon_finder *f, const bale_polygon *polygon, const bale_triple *vertices)
{
    if (!bale_is_in_range(f->fractal, polygon))
        return BALE_OK;
    const uint64_t number = f->seen++;
    f->vertices_passed += number < f->first ? polygon->vertex_count : 0;
    if (number < f->first || number >= f->end)
        return BALE_OK;
    return bale_writer_add_polygon(f->writer, polygon, vertices ? vertices + polygon->first_vertex : NULL);
}

/* *closed is NULL unless the command closes one. Its vertices last until the next call. */
static bale_status obey(bale_outlines *open, const bale_graph_node *command, const bale_walk_frame *at,
                        outline **closed)
{
    *closed = NULL;
    if (command->role == BALE_OPENS_POLYGON) {
        const bale_polygon polygon = {open->vertex_count, 0, at->state.segments, at->state.color.value,
                                      (int32_t)at->depth};
        BALE_APPEND(open->outlines, open->count, ((outline){polygon, at->state.color}));
    } else if (open->count > 0 && command->role == BALE_MARKS_VERTEX) {
        const bale_placement after = bale_place(&at->state.placement, &command->summary.placement);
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

static bale_status trace_group(bale_polygon_finder *f, uint32_t node, bale_outlines *group)
{
    bale_walk_start(&f->tracer, &node, &bale_empty_summary, 0, UINT64_MAX);
    for (const bale_graph_node *command; (command = bale_walk_next(&f->tracer));) {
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

static bale_status make_columns(polygon_group *group)
{
    const size_t stride = group->traced.vertex_count + BALE_WIDEST_VECTOR / sizeof(double);
    double *columns = calloc(stride, 3 * sizeof(double));
    if (!columns)
        return bale_out_of_memory();
    group->block = (bale_point_block){.part_count = 3, .parts = {0, 1, 2}, .memory = columns};
    for (size_t k = 0; k < 3; k++, columns += stride) {
        group->block.columns[k] = columns;
        for (size_t i = 0; i < group->traced.vertex_count; i++)
            columns[i] = group->traced.vertices[i].part[k];
    }
    return BALE_OK;
}

static bale_status place_group(bale_polygon_finder *f, const bale_graph_node *node, const bale_walk_frame *at)
{
    const uint32_t index = (uint32_t)(node - bale_instances_of(f->fractal)->graph.nodes);
    const bale_outlines *group = &f->groups[index].traced;
    if (group->count == 0) {
        BALE_TRY(trace_group(f, index, &f->groups[index].traced));
        BALE_TRY(make_columns(&f->groups[index]));
    }
    bale_instance_transform transform;
    bale_triple placed[BALE_LARGEST_GROUP];
    bale_set_transform(&transform, &at->state);
    bale_block_kernels_for(f->fractal->plan.backend, BALE_F64)
        ->place(&f->groups[index].block, &transform, 0, group->vertex_count, placed, false);
    for (size_t i = 0; i < group->count; i++) {
        bale_polygon polygon = group->outlines[i].polygon;
        polygon.segments_before += at->state.segments;
        polygon.depth += (int32_t)at->depth;
        polygon.color = bale_change_after(at->state.color, group->outlines[i].color).value;
        BALE_TRY(offer(f, &polygon, placed));
    }
    return BALE_OK;
}

static void start_walk(const bale_fractal *fractal, bale_walk *walk)
{
    bale_walk_window(fractal, walk, fractal->plan.first_segment,
                     bale_is_past_range(fractal, UINT64_MAX) ? bale_end_segment(fractal) : UINT64_MAX);
}

static bale_status search_graph(bale_polygon_finder *f)
{
    bale_walk *walk = &f->walk;
    start_walk(f->fractal, walk);
    f->open.count = f->open.vertex_count = 0;
    while (f->seen < f->end) {
        walk->polygons_to_pass = f->first - BALE_MIN(f->seen, f->first);
        const bale_graph_node *node = bale_walk_next(walk);
        outline *closed = NULL;
        if (!node)
            break;
        if (bale_walk_passes(walk, node)) {
            f->seen += node->polygons;
            f->vertices_passed += node->vertices;
            continue;
        }
        BALE_TRY(node->item_count ? place_group(f, node, walk->top) : obey(&f->open, node, walk->top, &closed));
        if (closed)
            BALE_TRY(offer(f, &closed->polygon, f->open.vertices));
    }
    return BALE_OK;
}

static void free_outlines(bale_outlines *o)
{
    free(o->outlines);
    free(o->vertices);
}

void bale_polygon_finder_free(bale_polygon_finder *finder)
{
    for (uint32_t i = 0; finder->groups && i < bale_instances_of(finder->fractal)->graph.node_count; i++) {
        free_outlines(&finder->groups[i].traced);
        free(finder->groups[i].block.memory);
    }
    free(finder->groups);
    free_outlines(&finder->open);
    bale_walk_free(&finder->tracer);
    bale_walk_free(&finder->walk);
}

static bale_status prepare(bale_polygon_finder *f)
{
    const bale_graph *graph = &bale_instances_of(f->fractal)->graph;
    BALE_TRY(bale_walk_prepare(&f->walk, graph, BALE_WALK_POLYGON_GROUPS));
    BALE_TRY(bale_walk_prepare(&f->tracer, graph, BALE_WALK_POLYGONS));
    f->groups = calloc(graph->node_count, sizeof *f->groups);
    return f->groups ? BALE_OK : bale_out_of_memory();
}

bale_status bale_place_polygons(bale_polygon_finder *finder, bale_piece_writer *writer, uint64_t first, uint64_t end,
                                uint64_t *vertices_before)
{
    finder->writer = writer;
    finder->first = first;
    finder->end = end;
    finder->seen = finder->vertices_passed = 0;
    BALE_TRY(finder->groups ? BALE_OK : prepare(finder));
    BALE_TRY(search_graph(finder));
    *vertices_before = finder->vertices_passed;
    return BALE_OK;
}

bale_status bale_count_polygons(const bale_fractal *fractal, uint64_t *polygons, uint64_t *vertices)
{
    *polygons = *vertices = 0;
    size_t open = 0;
    size_t open_past_range = 0; /* these lie within the others */
    bale_walk walk;
    const bale_status status = bale_walk_prepare(&walk, &bale_instances_of(fractal)->graph, BALE_WALK_POLYGON_COUNTS);
    if (status == BALE_OK)
        start_walk(fractal, &walk);
    for (const bale_graph_node *node; status == BALE_OK && (node = bale_walk_next(&walk));) {
        const bool past = bale_is_past_range(fractal, walk.top->state.segments);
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
