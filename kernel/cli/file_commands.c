#include "cli/commands.h"

#include "base/paths.h"
#include "lang/ifs/ifs.h"

#include <bale/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void report_shards(bale_report *report, const bale_file_info *info)
{
    if (report->json || info->shard_count > 1) {
        bale_report_count(report, "shard", (uint64_t)info->shard);
        bale_report_count(report, "shard_count", (uint64_t)info->shard_count);
    }
    if (report->json || *info->shards)
        bale_report_count(report, "merged_shards", (uint64_t)info->merged_shards);
    bale_report_flag(report, "compressed", info->compressed);
}

static bale_status show_info(bale_console *console, const char *path)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    bale_report report = console->report;
    bale_report_text(&report, "file", path);
    bale_report_flag(&report, "complete", info->complete);
    bale_report_text(&report, "kind", bale_file_kind_name(info->kind));
    report_shards(&report, info);
    bale_kind_of_file(info->kind)->report_file(&report, info);
    bale_report_text(&report, "precision", bale_precision_name(info->precision));
    if (report.json || info->store != info->precision)
        bale_report_text(&report, "store", bale_precision_name(info->store));
    bale_report_text(&report, "digest", info->digest);
    bale_report_text(&report, "engine", info->engine);
    bale_report_text(&report, "version", info->program_version);
    bale_report_count(&report, "format_version", (uint64_t)info->format_version);
    if (report.json || *info->inputs)
        bale_report_text(&report, "inputs", info->inputs);
    bale_report_text(&report, "model_name", info->model_name);
    bale_report_text(&report, "model", info->model_text);
    bale_report_end(&report);
    bale_file_free_info(info);
    return BALE_OK;
}

static bale_status verify(bale_console *console, const char *path)
{
    uint64_t digest = 0;
    BALE_TRY(bale_file_verify(path, &digest));
    bale_log(console, "%s is whole", path);
    if (!console->report.json) {
        puts(bale_digest_text(digest).text);
        return BALE_OK;
    }
    bale_report report = console->report;
    bale_report_text(&report, "version", bale_version());
    bale_report_text(&report, "file", path);
    bale_report_flag(&report, "complete", true);
    bale_report_text(&report, "digest", bale_digest_text(digest).text);
    bale_report_end(&report);
    return BALE_OK;
}

/* The digest may be NULL. */
static void report_output(const bale_console *console, const char *output, const char *digest)
{
    if (!console->report.json)
        return;
    bale_report report = console->report;
    bale_report_text(&report, "version", bale_version());
    bale_report_text(&report, "output", output);
    if (digest)
        bale_report_text(&report, "digest", digest);
    bale_report_end(&report);
}

static bale_status merge_to(const bale_options *options, bale_console *console, const char *output, bool is_folder)
{
    const bale_merge_options merging = {options->run.force, options->copy, options->run.job.compress, console,
                                        bale_show_warning};
    BALE_TRY(is_folder ? bale_dataset_merge(options->input, output, &merging)
                       : bale_file_merge(options->operands, options->operand_count, output, &merging));
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(output, &info));
    if (bale_kind_of_file(info->kind)->write_view)
        bale_warn_of_extension(console, output);
    bale_log(console, "wrote %s%s", output, options->copy ? "" : "; it needs its shards, so move them with it");
    report_output(console, output, info->digest);
    bale_file_free_info(info);
    return BALE_OK;
}

bale_status cli_merge(const bale_options *options, bale_console *console)
{
    const bool is_folder = options->operand_count == 1 && bale_is_folder(options->input);
    if (options->run.output)
        return merge_to(options, console, options->run.output, is_folder);
    if (!is_folder)
        return bale_fail(BALE_EARGUMENT, "merge needs -o and a name for the merged file, or else a dataset's folder");
    char *output = bale_dataset_path(options->input, &(bale_job_options){0});
    const bale_status status = output ? merge_to(options, console, output, true) : bale_out_of_memory();
    free(output);
    return status;
}

static bale_status measure(const bale_options *options, const char *path, bale_console *console)
{
    bale_measurement measurement;
    BALE_TRY(bale_file_measure(path, &options->export, &measurement));
    bale_report_measurement(console, &measurement);
    return BALE_OK;
}

static bale_status export_maps(const bale_options *options, const char *path, bale_console *console)
{
    if (!bale_ends_with(options->run.output, ".csv"))
        return bale_fail(BALE_EARGUMENT, "the maps of an IFS are exported as .csv; bale run --png draws them");
    bale_ifs *ifs = NULL;
    BALE_TRY(bale_ifs_load(path, &options->reading, &ifs));
    const bale_status status = bale_ifs_save(ifs, options->run.output, options->run.force);
    bale_ifs_free(ifs);
    if (status == BALE_OK)
        bale_show_written(console, options->run.output);
    return status;
}

static bale_status export_file(const bale_options *options, const char *path, bale_console *console)
{
    if (options->reading.entry)
        return bale_fail(BALE_EARGUMENT, "--entry is only for a Fractint collection");
    BALE_TRY(bale_check_export_options(options));
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    const bale_status status = bale_kind_of_file(info->kind)->export(options, path, info, console);
    bale_file_free_info(info);
    return status;
}

/* What is written follows from the kind of file and the output's extension. */
static bale_status export(const bale_options *options, const char *path, bale_console *console)
{
    if (!options->run.output)
        return bale_fail(BALE_EARGUMENT, "export needs -o and a name, whose extension says what to write");
    BALE_TRY((bale_is_ifs_path(path) ? export_maps : export_file)(options, path, console));
    report_output(console, options->run.output, NULL);
    return BALE_OK;
}

bale_status cli_file_command(const bale_options *options, bale_console *console)
{
    const char *input = options->input;
    char *path = bale_is_folder(input) ? bale_dataset_path(input, &(bale_job_options){0}) : strdup(input);
    if (!path)
        return bale_out_of_memory();
    bale_status status = BALE_OK;
    if (bale_is_folder(input) && access(path, F_OK) != 0)
        status = bale_fail(
            BALE_EFILE,
            "%s is a folder with no dataset.h5; bale merge makes that from shards, and --resume finishes a run", input);
    else if (options->command == BALE_COMMAND_EXPORT)
        status = export(options, path, console);
    else if (options->command == BALE_COMMAND_MEASURE)
        status = measure(options, path, console);
    else
        status = (options->command == BALE_COMMAND_INFO ? show_info : verify)(console, path);
    free(path);
    return status;
}
