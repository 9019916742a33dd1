#include "fractal/batch.h"

#include "base/memory.h"
#include "simd/vector.h"

#include <string.h>

enum { PARTIAL_SUMS = 16 };

static double narrow(void *to, const double *from, double factor, size_t count)
{
    real *restrict reals = to;
    const size_t padded = BALE_DIVIDE_UP(count, LANES) * LANES;
    for (size_t i = 0; i < count; i++)
        reals[i] = (real)(from[i] * factor);
    for (size_t i = count; i < padded; i++)
        reals[i] = 0;
    double sums[PARTIAL_SUMS] = {0};
    size_t i = 0;
    for (; i + PARTIAL_SUMS <= count; i += PARTIAL_SUMS)
        for (size_t k = 0; k < PARTIAL_SUMS; k++)
            sums[k] += fabs(from[i + k]);
    double sum = 0;
    for (; i < count; i++)
        sum += fabs(from[i]);
    BALE_UNROLL
    for (size_t half = PARTIAL_SUMS / 2; half > 0; half /= 2)
        for (size_t k = 0; k < half; k++)
            sums[k] += sums[k + half];
    return sum + sums[0];
}

BALE_INLINE vreal lanes_of(bale_column column, size_t i)
{
    return v_load((const real *)column.data + (i & column.wrap));
}

/* It writes no further than `count`, since other lanes may follow. */
static void spread(void *to, bale_column from, size_t count)
{
    real *reals = to;
    size_t i = 0;
    for (; i + LANES <= count; i += LANES)
        v_store(reals + i, lanes_of(from, i));
    if (i < count)
        v_store(reals + i, v_select(v_first_lanes(count - i), lanes_of(from, i), v_load(reals + i)));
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

/* A vector of turtles at a time: their marks are put side by side, and then each is moved whole. */
BALE_INLINE void put_marks_as(const bale_trace *trace, const bale_turtles *turtles, const bale_column *numbers,
                              unsigned kind, size_t count, bool in_f32)
{
    const size_t size = BALE_MARK_NUMBERS * (in_f32 ? sizeof(float) : sizeof(real));
    char *marks = trace->marks;
    int32_t *all_tags = trace->tags;
    for (size_t first = 0; first < count; first += LANES) {
        const vreal parts[] = {lanes_of(numbers[0], first) + v_splat(0), lanes_of(numbers[1], first) + v_splat(0),
                               lanes_of(numbers[2], first) + v_splat(0), lanes_of(turtles->of[BALE_LAST], first)};
        const vreal next = lanes_of(turtles->of[BALE_NEXT_MARK], first);
        const vreal depth = lanes_of(turtles->of[BALE_DEPTH], first);
        const vmask present = v_first_lanes(count - first);
        const vreal safe_next = v_select(present, next, v_splat(0));
        const vreal safe_depth = v_select(present, depth, v_splat(0));
        union {
            real as_lanes[LANES][BALE_MARK_NUMBERS];
            float as_f32[LANES][BALE_MARK_NUMBERS];
        } side_by_side;
        int32_t places[LANES];
        int32_t tags[LANES];
        for (size_t lane = 0; lane < LANES; lane++) {
            for (size_t k = 0; k < BALE_MARK_NUMBERS; k++) {
                if (in_f32)
                    side_by_side.as_f32[lane][k] = (float)parts[k][lane];
                else
                    side_by_side.as_lanes[lane][k] = parts[k][lane];
            }
            places[lane] = (int32_t)safe_next[lane];
            tags[lane] = (int32_t)safe_depth[lane] << BALE_KIND_BITS | (int32_t)kind;
        }
        for (size_t lane = 0; lane < BALE_MIN(count - first, LANES); lane++) {
            memcpy(marks + (size_t)places[lane] * size, (const char *)&side_by_side + lane * size, size);
            all_tags[places[lane]] = tags[lane];
        }
    }
}

static void put_marks(const bale_trace *trace, const bale_turtles *turtles, const bale_column *numbers, unsigned kind,
                      size_t count)
{
    if (trace->precision == BALE_F32 || BALE_REAL_BITS == 32)
        put_marks_as(trace, turtles, numbers, kind, count, true);
    else
        put_marks_as(trace, turtles, numbers, kind, count, false);
}

const bale_batch_kernels BALE_BUILD_NAME(bale_batch_kernels) = {narrow, spread, gather, scatter, put_marks};
