/* Signals. */
#ifndef BALE_CLI_SIGNALS_H
#define BALE_CLI_SIGNALS_H

#include <stdbool.h>

/* Those with which a scheduler or a person asks a run to stop. */
void cli_catch_signals(void);
void cli_release_signals(void);

/* A bale_job_options.should_stop. */
bool cli_was_signalled(void *unused);

/* For commands that read files. HDF5 can crash on a damaged one, which should not end without a word. */
void cli_explain_crashes(const char *path);

#endif
