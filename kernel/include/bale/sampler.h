/** The samples of a dataset, made on demand. A sample depends only on the model, the settings and its index.
 *
 * A sampler never changes, so any number of threads may fill from one. Filling starts no thread, so a forked process
 * may use its parent's sampler, or make its own. It takes a lock only for a swarm's grid, set or mesh; with one of
 * those, do not fork while another thread fills. */
#ifndef BALE_SAMPLER_H
#define BALE_SAMPLER_H

#include <bale/status.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bale_sampler bale_sampler;

/** Why a draw was made again. */
typedef enum bale_rejection {
    BALE_DIVERGED,
    BALE_EMPTY,
    BALE_LOW_VARIANCE,
    BALE_LOW_FILL,
    BALE_REJECTION_COUNT
} bale_rejection;

/** What an array's first axis counts, if that differs from sample to sample. */
typedef enum bale_row_kind { BALE_FIXED = 0, BALE_BY_POINT, BALE_BY_CELL } bale_row_kind;

/** One of a sample's arrays, which has the same name in a dataset's file. */
typedef struct bale_array_info {
    const char *name;
    char kind; /**< 'f', 'i' or 'u', as in NumPy */
    size_t item_size;
    bale_row_kind length;
    int rank;        /**< 0 for one number; it does not count an axis whose length differs */
    size_t shape[4]; /**< likewise */
} bale_array_info;

typedef struct bale_request {
    const char *name;
    void *array;
    size_t size; /**< in bytes: its room, and afterwards what the sample has */
} bale_request;

/** The settings are the options of `bale dataset` that shape a sample, such as "points=2048", "vary=SKEW=0:0.3" or
 *  "geometry", up to a NULL. With "search=..." the model is NULL, and the classes are found now, on one thread unless
 *  "threads=..." gives more. The caller frees *sampler. */
BALE_API bale_status bale_sampler_create(const char *model_path, const char *const *settings, bale_sampler **sampler);

/** Accepts NULL. */
BALE_API void bale_sampler_free(bale_sampler *sampler);

/** The arrays that each sample has, or NULL past the last. The sampler owns it. */
BALE_API const bale_array_info *bale_sampler_array(const bale_sampler *sampler, size_t index);

/** Makes a sample, and fills those of its arrays that are asked for. One of a fixed size must have just that size. If
 *  another has too little room, the call fails with BALE_EARGUMENT, and `size` says what it needs. */
BALE_API bale_status bale_sampler_fill(const bale_sampler *sampler, uint64_t index, bale_request *requests,
                                       size_t count);

/** "diverged", "empty", "low_variance" or "low_fill", or NULL past the last. */
BALE_API const char *bale_rejection_name(bale_rejection rejection);

#endif
