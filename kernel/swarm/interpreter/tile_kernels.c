#include "swarm/interpreter/tile_kernels.h"

#include "swarm/interpreter/draw_kernel.h"
#include "swarm/interpreter/motion_kernel.h"

#include <string.h>

BALE_INLINE bool has_lane(bale_column flags, size_t count, bool is_true)
{
    for (size_t first = 0; first < count; first += WORD_LANES)
        if (word_before(is_true ? word_of_true(flags, first) : ~word_of_true(flags, first), first, count))
            return true;
    return false;
}

static bool has_zero(bale_column flags, size_t count) { return has_lane(flags, count, false); }
static bool has_true(bale_column flags, size_t count) { return has_lane(flags, count, true); }

/* The places of a byte's set bits, a byte each. */
#define PLACE(byte, bit) ((uint64_t)((byte) >> (bit)&1) * (bit) << 8 * __builtin_popcount((byte) & ((1U << (bit)) - 1)))
#define PLACES(n) (PLACE(n, 1) | PLACE(n, 2) | PLACE(n, 3) | PLACE(n, 4) | PLACE(n, 5) | PLACE(n, 6) | PLACE(n, 7))
#define PLACES_4(n) PLACES(n), PLACES((n) + 1), PLACES((n) + 2), PLACES((n) + 3)
#define PLACES_16(n) PLACES_4(n), PLACES_4((n) + 4), PLACES_4((n) + 8), PLACES_4((n) + 12)
#define PLACES_64(n) PLACES_16(n), PLACES_16((n) + 16), PLACES_16((n) + 32), PLACES_16((n) + 48)
static const uint64_t places_of_bits[] = {PLACES_64(0U), PLACES_64(64U), PLACES_64(128U), PLACES_64(192U)};

/* With no branch that depends on the flags, which are often random. */
static size_t list_true(bale_column flags, size_t count, uint8_t *lanes)
{
    size_t length = 0;
    for (size_t first = 0; first < count; first += WORD_LANES) {
        const uint64_t bits = word_before(word_of_true(flags, first), first, count);
        BALE_UNROLL
        for (size_t i = 0; i < WORD_LANES; i += 8) {
            const uint64_t places = places_of_bits[bits >> i & 0xFF] + (first + i) * (UINT64_MAX / 0xFF);
            memcpy(lanes + length, &places, sizeof places);
            length += (size_t)__builtin_popcount(bits >> i & 0xFF);
        }
    }
    if (length > 0)
        memset(lanes + length, lanes[length - 1], LANES);
    return length;
}

/* Each vector is stored whole, since a load would have to wait for stores of single lanes. */
static void gather(const bale_packed_lanes *lanes, const uint32_t *registers, size_t register_count)
{
    const bale_column *whole = lanes->whole;
    const bale_column *packed = lanes->packed;
    for (size_t i = 0, count = lanes->count; i < count; i += LANES) {
        size_t from[LANES];
        uint64_t ids[LANES];
        BALE_UNROLL
        for (size_t lane = 0; lane < LANES; lane++) {
            from[lane] = lanes->lanes[i + lane];
            ids[lane] = lanes->ids[from[lane]];
        }
        memcpy(lanes->packed_ids + i, ids, sizeof ids);
        for (const uint32_t *r = registers; r < registers + register_count; r++) {
            real picked[LANES];
            BALE_UNROLL
            for (size_t lane = 0; lane < LANES; lane++)
                picked[lane] = ((const real *)whole[*r].data)[from[lane]];
            v_store((real *)packed[*r].data + i, v_load(picked));
        }
    }
}

static void scatter(const bale_packed_lanes *lanes, const uint32_t *registers, size_t register_count)
{
    for (size_t i = 0; i < lanes->count; i += LANES) {
        size_t to[LANES];
        BALE_UNROLL
        for (size_t lane = 0; lane < LANES; lane++)
            to[lane] = lanes->lanes[i + lane];
        for (const uint32_t *r = registers; r < registers + register_count; r++) {
            const vreal packed = v_load((const real *)lanes->packed[*r].data + i);
            real *whole = lanes->whole[*r].data;
            BALE_UNROLL
            for (size_t lane = LANES; lane-- > 0;) /* so that the true last lane overwrites its repeats */
                whole[to[lane]] = packed[lane];
        }
    }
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
    size_t total = 0;
    for (size_t i = 0; i < count; i += LANES) {
        const vmask is_live = v_is_zero(lanes_get((real *)tile + i, BALE_COLUMN_STOPPED));
        v_store(live + i, v_one_where(is_live));
        total += (size_t)__builtin_popcount(v_lanes(is_live) & lanes_present(i, count));
    }
    v_store(live + count, v_splat(0)); /* the gap between registers has room for this */
    return total;
}

static void set(void *column, bale_column mask, size_t count, double value)
{
    for (size_t i = 0; i < count; i += LANES)
        lanes_change((real *)column + i, 0, v_not(v_is_zero(load_lanes(mask, i))), v_splat(value));
}

static void fill(void *vector, double value) { v_store(vector, v_splat(value)); }

const bale_tile_kernels BALE_BUILD_NAME(bale_tile_kernels) = {
    .lanes = LANES,
    .move = move,
    .move_lanes = move_lanes,
    .draw = {[BALE_UNIFORM] = draw_uniform, [BALE_NORMAL] = draw_normal, [BALE_EXPONENTIAL] = draw_exponential},
    .has_zero = has_zero,
    .has_true = has_true,
    .list_true = list_true,
    .gather = gather,
    .scatter = scatter,
    .stop = stop,
    .keep_stopped = keep_stopped,
    .restore = restore,
    .find_live = find_live,
    .set = set,
    .fill = fill};
