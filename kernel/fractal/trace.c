#include "fractal/trace.h"

#include "base/memory.h"
#include "fractal/fractal.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MOST_RESUMED = BALE_LONGEST_PIECE + 16, ALL_MARKS = MOST_RESUMED + BALE_MOST_MARKS, MOST_OPEN = 1000000 };

bale_status bale_trace_prepare(bale_trace *trace, bale_backend backend, bale_precision precision, bool only_draws)
{
    const size_t mark_size = BALE_MARK_NUMBERS * bale_real_size(precision);
    char *memory = bale_allocate_sparse(ALL_MARKS, mark_size + 2 * sizeof(int32_t) + sizeof(bale_standing));
    *trace = (bale_trace){precision, only_draws, bale_trace_kernels_for(backend, precision), .memory = memory};
    if (!memory)
        return bale_out_of_memory();
    trace->marks = memory + MOST_RESUMED * mark_size;
    trace->tags = (int32_t *)(memory + ALL_MARKS * mark_size);
    trace->order = trace->tags + ALL_MARKS;
    trace->standings = (bale_standing *)(trace->order + ALL_MARKS) + MOST_RESUMED;
    return BALE_OK;
}

void bale_trace_free(bale_trace *trace)
{
    free(trace->memory);
    free(trace->open);
    free(trace->corners);
}

static inline void copy_point(void *to, const void *from, bale_precision precision)
{
    if (precision == BALE_F32)
        memcpy(to, from, 3 * sizeof(float));
    else
        memcpy(to, from, 3 * sizeof(double));
}

static void read_point(const bale_trace *trace, int32_t mark, double point[3])
{
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(bale_mark_at(trace, mark), trace->precision, k);
}

int32_t bale_trace_resume(bale_trace *trace, const bale_footing *footing)
{
    const int32_t mark = -++trace->resumed;
    trace->standings[mark] = footing->standing;
    for (size_t k = 0; k < 3; k++)
        bale_real_set(bale_mark_at(trace, mark), trace->precision, k, footing->point[k]);
    return mark;
}

static inline void put_point(const bale_trace *trace, bale_piece *piece, int32_t mark, double width, uint64_t index)
{
    const size_t row = piece->point_count++;
    copy_point((char *)piece->arrays.points + 3 * row * bale_real_size(trace->precision), bale_mark_at(trace, mark),
               trace->precision);
    if (piece->arrays.radius)
        bale_real_set(piece->arrays.radius, trace->precision, row, bale_radius_of(width));
    if (piece->arrays.index)
        piece->arrays.index[row] = (int64_t)index;
}

static inline void start_line(const bale_trace *trace, bale_piece *piece, const bale_standing *now, int32_t depth)
{
    const bale_drawing *arrays = &piece->arrays;
    const size_t cell = piece->cell_count++;
    if (arrays->starts)
        arrays->starts[cell] = (int64_t)(piece->first_point + piece->point_count);
    if (arrays->depth)
        arrays->depth[cell] = depth;
    if (arrays->color)
        arrays->color[cell] = bale_color_of(now->color);
    if (arrays->parent)
        arrays->parent[cell] =
            now->segment < 0 ? -1
                             : bale_cell_of(trace->pen->job->division, (uint64_t)now->segment, (uint64_t)now->line);
}

static inline void draw(bale_trace *trace, int32_t mark, int32_t link, bale_standing *now, int32_t depth)
{
    bale_tally *tally = &trace->tally;
    bale_piece *piece = &trace->pen->piece;
    const uint64_t segment = tally->counts.segments++;
    const bool goes_on =
        !now->broken && now->segment >= 0 && (uint64_t)now->segment + 1 == segment && now->joint_depth == depth;
    if (segment == 0 && (now->from_entry & BALE_ENTRY_JOINT) && !now->broken) {
        tally->first_entry = now->line + 1;
        tally->first_depth = depth;
    }
    if (!goes_on || (piece->cut && piece->segments == 0)) {
        start_line(trace, piece, now, depth);
        put_point(trace, piece, link, now->segment < 0 ? now->width : now->joint_width, segment);
    }
    put_point(trace, piece, mark, now->width, segment + 1);
    piece->segments++;
    tally->counts.lines += !goes_on;
    tally->deepest = BALE_MAX(tally->deepest, (uint32_t)depth);
    now->segment = (int64_t)segment;
    now->line = (int64_t)tally->counts.lines - 1;
    now->joint_depth = depth;
    now->joint_width = now->width;
    now->broken = false;
    now->from_entry = (uint8_t)((now->from_entry & (BALE_ENTRY_WIDTH | BALE_ENTRY_COLOR)) |
                                (now->from_entry & BALE_ENTRY_WIDTH ? BALE_ENTRY_JOINT_WIDTH : 0));
}

static bale_status close_polygon(bale_trace *trace)
{
    bale_polygon *polygon = &trace->open[--trace->open_count];
    polygon->vertex_count = trace->corner_count - polygon->first_vertex;
    trace->corner_count = polygon->first_vertex;
    trace->tally.counts.polygons++;
    trace->tally.counts.vertices += polygon->vertex_count;
    return bale_pen_add_polygon(trace->polygon_pen, polygon,
                                trace->corners ? trace->corners + polygon->first_vertex : NULL);
}

