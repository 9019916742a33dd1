#include "kinds/swarm/statistics.h"

#include "base/memory.h"

#include <stdio.h>

enum { GROUP_BYTES = 1 << 14 };

const char *const bale_statistic_kinds[3] = {"mean", "histogram", "tally"};

/* One frame of a dataset: [rows, width], with the dimensions past its rank left out. */
typedef struct {
    const char *name;
    const void *values;
    bool is_real;
    int rank;
    size_t rows, width;
} part;

typedef struct {
    part parts[BALE_MOST_SERIES_PER_STATISTIC];
    size_t count;
    uint64_t n[3];
} part_list;

static void list_parts(const bale_statistic *s, part_list *list)
{
    const int rank = s->width > 1;
    const size_t width = (size_t)s->width;
    const size_t exact_rows = s->kind == BALE_MEAN ? width : s->bins;
    part *next = list->parts;
    list->n[0] = list->n[1] = list->n[2] = s->n;
    *next++ = (part){"n", list->n, false, rank, width, 1};
    *next++ = (part){"not_finite", &s->not_finite, false, 0, 1, 1};
    if (s->kind == BALE_MEAN) {
        *next++ = (part){"mean", s->mean, true, rank, width, 1};
        *next++ = (part){"stderr", s->standard_error, true, rank, width, 1};
    } else {
        *next++ = (part){"counts", s->counts, false, 1, s->bins, 1};
        *next++ = (part){"sum", s->sums, true, 1, s->bins, 1};
        *next++ = (part){"below", &s->below, false, 0, 1, 1};
        *next++ = (part){"above", &s->above, false, 0, 1, 1};
    }
    if (s->exact_words > 0)
        *next++ = (part){"exact", s->exact, false, 2, exact_rows, s->exact_words / exact_rows};
    list->count = (size_t)(next - list->parts);
}

/* With no values. */
static void list_account(const bale_account *account, part_list *list)
{
    const bale_statistic empty = {.kind = account->kind,
                                  .width = account->width,
                                  .bins = account->bins,
                                  .exact_words = bale_exact_rows(account) * bale_exact_row_words(account)};
    list_parts(&empty, list);
}

bale_h5_path bale_statistic_path(const char *name, const char *dataset)
{
    bale_h5_path path;
    snprintf(path.text, sizeof path.text, "/stats/%s/%s", name, dataset ? dataset : "");
    return path;
}

/* Of all the datasets, counting no more than `most` for any one. */
static double bytes_of(const bale_ledger_layout *layout, int64_t frames, double most)
{
    double bytes = 0;
    for (size_t i = 0; i < layout->count; i++) {
        part_list list;
        list_account(&layout->accounts[i], &list);
        for (const part *p = list.parts; p < list.parts + list.count; p++)
            bytes += fmin((double)frames * (double)(p->rows * p->width * sizeof(uint64_t)), most);
    }
    return bytes + (double)(layout->count * GROUP_BYTES);
}

double bale_statistics_size(const bale_ledger_layout *layout, int64_t frames)
{
    return bytes_of(layout, frames, INFINITY) + (double)(layout->bins * sizeof(double));
}

double bale_statistics_memory(const bale_ledger_layout *layout, int64_t frames)
{
    return bytes_of(layout, frames, BALE_SERIES_GATHERS);
}

static void put_groups(bale_h5 *h5, const bale_ledger_layout *layout)
{
    if (layout->count > 0)
        bale_h5_put_group(h5, "/stats");
    for (const bale_account *account = layout->accounts; account < layout->accounts + layout->count; account++) {
        const bale_h5_path group = bale_statistic_path(account->name, NULL);
        bale_h5_put_group(h5, group.text);
        bale_h5_set_text(h5, group.text, "kind", bale_statistic_kinds[account->kind]);
        if (account->kind != BALE_MEAN)
            bale_h5_put_array(h5, bale_statistic_path(account->name, "edges").text, H5T_NATIVE_DOUBLE,
                              (bale_dims){1, {account->bins + 1}}, account->edges);
    }
}

size_t bale_statistics_open(bale_output *output, const bale_ledger_layout *layout, int64_t frames, bale_series *series)
{
    size_t count = 0;
    if (!output->h5.is_reopened)
        put_groups(&output->h5, layout);
    for (const bale_account *account = layout->accounts; account < layout->accounts + layout->count; account++) {
        part_list list;
        list_account(account, &list);
        for (const part *p = list.parts; p < list.parts + list.count; p++) {
            /* Counts are signed, so that their differences behave in NumPy. */
            const hid_t whole = p->rank == 2 ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
            series[count] = (bale_series){.type = p->is_real ? H5T_NATIVE_DOUBLE : whole,
                                          .item_size = sizeof(uint64_t),
                                          .shape = {1 + p->rank, {(hsize_t)frames, p->rows, p->width}}};
            bale_series_open(&series[count++], output, bale_statistic_path(account->name, p->name).text);
        }
    }
    return count;
}

void bale_statistics_put(bale_h5 *h5, const bale_series *series, const bale_frame *frame)
{
    for (size_t i = 0; i < frame->statistic_count; i++) {
        part_list list;
        list_parts(&frame->statistics[i], &list);
        for (const part *p = list.parts; p < list.parts + list.count; p++)
            bale_series_put(series++, h5, (hsize_t)frame->index, 0, p->rows, p->values);
    }
}
