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

typedef int64_t vwide_mask __attribute__((vector_size(sizeof(vwide))));
typedef int32_t vplaces __attribute__((vector_size(WIDE_LANES * sizeof(int32_t)), aligned(sizeof(int32_t)), may_alias));

BALE_INLINE vwide wide_select(vwide_mask where, vwide yes, vwide no)
{
    return (vwide)(((vwide_mask)yes & where) | ((vwide_mask)no & ~where));
}

BALE_INLINE vwide load_wide_lanes(bale_column column, size_t i)
{
    return load_wide((const real *)column.data + (i & column.wrap));
}

enum { OUTSIDE = -1, NOT_FINITE = -2 };

/* In double, whatever the precision. */
BALE_INLINE void find_cells(const bale_record *record, int32_t *cells, double *weights)
{
    const bale_stat_slot slot = *record->slot;
    const vwide zero = {0};
    for (size_t i = 0; i < record->count; i += WIDE_LANES) {
        const vwide weight = load_wide_lanes(record->weight, i);
        vwide nan_unless_finite = weight * 0;
        vwide_mask is_inside = ~(vwide_mask){0};
        vplaces cell = {0};
        BALE_UNROLL
        for (size_t k = 3; k-- > 0;) {
            const vwide x = load_wide_lanes(record->values[k], i);
            const vwide place = (x - slot.axes[k].origin) * slot.axes[k].per_unit;
            const double last = (double)(int32_t)slot.cells.size[k] - 1;
            nan_unless_finite += x * 0;
            is_inside &= (x >= slot.axes[k].least) & (x <= slot.axes[k].most);
            cell = cell * (int32_t)slot.cells.size[k] +
                   __builtin_convertvector(wide_select(place > 0, wide_select(place < last, place, zero + last), zero),
                                           vplaces);
        }
        const vplaces fault = __builtin_convertvector(
            wide_select(nan_unless_finite == 0, wide_select(is_inside, zero, zero + OUTSIDE), zero + NOT_FINITE),
            vplaces);
        *(vplaces *)(cells + i) = (cell & (fault == 0)) | fault;
        *(vwide *)(weights + i) = weight;
    }
}

static void enter_volume(const bale_record *record)
{
    if (!record->mask.wrap && *(const real *)record->mask.data == 0)
        return;
    int32_t cells[BALE_MOST_LANES];
    double weights[BALE_MOST_LANES];
    find_cells(record, cells, weights);
    size_t offered = 0;
    size_t inside = 0;
    size_t not_finite = 0;
    for (size_t first = 0; first < record->count; first += WORD_LANES) {
        for (uint64_t bits = word_before(word_of_true(record->mask, first), first, record->count); bits;
             bits &= bits - 1) {
            const size_t lane = first + (size_t)__builtin_ctzll(bits);
            const int32_t cell = cells[inside] = cells[lane];
            weights[inside] = weights[lane];
            offered++;
            inside += cell >= 0;
            not_finite += cell == NOT_FINITE;
        }
    }
    uint64_t *head = record->accumulator + record->slot->offset;
    head[BALE_ENTRIES] += offered - not_finite;
    head[BALE_ENTRIES_NOT_FINITE] += not_finite;
    head[BALE_ENTRIES_OUTSIDE] += offered - not_finite - inside;
    bale_add_to_cells(record->slot, record->accumulator, record->cell_writer, (const uint32_t *)cells, weights, inside);
}

const bale_record_kernels BALE_BUILD_NAME(bale_record_kernels) = {enter_binned, enter_mean, enter_volume};
