#include "base/status.h"
#include "cli/commands.h"
#include "cli/ranks.h"
#include "cli/signals.h"

#include <errno.h>
#include <signal.h>
#include <string.h>

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_USAGE = 2, EXIT_RUN_AGAIN = 75 };

static bale_status dispatch(const cli_arguments *arguments)
{
    if (arguments->help)
        cli_print_help(stdout, arguments->command);
    else if (arguments->version)
        printf("bale %s\n", bale_version());
    else if (arguments->command & (COMMAND_INFO | COMMAND_VERIFY | COMMAND_EXPORT))
        BALE_TRY(cli_file_command(arguments));
    else if (arguments->command == COMMAND_MERGE)
        BALE_TRY(cli_merge(arguments));
    else if (arguments->command == COMMAND_ANGLES)
        BALE_TRY(cli_angles(arguments));
    else
        BALE_TRY(cli_model_command(arguments));
    if (fflush(stdout) != 0 || ferror(stdout))
        return bale_fail(BALE_EFILE, "cannot write to standard output: %s", strerror(errno));
    return BALE_OK;
}

static bool can_resume(const cli_arguments *arguments)
{
    return (arguments->command & (COMMAND_RUN | COMMAND_DATASET)) && !arguments->no_output;
}

/* Ranks join even after bad usage, so that only one of them reports it. */
static bale_status start(const cli_arguments *arguments, bale_status parsed)
{
    const bale_outcome outcome = bale_keep_outcome(parsed);
    if (arguments->input && (arguments->command & (COMMAND_INFO | COMMAND_VERIFY | COMMAND_MERGE | COMMAND_EXPORT)))
        cli_explain_crashes(arguments->input);
    if (can_resume(arguments) || arguments->png || (arguments->command & (COMMAND_MERGE | COMMAND_EXPORT)))
        cli_catch_signals();
    if (!(arguments->command & (COMMAND_RUN | COMMAND_DATASET)) || arguments->help || arguments->version)
        return parsed;
    const bool is_alone = arguments->run.job.shard_count > 0 || cli_is_in_slurm_shell() ||
                          (parsed != BALE_OK && cli_launched_count() <= 1);
    BALE_TRY(is_alone ? BALE_OK : cli_join_ranks());
    return cli_agree(bale_recall_outcome(&outcome));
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
    arguments.export.warn = cli_print_warning;
    const bool understood = status == BALE_OK;
    status = start(&arguments, status);
    if (status == BALE_OK)
        status = dispatch(&arguments);
    cli_free(&arguments);
    if (status == BALE_STOPPED && !can_resume(&arguments))
        cli_raise_signal();
    if (status != BALE_OK && (cli_is_first_rank() || status == BALE_EMPI))
        fprintf(stderr, "%s%s\n%s", status == BALE_EMODEL ? "" : "bale: ", bale_message(),
                understood ? "" : "Try 'bale --help'.\n");
    cli_leave_ranks(status);
    switch (status) {
    case BALE_OK: return EXIT_DONE;
    case BALE_EARGUMENT: return EXIT_BAD_USAGE;
    case BALE_STOPPED: return EXIT_RUN_AGAIN;
    default: return EXIT_FAILED;
    }
}
