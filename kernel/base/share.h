/* A total that is divided evenly. Any empty shares are the last. */
#ifndef BALE_BASE_SHARE_H
#define BALE_BASE_SHARE_H

#include <stdint.h>

typedef struct {
    uint64_t index, count;
} bale_share;

static const bale_share bale_sole_share = {0, 1};

static inline uint64_t bale_share_size(uint64_t total, bale_share share)
{
    return total / share.count + (share.index < total % share.count);
}

static inline uint64_t bale_share_start(uint64_t total, bale_share share)
{
    const uint64_t larger = total % share.count;
    return total / share.count * share.index + (share.index < larger ? share.index : larger);
}

#endif
