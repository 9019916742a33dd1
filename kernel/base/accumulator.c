#include "base/memory.h"
#include "base/volume.h"

static size_t whole_lines(size_t words)
{
    const size_t per_line = BALE_CACHE_LINE / sizeof(uint64_t);
    return BALE_DIVIDE_UP(words, per_line) * per_line;
}

void bale_lay_out_accumulator(bale_accumulator_layout *layout)
{
    layout->words = layout->numbers = 0;
    for (bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        slot->offset = layout->words;
        layout->words = bale_exact_row(slot, bale_exact_rows(slot));
        layout->numbers += slot->bins * (slot->kind == BALE_MEAN ? 2 * (size_t)slot->width : 1);
    }
    layout->slot_words = layout->words;
    for (bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        if (slot->cell_count == 0)
            continue;
        slot->first_cell = whole_lines(layout->words);
        layout->words = slot->first_cell + whole_lines(slot->cell_count * bale_cell_words(slot));
    }
}

void bale_enter_mean(const bale_stat_slot *slot, uint64_t *accumulator, size_t item, const double *parts)
{
    bool finite = true;
    for (int k = 0; k < slot->width; k++)
        finite = finite && isfinite(parts[k]);
    accumulator[slot->offset + (finite ? BALE_ENTRIES : BALE_ENTRIES_NOT_FINITE)]++;
    if (slot->bins)
        accumulator[slot->offset + BALE_FIRST_BIN + item] += finite;
    const bale_exact_format sums = bale_format_of_sums(slot->precision);
    for (size_t k = 0; finite && k < (size_t)slot->width; k++) {
        uint64_t *row = accumulator + bale_exact_row(slot, item * (size_t)slot->width + k);
        bale_exact_add(row, sums, parts[k]);
        bale_exact_add_square(row + sums.words, bale_format_of_squares(slot->precision), parts[k]);
    }
}

void bale_enter_binned(const bale_stat_slot *slot, uint64_t *accumulator, double value, double weight)
{
    uint64_t *words = accumulator + slot->offset;
    const double *edges = slot->edges;
    if (!isfinite(value) || !isfinite(weight)) {
        words[BALE_ENTRIES_NOT_FINITE]++;
        return;
    }
    words[BALE_ENTRIES]++;
    value += slot->tolerance;
    if (value < edges[0] || value >= edges[slot->bins]) {
        words[value < edges[0] ? BALE_ENTRIES_BELOW : BALE_FIRST_BIN + slot->bins]++;
        return;
    }
    /* Rounding can put the guess one bin out, so the stored edges decide. */
    size_t bin = (size_t)((value - edges[0]) * slot->bins_per_unit);
    while (value < edges[bin])
        bin--;
    while (value >= edges[bin + 1])
        bin++;
    words[BALE_FIRST_BIN + bin]++;
    if (slot->weighted)
        bale_exact_add(accumulator + bale_exact_row(slot, bin), bale_format_of_sums(slot->precision), weight);
}

void bale_merge_slots(const bale_accumulator_layout *layout, uint64_t *accumulator, const uint64_t *other)
{
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        if (!other[slot->offset + BALE_ENTRIES] && !other[slot->offset + BALE_ENTRIES_NOT_FINITE])
            continue;
        for (size_t i = slot->offset; i < bale_exact_row(slot, 0); i++)
            accumulator[i] = bale_saturated_sum(accumulator[i], other[i]);
        const bale_exact_format sums = bale_format_of_sums(slot->precision);
        for (size_t row = 0; row < bale_exact_rows(slot); row++) {
            const size_t at = bale_exact_row(slot, row);
            bale_exact_merge(accumulator + at, other + at, sums);
            if (slot->kind == BALE_MEAN)
                bale_exact_merge(accumulator + at + sums.words, other + at + sums.words,
                                 bale_format_of_squares(slot->precision));
        }
    }
}

void bale_accumulator_merge(const bale_accumulator_layout *layout, uint64_t *accumulator, const uint64_t *other)
{
    bale_merge_slots(layout, accumulator, other);
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        bale_merge_cells(slot, accumulator + slot->first_cell, other + slot->first_cell, slot->cell_count);
}

static void read_means(const bale_stat_slot *slot, const uint64_t *accumulator, double *means, double *errors)
{
    const bale_exact_format sums = bale_format_of_sums(slot->precision);
    for (size_t k = 0; k < bale_exact_rows(slot); k++) {
        const uint64_t n =
            accumulator[slot->offset + (slot->bins ? BALE_FIRST_BIN + k / (size_t)slot->width : BALE_ENTRIES)];
        const uint64_t *row = accumulator + bale_exact_row(slot, k);
        means[k] = n > 0 ? bale_exact_quotient(row, sums, n) : NAN;
        errors[k] = n > 1 ? bale_exact_standard_error(row, row + sums.words, slot->precision, n) : NAN;
    }
}

static void read_volume(const bale_stat_slot *slot, const uint64_t *accumulator, bale_statistic *statistic)
{
    statistic->below = statistic->above = 0;
    statistic->cells = slot->cells;
    statistic->outside = accumulator[slot->offset + BALE_ENTRIES_OUTSIDE];
    statistic->tiny = accumulator[slot->offset + BALE_ENTRIES_TINY];
    statistic->magnitude = accumulator[slot->offset + BALE_MAGNITUDE];
    statistic->exact = accumulator + slot->first_cell;
    statistic->exact_words = slot->cell_count * bale_cell_words(slot);
}

void bale_accumulator_read(const bale_accumulator_layout *layout, const uint64_t *accumulator,
                           bale_statistic *statistics, double *sums)
{
    for (size_t i = 0; i < layout->count; i++) {
        const bale_stat_slot *slot = &layout->stat_slots[i];
        const uint64_t *words = accumulator + slot->offset;
        statistics[i] = (bale_statistic){.name = slot->name,
                                         .kind = slot->kind,
                                         .width = slot->width,
                                         .n = words[BALE_ENTRIES],
                                         .not_finite = words[BALE_ENTRIES_NOT_FINITE],
                                         .bins = slot->bins,
                                         .edges = slot->edges,
                                         .counts = words + BALE_FIRST_BIN,
                                         .sums = sums,
                                         .below = words[BALE_ENTRIES_BELOW],
                                         .above = words[BALE_FIRST_BIN + slot->bins],
                                         .exact = accumulator + bale_exact_row(slot, 0),
                                         .exact_words = bale_exact_rows(slot) * bale_exact_row_words(slot)};
        if (slot->cell_count) {
            read_volume(slot, accumulator, &statistics[i]);
        } else if (slot->kind == BALE_MEAN && slot->bins) {
            statistics[i].means = sums;
            statistics[i].standard_errors = sums + bale_exact_rows(slot);
            read_means(slot, accumulator, sums, sums + bale_exact_rows(slot));
            sums += 2 * bale_exact_rows(slot);
        } else if (slot->kind == BALE_MEAN) {
            read_means(slot, accumulator, statistics[i].mean, statistics[i].standard_error);
        }
        for (size_t bin = 0; slot->kind != BALE_MEAN && bin < slot->bins; bin++)
            *sums++ = slot->weighted ? bale_exact_quotient(accumulator + bale_exact_row(slot, bin),
                                                           bale_format_of_sums(slot->precision), 1)
                                     : (double)statistics[i].counts[bin];
    }
}
