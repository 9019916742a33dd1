/* An output under its working name, NAME.partial.vtkhdf. Whatever stands at the final name stays until the end. */
#ifndef BALE_STORE_PARTIAL_H
#define BALE_STORE_PARTIAL_H

#include "base/status.h"

#include <pthread.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *path;
    int descriptor;
    char *lock_path;
    int lock;          /* its descriptor */
    uint64_t reserved; /* the file can grow to this size without running out of room */
    uint64_t written;

    bool is_starting_sync; /* so that only one thread does */
    bool has_syncer;
    pthread_t syncer;
    int sync_error; /* which the system reports only once */
} bale_partial;

/* It never replaces the input, and locks out other runs. Close it even if this fails. */
bale_status bale_partial_open(bale_partial *partial, const char *final_path, const char *input, bool may_exist,
                              bool can_resume);
void bale_partial_close(bale_partial *partial);

/* Claims disk space for the file to grow from `size` by `more`, so that a full disk shows before anything is harmed. */
bale_status bale_partial_reserve(bale_partial *partial, uint64_t size, uint64_t more);

/* From any thread. The second is for what HDF5 wrote. */
bale_status bale_partial_write(bale_partial *partial, uint64_t offset, const void *bytes, size_t count);
void bale_partial_note_written(bale_partial *partial, size_t count);

/* The first starts a sync in the background, from any thread, so that little is left for the second. That must
 * come after every write has returned. */
void bale_partial_start_sync(bale_partial *partial);
bale_status bale_partial_sync(bale_partial *partial);

uint64_t bale_partial_size(const bale_partial *partial);
bale_status bale_partial_resize(bale_partial *partial, uint64_t size);

#endif
