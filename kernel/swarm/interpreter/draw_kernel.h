/* The kernels for DRAW, which make a block of random values for each turtle of a tile. */
#ifndef BALE_SWARM_INTERPRETER_DRAW_KERNEL_H
#define BALE_SWARM_INTERPRETER_DRAW_KERNEL_H

#include "simd/philox.h"
#include "simd/random.h"
#include "swarm/interpreter/lanes.h"

typedef enum { BITS_BY_KEYS, RAW_BITS, ANY_UNIFORM, SHORT_UNIFORM } draw_form;

/* It may go past `count` by more than a vector, but never past the end of a tile. */
BALE_INLINE void draw_tile(const bale_draw *draw, size_t count, draw_form form, bool ids_are_near)
{
    const vstream stream = v_stream(draw->key, draw->block);
    const vreal lo = v_load(draw->first.data);
    const vreal hi = v_load(draw->second.data);
    const uint64_t *ids = draw->ids;
    const vbits high = v_word_splat(*ids >> 32);
    real *values = draw->values;
    for (size_t i = 0; i < count; i += (size_t)RANDOM_VECTORS * LANES) {
        vbits bits[RANDOM_VECTORS][VALUES_PER_BLOCK];
        v_random_bits(&stream, ids + i, form == BITS_BY_KEYS ? draw->keys + i : NULL, ids_are_near ? &high : NULL,
                      bits);
        BALE_UNROLL
        for (size_t v = 0; v < RANDOM_VECTORS; v++) {
            BALE_UNROLL
            for (size_t k = 0; k < VALUES_PER_BLOCK; k++)
                lanes_set(values + i + v * LANES, k,
                          form <= RAW_BITS        ? v_from_bits(bits[v][k])
                          : form == SHORT_UNIFORM ? v_short_uniform(bits[v][k], lo, hi)
                                                  : v_uniform(v_unit(bits[v][k]), lo, hi));
        }
    }
}

static void draw_bits(const bale_draw *draw, size_t count)
{
    if (draw->keys)
        draw_tile(draw, count, BITS_BY_KEYS, false);
    else if (draw->ids_are_near)
        draw_tile(draw, count, RAW_BITS, true);
    else
        draw_tile(draw, count, RAW_BITS, false);
}

static void draw_any_uniform(const bale_draw *draw, size_t count)
{
    draw_bits(draw, count);
    for (size_t k = 0; k < VALUES_PER_BLOCK; k++) {
        real *values = (real *)draw->values + k * STRIDE;
        for (size_t i = 0; i < count; i += LANES)
            v_store(values + i, v_uniform(v_unit(v_bits(v_load(values + i))), load_lanes(draw->first, i),
                                          load_lanes(draw->second, i)));
    }
}

static void draw_uniform(const bale_draw *draw, size_t count)
{
    if (draw->keys || !draw->ids_are_near)
        draw_any_uniform(draw, count);
    else if (v_has_short_uniform(v_load(draw->first.data), v_load(draw->second.data)))
        draw_tile(draw, count, SHORT_UNIFORM, true);
    else
        draw_tile(draw, count, ANY_UNIFORM, true);
}

/* The other variates take long chains of operations, which overlap only if each pass is a short loop. */
static void make_exponential(real *values, size_t count, bale_column mean)
{
    _Alignas(BALE_WIDEST_VECTOR) real parts[3 * STRIDE];
    for (size_t i = 0; i < count; i += LANES) {
        const vsplit unit = v_split_normal(v_fine_unit(v_bits(v_load(values + i))));
        lanes_set(parts + i, 0, unit.excess);
        lanes_set(parts + i, 1, unit.exponent);
        lanes_set(parts + i, 2, v_log_ratio(unit));
    }
    for (size_t i = 0; i < count; i += LANES) {
        const vsplit unit = {lanes_get(parts + i, 0), lanes_get(parts + i, 1)};
        v_store(values + i, load_lanes(mean, i) * (v_splat(0) - v_log_by_ratio(unit, lanes_get(parts + i, 2))));
    }
}

static void draw_exponential(const bale_draw *draw, size_t count)
{
    draw_bits(draw, count);
    for (size_t k = draw->first_value; k < draw->end_value; k++)
        make_exponential((real *)draw->values + k * STRIDE, count, draw->first);
}

static void draw_normal(const bale_draw *draw, size_t count)
{
    const bale_column means = draw->first;
    const bale_column deviations = draw->second;
    vreal two = v_splat(2);
    draw_bits(draw, count);
    for (size_t k = draw->first_value / 2 * 2; k < draw->end_value; k += 2) {
        real *values = (real *)draw->values + k * STRIDE;
        make_exponential(values, count, (bale_column){&two, 0});
        for (size_t i = 0; i < count; i += LANES) {
            const vreal mean = load_lanes(means, i);
            const vreal deviation = load_lanes(deviations, i);
            vreal normal[2];
            v_normal_pair(lanes_get(values + i, 0), v_bits(lanes_get(values + i, 1)), normal);
            lanes_set(values + i, 0, normal[0] * deviation + mean);
            lanes_set(values + i, 1, normal[1] * deviation + mean);
        }
    }
}

#endif
