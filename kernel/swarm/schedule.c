#include "swarm/schedule.h"

#include "base/memory.h"
#include "geom/operations.h"

#include <math.h>

enum { MOST_DECADES = 20 };

/* 10^(k/n), by the kernels' own power, which is the same on every machine. */
static double power_of_ten(int64_t k, int64_t n)
{
    double operands[3] = {10, (double)(k % n) / (double)n};
    bale_operation_evaluate(BALE_OP_POWER, operands);
    double decade = 1;
    for (int64_t i = 0; i < k / n; i++)
        decade *= 10;
    return operands[2] * decade;
}

/* While the powers are less than 1 apart, they round to every step. From then on, each is a frame. */
static double step_by_decade(int64_t n, int64_t frame)
{
    int64_t sparse = 0;
    for (int64_t span = 1 << 12; span > 0; span /= 2)
        if (sparse + span < MOST_DECADES * n && power_of_ten(sparse + span, n) - power_of_ten(sparse + span - 1, n) < 1)
            sparse += span;
    const int64_t dense = (int64_t)round(power_of_ten(sparse, n));
    return frame <= dense ? (double)frame : round(power_of_ten(BALE_MIN(sparse + frame - dense, MOST_DECADES * n), n));
}

int64_t bale_last_frame(int64_t steps, int64_t every)
{
    if (every > 0)
        return BALE_DIVIDE_UP(steps, every);
    int64_t before = -1;
    for (int64_t span = 1 << 14; span > 0; span /= 2)
        before += step_by_decade(-every, before + span) < (double)steps ? span : 0;
    return before + 1;
}

int64_t bale_step_of_frame(int64_t steps, int64_t every, int64_t frame)
{
    if (every > 0)
        return frame > steps / every ? steps : frame * every;
    const double step = step_by_decade(-every, frame);
    return step < (double)steps ? (int64_t)step : steps;
}
