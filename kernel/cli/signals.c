#include "cli/signals.h"

#include "base/host.h"
#include "base/interrupt.h"
#include "base/status.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A launcher may pass on a signal that has come already, but a person who presses Ctrl-C again has waited. */
#define SECONDS_OF_PATIENCE 1.0

static _Atomic double first_signalled;
static _Atomic int first_signal;

static void take_signal(int number)
{
    const double now = bale_now();
    if (first_signalled == 0) {
        first_signal = number;
        first_signalled = now;
    } else if (number == SIGINT && now - first_signalled > SECONDS_OF_PATIENCE) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

void cli_catch_signals(void)
{
    static bale_interrupt interrupt;
    bale_interrupt_init(&interrupt, cli_was_signalled, NULL, 0);
    bale_swap_interrupt(&interrupt);
    const struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
    sigaction(SIGXCPU, &action, NULL);
    struct sigaction hang_up;
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN) /* as it is under nohup */
        sigaction(SIGHUP, &action, NULL);
}

void cli_raise_signal(void)
{
    signal(first_signal, SIG_DFL);
    raise(first_signal);
}

bool cli_was_signalled(void *unused)
{
    (void)unused;
    return first_signalled != 0;
}

static char last_words[BALE_MESSAGE_SIZE];

static void take_crash(int number)
{
    if (write(STDERR_FILENO, last_words, strlen(last_words)) < 0)
        raise(number);
    _exit(EXIT_FAILURE);
}

void cli_explain_crashes(const char *path)
{
    snprintf(last_words, sizeof last_words,
             "bale: a crash while reading: %s, or a file that goes with it, is probably damaged\n", path);
    const struct sigaction action = {.sa_handler = take_crash, .sa_flags = (int)SA_RESETHAND};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    sigaction(SIGFPE, &action, NULL);
    sigaction(SIGABRT, &action, NULL);
}
