#include "store/hdf5/series.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_CHUNK = 16 * BALE_MEBIBYTE,
    SMALLEST_COMPRESSED = 1 << 12, /* bytes in a frame */
    COMPRESSED_ROWS = 1 << 14,
    INDEX_GROWTH = 1 << 15 /* a generous bound on the new index nodes for one chunk */
};

static hsize_t rows_per_frame(const bale_series *series) { return series->shape.rank > 1 ? series->shape.size[1] : 1; }

static size_t row_bytes(const bale_series *series)
{
    return series->item_size * (series->shape.rank > 2 ? series->shape.size[2] : 1);
}

static size_t frame_bytes(const bale_series *series) { return rows_per_frame(series) * row_bytes(series); }

/* Pieces of equal size, each at most `most`, so that the last chunk is not mostly empty. */
static hsize_t even_share(hsize_t total, hsize_t most)
{
    const hsize_t pieces = BALE_DIVIDE_UP(total, BALE_MAX(most, 1));
    return BALE_DIVIDE_UP(total, pieces);
}

static bool is_compressed(const bale_series *series)
{
    return series->compress && frame_bytes(series) >= SMALLEST_COMPRESSED;
}

/* A compressed chunk is of one frame, since one that a checkpoint relies on must never be written again. */
static bale_dims chunk_of(const bale_series *series)
{
    bale_dims chunk = series->shape;
    const bool compressed = is_compressed(series);
    chunk.size[0] = compressed ? 1 : even_share(chunk.size[0], BALE_SERIES_BUFFER_SIZE / frame_bytes(series));
    chunk.size[1] =
        even_share(rows_per_frame(series), compressed ? COMPRESSED_ROWS : LARGEST_CHUNK / row_bytes(series));
    return chunk;
}

size_t bale_series_growth(const bale_series *series)
{
    const bale_dims chunk = chunk_of(series);
    const size_t chunks = BALE_DIVIDE_UP(rows_per_frame(series), chunk.size[1]) + (series->buffer ? 1 : 0);
    return chunks * chunk.size[0] * chunk.size[1] * row_bytes(series) + INDEX_GROWTH;
}

void bale_series_open(bale_series *series, bale_output *output, const char *path)
{
    bale_h5 *h5 = &output->h5;
    const bale_dims chunk = chunk_of(series);
    series->frames_in_file = h5->is_reopened ? bale_h5_get_shape(h5, path).size[0] : 0;
    bale_dims empty = series->shape;
    empty.size[0] = 0;
    series->dataset =
        bale_h5_large_array(h5, path, series->type, empty, series->shape.size,
                            (bale_h5_storage){chunk, is_compressed(series), .is_reserved = !is_compressed(series)});
    if (is_compressed(series))
        series->chunk_writer = (bale_chunk_writer){output,
                                                   series->dataset,
                                                   1,
                                                   series->item_size,
                                                   row_bytes(series),
                                                   rows_per_frame(series),
                                                   .chunk_rows = chunk.size[1]};
    else if (frame_bytes(series) <= BALE_SERIES_BUFFER_SIZE)
        series->buffer = bale_h5_allocate(h5, chunk.size[0], frame_bytes(series));
}

void bale_series_free(bale_series *series)
{
    free(series->buffer);
    bale_chunk_writer_free(&series->chunk_writer);
}

void bale_series_flush(bale_series *series, bale_h5 *h5, hsize_t frames)
{
    if (frames == series->frames_in_file)
        return;
    bale_slab slab = {.start = {series->frames_in_file}, .shape = series->shape};
    slab.shape.size[0] = frames;
    bale_h5_resize(h5, series->dataset, slab.shape);
    if (series->buffer) {
        slab.shape.size[0] -= series->frames_in_file;
        bale_h5_write(h5, series->dataset, series->type, slab, series->buffer);
    }
    series->frames_in_file = frames;
}

void bale_series_begin_frame(bale_series *series, bale_h5 *h5, hsize_t frame)
{
    if (!series->buffer)
        bale_series_flush(series, h5, frame + 1);
    else if (frame - series->frames_in_file == chunk_of(series).size[0])
        bale_series_flush(series, h5, frame);
}

void bale_series_put(const bale_series *series, bale_h5 *h5, hsize_t frame, hsize_t first, hsize_t count,
                     const void *rows)
{
    if (series->buffer) {
        const size_t offset = (frame - series->frames_in_file) * frame_bytes(series) + first * row_bytes(series);
        memcpy(series->buffer + offset, rows, count * row_bytes(series));
        return;
    }
    const bale_slab slab = {{frame, first}, {series->shape.rank, {1, count, series->shape.size[2]}}};
    bale_h5_write(h5, series->dataset, series->type, slab, rows);
}
