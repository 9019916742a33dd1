#include "cli/signals.h"

#include "base/host.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* A launcher may pass on a signal that has come already, but a person who presses Ctrl-C again has waited. */
#define SECONDS_OF_PATIENCE 1.0

static _Atomic double first_signalled;

static void take_signal(int number)
{
    const double now = bale_now();
    if (first_signalled == 0) {
        first_signalled = now;
    } else if (number == SIGINT && now - first_signalled > SECONDS_OF_PATIENCE) {
        signal(SIGINT, SIG_DFL);
        raise(SIGINT);
    }
}

void cli_catch_signals(void)
{
    const struct sigaction action = {.sa_handler = take_signal, .sa_flags = SA_RESTART};
    sigaction(SIGTERM, &action, NULL);
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGUSR1, &action, NULL);
}

bool cli_was_signalled(void *unused)
{
    (void)unused;
    return first_signalled != 0;
}
