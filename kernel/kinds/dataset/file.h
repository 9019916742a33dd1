/* Writes samples from any thread, in any order. Where a sample's geometry goes depends on all those before it, so that
 * stays in memory, pending, until the next flush. */
#ifndef BALE_KINDS_DATASET_FILE_H
#define BALE_KINDS_DATASET_FILE_H

#include "dataset/layout.h"
#include "store/hdf5/chunk_writer.h"

#include <bale/file.h>

enum { BALE_MOST_PENDING = 1 << 12 }; /* samples */

typedef struct {
    char *bytes; /* of each array whose length differs, in turn */
    int64_t ranges[BALE_LENGTHS][2];
} bale_pending_sample;

typedef struct {
    /* Set by the owner. */
    bale_output *output;
    const bale_file_info *info;
    const bale_array_info *arrays;
    size_t array_count;

    bale_chunk_writer *chunk_writers; /* by array, and then for the file's own */
    bool has[BALE_LENGTHS];
    uint64_t rows[BALE_LENGTHS]; /* that have been flushed: samples, points and cells */
    bale_pending_sample *pending;
    size_t pending_bytes;
    uint64_t digest;
} bale_dataset_file;

/* Begins the output, or reopens it. Close the file even if this fails. */
bale_status bale_dataset_file_open(bale_dataset_file *file);

/* `place` counts within the shard. */
bale_status bale_dataset_file_put(bale_dataset_file *file, uint64_t place, const bale_request *sample);

/* Whether so much is pending that it should be flushed. */
bool bale_dataset_file_is_full(const bale_dataset_file *file);

/* Once all the samples before `end` have been put, and no others. */
bale_status bale_dataset_file_flush(bale_dataset_file *file, uint64_t end, int threads);

void bale_dataset_file_serialize(bale_checkpoint *checkpoint, bale_dataset_file *file);

/* Completes the file if the run succeeded. Returns that status, or its own. */
bale_status bale_dataset_file_close(bale_dataset_file *file, bale_status status);

#endif
