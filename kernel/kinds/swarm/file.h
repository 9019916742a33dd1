/* The sink that writes a swarm's frames and statistics to a file.
 *
 * HDF5's metadata reach the disk only at a commit, which is a flush between frames. So a file that is cut off at any
 * other moment reads as it did at the last commit. */
#ifndef BALE_KINDS_SWARM_FILE_H
#define BALE_KINDS_SWARM_FILE_H

#include "base/accumulator.h"
#include "kinds/swarm/frames.h"
#include "store/output.h"
#include "store/shards.h"
#include "store/walls.h"

typedef struct bale_swarm_file bale_swarm_file;

/* All of this must outlast the file. */
typedef struct {
    bale_output *output;
    const bale_file_info *info;
    const bale_accumulator_layout *layout;
    const bale_checksums *checksums; /* with the plan. Its sink must see each call before the file's does. */
    const bale_shards *shards;       /* which hold the rows, or NULL */
    bool keeps_open_frame;           /* so that a checkpoint can be made within one */
    const bale_wall_shapes *walls;   /* or NULL. They need last only while it is opened. */
    const char *walls_of;            /* or else a file to copy any from, or NULL */
} bale_swarm_contents;

/* Estimates, in bytes. */
double bale_swarm_file_size(const bale_plan *plan, const bale_accumulator_layout *layout, const char *model_text,
                            bool is_shard);
double bale_swarm_file_memory(const bale_plan *plan, const bale_accumulator_layout *layout);

/* Begins the output, or goes on with it. Close *result even if this fails. */
bale_status bale_swarm_file_open(const bale_swarm_contents *contents, bale_swarm_file **result);
bale_sink bale_swarm_file_sink(bale_swarm_file *file);

/* Of the frames that have ended. */
bale_status bale_swarm_file_commit(bale_swarm_file *file);

/* The rows of an open frame that are not yet in the file. */
void bale_swarm_file_serialize(bale_checkpoint *checkpoint, bale_swarm_file *file);

/* Commits, completes the file if the run succeeded, and frees it. Returns the run's status, or its own failure.
 * Accepts NULL. */
bale_status bale_swarm_file_close(bale_swarm_file *file, bale_status run_status);

#endif
