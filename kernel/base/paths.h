/* Paths, and what stands at them. Functions that return a path allocate it, and give NULL on failure. */
#ifndef BALE_BASE_PATHS_H
#define BALE_BASE_PATHS_H

#include "base/status.h"

#include <stdbool.h>
#include <string.h>

#define bale_write_failure(path, error) bale_fail(BALE_EFILE, "cannot write %s: %s", (path), strerror(error))

char *bale_folder_of(const char *path);
const char *bale_name_of(const char *path);
bool bale_ends_with(const char *path, const char *ending);

/* The path without any .vtkhdf, and with that ending. */
char *bale_beside(const char *path, const char *ending);

/* Makes a rename to that path last. Some file systems cannot, and the file is whole either way. */
void bale_sync_folder_of(const char *path);

/* How to get from a folder to a file, both of which exist. Sets errno on failure. */
char *bale_relative_path(const char *from_folder, const char *to_file);

/* Fails unless `path` is free, or is a plain file that is not `input` and `force` is set. */
bale_status bale_check_target(const char *path, const char *input, bool force);

/* In bytes, or 0 if there is no such file. */
double bale_size_on_disk(const char *path);

/* Free bytes where `path` is to be written. */
bale_status bale_free_disk(const char *path, double *bytes);

#endif
