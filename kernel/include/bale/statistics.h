/** The value of a model's `mean`, `histogram` or `tally` at one step. */
#ifndef BALE_STATISTICS_H
#define BALE_STATISTICS_H

#include <bale/status.h>
#include <stddef.h>
#include <stdint.h>

typedef enum bale_statistic_kind { BALE_MEAN, BALE_HISTOGRAM, BALE_TALLY } bale_statistic_kind;

/** A box that is divided evenly along x, y and z. */
typedef struct bale_volume_cells {
    size_t size[3];
    double low[3], high[3];
} bale_volume_cells;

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
    /** Of `mean NAME[k < N]`, or else NULL: [N][width] each. `bins` is N, and `counts` has the entries of each. */
    const double *means, *standard_errors;
    /* Of a volume, which has no bins. Its size is 0 for any other statistic. */
    bale_volume_cells cells;
    uint64_t outside;
    uint64_t tiny;      /**< entries whose weights were too small to keep 24 bits */
    uint64_t magnitude; /**< as docs/file-format.md has it */
} bale_statistic;

/** Copies cells [first, first + count) of a volume, in which x changes fastest. Either array may be NULL. */
BALE_API bale_status bale_statistic_read_cells(const bale_statistic *volume, size_t first, size_t count,
                                               uint64_t *counts, double *sums);

#endif
