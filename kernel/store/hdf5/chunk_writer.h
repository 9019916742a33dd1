/* Writes a chunked dataset from rows that come from any thread, in any order. A chunk is open until it has all its
 * rows. The thread that completes it shuffles and deflates it, and holds HDF5's lock only to store the result. */
#ifndef BALE_STORE_HDF5_CHUNK_WRITER_H
#define BALE_STORE_HDF5_CHUNK_WRITER_H

#include "store/output.h"

typedef struct {
    uint64_t number, filled;
    char *rows;
} bale_open_chunk;

typedef struct {
    bale_output *output;
    hid_t dataset;
    int axis; /* of the rows: 0, or 1 after the frames */
    size_t item_size, row_bytes;
    uint64_t rows, chunk_rows;
    bool is_plain; /* its chunks are stored as they are */
    bool is_mask;  /* every byte is 0 or 1 */
    /* Leave these zero. */
    bool is_busy;
    bale_open_chunk *open;
    size_t open_count;
} bale_chunk_writer;

/* All the rows of one frame come before any of the next. */
bale_status bale_write_chunked(bale_chunk_writer *writer, hsize_t frame, uint64_t first, size_t count,
                               const void *rows);

/* For a dataset whose number of rows was not known. No thread may be writing. */
bale_status bale_write_open_chunks(const bale_chunk_writer *writer);

/* The chunks that are not yet complete. `which` tells a file's writers apart. */
void bale_chunk_writer_serialize(bale_checkpoint *checkpoint, bale_chunk_writer *writer, size_t which);
void bale_chunk_writer_free(bale_chunk_writer *writer);

#endif
