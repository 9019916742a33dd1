#include "base/ledger.h"

void bale_enter_mean(const bale_account *account, uint64_t *ledger, const double *parts)
{
    bool finite = true;
    for (int k = 0; k < account->width; k++)
        finite = finite && isfinite(parts[k]);
    ledger[account->offset + (finite ? BALE_ENTRIES : BALE_ENTRIES_NOT_FINITE)]++;
    const bale_exact_format sums = bale_format_of_sums(account->precision);
    for (size_t k = 0; finite && k < (size_t)account->width; k++) {
        uint64_t *row = ledger + bale_exact_row(account, k);
        bale_exact_add(row, sums, parts[k]);
        bale_exact_add_square(row + sums.words, bale_format_of_squares(account->precision), parts[k]);
    }
}

void bale_enter_binned(const bale_account *account, uint64_t *ledger, double value, double weight)
{
    uint64_t *words = ledger + account->offset;
    const double *edges = account->edges;
    if (!isfinite(value) || !isfinite(weight)) {
        words[BALE_ENTRIES_NOT_FINITE]++;
        return;
    }
    words[BALE_ENTRIES]++;
    value += account->tolerance;
    if (value < edges[0] || value >= edges[account->bins]) {
        words[value < edges[0] ? BALE_ENTRIES_BELOW : BALE_FIRST_BIN + account->bins]++;
        return;
    }
    /* The guess can be one out, and the stored edges have the last word. */
    size_t bin = (size_t)((value - edges[0]) * account->bins_per_unit);
    while (value < edges[bin])
        bin--;
    while (value >= edges[bin + 1])
        bin++;
    words[BALE_FIRST_BIN + bin]++;
    if (account->weighted)
        bale_exact_add(ledger + bale_exact_row(account, bin), bale_format_of_sums(account->precision), weight);
}

void bale_ledger_merge(const bale_ledger_layout *layout, uint64_t *ledger, const uint64_t *other)
{
    for (const bale_account *account = layout->accounts; account < layout->accounts + layout->count; account++) {
        if (!other[account->offset + BALE_ENTRIES] && !other[account->offset + BALE_ENTRIES_NOT_FINITE])
            continue;
        for (size_t i = account->offset; i < bale_exact_row(account, 0); i++)
            ledger[i] += other[i];
        const bale_exact_format sums = bale_format_of_sums(account->precision);
        for (size_t row = 0; row < bale_exact_rows(account); row++) {
            const size_t at = bale_exact_row(account, row);
            bale_exact_merge(ledger + at, other + at, sums);
            if (account->kind == BALE_MEAN)
                bale_exact_merge(ledger + at + sums.words, other + at + sums.words,
                                 bale_format_of_squares(account->precision));
        }
    }
}

static void read_mean(const bale_account *account, const uint64_t *ledger, bale_statistic *statistic)
{
    const bale_exact_format sums = bale_format_of_sums(account->precision);
    const uint64_t n = statistic->n;
    for (size_t k = 0; k < (size_t)account->width; k++) {
        const uint64_t *row = ledger + bale_exact_row(account, k);
        statistic->mean[k] = n > 0 ? bale_exact_quotient(row, sums, n) : NAN;
        statistic->standard_error[k] =
            n > 1 ? bale_exact_standard_error(row, row + sums.words, account->precision, n) : NAN;
    }
}

void bale_ledger_read(const bale_ledger_layout *layout, const uint64_t *ledger, bale_statistic *statistics,
                      double *sums)
{
    for (size_t i = 0; i < layout->count; i++) {
        const bale_account *account = &layout->accounts[i];
        const uint64_t *words = ledger + account->offset;
        statistics[i] = (bale_statistic){.name = account->name,
                                         .kind = account->kind,
                                         .width = account->width,
                                         .n = words[BALE_ENTRIES],
                                         .not_finite = words[BALE_ENTRIES_NOT_FINITE],
                                         .bins = account->bins,
                                         .edges = account->edges,
                                         .counts = words + BALE_FIRST_BIN,
                                         .sums = sums,
                                         .below = words[BALE_ENTRIES_BELOW],
                                         .above = words[BALE_FIRST_BIN + account->bins],
                                         .exact = ledger + bale_exact_row(account, 0),
                                         .exact_words = bale_exact_rows(account) * bale_exact_row_words(account)};
        if (account->kind == BALE_MEAN)
            read_mean(account, ledger, &statistics[i]);
        for (size_t bin = 0; bin < account->bins; bin++)
            *sums++ = account->weighted ? bale_exact_quotient(ledger + bale_exact_row(account, bin),
                                                              bale_format_of_sums(account->precision), 1)
                                        : (double)statistics[i].counts[bin];
    }
}
