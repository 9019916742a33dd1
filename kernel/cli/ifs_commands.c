/* run and plan, of an iterated function system. */
#include "cli/commands.h"

#include "base/host.h"
#include "base/status.h"
#include "base/text.h"
#include "cli/png_option.h"
#include "cli/progress.h"
#include "cli/ranks.h"

static void report_plan(cli_report *report, const bale_plan *plan, const bale_run_options *options, uint64_t points)
{
    const cli_progress *progress = options->context;
    cli_report_machine(report, plan->backend, plan->precision, plan->threads, bale_now() - progress->started);
    cli_report_share(report, &options->job);
    cli_report_count(report, "seed", plan->seed);
    cli_report_count(report, "points", points);
    if (options->job.shard_count)
        cli_report_count(report, "all_points", (uint64_t)plan->all_turtles);
    cli_report_count(report, "parts", (uint64_t)plan->parts);
    if (options->output)
        cli_report_text(report, "output", options->output);
}

static bale_status plan(const bale_ifs *ifs, const bale_run_options *options, const cli_arguments *arguments)
{
    bale_plan planned;
    BALE_TRY(bale_ifs_run_plan(ifs, options, &planned));
    cli_report report = {.json = arguments->json};
    report_plan(&report, &planned, options, (uint64_t)planned.turtles);
    cli_report_room(&report, options->output ? planned.file_size : 0, planned.disk_free, planned.memory_needed,
                    planned.memory_free);
    cli_report_end(&report);
    return BALE_OK;
}

static bale_status run(const bale_ifs *ifs, const bale_run_options *options, const cli_arguments *arguments)
{
    bale_result result;
    const bale_status status = cli_draws_unstored(arguments)
                                   ? bale_ifs_run_to_png(ifs, options, arguments->png, &arguments->export, &result)
                                   : cli_run_ifs(ifs, options, &result);
    const bale_plan *done = &result.plan;
    cli_progress_erase(options->context);
    if (status != BALE_OK || !cli_is_first_rank())
        return status;
    if (!arguments->quiet && result.was_finished) {
        cli_tell_finished(options->output);
    } else if (!arguments->quiet) {
        cli_progress_sum_up(options->context, (double)result.turtle_steps, done->backend, done->precision,
                            done->threads);
        if (options->output)
            fprintf(stderr, "wrote %s: %s\n", options->output, bale_bytes_text(done->file_size).text);
    }
    cli_warn_of_extension(options->output);
    cli_report report = {.json = arguments->json};
    if (report.json)
        report_plan(&report, done, options, result.turtle_steps);
    cli_end_run(&report, options, result.digest);
    return BALE_OK;
}

bale_status cli_ifs_command(const cli_arguments *arguments, const bale_run_options *options)
{
    bale_grammar_options reading = arguments->grammar;
    reading.list_entry = cli_list_entry;
    bale_ifs *ifs = NULL;
    bale_status status = cli_agree(bale_ifs_load(arguments->input, &reading, &ifs));
    if (status == BALE_OK)
        status = (arguments->command == COMMAND_RUN ? run : plan)(ifs, options, arguments);
    bale_ifs_free(ifs);
    return status;
}
