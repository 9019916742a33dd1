#include "vm/record.h"

#include "vm/lanes.h"

static void enter_binned(const bale_record *record)
{
    const bale_account account = *record->account; /* a copy, which no count can be thought to change */
    for (size_t i = 0; i < record->count; i += LANES) {
        unsigned lanes = ~v_lanes(v_is_zero(load_lanes(record->mask, i))) & lanes_present(i, record->count);
        const real *values = (const real *)record->values[0].data + (i & record->values[0].wrap);
        const real *weights = (const real *)record->values[1].data + (i & record->values[1].wrap);
        for (; lanes; lanes &= lanes - 1)
            bale_enter_binned(&account, record->ledger, values[__builtin_ctz(lanes)], weights[__builtin_ctz(lanes)]);
    }
}

static void count_entries(const bale_record *record, double (*parts)[BALE_MOST_LANES])
{
    const int width = record->account->width;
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
    record->ledger[record->account->offset + BALE_ENTRIES] += entries;
    record->ledger[record->account->offset + BALE_ENTRIES_NOT_FINITE] += offered - entries;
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
