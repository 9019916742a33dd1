#include "cli/commands.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/report.h"

#include <bale/file.h>
#include <string.h>

bale_status cli_info(const cli_arguments *arguments)
{
    bale_file_info *info = NULL;
    BALE_TRY(bale_file_read_info(arguments->input, &info));
    const char *fields[BALE_MAX_FIELDS];
    size_t field_count = 0;
    for (char *rest = info->fields; rest && field_count < BALE_MAX_FIELDS;)
        fields[field_count++] = strsep(&rest, ",");

    cli_report report = {.json = arguments->json};
    cli_report_text(&report, "file", arguments->input);
    cli_report_flag(&report, "complete", info->frames == info->planned_frames);
    cli_report_count(&report, "frames", (uint64_t)info->frames);
    cli_report_count(&report, "planned_frames", (uint64_t)info->planned_frames);
    cli_report_count(&report, "turtles", (uint64_t)info->turtles);
    cli_report_count(&report, "kept", (uint64_t)info->kept);
    cli_report_count(&report, "first_id", info->first_id);
    cli_report_count(&report, "parts", (uint64_t)info->parts);
    cli_report_names(&report, "fields", fields, field_count);
    cli_report_count(&report, "steps", (uint64_t)info->steps);
    cli_report_count(&report, "every", (uint64_t)info->every);
    cli_report_number(&report, "timestep", info->timestep);
    cli_report_count(&report, "seed", info->seed);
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

bale_status cli_export(const cli_arguments *arguments)
{
    const char *output = arguments->run.output;
    if (!output || !bale_ends_with(output, ".hdf"))
        return bale_fail(BALE_EARGUMENT, "export needs -o and a name that ends with .hdf, for a ParaView 5.11 view");
    BALE_TRY(bale_file_export_view(arguments->input, output, arguments->run.force));
    if (!arguments->quiet)
        fprintf(stderr, "wrote %s.series (every frame) and %s (the last); they need %s\n", output, output,
                arguments->input);
    if (arguments->json) {
        cli_report report = {.json = true};
        cli_report_text(&report, "version", bale_version());
        cli_report_text(&report, "output", output);
        cli_report_end(&report);
    }
    return BALE_OK;
}
