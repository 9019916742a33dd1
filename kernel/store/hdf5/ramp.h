/* The ramp is the list 0, 1, 2, ..., which is the connectivity of every part. It is compressed once, and shared. */
#ifndef BALE_STORE_HDF5_RAMP_H
#define BALE_STORE_HDF5_RAMP_H

#include "store/hdf5/h5.h"

#define BALE_RAMP_PATH "/bale/ramp"

enum { BALE_RAMP_SHRINKS = 100 /* times, roughly */ };

/* As int32, of that length. */
void bale_put_ramp(bale_h5 *h5, size_t length);

/* Checks that a list, which need not be the ramp, counts up from `first`. */
void bale_check_ramp(bale_h5 *h5, const char *path, uint64_t first);

#endif
