#include "kinds/swarm/statistics.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GROUP_BYTES = 1 << 14 };

static const char *const kind_names[] = {"mean", "histogram", "tally"};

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
static void list_slot_parts(const bale_stat_slot *slot, part_list *list)
{
    const bale_statistic empty = {.kind = slot->kind,
                                  .width = slot->width,
                                  .bins = slot->bins,
                                  .exact_words = bale_exact_rows(slot) * bale_exact_row_words(slot)};
    list_parts(&empty, list);
}

bale_h5_path bale_statistic_path(const char *name, const char *dataset)
{
    bale_h5_path path;
    snprintf(path.text, sizeof path.text, "/stats/%s/%s", name, dataset ? dataset : "");
    return path;
}

/* Of all the datasets, counting no more than `most` for any one. */
static double bytes_of(const bale_accumulator_layout *layout, int64_t frames, double most)
{
    double bytes = 0;
    for (size_t i = 0; i < layout->count; i++) {
        part_list list;
        list_slot_parts(&layout->stat_slots[i], &list);
        for (const part *p = list.parts; p < list.parts + list.count; p++)
            bytes += fmin((double)frames * (double)(p->rows * p->width * sizeof(uint64_t)), most);
    }
    return bytes + (double)(layout->count * GROUP_BYTES);
}

double bale_statistics_size(const bale_accumulator_layout *layout, int64_t frames)
{
    return bytes_of(layout, frames, INFINITY) + (double)(layout->bins * sizeof(double));
}

double bale_statistics_memory(const bale_accumulator_layout *layout, int64_t frames)
{
    return bytes_of(layout, frames, BALE_SERIES_BUFFER_SIZE);
}

static void put_groups(bale_h5 *h5, const bale_accumulator_layout *layout)
{
    if (layout->count > 0)
        bale_h5_put_group(h5, "/stats");
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        const bale_h5_path group = bale_statistic_path(slot->name, NULL);
        bale_h5_put_group(h5, group.text);
        bale_h5_set_text(h5, group.text, "kind", kind_names[slot->kind]);
        if (slot->kind != BALE_MEAN)
            bale_h5_put_array(h5, bale_statistic_path(slot->name, "edges").text, H5T_NATIVE_DOUBLE,
                              (bale_dims){1, {slot->bins + 1}}, slot->edges);
    }
}

size_t bale_statistics_open(bale_output *output, const bale_accumulator_layout *layout, int64_t frames,
                            bale_series *series)
{
    size_t count = 0;
    if (!output->h5.is_reopened)
        put_groups(&output->h5, layout);
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        part_list list;
        list_slot_parts(slot, &list);
        for (const part *p = list.parts; p < list.parts + list.count; p++) {
            /* Counts are signed, so that their differences behave in NumPy. */
            const hid_t whole = p->rank == 2 ? H5T_NATIVE_UINT64 : H5T_NATIVE_INT64;
            series[count] = (bale_series){.type = p->is_real ? H5T_NATIVE_DOUBLE : whole,
                                          .item_size = sizeof(uint64_t),
                                          .shape = {1 + p->rank, {(hsize_t)frames, p->rows, p->width}}};
            bale_series_open(&series[count++], output, bale_statistic_path(slot->name, p->name).text);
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

enum { MOST_BINS = 1 << 24 };

/* From here on, a file's statistics are read back as the accumulators that they came from. */
static void read_slot(bale_h5 *h5, bale_stat_slot *slot)
{
    const char *name = slot->name;
    char *kind = bale_h5_get_text(h5, bale_statistic_path(name, NULL).text, "kind");
    while (kind && slot->kind < BALE_TALLY && strcmp(kind, kind_names[slot->kind]) != 0)
        slot->kind++;
    free(kind);
    slot->width = bale_h5_get_shape(h5, bale_statistic_path(name, "n").text).rank == 2 ? 3 : 1;
    if (slot->kind == BALE_MEAN)
        return;
    const bale_h5_path edges = bale_statistic_path(name, "edges");
    const size_t bins = bale_h5_get_shape(h5, edges.text).size[0] - 1;
    if (!bale_h5_require(h5, bins >= 1 && bins <= MOST_BINS && slot->width == 1, edges.text))
        return;
    slot->bins = bins;
    slot->weighted = bale_h5_has(h5, bale_statistic_path(name, "exact").text);
    slot->edges = bale_h5_allocate(h5, bins + 1, sizeof *slot->edges);
    bale_h5_get_array(h5, edges.text, H5T_NATIVE_DOUBLE, bins + 1, slot->edges);
}

void bale_read_stat_slots(bale_h5 *h5, const bale_file_info *info, bale_name *names, bale_accumulator_layout *layout)
{
    *layout =
        (bale_accumulator_layout){.stat_slots = bale_h5_allocate(h5, BALE_MAX_STATISTICS, sizeof *layout->stat_slots)};
    for (const char *rest = info->statistics; layout->stat_slots && *rest;) {
        if (!bale_h5_require(h5, layout->count < BALE_MAX_STATISTICS && bale_next_name(&rest, &names[layout->count]),
                             "statistics"))
            return;
        bale_stat_slot *slot = &layout->stat_slots[layout->count];
        *slot = (bale_stat_slot){names[layout->count++].text, .precision = info->precision, .offset = layout->words};
        read_slot(h5, slot);
        layout->words = bale_exact_row(slot, bale_exact_rows(slot));
        layout->bins += slot->bins;
    }
}

/* A dataset, and where each of its frames goes in an accumulator. */
typedef struct {
    const char *name;
    size_t offset;
    bale_dims shape;
} entry;

void bale_read_accumulators(bale_h5 *h5, const bale_accumulator_layout *layout, int64_t first, size_t count,
                            uint64_t *accumulators)
{
    uint64_t *words = bale_h5_allocate(h5, count * layout->words, sizeof *words);
    memset(accumulators, 0, count * layout->words * sizeof *accumulators);
    for (const bale_stat_slot *slot = layout->stat_slots; words && slot < layout->stat_slots + layout->count; slot++) {
        const entry entries[] = {
            {"n", slot->offset + BALE_ENTRIES, {slot->width > 1 ? 2 : 1, {count, 1, 1}}},
            {"not_finite", slot->offset + BALE_ENTRIES_NOT_FINITE, {1, {count, 1, 1}}},
            {"below", slot->offset + BALE_ENTRIES_BELOW, {1, {count, slot->bins > 0, 1}}},
            {"counts", slot->offset + BALE_FIRST_BIN, {2, {count, slot->bins, 1}}},
            {"above", slot->offset + BALE_FIRST_BIN + slot->bins, {1, {count, slot->bins > 0, 1}}},
            {"exact", bale_exact_row(slot, 0), {3, {count, bale_exact_rows(slot), bale_exact_row_words(slot)}}}};
        for (const entry *e = entries; e < entries + BALE_COUNT_OF(entries); e++) {
            const size_t length = e->shape.size[1] * e->shape.size[2];
            if (length > 0)
                bale_h5_get_slab(h5, bale_statistic_path(slot->name, e->name).text, H5T_NATIVE_UINT64,
                                 (bale_slab){{(hsize_t)first}, e->shape}, words);
            for (size_t frame = 0; frame < count; frame++)
                memcpy(accumulators + frame * layout->words + e->offset, words + frame * length,
                       length * sizeof *words);
        }
    }
    free(words);
}
