/* The digest of a fractal: a sum of hashes of what is drawn, each seeded by its place in the string. Neither parts nor
 * threads can change it, and the digests of ranges add up to that of the whole. */
#ifndef BALE_IO_FRACTAL_DIGEST_H
#define BALE_IO_FRACTAL_DIGEST_H

#include <bale/fractal.h>

enum { BALE_SEGMENTS_PER_CHECKSUM = 1 << 20 };

typedef struct {
    const bale_fractal_plan *plan;
    uint64_t *sums; /* for each block of segments, and then for the polygons; or NULL if only the digest is wanted */
    uint64_t digest;
} bale_fractal_digest;

size_t bale_fractal_checksum_count(const bale_fractal_plan *plan);

/* From any thread. */
void bale_digest_piece(bale_fractal_digest *digest, const bale_piece *piece);

#endif
