/* What a command tells its user: a report of its results, and beside that warnings, progress and a summary. The library
 * opens no stream of its own, and writes only to those that the console has. */
#ifndef BALE_RUN_CONSOLE_H
#define BALE_RUN_CONSOLE_H

#include "run/driver.h"

#include <bale/bale.h>
#include <stdio.h>

/* One JSON object, or the same entries as lines for people. */
typedef struct {
    FILE *out;
    bool json;
    bool started;
} bale_report;

/* Starts an entry, whose value the caller prints. */
void bale_report_key(bale_report *report, const char *key);

void bale_report_text(bale_report *report, const char *key, const char *text);
void bale_report_count(bale_report *report, const char *key, uint64_t count);
void bale_report_number(bale_report *report, const char *key, double number);
void bale_report_bytes(bale_report *report, const char *key, double bytes);
void bale_report_flag(bale_report *report, const char *key, bool flag);
void bale_report_parameters(bale_report *report, const char *key, const bale_parameter *parameters, size_t count);
void bale_report_numbers(bale_report *report, const char *key, const double *numbers, size_t count);

void bale_report_room(bale_report *report, double file_size, double disk_free, double memory, double memory_free);

void bale_report_end(const bale_report *report);

/* Of names that are joined by commas. People are not shown an empty list. */
void bale_report_list(bale_report *report, const char *key, const char *list);

typedef struct {
    /* Set by the owner. */
    bale_report report;
    FILE *log;
    bool quiet, shows_progress;
    int rank, ranks; /* only rank 0 writes */
    bale_status (*drive)(const bale_kind *kind, const void *model, const void *options, void *result);
    bale_status (*agree)(bale_status status); /* as bale_mpi_agree */
    bool (*should_stop)(void *console);
    /* In place of the log and the bar, or NULL. */
    void (*warn)(void *owner, const char *warning);
    void (*progress)(void *owner, double done, double planned);
    void *owner;

    /* The progress bar. It times a new stage whenever the count falls, and from where a run is resumed. */
    const char *unit;
    double started, last_drawn, done, done_before, stage_started;
    bool bar_is_visible;
} bale_console;

/* A line of the summary. */
void bale_log(const bale_console *console, const char *format, ...) BALE_PRINTF(2);

/* Callbacks, whose context is the console. */
void bale_show_warning(void *console, const char *warning);
void bale_show_written(void *console, const char *path);
void bale_show_progress(void *console, double done, double planned);

/* Accepts NULL. */
void bale_warn_of_extension(bale_console *console, const char *output);

/* Where the work was done. */
typedef struct {
    bale_backend backend;
    bale_precision precision;
    int threads;
} bale_run_setup;
#define bale_run_setup_of(plan) ((bale_run_setup){(plan)->backend, (plan)->precision, (plan)->threads})

/* Erases the bar, and returns whether this rank is to report on a run that has ended so. */
bool bale_end_progress(bale_console *console, bale_status status);

/* Tells how much was done and how fast, and returns true; or that there was nothing to resume. */
bool bale_log_speed(const bale_console *console, bale_run_setup setup, bool is_native, double done,
                    const char *finished_output);

/* The entries that every run and plan starts with. */
void bale_report_start(bale_console *console, bale_run_setup setup, const bale_job_options *job);

void bale_report_measurement(bale_console *console, const bale_measurement *measurement);

/* Of a picture, or its frames. */
void bale_show_pictures(const bale_console *console, const char *path, bool are_frames);

/* Ends the JSON, with any digest; or else prints a digest that was asked for. */
void bale_end_run(bale_console *console, const bale_run_options *options, uint64_t digest);

#endif
