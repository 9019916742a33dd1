/** What any long run may do: be one shard of many, keep checkpoints, and stop when it is asked to. */
#ifndef BALE_JOB_H
#define BALE_JOB_H

#include <stdbool.h>
#include <stdint.h>

enum { BALE_MAX_SHARDS = 1 << 16 };

/** Part of a run's options. All zeros are the defaults. */
typedef struct bale_job_options {
    int64_t shard, shard_count; /**< do only that share of the work, counting from 0; a count of 0 means all of it */
    /** Go on from the output's checkpoint. With none the run starts afresh, and if it has finished nothing is done.
     *  A sink is given only the frames that are still to come. */
    bool resume;
    bool compress;
    double checkpoint_seconds; /**< 0 for every minute, or less often if they would take a tenth of the time */
    /** Asked on the calling thread, about twice a second or more, with the run's context. Once it returns true, the
     *  run makes a checkpoint and returns BALE_STOPPED. If it reaches no place for one within about a second, it gives
     * up the work since the last. May be NULL. */
    bool (*should_stop)(void *context);
} bale_job_options;

#endif
