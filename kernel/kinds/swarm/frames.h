/* A swarm's frames, on their way to several sinks. */
#ifndef BALE_KINDS_SWARM_FRAMES_H
#define BALE_KINDS_SWARM_FRAMES_H

#include "base/ledger.h"
#include "base/status.h"

#include <bale/run.h>

typedef struct {
    bale_sink of[3];
    size_t count;
    bool ends_with_callers; /* whose failure comes with no message */
} bale_sinks;

/* Turns ledgers into the statistics of frames. */
typedef struct {
    const bale_ledger_layout *layout;
    bale_statistic *statistics;
    double *bin_sums;
} bale_clerk;

/* Free it even if this fails. */
bale_status bale_clerk_prepare(bale_clerk *clerk, const bale_ledger_layout *layout);
void bale_clerk_free(bale_clerk *clerk);

bale_frame bale_frame_at(const bale_plan *plan, int64_t index);

/* Its statistics last until the clerk's next frame, and point into the ledger. */
bale_frame bale_frame_with(const bale_clerk *clerk, bale_frame frame, const uint64_t *ledger);

bale_status bale_sinks_begin(const bale_sinks *sinks, bale_frame frame);
bale_status bale_sinks_take(void *sinks, const bale_block *block);
bale_status bale_sinks_end(const bale_sinks *sinks, bale_frame frame);

#endif
