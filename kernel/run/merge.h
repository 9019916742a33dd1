/* One file over the shards of a run, with virtual datasets in place of their rows. */
#ifndef BALE_RUN_MERGE_H
#define BALE_RUN_MERGE_H

#include "store/output.h"
#include "store/shards.h"

/* Writes and closes an output that has been claimed. `home` is as for bale_shards_gather. */
bale_status bale_merge_shards(bale_output *output, const char *const *paths, size_t count, const char *home);

/* For a kind's copy: before it begins, and with the digest of what it wrote. */
bale_status bale_check_room_for_copy(const bale_output *output, const bale_file_info *copy, double size);
bale_status bale_check_copy(const bale_output *output, const bale_file_info *source, uint64_t digest);

/* Whether a reader may run out of file descriptors. If so, bale_message() has a warning. */
bool bale_has_too_many_shards(const char *path, size_t count);

#endif
