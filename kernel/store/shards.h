/* The shards of one run, and a merged file's list of them. HDF5 ignores a missing one, so bale checks that all are
 * there, and that no output replaces one that is still needed. */
#ifndef BALE_STORE_SHARDS_H
#define BALE_STORE_SHARDS_H

#include "base/status.h"

#include <bale/file.h>
#include <stdbool.h>

typedef struct {
    const char *path;
    char *link; /* the way to it from the merged file's folder */
    bale_file_info *info;
} bale_shard;

typedef struct {
    bale_shard *of; /* in order */
    size_t count;
    char *list; /* as /bale/shards has it */
} bale_shards;

/* Refuses any that is unfinished, damaged or from another run, and a set that lacks one or has one twice. Their links
 * lead from the output's folder to where they are, or to `home` if they will be moved there. Free it in any case. */
bale_status bale_shards_gather(bale_shards *shards, const char *const *paths, size_t count, const char *output,
                               const char *home);
void bale_shards_free(bale_shards *shards);

typedef bale_status bale_shard_visitor(void *context, const char *path, const bale_file_info *shard);

/* Checks that each shard of a merged file is there, and is the one that was merged. `visit` may be NULL. */
bale_status bale_each_shard(const char *path, const bale_file_info *info, bale_shard_visitor *visit, void *context);

/* The path of the next shard in a merged file's list, from that file's folder. NULL if out of memory. */
char *bale_next_shard_path(const char *merged_path, const char **line);

/* As bale_check_target. It also refuses a shard that the input reads, or that a merged file nearby does. Only a run
 * with the shard's own identity may make it again. `identity` may be NULL. */
bale_status bale_check_output(const char *path, const char *input, bool force, const char *identity);

/* Only refuses the input itself, and its shards. */
bale_status bale_check_not_read(const char *path, const char *input);

/* Whether a folder holds nothing but shards of that merged file, which are not the input, and which no other file
 * nearby reads. */
bool bale_owns_folder(const char *owner, const char *folder, const char *input);

#endif
