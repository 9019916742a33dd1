#include "cli/commands.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/report.h"
#include "model/syntax.h"

#include <bale/file.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Cuts up the list. */
static void report_list(cli_report *report, const char *key, char *list)
{
    const char *names[BALE_MAX_STATISTICS];
    size_t count = 0;
    for (char *rest = list; rest && *rest && count < BALE_COUNT_OF(names);)
        names[count++] = strsep(&rest, ",");
    if (report->json || count > 0)
        cli_report_names(report, key, names, count);
}

static void report_swarm(cli_report *report, const bale_file_info *info)
{
    cli_report_count(report, "frames", (uint64_t)info->frames);
    cli_report_count(report, "planned_frames", (uint64_t)info->planned_frames);
    cli_report_count(report, "turtles", (uint64_t)info->turtles);
    if (report->json || info->shard_count > 1)
        cli_report_count(report, "all_turtles", (uint64_t)info->all_turtles);
    cli_report_count(report, "kept", (uint64_t)info->kept);
    cli_report_count(report, "first_id", info->first_id);
    cli_report_count(report, "parts", (uint64_t)info->parts);
    report_list(report, "fields", info->fields);
    report_list(report, "statistics", info->statistics);
    cli_report_count(report, "steps", (uint64_t)info->steps);
    cli_report_count(report, "every", (uint64_t)info->every);
    cli_report_number(report, "timestep", info->timestep);
    cli_report_count(report, "seed", info->seed);
}

static void report_fractal(cli_report *report, const bale_file_info *info)
{
    cli_report_count(report, "segments", (uint64_t)info->segments);
    cli_report_count(report, "first_segment", (uint64_t)info->first_segment);
    cli_report_count(report, "all_segments", (uint64_t)info->all_segments);
    cli_report_count(report, "polygons", (uint64_t)info->polygons);
    cli_report_count(report, "points", (uint64_t)info->points);
    cli_report_count(report, "parts", (uint64_t)info->parts);
    report_list(report, "fields", info->fields);
    cli_report_count(report, "depth", (uint64_t)info->depth);
    cli_report_number(report, "angle", info->angle);
    cli_report_count(report, "seed", info->seed);
    cli_report_text(report, "dialect", info->dialect);
    cli_report_text(report, "method", info->method);
    if (report->json || *info->entry)
        cli_report_text(report, "entry", info->entry);
    if (report->json || *info->view_text)
        cli_report_text(report, "view", info->view_text);
}

static void report_dataset(cli_report *report, const bale_file_info *info)
{
    cli_report_count(report, "samples", (uint64_t)info->samples);
    cli_report_count(report, "first_sample", (uint64_t)info->first_sample);
    cli_report_count(report, "all_samples", (uint64_t)info->all_samples);
    cli_report_count(report, "classes", (uint64_t)info->classes);
    report_list(report, "fields", info->fields);
    cli_report_text(report, "settings", info->recipe);
    cli_report_count(report, "seed", info->seed);
    cli_report_rejections(report, "rejected_classes", info->rejected_classes);
    cli_report_rejections(report, "rejected_samples", info->rejected_samples);
    cli_report_count(report, "clipped", info->clipped);
}

static void report_shards(cli_report *report, const bale_file_info *info)
{
    if (report->json || info->shard_count > 1) {
        cli_report_count(report, "shard", (uint64_t)info->shard);
        cli_report_count(report, "shard_count", (uint64_t)info->shard_count);
    }
    if (report->json || *info->shards)
        cli_report_count(report, "merged_shards", (uint64_t)info->merged_shards);
    cli_report_flag(report, "compressed", info->compressed);
}

