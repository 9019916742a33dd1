/** The value of a model's `mean`, `histogram` or `tally` at one step. */
#ifndef BALE_STATISTICS_H
#define BALE_STATISTICS_H

#include <stddef.h>
#include <stdint.h>

typedef enum bale_statistic_kind { BALE_MEAN, BALE_HISTOGRAM, BALE_TALLY } bale_statistic_kind;

typedef struct bale_statistic {
    const char *name;
    bale_statistic_kind kind;
    int width;           /**< 3 for the mean of a vector, and otherwise 1 */
    uint64_t n;          /**< entries, in range or not */
    uint64_t not_finite; /**< entries that were left out, and are not in n */
    /* Of a mean. It is NaN with no entries, and its standard error with fewer than two. */
    double mean[3], standard_error[3];
    /* Of a histogram or a tally. Bin i is [edges[i], edges[i + 1]). */
    size_t bins;
    const double *edges;
    const uint64_t *counts;
    const double *sums; /**< of the weights */
    uint64_t below, above;
    /** The unrounded sums, as docs/file-format.md lays them out. */
    const uint64_t *exact;
    size_t exact_words;
} bale_statistic;

#endif
