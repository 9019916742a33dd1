/* A zlib stream for masks. They are nearly all long runs, which a general compressor is slow to get through. */
#ifndef BALE_STORE_HDF5_MASK_DEFLATE_H
#define BALE_STORE_HDF5_MASK_DEFLATE_H

#include <stddef.h>
#include <stdint.h>

/* Returns the stream's size, or 0 if it needs more room or a byte is neither 0 nor 1. */
size_t bale_deflate_mask(const uint8_t *mask, size_t size, uint8_t *out, size_t room);

#endif
