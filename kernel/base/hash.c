#include "base/hash.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define ID_MULTIPLIER 0x9E3779B97F4A7C15U

uint64_t bale_hash_bytes(const void *bytes, size_t count, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, count, seed);
}

static inline uint64_t sum_rows(const char *rows, size_t row_bytes, size_t count, uint64_t seed)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++, seed += ID_MULTIPLIER)
        sum += XXH3_64bits_withSeed(rows + i * row_bytes, row_bytes, seed);
    return sum;
}

/* For a length that is known when compiling, the hash is a dozen instructions. */
__attribute__((flatten)) uint64_t bale_hash_rows(const void *rows, size_t row_bytes, size_t count, uint64_t key,
                                                 uint64_t first)
{
    const uint64_t seed = key + first * ID_MULTIPLIER;
    switch (row_bytes) {
    case 4: return sum_rows(rows, 4, count, seed);
    case 8: return sum_rows(rows, 8, count, seed);
    case 12: return sum_rows(rows, 12, count, seed);
    case 16: return sum_rows(rows, 16, count, seed);
    case 24: return sum_rows(rows, 24, count, seed);
    default: return sum_rows(rows, 32, count, seed); /* a quaternion in f64, the widest */
    }
}
