/* Paths, and the files at them. A `char *` that is returned is the caller's to free, or NULL on failure. */
#ifndef BALE_BASE_PATHS_H
#define BALE_BASE_PATHS_H

#include "base/status.h"

#include <bale/job.h>
#include <dirent.h>
#include <stdbool.h>
#include <string.h>

#define bale_write_failure(path, error) bale_fail(BALE_EFILE, "cannot write %s: %s", (path), strerror(error))

char *bale_folder_of(const char *path);
const char *bale_name_of(const char *path);
bool bale_ends_with(const char *path, const char *ending);

/* A path that a file names, which unless it is absolute starts from that file's folder. */
char *bale_path_named_in(const char *file, const char *path, size_t length);

bool bale_exists(const char *path);
bool bale_is_folder(const char *path);

/* Through any links. */
bool bale_is_same_file(const char *path, const char *other);

/* The paths of the entries that are wanted, with numbers in their names in order. Free them even if this fails. */
bale_status bale_list_folder(const char *folder, int (*is_wanted)(const struct dirent *entry), char ***paths,
                             size_t *count);
void bale_free_paths(char **paths, size_t count);

/* Removes what a larger export has left: the files from that number on. The format takes the folder and a number. */
void bale_remove_numbered(const char *format, const char *folder, int64_t number);

/* The path without any .vtkhdf, and with that ending. */
char *bale_path_with_ending(const char *path, const char *ending);

/* Of an output's shards: .h5 if that is its own, and otherwise .vtkhdf. */
const char *bale_extension_for(const char *output);

/* A dataset's file in its folder: dataset.h5, or for a shard dataset.I-of-N.h5. */
char *bale_dataset_path(const char *folder, const bale_job_options *job);

/* Where an output lies until it is finished. */
char *bale_partial_path(const char *output);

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
