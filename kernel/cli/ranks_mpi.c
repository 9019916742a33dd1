#include "cli/commands.h"

#include "run/mpi.h"

#include <stdlib.h>

static bool has_joined;

static bale_status agree(bale_status status) { return bale_mpi_agree(MPI_COMM_WORLD, status); }

static bale_status drive(const bale_kind *kind, const void *model, const void *options, void *result)
{
    return bale_mpi_drive(MPI_COMM_WORLD, kind, model, options, result);
}

/* The world keeps MPI's own error handler, which ends every rank. */
bale_status cli_join_ranks(bale_console *console)
{
    int provided = 0;
    has_joined = MPI_Init_thread(NULL, NULL, MPI_THREAD_FUNNELED, &provided) == MPI_SUCCESS;
    if (!has_joined || MPI_Comm_rank(MPI_COMM_WORLD, &console->rank) != MPI_SUCCESS ||
        MPI_Comm_size(MPI_COMM_WORLD, &console->ranks) != MPI_SUCCESS)
        return bale_fail(BALE_EMPI, "MPI cannot start");
    if (console->ranks == 1 && cli_launched_count() > 1)
        return bale_fail(
            BALE_EUNSUPPORTED,
            "at least %ld ranks were started, but MPI sees each as alone; use the launcher of the MPI that bale "
            "was built with, or  srun --mpi=pmix",
            cli_launched_count());
    if (console->ranks > 1) {
        console->agree = agree;
        console->drive = drive;
    }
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
