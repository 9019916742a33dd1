#include "cli/commands.h"

#include "base/memory.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static long number_in(const char *name)
{
    const char *value = getenv(name);
    return value ? strtol(value, NULL, 10) : -1;
}

/* The shell of  srun --pty  is the first task of its step, and has all that step's variables, PMI's among them. Those
 * of an mpirun that was started from it tell its ranks apart. */
static bool descends_from_slurm_shell(void)
{
    return getenv("SLURM_PTY_PORT") && number_in("SLURM_PROCID") <= 0 && !getenv("OMPI_COMM_WORLD_SIZE") &&
           !getenv("MPI_LOCALNRANKS") && !getenv("MV2_COMM_WORLD_SIZE");
}

/* The tasks of a further srun inherit the shell's variables, but not its terminal. */
bool cli_is_in_slurm_shell(void)
{
    const int terminal = descends_from_slurm_shell() ? open("/dev/tty", O_RDONLY | O_CLOEXEC) : -1;
    if (terminal >= 0)
        close(terminal);
    return terminal >= 0;
}

long cli_launched_count(void)
{
    if (descends_from_slurm_shell())
        return 1;
    /* Open MPI's, MPICH's and Intel's, MVAPICH's, and srun's. SLURM_NTASKS is also set outside srun. */
    static const char *const sizes[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < BALE_COUNT_OF(sizes); i++)
        if (getenv(sizes[i]))
            return number_in(sizes[i]);
    /* PMIx and HPE's PALS do not give the size. */
    const long rank = BALE_MAX(number_in("PMIX_RANK"), number_in("PALS_RANKID"));
    return BALE_MAX(BALE_MAX(rank + 1, number_in("PALS_LOCAL_SIZE")), 1);
}
