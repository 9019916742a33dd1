/* The command line, and the commands. Each writes its results to the console, and leaves any failure to main. */
#ifndef BALE_CLI_COMMANDS_H
#define BALE_CLI_COMMANDS_H

#include "run/kind.h"

typedef struct {
    bale_command command;
    const char *name, *operands, *help;
} cli_command_row;

/* Up to one with no name. */
extern const cli_command_row cli_commands[];

/* For one command, or for all. */
void cli_print_help(FILE *out, bale_command command);

/* Keeps pointers into argv. Free the options even if this fails. */
bale_status cli_parse(int argc, char **argv, bale_options *options);

/* run, plan, expand and dataset. */
bale_status cli_model_command(const bale_options *given, bale_console *console);

/* info, verify and export. A folder stands for its dataset.h5. */
bale_status cli_file_command(const bale_options *options, bale_console *console);

bale_status cli_merge(const bale_options *options, bale_console *console);
bale_status cli_angles(const bale_options *options);

#endif
