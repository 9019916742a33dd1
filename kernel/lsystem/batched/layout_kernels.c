/* Lays out draw records as a piece's points and cells, a block of them at a time.
 *
 * Whether a segment starts a line is hard to predict, so nothing branches on it. Vectors list the record that each
 * point is to be copied from, and then a plain loop copies. Numbers of records are reals here, which hold them exactly.
 */
#include "lsystem/batched/records.h"

#include "geom/column_lanes.h"
#include "simd/lookup.h"
#include "simd/pack.h"

#include <string.h>

enum { BLOCK = 256, KINDS = 1 << BALE_KIND_BITS };

typedef struct {
    bale_record_list *list;
    int32_t first, count;    /* the block's entries */
    int32_t segments, lines; /* before it, in the list */
    bool is_cut;             /* its first line goes on from an earlier part */
    bool only_counts;

    /* By entry; and the entries that open polygons or are shapes. */
    int32_t tags[BLOCK + LANES], opened[BLOCK + LANES];
    size_t opened_count;
    /* By segment. The records start with that of the segment before. */
    real records[1 + BLOCK + LANES], links[BLOCK + LANES];
    size_t segment_count;
    /* By point, and by cell. */
    int32_t sources[2 * BLOCK + LANES], first_segments[BLOCK + LANES];
    size_t point_count, cell_count;
} block;

BALE_INLINE size_t lanes_in(unsigned lanes) { return (size_t)__builtin_popcount(lanes); }
BALE_INLINE const real *point_of(const bale_record_list *list, ptrdiff_t record)
{
    return (const real *)list->points + 4 * record;
}
BALE_INLINE int32_t color_of(const bale_record_list *list, int32_t record)
{
    return list->has_colors ? list->colors[record] : list->color;
}

static void find_segments(block *b)
{
    const real *entries = (const real *)b->list->entries + 2 * (size_t)b->first;
    int32_t *segment_records = b->list->segment_records + b->segments;
    const size_t count = (size_t)b->count;
    size_t found = 0;
    size_t opened = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const vreal pair[] = {v_load(entries + 2 * i), v_load(entries + 2 * i + LANES)};
        const vreal tag = V_SHUFFLE(pair[0], pair[1], V_EVERY_OTHER, 0);
        const vreal link = v_floor(tag * v_splat(1.0 / KINDS));
        const vreal kind = tag - link * v_splat(KINDS);
        const unsigned draws = v_lanes(v_less(kind, v_splat(BALE_RECORD_MOVE))) & lanes_present(i, count);
        const unsigned opens = v_lanes(v_less(v_splat(BALE_RECORD_CLOSE), kind));
        const vpacking how = v_packing(draws);
        const vreal records = v_pack(V_SHUFFLE(pair[0], pair[1], V_EVERY_OTHER, 1), how);
        v_store(b->records + 1 + found, records);
        v_store_truncated(segment_records + found, records);
        v_store(b->links + found, v_pack(link, how));
        found += lanes_in(draws);
        v_store_truncated(b->tags + i, tag);
        if (opens) {
            v_store_truncated(b->opened + opened, v_pack(v_count_from(i), v_packing(opens)));
            opened += lanes_in(opens);
        }
    }
    b->segment_count = found;
    b->opened_count = opened;
    v_store(b->records + 1 + found, v_splat(0));
    v_store(b->links + found, v_splat(0));
}

/* Makes the record before the list's first segment seem to be its joint, if it goes on with a line. */
static void look_back(block *b)
{
    bale_record_list *list = b->list;
    const int32_t link = (int32_t)b->links[0];
    b->records[0] = BALE_MOST_RECORDS;
    if (link >= 0 || link & 1)
        return;
    const bale_joint *joint = &list->joints[link >> 1];
    if (list->before.segments == 0)
        list->totals.first_entry = joint->entry;
    const bool goes_on = joint->segment >= 0 && (uint64_t)joint->segment + 1 == list->before.segments;
    b->is_cut = goes_on && list->writer->piece.cut && list->writer->piece.segments == 0;
    if (goes_on && !b->is_cut)
        b->records[0] = b->links[0] / 2;
}

