#include "run/console.h"

#include "base/host.h"
#include "base/json.h"
#include "base/memory.h"
#include "base/paths.h"
#include "base/text.h"
#include "store/vtk_layout.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>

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

#define SECONDS_BETWEEN_DRAWS 0.1

enum { BAR_WIDTH = 24 };

/* "1.2 billion" */
static bale_phrase amount_text(double amount)
{
    static const char *const units[] = {"",          " thousand",    " million",    " billion",
                                        " trillion", " quadrillion", " quintillion"};
    size_t unit = 0;
    for (; amount >= 999.5 && unit + 1 < BALE_COUNT_OF(units); unit++)
        amount /= 1000;
    bale_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.3g%s", amount, units[unit]);
    return phrase;
}

void bale_show_progress(void *console, double done, double planned)
{
    bale_console *progress = console;
    const double now = bale_now();
    if (done < progress->done) {
        progress->done_before = done;
        progress->stage_started = now;
    }
    progress->done = done;
    if (now - progress->last_drawn < SECONDS_BETWEEN_DRAWS || done <= progress->done_before)
        return;
    const double rate = (done - progress->done_before) / (now - progress->stage_started);
    const double left = ceil((planned - done) / rate);
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i + 1 <= BAR_WIDTH * done / planned ? '#' : '-';
    fprintf(progress->log, "\r[%s] %3.0f%%  %s %s/s  %.0f:%02.0f:%02.0f left\033[K", bar, floor(100 * done / planned),
            amount_text(rate).text, progress->unit, floor(left / 3600), floor(fmod(left, 3600) / 60), fmod(left, 60));
    progress->last_drawn = now;
    progress->bar_is_visible = true;
}

bool bale_end_progress(bale_console *console, bale_status status)
{
    if (console->bar_is_visible)
        fputs("\r\033[K", console->log);
    console->bar_is_visible = false;
    return status == BALE_OK && console->rank == 0;
}

void bale_log(const bale_console *console, const char *format, ...)
{
    if (console->quiet)
        return;
    va_list arguments;
    va_start(arguments, format);
    vfprintf(console->log, format, arguments);
    va_end(arguments);
    fputc('\n', console->log);
}

void bale_show_warning(void *console, const char *warning)
{
    const bale_console *own = console;
    if (own->warn)
        own->warn(own->owner, warning);
    else if (bale_end_progress(console, BALE_OK))
        fprintf(own->log, "%s\n", warning);
}

void bale_show_written(void *console, const char *path) { bale_log(console, "wrote %s", path); }

void bale_warn_of_extension(bale_console *console, const char *output)
{
    if (output && !bale_ends_with(output, ".vtkhdf") && !bale_ends_with(output, ".hdf"))
        fprintf(console->log,
                "%s: warning: this is an HDF5 file, which ParaView opens only if its name ends with .vtkhdf\n", output);
}

bool bale_log_speed(const bale_console *console, bale_run_setup setup, bool is_native, double done,
                    const char *finished_output)
{
    const double seconds = bale_now() - console->started;
    bale_phrase ranks = {""};
    if (console->ranks > 1)
        snprintf(ranks.text, sizeof ranks.text, "%d ranks of ", console->ranks);
    if (finished_output)
        bale_log(console, "%s is finished already", finished_output);
    else
        bale_log(console, "%s %s in %.2f s, %s a second (%s%s, %s, %s%d thread%s)", amount_text(done).text,
                 console->unit, seconds, amount_text(done / seconds).text, is_native ? "native " : "",
                 bale_backend_name(setup.backend), bale_precision_name(setup.precision), ranks.text, setup.threads,
                 bale_plural((uint64_t)setup.threads));
    return !finished_output;
}

void bale_report_start(bale_console *console, bale_run_setup setup, const bale_job_options *job)
{
    bale_report *report = &console->report;
    char processor[64];
    bale_processor_name(processor);
    bale_report_text(report, "version", bale_version());
    bale_report_text(report, "cpu", processor);
    bale_report_text(report, "backend", bale_backend_name(setup.backend));
    bale_report_text(report, "precision", bale_precision_name(setup.precision));
    bale_report_count(report, "threads", (uint64_t)setup.threads);
    if (report->json)
        bale_report_number(report, "seconds", bale_now() - console->started);
    if (job->shard_count) {
        bale_report_count(report, "shard", (uint64_t)job->shard);
        bale_report_count(report, "shard_count", (uint64_t)job->shard_count);
    }
    if (console->ranks > 1)
        bale_report_count(report, "ranks", (uint64_t)console->ranks);
}

void bale_report_measurement(bale_console *console, const bale_measurement *measurement)
{
    bale_report *report = &console->report;
    double counts[BALE_MOST_BOX_SIZES];
    if (!report->json)
        fprintf(report->out, "%-*s%s\n", KEY_WIDTH, "box size", "boxes");
    for (size_t i = 0; i < measurement->count; i++) {
        counts[i] = (double)measurement->box_counts[i];
        if (!report->json)
            fprintf(report->out, "%-*.6g%.0f\n", KEY_WIDTH, measurement->box_sizes[i], counts[i]);
    }
    if (report->json) {
        bale_report_text(report, "version", bale_version());
        bale_report_numbers(report, "box_sizes", measurement->box_sizes, measurement->count);
        bale_report_numbers(report, "box_counts", counts, measurement->count);
    }
    bale_report_number(report, "dimension", measurement->dimension);
    bale_report_numbers(report, "dimension_range", measurement->dimension_range, 2);
    bale_report_numbers(report, "fitted_sizes", measurement->fitted_sizes, 2);
    bale_report_end(report);
}

void bale_show_pictures(const bale_console *console, const char *path, bool are_frames)
{
    bale_log(console, "wrote %.*s%s", (int)(strlen(path) - (are_frames ? strlen(".png") : 0)), path,
             are_frames ? ".0000.png and the frames after it" : "");
}

void bale_end_run(bale_console *console, const bale_run_options *options, uint64_t digest)
{
    bale_report *report = &console->report;
    if (report->json && (options->digest || options->output))
        bale_report_text(report, "digest", bale_digest_text(digest).text);
    if (report->json)
        bale_report_end(report);
    else if (options->digest)
        fprintf(report->out, "%s\n", bale_digest_text(digest).text);
}
