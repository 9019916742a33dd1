/* A zlib stream for masks. They are nearly all long runs, which a general compressor is slow to get through. */
#ifndef BALE_STORE_HDF5_MASK_DEFLATE_H
#define BALE_STORE_HDF5_MASK_DEFLATE_H

#include <stddef.h>
#include <stdint.h>

/* Every byte is 0 or 1. Returns the stream's size, or 0 if it needs more room. */
size_t bale_deflate_mask(const uint8_t *mask, size_t size, uint8_t *out, size_t room);

#endif