/* For a pass that only counts, the points' sources are not listed, but those of earlier lists widen the bounds. */
BALE_INLINE void find_lines(block *b, bool only_counts)
{
    const size_t count = b->segment_count;
    const size_t halves = only_counts ? 0 : 2;
    const vreal none = v_splat(BALE_MOST_RECORDS);
    size_t points = 0;
    size_t cells = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const vreal link = v_load(b->links + i);
        const vmask present = v_first_lanes(count - i);
        const vmask starts = v_and(present, v_not(v_equal(link, v_load(b->records + i) * v_splat(2))));
        const vreal joint = v_select(starts, v_floor(link * v_splat(0.5)), none);
        const vreal own = v_select(present, v_load(b->records + 1 + i), none);
        const vreal both[] = {V_SHUFFLE(joint, own, V_ZIP, 0), V_SHUFFLE(joint, own, V_ZIP, 1)};
        BALE_UNROLL
        for (size_t half = 0; half < halves; half++) {
            const unsigned wanted = v_lanes(v_less(both[half], none));
            v_store_truncated(b->sources + points, v_pack(both[half], v_packing(wanted)));
            points += lanes_in(wanted);
        }
        for (unsigned rest = only_counts ? v_lanes(v_is_negative(joint)) : 0; rest; rest &= rest - 1)
            b->list->writer->kernels->enclose(
                point_of(b->list, (int32_t)b->links[i + (size_t)__builtin_ctz(rest)] >> 1), 1, b->list->writer->bounds);
        v_store_truncated(b->first_segments + cells, v_pack(v_count_from(i), v_packing(v_lanes(starts))));
        cells += lanes_in(v_lanes(starts));
    }
    b->point_count = points;
    b->cell_count = cells;
    b->records[0] = b->records[count];
    int32_t *line_segments = b->list->line_segments + b->lines - b->is_cut;
    for (size_t i = b->is_cut, before = (size_t)b->segments; i < cells; i++)
        line_segments[i] = (int32_t)before + b->first_segments[i];
}

/* Each row is written with the radius after it, which the next row replaces. A line that starts a branch, or at no
 * segment's end, starts with its own radius. */
static void put_points(const block *b, const bale_piece *piece)
{
    const real *points = point_of(b->list, 0);
    const int32_t *sources = b->sources;
    const size_t last = b->point_count - 1;
    real *rows = (real *)piece->arrays.points + 3 * piece->point_count;
#pragma GCC unroll 8
    for (size_t i = 0; i < last; i++)
        memcpy(rows + 3 * i, points + 4 * (ptrdiff_t)sources[i], 4 * sizeof *rows);
    memcpy(rows + 3 * last, points + 4 * (ptrdiff_t)sources[last], 3 * sizeof *rows);
    if (!piece->arrays.radius)
        return;
    real *radii = (real *)piece->arrays.radius + piece->point_count;
#pragma GCC unroll 8
    for (size_t i = 0; i <= last; i++)
        radii[i] = points[4 * (ptrdiff_t)sources[i] + 3];
    const int32_t *depths = b->list->depths;
    for (size_t cell = 0; cell < b->cell_count; cell++) {
        const size_t i = (size_t)b->first_segments[cell] + cell;
        radii[i] = radii[i + ((radii[i] < 0) | (depths[sources[i]] < depths[sources[i + 1]]))];
    }
}

static void put_cells(const block *b, const bale_piece *piece)
{
    const bale_drawing arrays = piece->arrays;
    const size_t first = piece->cell_count;
    const size_t count = b->cell_count;
    const int32_t *segments = b->first_segments;
    const int32_t *records = b->list->segment_records + b->segments;
    const int64_t first_point = (int64_t)(piece->first_point + piece->point_count);
    if (arrays.starts)
        for (size_t i = 0; i < count; i++)
            arrays.starts[first + i] = first_point + (int64_t)i + segments[i];
    const int32_t *depths = b->list->depths;
    if (arrays.depth) {
#pragma GCC unroll 4
        for (size_t i = 0; i < count; i++)
            arrays.depth[first + i] = depths[records[segments[i]]];
    }
    for (size_t i = 0; arrays.color && i < count; i++)
        arrays.color[first + i] = color_of(b->list, records[segments[i]]);
}

