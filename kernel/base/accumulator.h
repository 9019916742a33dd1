/* An accumulator is an array of words that holds the counts and exact sums of all a model's statistics. Each statistic
 * has a slot in it. Accumulators add, so each thread keeps its own. The cells of volumes follow all the slots. */
#ifndef BALE_BASE_ACCUMULATOR_H
#define BALE_BASE_ACCUMULATOR_H

#include "base/exact.h"

#include <bale/statistics.h>
#include <math.h>

/* A slot starts with these. Then come a count for each bin, the count above them, and the exact sums. */
enum { BALE_ENTRIES, BALE_ENTRIES_NOT_FINITE, BALE_ENTRIES_BELOW, BALE_FIRST_BIN };
/* A volume's goes on with these instead. */
enum { BALE_ENTRIES_OUTSIDE = BALE_ENTRIES_BELOW, BALE_ENTRIES_TINY, BALE_MAGNITUDE };

#define BALE_MOST_VOLUME_CELLS 0x1p31

typedef struct {
    double least, most; /* of the points that are inside */
    double origin, per_unit;
} bale_cell_axis;

typedef struct {
    const char *name;
    bale_statistic_kind kind;
    bale_precision precision;
    int width;
    bool weighted;
    size_t bins; /* or the means of an indexed one */
    double *edges;
    double bins_per_unit;
    double tolerance; /* a value that falls so far short of an edge is on it */
    size_t offset;    /* in the accumulator */
    /* Of a volume. */
    size_t cell_count, first_cell;
    bale_volume_cells cells;
    bale_cell_axis axes[3];
} bale_stat_slot;

typedef struct {
    bale_stat_slot *stat_slots;
    size_t count;
    size_t slot_words, words; /* without the cells of volumes, and with them */
    size_t numbers;           /* that reading the slots works out */
} bale_accumulator_layout;

/* Gives each slot and each volume its place. */
void bale_lay_out_accumulator(bale_accumulator_layout *layout);

static inline bool bale_has_volumes(const bale_accumulator_layout *layout)
{
    return layout->words > layout->slot_words;
}

/* In this order, 3 of 10 bins from 0 to 1 give the double that 0.3 does. */
static inline double bale_edge_of(double low, double high, size_t bins, size_t edge)
{
    return edge == bins ? high : low + (high - low) * (double)edge / (double)bins;
}

/* A mean has a row for each part, with a sum and then a sum of squares. Weighted bins have a row each, with a sum. */
static inline size_t bale_exact_rows(const bale_stat_slot *slot)
{
    return slot->kind == BALE_MEAN ? (size_t)slot->width * (slot->bins ? slot->bins : 1) : slot->weighted * slot->bins;
}

static inline size_t bale_exact_row_words(const bale_stat_slot *slot)
{
    const int squares = slot->kind == BALE_MEAN ? bale_format_of_squares(slot->precision).words : 0;
    return (size_t)bale_format_of_sums(slot->precision).words + (size_t)squares;
}

/* Where in the accumulator a row starts. */
static inline size_t bale_exact_row(const bale_stat_slot *slot, size_t row)
{
    return slot->offset + BALE_FIRST_BIN + slot->bins + 1 + (slot->cell_count > 0) + row * bale_exact_row_words(slot);
}

/* Values and weights must be ones that the slot's precision holds. */
void bale_enter_mean(const bale_stat_slot *slot, uint64_t *accumulator, size_t item, const double *parts);
void bale_enter_binned(const bale_stat_slot *slot, uint64_t *accumulator, double value, double weight);

/* The first leaves out the cells of volumes. */
void bale_merge_slots(const bale_accumulator_layout *layout, uint64_t *accumulator, const uint64_t *other);
void bale_accumulator_merge(const bale_accumulator_layout *layout, uint64_t *accumulator, const uint64_t *other);

/* Fills statistics[layout->count], which then point into the accumulator and into sums[layout->numbers]. */
void bale_accumulator_read(const bale_accumulator_layout *layout, const uint64_t *accumulator,
                           bale_statistic *statistics, double *sums);

#endif
