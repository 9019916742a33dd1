/* An accumulator is an array of words that holds the counts and exact sums of all a model's statistics. Each statistic
 * has a slot in it. Accumulators add, so each thread keeps its own. */
#ifndef BALE_BASE_ACCUMULATOR_H
#define BALE_BASE_ACCUMULATOR_H

#include "base/exact.h"

#include <bale/statistics.h>
#include <math.h>

/* A slot starts with these. Then come a count for each bin, the count above them, and the exact sums. */
enum { BALE_ENTRIES, BALE_ENTRIES_NOT_FINITE, BALE_ENTRIES_BELOW, BALE_FIRST_BIN };

typedef struct {
    const char *name;
    bale_statistic_kind kind;
    bale_precision precision;
    int width;
    bool weighted;
    size_t bins;
    double *edges;
    double bins_per_unit;
    double tolerance; /* a value that falls so far short of an edge is on it */
    size_t offset;    /* in the accumulator */
} bale_stat_slot;

typedef struct {
    bale_stat_slot *stat_slots;
    size_t count;
    size_t words, bins; /* of all the slots */
} bale_accumulator_layout;

/* A mean has a row for each part, with a sum and then a sum of squares. Weighted bins have a row each, with a sum. */
static inline size_t bale_exact_rows(const bale_stat_slot *slot)
{
    return slot->kind == BALE_MEAN ? (size_t)slot->width : slot->weighted * slot->bins;
}

static inline size_t bale_exact_row_words(const bale_stat_slot *slot)
{
    const int squares = slot->kind == BALE_MEAN ? bale_format_of_squares(slot->precision).words : 0;
    return (size_t)bale_format_of_sums(slot->precision).words + (size_t)squares;
}

/* Where in the accumulator a row starts. */
static inline size_t bale_exact_row(const bale_stat_slot *slot, size_t row)
{
    return slot->offset + BALE_FIRST_BIN + slot->bins + 1 + row * bale_exact_row_words(slot);
}

/* Values and weights must be ones that the slot's precision holds. */
void bale_enter_mean(const bale_stat_slot *slot, uint64_t *accumulator, const double *parts);
void bale_enter_binned(const bale_stat_slot *slot, uint64_t *accumulator, double value, double weight);

void bale_accumulator_merge(const bale_accumulator_layout *layout, uint64_t *accumulator, const uint64_t *other);

/* Fills statistics[layout->count], which then point into the accumulator and into sums[layout->bins]. */
void bale_accumulator_read(const bale_accumulator_layout *layout, const uint64_t *accumulator,
                           bale_statistic *statistics, double *sums);

#endif
