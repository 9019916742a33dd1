/* The processes that a launcher has started together. ranks_mpi.c and ranks_none.c each do this for one kind of build.
 */
#ifndef BALE_CLI_RANKS_H
#define BALE_CLI_RANKS_H

#include <bale/dataset.h>
#include <bale/fractal_run.h>
#include <bale/ifs.h>
#include <bale/run.h>

/* How many processes the environment shows that a launcher has started, at least. */
long cli_launched_count(void);

/* Whether it was typed into the shell of  srun --pty,  whose other tasks will never join it. */
bool cli_is_in_slurm_shell(void);

/* Before a run that has no --shard. */
bale_status cli_join_ranks(void);

/* After the last message has been printed. It may end every rank at once. */
void cli_leave_ranks(bale_status status);

/* Only that one prints. */
bool cli_is_first_rank(void);
int cli_rank_count(void);

bale_status cli_agree(bale_status status);
bale_status cli_run_swarm(const bale_model *model, const bale_run_options *options, bale_result *result);
bale_status cli_run_fractal(const bale_grammar *grammar, const bale_fractal_run_options *options,
                            bale_fractal_result *result);
bale_status cli_run_ifs(const bale_ifs *ifs, const bale_run_options *options, bale_result *result);
bale_status cli_run_dataset(const bale_dataset_options *options, bale_dataset_result *result);

#endif
