#include "cli/ranks.h"

#include "base/status.h"

#include <bale/mpi.h>
#include <stdlib.h>

static bool has_joined;
static int rank, rank_count = 1;

/* The world keeps MPI's own error handler, which ends every rank. */
bale_status cli_join_ranks(void)
{
    int provided = 0;
    has_joined = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS;
    if (!has_joined || MPI_Comm_rank(MPI_COMM_WORLD, &rank) != MPI_SUCCESS ||
        MPI_Comm_size(MPI_COMM_WORLD, &rank_count) != MPI_SUCCESS)
        return bale_fail(BALE_EMPI, "MPI cannot start");
    if (rank_count == 1 && cli_launched_count() > 1)
        return bale_fail(
            BALE_EUNSUPPORTED,
            "at least %ld ranks were started, but MPI sees each as alone; use the launcher of the MPI that bale "
            "was built with, or  srun --mpi=pmix",
            cli_launched_count());
    return BALE_OK;
}

void cli_leave_ranks(bale_status status)
{
    /* A launcher kills the rest as soon as one rank exits with a failure, so none may leave before the first has
     * printed. */
    if (has_joined &&
        (status == BALE_EMPI || MPI_Barrier(MPI_COMM_WORLD) != MPI_SUCCESS || MPI_Finalize() != MPI_SUCCESS))
        MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

bool cli_is_first_rank(void) { return rank == 0; }

int cli_rank_count(void) { return rank_count; }

bale_status cli_agree(bale_status status) { return rank_count > 1 ? bale_mpi_agree(MPI_COMM_WORLD, status) : status; }

bale_status cli_run_swarm(const bale_model *model, const bale_run_options *options, bale_result *result)
{
    return rank_count > 1 ? bale_mpi_run(MPI_COMM_WORLD, model, options, result) : bale_run(model, options, result);
}

bale_status cli_run_fractal(const bale_grammar *grammar, const bale_fractal_run_options *options,
                            bale_fractal_result *result)
{
    return rank_count > 1 ? bale_mpi_fractal_run(MPI_COMM_WORLD, grammar, options, result)
                          : bale_fractal_run(grammar, options, result);
}

bale_status cli_run_ifs(const bale_ifs *ifs, const bale_run_options *options, bale_result *result)
{
    return rank_count > 1 ? bale_mpi_ifs_run(MPI_COMM_WORLD, ifs, options, result) : bale_ifs_run(ifs, options, result);
}

bale_status cli_run_dataset(const bale_dataset_options *options, bale_dataset_result *result)
{
    return rank_count > 1 ? bale_mpi_dataset_run(MPI_COMM_WORLD, options, result) : bale_dataset_run(options, result);
}