/* A line that ends in this list is in the same part, and so lies as many cells back as it does lines. */
static void put_parents(const block *b, const bale_piece *piece)
{
    const bale_record_list *list = b->list;
    const bale_division *division = list->writer->job->division;
    const int32_t *records = list->segment_records + b->segments;
    uint8_t starts_line[BLOCK] = {0};
    for (size_t i = b->is_cut; i < b->cell_count; i++)
        starts_line[b->first_segments[i]] = 1;
    int32_t line = b->lines - 1;
    for (size_t i = 0; i < b->segment_count; i++)
        list->record_lines[records[i]] = line += starts_line[i];
    const int64_t first_cell = bale_cell_of(division, list->before.segments, list->before.lines);
    int64_t *parents = piece->arrays.parent + piece->cell_count;
    for (size_t i = 0; i < b->cell_count; i++) {
        const int32_t joint = b->sources[(size_t)b->first_segments[i] + i];
        if (point_of(list, joint)[3] < 0)
            parents[i] = -1;
        else if (joint >= 0)
            parents[i] = first_cell + list->record_lines[joint];
        else
            parents[i] =
                bale_cell_of(division, (uint64_t)list->joints[joint].segment, (uint64_t)list->joints[joint].line);
    }
}

static void put_indices(const block *b, const bale_piece *piece)
{
    uint8_t is_start[2 * BLOCK] = {0};
    for (size_t i = 0; i < b->cell_count; i++)
        is_start[(size_t)b->first_segments[i] + i] = 1;
    int64_t *indices = piece->arrays.index + piece->point_count;
    int64_t index = (int64_t)b->list->before.segments + b->segments;
    for (size_t i = 0, count = b->point_count; i < count; i++)
        indices[i] = index += 1 - is_start[i];
}

static bale_status put_segments(const block *b)
{
    bale_piece_writer *writer = b->list->writer;
    bale_piece *piece = &writer->piece;
    if (piece->segments + b->segment_count > writer->capacity)
        BALE_TRY(bale_writer_finish(writer));
    put_points(b, piece);
    put_cells(b, piece);
    if (piece->arrays.parent)
        put_parents(b, piece);
    if (piece->arrays.index)
        put_indices(b, piece);
    piece->segments += b->segment_count;
    piece->point_count += b->point_count;
    piece->cell_count += b->cell_count;
    return BALE_OK;
}

static bale_status lay_out_segments(block *b)
{
    if (b->segments == 0)
        look_back(b);
    if (b->only_counts)
        find_lines(b, true);
    else
        find_lines(b, false);
    BALE_TRY(b->only_counts ? BALE_OK : put_segments(b));
    b->lines += (int32_t)b->cell_count - b->is_cut;
    b->is_cut = false;
    return BALE_OK;
}

/* These number entries within the block. */
BALE_INLINE bale_record_kind kind_of(const block *b, int32_t entry)
{
    return (bale_record_kind)(b->tags[entry] & (KINDS - 1));
}
BALE_INLINE int32_t record_of(const block *b, int32_t entry)
{
    return (int32_t)((const real *)b->list->entries)[2 * (b->first + entry) + 1];
}

/* The point that an entry marks as a vertex, if it does. */
BALE_INLINE const real *vertex_of(const block *b, int32_t entry)
{
    return point_of(b->list, kind_of(b, entry) == BALE_RECORD_VERTEX ? b->tags[entry] >> (BALE_KIND_BITS + 1)
                                                                     : record_of(b, entry));
}

BALE_INLINE void note_depth(const block *b, int32_t entry)
{
    b->list->totals.deepest = BALE_MAX(b->list->totals.deepest, (uint32_t)b->list->depths[record_of(b, entry)]);
}

/* Most polygons have no other within them. This takes such a one whole if it ends in the block, and returns its `}`.
 * For any other it returns its `{`, and what it has written is written over later. */
BALE_INLINE int32_t put_simple_polygon(const block *b, int32_t open, const bale_polygon *polygon)
{
    bale_record_list *list = b->list;
    bale_piece *piece = &list->polygon_writer->piece;
    const bale_drawing *arrays = &piece->arrays;
    real *const rows = (real *)arrays->points + 3 * piece->point_count;
    int32_t close = open + 1;
    size_t count = 0;
    for (; close < b->count && kind_of(b, close) < BALE_RECORD_CLOSE; close++) {
        if (kind_of(b, close) != BALE_RECORD_DRAW && kind_of(b, close) != BALE_RECORD_MOVE) {
            memcpy(rows + 3 * count++, vertex_of(b, close), 3 * sizeof *rows);
            note_depth(b, close);
        }
    }
    if (close == b->count || kind_of(b, close) != BALE_RECORD_CLOSE)
        return open;
    note_depth(b, close);
    if (arrays->radius)
        memset((real *)arrays->radius + piece->point_count, 0, count * sizeof(real));
    for (size_t i = 0; arrays->index && i < count; i++)
        arrays->index[piece->point_count + i] = (int64_t)polygon->segments_before;
    bale_put_cell(piece, polygon->depth, (int32_t)polygon->color, -1);
    piece->point_count += count;
    list->totals.counts.polygons++;
    list->totals.counts.vertices += count;
    return close;
}

