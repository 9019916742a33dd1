/* The seal is a hash of every dataset that a file stores, apart from the bulk ones. Those are too large to read again
 * at the end of a run, and have checksums of their own. HDF5 itself has checksums of the attributes and shapes. */
#ifndef BALE_STORE_HDF5_SEAL_H
#define BALE_STORE_HDF5_SEAL_H

#include "store/hdf5/h5.h"

void bale_mark_bulk(bale_h5 *h5, const char *path);

void bale_put_seal(bale_h5 *h5);
void bale_check_seal(bale_h5 *h5);

#endif
