/* The polygons of a small node are traced once in its own frame, and then placed as a group, just as a block is. Any
 * other polygon may gather its vertices from several rules, across brackets and around other polygons, and is traced
 * where it stands. */
#include "lsystem/instancing/instancing.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_polygon polygon;
    bale_change color;
} outline;

typedef struct {
    outline *outlines;
    bale_triple *vertices;
    size_t count, vertex_count;
} outline_list;

/* A node's polygons, with their vertices as the columns of a block, and their starts and depths as its lines'. */
typedef struct {
    outline_list traced;
    bale_point_block block;
} polygon_group;

struct bale_polygon_finder {
    const bale_fractal *fractal;
    outline_list open;
    polygon_group *groups; /* by node, once it has been met */
    bale_walk walk, tracer;
    /* During a search. */
    bale_piece_writer *writer;
    uint64_t first, end, seen, vertices_passed;
};

/* Counts a polygon if it is in the range, and returns whether it is wanted. */
static bool is_wanted(bale_polygon_finder *f, const bale_polygon *polygon)
{
    if (!bale_is_in_range(f->fractal, polygon))
        return false;
    const uint64_t number = f->seen++;
    f->vertices_passed += number < f->first ? polygon->vertex_count : 0;
    return number >= f->first && number < f->end;
}

