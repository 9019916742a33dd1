#include "kinds/dataset/file.h"

#include "base/tasks.h"
#include "store/hdf5/seal.h"
#include "store/provenance.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_LABEL = 32, /* bytes. Such rows share chunks, as do those of geometry. */
    SHARED_ROWS = 1 << 12,
    SPARE_BYTES = 1 << 16,
    MOST_PENDING_BYTES = 64 * BALE_MEBIBYTE
};

static size_t chunk_writer_count(const bale_dataset_file *file) { return file->array_count + BALE_LENGTHS; }

static const bale_array_info *array_at(const bale_dataset_file *file, size_t i)
{
    return i < file->array_count ? &file->arrays[i] : &bale_own_arrays[i - file->array_count];
}

static void open_array(bale_dataset_file *file, size_t i)
{
    bale_h5 *h5 = &file->output->h5;
    const bale_array_info *array = array_at(file, i);
    const uint64_t rows = array->length == BALE_FIXED ? (uint64_t)file->info->samples : UINT64_MAX;
    const size_t row_size = bale_row_size(array);
    bale_chunk_writer *writer = &file->chunk_writers[i];
    *writer = (bale_chunk_writer){file->output,
                                  .item_size = array->item_size,
                                  .row_bytes = row_size,
                                  .rows = rows,
                                  .chunk_rows = row_size > LARGEST_LABEL ? 1 : BALE_MAX(BALE_MIN(rows, SHARED_ROWS), 1),
                                  .is_plain = !file->info->compressed && !bale_is_picture(array),
                                  .is_mask = bale_is_mask(array)};
    bale_put_group_for(h5, array->name);
    writer->dataset = bale_h5_large_array(
        h5, array->name, bale_type_of(array), bale_shape_with(array, array->length == BALE_FIXED ? rows : 0),
        bale_shape_with(array, H5S_UNLIMITED).size,
        (bale_h5_storage){bale_shape_with(array, writer->chunk_rows), .is_compressed = !writer->is_plain});
    if (!h5->is_reopened && i < file->array_count && !bale_is_of_statistics(array->name))
        bale_mark_bulk(h5, array->name);
}

bale_status bale_dataset_file_open(bale_dataset_file *file)
{
    bale_h5 *h5 = &file->output->h5;
    file->chunk_writers = calloc(chunk_writer_count(file), sizeof *file->chunk_writers);
    file->pending = calloc(BALE_MOST_PENDING, sizeof *file->pending);
    if (!file->chunk_writers || !file->pending)
        return bale_out_of_memory();
    BALE_TRY(bale_output_begin(file->output, SPARE_BYTES));
    if (!h5->is_reopened)
        bale_put_provenance(h5, file->info);
    for (size_t i = 0; i < file->array_count; i++) {
        file->has[file->arrays[i].length] = true;
        open_array(file, i);
    }
    for (bale_row_kind length = 0; length < (bale_row_kind)BALE_LENGTHS; length++)
        if (file->has[length])
            open_array(file, file->array_count + length);
    return bale_h5_flush(h5);
}

static bale_status keep_geometry(bale_dataset_file *file, bale_pending_sample *pending, const bale_request *sample,
                                 size_t size)
{
    char *next = pending->bytes = malloc(size + 1);
    if (!next)
        return bale_out_of_memory();
    for (size_t i = 0; i < file->array_count; i++) {
        if (file->arrays[i].length == BALE_FIXED)
            continue;
        pending->ranges[file->arrays[i].length][1] = (int64_t)(sample[i].size / file->chunk_writers[i].row_bytes);
        next = mempcpy(next, sample[i].array, sample[i].size);
    }
    __atomic_fetch_add(&file->pending_bytes, size, __ATOMIC_RELAXED);
    return BALE_OK;
}

