#include "cli/ranks.h"

#include "base/memory.h"

#include <stdlib.h>

long cli_launched_count(void)
{
    /* Open MPI's, MPICH's and Intel's, MVAPICH's, and srun's. SLURM_NTASKS is also set outside srun. */
    static const char *const names[] = {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "MV2_COMM_WORLD_SIZE",
                                        "SLURM_STEP_NUM_TASKS"};
    for (size_t i = 0; i < BALE_COUNT_OF(names); i++) {
        const char *value = getenv(names[i]);
        if (value)
            return strtol(value, NULL, 10);
    }
    return 1;
}
