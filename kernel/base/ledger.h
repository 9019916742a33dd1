/* A ledger is an array of words that holds the counts and exact sums of all a model's statistics. Each statistic has an
 * account in it. Ledgers add, so each thread keeps its own. */
#ifndef BALE_BASE_LEDGER_H
#define BALE_BASE_LEDGER_H

#include "base/exact.h"

#include <bale/statistics.h>
#include <math.h>

/* An account starts with these. Then come a count for each bin, the count above them, and the exact sums. */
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
    size_t offset;    /* in the ledger */
} bale_account;

typedef struct {
    bale_account *accounts;
    size_t count;
    size_t words, bins; /* of all the accounts */
} bale_ledger_layout;

/* A mean has a row for each part, with a sum and then a sum of squares. Weighted bins have a row each, with a sum. */
static inline size_t bale_exact_rows(const bale_account *account)
{
    return account->kind == BALE_MEAN ? (size_t)account->width : account->weighted * account->bins;
}

static inline size_t bale_exact_row_words(const bale_account *account)
{
    const int squares = account->kind == BALE_MEAN ? bale_format_of_squares(account->precision).words : 0;
    return (size_t)bale_format_of_sums(account->precision).words + (size_t)squares;
}

/* Where in the ledger a row starts. */
static inline size_t bale_exact_row(const bale_account *account, size_t row)
{
    return account->offset + BALE_FIRST_BIN + account->bins + 1 + row * bale_exact_row_words(account);
}

/* Values and weights must be ones that the account's precision holds. */
void bale_enter_mean(const bale_account *account, uint64_t *ledger, const double *parts);
void bale_enter_binned(const bale_account *account, uint64_t *ledger, double value, double weight);

void bale_ledger_merge(const bale_ledger_layout *layout, uint64_t *ledger, const uint64_t *other);

/* Fills statistics[layout->count], which then point into the ledger and into sums[layout->bins]. */
void bale_ledger_read(const bale_ledger_layout *layout, const uint64_t *ledger, bale_statistic *statistics,
                      double *sums);

#endif