/* *closed is NULL unless the command closes one. Its vertices last until the next call. */
static bale_status execute(outline_list *open, const bale_graph_node *command, const bale_walk_frame *at,
                           outline **closed)
{
    *closed = NULL;
    if (command->role == BALE_OPENS_POLYGON) {
        const bale_polygon polygon = {open->vertex_count, 0, at->state.segments, .color = at->state.color.value,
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

static bale_status trace_group(bale_polygon_finder *f, uint32_t node, outline_list *group)
{
    bale_walk_start(&f->tracer, &node, &bale_empty_summary, 0, UINT64_MAX);
    for (const bale_graph_node *command; (command = bale_walk_next(&f->tracer));) {
        outline *closed = NULL;
        BALE_TRY(execute(&f->open, command, f->tracer.top, &closed));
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

static bale_status make_block(polygon_group *group, bale_precision precision)
{
    const outline_list *traced = &group->traced;
    bale_point_block *block = &group->block;
    const size_t column_bytes =
        (traced->vertex_count * bale_real_size(precision) / BALE_CACHE_LINE + 2) * BALE_CACHE_LINE;
    char *memory = bale_allocate_zeros(3 * column_bytes + (2 * traced->count + 1) * sizeof(int32_t), 1);
    if (!memory)
        return bale_out_of_memory();
    *block = (bale_point_block){.part_count = 3, .parts = {0, 1, 2}, .memory = memory};
    for (size_t k = 0; k < 3; k++) {
        block->columns[k] = memory + k * column_bytes;
        for (size_t i = 0; i < traced->vertex_count; i++)
            bale_real_set(block->columns[k], precision, i, traced->vertices[i].part[k]);
    }
    block->depths = (int32_t *)(void *)(memory + 3 * column_bytes);
    block->starts = block->depths + traced->count;
    for (size_t i = 0; i < traced->count; i++) {
        block->starts[i + 1] = block->starts[i] + (int32_t)traced->outlines[i].polygon.vertex_count;
        block->depths[i] = traced->outlines[i].polygon.depth;
    }
    return BALE_OK;
}

/* Polygons [first, end) of a group. */
static bale_status put_polygons(const bale_polygon_finder *f, const polygon_group *group, const bale_walk_frame *at,
                                size_t first, size_t end)
{
    const bale_block_kernels *kernels = bale_instances_of(f->fractal)->kernels;
    const size_t real_size = bale_real_size(f->fractal->plan.precision);
    const bale_point_block *block = &group->block;
    const size_t count = end - first;
    const size_t vertices = (size_t)(block->starts[end] - block->starts[first]);
    bale_piece *piece = &f->writer->piece;
    if (piece->cell_count + count > f->writer->capacity || piece->point_count + vertices > 2 * f->writer->capacity)
        BALE_TRY(bale_writer_finish(f->writer));
    const bale_drawing *arrays = &piece->arrays;
    const outline *outlines = group->traced.outlines + first;
    bale_instance_transform transform;
    bale_set_transform(&transform, &at->state);
    if (vertices > 0)
        kernels->place(block, &transform, (size_t)block->starts[first], vertices,
                       (char *)arrays->points + 3 * piece->point_count * real_size, false);
    if (arrays->radius)
        memset((char *)arrays->radius + piece->point_count * real_size, 0, vertices * real_size);
    for (size_t i = 0, row = piece->point_count; arrays->index && i < count; i++)
        for (size_t k = 0; k < outlines[i].polygon.vertex_count; k++)
            arrays->index[row++] = (int64_t)(at->state.segments + outlines[i].polygon.segments_before);
    if (arrays->starts)
        kernels->shift_starts(arrays->starts + piece->cell_count, block->starts + first, count,
                              (int64_t)(piece->first_point + piece->point_count) - block->starts[first]);
    if (arrays->depth)
        kernels->shift_depths(arrays->depth + piece->cell_count, block->depths + first, count, (int32_t)at->depth);
    for (size_t i = 0; arrays->color && i < count; i++)
        arrays->color[piece->cell_count + i] =
            bale_color_of(bale_change_after(at->state.color, outlines[i].color).value);
    if (arrays->parent)
        memset(arrays->parent + piece->cell_count, UINT8_MAX, count * sizeof *arrays->parent);
    piece->point_count += vertices;
    piece->cell_count += count;
    return BALE_OK;
}

static bale_status place_group(bale_polygon_finder *f, const bale_graph_node *node, const bale_walk_frame *at)
{
    const uint32_t index = (uint32_t)(node - bale_instances_of(f->fractal)->graph.nodes);
    polygon_group *group = &f->groups[index];
    if (!group->block.memory) {
        BALE_TRY(trace_group(f, index, &group->traced));
        BALE_TRY(make_block(group, f->fractal->plan.precision));
    }
    const size_t count = group->traced.count;
    if (f->seen >= f->first && f->seen + count <= f->end && at->state.segments >= f->fractal->plan.first_segment &&
        !bale_is_past_range(f->fractal, at->state.segments + node->summary.segments)) {
        f->seen += count;
        return put_polygons(f, group, at, 0, count);
    }
    for (size_t i = 0; i < count; i++) {
        bale_polygon polygon = group->traced.outlines[i].polygon;
        polygon.segments_before += at->state.segments;
        BALE_TRY(is_wanted(f, &polygon) ? put_polygons(f, group, at, i, i + 1) : BALE_OK);
    }
    return BALE_OK;
}

static void start_walk(const bale_fractal *fractal, bale_walk *walk)
{
    bale_walk_window(fractal, walk, fractal->plan.first_segment,
                     bale_is_past_range(fractal, UINT64_MAX) ? bale_end_segment(fractal) : UINT64_MAX);
}

/* It gets to the first that is wanted in one descent. */
bale_status bale_find_polygons(bale_polygon_finder *f, bale_piece_writer *writer, uint64_t first, uint64_t end,
                               uint64_t *vertices_before)
{
    f->writer = writer;
    f->first = first;
    f->end = end;
    f->seen = f->vertices_passed = 0;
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
        BALE_TRY(node->item_count ? place_group(f, node, walk->top) : execute(&f->open, node, walk->top, &closed));
        if (closed && is_wanted(f, &closed->polygon))
            BALE_TRY(bale_writer_add_polygon(
                writer, &closed->polygon, f->open.vertices ? f->open.vertices + closed->polygon.first_vertex : NULL));
    }
    *vertices_before = f->vertices_passed;
    return BALE_OK;
}

static void free_outlines(outline_list *o)
{
    free(o->outlines);
    free(o->vertices);
}

void bale_polygon_finder_free(bale_polygon_finder *finder)
{
    if (!finder)
        return;
    for (uint32_t i = 0; finder->groups && i < bale_instances_of(finder->fractal)->graph.node_count; i++) {
        free_outlines(&finder->groups[i].traced);
        free(finder->groups[i].block.memory);
    }
    free(finder->groups);
    free_outlines(&finder->open);
    bale_walk_free(&finder->tracer);
    bale_walk_free(&finder->walk);
    free(finder);
}

bale_status bale_polygon_finder_create(const bale_fractal *fractal, bale_polygon_finder **finder)
{
    bale_polygon_finder *f = *finder = calloc(1, sizeof *f);
    if (!f)
        return bale_out_of_memory();
    f->fractal = fractal;
    const bale_graph *graph = &bale_instances_of(f->fractal)->graph;
    BALE_TRY(bale_walk_prepare(&f->walk, graph, BALE_WALK_POLYGON_GROUPS));
    BALE_TRY(bale_walk_prepare(&f->tracer, graph, BALE_WALK_POLYGONS));
    f->groups = calloc(graph->node_count, sizeof *f->groups);
    return f->groups ? BALE_OK : bale_out_of_memory();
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
