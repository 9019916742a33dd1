#include "lsystem/batched/records.h"

#include "base/memory.h"
#include "geom/column_lanes.h"
#include "simd/interleave.h"

static void put_records(const bale_record_list *list, const bale_column *given, unsigned tag, size_t first,
                        size_t count)
{
    const bale_column columns[] = {given[0], given[1], given[2], given[3], given[4]};
    const vbits shared_part = v_wide_splat(BY_PRECISION((uint64_t)tag << 32 | tag, tag));
    real *records = (real *)list->records + first * BALE_RECORD_NUMBERS;
    int32_t *tags = list->tags + first;
    for (size_t i = 0; i < count; i += LANES) {
        vreal rows[BALE_RECORD_NUMBERS];
        v_interleave_four((vreal[]){load_lanes(columns[0], i), load_lanes(columns[1], i), load_lanes(columns[2], i),
                                    v_from_bits(v_whole(load_lanes(columns[3], i)))},
                          rows);
        BALE_UNROLL
        for (size_t k = 0; k < BALE_RECORD_NUMBERS; k++)
            v_store(records + i * BALE_RECORD_NUMBERS + k * LANES, rows[k]);
        v_store_int32(tags + i,
                      v_bits_add(v_shift_left(v_whole(load_lanes(columns[4], i)), BALE_KIND_BITS), shared_part));
    }
}

static void put_in_order(const bale_record_list *list, const bale_record_run *run)
{
    enum { GROUP = 8 };
    typedef int32_t group __attribute__((vector_size(GROUP * sizeof(int32_t)), aligned(sizeof(int32_t)), may_alias));
    int32_t *order = list->order + run->offset;
    const size_t length = run->length;
    const size_t lanes = run->lanes;
    for (size_t k = 0; length < GROUP && k < length; k++)
        for (size_t lane = 0; lane < lanes; lane++)
            order[(size_t)run->places[lane] + k] = run->first_records[k] + (int32_t)lane;
    for (size_t lane = 0; length >= GROUP && lane < lanes; lane++) {
        int32_t *own = order + run->places[lane];
        for (size_t k = 0; k + GROUP < length; k += GROUP)
            *(group *)(own + k) = *(const group *)(run->first_records + k) + (int32_t)lane;
        *(group *)(own + length - GROUP) = *(const group *)(run->first_records + length - GROUP) + (int32_t)lane;
    }
}

/* Each row is written with the link after it, which the next row replaces. Only the last is written exactly. */
BALE_INLINE int32_t lay_out_with(const bale_record_list *list, bale_piece *piece, size_t count, bool has_starts,
                                 bool has_depths)
{
    const real *records = list->records;
    const int32_t *tags = list->tags;
    const int32_t *order = list->order + list->laid - 1;
    const int32_t *last = order + count;
    real *row = (real *)piece->arrays.points + 3 * piece->point_count;
    int64_t point = (int64_t)(piece->first_point + piece->point_count);
    int64_t *starts = piece->arrays.starts;
    int32_t *depths = piece->arrays.depth;
    size_t cell = piece->cell_count;
    int32_t largest = 0;
    for (ptrdiff_t before = *order;; point++, row += 3) {
        const ptrdiff_t record = *++order;
        int32_t link = 0;
        memcpy(&link, records + record * BALE_RECORD_NUMBERS + BALE_RECORD_LINK, sizeof link);
        if (link != before || tags[record] != tags[before]) {
            largest = BALE_MAX(largest, tags[record]);
            if (has_depths)
                depths[cell] = tags[record] >> BALE_KIND_BITS;
            if (has_starts)
                starts[cell] = point;
            memcpy(row, records + (ptrdiff_t)link * BALE_RECORD_NUMBERS, BALE_RECORD_NUMBERS * sizeof(real));
            cell++;
            point++;
            row += 3;
        }
        if (order == last)
            break;
        memcpy(row, records + record * BALE_RECORD_NUMBERS, BALE_RECORD_NUMBERS * sizeof(real));
        before = record;
    }
    memcpy(row, records + (ptrdiff_t)*last * BALE_RECORD_NUMBERS, 3 * sizeof(real));
    piece->segments += count;
    piece->point_count = (size_t)point + 1 - piece->first_point;
    piece->cell_count = cell;
    return largest;
}

static int32_t lay_out_draws(const bale_record_list *list, bale_piece *piece, size_t count)
{
    if (piece->arrays.starts && piece->arrays.depth)
        return lay_out_with(list, piece, count, true, true);
    return lay_out_with(list, piece, count, piece->arrays.starts, piece->arrays.depth);
}

const bale_record_list_kernels BALE_BUILD_NAME(bale_record_list_kernels) = {put_records, put_in_order, lay_out_draws};
