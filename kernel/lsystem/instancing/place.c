/* The cursor of instancing, which places copies of blocks. A line that starts where another ends gets that very point,
 * from whichever block drew it. */
#include "lsystem/instancing/instancing.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    CACHED_POINTS = 1 << 21, /* an array of more is taken not to fit in any cache */
    MOST_COPIED = BALE_MEBIBYTE
};

typedef struct {
    bale_piece_writer *writer;
    bale_walk walk, seeker;
    const bale_fractal *fractal;
    bale_polygon_finder *finder; /* once it has been needed */
    bale_point_block *blocks; /* the fractal's, once they have been met; `memory` is NULL where the points are shared */
    size_t copied_bytes;
} placer_state;

static const bale_point_block *block_of(const bale_fractal *fractal, const bale_graph_node *node)
{
    return &bale_instances_of(fractal)->blocks[node->block - 1];
}

/* It leaves the seeker at the block that has the segment. */
static bale_location locate(void *cursor, uint64_t segment)
{
    placer_state *placer = cursor;
    const bale_fractal *fractal = placer->fractal;
    bale_walk *walk = &placer->seeker;
    bale_walk_window(fractal, walk, segment, segment + 1);
    const bale_graph_node *node = bale_walk_next(walk);
    while (walk->top->state.segments + node->summary.segments <= segment)
        node = bale_walk_next(walk);
    const bale_subtree_summary *state = &walk->top->state;
    const bale_point_block *block = block_of(fractal, node);
    const bool joins = bale_joins(state, &node->summary);
    const uint32_t within = (uint32_t)(segment - state->segments);
    const uint32_t line = bale_block_line_of(block, within);
    return (bale_location){state->lines - joins + line,
                           (uint32_t)block->starts[line] - line == within && !(within == 0 && joins)};
}

/* Segments [from, to) of a block, with the ranges of their points and of the lines that they start. */
typedef struct {
    const bale_point_block *block;
    const bale_walk_frame *at;
    bale_instance_transform transform;
    bool joins; /* the block's first line goes on with the one before */
    uint32_t from, to, first_point, end_point, first_line, end_line;
} copy;

static void place_one(const bale_fractal *fractal, const bale_point_block *block,
                      const bale_instance_transform *transform, size_t index, double point[3])
{
    union {
        float in_f32[3];
        double in_f64[3];
    } row;
    bale_instances_of(fractal)->kernels->place(block, transform, index, 1, &row, false);
    for (size_t k = 0; k < 3; k++)
        point[k] = fractal->plan.precision == BALE_F32 ? (double)row.in_f32[k] : row.in_f64[k];
}

/* The end of the segment that the turtle stands at. After a skip, it takes a second walk to find. */
static const double *joint_of(placer_state *placer)
{
    bale_walk_frame *at = placer->walk.top;
    if (at->joint_known)
        return at->joint;
    const bale_fractal *fractal = placer->writer->job->fractal;
    const uint64_t segment = at->state.joint_segment;
    locate(placer, segment);
    const bale_subtree_summary *state = &placer->seeker.top->state;
    const bale_point_block *block = block_of(fractal, placer->seeker.visited);
    bale_instance_transform transform;
    bale_set_transform(&transform, state);
    const uint32_t within = (uint32_t)(segment - state->segments);
    place_one(fractal, block, &transform, (size_t)within + bale_block_line_of(block, within) + 1, at->joint);
    at->joint_known = true;
    return at->joint;
}

static void put_radii(const copy *c, bale_precision precision, void *radii, size_t row)
{
    const bale_change width = c->at->state.width;
    for (uint32_t i = c->first_point; i < c->end_point; i++)
        bale_real_set(radii, precision, row++, bale_radius_of(bale_change_after(width, c->block->widths[i]).value));
}

/* Point i of line l comes after i - l segments. */
static void put_indices(const copy *c, int64_t *indices)
{
    uint32_t line = bale_block_line_of(c->block, c->from);
    for (uint32_t i = c->first_point; i < c->end_point; i++) {
        line += line + 1 < c->block->lines && (uint32_t)c->block->starts[line + 1] == i;
        *indices++ = (int64_t)(c->at->state.segments + i - line);
    }
}

static void put_joints(placer_state *placer, const copy *c)
{
    const bale_piece_writer *writer = placer->writer;
    const bale_precision precision = writer->job->fractal->plan.precision;
    const bale_drawing *arrays = &writer->piece.arrays;
    for (uint32_t i = 0; i < c->block->entry_line_count; i++) {
        const uint32_t line = c->block->entry_lines[i];
        const uint32_t point = (uint32_t)c->block->starts[line];
        if (point < c->first_point || point >= c->end_point)
            continue;
        const size_t row = writer->piece.point_count + point - c->first_point;
        const double *joint = joint_of(placer);
        for (size_t k = 0; k < 3; k++)
            bale_real_set(arrays->points, precision, 3 * row + k, joint[k]);
        if (arrays->radius && !c->at->state.branched && !c->block->details[line].starts_branch)
            bale_real_set(arrays->radius, precision, row, bale_radius_of(c->at->state.joint_width.value));
    }
}

