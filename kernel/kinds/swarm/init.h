/* Reads a table of starts: from text, from HDF5 columns, or from the last frame of a run's file. */
#ifndef BALE_KINDS_SWARM_INIT_H
#define BALE_KINDS_SWARM_INIT_H

#include "lang/swarm/syntax.h"
#include "store/hdf5/h5.h"
#include "table/table.h"

#include <bale/file.h>

typedef struct {
    bale_table table;
    bale_file_info *earlier; /* NULL unless it is a run's file */
} bale_init;

/* Free it even if this fails. */
bale_status bale_read_init(const char *path, const bale_syntax *syntax, bale_init *init);
void bale_init_free(bale_init *init);

/* Every dataset at the top of the file. */
void bale_read_h5_columns(bale_h5 *h5, bale_table *table);

/* The fields that the model has a use for. */
void bale_read_last_frame(bale_h5 *h5, const bale_file_info *info, const bale_syntax *syntax, bale_table *table);

/* Adds a column for each part of a slab that is [rows] or [rows, 3], after any dimensions of size 1. */
void bale_read_h5_slab(bale_h5 *h5, const char *path, const char *name, bale_slab slab, bool is_vector,
                       bale_table *table);

#endif
