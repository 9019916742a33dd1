#include "swarm/stats/record.h"

#include "swarm/interpreter/lanes.h"

typedef int32_t vbins __attribute__((vector_size(LANES * sizeof(int32_t))));

/* Gives each value's bin, from -1 below the range to `bins` above it, and returns the lanes where rounding cannot have
 * got that wrong. A value that is not finite is never among them. */
BALE_INLINE vmask guess_bins(const bale_stat_slot *slot, vreal values, int32_t *bins)
{
    const double low = slot->edges[0];
    const double size = fabs(low) + fabs(slot->edges[slot->bins]);
    const double error = 8 * REAL_EPSILON * size + slot->tolerance;
    const vreal doubt = v_splat(size > 1e-30 && size < 1e30 ? error * slot->bins_per_unit : 1);
    const vreal exact = (values - v_splat(low)) * v_splat(slot->bins_per_unit);
    const vreal place = v_min(v_max(exact, v_splat(-0.5)), v_splat((double)slot->bins + 0.5));
    const vbins whole = __builtin_convertvector(v_floor(place), vbins);
    memcpy(bins, &whole, sizeof whole);
    return v_and(v_less(v_abs(exact), v_splat(INFINITY)),
                 v_less(doubt, v_splat(0.5) - v_abs(place - v_floor(place) - v_splat(0.5))));
}

static void enter_binned(const bale_record *shared)
{
    /* Copies, which no count can be thought to change. */
    const bale_record record = *shared;
    const bale_stat_slot slot = *record.slot;
    const real *values = record.values[0].data;
    const real *weights = record.values[1].data;
    int32_t bins[BALE_MOST_LANES];
    uint8_t sure[BALE_MOST_LANES];
    uint8_t unsure[BALE_MOST_LANES];
    size_t sure_count = 0;
    size_t unsure_count = 0;
    for (size_t first = 0; first < record.count; first += WORD_LANES) {
        const uint64_t wanted = word_of_true(record.mask, first);
        uint64_t known = 0;
        for (size_t i = first; wanted && i < BALE_MIN(record.count, first + WORD_LANES); i += LANES) {
            const vmask finite = v_less(v_abs(load_lanes(record.values[1], i)), v_splat(INFINITY));
            known |= (uint64_t)v_lanes(v_and(finite, guess_bins(&slot, load_lanes(record.values[0], i), bins + i)))
                     << (i - first);
        }
        sure_count = list_word(wanted & known, first, record.count, sure, sure_count);
        unsure_count = list_word(wanted & ~known, first, record.count, unsure, unsure_count);
    }
    uint64_t *counts = record.accumulator + slot.offset + BALE_FIRST_BIN;
    record.accumulator[slot.offset + BALE_ENTRIES] += sure_count;
    for (size_t i = 0; i < sure_count; i++)
        counts[bins[sure[i]]]++;
    for (size_t i = 0; slot.weighted && i < sure_count; i++) {
        const size_t bin = (size_t)bins[sure[i]];
        if (bin < slot.bins)
            bale_exact_add(record.accumulator + bale_exact_row(&slot, bin),
                           bale_format_of_sums(BY_PRECISION(BALE_F32, BALE_F64)),
                           weights[sure[i] & record.values[1].wrap]);
    }
    for (size_t i = 0; i < unsure_count; i++)
        bale_enter_binned(record.slot, record.accumulator, values[unsure[i] & record.values[0].wrap],
                          weights[unsure[i] & record.values[1].wrap]);
}

