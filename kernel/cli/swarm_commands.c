/* run and plan, of a swarm. */
#include "cli/commands.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/means.h"
#include "cli/png_option.h"
#include "cli/progress.h"
#include "cli/ranks.h"

#include <inttypes.h>

static void report_plan(cli_report *report, const bale_plan *plan, const bale_run_options *options, double seconds)
{
    const char *fields[BALE_MAX_FIELDS];
    for (size_t i = 0; i < plan->field_count; i++)
        fields[i] = plan->fields[i].name;
    cli_report_machine(report, plan->backend, plan->precision, plan->threads, seconds);
    cli_report_text(report, "store", bale_precision_name(plan->store));
    cli_report_share(report, &options->job);
    cli_report_count(report, "turtles", (uint64_t)plan->turtles);
    if (options->job.shard_count)
        cli_report_count(report, "all_turtles", (uint64_t)plan->all_turtles);
    cli_report_count(report, "steps", (uint64_t)plan->steps);
    cli_report_count(report, "every", (uint64_t)plan->every);
    cli_report_count(report, "seed", plan->seed);
    cli_report_count(report, "frames", (uint64_t)plan->frames);
    cli_report_count(report, "kept", (uint64_t)plan->kept);
    cli_report_count(report, "parts", (uint64_t)plan->parts);
    cli_report_names(report, "fields", fields, plan->field_count);
    if (options->output)
        cli_report_text(report, "output", options->output);
}

static bale_status plan(const bale_model *model, const bale_run_options *options, const cli_arguments *arguments)
{
    const cli_progress *progress = options->context;
    bale_plan planned;
    BALE_TRY(bale_run_plan(model, options, &planned));
    const double file_size = options->output ? planned.file_size : 0;
    cli_report report = {.json = arguments->json};
    report_plan(&report, &planned, options, bale_now() - progress->started);
    cli_report_number(&report, "turtle_steps", (double)planned.turtles * (double)planned.steps);
    cli_report_room(&report, file_size, planned.disk_free, planned.memory_needed, planned.memory_free);
    cli_report_end(&report);
    return BALE_OK;
}

static void print_summary(const bale_result *result, const char *output, const cli_progress *progress)
{
    const bale_plan *done = &result->plan;
    if (result->was_finished) {
        cli_tell_finished(output);
        return;
    }
    cli_progress_sum_up(progress, (double)result->turtle_steps, done->backend, done->precision, done->threads);
    if (result->running)
        fprintf(stderr, "%" PRIu64 " of %" PRId64 " turtles were still running at the end\n", result->running,
                done->turtles);
    if (output && done->kept == 0)
        fprintf(stderr, "wrote %s: statistics at %" PRId64 " frame%s, %s\n", output, done->frames,
                done->frames == 1 ? "" : "s", bale_bytes_text(done->file_size).text);
    else if (output)
        fprintf(stderr, "wrote %s: %" PRId64 " frame%s of %" PRId64 " turtle%s, %s\n", output, done->frames,
                done->frames == 1 ? "" : "s", done->kept, done->kept == 1 ? "" : "s",
                bale_bytes_text(done->file_size).text);
}

typedef struct {
    cli_progress progress; /* first, for the callbacks that know only of it */
    cli_means means;
} watcher;

static void keep_means(void *context, const bale_statistic *statistics, size_t count)
{
    cli_keep_means(&((watcher *)context)->means, statistics, count);
}

static bale_status run(const bale_model *model, const bale_run_options *options, const cli_arguments *arguments)
{
    watcher w = {.progress = *(const cli_progress *)options->context};
    cli_progress *progress = &w.progress;
    bale_result result;
    bale_run_options watched = *options;
    watched.context = &w;
    watched.conclude = keep_means;
    const bale_status status = cli_draws_unstored(arguments)
                                   ? bale_run_to_png(model, &watched, arguments->png, &arguments->export, &result)
                                   : cli_run_swarm(model, &watched, &result);
    cli_progress_erase(progress);
    if (status != BALE_OK || !cli_is_first_rank())
        return status;
    const double seconds = bale_now() - progress->started;
    if (!arguments->quiet)
        print_summary(&result, options->output, progress);
    if (!options->no_frames)
        cli_warn_of_extension(options->output);
    cli_report report = {.json = arguments->json};
    if (report.json) {
        report_plan(&report, &result.plan, options, seconds);
        cli_report_count(&report, "turtle_steps", result.turtle_steps);
        cli_report_count(&report, "not_finite", result.not_finite);
        cli_report_count(&report, "capped_moves", result.capped_moves);
        cli_report_count(&report, "running", result.running);
        cli_report_count(&report, "strays", result.strays);
        cli_report_means(&report, "means", &w.means);
    } else if (!options->digest) {
        cli_print_means(stdout, &w.means);
    }
    cli_end_run(&report, options, result.digest);
    return BALE_OK;
}

bale_status cli_swarm_command(const cli_arguments *arguments, const bale_run_options *options)
{
    bale_model *model = NULL;
    bale_status status = cli_agree(bale_model_load(arguments->input, &model));
    for (size_t i = 0; status == BALE_OK && bale_model_warning(model, i); i++)
        options->warn(options->context, bale_model_warning(model, i));
    if (status == BALE_OK)
        status = cli_agree(cli_check_swarm_png(arguments, model, *options));
    if (status == BALE_OK)
        status = (arguments->command == COMMAND_RUN ? run : plan)(model, options, arguments);
    bale_model_free(model);
    return status;
}
