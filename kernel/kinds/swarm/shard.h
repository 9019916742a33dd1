/* One shard of a swarm's run, which may be all of it. */
#ifndef BALE_KINDS_SWARM_SHARD_H
#define BALE_KINDS_SWARM_SHARD_H

#include "kinds/swarm/file.h"
#include "kinds/swarm/frames.h"
#include "kinds/swarm/plan.h"

/* What a process has done in all its shards. */
typedef struct {
    uint64_t turtle_steps;
    uint64_t digest; /* without the statistics of the frames in `accumulators`, which are hashed once summed */
    bale_faults faults;
} bale_swarm_sums;

typedef struct {
    /* Set by the owner. */
    bale_swarm_job *job; /* which has taken the share */
    bale_driver *driver;
    bale_output *output;    /* or NULL */
    uint64_t *accumulators; /* or NULL. It gets those of the last so many frames. */
    int64_t accumulator_count;

    bale_swarm_sums sums;
    bale_file_info *info;
    bale_accumulator_layout layout;
    bale_finalizer finalizer;
    bale_swarm *swarm;
    bale_checksums checksums;
    bale_swarm_file *file;
    bale_sinks sinks;
    uint64_t *totals; /* in batches, an accumulator for each frame */
    int64_t next_frame;
    int64_t step_budget;       /* the most to take before it checks whether a pause is due */
    int64_t first_step_budget; /* for a new batch, none of whose turtles has stopped */
} bale_swarm_shard;

bale_status bale_run_swarm_shard(bale_swarm_shard *shard);

void bale_serialize_faults(bale_checkpoint *checkpoint, const char *group, bool advects, bale_faults *faults);

#endif
