#include "cli/means.h"

#include "base/json.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

void cli_keep_means(cli_means *means, const bale_statistic *statistics, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (statistics[i].kind == BALE_MEAN)
            means->means[means->count++] = statistics[i];
}

static void print_parts(FILE *out, const double *parts, int width, int digits)
{
    fputs(width > 1 ? "(" : "", out);
    for (int k = 0; k < width; k++)
        fprintf(out, "%s%.*g", k ? ", " : "", digits, parts[k]);
    fputs(width > 1 ? ")" : "", out);
}

void cli_print_means(FILE *out, const cli_means *means)
{
    size_t longest = 0;
    for (size_t i = 0; i < means->count; i++)
        longest = BALE_MAX(longest, strlen(means->means[i].name));
    for (const bale_statistic *mean = means->means; mean < means->means + means->count; mean++) {
        fprintf(out, "%-*s = ", (int)longest, mean->name);
        print_parts(out, mean->mean, mean->width, 7);
        if (mean->n > 1) {
            fputs(" +/- ", out);
            print_parts(out, mean->standard_error, mean->width, 2);
        }
        fprintf(out, "  (n = %" PRIu64 ")\n", mean->n);
    }
}

static void report_parts(const double *parts, int width)
{
    fputs(width > 1 ? "[" : "", stdout);
    for (int k = 0; k < width; k++) {
        fputs(k ? ", " : "", stdout);
        bale_json_number(stdout, parts[k]);
    }
    fputs(width > 1 ? "]" : "", stdout);
}

void cli_report_means(cli_report *report, const char *key, const cli_means *means)
{
    cli_report_key(report, key);
    putchar('{');
    for (const bale_statistic *mean = means->means; mean < means->means + means->count; mean++) {
        printf("%s\"%s\": {\"mean\": ", mean > means->means ? ", " : "", mean->name);
        report_parts(mean->mean, mean->width);
        fputs(", \"stderr\": ", stdout);
        report_parts(mean->standard_error, mean->width);
        printf(", \"n\": %" PRIu64 ", \"not_finite\": %" PRIu64 "}", mean->n, mean->not_finite);
    }
    putchar('}');
}
