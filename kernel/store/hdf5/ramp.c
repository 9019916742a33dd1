#include "store/hdf5/ramp.h"

#include "base/memory.h"
#include "store/hdf5/seal.h"

#include <libdeflate.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK = 1 << 18, RUN = 256 };

/* As HDF5's shuffle filter leaves it: all the lowest bytes, then all the next, and so on. */
static void make_shuffled(uint8_t *bytes, size_t count, size_t first)
{
    for (size_t i = 0; first == 0 && i < count; i++) {
        bytes[i] = (uint8_t)i;
        bytes[count + i] = (uint8_t)(i >> 8);
    }
    for (size_t plane = 2; plane < sizeof(int32_t); plane++)
        for (size_t i = 0; i < count; i += RUN)
            memset(bytes + plane * count + i, (uint8_t)((first + i) >> 8 * plane), BALE_MIN(count - i, RUN));
}

static void write_chunks(bale_h5 *h5, hid_t ramp, size_t length, size_t chunk)
{
    const size_t size = chunk * sizeof(int32_t);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(BALE_DEFLATE_LEVEL);
    const size_t room = libdeflate_zlib_compress_bound(NULL, size);
    uint8_t *plain = malloc(size + room);
    if (!compressor || !plain)
        h5->status = bale_out_of_memory();
    for (hsize_t first = 0; plain && first < length && h5->status == BALE_OK; first += chunk) {
        make_shuffled(plain, chunk, first);
        const size_t packed = libdeflate_zlib_compress(compressor, plain, size, plain + size, room);
        bale_h5_check(h5, H5Dwrite_chunk(ramp, H5P_DEFAULT, 0, &first, packed, plain + size));
    }
    libdeflate_free_compressor(compressor);
    free(plain);
}

void bale_put_ramp(bale_h5 *h5, size_t length)
{
    const hsize_t chunk = BALE_MIN(length, CHUNK);
    const hid_t dataset = bale_h5_large_array(h5, BALE_RAMP_PATH, H5T_STD_I32LE, (bale_dims){1, {length}}, NULL,
                                              (bale_h5_storage){{length > 0, {chunk}}, .is_compressed = length > 0});
    if (length > 0)
        write_chunks(h5, dataset, length, chunk);
    bale_h5_release(h5, dataset);
    bale_mark_bulk(h5, BALE_RAMP_PATH);
}

void bale_check_ramp(bale_h5 *h5, const char *path, uint64_t first)
{
    const uint64_t length = bale_h5_get_shape(h5, path).size[0];
    uint64_t *values = bale_h5_allocate(h5, CHUNK, sizeof *values);
    for (uint64_t done = 0; values && done < length && h5->status == BALE_OK; done += CHUNK) {
        const size_t count = BALE_MIN(length - done, CHUNK);
        bale_h5_get_slab(h5, path, H5T_NATIVE_INT64, (bale_slab){{done}, {1, {count}}}, values);
        uint64_t wrong = 0;
        for (size_t i = 0; i < count; i++)
            wrong |= values[i] ^ (first + done + i);
        bale_h5_require(h5, !wrong, path);
    }
    free(values);
}