/* Skipped if the block's box is clearly within the bounds already. */
static void widen_bounds(bale_piece_writer *writer, const copy *c, const void *rows)
{
    bool within = true;
    for (size_t j = 0; j < 3; j++) {
        double middle = c->transform.origin[j];
        double reach = 0;
        double size = fabs(middle);
        for (int i = 0; i < c->block->part_count; i++) {
            const size_t k = c->block->parts[i];
            middle += c->transform.axes[k][j] * c->block->middle[k];
            reach += fabs(c->transform.axes[k][j]) * c->block->reach[k];
            size += fabs(c->transform.axes[k][j] * c->block->middle[k]);
        }
        reach += 1e-5 * (reach + size);
        within &= middle - reach >= writer->bounds[2 * j] && middle + reach <= writer->bounds[2 * j + 1];
    }
    if (!within)
        writer->kernels->enclose(rows, c->end_point - c->first_point, writer->bounds);
}

static int64_t parent_of(const bale_piece_writer *writer, const copy *c, uint32_t line)
{
    const bale_subtree_summary *state = &c->at->state;
    const bale_block_line *detail = &c->block->details[line];
    const uint64_t first_line = state->lines - c->joins;
    if (line == c->first_line && (uint32_t)c->block->starts[line] < c->first_point) /* a part has cut it */
        return bale_cell_of(writer->job->division, state->segments + c->from - 1, first_line + line);
    if (detail->parent_segment >= 0)
        return bale_cell_of(writer->job->division, state->segments + (uint64_t)detail->parent_segment,
                            first_line + (uint64_t)detail->parent_line);
    if (detail->parent_segment == BALE_ENTRY_PARENT && state->joint == BALE_AT_SEGMENT)
        return bale_cell_of(writer->job->division, state->joint_segment, state->joint_line);
    return -1;
}

static void put_lines(bale_piece_writer *writer, const copy *c)
{
    const bale_block_kernels *kernels = bale_instances_of(writer->job->fractal)->kernels;
    const bale_piece *piece = &writer->piece;
    const bale_drawing *arrays = &piece->arrays;
    const size_t cell = piece->cell_count;
    const size_t count = c->end_line - c->first_line;
    const int64_t first_point = (int64_t)(piece->first_point + piece->point_count);
    if (arrays->starts) {
        kernels->shift_starts(arrays->starts + cell, c->block->starts + c->first_line, count,
                              first_point - c->first_point);
        arrays->starts[cell] = BALE_MAX(arrays->starts[cell], first_point); /* for a line that a part has cut */
    }
    if (arrays->depth)
        kernels->shift_depths(arrays->depth + cell, c->block->depths + c->first_line, count, (int32_t)c->at->depth);
    for (size_t i = 0; arrays->color && i < count; i++)
        arrays->color[cell + i] =
            bale_color_of(bale_change_after(c->at->state.color, c->block->details[c->first_line + i].color).value);
    for (uint32_t i = 0; arrays->parent && i < count; i++)
        arrays->parent[cell + i] = parent_of(writer, c, c->first_line + i);
}

/* Returns its rows, unless they have bypassed the cache. */
static void *put_copy(placer_state *placer, copy *c)
{
    bale_piece_writer *writer = placer->writer;
    const bale_fractal *fractal = writer->job->fractal;
    const bale_precision precision = fractal->plan.precision;
    bale_piece *piece = &writer->piece;
    const uint32_t line = bale_block_line_of(c->block, c->from);
    const bool cut = piece->cut && piece->segments == 0;
    const bool starts_line = cut || ((uint32_t)c->block->starts[line] - line == c->from && !(c->from == 0 && c->joins));
    c->first_line = line + !starts_line;
    c->end_line = bale_block_line_of(c->block, c->to - 1) + 1;
    c->first_point = c->from + c->first_line;
    c->end_point = c->to + c->end_line;

    void *rows = (char *)piece->arrays.points + piece->point_count * 3 * bale_real_size(precision);
    const bool streams =
        writer->job->arrays && fractal->plan.points > CACHED_POINTS && c->block->entry_line_count <= c->joins;
    bale_instances_of(fractal)->kernels->place(c->block, &c->transform, c->first_point, c->end_point - c->first_point,
                                               rows, streams && !cut);
    if (piece->arrays.radius)
        put_radii(c, precision, piece->arrays.radius, piece->point_count);
    if (piece->arrays.index)
        put_indices(c, piece->arrays.index + piece->point_count);
    if (c->at->state.joint == BALE_AT_SEGMENT)
        put_joints(placer, c);
    if (writer->job->finds_bounds)
        widen_bounds(writer, c, rows);
    if (c->end_line > c->first_line)
        put_lines(writer, c);
    piece->segments += c->to - c->from;
    piece->point_count += c->end_point - c->first_point;
    piece->cell_count += c->end_line - c->first_line;
    return streams ? NULL : rows;
}

