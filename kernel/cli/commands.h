/* The commands. Each prints its own results, and leaves a failure's message to main. */
#ifndef BALE_CLI_COMMANDS_H
#define BALE_CLI_COMMANDS_H

#include "cli/arguments.h"

/* run, plan and expand. It settles the output and the callbacks, and calls one of the next two. */
bale_status cli_model_command(const cli_arguments *arguments);
bale_status cli_swarm_command(const cli_arguments *arguments, const bale_run_options *options);
bale_status cli_fractal_command(const cli_arguments *arguments, const bale_run_options *common);

/* Accepts NULL. */
void cli_warn_of_extension(const char *output);

bale_status cli_angles(const cli_arguments *arguments);
bale_status cli_info(const cli_arguments *arguments);
bale_status cli_export(const cli_arguments *arguments);

#endif
