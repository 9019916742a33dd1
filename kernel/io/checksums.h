/* Checksums of stored numbers. Each row has a hash that depends on its field, step and id. A checksum is the sum of a
 * block's hashes, and the digest is the sum of them all, so no way of dividing the work can change either.
 * The digest also has a hash of each statistic at each frame. */
#ifndef BALE_IO_CHECKSUMS_H
#define BALE_IO_CHECKSUMS_H

#include <bale/run.h>

enum { BALE_CHECKSUM_BLOCK = 1 << 16 /* turtles */ };

typedef struct {
    const bale_plan *plan;
    uint64_t first_id;
    uint64_t *sums;  /* [field][block], of the current frame */
    uint64_t digest; /* of the frames that have ended */
} bale_checksums;

/* XXH3. */
uint64_t bale_hash_bytes(const void *bytes, size_t count, uint64_t seed);

/* The sum of the hashes of rows that are numbered from `first`. A row has 4, 8, 12, 16, 24 or 32 bytes. */
uint64_t bale_hash_rows(const void *rows, size_t row_bytes, size_t count, uint64_t key, uint64_t first);

/* What the statistics of a frame add to the digest. */
uint64_t bale_hash_statistics(const bale_frame *frame);

size_t bale_checksum_blocks(const bale_plan *plan);

bale_status bale_checksums_create(bale_checksums *checksums, const bale_plan *plan, uint64_t first_id);
void bale_checksums_free(bale_checksums *checksums);
bale_sink bale_checksums_sink(bale_checksums *checksums);

#endif
