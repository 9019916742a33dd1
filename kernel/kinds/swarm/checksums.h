/* Checksums of stored numbers. Each row has a hash that depends on its field, step and id. A checksum is the sum of a
 * block's hashes, and the digest is the sum of them all, so no way of dividing the work can change either.
 * The digest also has a hash of each statistic at each frame. */
#ifndef BALE_KINDS_SWARM_CHECKSUMS_H
#define BALE_KINDS_SWARM_CHECKSUMS_H

#include <bale/run.h>

enum { BALE_CHECKSUM_BLOCK = 1 << 16 /* turtles */ };

typedef struct {
    const bale_plan *plan;
    uint64_t first_id;
    uint64_t *sums;  /* [field][block], of the current frame */
    uint64_t digest; /* of the frames that have ended */
} bale_checksums;

/* What the statistics of a frame add to the digest. */
uint64_t bale_hash_statistics(const bale_frame *frame);

size_t bale_checksum_blocks(const bale_plan *plan);

bale_status bale_checksums_create(bale_checksums *checksums, const bale_plan *plan, uint64_t first_id);
void bale_checksums_free(bale_checksums *checksums);
bale_sink bale_checksums_sink(bale_checksums *checksums);

#endif
