/* What the text from ir/emit.c is written in. Only native code includes this.
 *
 * A variable holds an operation's outputs for a group of VECTORS vectors. They go through a region's loop side by side,
 * so that one's chain of operations fills the others' waits. */
#ifndef BALE_IR_REGION_H
#define BALE_IR_REGION_H

#include "geom/frame_operations.h"
#include "geom/number_operations.h"
#include "geom/optics_operations.h"
#include "ir/motion.h"
#include "simd/interleave.h"
#include "simd/lookup.h"

/* Past the last turtle's vector a group repeats it, since what lies there could send operations down their slow paths.
 */
BALE_INLINE bool place_group(size_t first, size_t count, size_t *places, size_t vectors)
{
    const size_t last = (count - 1) / LANES * LANES;
    BALE_UNROLL
    for (size_t u = 0; u < vectors; u++)
        places[u] = u == 0 || first + u * LANES < last ? first + u * LANES : last;
    return first < count;
}

/* The inputs are a distance, two angles and a row. */
BALE_INLINE void apply_motion(motion_order order, const vreal *in, vreal *row)
{
    BALE_UNROLL
    for (size_t k = 0; k < POSE_VECTORS; k++)
        row[k] = in[5 + k];
    move_row(row, order, &(motion_amounts){in[0], angle_from(in + 1), angle_from(in + 3)});
}

/* Before the loop, for a register with lanes, for one without, and for a table. */
#define ADDRESS(p, r) real *const p = registers[r].data;
#define SHARED(p, r) const vreal p = v_load(registers[r].data);
#define TABLE(p, r) const bale_column p = registers[r];

#define FOR_EACH_GROUP for (size_t i = 0, at[VECTORS]; place_group(i, count, at, VECTORS); i += VECTORS * LANES)
#define EACH \
    BALE_UNROLL \
    for (size_t u = 0; u < VECTORS; u++)
#define VARIABLE(v, outputs) \
    vreal v[VECTORS][outputs]; \
    EACH

#define LOAD(v, p) VARIABLE(v, 1) v[u][0] = v_load((p) + at[u]);
#define SPREAD(v, p) VARIABLE(v, 1) v[u][0] = p;
#define STORE(p, v) EACH v_store((p) + at[u], v);
#define APPLY(v, name, outputs, ...) VARIABLE(v, outputs) op_##name((vreal[]){__VA_ARGS__}, v[u]);
#define LOOK_UP(v, p, index) VARIABLE(v, 1) v[u][0] = v_gather((p).data, (p).wrap, index);
#define MOVE_ROW(v, first, second, forward, ...) \
    VARIABLE(v, POSE_VECTORS) apply_motion((motion_order){first, second, forward}, (vreal[]){__VA_ARGS__}, v[u]);

/* A whole kernel touches nothing past the caller's rows. So the few before an aligned start, and those after the last
 * whole group, go through a copy of the loop that has only so many `lanes`. */
BALE_INLINE size_t rows_to_align(const real *rows, size_t width, size_t count)
{
    return count < 16 * LANES ? 0 : -((uintptr_t)rows / sizeof(real)) * (width == 3 ? V_THIRD : 1) % LANES;
}

#define FOR_ALL_ROWS(group, rows, width, ...) \
    for (size_t i = 0, end = rows_to_align(rows, width, count);; end = count) { \
        for (; i < end; i = end - i < LANES ? end : i + LANES) { \
            enum { VECTORS = 1 }; \
            const size_t lanes = end - i < LANES ? end - i : LANES; \
            __VA_ARGS__ \
        } \
        if (i == count) \
            break; \
        for (const size_t last = count - (count - i) % ((group)*LANES); i < last; i += (group)*LANES) { \
            enum { VECTORS = (group), lanes = LANES }; \
            __VA_ARGS__ \
        } \
    }

#define LOAD_NOTHING(v, p) VARIABLE(v, 1) v[u][0] = v_splat(0);
#define LOAD_PACKED(v, p) VARIABLE(v, 1) v[u][0] = v_in_register(v_load_first((p) + i + u * LANES, lanes));
#define LOAD_INTERLEAVED(v, p) VARIABLE(v, 3) v_load_interleaved((p) + 3 * (i + u * LANES), lanes, v[u]);
#define STORE_PACKED(p, v) EACH v_store_first((p) + i + u * LANES, lanes, v);
#define STORE_INTERLEAVED(p, ...) \
    EACH v_store_first_interleaved((p) + 3 * (i + u * LANES), lanes, (vreal[]){__VA_ARGS__});

#endif
