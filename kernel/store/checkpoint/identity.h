/* A run's identity: all that makes two runs the same run. A checkpoint keeps it, and shards are compared by it.
 *
 * It is a list of keys and values, such as "seed" and "7", each of which ends with a NUL, up to an empty key. The order
 * is fixed, so a new setting goes last, and is left out while it has its default. */
#ifndef BALE_STORE_CHECKPOINT_IDENTITY_H
#define BALE_STORE_CHECKPOINT_IDENTITY_H

#include "base/share.h"
#include "store/checkpoint/checkpoint.h"

#include <bale/file.h>

static inline bale_share bale_share_in(const bale_file_info *info)
{
    return (bale_share){(uint64_t)info->shard, (uint64_t)info->shard_count};
}

/* Of that share of the run. The caller frees it. NULL if out of memory. */
char *bale_identity_of(const bale_file_info *info, bale_share share);

size_t bale_identity_size(const char *identity);
const char *bale_value_in_identity(const char *identity, const char *wanted); /* or an empty text */
bale_precision bale_precision_in_identity(const char *identity);

/* If they differ, bale_message() has the first difference, as "FIRST_NAME has ..., and SECOND_NAME has ...". */
bool bale_identities_match(const char *first, const char *first_name, const char *second, const char *second_name);

/* The same, with no message. The values of those keys, which are joined by commas, may differ. */
bool bale_identities_match_but_for(const char *first, const char *second, const char *keys);

/* The same for a file, as "it", and an identity, as "this run". It is BALE_EFILE if they differ. */
bale_status bale_check_same_run(const bale_file_info *info, const char *identity);

/* The caller frees it. NULL on failure. */
char *bale_load_identity(bale_checkpoint *checkpoint);

#endif
