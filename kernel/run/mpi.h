/* bale_drive, on the ranks of an MPI communicator. */
#ifndef BALE_RUN_MPI_H
#define BALE_RUN_MPI_H

#include "run/driver.h"

#include <bale/mpi.h>

bale_status bale_mpi_drive(MPI_Comm ranks, const bale_kind *kind, const void *model, const void *options, void *result);

#endif
