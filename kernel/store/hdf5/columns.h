/* Reads columns of a table from HDF5. */
#ifndef BALE_STORE_HDF5_COLUMNS_H
#define BALE_STORE_HDF5_COLUMNS_H

#include "store/hdf5/h5.h"
#include "table/table.h"

/* Every dataset at the top of the file. */
void bale_read_h5_columns(bale_h5 *h5, bale_table *table);

/* Adds a column for each part of a slab that is [rows] or [rows, 3], after any dimensions of size 1. */
void bale_read_h5_slab(bale_h5 *h5, const char *path, const char *name, bale_slab slab, bool is_vector,
                       bale_table *table);

#endif
