/* HDF5 with its errors turned into ours.
 *
 * Every call's result passes through bale_h5_check, which keeps the first failure. Calls that follow one fail
 * harmlessly, so a caller makes a series of them and looks at `status` before it relies on what they did. */
#ifndef BALE_STORE_HDF5_H5_H
#define BALE_STORE_HDF5_H5_H

#include "base/status.h"
#include "store/hdf5/file_driver.h"

#include <stdbool.h>

typedef struct {
    unsigned is_version_2;
    H5E_auto2_t print;
    herr_t (*print_version_1)(void *data);
    void *data;
} bale_h5_printer;

typedef struct bale_open_shard bale_open_shard;

typedef struct {
    hid_t file;
    const char *path;
    bale_status status;
    bale_h5_printer printer; /* the calling program's error printer, which is off while the file is open */
    hid_t driver;
    /* Of a merged file that is read. */
    bale_open_shard *shards;
    size_t shard_count;
    /* For writing. */
    bale_file_store *store;
    bool is_reopened;
    bale_h5_printer thread_printer;
    char failure[BALE_MESSAGE_SIZE];
} bale_h5;

enum { BALE_MAX_RANK = 5 };

typedef struct {
    int rank; /* 0 for a scalar */
    hsize_t size[BALE_MAX_RANK];
} bale_dims;

/* A box within a dataset. */
typedef struct {
    hsize_t start[BALE_MAX_RANK];
    bale_dims shape;
} bale_slab;

/* Close the file even if these fail. The first creates the file, unless the store has a size. */
bale_status bale_h5_write_to(bale_h5 *h5, const char *path, bale_file_store *store);
bale_status bale_h5_open(bale_h5 *h5, const char *path);

/* By its signature. A pipe is not looked into, which would use up its first bytes. */
bool bale_is_hdf5(const char *path);

bale_status bale_h5_flush(bale_h5 *h5);

/* Around the calls of one thread among several. The second gives it the file's failure, whichever thread met that. */
void bale_h5_enter(bale_h5 *h5);
bale_status bale_h5_leave(bale_h5 *h5);

/* Closes all that is open in the file. After a failure it writes nothing more, so the last flush is what stays. */
bale_status bale_h5_close(bale_h5 *h5);

/* The same, but it returns an earlier failure, with its message, in place of its own. */
bale_status bale_h5_close_after(bale_h5 *h5, bale_status status);

/* Fails, unless it has already, with the news that the file is damaged. Returns whether all is still well. */
bool bale_h5_require(bale_h5 *h5, bool condition, const char *what);

/* Zeros, or NULL after any failure. */
void *bale_h5_allocate(bale_h5 *h5, size_t count, size_t size);

hid_t bale_h5_check(bale_h5 *h5, hid_t result);
void bale_h5_release(bale_h5 *h5, hid_t id);

/* These return ids to release. `largest` may be NULL. */
hid_t bale_h5_space(bale_h5 *h5, bale_dims shape, const hsize_t *largest);
hid_t bale_h5_dataset_properties(bale_h5 *h5);
/* Releases the space and the properties. */
hid_t bale_h5_dataset(bale_h5 *h5, const char *path, hid_t type, hid_t space, hid_t properties);

hid_t bale_h5_open_dataset(bale_h5 *h5, const char *path);

enum { BALE_DEFLATE_LEVEL = 1 }; /* higher ones take several times as long for a few percent */

/* How a large array lies in its file. */
typedef struct {
    bale_dims chunk; /* of rank 0 for one block */
    bool is_compressed;
    bool is_reserved; /* it takes its place before it is written, so the order of the writes does not matter */
    bool is_sparse;   /* chunks that are never written read as zeros */
} bale_h5_storage;

/* Makes an array that is never filled in advance, or in a file that has been reopened finds it again. Closing the file
 * closes it. `largest` may be NULL. */
hid_t bale_h5_large_array(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const hsize_t *largest,
                          bale_h5_storage storage);
void bale_h5_resize(bale_h5 *h5, hid_t dataset, bale_dims shape);

/* In the file, of an array that is one reserved block. */
uint64_t bale_h5_address(bale_h5 *h5, hid_t dataset);

/* 'f', 'i' or 'u' as in NumPy, or 0 for what is not a number. */
char bale_h5_number_kind(bale_h5 *h5, hid_t dataset, size_t *item_size);

/* If that file has such an object. */
void bale_h5_copy(bale_h5 *h5, const char *from, const char *path);

void bale_h5_select(bale_h5 *h5, hid_t space, bale_slab slab);
void bale_h5_write(bale_h5 *h5, hid_t dataset, hid_t type, bale_slab slab, const void *data);

void bale_h5_put_group(bale_h5 *h5, const char *path);
void bale_h5_put_link(bale_h5 *h5, const char *path, const char *target);
void bale_h5_put_array(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const void *data);
void bale_h5_put_text(bale_h5 *h5, const char *path, const char *text);

/* One value throughout, which takes no room in the file. */
void bale_h5_put_constant(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const void *value);

/* A slab of another dataset, whose file may be ".". What is missing there reads as NaN. */
typedef struct {
    const char *file, *path;
    bale_dims shape;
    bale_slab slab;
} bale_h5_source;
void bale_h5_put_virtual(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, const bale_h5_source *source);

/* Spans of other datasets, one after another along an axis. The shape gives the other axes. What is missing reads
 * as NaN, -1 or, if it has no sign, 255. */
typedef struct {
    const char *file, *path;
    hsize_t first, count;
} bale_h5_span;
void bale_h5_put_joined(bale_h5 *h5, const char *path, hid_t type, bale_dims shape, int axis, const bale_h5_span *spans,
                        size_t count);

static inline void bale_h5_put_joined_list(bale_h5 *h5, const char *path, hid_t type, const bale_h5_span *spans,
                                           size_t count)
{
    bale_h5_put_joined(h5, path, type, (bale_dims){.rank = 1}, 0, spans, count);
}

void bale_h5_put_external(bale_h5 *h5, const char *path, const char *file, const char *target);

/* Attributes. Setting one again overwrites it in place, and needs the same size. A count of 1 makes a scalar. */
void bale_h5_set(bale_h5 *h5, const char *object, const char *name, hid_t type, size_t count, const void *values);
void bale_h5_set_text(bale_h5 *h5, const char *object, const char *name, const char *text);

/* Returns how many values there were, which is at most `room`. */
size_t bale_h5_get(bale_h5 *h5, const char *object, const char *name, hid_t type, size_t room, void *values);

/* Of an attribute, or of the dataset `object` if there is no name. The caller frees it. NULL on failure. */
char *bale_h5_get_text(bale_h5 *h5, const char *object, const char *name);

/* All of a dataset that has exactly `count` values. */
void bale_h5_get_array(bale_h5 *h5, const char *path, hid_t type, size_t count, void *values);
void bale_h5_read(bale_h5 *h5, hid_t dataset, hid_t type, bale_slab slab, void *values);
/* Reads a row of bytes that is a deflated chunk of its own, and returns true; or else does nothing. Any thread may call
 * it without bale_h5_enter, and it inflates outside the lock. */
bool bale_h5_inflate_row(bale_h5 *h5, hid_t dataset, uint64_t row, size_t size, void *bytes);
void bale_h5_get_slab(bale_h5 *h5, const char *path, hid_t type, bale_slab slab, void *values);
bool bale_h5_has(bale_h5 *h5, const char *path);
bale_dims bale_h5_get_shape(bale_h5 *h5, const char *path);

/* Only for bale_h5_close. */
void bale_h5_close_shards(bale_h5 *h5);

#endif
