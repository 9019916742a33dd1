#include "lsystem/batched/records.h"

#include "base/memory.h"
#include "geom/column_lanes.h"
#include "simd/interleave.h"

static void put_marks(const bale_trace *trace, const bale_column *given, unsigned tag, size_t first, size_t count)
{
    const bale_column columns[] = {given[0], given[1], given[2], given[3], given[4]};
    const vbits shared_part = v_wide_splat(BY_PRECISION((uint64_t)tag << 32 | tag, tag));
    real *marks = (real *)trace->marks + first * BALE_MARK_NUMBERS;
    int32_t *tags = trace->tags + first;
    for (size_t i = 0; i < count; i += LANES) {
        vreal rows[BALE_MARK_NUMBERS];
        v_interleave_four((vreal[]){load_lanes(columns[0], i), load_lanes(columns[1], i), load_lanes(columns[2], i),
                                    v_from_bits(v_whole(load_lanes(columns[3], i)))},
                          rows);
        BALE_UNROLL
        for (size_t k = 0; k < BALE_MARK_NUMBERS; k++)
            v_store(marks + i * BALE_MARK_NUMBERS + k * LANES, rows[k]);
        v_store_int32(tags + i,
                      v_bits_add(v_shift_left(v_whole(load_lanes(columns[4], i)), BALE_KIND_BITS), shared_part));
    }
}

static void put_in_order(const bale_trace *trace, const bale_mark_run *run)
{
    enum { GROUP = 8 };
    typedef int32_t group __attribute__((vector_size(GROUP * sizeof(int32_t)), aligned(sizeof(int32_t)), may_alias));
    int32_t *order = trace->order + run->offset;
    const size_t length = run->length;
    const size_t lanes = run->lanes;
    for (size_t k = 0; length < GROUP && k < length; k++)
        for (size_t lane = 0; lane < lanes; lane++)
            order[(size_t)run->places[lane] + k] = run->first_marks[k] + (int32_t)lane;
    for (size_t lane = 0; length >= GROUP && lane < lanes; lane++) {
        int32_t *own = order + run->places[lane];
        for (size_t k = 0; k + GROUP < length; k += GROUP)
            *(group *)(own + k) = *(const group *)(run->first_marks + k) + (int32_t)lane;
        *(group *)(own + length - GROUP) = *(const group *)(run->first_marks + length - GROUP) + (int32_t)lane;
    }
}

/* Each row is written with the link after it, which the next row replaces. Only the last is written exactly. */
BALE_INLINE int32_t lay_out_with(const bale_trace *trace, bale_piece *piece, size_t count, bool has_starts,
                                 bool has_depths)
{
    const real *marks = trace->marks;
    const int32_t *tags = trace->tags;
    const int32_t *order = trace->order + trace->laid - 1;
    const int32_t *last = order + count;
    real *row = (real *)piece->arrays.points + 3 * piece->point_count;
    int64_t point = (int64_t)(piece->first_point + piece->point_count);
    int64_t *starts = piece->arrays.starts;
    int32_t *depths = piece->arrays.depth;
    size_t cell = piece->cell_count;
    int32_t largest = 0;
    for (ptrdiff_t before = *order;; point++, row += 3) {
        const ptrdiff_t mark = *++order;
        int32_t link = 0;
        memcpy(&link, marks + mark * BALE_MARK_NUMBERS + BALE_MARK_LINK, sizeof link);
        if (link != before || tags[mark] != tags[before]) {
            largest = BALE_MAX(largest, tags[mark]);
            if (has_depths)
                depths[cell] = tags[mark] >> BALE_KIND_BITS;
            if (has_starts)
                starts[cell] = point;
            memcpy(row, marks + (ptrdiff_t)link * BALE_MARK_NUMBERS, BALE_MARK_NUMBERS * sizeof(real));
            cell++;
            point++;
            row += 3;
        }
        if (order == last)
            break;
        memcpy(row, marks + mark * BALE_MARK_NUMBERS, BALE_MARK_NUMBERS * sizeof(real));
        before = mark;
    }
    memcpy(row, marks + (ptrdiff_t)*last * BALE_MARK_NUMBERS, 3 * sizeof(real));
    piece->segments += count;
    piece->point_count = (size_t)point + 1 - piece->first_point;
    piece->cell_count = cell;
    return largest;
}

static int32_t lay_out_draws(const bale_trace *trace, bale_piece *piece, size_t count)
{
    if (piece->arrays.starts && piece->arrays.depth)
        return lay_out_with(trace, piece, count, true, true);
    return lay_out_with(trace, piece, count, piece->arrays.starts, piece->arrays.depth);
}

const bale_trace_kernels BALE_BUILD_NAME(bale_trace_kernels) = {put_marks, put_in_order, lay_out_draws};
