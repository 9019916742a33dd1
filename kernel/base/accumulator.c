#include "base/accumulator.h"

void bale_enter_mean(const bale_stat_slot *stat_slot, uint64_t *accumulator, const double *parts)
{
    bool finite = true;
    for (int k = 0; k < stat_slot->width; k++)
        finite = finite && isfinite(parts[k]);
    accumulator[stat_slot->offset + (finite ? BALE_ENTRIES : BALE_ENTRIES_NOT_FINITE)]++;
    const bale_exact_format sums = bale_format_of_sums(stat_slot->precision);
    for (size_t k = 0; finite && k < (size_t)stat_slot->width; k++) {
        uint64_t *row = accumulator + bale_exact_row(stat_slot, k);
        bale_exact_add(row, sums, parts[k]);
        bale_exact_add_square(row + sums.words, bale_format_of_squares(stat_slot->precision), parts[k]);
    }
}

void bale_enter_binned(const bale_stat_slot *stat_slot, uint64_t *accumulator, double value, double weight)
{
    uint64_t *words = accumulator + stat_slot->offset;
    const double *edges = stat_slot->edges;
    if (!isfinite(value) || !isfinite(weight)) {
        words[BALE_ENTRIES_NOT_FINITE]++;
        return;
    }
    words[BALE_ENTRIES]++;
    value += stat_slot->tolerance;
    if (value < edges[0] || value >= edges[stat_slot->bins]) {
        words[value < edges[0] ? BALE_ENTRIES_BELOW : BALE_FIRST_BIN + stat_slot->bins]++;
        return;
    }
    /* The guess can be one out, and the stored edges have the last word. */
    size_t bin = (size_t)((value - edges[0]) * stat_slot->bins_per_unit);
    while (value < edges[bin])
        bin--;
    while (value >= edges[bin + 1])
        bin++;
    words[BALE_FIRST_BIN + bin]++;
    if (stat_slot->weighted)
        bale_exact_add(accumulator + bale_exact_row(stat_slot, bin), bale_format_of_sums(stat_slot->precision), weight);
}

void bale_accumulator_merge(const bale_accumulator_layout *layout, uint64_t *accumulator, const uint64_t *other)
{
    for (const bale_stat_slot *stat_slot = layout->stat_slots; stat_slot < layout->stat_slots + layout->count;
         stat_slot++) {
        if (!other[stat_slot->offset + BALE_ENTRIES] && !other[stat_slot->offset + BALE_ENTRIES_NOT_FINITE])
            continue;
        for (size_t i = stat_slot->offset; i < bale_exact_row(stat_slot, 0); i++)
            accumulator[i] += other[i];
        const bale_exact_format sums = bale_format_of_sums(stat_slot->precision);
        for (size_t row = 0; row < bale_exact_rows(stat_slot); row++) {
            const size_t at = bale_exact_row(stat_slot, row);
            bale_exact_merge(accumulator + at, other + at, sums);
            if (stat_slot->kind == BALE_MEAN)
                bale_exact_merge(accumulator + at + sums.words, other + at + sums.words,
                                 bale_format_of_squares(stat_slot->precision));
        }
    }
}

static void read_mean(const bale_stat_slot *stat_slot, const uint64_t *accumulator, bale_statistic *statistic)
{
    const bale_exact_format sums = bale_format_of_sums(stat_slot->precision);
    const uint64_t n = statistic->n;
    for (size_t k = 0; k < (size_t)stat_slot->width; k++) {
        const uint64_t *row = accumulator + bale_exact_row(stat_slot, k);
        statistic->mean[k] = n > 0 ? bale_exact_quotient(row, sums, n) : NAN;
        statistic->standard_error[k] =
            n > 1 ? bale_exact_standard_error(row, row + sums.words, stat_slot->precision, n) : NAN;
    }
}

void bale_accumulator_read(const bale_accumulator_layout *layout, const uint64_t *accumulator,
                           bale_statistic *statistics, double *sums)
{
    for (size_t i = 0; i < layout->count; i++) {
        const bale_stat_slot *stat_slot = &layout->stat_slots[i];
        const uint64_t *words = accumulator + stat_slot->offset;
        statistics[i] = (bale_statistic){.name = stat_slot->name,
                                         .kind = stat_slot->kind,
                                         .width = stat_slot->width,
                                         .n = words[BALE_ENTRIES],
                                         .not_finite = words[BALE_ENTRIES_NOT_FINITE],
                                         .bins = stat_slot->bins,
                                         .edges = stat_slot->edges,
                                         .counts = words + BALE_FIRST_BIN,
                                         .sums = sums,
                                         .below = words[BALE_ENTRIES_BELOW],
                                         .above = words[BALE_FIRST_BIN + stat_slot->bins],
                                         .exact = accumulator + bale_exact_row(stat_slot, 0),
                                         .exact_words = bale_exact_rows(stat_slot) * bale_exact_row_words(stat_slot)};
        if (stat_slot->kind == BALE_MEAN)
            read_mean(stat_slot, accumulator, &statistics[i]);
        for (size_t bin = 0; bin < stat_slot->bins; bin++)
            *sums++ = stat_slot->weighted ? bale_exact_quotient(accumulator + bale_exact_row(stat_slot, bin),
                                                                bale_format_of_sums(stat_slot->precision), 1)
                                          : (double)statistics[i].counts[bin];
    }
}
