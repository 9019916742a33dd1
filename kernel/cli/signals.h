/* Signals. */
#ifndef BALE_CLI_SIGNALS_H
#define BALE_CLI_SIGNALS_H

#include <stdbool.h>

/* Those with which a scheduler or a person asks bale to stop. A run then makes a checkpoint, and any other work is
 * interrupted, so that it removes its temporary files. */
void cli_catch_signals(void);

/* Ends the process as the signal that was caught would have. */
void cli_raise_signal(void);

/* A bale_job_options.should_stop. */
bool cli_was_signalled(void *unused);

/* For commands that read files. HDF5 can crash on a damaged one, which should not end without a word. */
void cli_explain_crashes(const char *path);

#endif
