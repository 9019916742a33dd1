#include "lsystem/output/writer.h"

#include "base/memory.h"
#include "simd/vector.h"

static void enclose(const void *rows, size_t count, double bounds[6])
{
    const real *numbers = rows;
    real extremes[2][3 * LANES];
    size_t done = 0;
    if (count >= (size_t)4 * LANES) {
        vreal low[3] = {v_splat(INFINITY), v_splat(INFINITY), v_splat(INFINITY)};
        vreal high[3] = {-low[0], -low[0], -low[0]};
        for (; done + LANES <= count; done += LANES) {
            BALE_UNROLL
            for (size_t v = 0; v < 3; v++) {
                low[v] = v_min(v_load(numbers + 3 * done + v * LANES), low[v]);
                high[v] = v_max(v_load(numbers + 3 * done + v * LANES), high[v]);
            }
        }
        BALE_UNROLL
        for (size_t v = 0; v < 3; v++) {
            v_store(extremes[0] + v * LANES, low[v]);
            v_store(extremes[1] + v * LANES, high[v]);
        }
    }
    for (size_t k = 0; k < 3; k++) {
        double low = bounds[2 * k];
        double high = bounds[2 * k + 1];
        for (size_t i = k; done && i < (size_t)3 * LANES; i += 3) {
            low = BALE_MIN(extremes[0][i], low);
            high = BALE_MAX(extremes[1][i], high);
        }
        for (size_t i = 3 * done + k; i < 3 * count; i += 3) {
            low = BALE_MIN(numbers[i], low);
            high = BALE_MAX(numbers[i], high);
        }
        bounds[2 * k] = low;
        bounds[2 * k + 1] = high;
    }
}

const bale_bounds_kernels BALE_BUILD_NAME(bale_bounds_kernels) = {enclose};
