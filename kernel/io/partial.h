/* An output under its working name, NAME.partial.vtkhdf. Whatever stands at the final name stays until the end. */
#ifndef BALE_IO_PARTIAL_H
#define BALE_IO_PARTIAL_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *final_path;
    const char *input; /* which the output must never replace */
    bool force;
    char *path;
    int descriptor;
    uint64_t reserved; /* the file can grow to this size without running out of room */
} bale_partial;

/* The first three members are set already. Close it even if this fails. */
bale_status bale_partial_open(bale_partial *partial);
void bale_partial_close(bale_partial *partial);

/* Claims disk space for the file to grow from `size` by `more`, so that a full disk shows before anything is harmed. */
bale_status bale_partial_reserve(bale_partial *partial, uint64_t size, uint64_t more);

/* From any thread. */
bale_status bale_partial_write(const bale_partial *partial, uint64_t offset, const void *bytes, size_t count);

/* Asks the system to start writing to the disk, so that little is left for the final sync. */
void bale_partial_start_sync(const bale_partial *partial);

/* Syncs the file and gives it its final name. */
bale_status bale_partial_publish(const bale_partial *partial);

/* Removes the file, unless it still holds what an earlier run left. */
void bale_partial_discard(const bale_partial *partial, bool overwritten);

#endif
