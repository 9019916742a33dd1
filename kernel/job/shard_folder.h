/* Where a team's shards lie: in NAME.partial.shards, and once they are merged, in NAME.shards. */
#ifndef BALE_JOB_SHARD_FOLDER_H
#define BALE_JOB_SHARD_FOLDER_H

#include "base/share.h"
#include "io/output.h"

/* NULL if out of memory. */
char *bale_shard_path(const char *output, bale_share share);

/* Before any work is done: refuses to replace an earlier run's shards without force. */
bale_status bale_check_shard_folder(bale_output *top);

/* Makes the folder, or finds it again, and records the count in the checkpoint. */
bale_status bale_open_shard_folder(bale_output *top, uint64_t count);

/* Writes the file over the shards, and gives the folder its final name. *bytes gets their size. */
bale_status bale_merge_shard_folder(bale_output *top, double *bytes);

/* Removes what a team left unfinished, once a run with force has taken its place. Returns whether finished
 * shards are left, with a warning in bale_message(). */
bool bale_clear_shard_folder(bale_output *top);

/* After a failure. Returns whether it was empty, and so is gone. */
bool bale_drop_shard_folder(const bale_output *top);

#endif
