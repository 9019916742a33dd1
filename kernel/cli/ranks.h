/* The processes that a launcher has started together. A build has either ranks_mpi.c or ranks_none.c. */
#ifndef BALE_CLI_RANKS_H
#define BALE_CLI_RANKS_H

#include "run/console.h"

/* How many processes the environment shows that a launcher has started, at least. */
long cli_launched_count(void);

/* Whether it was typed into the shell of  srun --pty,  whose other tasks will never join it. */
bool cli_is_in_slurm_shell(void);

/* Before a run that has no --shard. If there are several ranks, it sets the console's members for them. */
bale_status cli_join_ranks(bale_console *console);

/* After the last message has been printed. It may end every rank at once. */
void cli_leave_ranks(bale_status status);

#endif
