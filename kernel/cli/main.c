/* The process: its signals, its start among any other ranks, and its exit status. */
#include "cli/commands.h"

#include "base/host.h"
#include "base/interrupt.h"

#include <errno.h>
#include <malloc.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A launcher may pass on a signal that has come already, but a person who presses Ctrl-C again has waited. */
#define SECONDS_BEFORE_FORCED_EXIT 1.0

static _Atomic double first_signalled;
static _Atomic int first_signal;

static void handle_signal(int number)
{
    const double now = bale_now();
    if (first_signalled == 0) {
        first_signal = number;
        first_signalled = now;
    } else if (number == SIGINT && now - first_signalled > SECONDS_BEFORE_FORCED_EXIT) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

static bool was_signalled(void *unused)
{
    (void)unused;
    return first_signalled != 0;
}

/* Those with which a scheduler or a person asks bale to stop. A run then makes a checkpoint, and any other work is
 * interrupted, so that it removes its temporary files. */
static void catch_signals(void)
{
    static bale_interrupt interrupt;
    bale_interrupt_init(&interrupt, was_signalled, NULL, 0);
    bale_swap_interrupt(&interrupt);
    const struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGXCPU, &action, NULL);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &action, NULL);
}

/* Ends the process as the signal that was caught would have. */
static void raise_signal(void)
{
    signal(first_signal, SIG_DFL);
    raise(first_signal);
}

static char crash_message[BALE_MESSAGE_SIZE];

static void handle_crash(int number)
{
    if (write(STDERR_FILENO, crash_message, strlen(crash_message)) < 0)
        raise(number);
    _exit(EXIT_FAILURE);
}

/* HDF5 can crash on a damaged file, which should not end without a message. */
static void catch_crashes(const char *path)
{
    snprintf(crash_message, sizeof crash_message,
             "bale: a crash while reading: %s, or a file that goes with it, is probably damaged\n", path);
    const struct sigaction action = {.sa_handler = handle_crash, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}

enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_BAD_USAGE = 2, EXIT_RUN_AGAIN = 75 };

static bale_status dispatch(const bale_options *options, bale_console *console)
{
    if (options->help)
        cli_print_help(stdout, options->command);
    else if (options->version)
        printf("bale %s\n", bale_version());
    else if (options->completion)
        cli_print_completion(stdout);
    else
        BALE_TRY(options->command == BALE_COMMAND_ANGLES ? cli_angles(options) : cli_run_command(options, console));
    if (fflush(stdout) != 0 || ferror(stdout))
        return bale_fail(BALE_EFILE, "cannot write to standard output: %s", strerror(errno));
    return BALE_OK;
}

static bool can_resume(const bale_options *options)
{
    return (options->command & (BALE_COMMAND_RUN | BALE_COMMAND_DATASET)) && !options->no_output;
}

/* Ranks join even after bad usage, so that only one of them reports it. */
static bale_status start(const bale_options *options, bale_console *console, bale_status parsed)
{
    const bale_outcome outcome = bale_keep_outcome(parsed);
    if (options->input && (cli_reads_file(options) || options->command == BALE_COMMAND_MERGE))
        catch_crashes(options->input);
    if (can_resume(options) || options->png || (options->command & (BALE_COMMAND_MERGE | BALE_COMMAND_EXPORT)))
        catch_signals();
    if (!(options->command & (BALE_COMMAND_RUN | BALE_COMMAND_DATASET)) || cli_only_asks(options))
        return parsed;
    const bool is_alone =
        options->run.job.shard_count > 0 || cli_is_in_slurm_shell() || (parsed != BALE_OK && cli_launched_count() <= 1);
    BALE_TRY(is_alone ? BALE_OK : cli_join_ranks(console));
    return console->agree(bale_recall_outcome(&outcome));
}

int main(int argc, char **argv)
{
    if (argc <= 1) {
        cli_print_help(stderr, BALE_NO_COMMAND);
        return EXIT_BAD_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
    mallopt(M_MXFAST, 0);     /* the scraps of aligned blocks would never be joined, and a long run would creep up */

    bale_use_command_line_spelling();
    bale_options options;
    bale_status status = cli_parse(argc, argv, &options);
    bale_console console;
    cli_open_console(&console, &options, stdout, stderr);
    console.shows_progress = !options.quiet && isatty(STDERR_FILENO);
    console.should_stop = was_signalled;
    const bool understood = status == BALE_OK;
    status = start(&options, &console, status);
    if (status == BALE_OK)
        status = dispatch(&options, &console);
    bale_options_free(&options);
    if (status == BALE_STOPPED && !can_resume(&options))
        raise_signal();
    if (status != BALE_OK && (console.rank == 0 || status == BALE_EMPI)) {
        const char *command = cli_row_of(options.command)->name;
        fprintf(stderr, "%s%s\n", status == BALE_EMODEL ? "" : "bale: ", bale_message());
        if (!understood)
            fprintf(stderr, "Try 'bale %s%s--help'.\n", command ? command : "", command ? " " : "");
    }
    cli_leave_ranks(status);
    switch (status) {
    case BALE_OK: return EXIT_DONE;
    case BALE_EARGUMENT: return EXIT_BAD_USAGE;
    case BALE_STOPPED: return EXIT_RUN_AGAIN;
    default: return EXIT_FAILED;
    }
}
