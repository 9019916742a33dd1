#include "base/hash.h"

#include "base/memory.h"
#include "base/text.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

uint64_t bale_hash_bytes(const void *bytes, size_t count, uint64_t seed)
{
    return XXH3_64bits_withSeed(bytes, count, seed);
}

static inline uint64_t sum_rows(const char *rows, size_t row_bytes, size_t count, uint64_t key, const uint64_t *seeds)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += XXH3_64bits_withSeed(rows + i * row_bytes, row_bytes, key + (seeds ? seeds[i] : bale_seed_of_row(i)));
    return sum;
}

/* For a length that is known when compiling, the hash is a dozen instructions. */
static inline uint64_t sum_any_rows(const void *rows, size_t row_bytes, size_t count, uint64_t key,
                                    const uint64_t *seeds)
{
    switch (row_bytes) {
    case 4: return sum_rows(rows, 4, count, key, seeds);
    case 8: return sum_rows(rows, 8, count, key, seeds);
    case 12: return sum_rows(rows, 12, count, key, seeds);
    case 16: return sum_rows(rows, 16, count, key, seeds);
    case 24: return sum_rows(rows, 24, count, key, seeds);
    default: return sum_rows(rows, 32, count, key, seeds); /* a quaternion in f64, the widest */
    }
}

__attribute__((flatten)) uint64_t bale_hash_rows(const void *rows, size_t row_bytes, size_t count, uint64_t key,
                                                 uint64_t first)
{
    return sum_any_rows(rows, row_bytes, count, key + bale_seed_of_row(first), NULL);
}

__attribute__((flatten, nonnull)) uint64_t bale_hash_seeded_rows(const void *rows, size_t row_bytes, size_t count,
                                                                 uint64_t key, const uint64_t *seeds)
{
    return sum_any_rows(rows, row_bytes, count, key, seeds);
}

void bale_list_input(char **list, uint64_t hash, const char *name)
{
    bale_extend_list(list, "", bale_digest_text(hash).text, " ");
    bale_extend_list(list, "", name, "\n");
}
