/* Allocation with checked sizes. Each function returns NULL on failure, and free() releases what it returns. */
#ifndef BALE_BASE_MEMORY_H
#define BALE_BASE_MEMORY_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define BALE_COUNT_OF(array) (sizeof(array) / sizeof(array)[0])
#define BALE_MIN(a, b) ((a) < (b) ? (a) : (b))
#define BALE_MAX(a, b) ((a) > (b) ? (a) : (b))
#define BALE_DIVIDE_UP(a, b) ((a) / (b) + ((a) % (b) != 0))

enum { BALE_CACHE_LINE = 64, BALE_MEBIBYTE = 1 << 20 };

/* Uninitialised and aligned to a cache line. Large blocks ask for huge pages. */
void *bale_allocate_aligned(size_t count, size_t size);

/* The same, for a block of which little is likely to be touched. It asks for small pages. */
void *bale_allocate_sparse(size_t count, size_t size);

/* Zeros, aligned likewise. Large blocks take no memory until they are written. */
void *bale_allocate_zeros(size_t count, size_t size);

/* Zeroes allocated memory, and gives its whole pages back to the system until they are written again. */
void bale_clear_sparse(void *memory, size_t size);

/* Returns `items` with room for one more than `count`. On failure `items` is still valid.
 * The capacity follows from the count, so the array must only ever grow through this function. */
void *bale_grow(void *items, size_t count, size_t size);

/* Adds an item to such an array, or returns a failure to the caller. The count may fall again between calls. */
#define BALE_APPEND(items, count, item) \
    do { \
        void *grown_items = bale_grow((items), (count), sizeof *(items)); \
        if (!grown_items) \
            return bale_out_of_memory(); \
        (items) = grown_items; \
        (items)[count] = (item); \
        (count)++; \
    } while (0)

char *bale_format(const char *format, ...) BALE_PRINTF(1);

/* Adds all three to an allocated text, which becomes NULL if memory runs out and then stays so. */
void bale_extend_list(char **list, const char *before, const char *name, const char *after);

static inline uint64_t bale_saturated_sum(uint64_t a, uint64_t b) { return a > UINT64_MAX - b ? UINT64_MAX : a + b; }

static inline bool bale_have_same_bits(const double *a, const double *b, size_t count)
{
    return count == 0 || memcmp(a, b, count * sizeof *a) == 0;
}

/* Returns whether all that was written has arrived. */
static inline bool bale_close_stream(FILE *stream)
{
    const bool failed = ferror(stream);
    return fclose(stream) == 0 && !failed;
}

#endif
