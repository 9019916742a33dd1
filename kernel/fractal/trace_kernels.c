#include "fractal/trace.h"

#include "base/memory.h"
#include "simd/vector.h"

#include <string.h>

/* All but the last may be written with the number after them, which the next row replaces. */
BALE_INLINE void put_row(real *row, const real *mark, size_t numbers) { memcpy(row, mark, numbers * sizeof *row); }

static int32_t lay_out_draws(const bale_trace *trace, bale_piece *piece)
{
    const real *marks = trace->marks;
    const int32_t *tags = trace->tags;
    const ptrdiff_t count = trace->count;
    real *rows = piece->arrays.points;
    int64_t *starts = piece->arrays.starts;
    int32_t *depths = piece->arrays.depth;
    const size_t first_point = piece->first_point;
    size_t row = piece->point_count;
    size_t cell = piece->cell_count;
    for (ptrdiff_t i = 1; i < count; i++) {
        const ptrdiff_t link = (ptrdiff_t)marks[i * BALE_MARK_NUMBERS + BALE_MARK_LINK];
        if (link != i - 1 || tags[i] != tags[i - 1]) {
            if (starts)
                starts[cell] = (int64_t)(first_point + row);
            if (depths)
                depths[cell] = tags[i] >> BALE_KIND_BITS;
            cell++;
            put_row(rows + 3 * row++, marks + link * BALE_MARK_NUMBERS, BALE_MARK_NUMBERS);
        }
        if (__builtin_expect(i + 1 < count, true))
            put_row(rows + 3 * row++, marks + i * BALE_MARK_NUMBERS, BALE_MARK_NUMBERS);
        else
            put_row(rows + 3 * row++, marks + i * BALE_MARK_NUMBERS, 3);
    }
    piece->segments += (size_t)count - 1;
    piece->point_count = row;
    piece->cell_count = cell;
    int32_t largest = 0;
    for (ptrdiff_t i = 0; i < count; i++)
        largest = BALE_MAX(largest, tags[i]);
    return largest;
}

const bale_trace_kernels BALE_BUILD_NAME(bale_trace_kernels) = {lay_out_draws};
