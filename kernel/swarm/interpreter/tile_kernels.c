#include "swarm/interpreter/tile_kernels.h"

#include "simd/philox.h"
#include "simd/random.h"
#include "swarm/interpreter/motion_kernel.h"

/* It may go past `count` by more than a vector, but never past the end of a tile. */
BALE_INLINE void draw_tile(const bale_draw *draw, size_t count, bool uniform)
{
    const vstream stream = v_stream(draw->key, draw->block);
    const vreal lo = v_load(draw->first);
    const vreal hi = v_load(draw->second);
    const uint64_t *ids = draw->ids;
    real *values = draw->values;
    for (size_t i = 0; i < count; i += (size_t)RANDOM_VECTORS * LANES) {
        vbits bits[RANDOM_VECTORS][VALUES_PER_BLOCK];
        v_random_bits(&stream, ids + i, bits);
        BALE_UNROLL
        for (size_t v = 0; v < RANDOM_VECTORS; v++) {
            BALE_UNROLL
            for (size_t k = 0; k < VALUES_PER_BLOCK; k++)
                lanes_set(values + i + v * LANES, k,
                          uniform ? v_uniform(v_unit(bits[v][k]), lo, hi) : v_from_bits(bits[v][k]));
        }
    }
}

static void draw_uniform(const bale_draw *draw, size_t count) { draw_tile(draw, count, true); }
static void draw_bits(const bale_draw *draw, size_t count) { draw_tile(draw, count, false); }

/* The other variates take long chains of operations, which overlap only if each pass is a short loop. */
static void make_exponential(real *values, size_t count, vreal mean)
{
    for (size_t i = 0; i < count; i += LANES)
        v_store(values + i, mean * v_exponential(v_bits(v_load(values + i))));
}

static void draw_exponential(const bale_draw *draw, size_t count)
{
    draw_bits(draw, count);
    for (size_t k = 0; k < VALUES_PER_BLOCK; k++)
        make_exponential((real *)draw->values + k * STRIDE, count, v_load(draw->first));
}

static void draw_normal(const bale_draw *draw, size_t count)
{
    const vreal mean = v_load(draw->first);
    const vreal deviation = v_load(draw->second);
    draw_bits(draw, count);
    for (size_t k = 0; k < VALUES_PER_BLOCK; k += 2) {
        real *values = (real *)draw->values + k * STRIDE;
        make_exponential(values, count, v_splat(2));
        for (size_t i = 0; i < count; i += LANES) {
            vreal normal[2];
            v_normal_pair(lanes_get(values + i, 0), v_bits(lanes_get(values + i, 1)), normal);
            lanes_set(values + i, 0, normal[0] * deviation + mean);
            lanes_set(values + i, 1, normal[1] * deviation + mean);
        }
    }
}

static size_t count_true(bale_column flags, size_t count, size_t enough)
{
    size_t total = 0;
    for (size_t i = 0; i < count && total < enough; i += LANES)
        total += (size_t)__builtin_popcount(~v_lanes(v_is_zero(load_lanes(flags, i))) & lanes_present(i, count));
    return total;
}

BALE_INLINE void copy_stopped(real *turtle, const bale_stopped *kept, size_t index, bool saving)
{
    real *row = (real *)kept->rows + index * (BALE_POSE_COLUMNS + kept->column_count);
    BALE_UNROLL
    for (size_t k = 0; k < BALE_POSE_COLUMNS; k++)
        *(saving ? row + k : turtle + k * STRIDE) = saving ? turtle[k * STRIDE] : row[k];
    for (size_t k = 0; k < kept->column_count; k++) {
        real *cell = turtle + (size_t)kept->columns[k] * STRIDE;
        *(saving ? row + BALE_POSE_COLUMNS + k : cell) = saving ? *cell : row[BALE_POSE_COLUMNS + k];
    }
}

static size_t stop(void *tile, bale_column mask, size_t count, const double clock[2], bale_stopped *kept)
{
    const bale_column live = {(real *)tile + (size_t)BALE_COLUMN_LIVE * STRIDE, SIZE_MAX};
    const size_t before = kept->count;
    size_t after = before;
    for (size_t first = 0; first < count; first += WORD_LANES) {
        const uint64_t wanted = word_of_true(mask, first);
        after = wanted ? list_word(wanted & word_of_true(live, first), first, count, kept->lanes, after) : after;
    }
    for (size_t i = before; i < after; i++) {
        real *turtle = (real *)tile + kept->lanes[i];
        turtle[(size_t)BALE_COLUMN_STOPPED * STRIDE] = 1;
        turtle[(size_t)BALE_COLUMN_STOP_STEP * STRIDE] = (real)clock[0];
        turtle[(size_t)BALE_COLUMN_STOP_TIME * STRIDE] = (real)clock[1];
        turtle[(size_t)BALE_COLUMN_LIVE * STRIDE] = 0;
        copy_stopped(turtle, kept, i, true);
    }
    kept->count = after;
    return after - before;
}

static void keep_stopped(void *tile, size_t count, bale_stopped *kept)
{
    const bale_column stopped = {(real *)tile + (size_t)BALE_COLUMN_STOPPED * STRIDE, SIZE_MAX};
    for (size_t first = 0; first < count; first += WORD_LANES)
        kept->count = list_word(word_of_true(stopped, first), first, count, kept->lanes, kept->count);
    for (size_t i = 0; i < kept->count; i++)
        copy_stopped((real *)tile + kept->lanes[i], kept, i, true);
}

static void restore(void *tile, const bale_stopped *kept)
{
    for (size_t i = 0; i < kept->count; i++)
        copy_stopped((real *)tile + kept->lanes[i], kept, i, false);
}

static size_t find_live(void *tile, size_t count)
{
    real *live = (real *)tile + (size_t)BALE_COLUMN_LIVE * STRIDE;
    for (size_t i = 0; i < count; i += LANES)
        v_store(live + i, v_one_where(v_is_zero(lanes_get((real *)tile + i, BALE_COLUMN_STOPPED))));
    v_store(live + count, v_splat(0)); /* the gap between registers has room for this */
    return count_true((bale_column){live, SIZE_MAX}, count, SIZE_MAX);
}

static void set(void *column, bale_column mask, size_t count, double value)
{
    for (size_t i = 0; i < count; i += LANES)
        lanes_change((real *)column + i, 0, v_not(v_is_zero(load_lanes(mask, i))), v_splat(value));
}

static void fill(void *vector, double value) { v_store(vector, v_splat(value)); }

const bale_tile_kernels BALE_BUILD_NAME(bale_tile_kernels) = {
    .move = move,
    .draw = {[BALE_UNIFORM] = draw_uniform, [BALE_NORMAL] = draw_normal, [BALE_EXPONENTIAL] = draw_exponential},
    .count_true = count_true,
    .stop = stop,
    .keep_stopped = keep_stopped,
    .restore = restore,
    .find_live = find_live,
    .set = set,
    .fill = fill};
