#include "lsystem/batched/batch.h"

#include "geom/column_lanes.h"

#include <string.h>

/* A group is as wide on every back end, so that sums round alike. */
enum { GROUP = 8, VECTORS = GROUP / WIDE_LANES };

static double store(void *to, const double *from, double sign, size_t count)
{
    real *reals = to;
    vwide sums[VECTORS] = {{0}};
    size_t i = 0;
    for (; i + GROUP <= count; i += GROUP) {
        BALE_UNROLL
        for (size_t k = 0, at = i; k < VECTORS; k++, at += WIDE_LANES) {
            const vnarrow rounded = __builtin_convertvector(*(const vwide *)(from + at), vnarrow) * (float)sign;
            const vwide wide = v_widen(rounded);
            *(BY_PRECISION(vnarrow, vwide) *)(reals + at) = BY_PRECISION(rounded, wide);
            sums[k] += (vwide)((vbits)wide & v_wide_splat(INT64_MAX));
        }
    }
    double parts[GROUP];
    memcpy(parts, sums, sizeof parts);
    double sum = ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7]));
    v_store(reals + i, v_splat(0));
    for (; i < count; i++) {
        const double value = bale_round_f32(from[i]) * sign;
        reals[i] = (real)value;
        sum += fabs(value);
    }
    return sum;
}

/* It writes no further than `count`, since other lanes may follow. */
static void spread(void *to, size_t stride, bale_column from, size_t count)
{
    real *reals = to;
    size_t i = 0;
#pragma GCC unroll 4
    for (; stride > 1 && i < count; i++)
        reals[i * stride] = ((const real *)from.data)[i & from.wrap];
    for (; i + LANES <= count; i += LANES)
        v_store(reals + i, load_lanes(from, i));
    if (i < count)
        v_store(reals + i, v_select(v_first_lanes(count - i), load_lanes(from, i), v_load(reals + i)));
}

static void pick(void *to, const void *from, size_t stride, size_t count)
{
    real *restrict picked = to;
    v_store(picked + count / LANES * LANES, v_splat(0));
    for (size_t i = 0; i < count; i++)
        picked[i] = ((const real *)from)[i * stride];
}

static void gather(void *to, const void *from, const uint16_t *lanes, size_t count)
{
    real *restrict gathered = to;
    const real *all = from;
    v_store(gathered + count / LANES * LANES, v_splat(0));
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        gathered[i] = all[lanes[i]];
}

static void scatter(void *to, bale_column from, const uint16_t *lanes, size_t count)
{
    real *restrict all = to;
    const real *some = from.data;
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        all[lanes[i]] = some[i & from.wrap];
}

static void to_integers(int32_t *to, bale_column from, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        v_store_int32(to + i, v_whole(load_lanes(from, i)));
}

static void count_from(void *to, size_t first, size_t count)
{
    static const real steps[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    vreal numbers = v_load(steps) + v_splat((double)first);
    for (size_t i = 0; i < count; i += LANES, numbers += v_splat(LANES))
        v_store((real *)to + i, numbers);
}

const bale_batch_kernels BALE_BUILD_NAME(bale_batch_kernels) = {store, to_integers, count_from, spread,
                                                                pick,  gather,      scatter};
