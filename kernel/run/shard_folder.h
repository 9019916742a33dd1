/* The folder of a run that makes its own shards: NAME.partial.shards, and once they are merged, NAME.shards. If
 * something else needs that name, it takes NAME.2.shards, and so on. `whole` is the merged file's output. */
#ifndef BALE_RUN_SHARD_FOLDER_H
#define BALE_RUN_SHARD_FOLDER_H

#include "base/share.h"
#include "store/output.h"

/* NULL if out of memory. */
char *bale_shard_path(const char *output, bale_share share);

/* Makes the folder, or finds it again, and saves the count in the checkpoint. */
bale_status bale_open_shard_folder(bale_output *whole, uint64_t count);

/* Writes the file over the shards, and gives the folder its final name. *bytes gets their size. */
bale_status bale_merge_shard_folder(bale_output *whole, const char *input, double *bytes);

/* Removes the shards that an earlier run left unfinished, once a run with force has taken its place. */
void bale_clear_shard_folder(const bale_output *whole);

/* The folder beside an output in which the merged file of that name has its shards, or NULL. The caller frees it. */
char *bale_shard_folder_of(const char *merged_path);

/* After a failure. Returns whether it was empty, and so is gone. */
bool bale_drop_shard_folder(const bale_output *whole);

#endif