static void count_entries(const bale_record *record, double (*parts)[BALE_MOST_LANES])
{
    const int width = record->slot->width;
    uint64_t entries = 0;
    uint64_t offered = 0;
    for (size_t i = 0; i < record->count; i += LANES) {
        const vmask wanted = v_not(v_is_zero(load_lanes(record->mask, i)));
        vmask entered = wanted;
        for (int k = 0; k < width; k++)
            entered = v_and(entered, v_less(v_abs(load_lanes(record->values[k], i)), v_splat(INFINITY)));
        offered += (uint64_t)__builtin_popcount(v_lanes(wanted) & lanes_present(i, record->count));
        entries += (uint64_t)__builtin_popcount(v_lanes(entered) & lanes_present(i, record->count));
        for (int k = 0; k < width; k++) {
            typedef double vdouble __attribute__((vector_size(LANES * sizeof(double))));
            const vdouble wide =
                __builtin_convertvector(v_select(entered, load_lanes(record->values[k], i), v_splat(0)), vdouble);
            memcpy(parts[k] + i, &wide, sizeof wide);
        }
    }
    for (int k = 0; k < width; k++)
        for (size_t i = record->count; i % (BALE_WIDEST_VECTOR / sizeof(double)); i++)
            parts[k][i] = 0;
    record->accumulator[record->slot->offset + BALE_ENTRIES] += entries;
    record->accumulator[record->slot->offset + BALE_ENTRIES_NOT_FINITE] += offered - entries;
}

#if BALE_REAL_BITS == 64
/* Adding a large power of two and taking it away again splits off the leading bits of each term. These parts lie on one
 * grid, so their sum is exact in any order (Rump, Ogita and Oishi's extraction). Each pass takes 43 bits. */
static void add_terms(double *terms, size_t count, vreal sizes, uint64_t *sum, bale_exact_format format)
{
    while (!v_all(v_is_zero(sizes))) {
        const vreal power = v_from_bits(v_bits(v_broadcast(v_largest_lane(sizes))) & v_bits(v_splat(INFINITY)));
        const vreal splitter = power * v_splat(4 * BALE_MOST_LANES);
        vreal total = v_splat(0);
        sizes = v_splat(0);
        for (size_t i = 0; i < count; i += LANES) {
            const vreal leading = (v_load(terms + i) + splitter) - splitter;
            const vreal rest = v_load(terms + i) - leading;
            v_store(terms + i, rest);
            total += leading;
            sizes = v_max(v_abs(rest), sizes);
        }
        double whole = 0;
        for (int lane = 0; lane < LANES; lane++)
            whole += total[lane];
        bale_exact_add(sum, format, whole);
    }
}

/* Enters by themselves the values whose squares two doubles cannot hold. */
static void add_extremes(double *values, size_t count, uint64_t *row)
{
    const bale_exact_format sums = bale_format_of_sums(BALE_F64);
    for (size_t i = 0; i < count; i += LANES) {
        const vreal size = v_abs(v_load(values + i));
        unsigned lanes = v_lanes(v_not(v_or(v_is_zero(size), v_between(v_splat(0x1p-400), size, v_splat(0x1p400)))));
        for (; lanes; lanes &= lanes - 1) {
            double *value = values + i + __builtin_ctz(lanes);
            bale_exact_add(row, sums, *value);
            bale_exact_add_square(row + sums.words, bale_format_of_squares(BALE_F64), *value);
            *value = 0;
        }
    }
}

static void add_moments(double *values, size_t count, uint64_t *row, bale_precision precision)
{
    _Alignas(BALE_WIDEST_VECTOR) double squares[BALE_MOST_LANES];
    _Alignas(BALE_WIDEST_VECTOR) double errors[BALE_MOST_LANES];
    const bool inexact_squares = precision == BALE_F64;
    if (inexact_squares)
        add_extremes(values, count, row);
    vreal sizes = v_splat(0);
    vreal error_sizes = v_splat(0);
    for (size_t i = 0; i < count; i += LANES) {
        const vreal x = v_load(values + i);
        sizes = v_max(v_abs(x), sizes);
        v_store(squares + i, x * x);
        if (inexact_squares) {
            v_store(errors + i, v_fms(x, x, x * x));
            error_sizes = v_max(v_abs(v_load(errors + i)), error_sizes);
        }
    }
    const bale_exact_format sums = bale_format_of_sums(precision);
    add_terms(values, count, sizes, row, sums);
    add_terms(squares, count, sizes * sizes, row + sums.words, bale_format_of_squares(precision));
    add_terms(errors, count, error_sizes, row + sums.words, bale_format_of_squares(precision));
}
#endif

const bale_record_kernels BALE_BUILD_NAME(bale_record_kernels) = {enter_binned, count_entries,
                                                                  BY_PRECISION(NULL, add_moments)};
