#include "kinds/dataset/replay.h"

#include "base/interrupt.h"

#include <stdlib.h>
#include <string.h>

enum { BYTES_PER_READ = 1 << 16, MOST_ARRAYS = 4 * BALE_MAX_NAMES };

static bale_row_kind length_of(const char *name)
{
    if (strncmp(name, "geometry/", strlen("geometry/")) != 0 || strstr(name, "_range"))
        return BALE_FIXED;
    return bale_has_name("geometry/points,geometry/radius", name) ? BALE_BY_POINT : BALE_BY_CELL;
}

static void open_array(bale_stored_dataset *stored, size_t i, const char *name)
{
    bale_h5 *h5 = &stored->h5;
    const bale_dims shape = bale_h5_get_shape(h5, name);
    const hid_t dataset = bale_h5_open_dataset(h5, name);
    size_t item_size = 0;
    const char kind = bale_h5_number_kind(h5, dataset, &item_size);
    bale_array_info *array = &stored->arrays[i];
    *array = (bale_array_info){strdup(name),   kind,
                               item_size,      length_of(name),
                               shape.rank - 1, {shape.size[1], shape.size[2], shape.size[3], shape.size[4]}};
    stored->readers[i] = (bale_array_reader){dataset, .rows = shape.size[0]};
    stored->has[array->length] = true;
    if (!array->name && h5->status == BALE_OK)
        h5->status = bale_out_of_memory();
    bale_h5_require(h5,
                    h5->status == BALE_OK && kind && __builtin_popcountl(item_size) == 1 &&
                        item_size <= sizeof(double) && item_size >= (kind == 'f' ? sizeof(float) : 1) &&
                        bale_row_size(array) > 0 && bale_row_size(array) <= BALE_LARGEST_ROW &&
                        (array->length != BALE_FIXED || shape.size[0] == (hsize_t)stored->info->samples),
                    name);
}

bale_status bale_stored_dataset_open(bale_stored_dataset *stored, const char *path, const bale_file_info *info)
{
    *stored = (bale_stored_dataset){.info = info};
    bale_h5 *h5 = &stored->h5;
    bale_h5_open(h5, path);
    bale_name name;
    for (const char *rest = info->fields; bale_next_name(&rest, &name);)
        stored->array_count++;
    bale_h5_require(h5, stored->array_count > 0 && stored->array_count <= MOST_ARRAYS, "fields");
    stored->arrays = bale_h5_allocate(h5, stored->array_count + BALE_LENGTHS, sizeof *stored->arrays);
    stored->readers = bale_h5_allocate(h5, stored->array_count + BALE_LENGTHS, sizeof *stored->readers);
    stored->sample = bale_h5_allocate(h5, stored->array_count, sizeof *stored->sample);
    if (!stored->arrays || !stored->readers)
        return h5->status;
    const char *rest = info->fields;
    for (size_t i = 0; h5->status == BALE_OK && bale_next_name(&rest, &name); i++)
        open_array(stored, i, name.text);
    bale_h5_require(h5, stored->has[BALE_FIXED] && stored->has[BALE_BY_POINT] >= stored->has[BALE_BY_CELL], "fields");
    for (bale_row_kind length = *info->shards ? BALE_BY_POINT : BALE_FIXED; length <= BALE_BY_CELL; length++) {
        const bale_array_info *own = &bale_own_arrays[length];
        if (!stored->has[length] || h5->status != BALE_OK)
            continue;
        open_array(stored, stored->array_count + length, own->name);
        const bale_array_info *found = bale_own_array(stored, length);
        bale_h5_require(h5, found->item_size == own->item_size && bale_row_size(found) == bale_row_size(own),
                        own->name);
    }
    return h5->status;
}

bale_status bale_stored_dataset_close(bale_stored_dataset *stored, bale_status status)
{
    const bale_outcome outcome = bale_keep_outcome(status);
    for (size_t i = 0; stored->arrays && stored->readers && i < stored->array_count + BALE_LENGTHS; i++) {
        if (stored->readers[i].dataset > 0)
            bale_h5_release(&stored->h5, stored->readers[i].dataset);
        free((void *)stored->arrays[i].name);
        free(stored->readers[i].bytes);
    }
    free(stored->arrays);
    free(stored->readers);
    free(stored->sample);
    return bale_h5_close_after(&stored->h5, bale_recall_outcome(&outcome));
}

const bale_array_info *bale_stored_array(const bale_stored_dataset *stored, const char *name)
{
    for (size_t i = 0; i < stored->array_count; i++)
        if (strcmp(stored->arrays[i].name, name) == 0)
            return &stored->arrays[i];
    return NULL;
}

static char *read_rows(bale_stored_dataset *stored, const bale_array_info *array, uint64_t first, uint64_t end)
{
    bale_h5 *h5 = &stored->h5;
    bale_array_reader *reader = &stored->readers[array - stored->arrays];
    const size_t row_size = bale_row_size(array);
    if (!bale_h5_require(h5, first <= end && end <= reader->rows && end - first <= INT32_MAX, array->name))
        return NULL;
    if (!reader->bytes || first < reader->first || end > reader->first + reader->count) {
        const bool is_chunk = bale_is_picture(array);
        reader->first = first;
        reader->count = BALE_MIN(BALE_MAX(end - first, is_chunk ? 0 : BYTES_PER_READ / row_size), reader->rows - first);
        h5->status = bale_check_interrupt();
        free(reader->bytes);
        reader->bytes = bale_h5_allocate(h5, reader->count, row_size);
        if (reader->bytes && reader->count > 0 &&
            !(is_chunk && reader->count == 1 &&
              // NOLINTNEXTLINE(readability-suspicious-call-argument): the size is that of a row
              bale_h5_inflate_row(h5, reader->dataset, first, row_size, reader->bytes))) {
            bale_h5_enter(h5);
            bale_h5_read(h5, reader->dataset, bale_type_of(array),
                         (bale_slab){{first}, bale_shape_with(array, reader->count)}, reader->bytes);
            bale_h5_leave(h5);
        }
    }
    return h5->status == BALE_OK ? reader->bytes + (first - reader->first) * row_size : NULL;
}

bale_request bale_read_array(bale_stored_dataset *stored, const bale_array_info *array, uint64_t place)
{
    uint64_t range[] = {place, place + 1};
    const char *own =
        array->length == BALE_FIXED ? NULL : read_rows(stored, bale_own_array(stored, array->length), place, place + 1);
    if (own)
        memcpy(range, own, sizeof range);
    char *bytes = read_rows(stored, array, range[0], range[1]);
    return (bale_request){array->name, bytes, bytes ? (range[1] - range[0]) * bale_row_size(array) : 0};
}

bale_status bale_read_sample(bale_stored_dataset *stored, uint64_t place)
{
    for (size_t i = 0; i < stored->array_count; i++)
        stored->sample[i] = bale_read_array(stored, &stored->arrays[i], place);
    return stored->h5.status;
}
