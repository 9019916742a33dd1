/* A file's statistics as the ledgers that they came from. */
#include "kinds/swarm/statistics.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BINS = 1 << 24 };

static void read_account(bale_h5 *h5, bale_account *account)
{
    const char *name = account->name;
    char *kind = bale_h5_get_text(h5, bale_statistic_path(name, NULL).text, "kind");
    while (kind && account->kind < BALE_TALLY && strcmp(kind, bale_statistic_kinds[account->kind]) != 0)
        account->kind++;
    free(kind);
    account->width = bale_h5_get_shape(h5, bale_statistic_path(name, "n").text).rank == 2 ? 3 : 1;
    if (account->kind == BALE_MEAN)
        return;
    const bale_h5_path edges = bale_statistic_path(name, "edges");
    const size_t bins = bale_h5_get_shape(h5, edges.text).size[0] - 1;
    if (!bale_h5_require(h5, bins >= 1 && bins <= MOST_BINS && account->width == 1, edges.text))
        return;
    account->bins = bins;
    account->weighted = bale_h5_has(h5, bale_statistic_path(name, "exact").text);
    account->edges = bale_h5_allocate(h5, bins + 1, sizeof *account->edges);
    bale_h5_get_array(h5, edges.text, H5T_NATIVE_DOUBLE, bins + 1, account->edges);
}

void bale_read_accounts(bale_h5 *h5, const bale_file_info *info, bale_name *names, bale_ledger_layout *layout)
{
    *layout = (bale_ledger_layout){.accounts = bale_h5_allocate(h5, BALE_MAX_STATISTICS, sizeof *layout->accounts)};
    for (const char *rest = info->statistics; layout->accounts && *rest;) {
        if (!bale_h5_require(h5, layout->count < BALE_MAX_STATISTICS && bale_next_name(&rest, &names[layout->count]),
                             "statistics"))
            return;
        bale_account *account = &layout->accounts[layout->count];
        *account = (bale_account){names[layout->count++].text, .precision = info->precision, .offset = layout->words};
        read_account(h5, account);
        layout->words = bale_exact_row(account, bale_exact_rows(account));
        layout->bins += account->bins;
    }
}

/* A dataset, and where each of its frames goes in a ledger. */
typedef struct {
    const char *name;
    size_t offset;
    bale_dims shape;
} entry;

void bale_read_ledgers(bale_h5 *h5, const bale_ledger_layout *layout, int64_t first, size_t count, uint64_t *ledgers)
{
    uint64_t *words = bale_h5_allocate(h5, count * layout->words, sizeof *words);
    memset(ledgers, 0, count * layout->words * sizeof *ledgers);
    for (const bale_account *a = layout->accounts; words && a < layout->accounts + layout->count; a++) {
        const entry entries[] = {
            {"n", a->offset + BALE_ENTRIES, {a->width > 1 ? 2 : 1, {count, 1, 1}}},
            {"not_finite", a->offset + BALE_ENTRIES_NOT_FINITE, {1, {count, 1, 1}}},
            {"below", a->offset + BALE_ENTRIES_BELOW, {1, {count, a->bins > 0, 1}}},
            {"counts", a->offset + BALE_FIRST_BIN, {2, {count, a->bins, 1}}},
            {"above", a->offset + BALE_FIRST_BIN + a->bins, {1, {count, a->bins > 0, 1}}},
            {"exact", bale_exact_row(a, 0), {3, {count, bale_exact_rows(a), bale_exact_row_words(a)}}}};
        for (const entry *e = entries; e < entries + BALE_COUNT_OF(entries); e++) {
            const size_t length = e->shape.size[1] * e->shape.size[2];
            if (length > 0)
                bale_h5_get_slab(h5, bale_statistic_path(a->name, e->name).text, H5T_NATIVE_UINT64,
                                 (bale_slab){{(hsize_t)first}, e->shape}, words);
            for (size_t frame = 0; frame < count; frame++)
                memcpy(ledgers + frame * layout->words + e->offset, words + frame * length, length * sizeof *words);
        }
    }
    free(words);
}
