#include "swarm/stats/record.h"

#include "swarm/interpreter/lanes.h"
#include "swarm/stats/mean_kernel.h"

typedef int32_t vbins __attribute__((vector_size(LANES * sizeof(int32_t))));

typedef struct {
    vreal low, bins_per_unit, beyond;
    vreal sure_within; /* of the middle of a bin */
} bin_scale;

BALE_INLINE bin_scale scale_of(const bale_stat_slot *slot)
{
    const double low = slot->edges[0];
    const double size = fabs(low) + fabs(slot->edges[slot->bins]);
    const double error = 8 * REAL_EPSILON * size + slot->tolerance;
    const double doubt = size > 1e-30 && size < 1e30 ? error * slot->bins_per_unit : 1;
    return (bin_scale){v_splat(low), v_splat(slot->bins_per_unit), v_splat((double)slot->bins + 0.5),
                       v_splat(0.5 - doubt - REAL_EPSILON)};
}

/* Gives each value's bin, from -1 below the range to `bins` above it, and returns the lanes where rounding cannot have
 * got that wrong. A value that is not finite is never among them. */
BALE_INLINE vmask guess_bins(bin_scale scale, vreal values, int32_t *bins)
{
    const vreal exact = (values - scale.low) * scale.bins_per_unit;
    const vreal place = v_min(v_max(exact, v_splat(-0.5)), scale.beyond);
    const vbins whole = __builtin_convertvector(v_floor(place), vbins);
    memcpy(bins, &whole, sizeof whole);
    const vreal middle_or_nan = exact * v_splat(0) + v_splat(0.5);
    return v_less(v_abs(place - v_floor(place) - middle_or_nan), scale.sure_within);
}

static void enter_binned(const bale_record *shared)
{
    /* Copies, which no count can be thought to change. */
    const bale_record record = *shared;
    const bale_stat_slot slot = *record.slot;
    const real *values = record.values[0].data;
    const real *weights = record.weight.data;
    int32_t bins[BALE_MOST_LANES];
    uint64_t *counts = record.accumulator + slot.offset + BALE_FIRST_BIN;
    uint8_t sure[BALE_MOST_LANES];
    uint8_t unsure[BALE_MOST_LANES];
    size_t sure_count = 0;
    size_t unsure_count = 0;
    const bin_scale scale = scale_of(&slot);
    for (size_t first = 0; first < record.count; first += WORD_LANES) {
        const uint64_t wanted = word_of_true(record.mask, first);
        if (!wanted)
            continue;
        uint64_t known = 0;
        BALE_UNROLL
        for (size_t i = 0; i < WORD_LANES; i += LANES)
            known |= (uint64_t)v_lanes(guess_bins(scale, load_lanes(record.values[0], first + i), bins + first + i))
                     << i;
        for (size_t i = 0; slot.weighted && i < WORD_LANES; i += LANES)
            known &= ~((uint64_t)v_lanes(v_not(v_is_finite(load_lanes(record.weight, first + i)))) << i);
        if ((wanted & known) == UINT64_MAX && !slot.weighted && first + WORD_LANES <= record.count) {
            record.accumulator[slot.offset + BALE_ENTRIES] += WORD_LANES;
            for (size_t i = first; i < first + WORD_LANES; i += 4)
                counts[bins[i]]++, counts[bins[i + 1]]++, counts[bins[i + 2]]++, counts[bins[i + 3]]++;
            continue;
        }
        sure_count = list_word(wanted & known, first, record.count, sure, sure_count);
        unsure_count = list_word(wanted & ~known, first, record.count, unsure, unsure_count);
    }
    record.accumulator[slot.offset + BALE_ENTRIES] += sure_count;
    for (size_t i = 0; i < sure_count; i++)
        counts[bins[sure[i]]]++;
    for (size_t i = 0; slot.weighted && i < sure_count; i++) {
        const size_t bin = (size_t)bins[sure[i]];
        if (bin < slot.bins)
            bale_exact_add(record.accumulator + bale_exact_row(&slot, bin),
                           bale_format_of_sums(BY_PRECISION(BALE_F32, BALE_F64)),
                           weights[sure[i] & record.weight.wrap]);
    }
    for (size_t i = 0; i < unsure_count; i++)
        bale_enter_binned(record.slot, record.accumulator, values[unsure[i] & record.values[0].wrap],
                          weights[unsure[i] & record.weight.wrap]);
}

static void enter_volume(const bale_record *record)
{
    const bale_column columns[] = {record->values[0], record->values[1], record->values[2], record->weight};
    uint8_t lanes[BALE_MOST_LANES];
    size_t count = 0;
    for (size_t first = 0; first < record->count; first += WORD_LANES)
        count = list_word(word_of_true(record->mask, first), first, record->count, lanes, count);
    double points[BALE_MOST_LANES][4];
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < 4; k++)
            points[i][k] = ((const real *)columns[k].data)[lanes[i] & columns[k].wrap];
    if (count > 0)
        bale_enter_points(record->slot, record->accumulator, record->cell_writer, (const double(*)[4])points, count);
}

const bale_record_kernels BALE_BUILD_NAME(bale_record_kernels) = {enter_binned, enter_mean, enter_volume};
