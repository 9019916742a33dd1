#include "vm/tile_kernels.h"

#include "simd/random.h"
#include "vm/motion_kernel.h"

BALE_INLINE void store_variates(bale_variate variate, const vbits *bits, vreal first, vreal second, real *values)
{
    vreal normal[2] = {0};
    BALE_UNROLL
    for (size_t k = 0; k < VALUES_PER_BLOCK; k++, values += STRIDE) {
        if (variate == BALE_NORMAL && k % 2 == 0)
            v_normal_pair(bits + k, normal);
        if (variate == BALE_NORMAL)
            v_store(values, normal[k % 2] * second + first);
        else if (variate == BALE_UNIFORM)
            v_store(values, v_uniform(v_unit(bits[k]), first, second));
        else
            v_store(values, first * v_exponential(bits[k]));
    }
}

/* It may go past `count` by more than a vector, but never past the end of a tile. */
BALE_INLINE void draw_tile(bale_variate variate, const bale_draw *draw, size_t count)
{
    const vstream stream = v_stream(draw->key, draw->block);
    const vreal first = v_load(draw->first);
    const vreal second = v_load(draw->second);
    const uint64_t *ids = draw->ids;
    real *values = draw->values;
    for (size_t i = 0; i < count; i += (size_t)RANDOM_VECTORS * LANES) {
        vbits bits[RANDOM_VECTORS][VALUES_PER_BLOCK];
        v_random_bits(&stream, ids + i, bits);
        BALE_UNROLL
        for (size_t v = 0; v < RANDOM_VECTORS; v++)
            store_variates(variate, bits[v], first, second, values + i + v * LANES);
    }
}

static void draw_uniform(const bale_draw *draw, size_t count) { draw_tile(BALE_UNIFORM, draw, count); }
static void draw_normal(const bale_draw *draw, size_t count) { draw_tile(BALE_NORMAL, draw, count); }
static void draw_exponential(const bale_draw *draw, size_t count) { draw_tile(BALE_EXPONENTIAL, draw, count); }

static size_t count_true(bale_column flags, size_t count, size_t enough)
{
    size_t total = 0;
    for (size_t i = 0; i < count && total < enough; i += LANES) {
        const unsigned present = count - i < LANES ? (1U << (count - i)) - 1 : ALL_LANES;
        total += (size_t)__builtin_popcount(~v_lanes(v_is_zero(load_lanes(flags, i))) & present);
    }
    return total;
}

static void fill(void *vector, double value) { v_store(vector, v_splat(value)); }

const bale_tile_kernels BALE_BUILD_NAME(bale_tile_kernels) = {
    .move = move,
    .draw = {[BALE_UNIFORM] = draw_uniform, [BALE_NORMAL] = draw_normal, [BALE_EXPONENTIAL] = draw_exponential},
    .count_true = count_true,
    .fill = fill};
