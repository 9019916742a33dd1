/* What a command prints on standard output: one JSON object, or the same entries as lines for people. */
#ifndef BALE_CLI_REPORT_H
#define BALE_CLI_REPORT_H

#include <bale/swarm.h>

typedef struct {
    bool json;
    bool started;
} cli_report;

/* Starts an entry, whose value the caller prints. */
void cli_report_key(cli_report *report, const char *key);

void cli_report_text(cli_report *report, const char *key, const char *text);
void cli_report_count(cli_report *report, const char *key, uint64_t count);
void cli_report_number(cli_report *report, const char *key, double number);
void cli_report_bytes(cli_report *report, const char *key, double bytes);
void cli_report_flag(cli_report *report, const char *key, bool flag);
void cli_report_names(cli_report *report, const char *key, const char *const *names, size_t count);
void cli_report_parameters(cli_report *report, const char *key, const bale_parameter *parameters, size_t count);
void cli_report_numbers(cli_report *report, const char *key, const double *numbers, size_t count);

/* The entries that every run and plan starts with, and those that a plan ends with. */
void cli_report_machine(cli_report *report, bale_backend backend, bale_precision precision, int threads,
                        double seconds);
void cli_report_room(cli_report *report, double file_size, double disk_free, double memory, double memory_free);

void cli_report_end(const cli_report *report);

#endif
