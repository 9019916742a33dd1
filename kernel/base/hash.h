/* The hashes that checksums and digests are made of. */
#ifndef BALE_BASE_HASH_H
#define BALE_BASE_HASH_H

#include <stddef.h>
#include <stdint.h>

/* XXH3. */
uint64_t bale_hash_bytes(const void *bytes, size_t count, uint64_t seed);

/* The sum of the hashes of rows that are numbered from `first`. A row has 4, 8, 12, 16, 24 or 32 bytes. */
uint64_t bale_hash_rows(const void *rows, size_t row_bytes, size_t count, uint64_t key, uint64_t first);

/* The same, for rows that each have a seed to add to the key. */
uint64_t bale_hash_seeded_rows(const void *rows, size_t row_bytes, size_t count, uint64_t key, const uint64_t *seeds);

static inline uint64_t bale_seed_of_row(uint64_t number) { return number * 0x9E3779B97F4A7C15U; }

/* Adds a line to the hashes of a run's inputs, as bale_extend_list does. */
void bale_list_input(char **list, uint64_t hash, const char *name);

#endif
