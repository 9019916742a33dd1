/* A swarm's frames on their way to several sinks: the checksums, the file, and the caller's own. */
#ifndef BALE_KINDS_SWARM_FRAMES_H
#define BALE_KINDS_SWARM_FRAMES_H

#include "base/accumulator.h"
#include "base/status.h"

#include <bale/run.h>

typedef struct {
    bale_sink of[3];
    size_t count;
    bool ends_with_callers; /* the last is the caller's, whose failure comes with no message */
} bale_sinks;

/* Turns accumulators into the statistics of frames. */
typedef struct {
    const bale_accumulator_layout *layout;
    bale_statistic *statistics;
    double *bin_sums;
} bale_finalizer;

/* Free it even if this fails. */
bale_status bale_finalizer_prepare(bale_finalizer *finalizer, const bale_accumulator_layout *layout);
void bale_finalizer_free(bale_finalizer *finalizer);

bale_frame bale_frame_at(const bale_plan *plan, int64_t index);

/* Its statistics last until the finalizer's next frame, and point into the accumulator. */
bale_frame bale_frame_with(const bale_finalizer *finalizer, bale_frame frame, const uint64_t *accumulator);

bale_status bale_sinks_begin(const bale_sinks *sinks, bale_frame frame);
bale_status bale_sinks_take(void *sinks, const bale_block *block);
bale_status bale_sinks_end(const bale_sinks *sinks, bale_frame frame);

enum { BALE_CHECKSUM_BLOCK = 1 << 16 /* turtles */ };

/* Each row has a hash that depends on its field, step and id. A checksum is the sum of a block's hashes, and the digest
 * is the sum of them all, with a hash of each statistic at each frame. So no way of dividing the work changes
 * either. */
typedef struct {
    const bale_plan *plan;
    uint64_t first_id;
    uint64_t *sums;  /* [field][block], of the current frame */
    uint64_t digest; /* of the frames that have ended */
} bale_checksums;

/* What the statistics of a frame add to the digest. */
uint64_t bale_hash_statistics(const bale_frame *frame);
/* The part of that which comes from the cells of a volume. It is 0 if they are empty. */
uint64_t bale_hash_of_cells(const char *name, int64_t step, uint64_t checksum);

size_t bale_checksum_blocks(const bale_plan *plan);

bale_status bale_checksums_create(bale_checksums *checksums, const bale_plan *plan, uint64_t first_id);
void bale_checksums_free(bale_checksums *checksums);
bale_sink bale_checksums_sink(bale_checksums *checksums);

#endif
