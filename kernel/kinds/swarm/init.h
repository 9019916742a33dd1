/* Reads a table of starts: from text, from HDF5 columns, or from the last frame of a run's file. */
#ifndef BALE_KINDS_SWARM_INIT_H
#define BALE_KINDS_SWARM_INIT_H

#include "lang/swarm/syntax.h"
#include "store/hdf5/columns.h"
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

#endif
