#include "cli/commands.h"

bale_status cli_join_ranks(bale_console *console)
{
    (void)console;
    if (cli_launched_count() <= 1)
        return BALE_OK;
    return bale_fail(
        BALE_EUNSUPPORTED,
        "at least %ld ranks were started, but this bale was built without MPI, so each would do the whole run; "
        "build it with  scripts/build mpi,  or give each rank its own --shard",
        cli_launched_count());
}

void cli_leave_ranks(bale_status status) { (void)status; }