/* The owner has seen that the braces pair. */
static bale_status shape_polygon(bale_trace *trace, bale_mark_kind kind, int32_t mark, int32_t depth)
{
    if (kind != BALE_MARK_OPEN && trace->open_count == 0)
        return BALE_OK;
    trace->tally.deepest = BALE_MAX(trace->tally.deepest, (uint32_t)depth);
    if (kind == BALE_MARK_CLOSE)
        return close_polygon(trace);
    if (kind == BALE_MARK_OPEN) {
        if (trace->open_count == MOST_OPEN)
            return bale_fail(BALE_EMODEL, "polygons are nested more than a million deep");
        const bale_polygon opened = {trace->corner_count, 0, trace->tally.counts.segments, trace->standings[mark].color,
                                     depth};
        BALE_APPEND(trace->open, trace->open_count, opened);
        return BALE_OK;
    }
    bale_triple corner;
    read_point(trace, mark, corner.part);
    BALE_APPEND(trace->corners, trace->corner_count, corner);
    return BALE_OK;
}

static inline void change(bale_tally *tally, bale_standing *now, bale_mark_kind kind, double number)
{
    if (kind <= BALE_MARK_ADD_WIDTH) {
        tally->has_radius = true;
        now->width = kind == BALE_MARK_ADD_WIDTH ? now->width + number : number;
        now->from_entry &= kind == BALE_MARK_ADD_WIDTH ? UINT8_MAX : (uint8_t)~BALE_ENTRY_WIDTH;
    } else {
        tally->has_color = now->broken = true;
        now->color = kind == BALE_MARK_ADD_COLOR ? now->color + number : number;
        now->from_entry &= kind == BALE_MARK_ADD_COLOR ? UINT8_MAX : (uint8_t)~BALE_ENTRY_COLOR;
    }
}

/* A mark that has no point takes that of its link. */
static bale_status lay_out_any(bale_trace *trace, int32_t count)
{
    for (int32_t i = trace->laid; i < trace->laid + count; i++) {
        const int32_t mark = trace->order[i];
        char *numbers = bale_mark_at(trace, mark);
        int32_t link = 0;
        memcpy(&link, numbers + BALE_MARK_LINK * bale_real_size(trace->precision), sizeof link);
        const int32_t depth = trace->tags[mark] >> BALE_KIND_BITS;
        const bale_mark_kind kind = (bale_mark_kind)(trace->tags[mark] - (depth << BALE_KIND_BITS));
        bale_standing now = trace->standings[link];
        if (kind <= BALE_MARK_DRAW_TO_VERTEX) {
            draw(trace, mark, link, &now, depth);
        } else if (kind <= BALE_MARK_MOVE_TO_VERTEX) {
            now.segment = -1;
            now.from_entry &= BALE_ENTRY_WIDTH | BALE_ENTRY_COLOR;
        } else {
            if (kind >= BALE_MARK_SET_WIDTH)
                change(&trace->tally, &now, kind, bale_real_get(numbers, trace->precision, 0));
            copy_point(numbers, bale_mark_at(trace, link), trace->precision);
        }
        trace->standings[mark] = now;
        if (kind != BALE_MARK_DRAW && kind != BALE_MARK_MOVE && kind < BALE_MARK_SET_WIDTH)
            BALE_TRY(shape_polygon(trace, kind, mark, depth));
    }
    return BALE_OK;
}

/* It leaves a standing only for the last. */
static void lay_out_draws(bale_trace *trace, int32_t count)
{
    bale_piece *piece = &trace->pen->piece;
    bale_tally *tally = &trace->tally;
    const size_t cells = piece->cell_count;
    const int32_t largest = trace->kernels->lay_out_draws(trace, piece, (size_t)count);
    tally->deepest = BALE_MAX(tally->deepest, (uint32_t)largest >> BALE_KIND_BITS);
    tally->counts.segments += (uint64_t)count;
    tally->counts.lines += piece->cell_count - cells;
    const int32_t last = trace->order[trace->laid + count - 1];
    bale_standing *standing = &trace->standings[last];
    *standing = trace->standings[*trace->order];
    standing->segment = (int64_t)tally->counts.segments - 1;
    standing->line = (int64_t)tally->counts.lines - 1;
    standing->joint_depth = trace->tags[last] >> BALE_KIND_BITS;
}

static bale_status lay_out(bale_trace *trace, int32_t end)
{
    bale_pen *pen = trace->pen;
    const bale_drawing *arrays = &pen->piece.arrays;
    const bool only_draws = trace->only_draws && !arrays->radius && !arrays->index && !arrays->color && !arrays->parent;
    while (trace->laid < end) {
        if (pen->piece.segments == pen->capacity)
            BALE_TRY(bale_pen_finish(pen));
        const size_t wanted = only_draws && trace->laid == 0 ? 1 : (size_t)(end - trace->laid);
        const int32_t count = (int32_t)BALE_MIN(wanted, pen->capacity - pen->piece.segments);
        if (only_draws && trace->laid > 0)
            lay_out_draws(trace, count);
        else
            BALE_TRY(lay_out_any(trace, count));
        trace->laid += count;
    }
    return BALE_OK;
}

bale_status bale_trace_reach(bale_trace *trace, int32_t mark, bale_footing *footing)
{
    if (mark >= 0) {
        const wchar_t *order = (const wchar_t *)trace->order;
        const int32_t first = BALE_MAX(trace->laid - 1, 0);
        BALE_TRY(lay_out(trace, (int32_t)(wmemchr(order + first, mark, (size_t)(trace->count - first)) + 1 - order)));
    }
    footing->standing = trace->standings[mark];
    read_point(trace, mark, footing->point);
    return BALE_OK;
}

bale_status bale_trace_finish(bale_trace *trace)
{
    BALE_TRY(lay_out(trace, trace->count));
    trace->count = trace->laid = trace->stored = trace->resumed = 0;
    return BALE_OK;
}
