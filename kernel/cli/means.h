/* A run's final means. */
#ifndef BALE_CLI_MEANS_H
#define BALE_CLI_MEANS_H

#include "cli/report.h"
#include "model/syntax.h"

#include <bale/statistics.h>
#include <stdio.h>

/* Of each statistic, only what it does not point to is valid, and its name. */
typedef struct {
    bale_statistic means[BALE_MAX_STATISTICS];
    size_t count;
} cli_means;

void cli_keep_means(cli_means *means, const bale_statistic *statistics, size_t count);
void cli_print_means(FILE *out, const cli_means *means);
void cli_report_means(cli_report *report, const char *key, const cli_means *means);

#endif
