/* The kernel that enters a tile in a mean: it adds up the values and their squares with no rounding.
 *
 * Values of about the same size lie on one grid of a few dozen bits. Each is cut into limbs of 23 bits, so that
 * doubles can hold the sums of the limbs, and of their products, exactly. Only those few sums go to the accumulator.
 * Values that are too small for the grid of the largest wait for a finer one. */
#ifndef BALE_SWARM_STATS_MEAN_KERNEL_H
#define BALE_SWARM_STATS_MEAN_KERNEL_H

#include "swarm/interpreter/lanes.h"
#include "swarm/stats/record.h"

/* A limb is signed, so a product of two is within 2^44, and a tile's sum of those within 2^52. */
#define LIMB 0x1p-23
enum { LIMBS = BY_PRECISION(2, 3) };

/* A value this much smaller than the largest power of two in the largest has its last place on the grid. */
#define LEAST_SHARE BY_PRECISION(0x1p-21, 0x1p-15)

/* Beyond this, and its inverse, the squares would leave the range of doubles. */
#define LARGEST_SIZE 0x1p400

#define REAL_PRECISION BY_PRECISION(BALE_F32, BALE_F64)

BALE_INLINE vmask v_is_finite(vreal x) { return v_less(v_abs(x), v_splat(INFINITY)); }

typedef struct {
    real largest, least; /* of the sizes that are not 0 */
    bool are_finite;
} size_range;

/* Counts are multiples of two vectors. */
BALE_INLINE size_range range_of(const real *values, size_t count)
{
    const vbits last_place = v_bits(v_splat(BY_PRECISION(0x1p-149, 0x1p-1074)));
    vreal largest[] = {v_splat(0), v_splat(0)};
    vreal least[] = {v_splat(INFINITY), v_splat(INFINITY)};
    vmask finite = v_every_lane();
    for (size_t i = 0; i < count; i += (size_t)2 * LANES) {
        BALE_UNROLL
        for (size_t k = 0; k < 2; k++) {
            const vreal x = v_load(values + i + k * LANES);
            largest[k] = v_max(v_abs(x), largest[k]);
            least[k] = v_min(v_from_bits(v_bits_subtract(v_bits(v_abs(x)), last_place)), least[k]); /* 0 gives NaN */
            finite = v_and(finite, v_is_finite(x));
        }
    }
    return (size_range){v_largest_lane(v_max(largest[0], largest[1])), -v_largest_lane(-v_min(least[0], least[1])),
                        v_all(finite)};
}

BALE_INLINE vwide load_wide(const real *from)
{
    return BY_PRECISION(v_widen(*(const vnarrow *)from), (vwide)v_load(from));
}

/* The product is exact, so fusing changes nothing. */
BALE_INLINE vwide add_product(vwide a, vwide b, vwide sum)
{
    return BALE_REAL_BITS == 64 && HAS_NATIVE_FMA ? (vwide)v_fma((vreal)a, (vreal)b, (vreal)sum) : (vwide)(a * b + sum);
}

BALE_INLINE double total_of(vwide x)
{
    BALE_UNROLL
    for (int half = WIDE_LANES / 2; half > 0; half /= 2) {
        vwide other = x;
        BALE_UNROLL
        for (int lane = 0; lane < WIDE_LANES; lane++)
            other[lane] = x[lane ^ half];
        x += other;
    }
    return x[0];
}

/* Each value is 0, or under twice `power` and at least LEAST_SHARE of it. Adding a large number and taking it away
 * again rounds to a limb's grid. */
BALE_INLINE void add_by_limbs(const real *values, size_t count, double power, uint64_t *row)
{
    const double rounder = 0x1.8p52 * 4 * LIMB * power;
    vwide sums[LIMBS - 1] = {0};
    vwide products[LIMBS][LIMBS] = {0};
    for (size_t i = 0; i < count; i += WIDE_LANES) {
        vwide limbs[LIMBS] = {load_wide(values + i)};
        BALE_UNROLL
        for (size_t k = 0; k + 1 < LIMBS; k++) {
            const vwide rest = limbs[k];
            limbs[k] = (rest + rounder * (k ? LIMB : 1)) - rounder * (k ? LIMB : 1);
            limbs[k + 1] = rest - limbs[k];
            sums[k] += k + 2 == LIMBS ? rest : limbs[k]; /* the last two fit in one sum */
        }
        BALE_UNROLL
        for (size_t j = 0; j < LIMBS; j++) {
            BALE_UNROLL
            for (size_t k = j; k < LIMBS; k++)
                products[j][k] = add_product(limbs[j], limbs[k], products[j][k]);
        }
    }
    const bale_exact_format format = bale_format_of_sums(REAL_PRECISION);
    BALE_UNROLL
    for (size_t j = 0; j < LIMBS; j++) {
        if (j + 1 < LIMBS)
            bale_exact_add(row, format, total_of(sums[j]));
        BALE_UNROLL
        for (size_t k = j; k < LIMBS; k++)
            bale_exact_add(row + format.words, bale_format_of_squares(REAL_PRECISION),
                           (j == k ? 1 : 2) * total_of(products[j][k]));
    }
}

