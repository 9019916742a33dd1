/* bale run --density. */
#include "kinds/lsystem/kind.h"

#include <inttypes.h>

bale_status bale_density_command(const bale_grammar *grammar, const bale_ifs *ifs, const bale_options *options,
                                 bale_console *console)
{
    const bale_run_options *common = &options->run;
    if (common->field_count || common->parts || options->growth)
        return bale_fail(BALE_EARGUMENT, "--density stores one volume, so it takes no --fields, --parts or --growth");
    bale_density_options own = {grammar,
                                ifs,
                                bale_fractal_options_of(options),
                                options->points ? options->points : BALE_FROM_MODEL,
                                options->density,
                                common->output,
                                common->force,
                                common->digest,
                                common->context,
                                common->warn,
                                common->progress,
                                common->job};
    bale_take_selection(&own.fractal, options);
    bale_density_result result;
    const bale_status status = console->drive(&bale_density_kind, NULL, &own, &result);
    if (!bale_end_progress(console, status))
        return status;
    const int64_t *voxels = result.voxels;
    if (bale_log_speed(console, bale_run_setup_of(&result), false, result.done,
                       result.was_finished ? own.output : NULL) &&
        own.output)
        bale_log(console, "wrote %s: %" PRId64 " x %" PRId64 " x %" PRId64 " voxels, %s", own.output, voxels[0],
                 voxels[1], voxels[2], bale_bytes_text(result.file_size).text);
    bale_warn_of_extension(console, own.output);
    if (console->report.json) {
        bale_report_start(console, bale_run_setup_of(&result), &own.job);
        bale_report_number(&console->report, grammar ? "segments" : "points", round(result.done));
        bale_report_numbers(&console->report, "voxels",
                            (double[]){(double)voxels[0], (double)voxels[1], (double)voxels[2]}, 3);
        bale_report_number(&console->report, "voxel_size", result.voxel_size);
        if (own.output)
            bale_report_text(&console->report, "output", own.output);
    }
    bale_end_run(console, common, result.digest);
    return BALE_OK;
}