static bale_status put_polygons(const block *b)
{
    bale_record_list *list = b->list;
    bale_piece_writer *writer = list->polygon_writer;
    uint64_t segments = list->before.segments + (uint64_t)b->segments;
    size_t next_opened = 0;
    for (int32_t entry = 0, counted = 0; entry < b->count && (list->open_count || next_opened < b->opened_count);
         entry++) {
        entry = list->open_count ? entry : b->opened[next_opened];
        const bale_record_kind kind = kind_of(b, entry);
        if (kind == BALE_RECORD_DRAW || kind == BALE_RECORD_MOVE)
            continue;
        for (; writer->piece.arrays.index && counted < entry; counted++)
            segments += kind_of(b, counted) < BALE_RECORD_MOVE;
        const bale_polygon polygon = {.segments_before = segments,
                                      .color = color_of(list, record_of(b, entry)),
                                      .depth = list->depths[record_of(b, entry)]};
        next_opened += kind >= BALE_RECORD_OPEN;
        if (kind == BALE_RECORD_OPEN) {
            if (writer->piece.cell_count == writer->capacity ||
                writer->piece.point_count + BLOCK > 2 * writer->capacity)
                BALE_TRY(bale_writer_finish(writer));
            const int32_t open = entry;
            if ((entry = put_simple_polygon(b, open, &polygon)) != open)
                continue;
        }
        note_depth(b, entry);
        BALE_TRY(kind == BALE_RECORD_SHAPE ? bale_put_shape(list, polygon)
                                           : bale_shape_polygon(list, kind, vertex_of(b, entry), polygon));
    }
    return BALE_OK;
}

/* Where every record draws, their points are those of the lines, but for starts in earlier lists. */
static void enclose_records(const bale_record_list *list, ptrdiff_t first, ptrdiff_t end)
{
    enum { NUMBERS = 4 * LANES };
    vreal extremes[2][4];
    for (size_t k = 0; k < 4; k++) {
        extremes[0][k] = v_splat(INFINITY);
        extremes[1][k] = v_splat(-INFINITY);
    }
    for (; first + LANES <= end; first += LANES) {
        BALE_UNROLL
        for (size_t k = 0; k < 4; k++) {
            extremes[0][k] = v_min(v_load(point_of(list, first) + k * LANES), extremes[0][k]);
            extremes[1][k] = v_max(v_load(point_of(list, first) + k * LANES), extremes[1][k]);
        }
    }
    real found[2][NUMBERS];
    memcpy(found, extremes, sizeof found);
    double *bounds = list->writer->bounds;
    for (size_t i = 0; i < NUMBERS; i += 4) {
        for (size_t k = 0; k < 3; k++) {
            bounds[2 * k] = BALE_MIN((double)found[0][i + k], bounds[2 * k]);
            bounds[2 * k + 1] = BALE_MAX((double)found[1][i + k], bounds[2 * k + 1]);
        }
    }
    for (; first < end; first++)
        list->writer->kernels->enclose(point_of(list, first), 1, bounds);
}

static bale_status lay_out(bale_record_list *list)
{
    const bale_draw_job *job = list->writer->job;
    block b; /* not cleared, which would take as long as a short list does */
    b.list = list;
    b.segments = b.lines = 0;
    b.is_cut = false;
    b.only_counts = !job->sink && !job->arrays && !list->has_moves;
    memset((real *)list->entries + 2 * (size_t)list->count, 0, 2 * sizeof(vreal));
    for (b.first = 0; b.first < list->count; b.first += BLOCK) {
        b.count = BALE_MIN(list->count - b.first, BLOCK);
        find_segments(&b);
        BALE_TRY(b.segment_count > 0 ? lay_out_segments(&b) : BALE_OK);
        BALE_TRY(put_polygons(&b));
        b.segments += (int32_t)b.segment_count;
    }
    if (b.only_counts) {
        enclose_records(list, 0, list->in_lanes);
        enclose_records(list, list->in_lanes + BALE_SPARE_LANES, list->stored);
    }
    list->totals.counts.segments += (uint64_t)b.segments;
    list->totals.counts.lines += (uint64_t)b.lines;
    return BALE_OK;
}

const bale_layout_kernels BALE_BUILD_NAME(bale_layout_kernels) = {lay_out};
