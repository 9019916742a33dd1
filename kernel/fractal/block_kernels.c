/* Three vectors hold LANES points, and each of the three starts at another of x, y and z. */
#include "fractal/block.h"

#include "base/memory.h"
#include "simd/vector.h"

#include <string.h>

typedef struct {
    vreal axes[BALE_LOCAL_PARTS][3], origin[3];
    const real *columns[BALE_LOCAL_PARTS];
} vstamp;

BALE_INLINE void spread(const double xyz[3], vreal vectors[3])
{
    static const real parts[] = {0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2};
    BALE_UNROLL
    for (size_t v = 0; v < 3; v++) {
        const vreal part = v_load(parts + v * LANES % 3);
        vectors[v] = v_select(v_is_zero(part), v_splat(xyz[0]),
                              v_select(v_equal(part, v_splat(1)), v_splat(xyz[1]), v_splat(xyz[2])));
    }
}

/* The origin comes last, so that a point far from the world's is rounded only once at that size. */
BALE_INLINE void place_group(const vstamp *stamp, int part_count, size_t first, real *rows, bool far)
{
    BALE_UNROLL
    for (size_t v = 0; v < 3; v++) {
        const size_t at = 3 * first + v * LANES;
        vreal sum = stamp->axes[0][v] * v_load(stamp->columns[0] + at);
        BALE_UNROLL
        for (int k = 1; k < part_count; k++)
            sum = v_fma(stamp->axes[k][v], v_load(stamp->columns[k] + at), sum);
        if (far)
            v_stream_store(rows + v * LANES, sum + stamp->origin[v]);
        else
            v_store(rows + v * LANES, sum + stamp->origin[v]);
    }
}

BALE_INLINE void place_few(const vstamp *stamp, int part_count, size_t first, size_t count, real *rows)
{
    real group[3 * LANES];
    place_group(stamp, part_count, first, group, false);
    memcpy(rows, group, 3 * count * sizeof *rows);
}

BALE_INLINE void place_parts(const bale_point_block *block, const bale_stamp *given, int part_count, size_t first,
                             size_t count, real *rows, bool far)
{
    vstamp stamp;
    spread(given->origin, stamp.origin);
    BALE_UNROLL
    for (int k = 0; k < part_count; k++) {
        spread(given->axes[block->parts[k]], stamp.axes[k]);
        stamp.columns[k] = (const real *)block->columns[k] + 3 * first;
    }
    if (count < LANES) {
        place_few(&stamp, part_count, 0, count, rows);
        return;
    }
    /* The first point whose row starts a vector. The factor is the inverse of 3, modulo any number of lanes. */
    size_t done = (0 - (uintptr_t)rows / sizeof(real)) * 11 % LANES;
    if (far) {
        __builtin_prefetch(rows + 3 * count - 1, 1);
        place_few(&stamp, part_count, 0, done, rows);
        for (; done + LANES <= count; done += LANES)
            place_group(&stamp, part_count, done, rows + 3 * done, true);
        place_few(&stamp, part_count, done, count - done, rows + 3 * done);
        return;
    }
    for (done = 0; done + LANES < count; done += LANES)
        place_group(&stamp, part_count, done, rows + 3 * done, false);
    place_group(&stamp, part_count, count - LANES, rows + 3 * (count - LANES), false);
}

static void place(const bale_point_block *block, const bale_stamp *stamp, size_t first, size_t count, void *rows,
                  bool far)
{
    switch (block->part_count) {
    case 2: place_parts(block, stamp, 2, first, count, rows, far); break;
    case 3: place_parts(block, stamp, 3, first, count, rows, far); break;
    default: place_parts(block, stamp, 4, first, count, rows, far); break; /* two headings are always in the plane */
    }
}

static void enclose(const void *rows, size_t count, double bounds[6])
{
    const real *numbers = rows;
    real extremes[2][3 * LANES];
    size_t done = 0;
    if (count >= (size_t)4 * LANES) {
        vreal low[3] = {v_splat(INFINITY), v_splat(INFINITY), v_splat(INFINITY)};
        vreal high[3] = {-low[0], -low[0], -low[0]};
        for (; done + LANES <= count; done += LANES) {
            BALE_UNROLL
            for (size_t v = 0; v < 3; v++) {
                low[v] = v_min(v_load(numbers + 3 * done + v * LANES), low[v]);
                high[v] = v_max(v_load(numbers + 3 * done + v * LANES), high[v]);
            }
        }
        for (size_t v = 0; v < 3; v++) {
            v_store(extremes[0] + v * LANES, low[v]);
            v_store(extremes[1] + v * LANES, high[v]);
        }
    }
    for (size_t k = 0; k < 3; k++) {
        double low = bounds[2 * k];
        double high = bounds[2 * k + 1];
        for (size_t i = k; done && i < (size_t)3 * LANES; i += 3) {
            low = BALE_MIN(extremes[0][i], low);
            high = BALE_MAX(extremes[1][i], high);
        }
        for (size_t i = 3 * done + k; i < 3 * count; i += 3) {
            low = BALE_MIN(numbers[i], low);
            high = BALE_MAX(numbers[i], high);
        }
        bounds[2 * k] = low;
        bounds[2 * k + 1] = high;
    }
}

static void shift_starts(int64_t *restrict to, const int32_t *restrict from, size_t count, int64_t offset)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] + offset;
}

static void shift_depths(int32_t *restrict to, const int32_t *restrict from, size_t count, int32_t offset)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i] + offset;
}

static void finish(void) { v_finish_streaming(); }

const bale_block_kernels BALE_BUILD_NAME(bale_block_kernels) = {place, enclose, shift_starts, shift_depths, finish};
