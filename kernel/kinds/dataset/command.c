/* bale dataset. */
#include "kinds/dataset/kind.h"

#include "base/paths.h"
#include "dataset/sampler.h"

#include <inttypes.h>
#include <stdlib.h>

static void show_search(void *context, double done, double planned)
{
    bale_console *console = context;
    console->unit = "classes";
    bale_show_progress(console, done, planned);
    console->unit = bale_dataset_kind.unit;
}

static void tell_summary(const bale_console *console, const bale_dataset_result *result, const char *path)
{
    if (!bale_log_speed(console, bale_run_setup_of(result), result->native, (double)result->samples_made,
                        result->was_finished ? path : NULL))
        return;
    const uint64_t candidates = result->classes + bale_rejections_in_all(result->rejected_classes);
    if (candidates > result->classes)
        bale_log(console, "kept %" PRIu64 " of %" PRIu64 " candidates (%.2g%%) as classes: %s", result->classes,
                 candidates, 100.0 * (double)result->classes / (double)candidates,
                 bale_rejections_text(result->rejected_classes).text);
    if (bale_rejections_in_all(result->rejected_samples) > 0)
        bale_log(console, "drew samples again: %s", bale_rejections_text(result->rejected_samples).text);
    if (result->running)
        bale_log(console, "%" PRIu64 " of the samples' turtles were still running at the end", result->running);
    if (result->left_flow)
        bale_log(console, "%" PRIu64 " of the samples' turtles stopped where their flow has no value",
                 result->left_flow);
    if (path)
        bale_log(console, "wrote %s: %" PRIu64 " sample%s, %s", path, result->samples, bale_plural(result->samples),
                 bale_bytes_text(result->file_size).text);
}

static void report_result(bale_console *console, const bale_dataset_result *result, const bale_job_options *job,
                          const char *path)
{
    bale_report *report = &console->report;
    bale_report_start(console, bale_run_setup_of(result), job);
    bale_report_count(report, "seed", result->seed);
    bale_report_count(report, "samples", result->samples_made);
    bale_report_count(report, "stored_samples", path ? result->samples : 0);
    bale_report_count(report, "first_sample", result->first_sample);
    bale_report_count(report, "all_samples", result->all_samples);
    bale_report_count(report, "classes", result->classes);
    bale_report_rejections(report, "rejected_classes", result->rejected_classes);
    bale_report_rejections(report, "rejected_samples", result->rejected_samples);
    bale_report_count(report, "clipped", result->clipped);
    bale_report_count(report, "running", result->running);
    bale_report_count(report, "left_flow", result->left_flow);
    bale_report_flag(report, "native", result->native);
    bale_report_bytes(report, "file_size", result->file_size);
    if (path)
        bale_report_text(report, "output", path);
}

bale_status bale_dataset_command(const bale_options *options, bale_console *console)
{
    const bale_run_options *run = &options->run;
    const bale_dataset_options own = {.count = options->count,
                                      .parts = run->parts,
                                      .folder = run->output,
                                      .force = run->force,
                                      .digest = run->digest,
                                      .context = console,
                                      .warn = run->warn,
                                      .search_progress = run->progress ? show_search : NULL,
                                      .progress = run->progress,
                                      .job = run->job};
    bale_dataset_result result;
    const bale_status status = console->drive(&bale_dataset_kind, options, &own, &result);
    if (!bale_end_progress(console, status))
        return status;
    char *path = own.folder ? bale_dataset_path(own.folder, &own.job) : NULL;
    if (own.folder && !path)
        return bale_out_of_memory();
    tell_summary(console, &result, path);
    if (console->report.json)
        report_result(console, &result, &run->job, path);
    bale_end_run(console, run, result.digest);
    free(path);
    return BALE_OK;
}
