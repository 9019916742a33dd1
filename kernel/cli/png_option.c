#include "cli/png_option.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/ranks.h"
#include "export/checks.h"

#include <unistd.h>

/* A job may always have --resume, and so be run again once it has finished. */
static bool is_redrawn(const cli_arguments *arguments, const char *output)
{
    return arguments->run.job.resume && output && access(output, F_OK) == 0;
}

bale_status cli_check_png(const cli_arguments *arguments, const char *output)
{
    const bale_export_options *options = &arguments->export;
    if (arguments->command != COMMAND_RUN)
        return BALE_OK;
    static const char *const of_exports[] = {".png", ".ply"};
    for (size_t i = 0; i < BALE_COUNT_OF(of_exports) && output; i++)
        if (bale_ends_with(output, of_exports[i]))
            return bale_fail(BALE_EARGUMENT,
                             "a run writes HDF5 to -o; --png draws a picture, and bale export makes %s of that file",
                             of_exports[i]);
    if (!arguments->png && (arguments->look_option || options->has_frame || options->trails))
        return bale_fail(BALE_EARGUMENT, "--%s needs --png",
                         arguments->look_option ? arguments->look_option : "frame or --trails");
    if (!arguments->png)
        return BALE_OK;
    if (!bale_ends_with(arguments->png, ".png"))
        return bale_fail(BALE_EARGUMENT, "the name after --png must end with .png");
    if (arguments->run.no_frames)
        return bale_fail(BALE_EARGUMENT, "--png has nothing to draw with --no-frames");
    if (!output && (options->trails || arguments->run.job.shard_count || cli_rank_count() > 1))
        return bale_fail(
            BALE_EARGUMENT,
            "with --trails, --shard or several ranks, --png draws from the file, so it takes no --no-output");
    BALE_TRY(bale_check_export(options));
    BALE_TRY(arguments->kind == KIND_SWARM ? BALE_OK
                                           : bale_check_fractal_color(options->color, arguments->kind == KIND_IFS));
    BALE_TRY(bale_free_disk(arguments->png, &(double){0}));
    return is_redrawn(arguments, output) ? BALE_OK
                                         : bale_check_target(arguments->png, arguments->input, options->force);
}

bale_status cli_check_swarm_png(const cli_arguments *arguments, const bale_model *model, bale_run_options options)
{
    if (!arguments->png || options.init) /* whose table may be slow to read, or a pipe */
        return BALE_OK;
    bale_plan plan;
    options.warn = NULL;
    BALE_TRY(bale_run_plan(model, &options, &plan));
    return bale_check_swarm_picture(&plan, &arguments->export);
}

bale_status cli_finish_png(const cli_arguments *arguments, const char *output)
{
    if (!arguments->png || !cli_is_first_rank())
        return BALE_OK;
    bale_export_options options = arguments->export;
    options.force |= arguments->run.job.resume; /* the check has seen to that */
    const bale_status status = output ? bale_file_export_png(output, arguments->png, &options) : BALE_OK;
    if (status == BALE_STOPPED)
        return bale_fail(BALE_STOPPED, "the run is whole, and the same command with --resume draws its picture");
    if (status != BALE_OK)
        return bale_fail(status, "%s\nthere is no picture, but %s is whole", bale_message(), output);
    if (!arguments->quiet)
        fprintf(stderr, "wrote %s\n", arguments->png);
    return BALE_OK;
}
