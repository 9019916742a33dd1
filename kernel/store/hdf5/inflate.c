/* HDF5 inflates with zlib, and one thread at a time. This is several times as fast, and runs on all of them. */
#include "store/hdf5/h5.h"

#include <libdeflate.h>
#include <stdlib.h>

#if H5_VERS_MAJOR >= 2
#define read_raw(dataset, start, skipped, bytes, size) \
    H5Dread_chunk2(dataset, H5P_DEFAULT, start, skipped, bytes, &(size_t){size})
#else
#define read_raw(dataset, start, skipped, bytes, size) H5Dread_chunk(dataset, H5P_DEFAULT, start, skipped, bytes)
#endif

/* Shuffling leaves single bytes as they are. */
static bool has_deflated_rows(hid_t properties, size_t size)
{
    hsize_t chunk[H5S_MAX_RANK];
    const int rank = H5Pget_layout(properties) == H5D_CHUNKED ? H5Pget_chunk(properties, H5S_MAX_RANK, chunk) : 0;
    hsize_t bytes = 1;
    for (int k = 0; k < rank; k++)
        bytes *= chunk[k];
    int deflations = 0;
    for (int i = H5Pget_nfilters(properties); i-- > 0;) {
        const H5Z_filter_t filter = H5Pget_filter2(properties, (unsigned)i, NULL, NULL, NULL, 0, NULL, NULL);
        deflations += filter == H5Z_FILTER_DEFLATE ? 1 : filter == H5Z_FILTER_SHUFFLE ? 0 : 2;
    }
    return rank > 0 && chunk[0] == 1 && bytes == size && deflations == 1;
}

/* NULL if anything is amiss, which the usual read then reports. */
static void *read_deflated(bale_h5 *h5, hid_t dataset, uint64_t row, size_t size, hsize_t *stored)
{
    const hsize_t start[H5S_MAX_RANK] = {row};
    const hid_t properties = bale_h5_check(h5, H5Dget_create_plist(dataset));
    const bool is_there = h5->status == BALE_OK && has_deflated_rows(properties, size) &&
                          H5Dget_chunk_storage_size(dataset, start, stored) >= 0 && *stored > 0 &&
                          *stored <= 2 * size + 64;
    bale_h5_release(h5, properties);
    void *deflated = is_there ? malloc(*stored) : NULL;
    uint32_t skipped = 0;
    if (deflated && read_raw(dataset, start, &skipped, deflated, *stored) >= 0 && skipped == 0)
        return deflated;
    free(deflated);
    return NULL;
}

bool bale_h5_inflate_row(bale_h5 *h5, hid_t dataset, uint64_t row, size_t size, void *bytes)
{
    hsize_t stored = 0;
    bale_h5_enter(h5);
    void *deflated = h5->status == BALE_OK ? read_deflated(h5, dataset, row, size, &stored) : NULL;
    bale_h5_leave(h5);
    struct libdeflate_decompressor *decompressor = deflated ? libdeflate_alloc_decompressor() : NULL;
    const bool is_read = decompressor && libdeflate_zlib_decompress(decompressor, deflated, stored, bytes, size,
                                                                    NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(decompressor);
    free(deflated);
    return is_read;
}
