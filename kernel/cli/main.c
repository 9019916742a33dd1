#include "base/status.h"
#include "cli/commands.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_USAGE = 2 };

static bale_status dispatch(const cli_arguments *arguments)
{
    if (arguments->help)
        cli_print_help(stdout, arguments->command);
    else if (arguments->version)
        printf("bale %s\n", bale_version());
    else if (arguments->command == COMMAND_INFO)
        BALE_TRY(cli_info(arguments));
    else if (arguments->command == COMMAND_EXPORT)
        BALE_TRY(cli_export(arguments));
    else if (arguments->command == COMMAND_ANGLES)
        BALE_TRY(cli_angles(arguments));
    else
        BALE_TRY(cli_model_command(arguments));
    if (fflush(stdout) != 0 || ferror(stdout))
        return bale_fail(BALE_EFILE, "cannot write to standard output: %s", strerror(errno));
    return BALE_OK;
}

int main(int argc, char **argv)
{
    if (argc <= 1) {
        cli_print_help(stderr, COMMAND_NONE);
        return EXIT_BAD_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */

    cli_arguments arguments;
    bale_status status = cli_parse(argc, argv, &arguments);
    const bool understood = status == BALE_OK;
    if (understood)
        status = dispatch(&arguments);
    cli_free(&arguments);
    if (status == BALE_OK)
        return EXIT_DONE;
    fprintf(stderr, "%s%s\n%s", status == BALE_EMODEL ? "" : "bale: ", bale_message(),
            understood ? "" : "Try 'bale --help'.\n");
    if (status == BALE_EFILE)
        _Exit(EXIT_FAILED); /* after a flush that failed, HDF5 would crash in its exit handler */
    return status == BALE_EARGUMENT ? EXIT_BAD_USAGE : EXIT_FAILED;
}
