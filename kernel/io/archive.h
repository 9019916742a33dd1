/* A checkpoint's bytes. One function both saves a thing and loads it, by carrying each of its members in turn.
 *
 * The file has a heading and a version, what was carried, and an XXH3 of all that. As with HDF5, the first failure is
 * kept, and calls that follow it do nothing. */
#ifndef BALE_IO_ARCHIVE_H
#define BALE_IO_ARCHIVE_H

#include "base/status.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { BALE_FORMAT_VERSION = 2 }; /* of files and checkpoints */

typedef struct {
    const char *path;
    uint64_t format;
    bale_status status;
    FILE *out; /* while saving */
    void *hash;
    const char *bytes; /* while loading */
    size_t size, at;
} bale_archive;

typedef void bale_carrier(bale_archive *archive, void *context);

/* Replaces the file only once the new one is on the disk. The caller keeps out other writers. */
bale_status bale_archive_save(const char *path, uint64_t format, bale_carrier *carry, void *context);
void bale_archive_remove(const char *path);

/* Checks the whole file first. Close it even if this fails; closing it twice is harmless. */
bale_status bale_archive_open(bale_archive *archive, const char *path);
bale_status bale_archive_close(bale_archive *archive);

void bale_carry(bale_archive *archive, void *bytes, size_t size);
#define BALE_CARRY(archive, thing) bale_carry((archive), &(thing), sizeof(thing))

/* Loads without a copy. The bytes last until it is closed, and are not aligned. NULL on failure. */
const char *bale_archive_take(bale_archive *archive, size_t size);

/* Of what has been loaded. Returns whether all is still well. */
bool bale_archive_require(bale_archive *archive, bool condition);

static inline bool bale_is_loading(const bale_archive *archive) { return !archive->out; }

#endif
