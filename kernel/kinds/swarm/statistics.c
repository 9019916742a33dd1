#include "kinds/swarm/statistics.h"

#include "base/memory.h"
#include "dataset/layout.h"
#include "dataset/statistic_arrays.h"
#include "kinds/swarm/frames.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { GROUP_BYTES = 1 << 14 };

static const char *const kind_names[] = {"mean", "histogram", "tally"};

/* Of all the datasets, counting no more than `most` for any one. */
static double bytes_of(const bale_accumulator_layout *layout, int64_t frames, double most)
{
    double bytes = 0;
    for (size_t i = 0; i < layout->count; i++) {
        bale_statistic_arrays list;
        bale_list_arrays_of_slot(&layout->stat_slots[i], &list);
        for (const bale_statistic_array *a = list.of; a < list.of + list.count; a++)
            bytes += fmin((double)frames * (double)(a->shape[0] * a->shape[1] * sizeof(uint64_t)), most);
    }
    return bytes + (double)(layout->count * GROUP_BYTES);
}

double bale_size_of_cells(const bale_accumulator_layout *layout, bool is_shard)
{
    double bytes = 0;
    for (size_t i = 0; i < layout->count; i++)
        bytes += bale_volume_size(&layout->stat_slots[i], is_shard);
    return bytes;
}

double bale_statistics_size(const bale_accumulator_layout *layout, int64_t frames, bool is_shard)
{
    return bytes_of(layout, frames, INFINITY) + (double)(layout->numbers * sizeof(double)) +
           (double)frames * bale_size_of_cells(layout, is_shard);
}

double bale_statistics_memory(const bale_accumulator_layout *layout, int64_t frames)
{
    return bytes_of(layout, frames, BALE_SERIES_BUFFER_SIZE);
}

static void put_indices(bale_h5 *h5, const bale_stat_slot *slot)
{
    int64_t *indices = bale_h5_allocate(h5, slot->bins, sizeof *indices);
    for (size_t i = 0; indices && i < slot->bins; i++)
        indices[i] = (int64_t)i;
    bale_h5_put_array(h5, bale_statistic_path(slot->name, "index").text, H5T_NATIVE_INT64, (bale_dims){1, {slot->bins}},
                      indices);
    free(indices);
}

static void put_groups(bale_h5 *h5, const bale_file_info *info, const bale_accumulator_layout *layout, int64_t frames)
{
    if (layout->count > 0)
        bale_h5_put_group(h5, "/stats");
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        const bale_h5_path group = bale_statistic_path(slot->name, NULL);
        bale_h5_put_group(h5, group.text);
        bale_h5_set_text(h5, group.text, "kind", kind_names[slot->kind]);
        if (slot->cell_count)
            bale_put_volume(h5, slot, frames, info);
        else if (slot->kind == BALE_MEAN && slot->bins)
            put_indices(h5, slot);
        else if (slot->kind != BALE_MEAN)
            bale_h5_put_array(h5, bale_statistic_path(slot->name, "edges").text, H5T_NATIVE_DOUBLE,
                              (bale_dims){1, {slot->bins + 1}}, slot->edges);
    }
}

size_t bale_statistics_open(bale_output *output, const bale_file_info *info, const bale_accumulator_layout *layout,
                            int64_t frames, bale_series *series)
{
    size_t count = 0;
    if (!output->h5.is_reopened)
        put_groups(&output->h5, info, layout, frames);
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++) {
        bale_statistic_arrays list;
        bale_list_arrays_of_slot(slot, &list);
        for (const bale_statistic_array *a = list.of; a < list.of + list.count; a++) {
            series[count] =
                (bale_series){.type = bale_type_of(&(bale_array_info){.kind = a->kind, .item_size = sizeof(uint64_t)}),
                              .item_size = sizeof(uint64_t),
                              .shape = {1 + a->rank, {(hsize_t)frames, a->shape[0], a->shape[1]}}};
            bale_series_open(&series[count++], output, bale_statistic_path(slot->name, a->name).text);
        }
    }
    return count;
}

