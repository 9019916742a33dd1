/* What the commands on models do for swarms and fractals alike. */
#include "cli/commands.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/progress.h"
#include "cli/ranks.h"
#include "cli/signals.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_warning(void *progress, const char *warning)
{
    cli_progress_erase(progress);
    if (cli_is_first_rank())
        fprintf(stderr, "%s\n", warning);
}

void cli_warn_of_extension(const char *output)
{
    if (output && !bale_ends_with(output, ".vtkhdf") && !bale_ends_with(output, ".hdf"))
        fprintf(stderr, "%s: warning: this is an HDF5 file, which ParaView opens only if its name ends with .vtkhdf\n",
                output);
}

/* data/walk.turtle gives walk.vtkhdf, in the current folder, or walk.3-of-8.vtkhdf. An entry of a collection gives its
 * own name. */
static char *default_output(const cli_arguments *arguments)
{
    const char *entry = arguments->grammar.entry;
    const bale_job_options *job = &arguments->run.job;
    const bool by_entry = entry && *entry && !strchr(entry, '/');
    const char *name = by_entry ? entry : bale_name_of(arguments->input);
    const char *dot = by_entry ? NULL : strrchr(name, '.');
    const int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
    return job->shard_count
               ? bale_format("%.*s.%" PRId64 "-of-%" PRId64 ".vtkhdf", length, name, job->shard, job->shard_count)
               : bale_format("%.*s.vtkhdf", length, name);
}

void cli_report_share(cli_report *report, const bale_job_options *job)
{
    if (job->shard_count) {
        cli_report_count(report, "shard", (uint64_t)job->shard);
        cli_report_count(report, "shard_count", (uint64_t)job->shard_count);
    }
    if (cli_rank_count() > 1)
        cli_report_count(report, "ranks", (uint64_t)cli_rank_count());
}

bale_status cli_model_command(const cli_arguments *arguments)
{
    cli_progress progress = cli_progress_start(arguments->is_fractal ? "segments" : "turtle-steps");
    bale_run_options options = arguments->run;
    options.context = &progress;
    options.warn = print_warning;
    options.progress = !arguments->quiet && isatty(STDERR_FILENO) && cli_is_first_rank() ? cli_progress_update : NULL;
    options.job.should_stop = arguments->no_output ? NULL : cli_was_signalled;
    char *output = default_output(arguments);
    bale_status status = cli_agree(output ? BALE_OK : bale_out_of_memory());
    if (arguments->no_output)
        options.output = NULL;
    else if (!options.output)
        options.output = output;
    if (status == BALE_OK)
        status = (arguments->is_fractal ? cli_fractal_command : cli_swarm_command)(arguments, &options);
    free(output);
    return status;
}