static bale_status show_info(const cli_arguments *arguments, const char *path)
{
    static void (*const reporters[])(cli_report *, const bale_file_info *) = {report_swarm, report_fractal,
                                                                              report_dataset};
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(path, &info));
    cli_report report = {.json = arguments->json};
    cli_report_text(&report, "file", path);
    cli_report_flag(&report, "complete", info->complete);
    cli_report_text(&report, "kind", bale_file_kind_name(info->kind));
    report_shards(&report, info);
    reporters[info->kind](&report, info);
    cli_report_text(&report, "precision", bale_precision_name(info->precision));
    if (report.json || info->store != info->precision)
        cli_report_text(&report, "store", bale_precision_name(info->store));
    if (info->kind != BALE_DATASET_FILE) /* which has them among its settings */
        cli_report_parameters(&report, "parameters", info->parameters, info->parameter_count);
    cli_report_text(&report, "digest", info->digest);
    cli_report_text(&report, "engine", info->engine);
    cli_report_text(&report, "version", info->program_version);
    cli_report_count(&report, "format_version", (uint64_t)info->format_version);
    if (report.json || *info->inputs)
        cli_report_text(&report, "inputs", info->inputs);
    cli_report_text(&report, "model_name", info->model_name);
    cli_report_text(&report, "model", info->model_text);
    cli_report_end(&report);
    bale_file_free_info(info);
    return BALE_OK;
}

static bale_status verify(const cli_arguments *arguments, const char *path)
{
    uint64_t digest = 0;
    BALE_TRY(bale_file_verify(path, &digest));
    if (!arguments->quiet)
        fprintf(stderr, "%s is whole\n", path);
    if (!arguments->json) {
        puts(bale_digest_text(digest).text);
        return BALE_OK;
    }
    cli_report report = {.json = true};
    cli_report_text(&report, "version", bale_version());
    cli_report_text(&report, "file", path);
    cli_report_flag(&report, "complete", true);
    cli_report_text(&report, "digest", bale_digest_text(digest).text);
    cli_report_end(&report);
    return BALE_OK;
}

void cli_print_warning(void *unused, const char *warning)
{
    (void)unused;
    fprintf(stderr, "%s\n", warning);
}

void cli_report_output(const cli_arguments *arguments, const char *output, const char *digest)
{
    if (!arguments->json)
        return;
    cli_report report = {.json = true};
    cli_report_text(&report, "version", bale_version());
    cli_report_text(&report, "output", output);
    if (digest)
        cli_report_text(&report, "digest", digest);
    cli_report_end(&report);
}

static bale_status merge_to(const cli_arguments *arguments, const char *output, bool is_folder)
{
    const bale_merge_options options = {arguments->run.force, arguments->copy, arguments->run.job.compress, NULL,
                                        cli_print_warning};
    BALE_TRY(is_folder ? bale_dataset_merge(arguments->input, output, &options)
                       : bale_file_merge(arguments->operands, arguments->operand_count, output, &options));
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(output, &info));
    if (info->kind != BALE_DATASET_FILE)
        cli_warn_of_extension(output);
    if (!arguments->quiet)
        fprintf(stderr, "wrote %s%s\n", output, arguments->copy ? "" : "; it needs its shards, so move them with it");
    cli_report_output(arguments, output, info->digest);
    bale_file_free_info(info);
    return BALE_OK;
}

bale_status cli_merge(const cli_arguments *arguments)
{
    const bool is_folder = arguments->operand_count == 1 && bale_is_folder(arguments->input);
    if (arguments->run.output)
        return merge_to(arguments, arguments->run.output, is_folder);
    if (!is_folder)
        return bale_fail(BALE_EARGUMENT, "merge needs -o and a name for the merged file, or else a dataset's folder");
    char *output = bale_dataset_path(arguments->input, &(bale_job_options){0});
    const bale_status status = output ? merge_to(arguments, output, true) : bale_out_of_memory();
    free(output);
    return status;
}

bale_status cli_file_command(const cli_arguments *arguments)
{
    const char *input = arguments->input;
    char *path = bale_is_folder(input) ? bale_dataset_path(input, &(bale_job_options){0}) : strdup(input);
    if (!path)
        return bale_out_of_memory();
    bale_status status = BALE_OK;
    if (bale_is_folder(input) && access(path, F_OK) != 0)
        status = bale_fail(
            BALE_EFILE,
            "%s is a folder with no dataset.h5; bale merge makes that from shards, and --resume finishes a run", input);
    else if (arguments->command == COMMAND_EXPORT)
        status = cli_export(arguments, path);
    else
        status = (arguments->command == COMMAND_INFO ? show_info : verify)(arguments, path);
    free(path);
    return status;
}