void bale_statistics_put(bale_h5 *h5, const bale_series *series, const bale_frame *frame)
{
    for (const bale_statistic *s = frame->statistics; s && s < frame->statistics + frame->statistic_count; s++) {
        bale_statistic_arrays list;
        bale_list_arrays_of_statistic(s, &list);
        for (const bale_statistic_array *a = list.of; a < list.of + list.count; a++)
            bale_series_put(series++, h5, (hsize_t)frame->index, 0, a->shape[0], a->values);
        if (*s->cells.size)
            bale_put_frame_of_volume(h5, s, frame->index);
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
    slot->width = 1;
    if (slot->kind == BALE_MEAN) {
        const bool is_indexed = bale_h5_has(h5, bale_statistic_path(name, "index").text);
        const bale_dims shape = bale_h5_get_shape(h5, bale_statistic_path(name, "mean").text);
        slot->width = shape.rank == 2 + is_indexed ? 3 : 1;
        slot->bins = is_indexed && bale_h5_require(h5, shape.size[1] >= 1 && shape.size[1] <= MOST_BINS, name)
                         ? shape.size[1]
                         : 0;
        return;
    }
    if (bale_is_stored_volume(h5, name)) {
        int64_t weighted = 0;
        bale_h5_get(h5, bale_statistic_path(name, NULL).text, "weighted", H5T_NATIVE_INT64, 1, &weighted);
        slot->weighted = weighted;
        slot->cells = bale_read_volume_cells(h5, name);
        slot->cell_count = slot->cells.size[0] * slot->cells.size[1] * slot->cells.size[2];
        return;
    }
    const bale_h5_path edges = bale_statistic_path(name, "edges");
    const size_t bins = bale_h5_get_shape(h5, edges.text).size[0] - 1;
    if (!bale_h5_require(h5, bins >= 1 && bins <= MOST_BINS, edges.text))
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
        *slot = (bale_stat_slot){names[layout->count++].text, .precision = info->precision};
        read_slot(h5, slot);
        bale_lay_out_accumulator(layout);
    }
}

/* A dataset, and where each of its frames goes in an accumulator. */
typedef struct {
    const char *name;
    size_t offset;
    bale_dims shape;
} entry;

uint64_t bale_read_cells(bale_h5 *h5, const bale_accumulator_layout *layout, bale_frame frame, uint64_t *accumulator)
{
    uint64_t hash = 0;
    for (const bale_stat_slot *slot = layout->stat_slots; slot < layout->stat_slots + layout->count; slot++)
        if (slot->cell_count)
            hash +=
                bale_hash_of_cells(slot->name, frame.step, bale_add_stored_cells(h5, slot, frame.index, accumulator));
    return hash;
}

void bale_read_accumulators(bale_h5 *h5, const bale_accumulator_layout *layout, int64_t first, size_t count,
                            uint64_t *accumulators)
{
    uint64_t *words = bale_h5_allocate(h5, count * layout->slot_words, sizeof *words);
    for (size_t frame = 0; frame < count; frame++)
        memset(accumulators + frame * layout->words, 0, layout->slot_words * sizeof *accumulators);
    for (const bale_stat_slot *slot = layout->stat_slots; words && slot < layout->stat_slots + layout->count; slot++) {
        const bool is_indexed = slot->kind == BALE_MEAN && slot->bins;
        const bool has_edges = slot->edges;
        const bool is_volume = slot->cell_count;
        const entry entries[] = {
            {is_indexed ? "entries" : "n",
             slot->offset + BALE_ENTRIES,
             {slot->width > 1 && !is_indexed ? 2 : 1, {count, 1, 1}}},
            {"not_finite", slot->offset + BALE_ENTRIES_NOT_FINITE, {1, {count, 1, 1}}},
            {"below", slot->offset + BALE_ENTRIES_BELOW, {1, {count, has_edges, 1}}},
            {is_indexed ? "n" : "counts", slot->offset + BALE_FIRST_BIN, {2, {count, slot->bins, 1}}},
            {"above", slot->offset + BALE_FIRST_BIN + slot->bins, {1, {count, has_edges, 1}}},
            {"outside", slot->offset + BALE_ENTRIES_OUTSIDE, {1, {count, is_volume, 1}}},
            {"tiny", slot->offset + BALE_ENTRIES_TINY, {1, {count, is_volume, 1}}},
            {"magnitude", slot->offset + BALE_MAGNITUDE, {1, {count, is_volume, 1}}},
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
