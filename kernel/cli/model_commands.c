/* What the commands on models do for swarms and fractals alike. */
#include "cli/commands.h"

#include "base/memory.h"
#include "base/paths.h"
#include "cli/progress.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void print_warning(void *progress, const char *warning)
{
    cli_progress_erase(progress);
    fprintf(stderr, "%s\n", warning);
}

void cli_warn_of_extension(const char *output)
{
    if (output && !bale_ends_with(output, ".vtkhdf") && !bale_ends_with(output, ".hdf"))
        fprintf(stderr, "%s: warning: this is an HDF5 file, which ParaView opens only if its name ends with .vtkhdf\n",
                output);
}

/* data/walk.turtle gives walk.vtkhdf, in the current folder. An entry of a collection gives its own name. */
static char *default_output(const cli_arguments *arguments)
{
    const char *entry = arguments->grammar.entry;
    if (entry && *entry && !strchr(entry, '/'))
        return bale_format("%s.vtkhdf", entry);
    const char *name = bale_name_of(arguments->input);
    const char *dot = strrchr(name, '.');
    return bale_format("%.*s.vtkhdf", (int)(dot && dot != name ? (size_t)(dot - name) : strlen(name)), name);
}

bale_status cli_model_command(const cli_arguments *arguments)
{
    cli_progress progress = cli_progress_start(arguments->is_fractal ? "segments" : "turtle-steps");
    bale_run_options options = arguments->run;
    options.context = &progress;
    options.warn = print_warning;
    options.progress = !arguments->quiet && isatty(STDERR_FILENO) ? cli_progress_update : NULL;
    char *output = default_output(arguments);
    if (!output)
        return bale_out_of_memory();
    if (arguments->no_output)
        options.output = NULL;
    else if (!options.output)
        options.output = output;
    const bale_status status = (arguments->is_fractal ? cli_fractal_command : cli_swarm_command)(arguments, &options);
    free(output);
    return status;
}
