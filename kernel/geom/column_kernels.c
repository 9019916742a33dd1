#include "geom/columns.h"

#include "geom/column_lanes.h"
#include "simd/interleave.h"
#include "simd/lookup.h"

BALE_INLINE bool are_whole_rows(const bale_numbers *columns, size_t width, void *const *packed)
{
    return width >= 3 && packed[0] && packed[1] && packed[2] && bale_are_interleaved(columns);
}

static void gather_rows(const real *rows, size_t count, void *const packed[3])
{
    real *const parts[] = {packed[0], packed[1], packed[2]};
    for (size_t i = 0; i < count; i += LANES) {
        vreal xyz[3];
        if (count - i >= LANES)
            v_load_interleaved(rows + 3 * i, LANES, xyz);
        else
            v_load_interleaved(rows + 3 * i, count - i, xyz);
        BALE_UNROLL
        for (size_t k = 0; k < 3; k++)
            v_store(parts[k] + i, xyz[k]);
    }
}

static void gather_one(const bale_numbers *from, size_t first, size_t count, real *packed)
{
    if (!bale_is_column(from)) {
        const vreal same = v_splat(from->number);
        for (size_t i = 0; i < count; i += LANES)
            v_store(packed + i, same);
        return;
    }
    const char *row = bale_row_of(from, first);
    const ptrdiff_t stride = bale_stride_of(from);
    if (count % LANES)
        v_store(packed + count - count % LANES, v_splat(0));
    if (stride == sizeof(real))
        memcpy(packed, row, count * sizeof(real));
    else {
#pragma GCC unroll 8
        for (size_t i = 0; i < count; i++)
            memcpy(packed + i, row + (ptrdiff_t)i * stride, sizeof(real));
    }
}

static void gather(const bale_numbers *from, size_t width, size_t first, size_t count, void *const *packed)
{
    for (size_t k = 0; k < width; k++) {
        if (are_whole_rows(from + k, width - k, packed + k)) {
            gather_rows((const real *)bale_row_of(from + k, first), count, packed + k);
            k += 2;
        } else if (packed[k]) {
            gather_one(from + k, first, count, packed[k]);
        }
    }
}

static void scatter_rows(real *rows, size_t count, void *const packed[3])
{
    const real *const parts[] = {packed[0], packed[1], packed[2]};
    for (size_t i = 0; i < count; i += LANES) {
        const vreal xyz[] = {v_load(parts[0] + i), v_load(parts[1] + i), v_load(parts[2] + i)};
        if (count - i >= LANES)
            v_store_interleaved(rows + 3 * i, xyz, false);
        else
            v_store_first_interleaved(rows + 3 * i, count - i, xyz);
    }
}

static void scatter_one(const bale_numbers *to, size_t first, size_t count, const real *packed)
{
    char *row = bale_row_of(to, first);
    const ptrdiff_t stride = bale_stride_of(to);
    if (stride == sizeof(real))
        memcpy(row, packed, count * sizeof(real));
    else
        for (size_t i = 0; i < count; i++)
            memcpy(row + (ptrdiff_t)i * stride, packed + i, sizeof(real));
}

static void scatter(const bale_numbers *to, size_t width, size_t first, size_t count, void *const *packed)
{
    for (size_t k = 0; k < width; k++) {
        if (are_whole_rows(to + k, width - k, packed + k)) {
            scatter_rows((real *)bale_row_of(to + k, first), count, packed + k);
            k += 2;
        } else if (packed[k] && bale_is_column(to + k)) {
            scatter_one(to + k, first, count, packed[k]);
        }
    }
}

static void look_up(bale_column table, bale_column places, void *values, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        v_store((real *)values + i, v_gather(table.data, table.wrap, load_lanes(places, i)));
}

const bale_column_kernels BALE_BUILD_NAME(bale_column_kernels) = {gather, scatter, look_up};
