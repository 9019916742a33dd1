/* The signals with which a scheduler or a person asks a run to stop. */
#ifndef BALE_CLI_SIGNALS_H
#define BALE_CLI_SIGNALS_H

#include <stdbool.h>

void cli_catch_signals(void);

/* A bale_job_options.should_stop. */
bool cli_was_signalled(void *unused);

#endif
