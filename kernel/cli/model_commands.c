#include "cli/commands.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/paths.h"
#include "cli/means.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_warning(void *progress, const char *warning)
{
    cli_progress_erase(progress);
    fprintf(stderr, "%s\n", warning);
}

static void report_plan(cli_report *report, const bale_plan *plan, const bale_run_options *options, double seconds)
{
    char processor[64];
    bale_processor_name(processor);
    const char *fields[BALE_MAX_FIELDS];
    for (size_t i = 0; i < plan->field_count; i++)
        fields[i] = plan->fields[i].name;
    cli_report_text(report, "version", bale_version());
    cli_report_text(report, "cpu", processor);
    cli_report_text(report, "backend", bale_backend_name(plan->backend));
    cli_report_text(report, "precision", bale_precision_name(plan->precision));
    cli_report_count(report, "threads", (uint64_t)plan->threads);
    if (report->json)
        cli_report_number(report, "seconds", seconds);
    cli_report_count(report, "turtles", (uint64_t)plan->turtles);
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
    cli_report_bytes(&report, "file_size", file_size);
    cli_report_bytes(&report, "disk_free", planned.disk_free);
    cli_report_bytes(&report, "memory", planned.memory_needed);
    cli_report_bytes(&report, "memory_free", planned.memory_free);
    cli_report_flag(&report, "fits", planned.memory_needed <= planned.memory_free && file_size <= planned.disk_free);
    cli_report_end(&report);
    return BALE_OK;
}

static void print_summary(const bale_result *result, const char *output, double seconds)
{
    const bale_plan *done = &result->plan;
    fprintf(stderr, "%s turtle-steps in %.2f s, %s a second (%s, %s, %d thread%s)\n",
            cli_amount_text((double)result->turtle_steps).text, seconds,
            cli_amount_text((double)result->turtle_steps / seconds).text, bale_backend_name(done->backend),
            bale_precision_name(done->precision), done->threads, done->threads == 1 ? "" : "s");
    if (output && done->kept == 0)
        fprintf(stderr, "wrote %s: statistics at %" PRId64 " frame%s, %s\n", output, done->frames,
                done->frames == 1 ? "" : "s", bale_bytes_text(done->file_size).text);
    else if (output)
        fprintf(stderr, "wrote %s: %" PRId64 " frame%s of %" PRId64 " turtle%s, %s\n", output, done->frames,
                done->frames == 1 ? "" : "s", done->kept, done->kept == 1 ? "" : "s",
                bale_bytes_text(done->file_size).text);
}

static bale_status run(const bale_model *model, const bale_run_options *options, const cli_arguments *arguments)
{
    cli_progress *progress = options->context;
    bale_result result;
    cli_means means = {0};
    const bale_sink sink = cli_means_sink(&means);
    bale_run_options with_sink = *options;
    with_sink.sink = &sink;
    const bale_status status = bale_run(model, &with_sink, &result);
    cli_progress_erase(progress);
    BALE_TRY(status);
    const double seconds = bale_now() - progress->started;
    if (!arguments->quiet)
        print_summary(&result, options->output, seconds);
    if (options->output && !options->no_frames && !bale_ends_with(options->output, ".vtkhdf") &&
        !bale_ends_with(options->output, ".hdf"))
        fprintf(stderr, "%s: warning: this is an HDF5 file, which ParaView opens only if its name ends with .vtkhdf\n",
                options->output);

    char digest[sizeof "0123456789abcdef"];
    snprintf(digest, sizeof digest, "%016" PRIx64, result.digest);
    if (arguments->json) {
        cli_report report = {.json = true};
        report_plan(&report, &result.plan, options, seconds);
        cli_report_count(&report, "turtle_steps", result.turtle_steps);
        cli_report_count(&report, "not_finite", result.not_finite);
        cli_report_count(&report, "capped_moves", result.capped_moves);
        cli_report_means(&report, "means", &means);
        if (options->digest || options->output)
            cli_report_text(&report, "digest", digest);
        cli_report_end(&report);
    } else if (options->digest) {
        puts(digest);
    } else {
        cli_print_means(stdout, &means);
    }
    return BALE_OK;
}

/* data/walk.turtle gives walk.vtkhdf, in the current folder. */
static char *default_output(const char *model_path)
{
    const char *name = bale_name_of(model_path);
    const char *dot = strrchr(name, '.');
    return bale_format("%.*s.vtkhdf", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
}

bale_status cli_model_command(const cli_arguments *arguments)
{
    cli_progress progress = cli_progress_start();
    bale_run_options options = arguments->run;
    options.context = &progress;
    options.warn = print_warning;
    options.progress = !arguments->quiet && isatty(STDERR_FILENO) ? cli_progress_update : NULL;
    char *output = default_output(arguments->input);
    if (!output)
        return bale_out_of_memory();
    if (arguments->no_output)
        options.output = NULL;
    else if (!options.output)
        options.output = output;

    bale_model *model = NULL;
    bale_status status = bale_model_load(arguments->input, &model);
    for (size_t i = 0; bale_model_warning(model, i); i++)
        print_warning(&progress, bale_model_warning(model, i));
    if (status == BALE_OK)
        status = (arguments->command == COMMAND_RUN ? run : plan)(model, &options, arguments);
    bale_model_free(model);
    free(output);
    return status;
}
