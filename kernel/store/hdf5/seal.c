#include "store/hdf5/seal.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#define XXH_NO_INLINE_HINTS 1 /* which GCC cannot follow under -Og */
#include <xxhash.h>

enum { BYTES_PER_READ = 8 * BALE_MEBIBYTE };

typedef struct {
    bale_h5 *h5;
    uint64_t sum;
} seal_sum;

void bale_mark_bulk(bale_h5 *h5, const char *path) { bale_h5_set(h5, path, "bulk", H5T_NATIVE_INT8, 1, &(int8_t){1}); }

static void hash_rows(bale_h5 *h5, const char *path, hid_t type, XXH3_state_t *hash)
{
    const bale_dims shape = bale_h5_get_shape(h5, path);
    size_t row_bytes = H5Tget_size(type);
    for (int axis = 1; axis < shape.rank; axis++)
        bale_h5_require(h5, !__builtin_mul_overflow(row_bytes, shape.size[axis], &row_bytes), path);
    const size_t rows = BALE_MIN(BYTES_PER_READ / BALE_MAX(row_bytes, 1) + 1, shape.size[0]);
    void *bytes = bale_h5_allocate(h5, rows, row_bytes);
    for (bale_slab slab = {.shape = shape}; slab.start[0] < shape.size[0] && h5->status == BALE_OK;
         slab.start[0] += rows) {
        slab.shape.size[0] = BALE_MIN(shape.size[0] - slab.start[0], rows);
        bale_h5_get_slab(h5, path, type, slab, bytes);
        XXH3_64bits_update(hash, bytes, slab.shape.size[0] * row_bytes);
    }
    free(bytes);
}

static uint64_t hash_dataset(bale_h5 *h5, const char *path, hid_t dataset)
{
    XXH3_state_t hash;
    XXH3_64bits_reset(&hash);
    XXH3_64bits_update(&hash, path, strlen(path));
    const hid_t type = bale_h5_check(h5, H5Dget_type(dataset));
    const H5T_class_t class = H5Tget_class(type);
    char *text = class == H5T_STRING ? bale_h5_get_text(h5, path, NULL) : NULL;
    if (text)
        XXH3_64bits_update(&hash, text, strlen(text));
    else if (bale_h5_require(h5, class == H5T_INTEGER || class == H5T_FLOAT, path))
        hash_rows(h5, path, type, &hash);
    free(text);
    bale_h5_release(h5, type);
    return XXH3_64bits_digest(&hash);
}

/* Virtual and constant datasets store nothing. */
static herr_t visit(hid_t root, const char *path, const H5L_info_t *link, void *context)
{
    seal_sum *s = context;
    const hid_t object =
        link->type == H5L_TYPE_HARD ? bale_h5_check(s->h5, H5Oopen(root, path, H5P_DEFAULT)) : H5I_INVALID_HID;
    if (object >= 0 && H5Iget_type(object) == H5I_DATASET && bale_h5_check(s->h5, H5Aexists(object, "bulk")) == 0 &&
        H5Dget_storage_size(object) > 0)
        s->sum += hash_dataset(s->h5, path, object);
    bale_h5_release(s->h5, object);
    return s->h5->status != BALE_OK;
}

static uint64_t seal_of(bale_h5 *h5)
{
    seal_sum s = {h5, 0};
    if (h5->status == BALE_OK)
        bale_h5_check(h5, H5Lvisit(h5->file, H5_INDEX_NAME, H5_ITER_NATIVE, visit, &s));
    return s.sum;
}

void bale_put_seal(bale_h5 *h5) { bale_h5_set(h5, "/bale", "seal", H5T_NATIVE_UINT64, 1, &(uint64_t){seal_of(h5)}); }

void bale_check_seal(bale_h5 *h5)
{
    uint64_t seal = 0;
    bale_h5_get(h5, "/bale", "seal", H5T_NATIVE_UINT64, 1, &seal);
    if (seal_of(h5) != seal && h5->status == BALE_OK)
        h5->status = bale_fail(BALE_EFILE, "%s is damaged: its statistics, counts or texts do not match their checksum",
                               h5->path);
}
