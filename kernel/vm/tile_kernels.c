#include "vm/tile_kernels.h"

#include "simd/random.h"
#include "vm/motion_kernel.h"

BALE_INLINE void draw_tile(bale_variate variate, const bale_draw *draw, size_t count)
{
    const vstream stream = v_stream(draw->key, draw->block);
    const vreal first = v_load(draw->first);
    const vreal second = v_load(draw->second);
    const uint64_t *ids = draw->ids;
    real *values = draw->values;
    for (size_t i = 0; i < count; i += LANES) {
        vbits bits[VALUES_PER_BLOCK];
        v_random_bits(&stream, ids + i, bits);
        BALE_UNROLL
        for (size_t k = 0; k < VALUES_PER_BLOCK; k += 2) {
            vreal pair[2];
            if (variate == BALE_NORMAL)
                v_normal_pair(bits + k, pair);
            BALE_UNROLL
            for (size_t j = 0; j < 2; j++) {
                if (variate == BALE_NORMAL)
                    pair[j] = pair[j] * second + first;
                else if (variate == BALE_UNIFORM)
                    pair[j] = v_uniform(v_unit(bits[k + j]), first, second);
                else
                    pair[j] = first * v_exponential(bits[k + j]);
                v_store(values + (k + j) * STRIDE + i, pair[j]);
            }
        }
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

static void fill(void *vector, double value)
{
    v_store(vector, v_splat(value));
}

const bale_tile_kernels BALE_BUILD_NAME(bale_tile_kernels) = {
    .move = move,
    .draw = {[BALE_UNIFORM] = draw_uniform, [BALE_NORMAL] = draw_normal, [BALE_EXPONENTIAL] = draw_exponential},
    .count_true = count_true,
    .fill = fill};
