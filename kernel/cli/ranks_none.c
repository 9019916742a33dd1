#include "cli/ranks.h"

#include "base/status.h"

bale_status cli_join_ranks(void)
{
    if (cli_launched_count() <= 1)
        return BALE_OK;
    return bale_fail(
        BALE_EUNSUPPORTED,
        "at least %ld ranks were started, but this bale was built without MPI, so each would do the whole run; "
        "build it with  scripts/build mpi,  or give each rank its own --shard",
        cli_launched_count());
}

void cli_leave_ranks(bale_status status) { (void)status; }

bool cli_is_first_rank(void) { return true; }

int cli_rank_count(void) { return 1; }

bale_status cli_agree(bale_status status) { return status; }

bale_status cli_run_swarm(const bale_model *model, const bale_run_options *options, bale_result *result)
{
    return bale_run(model, options, result);
}

bale_status cli_run_fractal(const bale_grammar *grammar, const bale_fractal_run_options *options,
                            bale_fractal_result *result)
{
    return bale_fractal_run(grammar, options, result);
}

bale_status cli_run_ifs(const bale_ifs *ifs, const bale_run_options *options, bale_result *result)
{
    return bale_ifs_run(ifs, options, result);
}

bale_status cli_run_dataset(const bale_dataset_options *options, bale_dataset_result *result)
{
    return bale_dataset_run(options, result);
}
