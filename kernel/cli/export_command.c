/* export: what is written follows from the kind of file and the output's extension. */
#include "cli/commands.h"

#include "base/paths.h"
#include "model/ifs.h"

static void announce(void *arguments, const char *path)
{
    if (!((const cli_arguments *)arguments)->quiet)
        fprintf(stderr, "wrote %s\n", path);
}

static bale_status export_maps(const cli_arguments *arguments, const char *path, const char *output)
{
    if (!bale_ends_with(output, ".csv"))
        return bale_fail(BALE_EARGUMENT, "the maps of an IFS are exported as .csv; bale run --png draws them");
    bale_ifs *ifs = NULL;
    BALE_TRY(bale_ifs_load(
        path, &(bale_grammar_options){.entry = arguments->grammar.entry, .list_entry = cli_list_entry}, &ifs));
    const bale_status status = bale_ifs_save(ifs, output, arguments->run.force);
    bale_ifs_free(ifs);
    if (status == BALE_OK)
        announce((void *)arguments, output);
    return status;
}

static bale_status export_dataset(const cli_arguments *arguments, const char *path, const char *output)
{
    if (arguments->look_option || arguments->export.has_frame || arguments->export.trails)
        return bale_fail(BALE_EARGUMENT, "the export of a dataset takes only --sample, --count and --form");
    bale_dataset_export options = arguments->samples;
    options.count = (uint64_t)arguments->count;
    options.force = arguments->run.force;
    options.context = (void *)arguments;
    options.wrote = announce;
    if (bale_ends_with(output, ".png"))
        return bale_dataset_export_sheet(path, output, &options);
    if (options.count)
        return bale_fail(BALE_EARGUMENT, "--count is only for a sheet, whose name ends with .png");
    if (bale_ends_with(output, ".vtkhdf") || bale_ends_with(output, ".hdf"))
        return bale_dataset_export_sample(path, output, &options);
    if (bale_ends_with(output, ".csv") && !options.has_first && !options.form)
        return bale_dataset_export_tables(path, output, &options);
    return bale_fail(BALE_EARGUMENT, "a dataset is exported as .png for a sheet, as .vtkhdf or .hdf for one --sample, "
                                     "or as .csv for all its labels and classes");
}

static bale_status export_view(const cli_arguments *arguments, const char *source, bale_file_kind kind,
                               const char *view)
{
    BALE_TRY(bale_file_export_view(source, view, arguments->run.force));
    if (!arguments->quiet && kind == BALE_FRACTAL_FILE)
        fprintf(stderr, "wrote %s; it needs %s\n", view, source);
    else if (!arguments->quiet)
        fprintf(stderr, "wrote %s.series (every frame) and %s (the last); they need %s\n", view, view, source);
    return BALE_OK;
}

static bale_status export_run(const cli_arguments *arguments, const char *path, const bale_file_info *info,
                              const char *output)
{
    const bale_export_options *options = &arguments->export;
    const bool picks_turtles = options->has_frame || options->trails;
    if (arguments->count || arguments->samples.has_first || arguments->samples.form)
        return bale_fail(BALE_EARGUMENT, "--count, --sample and --form are only for a dataset");
    if (bale_ends_with(output, ".csv") && !picks_turtles &&
        (*info->statistics || (info->kind == BALE_SWARM_FILE && !info->kept)))
        return bale_file_export_statistics(path, output, options->force, announce, (void *)arguments);
    if (bale_ends_with(output, ".hdf") && !picks_turtles)
        return export_view(arguments, path, info->kind, output);
    if (bale_ends_with(output, ".png"))
        BALE_TRY(bale_file_export_png(path, output, options));
    else if (bale_ends_with(output, ".ply"))
        BALE_TRY(bale_file_export_ply(path, output, options));
    else if (bale_ends_with(output, ".csv"))
        BALE_TRY(bale_file_export_csv(path, output, options));
    else if (options->trails && (bale_ends_with(output, ".hdf") || bale_ends_with(output, ".vtkhdf")))
        BALE_TRY(bale_file_export_trails(path, output, options));
    else if (options->has_frame)
        return bale_fail(BALE_EARGUMENT, "--frame is for a name that ends with .png, .ply or .csv");
    else
        return bale_fail(BALE_EARGUMENT,
                         "the name after -o must end with .png, .ply or .csv; with .hdf, for a ParaView 5.11 view "
                         "of every frame; or with .vtkhdf, for --trails");
    announce((void *)arguments, output);
    return BALE_OK;
}

static bale_status export_file(const cli_arguments *arguments, const char *path, const char *output)
{
    bale_file_info *info = NULL;
    if (arguments->grammar.entry)
        return bale_fail(BALE_EARGUMENT, "--entry is only for a Fractint collection");
    if (arguments->look_option && !bale_ends_with(output, ".png"))
        return bale_fail(BALE_EARGUMENT, "--%s is only for a picture, whose name ends with .png",
                         arguments->look_option);
    BALE_TRY(bale_file_read_info(path, &info));
    const bale_status status = info->kind == BALE_DATASET_FILE ? export_dataset(arguments, path, output)
                                                               : export_run(arguments, path, info, output);
    bale_file_free_info(info);
    return status;
}

bale_status cli_export(const cli_arguments *arguments, const char *path)
{
    const char *output = arguments->run.output;
    if (!output)
        return bale_fail(BALE_EARGUMENT, "export needs -o and a name, whose extension says what to write");
    BALE_TRY((bale_is_ifs_path(path) ? export_maps : export_file)(arguments, path, output));
    cli_report_output(arguments, output, NULL);
    return BALE_OK;
}
