/* The sink that writes a swarm's frames and statistics to a file.
 *
 * HDF5's own records reach the disk only when they are flushed, and that happens only between frames: a commit. So a
 * file that is cut off at any other moment reads as it did at the last commit. */
#ifndef BALE_IO_SWARM_FILE_H
#define BALE_IO_SWARM_FILE_H

#include "io/checksums.h"
#include "swarm/model.h"

typedef struct bale_swarm_file bale_swarm_file;

/* Estimates, in bytes. */
double bale_swarm_file_size(const bale_plan *plan, const bale_binding *binding);
double bale_swarm_file_memory(const bale_plan *plan, const bale_binding *binding);

/* The checksums' sink must see each call before the file's does. Finish *result even if this fails. */
bale_status bale_swarm_file_create(const bale_run_options *options, const bale_binding *binding,
                                   const bale_checksums *checksums, bale_swarm_file **result);
bale_sink bale_swarm_file_sink(bale_swarm_file *file);

/* Commits the frames that have ended, gives the file its final name if the run succeeded, and frees it.
 * Returns the run's status, or its own failure. Accepts NULL. */
bale_status bale_swarm_file_finish(bale_swarm_file *file, bale_status run_status);

#endif
