/* The shards of one run, and a merged file's list of them. HDF5 ignores a missing one, so bale checks for itself. */
#ifndef BALE_STORE_SHARDS_H
#define BALE_STORE_SHARDS_H

#include "base/status.h"

#include <bale/file.h>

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

#endif
