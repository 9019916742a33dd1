#include "cli/commands.h"

#include "base/host.h"
#include "base/paths.h"
#include "base/text.h"
#include "cli/progress.h"
#include "cli/ranks.h"
#include "sample/rejections.h"

#include <inttypes.h>
#include <stdlib.h>

void cli_report_rejections(cli_report *report, const char *key, const uint64_t *counts)
{
    cli_report_key(report, key);
    if (!report->json) {
        fputs(bale_rejections_in_all(counts) ? bale_rejections_text(counts).text : "none", stdout);
        return;
    }
    for (bale_rejection i = 0; bale_rejection_name(i); i++)
        printf("%s\"%s\": %" PRIu64, i ? ", " : "{", bale_rejection_name(i), counts[i]);
    putchar('}');
}

static void show_search(void *progress, double done, double planned)
{
    ((cli_progress *)progress)->unit = "classes";
    cli_progress_update(progress, done, planned);
    ((cli_progress *)progress)->unit = "samples";
}

static void print_summary(const bale_dataset_result *result, const char *path, const cli_progress *progress)
{
    const uint64_t candidates = result->classes + bale_rejections_in_all(result->rejected_classes);
    if (candidates > result->classes)
        fprintf(stderr, "kept %" PRIu64 " of %" PRIu64 " candidates (%.2g%%) as classes: %s\n", result->classes,
                candidates, 100.0 * (double)result->classes / (double)candidates,
                bale_rejections_text(result->rejected_classes).text);
    if (bale_rejections_in_all(result->rejected_samples) > 0)
        fprintf(stderr, "drew samples again: %s\n", bale_rejections_text(result->rejected_samples).text);
    cli_progress_sum_up(progress, (double)result->samples_made, result->backend, result->precision, result->threads);
    if (path)
        fprintf(stderr, "wrote %s: %" PRIu64 " sample%s, %s\n", path, result->samples, result->samples == 1 ? "" : "s",
                bale_bytes_text(result->file_size).text);
}

static void report_result(cli_report *report, const bale_dataset_result *result, const bale_run_options *common,
                          const char *path)
{
    const cli_progress *progress = common->context;
    cli_report_machine(report, result->backend, result->precision, result->threads, bale_now() - progress->started);
    cli_report_share(report, &common->job);
    cli_report_count(report, "seed", result->seed);
    cli_report_count(report, "samples", result->samples_made);
    cli_report_count(report, "stored_samples", path ? result->samples : 0);
    cli_report_count(report, "first_sample", result->first_sample);
    cli_report_count(report, "all_samples", result->all_samples);
    cli_report_count(report, "classes", result->classes);
    cli_report_rejections(report, "rejected_classes", result->rejected_classes);
    cli_report_rejections(report, "rejected_samples", result->rejected_samples);
    cli_report_count(report, "clipped", result->clipped);
    cli_report_bytes(report, "file_size", result->file_size);
    if (path)
        cli_report_text(report, "output", path);
}

bale_status cli_dataset_command(const cli_arguments *arguments, const bale_run_options *common)
{
    const bale_dataset_options options = {arguments->input,
                                          (const char *const *)arguments->settings,
                                          arguments->count,
                                          common->parts,
                                          common->output,
                                          common->force,
                                          common->digest,
                                          common->swarm.threads,
                                          common->context,
                                          common->warn,
                                          common->progress ? show_search : NULL,
                                          common->progress,
                                          common->job};
    bale_dataset_result result;
    const bale_status status = cli_run_dataset(&options, &result);
    cli_progress_erase(common->context);
    if (status != BALE_OK || !cli_is_first_rank())
        return status;
    char *path = options.folder ? bale_dataset_path(options.folder, &options.job) : NULL;
    if (options.folder && !path)
        return bale_out_of_memory();
    if (!arguments->quiet && result.was_finished)
        cli_tell_finished(path);
    else if (!arguments->quiet)
        print_summary(&result, path, common->context);
    cli_report report = {.json = arguments->json};
    if (report.json)
        report_result(&report, &result, common, path);
    cli_end_run(&report, common, result.digest);
    free(path);
    return BALE_OK;
}
