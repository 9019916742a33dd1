/* Mostly plain loops, which the compiler vectorises for each build. */
#include "swarm/state/row_kernels.h"

#include "base/memory.h"
#include "swarm/interpreter/lanes.h"

BALE_INLINE real canonical(real x) { return isnan(x) ? (real)NAN : x; }

static void interleave(char *const *columns, int width, size_t count, void *rows)
{
    real *restrict out = rows;
    const real *restrict x = (const real *)columns[0];
    if (width == 1) {
        for (size_t i = 0; i < count; i++)
            out[i] = canonical(x[i]);
        return;
    }
    const real *restrict y = (const real *)columns[1];
    const real *restrict z = (const real *)columns[2];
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

/* It reads whole vectors, which the columns have room for. */
static size_t list(const void *flags, size_t first, size_t end, bool wanted, uint16_t *indices)
{
    size_t count = 0;
    for (size_t group = first - first % WORD_LANES; group < end; group += WORD_LANES) {
        uint64_t bits = 0;
        for (size_t i = group; i < BALE_MIN(end, group + WORD_LANES); i += LANES) {
            const unsigned zeros = v_lanes(v_is_zero(v_load((const real *)flags + i)));
            bits |= (uint64_t)((wanted ? ~zeros : zeros) & lanes_present(i, end)) << (i - group);
        }
        for (bits &= UINT64_MAX << (group < first ? first - group : 0); bits; bits &= bits - 1)
            indices[count++] = (uint16_t)(group + (size_t)__builtin_ctzll(bits));
    }
    return count;
}

static void swap(void *column, const uint16_t *these, const uint16_t *those, size_t count)
{
    real *cells = column;
    for (size_t i = 0; i < count; i++) {
        const real cell = cells[these[i]];
        cells[these[i]] = cells[those[i]];
        cells[those[i]] = cell;
    }
}

const bale_row_kernels BALE_BUILD_NAME(bale_row_kernels) = {interleave, count_not_finite, list, swap};