static void add_singly(const real *values, size_t count, uint64_t *row)
{
    const bale_exact_format format = bale_format_of_sums(REAL_PRECISION);
    for (size_t i = 0; i < count; i += LANES) {
        for (unsigned lanes = v_lanes(v_not(v_is_zero(v_load(values + i)))); lanes; lanes &= lanes - 1) {
            const double value = values[i + (size_t)__builtin_ctz(lanes)];
            bale_exact_add(row, format, value);
            bale_exact_add_square(row + format.words, bale_format_of_squares(REAL_PRECISION), value);
        }
    }
}

static void add_moments(const real *values, size_t count, size_range range, uint64_t *row)
{
    _Alignas(BALE_WIDEST_VECTOR) real large[BALE_TILE_BYTES / sizeof(real)];
    _Alignas(BALE_WIDEST_VECTOR) real small[BALE_TILE_BYTES / sizeof(real)];
    for (size_t left = count; left > count / 16 && range.largest > 0; range = range_of(small, count)) {
        const double power = v_from_bits(v_bits(v_broadcast(range.largest)) & v_bits(v_splat(INFINITY)))[0];
        if (power > LARGEST_SIZE || power < 1 / LARGEST_SIZE)
            break;
        const bool all_fit = (double)range.least >= power * LEAST_SHARE;
        left = 0;
        for (size_t i = 0; !all_fit && i < count; i += LANES) {
            const vreal x = v_load(values + i);
            const vmask is_small = v_and(v_less(v_abs(x), v_splat(power * LEAST_SHARE)), v_not(v_is_zero(x)));
            v_store(large + i, v_select(is_small, v_splat(0), x));
            v_store(small + i, v_select(is_small, x, v_splat(0)));
            left += (size_t)__builtin_popcount(v_lanes(is_small));
        }
        add_by_limbs(all_fit ? values : large, count, power, row);
        if (all_fit)
            return;
        values = small;
    }
    add_singly(values, count, row);
}

/* Copies the parts of the entries, with 0 for each lane that is not one. Returns how many there are. */
static uint64_t pick_entries(const bale_record *record, size_t padded_count, real (*parts)[BALE_MOST_LANES])
{
    const size_t width = (size_t)record->slot->width;
    uint64_t entries = 0;
    uint64_t offered = 0;
    for (size_t i = 0; i < padded_count; i += LANES) {
        const vmask wanted = v_and(v_first_lanes(record->count - BALE_MIN(i, record->count)),
                                   v_not(v_is_zero(load_lanes(record->mask, i))));
        vmask entered = wanted;
        for (size_t k = 0; k < width; k++)
            entered = v_and(entered, v_is_finite(load_lanes(record->values[k], i)));
        offered += (uint64_t)__builtin_popcount(v_lanes(wanted));
        entries += (uint64_t)__builtin_popcount(v_lanes(entered));
        for (size_t k = 0; k < width; k++)
            v_store(parts[k] + i, v_select(entered, load_lanes(record->values[k], i), v_splat(0)));
    }
    record->accumulator[record->slot->offset + BALE_ENTRIES_NOT_FINITE] += offered - entries;
    return entries;
}

static void enter_mean(const bale_record *record)
{
    const size_t width = (size_t)record->slot->width;
    const size_t count = BALE_DIVIDE_UP(record->count, (size_t)2 * LANES) * 2 * LANES;
    size_range ranges[3];
    bool are_all_entries = count == record->count && !record->mask.wrap && *(const real *)record->mask.data != 0;
    for (size_t k = 0; are_all_entries && k < width; k++) {
        ranges[k] = record->values[k].wrap ? range_of(record->values[k].data, count) : (size_range){0};
        are_all_entries = ranges[k].are_finite;
    }
    _Alignas(BALE_WIDEST_VECTOR) real parts[3][BALE_MOST_LANES];
    const uint64_t entries = are_all_entries ? count : pick_entries(record, count, parts);
    record->accumulator[record->slot->offset + BALE_ENTRIES] += entries;
    if (record->slot->bins)
        record->accumulator[record->slot->offset + BALE_FIRST_BIN + record->item] += entries;
    for (size_t k = 0; k < width; k++)
        add_moments(are_all_entries ? record->values[k].data : parts[k], count,
                    are_all_entries ? ranges[k] : range_of(parts[k], count),
                    record->accumulator + bale_exact_row(record->slot, record->item * width + k));
}

#endif
