/* The public functions that run each kind on several ranks. */
#include "run/mpi.h"

#include "kinds/kinds.h"

bale_status bale_mpi_run(MPI_Comm ranks, const bale_model *model, const bale_run_options *options, bale_result *result)
{
    return model && options ? bale_mpi_drive(ranks, &bale_swarm_kind, model, options, result) : bale_null_argument();
}

bale_status bale_mpi_fractal_run(MPI_Comm ranks, const bale_grammar *grammar, const bale_fractal_run_options *options,
                                 bale_fractal_result *result)
{
    return grammar && options ? bale_mpi_drive(ranks, &bale_lsystem_kind, grammar, options, result)
                              : bale_null_argument();
}

bale_status bale_mpi_ifs_run(MPI_Comm ranks, const bale_ifs *ifs, const bale_run_options *options, bale_result *result)
{
    return ifs && options ? bale_mpi_drive(ranks, &bale_ifs_kind, ifs, options, result) : bale_null_argument();
}

bale_status bale_mpi_dataset_run(MPI_Comm ranks, const bale_dataset_options *options, bale_dataset_result *result)
{
    return options ? bale_mpi_drive(ranks, &bale_dataset_kind, NULL, options, result) : bale_null_argument();
}

bale_status bale_mpi_density_run(MPI_Comm ranks, const bale_density_options *options, bale_density_result *result)
{
    return options ? bale_mpi_drive(ranks, &bale_density_kind, NULL, options, result) : bale_null_argument();
}