/* Cores that read the same cache lines slow each other by a tenth, so each copies the points, up to a limit. */
static bale_status own_block(placer_state *placer, const bale_graph_node *node, const bale_point_block **block)
{
    const bale_fractal *fractal = placer->writer->job->fractal;
    bale_point_block *own = &placer->blocks[node->block - 1];
    *block = own;
    if (own->starts)
        return BALE_OK;
    *own = *block_of(fractal, node);
    own->memory = NULL;
    const size_t column_bytes = bale_block_column_bytes(own, fractal->plan.precision);
    const size_t bytes = (size_t)own->part_count * column_bytes;
    if ((placer->copied_bytes += bytes) > MOST_COPIED)
        return BALE_OK;
    if (!(own->memory = bale_allocate_aligned(bytes, 1)))
        return bale_out_of_memory();
    for (size_t k = 0; k < (size_t)own->part_count; k++)
        own->columns[k] = memcpy((char *)own->memory + k * column_bytes, own->columns[k], column_bytes);
    return BALE_OK;
}

static bale_status draw_segments(void *cursor, bale_piece_writer *writer, uint64_t first, uint64_t end)
{
    placer_state *placer = cursor;
    placer->writer = writer;
    const bale_fractal *fractal = writer->job->fractal;
    copy c = {0};
    bale_walk_window(fractal, &placer->walk, first, end);
    for (const bale_graph_node *node; (node = bale_walk_next(&placer->walk));) {
        bale_walk_frame *at = placer->walk.top;
        const uint64_t base = at->state.segments;
        BALE_TRY(own_block(placer, node, &c.block));
        c.at = at;
        c.joins = bale_joins(&at->state, &node->summary);
        bale_set_transform(&c.transform, &at->state);
        c.from = (uint32_t)BALE_MIN(BALE_MAX(first, base) - base, c.block->segments);
        c.to = (uint32_t)BALE_MIN(end - base, c.block->segments);
        if (writer->piece.segments + c.to - c.from > writer->capacity)
            BALE_TRY(bale_writer_flush(writer));
        const void *rows = c.from < c.to ? put_copy(placer, &c) : NULL;
        if (node->summary.joint != BALE_AT_SEGMENT)
            continue;
        const size_t joint = node->summary.joint_segment + node->summary.joint_line + 1;
        if (rows && joint >= c.first_point && joint < c.end_point)
            bale_read_point(rows, fractal->plan.precision, joint - c.first_point, at->joint);
        else
            place_one(fractal, c.block, &c.transform, joint, at->joint);
        at->joint_known = true;
    }
    bale_instances_of(fractal)->kernels->finish();
    return bale_writer_flush(writer);
}

static bale_status draw_polygons(void *cursor, bale_piece_writer *writer, uint64_t first, uint64_t end,
                                 uint64_t *vertices_before)
{
    placer_state *placer = cursor;
    BALE_TRY(placer->finder ? BALE_OK : bale_polygon_finder_create(placer->fractal, &placer->finder));
    return bale_find_polygons(placer->finder, writer, first, end, vertices_before);
}

static bale_status open_cursor(void *cursor, const bale_fractal *fractal)
{
    placer_state *placer = cursor;
    placer->fractal = fractal;
    const bale_instances *instances = bale_instances_of(fractal);
    placer->blocks = calloc(instances->block_count + 1, sizeof *placer->blocks);
    BALE_TRY(placer->blocks ? bale_walk_prepare(&placer->walk, &instances->graph, BALE_WALK_BLOCKS)
                            : bale_out_of_memory());
    return bale_walk_prepare(&placer->seeker, &instances->graph, BALE_WALK_BLOCKS);
}

static void close_cursor(void *cursor)
{
    placer_state *placer = cursor;
    bale_walk_free(&placer->walk);
    bale_walk_free(&placer->seeker);
    for (size_t i = 0; placer->blocks && i < bale_instances_of(placer->fractal)->block_count; i++)
        free(placer->blocks[i].memory);
    free(placer->blocks);
    bale_polygon_finder_free(placer->finder);
}

const bale_cursor_type bale_instancing_cursor = {sizeof(placer_state), open_cursor,  close_cursor, locate,
                                                 draw_segments,        draw_polygons};
