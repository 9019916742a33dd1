/* What the program and the Python package both do to run a command. */
#include "cli/commands.h"

static bale_status agree_alone(bale_status status) { return status; }

static bale_status drive_alone(const bale_kind *kind, const void *model, const void *options, void *result)
{
    return bale_drive(NULL, kind, model, options, result);
}

void cli_open_console(bale_console *console, bale_options *options, FILE *out, FILE *log)
{
    *console = (bale_console){{out, .json = options->json}, log, options->quiet, .ranks = 1, drive_alone, agree_alone};
    options->export.warn = bale_show_warning;
    options->samples.wrote = bale_show_written;
    options->reading.list_entry = bale_show_warning;
    options->export.context = options->samples.context = options->reading.context = console;
}

bool cli_reads_file(const bale_options *options)
{
    return options->command & (BALE_COMMAND_INFO | BALE_COMMAND_VERIFY | BALE_COMMAND_EXPORT) ||
           (options->command == BALE_COMMAND_MEASURE && !options->kind);
}

bale_status cli_run_command(const bale_options *options, bale_console *console)
{
    if (cli_reads_file(options))
        return cli_file_command(options, console);
    return (options->command == BALE_COMMAND_MERGE ? cli_merge : cli_model_command)(options, console);
}
