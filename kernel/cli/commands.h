/* The commands. Each prints its own results, and leaves a failure's message to main. */
#ifndef BALE_CLI_COMMANDS_H
#define BALE_CLI_COMMANDS_H

#include "cli/arguments.h"

/* run and plan. */
bale_status cli_model_command(const cli_arguments *arguments);

bale_status cli_angles(const cli_arguments *arguments);
bale_status cli_info(const cli_arguments *arguments);
bale_status cli_export(const cli_arguments *arguments);

#endif
