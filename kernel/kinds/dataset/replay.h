/* A dataset's file, read back a sample at a time. It reads ahead, so samples are best taken in order.
 * Threads may read at once, each from its own, if one thread opens and closes them all. */
#ifndef BALE_KINDS_DATASET_REPLAY_H
#define BALE_KINDS_DATASET_REPLAY_H

#include "dataset/layout.h"

#include <bale/file.h>

typedef struct {
    hid_t dataset;
    uint64_t rows;
    uint64_t first, count; /* of those in `bytes` */
    char *bytes;
} bale_array_reader;

typedef struct {
    bale_h5 h5;
    const bale_file_info *info;
    bale_array_info *arrays; /* those of a sample, and then the file's own */
    bale_array_reader *readers;
    bale_request *sample;
    size_t array_count; /* of a sample */
    bool has[BALE_LENGTHS];
} bale_stored_dataset;

/* Close it even if this fails. Closing returns the status that it is given, or else its own. */
bale_status bale_stored_dataset_open(bale_stored_dataset *stored, const char *path, const bale_file_info *info);
bale_status bale_stored_dataset_close(bale_stored_dataset *stored, bale_status status);

/* NULL if it has no such array. */
const bale_array_info *bale_stored_array(const bale_stored_dataset *stored, const char *name);

static inline const bale_array_info *bale_own_array(const bale_stored_dataset *stored, bale_row_kind length)
{
    return &stored->arrays[stored->array_count + length];
}

/* One of its arrays, of one sample. The bytes last until that array is read again. After a failure there are none. */
bale_request bale_read_array(bale_stored_dataset *stored, const bale_array_info *array, uint64_t place);

/* All of them, into `sample`. */
bale_status bale_read_sample(bale_stored_dataset *stored, uint64_t place);

#endif
