/* One file over the shards of a run, with virtual datasets in place of their rows. */
#ifndef BALE_IO_MERGE_H
#define BALE_IO_MERGE_H

#include "io/output.h"
#include "io/shards.h"

/* These begin an output that has been claimed, and close it. */
bale_status bale_merge_into(bale_output *output, const bale_shards *shards);
bale_status bale_copy_into(bale_output *output, const char *path, bool compress);

/* `whole` starts as the first shard's, with the list of them all. */
typedef bale_status bale_merger(bale_output *output, const bale_shards *shards, bale_file_info *whole);
bale_merger bale_merge_swarm, bale_merge_fractal, bale_merge_dataset;

/* Whether a reader may run out of file descriptors. If so, bale_message() has a warning. */
bool bale_has_too_many_shards(const char *path, size_t count);

#endif
