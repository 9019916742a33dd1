#include "run/console.h"

#include "base/json.h"
#include "base/text.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { KEY_WIDTH = 17 };

void bale_report_key(bale_report *report, const char *key)
{
    if (report->json)
        fprintf(report->out, "%s\"%s\": ", report->started ? ", " : "{", key);
    else
        fprintf(report->out, "%s%-*s", report->started ? "\n" : "", KEY_WIDTH, key);
    report->started = true;
}

static void print_text(const bale_report *report, const char *text)
{
    if (report->json) {
        bale_json_string(report->out, text);
        return;
    }
    for (; *text; text++) {
        if (*text != '\n')
            fputc((unsigned char)*text < ' ' && *text != '\t' ? '?' : *text, report->out);
        else if (text[1])
            fprintf(report->out, "\n%*s", KEY_WIDTH, "");
    }
}

static void print_number(const bale_report *report, double number)
{
    if (report->json || isfinite(number))
        bale_json_number(report->out, number);
    else
        fprintf(report->out, "%g", number);
}

static void print_either(const bale_report *report, const char *in_json, const char *for_people)
{
    fputs(report->json ? in_json : for_people, report->out);
}

void bale_report_text(bale_report *report, const char *key, const char *text)
{
    bale_report_key(report, key);
    print_text(report, text);
}

void bale_report_count(bale_report *report, const char *key, uint64_t count)
{
    bale_report_key(report, key);
    fprintf(report->out, "%" PRIu64, count);
}

void bale_report_number(bale_report *report, const char *key, double number)
{
    bale_report_key(report, key);
    print_number(report, number);
}

void bale_report_bytes(bale_report *report, const char *key, double bytes)
{
    bale_report_key(report, key);
    if (report->json)
        fprintf(report->out, "%.0f", bytes);
    else
        fputs(bale_bytes_text(bytes).text, report->out);
}

void bale_report_flag(bale_report *report, const char *key, bool flag)
{
    bale_report_key(report, key);
    print_either(report, flag ? "true" : "false", flag ? "yes" : "no");
}

void bale_report_names(bale_report *report, const char *key, const char *const *names, size_t count)
{
    bale_report_key(report, key);
    print_either(report, "[", "");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", report->out);
        print_text(report, names[i]);
    }
    print_either(report, "]", "");
}

void bale_report_list(bale_report *report, const char *key, const char *list)
{
    if (!report->json && !*list)
        return;
    bale_report_key(report, key);
    print_either(report, "[", "");
    for (bale_name name; bale_next_name(&list, &name); fputs(*list ? ", " : "", report->out))
        print_text(report, name.text);
    print_either(report, "]", "");
}

void bale_report_parameters(bale_report *report, const char *key, const bale_parameter *parameters, size_t count)
{
    bale_report_key(report, key);
    print_either(report, "{", count ? "" : "none");
    for (size_t i = 0; i < count; i++) {
        const bool vector = parameters[i].width > 1;
        print_either(report, i ? ", " : "", i ? " " : "");
        print_text(report, parameters[i].name);
        print_either(report, vector ? ": [" : ": ", "=");
        for (int k = 0; k < parameters[i].width; k++) {
            fputs(k ? "," : "", report->out);
            print_number(report, parameters[i].value[k]);
        }
        print_either(report, vector ? "]" : "", "");
    }
    print_either(report, "}", "");
}

void bale_report_numbers(bale_report *report, const char *key, const double *numbers, size_t count)
{
    bale_report_key(report, key);
    print_either(report, "[", "");
    for (size_t i = 0; i < count; i++) {
        fputs(i ? ", " : "", report->out);
        print_number(report, numbers[i]);
    }
    print_either(report, "]", "");
}

void bale_report_room(bale_report *report, double file_size, double disk_free, double memory, double memory_free)
{
    bale_report_bytes(report, "file_size", file_size);
    bale_report_bytes(report, "disk_free", disk_free);
    bale_report_bytes(report, "memory", memory);
    bale_report_bytes(report, "memory_free", memory_free);
    bale_report_flag(report, "fits", memory <= memory_free && file_size <= disk_free);
}

void bale_report_end(const bale_report *report) { print_either(report, "}\n", "\n"); }
