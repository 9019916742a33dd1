/** Runs on several MPI ranks. It needs a build with BALE_MPI, and <bale/bale.h> does not include it.
 *
 * Every rank of the communicator makes the same call, with the same model and options, from a thread that may call MPI.
 * Each writes shards into the folder NAME.shards, and the first rank then writes the output as a file over them. All
 * get the same status, message and result, unless that is BALE_EMPI. A sink, a warning or progress is of one rank's
 * share. */
#ifndef BALE_MPI_H
#define BALE_MPI_H

#include <bale/dataset.h>
#include <bale/density.h>
#include <bale/fractal_run.h>
#include <bale/ifs.h>
#include <bale/run.h>
#include <mpi.h>

/** As the calls without `mpi` in their names. By default, the ranks on a node share out its cores. */
BALE_API bale_status bale_mpi_run(MPI_Comm ranks, const bale_model *model, const bale_run_options *options,
                                  bale_result *result);
BALE_API bale_status bale_mpi_fractal_run(MPI_Comm ranks, const bale_grammar *grammar,
                                          const bale_fractal_run_options *options, bale_fractal_result *result);
BALE_API bale_status bale_mpi_ifs_run(MPI_Comm ranks, const bale_ifs *ifs, const bale_run_options *options,
                                      bale_result *result);
BALE_API bale_status bale_mpi_dataset_run(MPI_Comm ranks, const bale_dataset_options *options,
                                          bale_dataset_result *result);
BALE_API bale_status bale_mpi_density_run(MPI_Comm ranks, const bale_density_options *options,
                                          bale_density_result *result);

/** Gives every rank the status and message of the lowest that failed, as after each has loaded a model. */
BALE_API bale_status bale_mpi_agree(MPI_Comm ranks, bale_status status);

#endif
