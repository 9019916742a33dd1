/* The progress bar, on standard error. */
#ifndef BALE_CLI_PROGRESS_H
#define BALE_CLI_PROGRESS_H

#include <bale/backend.h>

#include <stdbool.h>

typedef struct {
    double started, last_drawn;
    double done, done_before, stage_started; /* a stage starts where a run is resumed, or the count falls */
    bool visible;
    const char *unit;
} cli_progress;

cli_progress cli_progress_start(const char *unit);

/* A bale_run_options.progress, whose context is a cli_progress. */
void cli_progress_update(void *context, double done, double planned);
void cli_progress_erase(cli_progress *progress);

/* The line that says how much was done, and how fast. */
void cli_progress_sum_up(const cli_progress *progress, double done, bale_backend backend, bale_precision precision,
                         int threads);

/* In its place, if there was nothing to resume. */
void cli_tell_finished(const char *output);

#endif
