/* Places copies of blocks. A line that starts where another ends gets that very point, from whichever block drew it. */
#include "lsystem/instancing/instancing.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    FAR_POINTS = 1 << 21, /* an array of more is taken not to fit in any cache */
    MOST_COPIED = BALE_MEBIBYTE
};

/* One thread's cursor. */
typedef struct {
    bale_pen *pen;
    bale_walk walk, seeker;
    bale_polygon_finder finder;
    bale_point_block *blocks; /* the fractal's, once they have been met; `memory` is NULL where the points are shared */
    size_t copied_bytes;
} placer_state;

static const bale_point_block *bale_block_of(const bale_fractal *fractal, const bale_subtree *node)
{
    return &bale_instances_of(fractal)->blocks[node->block - 1];
}

/* It leaves the seeker at the block that has the segment. */
static bale_location locate(void *cursor, uint64_t segment)
{
    placer_state *placer = cursor;
    const bale_fractal *fractal = placer->finder.fractal;
    bale_walk *walk = &placer->seeker;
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

/* Segments [from, to) of a block, which are its points [first_point, end_point) and start its lines [first_line,
 * end_line). */
typedef struct {
    const bale_point_block *block;
    const bale_walk_frame *at;
    bale_stamp stamp;
    bool joins; /* the block's first line goes on with the one before */
    uint32_t from, to, first_point, end_point, first_line, end_line;
} copy;

static void read_point(const void *rows, bale_precision precision, size_t row, double point[3])
{
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(rows, precision, 3 * row + k);
}

static void place_one(const bale_fractal *fractal, const bale_point_block *block, const bale_stamp *stamp, size_t index,
                      double point[3])
{
    union {
        float in_f32[3];
        double in_f64[3];
    } row;
    bale_instances_of(fractal)->kernels->place(block, stamp, index, 1, &row, false);
    for (size_t k = 0; k < 3; k++)
        point[k] = fractal->plan.precision == BALE_F32 ? (double)row.in_f32[k] : row.in_f64[k];
}

/* The end of the segment that the turtle stands at. After a skip, it takes a second walk to find. */
static const double *joint_of(placer_state *placer)
{
    bale_walk_frame *at = placer->walk.top;
    if (at->joint_known)
        return at->joint;
    const bale_fractal *fractal = placer->pen->job->fractal;
    const uint64_t segment = at->state.joint_segment;
    locate(placer, segment);
    const bale_effect *state = &placer->seeker.top->state;
    const bale_point_block *block = bale_block_of(fractal, placer->seeker.visited);
    bale_stamp stamp;
    bale_set_stamp(&stamp, state);
    const uint32_t within = (uint32_t)(segment - state->segments);
    place_one(fractal, block, &stamp, (size_t)within + bale_block_line_of(block, within) + 1, at->joint);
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
    const bale_pen *pen = placer->pen;
    const bale_precision precision = pen->job->fractal->plan.precision;
    const bale_drawing *arrays = &pen->piece.arrays;
    for (uint32_t i = 0; i < c->block->entry_line_count; i++) {
        const uint32_t point = (uint32_t)c->block->starts[c->block->entry_lines[i]];
        if (point < c->first_point || point >= c->end_point)
            continue;
        const size_t row = pen->piece.point_count + point - c->first_point;
        const double *joint = joint_of(placer);
        for (size_t k = 0; k < 3; k++)
            bale_real_set(arrays->points, precision, 3 * row + k, joint[k]);
        if (arrays->radius)
            bale_real_set(arrays->radius, precision, row, bale_radius_of(c->at->state.joint_width.value));
    }
}

/* Unless the block's box is clearly within the bounds already. */
static void widen_bounds(bale_pen *pen, const copy *c, const void *rows)
{
    bool within = true;
    for (size_t j = 0; j < 3; j++) {
        double middle = c->stamp.origin[j];
        double reach = 0;
        double size = fabs(middle);
        for (int i = 0; i < c->block->part_count; i++) {
            const size_t k = c->block->parts[i];
            middle += c->stamp.axes[k][j] * c->block->middle[k];
            reach += fabs(c->stamp.axes[k][j]) * c->block->reach[k];
            size += fabs(c->stamp.axes[k][j] * c->block->middle[k]);
        }
        reach += 1e-5 * (reach + size);
        within &= middle - reach >= pen->bounds[2 * j] && middle + reach <= pen->bounds[2 * j + 1];
    }
    if (!within)
        pen->kernels->enclose(rows, c->end_point - c->first_point, pen->bounds);
}

static int64_t parent_of(const bale_pen *pen, const copy *c, uint32_t line)
{
    const bale_effect *state = &c->at->state;
    const bale_block_line *detail = &c->block->details[line];
    const uint64_t first_line = state->lines - c->joins;
    if (line == c->first_line && (uint32_t)c->block->starts[line] < c->first_point) /* a part has cut it */
        return bale_cell_of(pen->job->division, state->segments + c->from - 1, first_line + line);
    if (detail->parent_segment >= 0)
        return bale_cell_of(pen->job->division, state->segments + (uint64_t)detail->parent_segment,
                            first_line + (uint64_t)detail->parent_line);
    if (detail->parent_segment == BALE_ENTRY_PARENT && state->joint == BALE_AT_SEGMENT)
        return bale_cell_of(pen->job->division, state->joint_segment, state->joint_line);
    return -1;
}

static void put_lines(bale_pen *pen, const copy *c)
{
    const bale_block_kernels *kernels = bale_instances_of(pen->job->fractal)->kernels;
    const bale_piece *piece = &pen->piece;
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
        arrays->parent[cell + i] = parent_of(pen, c, c->first_line + i);
}

/* Returns its rows, unless they have gone around the cache. */
static void *put_copy(placer_state *placer, copy *c)
{
    bale_pen *pen = placer->pen;
    const bale_fractal *fractal = pen->job->fractal;
    const bale_precision precision = fractal->plan.precision;
    bale_piece *piece = &pen->piece;
    const uint32_t line = bale_block_line_of(c->block, c->from);
    const bool cut = piece->cut && piece->segments == 0;
    const bool starts_line = cut || ((uint32_t)c->block->starts[line] - line == c->from && !(c->from == 0 && c->joins));
    c->first_line = line + !starts_line;
    c->end_line = bale_block_line_of(c->block, c->to - 1) + 1;
    c->first_point = c->from + c->first_line;
    c->end_point = c->to + c->end_line;

    void *rows = (char *)piece->arrays.points + piece->point_count * 3 * bale_real_size(precision);
    const bool far = pen->job->arrays && fractal->plan.points > FAR_POINTS && c->block->entry_line_count <= c->joins;
    bale_instances_of(fractal)->kernels->place(c->block, &c->stamp, c->first_point, c->end_point - c->first_point, rows,
                                               far && !cut);
    if (piece->arrays.radius)
        put_radii(c, precision, piece->arrays.radius, piece->point_count);
    if (piece->arrays.index)
        put_indices(c, piece->arrays.index + piece->point_count);
    if (c->at->state.joint == BALE_AT_SEGMENT)
        put_joints(placer, c);
    if (pen->job->finds_bounds)
        widen_bounds(pen, c, rows);
    if (c->end_line > c->first_line)
        put_lines(pen, c);
    piece->segments += c->to - c->from;
    piece->point_count += c->end_point - c->first_point;
    piece->cell_count += c->end_line - c->first_line;
    return far ? NULL : rows;
}

/* Cores that read the same cache lines slow each other by a tenth, so each copies the points, up to a limit. */
static bale_status own_block(placer_state *placer, const bale_subtree *node, const bale_point_block **block)
{
    const bale_fractal *fractal = placer->pen->job->fractal;
    bale_point_block *own = &placer->blocks[node->block - 1];
    *block = own;
    if (own->starts)
        return BALE_OK;
    *own = *bale_block_of(fractal, node);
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

static bale_status draw_segments(void *cursor, bale_pen *pen, uint64_t first, uint64_t end)
{
    placer_state *placer = cursor;
    placer->pen = pen;
    const bale_fractal *fractal = pen->job->fractal;
    copy c = {0};
    bale_walk_window(fractal, &placer->walk, first, end);
    for (const bale_subtree *node; (node = bale_walk_next(&placer->walk));) {
        bale_walk_frame *at = placer->walk.top;
        const uint64_t base = at->state.segments;
        BALE_TRY(own_block(placer, node, &c.block));
        c.at = at;
        c.joins = bale_joins(&at->state, &node->effect);
        bale_set_stamp(&c.stamp, &at->state);
        c.from = (uint32_t)BALE_MIN(BALE_MAX(first, base) - base, c.block->segments);
        c.to = (uint32_t)BALE_MIN(end - base, c.block->segments);
        if (pen->piece.segments + c.to - c.from > pen->capacity)
            BALE_TRY(bale_pen_flush(pen));
        const void *rows = c.from < c.to ? put_copy(placer, &c) : NULL;
        if (node->effect.joint != BALE_AT_SEGMENT)
            continue;
        const size_t joint = node->effect.joint_segment + node->effect.joint_line + 1;
        if (rows && joint >= c.first_point && joint < c.end_point)
            read_point(rows, fractal->plan.precision, joint - c.first_point, at->joint);
        else
            place_one(fractal, c.block, &c.stamp, joint, at->joint);
        at->joint_known = true;
    }
    bale_instances_of(fractal)->kernels->finish();
    return bale_pen_flush(pen);
}

static bale_status draw_polygons(void *cursor, bale_pen *pen, uint64_t first, uint64_t end, uint64_t *vertices_before)
{
    return bale_place_polygons(&((placer_state *)cursor)->finder, pen, first, end, vertices_before);
}

static bale_status open_cursor(void *cursor, const bale_fractal *fractal)
{
    placer_state *placer = cursor;
    placer->finder.fractal = fractal;
    placer->blocks = calloc(bale_instances_of(fractal)->block_count + 1, sizeof *placer->blocks);
    BALE_TRY(placer->blocks ? bale_walk_prepare(&placer->walk, &bale_instances_of(fractal)->graph, BALE_WALK_BLOCKS)
                            : bale_out_of_memory());
    return bale_walk_prepare(&placer->seeker, &bale_instances_of(fractal)->graph, BALE_WALK_BLOCKS);
}

static void close_cursor(void *cursor)
{
    placer_state *placer = cursor;
    bale_walk_free(&placer->walk);
    bale_walk_free(&placer->seeker);
    for (size_t i = 0; placer->blocks && i < bale_instances_of(placer->finder.fractal)->block_count; i++)
        free(placer->blocks[i].memory);
    free(placer->blocks);
    bale_polygon_finder_free(&placer->finder);
}

const bale_cursor_type bale_instancing_cursor = {sizeof(placer_state), open_cursor,  close_cursor, locate,
                                                 draw_segments,        draw_polygons};
