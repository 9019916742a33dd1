/* What the commands on models do for every kind alike. */
#include "cli/commands.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/paths.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* data/walk.turtle gives walk.vtkhdf, in the current folder, or walk.3-of-8.vtkhdf. An entry of a collection gives its
 * own name. A dataset gives the folder walk.dataset. */
static char *default_output(const bale_options *options)
{
    const char *entry = options->reading.entry;
    const bale_job_options *job = &options->run.job;
    const bool by_entry = entry && *entry && !strchr(entry, '/');
    const char *name = by_entry ? entry : bale_name_of(options->input ? options->input : "search");
    const char *dot = by_entry ? NULL : strrchr(name, '.');
    const int length = (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name));
    if (options->command == BALE_COMMAND_DATASET)
        return bale_format("%.*s.dataset", length, name);
    return job->shard_count
               ? bale_format("%.*s.%" PRId64 "-of-%" PRId64 ".vtkhdf", length, name, job->shard, job->shard_count)
               : bale_format("%.*s.vtkhdf", length, name);
}

/* A batch script may always give --resume, and so be run again once it has finished. */
static bool is_redrawn(const bale_options *options, const char *output)
{
    return options->run.job.resume && output && access(output, F_OK) == 0;
}

/* Before the run, so that a long one does not end in a mistake that could have been seen. */
static bale_status check_png(const bale_options *options, const char *output, int ranks)
{
    const bale_export_options *picture = &options->export;
    if (picture->has_window && options->kind != BALE_OF_GRAMMAR && options->command != BALE_COMMAND_MEASURE &&
        !options->png && !options->density)
        return bale_fail(BALE_EARGUMENT,
                         "--window selects from an L-system; for other models it needs --png, or --density");
    if (options->command != BALE_COMMAND_RUN)
        return BALE_OK;
    if (options->kind == BALE_OF_GRAMMAR && !options->growth && (picture->has_frame || picture->all_frames))
        return bale_fail(BALE_EARGUMENT, "an L-system has frames only with --growth");
    static const char *const of_exports[] = {".png", ".svg", ".ply", ".glb", ".obj", ".swc", ".csv"};
    for (size_t i = 0; i < BALE_COUNT_OF(of_exports) && output; i++)
        if (bale_ends_with(output, of_exports[i]))
            return bale_fail(BALE_EARGUMENT,
                             "a run writes HDF5 to -o; --png draws a picture, and bale export makes %s of that file",
                             of_exports[i]);
    if (!options->png && (bale_picture_option(options) || picture->has_frame || picture->trails))
        return bale_fail(BALE_EARGUMENT, "--%s needs --png",
                         bale_picture_option(options) ? bale_picture_option(options) : "frame or --trails");
    if (!options->png)
        return picture->walls ? bale_fail(BALE_EARGUMENT, "--walls needs --png; a run's file always has them")
                              : BALE_OK;
    if (!bale_ends_with(options->png, ".png"))
        return bale_fail(
            BALE_EARGUMENT,
            "the name after --png must end with .png; bale export makes the other formats from a run's file");
    if (options->run.no_frames)
        return bale_fail(BALE_EARGUMENT, "--png has nothing to draw with --no-frames");
    if (!output && (picture->trails || picture->all_frames || options->growth || options->density ||
                    options->run.job.shard_count || ranks > 1))
        return bale_fail(BALE_EARGUMENT, "with --trails, --all-frames, --growth, --density, --shard or several ranks, "
                                         "--png draws from the file, so it takes no --no-output");
    BALE_TRY(bale_check_export(picture));
    BALE_TRY(bale_free_disk(options->png, &(double){0}));
    if (is_redrawn(options, output))
        return BALE_OK;
    char *first = picture->all_frames
                      ? bale_format("%.*s.0000.png", (int)(strlen(options->png) - strlen(".png")), options->png)
                      : strdup(options->png);
    const bale_status status = first ? bale_check_target(first, options->input, picture->force) : bale_out_of_memory();
    free(first);
    return status;
}

/* With an output, the picture is made from that, so it serves ranks and resumed runs too. */
static bale_status finish_png(const bale_options *options, const char *output, bale_console *console)
{
    if (!options->png || console->rank > 0)
        return BALE_OK;
    bale_export_options picture = options->export;
    picture.detail = 0; /* which the file has already */
    const bale_status status = output ? bale_file_export_png(output, options->png, &picture) : BALE_OK;
    if (status == BALE_STOPPED)
        return bale_fail(BALE_STOPPED, "the run is whole, and the same command with --resume draws its picture");
    if (status != BALE_OK)
        return bale_fail(status, "%s\nthere is no picture, but %s is whole", bale_message(), output);
    bale_show_pictures(console, options->png, picture.all_frames);
    return BALE_OK;
}

static void pass_on_progress(void *context, double done, double planned)
{
    const bale_console *console = context;
    console->progress(console->owner, done, planned);
}

bale_status cli_model_command(const bale_options *given, bale_console *console)
{
    const bale_kind *const *kind = bale_kinds;
    while ((*kind)->model != (given->command == BALE_COMMAND_DATASET ? 0 : given->kind))
        kind++;
    console->unit = (*kind)->unit;
    console->started = console->last_drawn = bale_now();
    console->done = INFINITY;
    bale_options options = *given;
    bale_run_options *run = &options.run;
    options.no_output |= options.command == BALE_COMMAND_MEASURE;
    run->context = console;
    run->warn = bale_show_warning;
    run->progress = console->progress                               ? pass_on_progress
                    : console->shows_progress && console->rank == 0 ? bale_show_progress
                                                                    : NULL;
    run->job.should_stop = bale_current_interrupt() ? console->should_stop : NULL;
    char *output = default_output(&options);
    run->output = run->output ? run->output : output;
    run->output = options.no_output ? NULL : run->output;
    bale_status status =
        console->agree(output ? check_png(&options, run->output, console->ranks) : bale_out_of_memory());
    options.export.force |= is_redrawn(&options, run->output);
    if (status == BALE_OK)
        status = (*kind)->command(&options, console);
    if (status == BALE_OK)
        status = finish_png(&options, run->output, console);
    free(output);
    return status;
}
