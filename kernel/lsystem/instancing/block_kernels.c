#include "lsystem/instancing/instancing.h"

#include "simd/interleave.h"

#include <string.h>

typedef struct {
    vreal axes[BALE_LOCAL_PARTS][3], origin[3];
    const real *columns[BALE_LOCAL_PARTS];
} vtransform;

/* The origin comes last, so that a point far from the world's is rounded only once at that size. */
BALE_INLINE void place_group(const vtransform *transform, int part_count, size_t first, real *rows, bool streams)
{
    vreal xyz[3];
    BALE_UNROLL
    for (int k = 0; k < part_count; k++) {
        const vreal part = v_in_register(v_load(transform->columns[k] + first));
        BALE_UNROLL
        for (size_t j = 0; j < 3; j++)
            if (k == 0)
                xyz[j] = transform->axes[k][j] * part;
            else
                xyz[j] = v_fma(transform->axes[k][j], part, xyz[j]);
    }
    v_store_interleaved(
        rows, (vreal[]){xyz[0] + transform->origin[0], xyz[1] + transform->origin[1], xyz[2] + transform->origin[2]},
        streams);
}

BALE_INLINE void spread(const double xyz[3], vreal vectors[3])
{
    BALE_UNROLL
    for (size_t j = 0; j < 3; j++)
        vectors[j] = v_splat(xyz[j]);
}

BALE_INLINE void place_few(const vtransform *transform, int part_count, size_t first, size_t count, real *rows)
{
    real group[3 * LANES];
    place_group(transform, part_count, first, group, false);
    memcpy(rows, group, 3 * count * sizeof *rows);
}

BALE_INLINE void place_parts(const bale_point_block *block, const bale_instance_transform *given, int part_count,
                             size_t first, size_t count, real *rows, bool streams)
{
    vtransform transform;
    spread(given->origin, transform.origin);
    BALE_UNROLL
    for (int k = 0; k < part_count; k++) {
        spread(given->axes[block->parts[k]], transform.axes[k]);
        transform.columns[k] = (const real *)block->columns[k] + first;
    }
    if (count < LANES) {
        place_few(&transform, part_count, 0, count, rows);
        return;
    }
    /* The first point whose row starts a vector. */
    size_t done = (0 - (uintptr_t)rows / sizeof(real)) * V_THIRD % LANES;
    if (streams) {
        __builtin_prefetch(rows + 3 * count - 1, 1);
        place_few(&transform, part_count, 0, done, rows);
        for (; done + LANES <= count; done += LANES)
            place_group(&transform, part_count, done, rows + 3 * done, true);
        place_few(&transform, part_count, done, count - done, rows + 3 * done);
        return;
    }
    place_group(&transform, part_count, 0, rows, false);
    for (; done + LANES < count; done += LANES)
        place_group(&transform, part_count, done, rows + 3 * done, false);
    place_group(&transform, part_count, count - LANES, rows + 3 * (count - LANES), false);
}

static void place(const bale_point_block *block, const bale_instance_transform *transform, size_t first, size_t count,
                  void *rows, bool streams)
{
    switch (block->part_count) {
    case 2: place_parts(block, transform, 2, first, count, rows, streams); break;
    case 3: place_parts(block, transform, 3, first, count, rows, streams); break;
    default:
        place_parts(block, transform, 4, first, count, rows, streams);
        break; /* two headings are always in the plane */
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

const bale_block_kernels BALE_BUILD_NAME(bale_block_kernels) = {place, shift_starts, shift_depths, finish};