bale_status bale_dataset_file_put(bale_dataset_file *file, uint64_t place, const bale_request *sample)
{
    const uint64_t hash = bale_hash_sample((uint64_t)file->info->first_sample + place, sample, file->array_count);
    __atomic_fetch_add(&file->digest, hash, __ATOMIC_RELAXED);
    BALE_TRY(bale_write_chunked(&file->chunk_writers[file->array_count], 0, place, 1, &hash));
    size_t geometry = 0;
    for (size_t i = 0; i < file->array_count; i++) {
        if (file->arrays[i].length == BALE_FIXED)
            BALE_TRY(bale_write_chunked(&file->chunk_writers[i], 0, place, 1, sample[i].array));
        else
            geometry += sample[i].size;
    }
    return file->has[BALE_BY_POINT]
               ? keep_geometry(file, &file->pending[place - file->rows[BALE_FIXED]], sample, geometry)
               : BALE_OK;
}

bool bale_dataset_file_is_full(const bale_dataset_file *file)
{
    return __atomic_load_n(&file->pending_bytes, __ATOMIC_RELAXED) > MOST_PENDING_BYTES;
}

static bale_status write_pending(void *context, size_t number, int thread)
{
    (void)thread;
    const bale_dataset_file *file = context;
    bale_pending_sample *pending = &file->pending[number];
    const char *next = pending->bytes;
    for (size_t i = 0; i < file->array_count; i++) {
        const int64_t *range = pending->ranges[file->arrays[i].length];
        const size_t count = (size_t)(range[1] - range[0]);
        BALE_TRY(bale_write_chunked(&file->chunk_writers[i], 0, (uint64_t)range[0], count, next));
        next += count * file->chunk_writers[i].row_bytes;
    }
    for (bale_row_kind length = BALE_BY_POINT; length <= BALE_BY_CELL; length++)
        if (file->has[length])
            BALE_TRY(bale_write_chunked(&file->chunk_writers[file->array_count + length], 0,
                                        file->rows[BALE_FIXED] + number, 1, pending->ranges[length]));
    free(pending->bytes);
    *pending = (bale_pending_sample){0};
    return BALE_OK;
}

bale_status bale_dataset_file_flush(bale_dataset_file *file, uint64_t end, int threads)
{
    bale_h5 *h5 = &file->output->h5;
    const size_t count = file->has[BALE_BY_POINT] ? end - file->rows[BALE_FIXED] : 0;
    for (bale_row_kind length = BALE_BY_POINT; length <= BALE_BY_CELL; length++) {
        for (size_t i = 0; i < count; i++) {
            int64_t *range = file->pending[i].ranges[length];
            range[0] = (int64_t)file->rows[length];
            range[1] += range[0];
            file->rows[length] = (uint64_t)range[1];
        }
    }
    for (size_t i = 0; i < file->array_count; i++) {
        const bale_array_info *array = &file->arrays[i];
        if (array->length != BALE_FIXED)
            bale_h5_resize(h5, file->chunk_writers[i].dataset, bale_shape_with(array, file->rows[array->length]));
    }
    BALE_TRY(h5->status);
    BALE_TRY(bale_parallel_for(count, threads, write_pending, file));
    file->rows[BALE_FIXED] = end;
    file->pending_bytes = 0;
    return BALE_OK;
}

void bale_dataset_file_serialize(bale_checkpoint *checkpoint, bale_dataset_file *file)
{
    bale_begin_group(checkpoint, "dataset", 1);
    BALE_RECORD(checkpoint, "rows", file->rows);
    BALE_RECORD(checkpoint, "stored_digest", file->digest);
    bale_checkpoint_require(checkpoint, file->rows[BALE_FIXED] <= (uint64_t)file->info->samples);
    for (size_t i = 0; i < chunk_writer_count(file); i++)
        bale_chunk_writer_serialize(checkpoint, &file->chunk_writers[i], i);
}

bale_status bale_dataset_file_close(bale_dataset_file *file, bale_status status)
{
    for (size_t i = 0; file->chunk_writers && i < chunk_writer_count(file); i++) {
        if (status == BALE_OK)
            status = bale_write_open_chunks(&file->chunk_writers[i]);
        bale_chunk_writer_free(&file->chunk_writers[i]);
    }
    if (status == BALE_OK) {
        bale_partial_start_sync(&file->output->partial);
        bale_complete_file(&file->output->h5, file->info, file->digest);
    }
    for (size_t i = 0; file->pending && i < BALE_MOST_PENDING; i++)
        free(file->pending[i].bytes);
    free(file->pending);
    free(file->chunk_writers);
    return bale_output_close(file->output, status);
}
