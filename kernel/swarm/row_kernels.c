/* Plain loops, which the compiler vectorises for each build. */
#include "swarm/row_kernels.h"

#include "simd/vector.h"
#include "vm/tile_kernels.h"

BALE_INLINE real canonical(real x) { return isnan(x) ? (real)NAN : x; }

static void interleave(char *const *columns, int width, size_t first, size_t count, void *rows)
{
    real *restrict out = rows;
    const real *restrict x = (const real *)columns[0] + first;
    if (width == 1) {
        for (size_t i = 0; i < count; i++)
            out[i] = canonical(x[i]);
        return;
    }
    const real *restrict y = (const real *)columns[1] + first;
    const real *restrict z = (const real *)columns[2] + first;
    for (size_t i = 0; i < count; i++) {
        out[3 * i] = canonical(x[i]);
        out[3 * i + 1] = canonical(y[i]);
        out[3 * i + 2] = canonical(z[i]);
    }
}

static size_t count_not_finite(char *const *columns, size_t width, size_t first, size_t count)
{
    real poison[BALE_TILE_BYTES / sizeof(real)] = {0};
    for (size_t k = 0; k < width; k++)
        for (size_t i = 0; i < count; i++)
            poison[i] += 0 * ((const real *)columns[k])[first + i];
    size_t total = 0;
    for (size_t i = 0; i < count; i++)
        total += poison[i] != 0;
    return total;
}

const bale_row_kernels BALE_BUILD_NAME(bale_row_kernels) = {interleave, count_not_finite};
