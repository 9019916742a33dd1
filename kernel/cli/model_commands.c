/* What the commands on models do for every kind alike. */
#include "cli/commands.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/png_option.h"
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

void cli_list_entry(void *unused, const char *name)
{
    (void)unused;
    if (cli_is_first_rank())
        fprintf(stderr, "%s\n", name);
}

void cli_warn_of_extension(const char *output)
{
    if (output && !bale_ends_with(output, ".vtkhdf") && !bale_ends_with(output, ".hdf"))
        fprintf(stderr, "%s: warning: this is an HDF5 file, which ParaView opens only if its name ends with .vtkhdf\n",
                output);
}

/* data/walk.turtle gives walk.vtkhdf, in the current folder, or walk.3-of-8.vtkhdf. An entry of a collection gives its
 * own name. A dataset gives the folder walk.dataset. */
static char *default_output(const cli_arguments *arguments)
{
    const char *entry = arguments->grammar.entry;
    const bale_job_options *job = &arguments->run.job;
    const bool by_entry = entry && *entry && !strchr(entry, '/');
    const char *name = by_entry ? entry : bale_name_of(arguments->input ? arguments->input : "search");
    const char *dot = by_entry ? NULL : strrchr(name, '.');
    const int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
    if (arguments->command == COMMAND_DATASET)
        return bale_format("%.*s.dataset", length, name);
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

void cli_end_run(cli_report *report, const bale_run_options *options, uint64_t digest)
{
    if (report->json && (options->digest || options->output))
        cli_report_text(report, "digest", bale_digest_text(digest).text);
    if (report->json)
        cli_report_end(report);
    else if (options->digest)
        puts(bale_digest_text(digest).text);
}

bale_status cli_model_command(const cli_arguments *arguments)
{
    static const struct {
        const char *unit;
        bale_status (*run)(const cli_arguments *arguments, const bale_run_options *options);
    } kinds[] = {{"samples", cli_dataset_command},
                 [KIND_SWARM] = {"turtle-steps", cli_swarm_command},
                 [KIND_GRAMMAR] = {"segments", cli_fractal_command},
                 [KIND_IFS] = {"points", cli_ifs_command}};
    cli_progress progress = cli_progress_start(kinds[arguments->kind].unit);
    bale_run_options options = arguments->run;
    options.context = &progress;
    options.warn = print_warning;
    options.progress = !arguments->quiet && isatty(STDERR_FILENO) && cli_is_first_rank() ? cli_progress_update : NULL;
    options.job.should_stop = arguments->no_output && !arguments->png ? NULL : cli_was_signalled;
    char *output = default_output(arguments);
    bale_status status = cli_agree(output ? BALE_OK : bale_out_of_memory());
    if (arguments->no_output)
        options.output = NULL;
    else if (!options.output)
        options.output = output;
    if (status == BALE_OK)
        status = cli_agree(cli_check_png(arguments, options.output));
    if (status == BALE_OK)
        status = kinds[arguments->kind].run(arguments, &options);
    if (status == BALE_OK)
        status = cli_finish_png(arguments, options.output);
    free(output);
    return status;
}
