#include "lsystem/batched/records.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

enum { MOST_RESUMED = BALE_LONGEST_PIECE + 16, ALL_RECORDS = MOST_RESUMED + BALE_MOST_RECORDS, MOST_OPEN = 1000000 };

bale_status bale_record_list_init(bale_record_list *list, bale_backend backend, bale_precision precision,
                                  bool only_draws)
{
    const size_t record_size = BALE_RECORD_NUMBERS * bale_real_size(precision);
    char *memory = bale_allocate_sparse(ALL_RECORDS, record_size + 2 * sizeof(int32_t) + sizeof(bale_stack_entry));
    *list =
        (bale_record_list){precision, only_draws, bale_record_list_kernels_for(backend, precision), .memory = memory};
    if (!memory)
        return bale_out_of_memory();
    list->records = memory + MOST_RESUMED * record_size;
    list->tags = (int32_t *)(memory + ALL_RECORDS * record_size);
    list->order = list->tags + ALL_RECORDS;
    list->line_states = (bale_line_state *)(list->order + ALL_RECORDS) + MOST_RESUMED;
    list->top = list->stack = (bale_stack_entry *)list->line_states;
    *list->top = (bale_stack_entry){0};
    return BALE_OK;
}

void bale_record_list_free(bale_record_list *list)
{
    free(list->memory);
    free(list->open);
    free(list->corners);
}

int32_t bale_record_list_resume(bale_record_list *list, const bale_draw_state *draw_state)
{
    const int32_t record = -++list->resumed;
    list->line_states[record] = draw_state->line_state;
    for (size_t k = 0; k < 3; k++)
        bale_real_set(bale_record_at(list, record), list->precision, k, draw_state->point[k]);
    return record;
}

#define INLINE static inline __attribute__((always_inline))

/* What a pass over the draw records changes, held apart so that it can stay in registers. */
typedef struct {
    bale_record_list *list;
    size_t real_size;
    bale_piece piece;
    bale_counts counts;
    int32_t deepest;
    bale_stack_entry now;
} layout;

INLINE const char *numbers_of(const layout *l, ptrdiff_t record)
{
    return (const char *)l->list->records + record * (ptrdiff_t)(BALE_RECORD_NUMBERS * l->real_size);
}

INLINE void put_point(layout *l, int32_t record, double width)
{
    const bale_drawing *arrays = &l->piece.arrays;
    const size_t row = l->piece.point_count++;
    memcpy((char *)arrays->points + 3 * row * l->real_size, numbers_of(l, record), 3 * l->real_size);
    if (arrays->radius)
        bale_real_set(arrays->radius, l->real_size == sizeof(float) ? BALE_F32 : BALE_F64, row, bale_radius_of(width));
    if (arrays->index)
        arrays->index[row] = (int64_t)l->counts.segments;
}

INLINE void start_line(layout *l)
{
    const bale_drawing *arrays = &l->piece.arrays;
    const bale_line_state *now = &l->now.line_state;
    const size_t cell = l->piece.cell_count++;
    if (arrays->starts)
        arrays->starts[cell] = (int64_t)(l->piece.first_point + l->piece.point_count);
    if (arrays->depth)
        arrays->depth[cell] = l->now.depth;
    if (arrays->color)
        arrays->color[cell] = bale_color_of(now->color.value);
    if (arrays->parent)
        arrays->parent[cell] = now->segment < 0 ? -1
                                                : bale_cell_of(l->list->writer->job->division, (uint64_t)now->segment,
                                                               (uint64_t)now->line);
    l->deepest = BALE_MAX(l->deepest, l->now.depth);
    put_point(l, l->now.place, now->segment < 0 ? now->width.value : now->joint_width.value);
}

INLINE void draw(layout *l)
{
    bale_line_state *now = &l->now.line_state;
    const int64_t segment = (int64_t)l->counts.segments;
    const bool goes_on =
        now->segment + 1 == segment && segment > 0 && now->joint_depth == l->now.depth && !(now->flags & BALE_BROKEN);
    if (segment == 0 && (now->flags & (BALE_ENTRY_JOINT | BALE_BROKEN)) == BALE_ENTRY_JOINT) {
        l->list->totals.first_entry = now->line + 1;
        l->list->totals.first_depth = l->now.depth;
    }
    if (!goes_on || (l->piece.cut && l->piece.segments == 0))
        start_line(l);
    l->counts.segments++;
    l->counts.lines += !goes_on;
    l->piece.segments++;
    put_point(l, l->now.record, now->width.value);
    now->segment = segment;
    now->line = (int64_t)l->counts.lines - 1;
    now->joint_depth = l->now.depth;
    now->joint_width = now->width;
    now->flags = 0;
}

