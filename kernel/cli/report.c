#include "cli/report.h"

#include "base/host.h"
#include "base/json.h"
#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { KEY_WIDTH = 17 };

void cli_report_key(cli_report *report, const char *key)
{
    if (report->json)
        printf("%s\"%s\": ", report->started ? ", " : "{", key);
    else
        printf("%s%-*s", report->started ? "\n" : "", KEY_WIDTH, key);
    report->started = true;
}

static void print_text(const cli_report *report, const char *text)
{
    if (report->json) {
        bale_json_string(stdout, text);
        return;
    }
    for (; *text; text++) {
        if (*text != '\n')
            putchar((unsigned char)*text < ' ' && *text != '\t' ? '?' : *text);
        else if (text[1])
            printf("\n%*s", KEY_WIDTH, "");
    }
}

static void print_number(const cli_report *report, double number)
{
    if (report->json || isfinite(number))
        bale_json_number(stdout, number);
    else
        printf("%g", number);
}

static void print_either(const cli_report *report, const char *in_json, const char *for_people)
{
    fputs(report->json ? in_json : for_people, stdout);
}

void cli_report_text(cli_report *report, const char *key, const char *text)
{
    cli_report_key(report, key);
    print_text(report, text);
}

void cli_report_count(cli_report *report, const char *key, uint64_t count)
{
    cli_report_key(report, key);
    printf("%" PRIu64, count);
}

void cli_report_number(cli_report *report, const char *key, double number)
{
    cli_report_key(report, key);
    print_number(report, number);
}

void cli_report_bytes(cli_report *report, const char *key, double bytes)
{
    cli_report_key(report, key);
    if (report->json)
        printf("%.0f", bytes);
    else
        fputs(bale_bytes_text(bytes).text, stdout);
}

void cli_report_flag(cli_report *report, const char *key, bool flag)
{
    cli_report_key(report, key);
    print_either(report, flag ? "true" : "false", flag ? "yes" : "no");
}

void cli_report_names(cli_report *report, const char *key, const char *const *names, size_t count)
{
    cli_report_key(report, key);
    print_either(report, "[", "");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        print_text(report, names[i]);
    }
    print_either(report, "]", "");
}

void cli_report_parameters(cli_report *report, const char *key, const bale_parameter *parameters, size_t count)
{
    cli_report_key(report, key);
    print_either(report, "{", count ? "" : "none");
    for (size_t i = 0; i < count; i++) {
        const bool vector = parameters[i].width > 1;
        print_either(report, i ? ", " : "", i ? " " : "");
        print_text(report, parameters[i].name);
        print_either(report, vector ? ": [" : ": ", "=");
        for (int k = 0; k < parameters[i].width; k++) {
            fputs(k ? "," : "", stdout);
            print_number(report, parameters[i].value[k]);
        }
        print_either(report, vector ? "]" : "", "");
    }
    print_either(report, "}", "");
}

void cli_report_numbers(cli_report *report, const char *key, const double *numbers, size_t count)
{
    cli_report_key(report, key);
    print_either(report, "[", "");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", stdout);
        print_number(report, numbers[i]);
    }
    print_either(report, "]", "");
}

void cli_report_machine(cli_report *report, bale_backend backend, bale_precision precision, int threads, double seconds)
{
    char processor[64];
    bale_processor_name(processor);
    cli_report_text(report, "version", bale_version());
    cli_report_text(report, "cpu", processor);
    cli_report_text(report, "backend", bale_backend_name(backend));
    cli_report_text(report, "precision", bale_precision_name(precision));
    cli_report_count(report, "threads", (uint64_t)threads);
    if (report->json)
        cli_report_number(report, "seconds", seconds);
}

void cli_report_room(cli_report *report, double file_size, double disk_free, double memory, double memory_free)
{
    cli_report_bytes(report, "file_size", file_size);
    cli_report_bytes(report, "disk_free", disk_free);
    cli_report_bytes(report, "memory", memory);
    cli_report_bytes(report, "memory_free", memory_free);
    cli_report_flag(report, "fits", memory <= memory_free && file_size <= disk_free);
}

void cli_report_end(const cli_report *report) { print_either(report, "}\n", "\n"); }
