/* The digest of a fractal: a sum of hashes of what is drawn, each seeded by its place in the string. Neither parts nor
 * threads can change it, and the digests of ranges add up to that of the whole. */
#ifndef BALE_KINDS_LSYSTEM_DIGEST_H
#define BALE_KINDS_LSYSTEM_DIGEST_H

#include <bale/fractal.h>

enum { BALE_SEGMENTS_PER_CHECKSUM = 1 << 20 };

typedef struct {
    bale_precision precision;
    uint64_t first_segment, segments;
    /* For each block of segments, for the polygons, and last for what the digest leaves out because it depends on the
     * parts. NULL if only the digest is wanted. */
    uint64_t *sums;
    uint64_t digest;
} bale_fractal_digest;

static inline size_t bale_fractal_checksum_count(uint64_t segments)
{
    return (segments + BALE_SEGMENTS_PER_CHECKSUM - 1) / BALE_SEGMENTS_PER_CHECKSUM + 2;
}

/* From any thread. */
void bale_digest_piece(bale_fractal_digest *digest, const bale_piece *piece);

#endif
