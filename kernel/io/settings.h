/* All that makes a run the same run, as lines of text. A checkpoint keeps them, and shards are compared by them. */
#ifndef BALE_IO_SETTINGS_H
#define BALE_IO_SETTINGS_H

#include "base/share.h"

#include <bale/file.h>
#include <bale/job.h>

static inline bale_share bale_share_in(const bale_file_info *info)
{
    return (bale_share){(uint64_t)info->shard, (uint64_t)info->shard_count};
}

/* Of that share of the same run. The caller frees it. NULL if out of memory. */
char *bale_settings_of(const bale_file_info *info, bale_share share);

bale_precision bale_precision_in_settings(const char *settings);

/* If they do not, bale_message() has the first difference, as "it has ..., and this run has ...". */
bool bale_settings_agree(const char *theirs, const char *ours);

/* The same, with names for the two. */
bool bale_settings_match(const char *first, const char *first_name, const char *second, const char *second_name);

#endif
