#include "cli/commands.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/report.h"
#include "model/syntax.h"

#include <bale/file.h>
#include <string.h>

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

bale_status cli_info(const cli_arguments *arguments)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(arguments->input, &info));
    cli_report report = {.json = arguments->json};
    cli_report_text(&report, "file", arguments->input);
    cli_report_flag(&report, "complete", info->complete);
    cli_report_text(&report, "kind", info->is_fractal ? "fractal" : "swarm");
    report_shards(&report, info);
    (info->is_fractal ? report_fractal : report_swarm)(&report, info);
    cli_report_text(&report, "precision", bale_precision_name(info->precision));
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

bale_status cli_verify(const cli_arguments *arguments)
{
    uint64_t digest = 0;
    BALE_TRY(bale_file_verify(arguments->input, &digest));
    if (!arguments->quiet)
        fprintf(stderr, "%s is whole\n", arguments->input);
    if (!arguments->json) {
        puts(bale_digest_text(digest).text);
        return BALE_OK;
    }
    cli_report report = {.json = true};
    cli_report_text(&report, "version", bale_version());
    cli_report_text(&report, "file", arguments->input);
    cli_report_flag(&report, "complete", true);
    cli_report_text(&report, "digest", bale_digest_text(digest).text);
    cli_report_end(&report);
    return BALE_OK;
}

static void print_warning(void *unused, const char *warning)
{
    (void)unused;
    fprintf(stderr, "%s\n", warning);
}

/* Of the file that has been written. The digest may be NULL. */
static void report_output(const cli_arguments *arguments, const char *digest)
{
    if (!arguments->json)
        return;
    cli_report report = {.json = true};
    cli_report_text(&report, "version", bale_version());
    cli_report_text(&report, "output", arguments->run.output);
    if (digest)
        cli_report_text(&report, "digest", digest);
    cli_report_end(&report);
}

bale_status cli_merge(const cli_arguments *arguments)
{
    const bale_run_options *run = &arguments->run;
    if (!run->output)
        return bale_fail(BALE_EARGUMENT, "merge needs -o and a name for the merged file");
    BALE_TRY(
        bale_file_merge(arguments->operands, arguments->operand_count, run->output,
                        &(bale_merge_options){run->force, arguments->copy, run->job.compress, NULL, print_warning}));
    cli_warn_of_extension(run->output);
    if (!arguments->quiet)
        fprintf(stderr, "wrote %s%s\n", run->output,
                arguments->copy ? "" : "; it needs its shards, so move them with it");
    bale_file_info *info = NULL;
    BALE_TRY(arguments->json ? bale_file_read_info(run->output, &info) : BALE_OK);
    report_output(arguments, info ? info->digest : NULL);
    bale_file_free_info(info);
    return BALE_OK;
}

static void announce(void *unused, const char *path)
{
    (void)unused;
    fprintf(stderr, "wrote %s\n", path);
}

static bale_status announce_view(const char *input, const char *output)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(input, &info));
    if (info->is_fractal)
        fprintf(stderr, "wrote %s; it needs %s\n", output, input);
    else
        fprintf(stderr, "wrote %s.series (every frame) and %s (the last); they need %s\n", output, output, input);
    bale_file_free_info(info);
    return BALE_OK;
}

bale_status cli_export(const cli_arguments *arguments)
{
    const char *output = arguments->run.output;
    if (output && bale_ends_with(output, ".csv")) {
        BALE_TRY(bale_file_export_statistics(arguments->input, output, arguments->run.force,
                                             arguments->quiet ? NULL : announce, NULL));
    } else if (output && bale_ends_with(output, ".hdf")) {
        BALE_TRY(bale_file_export_view(arguments->input, output, arguments->run.force));
        if (!arguments->quiet)
            BALE_TRY(announce_view(arguments->input, output));
    } else {
        return bale_fail(BALE_EARGUMENT, "export needs -o and a name that ends with .csv, for the statistics, or with "
                                         ".hdf, for a ParaView 5.11 view");
    }
    report_output(arguments, NULL);
    return BALE_OK;
}
