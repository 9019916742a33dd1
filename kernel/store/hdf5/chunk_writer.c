#include "store/hdf5/chunk_writer.h"

#include "base/memory.h"
#include "base/tasks.h"
#include "store/hdf5/mask_deflate.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

enum { LEAST_GAIN = 32 }; /* a mask whose runs shrink it less than this goes to libdeflate */

typedef struct {
    bale_chunk_writer *writer;
    hsize_t frame;
    uint64_t first, end;
    const char *rows;
} row_range;

static inline void shuffle_items(char *restrict out, const char *restrict items, size_t count, size_t item_size)
{
    for (size_t i = 0; i < count; i++)
        for (size_t byte = 0; byte < item_size; byte++)
            out[byte * count + i] = items[i * item_size + byte];
}

/* All the lowest bytes, then all the next, and so on. A size that is known lets the compiler use vectors. */
static void shuffle(char *out, const char *items, size_t size, size_t item_size)
{
    if (item_size == sizeof(float))
        shuffle_items(out, items, size / sizeof(float), sizeof(float));
    else if (item_size == sizeof(double))
        shuffle_items(out, items, size / sizeof(double), sizeof(double));
    else
        shuffle_items(out, items, size / item_size, item_size);
}

static bale_status store(const bale_chunk_writer *writer, hsize_t frame, uint64_t number, const char *bytes,
                         size_t size)
{
    bale_h5 *h5 = &writer->output->h5;
    hsize_t start[BALE_MAX_RANK] = {frame};
    start[writer->axis] = number * writer->chunk_rows;
    bale_partial_note_written(&writer->output->partial, size);
    bale_h5_enter(h5);
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Dwrite_chunk(writer->dataset, H5P_DEFAULT, 0, start, size, bytes));
    return bale_h5_leave(h5);
}

static bale_status write_chunk(const bale_chunk_writer *writer, hsize_t frame, uint64_t number, const char *rows)
{
    const size_t size = writer->chunk_rows * writer->row_bytes;
    if (writer->is_plain)
        return store(writer, frame, number, rows, size);
    const size_t room = libdeflate_zlib_compress_bound(NULL, size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(BALE_DEFLATE_LEVEL);
    char *packed = malloc(room + (writer->item_size > 1 ? size : 0));
    bale_status status = compressor && packed ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK && writer->item_size > 1) {
        shuffle(packed + room, rows, size, writer->item_size);
        rows = packed + room;
    }
    if (status == BALE_OK) {
        size_t length =
            writer->is_mask ? bale_deflate_mask((const uint8_t *)rows, size, (uint8_t *)packed, size / LEAST_GAIN) : 0;
        length = length ? length : libdeflate_zlib_compress(compressor, rows, size, packed, room);
        status = store(writer, frame, number, packed, length);
    }
    libdeflate_free_compressor(compressor);
    free(packed);
    return status;
}

static void lock(bale_chunk_writer *writer)
{
    while (__atomic_test_and_set(&writer->is_busy, __ATOMIC_ACQUIRE))
        continue;
}

static void unlock(bale_chunk_writer *writer) { __atomic_clear(&writer->is_busy, __ATOMIC_RELEASE); }

/* NULL if out of memory. */
static bale_open_chunk *open_chunk(bale_chunk_writer *writer, uint64_t number)
{
    for (size_t i = 0; i < writer->open_count; i++)
        if (writer->open[i].number == number)
            return &writer->open[i];
    bale_open_chunk *open = bale_grow(writer->open, writer->open_count, sizeof *open);
    if (!open)
        return NULL;
    writer->open = open;
    open += writer->open_count;
    *open = (bale_open_chunk){number, 0, calloc(writer->chunk_rows, writer->row_bytes)};
    writer->open_count += open->rows != NULL;
    return open->rows ? open : NULL;
}

static bale_status fill_chunk(void *context, size_t task, int thread)
{
    (void)thread;
    const row_range *d = context;
    bale_chunk_writer *writer = d->writer;
    const uint64_t number = d->first / writer->chunk_rows + task;
    const uint64_t start = number * writer->chunk_rows;
    const uint64_t first = BALE_MAX(d->first, start);
    const uint64_t count = BALE_MIN(d->end, start + writer->chunk_rows) - first;
    const char *rows = d->rows + (first - d->first) * writer->row_bytes;
    if (count == writer->chunk_rows)
        return write_chunk(writer, d->frame, number, rows);

    lock(writer);
    bale_open_chunk *chunk = open_chunk(writer, number);
    char *complete = NULL;
    if (chunk) {
        memcpy(chunk->rows + (first - start) * writer->row_bytes, rows, count * writer->row_bytes);
        chunk->filled += count;
        if (chunk->filled == BALE_MIN(writer->chunk_rows, writer->rows - start)) {
            complete = chunk->rows;
            *chunk = writer->open[--writer->open_count];
        }
    }
    unlock(writer);
    const bale_status status = complete ? write_chunk(writer, d->frame, number, complete) : BALE_OK;
    free(complete);
    return chunk ? status : bale_out_of_memory();
}

bale_status bale_write_chunked(bale_chunk_writer *writer, hsize_t frame, uint64_t first, size_t count, const void *rows)
{
    const size_t chunks = count ? (first + count - 1) / writer->chunk_rows + 1 - first / writer->chunk_rows : 0;
    return bale_parallel_for(chunks, BALE_MAX(writer->output->compression_threads, 1), fill_chunk,
                             &(row_range){writer, frame, first, first + count, rows});
}

bale_status bale_write_open_chunks(const bale_chunk_writer *writer)
{
    for (size_t i = 0; i < writer->open_count; i++)
        BALE_TRY(write_chunk(writer, 0, writer->open[i].number, writer->open[i].rows));
    return BALE_OK;
}

void bale_chunk_writer_serialize(bale_checkpoint *checkpoint, bale_chunk_writer *writer, size_t which)
{
    bale_begin_group(checkpoint, bale_numbered("open_chunks", which).text, 1);
    size_t count = writer->open_count;
    BALE_RECORD(checkpoint, "count", count);
    for (size_t i = 0; i < count && checkpoint->status == BALE_OK; i++) {
        uint64_t number = bale_is_loading(checkpoint) ? 0 : writer->open[i].number;
        BALE_RECORD(checkpoint, bale_numbered("number", i).text, number);
        bale_open_chunk *chunk = open_chunk(writer, number);
        if (!chunk) {
            checkpoint->status = bale_out_of_memory();
            return;
        }
        BALE_RECORD(checkpoint, bale_numbered("filled", i).text, chunk->filled);
        bale_record(checkpoint, bale_numbered("rows", i).text, chunk->rows, writer->chunk_rows * writer->row_bytes);
    }
}

void bale_chunk_writer_free(bale_chunk_writer *writer)
{
    for (size_t i = 0; i < writer->open_count; i++)
        free(writer->open[i].rows);
    free(writer->open);
}