static bale_status close_polygon(bale_record_list *list)
{
    bale_polygon *polygon = &list->open[--list->open_count];
    polygon->vertex_count = list->corner_count - polygon->first_vertex;
    list->corner_count = polygon->first_vertex;
    list->totals.counts.polygons++;
    list->totals.counts.vertices += polygon->vertex_count;
    return bale_writer_add_polygon(list->polygon_writer, polygon,
                                   list->corners ? list->corners + polygon->first_vertex : NULL);
}

/* The owner has seen that the braces pair. */
static bale_status shape_polygon(bale_record_list *list, bale_record_kind kind, int32_t place, bale_polygon opened)
{
    if (kind != BALE_RECORD_OPEN && list->open_count == 0)
        return BALE_OK;
    list->totals.deepest = BALE_MAX(list->totals.deepest, (uint32_t)opened.depth);
    if (kind == BALE_RECORD_CLOSE)
        return close_polygon(list);
    if (kind == BALE_RECORD_OPEN) {
        if (list->open_count == MOST_OPEN)
            return bale_fail(BALE_EMODEL, "polygons are nested more than a million deep");
        BALE_APPEND(list->open, list->open_count, opened);
        return BALE_OK;
    }
    bale_triple corner;
    bale_read_point(bale_record_at(list, place), list->precision, 0, corner.part);
    BALE_APPEND(list->corners, list->corner_count, corner);
    return BALE_OK;
}

INLINE void change(bale_draw_totals *totals, bale_line_state *now, bale_record_kind kind, double number)
{
    if (kind <= BALE_RECORD_ADD_WIDTH) {
        totals->has_radius = true;
        now->width = kind == BALE_RECORD_ADD_WIDTH ? bale_change_after(now->width, (bale_change){number, 0})
                                                   : bale_set_to(BALE_MAX(number, 0));
    } else {
        totals->has_color = true;
        now->flags |= BALE_BROKEN;
        now->color = kind == BALE_RECORD_ADD_COLOR ? bale_change_after(now->color, (bale_change){number, -INFINITY})
                                                   : bale_set_to(number);
    }
}

/* A member at a time: the compiler would put the whole together in memory, and wait to read it back. */
INLINE void copy_stack_entry(bale_stack_entry *to, const bale_line_state *line_state, const bale_stack_entry *from)
{
    to->line_state.width = line_state->width;
    to->line_state.color = line_state->color;
    to->line_state.joint_width = line_state->joint_width;
    to->line_state.segment = line_state->segment;
    to->line_state.line = line_state->line;
    to->line_state.joint_depth = line_state->joint_depth;
    to->line_state.flags = line_state->flags;
    to->record = from->record;
    to->depth = from->depth;
    to->place = from->place;
}

/* Returns to the draw record that the next one links to. Only a branch keeps that for later. */
INLINE bale_stack_entry *go_to(layout *l, bale_stack_entry *top, int32_t record)
{
    int32_t link = 0;
    memcpy(&link, numbers_of(l, record) + BALE_RECORD_LINK * l->real_size, sizeof link);
    if (link < 0) {
        top = l->list->stack;
        copy_stack_entry(&l->now, &l->list->line_states[link],
                         &(bale_stack_entry){.record = link, .depth = -1, .place = link});
    } else if (link != l->now.record) {
        while ((--top)->record != link)
            continue;
        copy_stack_entry(&l->now, &top->line_state, top);
    }
    const int32_t depth = l->list->tags[record] >> BALE_KIND_BITS;
    if (depth != l->now.depth)
        copy_stack_entry(top++, &l->now.line_state, &l->now);
    l->now.record = record;
    l->now.depth = depth;
    return top;
}

