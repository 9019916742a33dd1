#include "cli/png_option.h"

#include "base/paths.h"
#include "cli/ranks.h"

bale_status cli_check_png(const cli_arguments *arguments, const char *output)
{
    const bale_export_options *options = &arguments->export;
    if (arguments->command != COMMAND_RUN)
        return BALE_OK;
    if (!arguments->png && (arguments->look_option || options->has_frame || options->trails))
        return bale_fail(BALE_EARGUMENT, "--%s needs --png",
                         arguments->look_option ? arguments->look_option : "frame or --trails");
    if (!arguments->png)
        return BALE_OK;
    if (!bale_ends_with(arguments->png, ".png") || (output && strcmp(output, arguments->png) == 0))
        return bale_fail(BALE_EARGUMENT, "--png takes a name of its own that ends with .png, not '%s'", arguments->png);
    if (arguments->run.no_frames)
        return bale_fail(BALE_EARGUMENT, "--png has nothing to draw with --no-frames");
    if (!output && (options->trails || arguments->run.job.shard_count || cli_rank_count() > 1))
        return bale_fail(
            BALE_EARGUMENT,
            "with --trails, --shard or several ranks, --png draws from the file, so it takes no --no-output");
    return bale_check_target(arguments->png, arguments->input, options->force || arguments->run.job.resume);
}

bale_status cli_finish_png(const cli_arguments *arguments, const char *output)
{
    if (!arguments->png || !cli_is_first_rank())
        return BALE_OK;
    bale_export_options options = arguments->export;
    options.force |= arguments->run.job.resume;
    const bale_status status = output ? bale_file_export_png(output, arguments->png, &options) : BALE_OK;
    if (status != BALE_OK)
        return bale_fail(status, "%s\nthe run is whole, and bale export %s can draw it", bale_message(), output);
    if (!arguments->quiet)
        fprintf(stderr, "wrote %s\n", arguments->png);
    return BALE_OK;
}
