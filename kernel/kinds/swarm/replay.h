/* A swarm's file, read back as the run that made it. */
#ifndef BALE_KINDS_SWARM_REPLAY_H
#define BALE_KINDS_SWARM_REPLAY_H

#include "kinds/swarm/frames.h"
#include "kinds/swarm/statistics.h"

typedef struct {
    bale_h5 h5;
    const bale_file_info *info;
    bale_plan plan;
    bale_accumulator_layout layout;
    bale_finalizer finalizer;
    bale_name *names; /* of the fields, and then of the statistics */
} bale_stored_swarm;

/* Close it even if this fails. Closing returns the status that it is given, or else its own failure. */
bale_status bale_stored_swarm_open(bale_stored_swarm *stored, const char *path, const bale_file_info *info);
bale_status bale_stored_swarm_close(bale_stored_swarm *stored, bale_status status);

/* How many frames to read at once, when each takes so many bytes. */
size_t bale_frames_per_read(const bale_plan *plan, double frame_bytes);

/* Into rows[frame_count][count][width]. A failure is left in `h5`. */
void bale_read_field(bale_stored_swarm *stored, size_t field, int64_t first_frame, size_t frame_count, size_t first,
                     size_t count, void *rows);

/* Hands every frame to the sinks. */
bale_status bale_replay_swarm(bale_stored_swarm *stored, bale_sinks *sinks);

#endif