INLINE bale_status lay_out_in(bale_precision precision, bale_record_list *list, int32_t count)
{
    layout l = {list, bale_real_size(precision), list->writer->piece, list->totals.counts, 0, *list->top};
    bale_stack_entry *top = list->top;
    for (const int32_t *next = list->order + list->laid, *end = next + count; next < end; next++) {
        const int32_t record = *next;
        const bale_record_kind kind = (bale_record_kind)(list->tags[record] & ((1 << BALE_KIND_BITS) - 1));
        top = go_to(&l, top, record);
        if (kind >= BALE_RECORD_SET_WIDTH) {
            change(&list->totals, &l.now.line_state, kind, bale_real_get(numbers_of(&l, record), precision, 0));
            continue;
        }
        if (kind <= BALE_RECORD_DRAW_TO_VERTEX) {
            draw(&l);
        } else if (kind <= BALE_RECORD_MOVE_TO_VERTEX) {
            l.now.line_state.segment = -1;
            l.now.line_state.flags = 0;
        }
        l.now.place = kind <= BALE_RECORD_MOVE_TO_VERTEX ? record : l.now.place;
        if (kind != BALE_RECORD_DRAW && kind != BALE_RECORD_MOVE)
            BALE_TRY(shape_polygon(
                list, kind, l.now.place,
                (bale_polygon){list->corner_count, 0, l.counts.segments, l.now.line_state.color.value, l.now.depth}));
    }
    *(list->top = top) = l.now;
    list->writer->piece = l.piece;
    list->totals.counts.segments = l.counts.segments;
    list->totals.counts.lines = l.counts.lines;
    list->totals.deepest = BALE_MAX(list->totals.deepest, (uint32_t)l.deepest);
    return BALE_OK;
}

static bale_status lay_out_any(bale_record_list *list, int32_t count)
{
    return list->precision == BALE_F32 ? lay_out_in(BALE_F32, list, count) : lay_out_in(BALE_F64, list, count);
}

/* It keeps no stack entry but the last. */
static void lay_out_draws(bale_record_list *list, int32_t count)
{
    bale_piece *piece = &list->writer->piece;
    bale_draw_totals *totals = &list->totals;
    const size_t cells = piece->cell_count;
    const int32_t largest = list->kernels->lay_out_draws(list, piece, (size_t)count);
    totals->deepest = BALE_MAX(totals->deepest, (uint32_t)largest >> BALE_KIND_BITS);
    totals->counts.segments += (uint64_t)count;
    totals->counts.lines += piece->cell_count - cells;
    bale_stack_entry *last = list->top;
    last->record = last->place = list->order[list->laid + count - 1];
    last->line_state.segment = (int64_t)totals->counts.segments - 1;
    last->line_state.line = (int64_t)totals->counts.lines - 1;
    last->line_state.joint_depth = last->depth = list->tags[last->record] >> BALE_KIND_BITS;
}

static bale_status lay_out(bale_record_list *list, int32_t end)
{
    bale_piece_writer *writer = list->writer;
    const bale_drawing *arrays = &writer->piece.arrays;
    const bool only_draws = list->only_draws && !arrays->radius && !arrays->index && !arrays->color && !arrays->parent;
    while (list->laid < end) {
        if (writer->piece.segments == writer->capacity)
            BALE_TRY(bale_writer_finish(writer));
        const size_t wanted = only_draws && list->laid == 0 ? 1 : (size_t)(end - list->laid);
        const int32_t count = (int32_t)BALE_MIN(wanted, writer->capacity - writer->piece.segments);
        if (only_draws && list->laid > 0)
            lay_out_draws(list, count);
        else
            BALE_TRY(lay_out_any(list, count));
        list->laid += count;
    }
    return BALE_OK;
}

bale_status bale_record_list_reach(bale_record_list *list, int32_t record, bale_draw_state *draw_state)
{
    if (record >= 0) {
        _Static_assert(sizeof(wchar_t) == sizeof *list->order, "wmemchr is the C library's fast search for 32 bits");
        const wchar_t *order = (const wchar_t *)list->order;
        const int32_t first = BALE_MAX(list->laid - 1, 0);
        BALE_TRY(lay_out(
            list, (int32_t)(wmemchr(order + first, (wchar_t)record, (size_t)(list->count - first)) + 1 - order)));
    }
    draw_state->line_state = record < 0 ? list->line_states[record] : list->top->line_state;
    bale_read_point(bale_record_at(list, record < 0 ? record : list->top->place), list->precision, 0,
                    draw_state->point);
    return BALE_OK;
}

bale_status bale_record_list_finish(bale_record_list *list)
{
    BALE_TRY(lay_out(list, list->count));
    list->count = list->laid = list->stored = list->resumed = 0;
    return BALE_OK;
}
