#include "lsystem/batched/records.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MOST_RESUMED = BALE_LONGEST_PIECE + 16, ALL_MARKS = MOST_RESUMED + BALE_MOST_MARKS, MOST_OPEN = 1000000 };

bale_status bale_trace_prepare(bale_trace *trace, bale_backend backend, bale_precision precision, bool only_draws)
{
    const size_t mark_size = BALE_MARK_NUMBERS * bale_real_size(precision);
    char *memory = bale_allocate_sparse(ALL_MARKS, mark_size + 2 * sizeof(int32_t) + sizeof(bale_perch));
    *trace = (bale_trace){precision, only_draws, bale_trace_kernels_for(backend, precision), .memory = memory};
    if (!memory)
        return bale_out_of_memory();
    trace->marks = memory + MOST_RESUMED * mark_size;
    trace->tags = (int32_t *)(memory + ALL_MARKS * mark_size);
    trace->order = trace->tags + ALL_MARKS;
    trace->standings = (bale_standing *)(trace->order + ALL_MARKS) + MOST_RESUMED;
    trace->top = trace->perches = (bale_perch *)trace->standings;
    *trace->top = (bale_perch){0};
    return BALE_OK;
}

void bale_trace_free(bale_trace *trace)
{
    free(trace->memory);
    free(trace->open);
    free(trace->corners);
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

#define INLINE static inline __attribute__((always_inline))

/* What a pass over the marks changes, held apart so that it can stay in registers. */
typedef struct {
    bale_trace *trace;
    size_t real_size;
    bale_piece piece;
    bale_counts counts;
    int32_t deepest;
    bale_perch now;
} layout;

INLINE const char *numbers_of(const layout *l, ptrdiff_t mark)
{
    return (const char *)l->trace->marks + mark * (ptrdiff_t)(BALE_MARK_NUMBERS * l->real_size);
}

INLINE void put_point(layout *l, int32_t mark, double width)
{
    const bale_drawing *arrays = &l->piece.arrays;
    const size_t row = l->piece.point_count++;
    memcpy((char *)arrays->points + 3 * row * l->real_size, numbers_of(l, mark), 3 * l->real_size);
    if (arrays->radius)
        bale_real_set(arrays->radius, l->real_size == sizeof(float) ? BALE_F32 : BALE_F64, row, bale_radius_of(width));
    if (arrays->index)
        arrays->index[row] = (int64_t)l->counts.segments;
}

INLINE void start_line(layout *l)
{
    const bale_drawing *arrays = &l->piece.arrays;
    const bale_standing *now = &l->now.standing;
    const size_t cell = l->piece.cell_count++;
    if (arrays->starts)
        arrays->starts[cell] = (int64_t)(l->piece.first_point + l->piece.point_count);
    if (arrays->depth)
        arrays->depth[cell] = l->now.depth;
    if (arrays->color)
        arrays->color[cell] = bale_color_of(now->color.value);
    if (arrays->parent)
        arrays->parent[cell] =
            now->segment < 0 ? -1
                             : bale_cell_of(l->trace->pen->job->division, (uint64_t)now->segment, (uint64_t)now->line);
    l->deepest = BALE_MAX(l->deepest, l->now.depth);
    put_point(l, l->now.place, now->segment < 0 ? now->width.value : now->joint_width.value);
}

INLINE void draw(layout *l)
{
    bale_standing *now = &l->now.standing;
    const int64_t segment = (int64_t)l->counts.segments;
    const bool goes_on =
        now->segment + 1 == segment && segment > 0 && now->joint_depth == l->now.depth && !(now->flags & BALE_BROKEN);
    if (segment == 0 && (now->flags & (BALE_ENTRY_JOINT | BALE_BROKEN)) == BALE_ENTRY_JOINT) {
        l->trace->tally.first_entry = now->line + 1;
        l->trace->tally.first_depth = l->now.depth;
    }
    if (!goes_on || (l->piece.cut && l->piece.segments == 0))
        start_line(l);
    l->counts.segments++;
    l->counts.lines += !goes_on;
    l->piece.segments++;
    put_point(l, l->now.mark, now->width.value);
    now->segment = segment;
    now->line = (int64_t)l->counts.lines - 1;
    now->joint_depth = l->now.depth;
    now->joint_width = now->width;
    now->flags = 0;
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
static bale_status shape_polygon(bale_trace *trace, bale_mark_kind kind, int32_t place, bale_polygon opened)
{
    if (kind != BALE_MARK_OPEN && trace->open_count == 0)
        return BALE_OK;
    trace->tally.deepest = BALE_MAX(trace->tally.deepest, (uint32_t)opened.depth);
    if (kind == BALE_MARK_CLOSE)
        return close_polygon(trace);
    if (kind == BALE_MARK_OPEN) {
        if (trace->open_count == MOST_OPEN)
            return bale_fail(BALE_EMODEL, "polygons are nested more than a million deep");
        BALE_APPEND(trace->open, trace->open_count, opened);
        return BALE_OK;
    }
    bale_triple corner;
    read_point(trace, place, corner.part);
    BALE_APPEND(trace->corners, trace->corner_count, corner);
    return BALE_OK;
}

INLINE void change(bale_tally *tally, bale_standing *now, bale_mark_kind kind, double number)
{
    if (kind <= BALE_MARK_ADD_WIDTH) {
        tally->has_radius = true;
        now->width = kind == BALE_MARK_ADD_WIDTH ? bale_change_after(now->width, (bale_change){number, 0})
                                                 : bale_set_to(BALE_MAX(number, 0));
    } else {
        tally->has_color = true;
        now->flags |= BALE_BROKEN;
        now->color = kind == BALE_MARK_ADD_COLOR ? bale_change_after(now->color, (bale_change){number, -INFINITY})
                                                 : bale_set_to(number);
    }
}

/* A member at a time: the compiler would put the whole together in memory, and wait to read it back. */
INLINE void copy_perch(bale_perch *to, const bale_standing *standing, const bale_perch *from)
{
    to->standing.width = standing->width;
    to->standing.color = standing->color;
    to->standing.joint_width = standing->joint_width;
    to->standing.segment = standing->segment;
    to->standing.line = standing->line;
    to->standing.joint_depth = standing->joint_depth;
    to->standing.flags = standing->flags;
    to->mark = from->mark;
    to->depth = from->depth;
    to->place = from->place;
}

/* Returns to the mark that the next one links to. Only a branch keeps that for later. */
INLINE bale_perch *go_to(layout *l, bale_perch *top, int32_t mark)
{
    int32_t link = 0;
    memcpy(&link, numbers_of(l, mark) + BALE_MARK_LINK * l->real_size, sizeof link);
    if (link < 0) {
        top = l->trace->perches;
        copy_perch(&l->now, &l->trace->standings[link], &(bale_perch){.mark = link, .depth = -1, .place = link});
    } else if (link != l->now.mark) {
        while ((--top)->mark != link)
            continue;
        copy_perch(&l->now, &top->standing, top);
    }
    const int32_t depth = l->trace->tags[mark] >> BALE_KIND_BITS;
    if (depth != l->now.depth)
        copy_perch(top++, &l->now.standing, &l->now);
    l->now.mark = mark;
    l->now.depth = depth;
    return top;
}

INLINE bale_status lay_out_in(bale_precision precision, bale_trace *trace, int32_t count)
{
    layout l = {trace, bale_real_size(precision), trace->pen->piece, trace->tally.counts, 0, *trace->top};
    bale_perch *top = trace->top;
    for (const int32_t *next = trace->order + trace->laid, *end = next + count; next < end; next++) {
        const int32_t mark = *next;
        const bale_mark_kind kind = (bale_mark_kind)(trace->tags[mark] & ((1 << BALE_KIND_BITS) - 1));
        top = go_to(&l, top, mark);
        if (kind >= BALE_MARK_SET_WIDTH) {
            change(&trace->tally, &l.now.standing, kind, bale_real_get(numbers_of(&l, mark), precision, 0));
            continue;
        }
        if (kind <= BALE_MARK_DRAW_TO_VERTEX) {
            draw(&l);
        } else if (kind <= BALE_MARK_MOVE_TO_VERTEX) {
            l.now.standing.segment = -1;
            l.now.standing.flags = 0;
        }
        l.now.place = kind <= BALE_MARK_MOVE_TO_VERTEX ? mark : l.now.place;
        if (kind != BALE_MARK_DRAW && kind != BALE_MARK_MOVE)
            BALE_TRY(shape_polygon(
                trace, kind, l.now.place,
                (bale_polygon){trace->corner_count, 0, l.counts.segments, l.now.standing.color.value, l.now.depth}));
    }
    *(trace->top = top) = l.now;
    trace->pen->piece = l.piece;
    trace->tally.counts.segments = l.counts.segments;
    trace->tally.counts.lines = l.counts.lines;
    trace->tally.deepest = BALE_MAX(trace->tally.deepest, (uint32_t)l.deepest);
    return BALE_OK;
}

static bale_status lay_out_any(bale_trace *trace, int32_t count)
{
    return trace->precision == BALE_F32 ? lay_out_in(BALE_F32, trace, count) : lay_out_in(BALE_F64, trace, count);
}

/* It keeps no perch but the last. */
static void lay_out_draws(bale_trace *trace, int32_t count)
{
    bale_piece *piece = &trace->pen->piece;
    bale_tally *tally = &trace->tally;
    const size_t cells = piece->cell_count;
    const int32_t largest = trace->kernels->lay_out_draws(trace, piece, (size_t)count);
    tally->deepest = BALE_MAX(tally->deepest, (uint32_t)largest >> BALE_KIND_BITS);
    tally->counts.segments += (uint64_t)count;
    tally->counts.lines += piece->cell_count - cells;
    bale_perch *last = trace->top;
    last->mark = last->place = trace->order[trace->laid + count - 1];
    last->standing.segment = (int64_t)tally->counts.segments - 1;
    last->standing.line = (int64_t)tally->counts.lines - 1;
    last->standing.joint_depth = last->depth = trace->tags[last->mark] >> BALE_KIND_BITS;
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
        _Static_assert(sizeof(wchar_t) == sizeof *trace->order, "wmemchr is the C library's fast search for 32 bits");
        const wchar_t *order = (const wchar_t *)trace->order;
        const int32_t first = BALE_MAX(trace->laid - 1, 0);
        BALE_TRY(lay_out(trace,
                         (int32_t)(wmemchr(order + first, (wchar_t)mark, (size_t)(trace->count - first)) + 1 - order)));
    }
    footing->standing = mark < 0 ? trace->standings[mark] : trace->top->standing;
    read_point(trace, mark < 0 ? mark : trace->top->place, footing->point);
    return BALE_OK;
}

bale_status bale_trace_finish(bale_trace *trace)
{
    BALE_TRY(lay_out(trace, trace->count));
    trace->count = trace->laid = trace->stored = trace->resumed = 0;
    return BALE_OK;
}
