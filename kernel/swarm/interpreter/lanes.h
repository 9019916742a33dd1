/* One vector of a tile's turtles. A pointer to its lanes in the first column reaches those in all the others. */
#ifndef BALE_SWARM_INTERPRETER_LANES_H
#define BALE_SWARM_INTERPRETER_LANES_H

#include "base/memory.h"
#include "geom/column_lanes.h"
#include "geom/vec3.h"
#include "swarm/interpreter/tile_kernels.h"

enum { STRIDE = BALE_REGISTER_STRIDE / sizeof(real) };

BALE_INLINE vreal lanes_get(const real *lanes, size_t column) { return v_load(lanes + column * STRIDE); }
BALE_INLINE void lanes_set(real *lanes, size_t column, vreal x) { v_store(lanes + column * STRIDE, x); }
BALE_INLINE vmask lanes_true(const real *lanes, size_t column) { return v_not(v_is_zero(lanes_get(lanes, column))); }

BALE_INLINE void lanes_change(real *lanes, size_t column, vmask where, vreal x)
{
    lanes_set(lanes, column, v_select(where, x, lanes_get(lanes, column)));
}

BALE_INLINE vec3 lanes_get_vector(const real *lanes, size_t column)
{
    return (vec3){lanes_get(lanes, column), lanes_get(lanes, column + 1), lanes_get(lanes, column + 2)};
}

BALE_INLINE void lanes_change_vector(real *lanes, size_t column, vmask where, vec3 a)
{
    lanes_change(lanes, column, where, a.x);
    lanes_change(lanes, column + 1, where, a.y);
    lanes_change(lanes, column + 2, where, a.z);
}

/* Of a word of lanes from `first` on, the bits of those below `end`. */
BALE_INLINE uint64_t word_before(uint64_t bits, size_t first, size_t end)
{
    return end - first < WORD_LANES ? bits & ((UINT64_C(1) << (end - first)) - 1) : bits;
}

/* Adds to a list the lanes that have a bit in the word from `first` on, and are below `end`. Returns its new length. */
BALE_INLINE size_t list_word(uint64_t bits, size_t first, size_t end, uint8_t *list, size_t length)
{
    for (bits = word_before(bits, first, end); bits; bits &= bits - 1)
        list[length++] = (uint8_t)(first + (size_t)__builtin_ctzll(bits));
    return length;
}

BALE_INLINE uint64_t word_of_true(bale_column flags, size_t first)
{
    if (!flags.wrap)
        return *(const real *)flags.data != 0 ? UINT64_MAX : 0;
    uint64_t zeros = 0;
    BALE_UNROLL
    for (size_t i = 0; i < WORD_LANES; i += LANES)
        zeros |= (uint64_t)v_lanes(v_is_zero(v_load((const real *)flags.data + first + i))) << i;
    return ~zeros;
}

#endif
