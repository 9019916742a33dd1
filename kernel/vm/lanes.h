/* One vector of a tile's turtles. A pointer to its lanes in the first column reaches those in all the others. */
#ifndef BALE_VM_LANES_H
#define BALE_VM_LANES_H

#include "geom/vec3.h"
#include "vm/tile_kernels.h"

enum { STRIDE = BALE_REGISTER_STRIDE / sizeof(real) };

BALE_INLINE vreal load_lanes(bale_column column, size_t i)
{
    return v_load((const real *)column.data + (i & column.wrap));
}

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

/* A bit for each lane from i on that is one of the first `count`. */
BALE_INLINE unsigned lanes_present(size_t i, size_t count)
{
    return count - i < LANES ? (1U << (count - i)) - 1 : ALL_LANES;
}

#endif
