/* bale run and bale plan, for a swarm. */
#include "kinds/swarm/kind.h"

#include "base/json.h"
#include "lang/swarm/syntax.h"

#include <inttypes.h>
#include <string.h>

/* It keeps a run's final means. Of their pointers, only the names stay valid. */
typedef struct {
    bale_console console; /* first, for the callbacks that know only of it */
    bale_statistic means[BALE_MAX_STATISTICS];
    size_t count;
} run_context;

static void keep_means(void *context, const bale_statistic *statistics, size_t count)
{
    run_context *w = context;
    for (size_t i = 0; i < count; i++)
        if (statistics[i].kind == BALE_MEAN)
            w->means[w->count++] = statistics[i];
}

static void print_parts(FILE *out, const double *parts, int width, int digits)
{
    fputs(width > 1 ? "(" : "", out);
    for (int k = 0; k < width; k++)
        fprintf(out, "%s%.*g", k ? ", " : "", digits, parts[k]);
    fputs(width > 1 ? ")" : "", out);
}

static void print_means(FILE *out, const run_context *means)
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

static void report_parts(FILE *out, const double *parts, int width)
{
    fputs(width > 1 ? "[" : "", out);
    for (int k = 0; k < width; k++) {
        fputs(k ? ", " : "", out);
        bale_json_number(out, parts[k]);
    }
    fputs(width > 1 ? "]" : "", out);
}

static void report_means(bale_report *report, const char *key, const run_context *means)
{
    FILE *out = report->out;
    bale_report_key(report, key);
    fputc('{', out);
    for (const bale_statistic *mean = means->means; mean < means->means + means->count; mean++) {
        fprintf(out, "%s\"%s\": {\"mean\": ", mean > means->means ? ", " : "", mean->name);
        report_parts(out, mean->mean, mean->width);
        fputs(", \"stderr\": ", out);
        report_parts(out, mean->standard_error, mean->width);
        fprintf(out, ", \"n\": %" PRIu64 ", \"not_finite\": %" PRIu64 "}", mean->n, mean->not_finite);
    }
    fputc('}', out);
}

static void report_plan(bale_console *console, const bale_plan *plan, const bale_run_options *options)
{
    bale_report *report = &console->report;
    char fields[BALE_MAX_FIELDS * sizeof(bale_name)] = "";
    for (size_t i = 0, length = 0; i < plan->field_count; i++, length = strlen(fields))
        snprintf(fields + length, sizeof fields - length, "%s%s", i ? "," : "", plan->fields[i].name);
    bale_report_start(console, bale_run_setup_of(plan), &options->job);
    bale_report_text(report, "store", bale_precision_name(plan->store));
    bale_report_count(report, "turtles", (uint64_t)plan->turtles);
    if (options->job.shard_count)
        bale_report_count(report, "all_turtles", (uint64_t)plan->all_turtles);
    bale_report_count(report, "steps", (uint64_t)plan->steps);
    bale_report_count(report, "every", (uint64_t)plan->every);
    bale_report_count(report, "seed", plan->seed);
    bale_report_count(report, "frames", (uint64_t)plan->frames);
    bale_report_count(report, "kept", (uint64_t)plan->kept);
    bale_report_count(report, "parts", (uint64_t)plan->parts);
    (*fields || report->json ? bale_report_list : bale_report_text)(report, "fields", fields); /* even if empty */
    if (options->output)
        bale_report_text(report, "output", options->output);
}

static bale_status plan(const bale_model *model, const bale_options *options, bale_console *console)
{
    bale_plan planned;
    BALE_TRY(bale_run_plan(model, &options->run, &planned));
    report_plan(console, &planned, &options->run);
    bale_report_flag(&console->report, "native", options->run.swarm.native == BALE_NATIVE_ON);
    bale_report_number(&console->report, "turtle_steps", (double)planned.turtles * (double)planned.steps);
    bale_report_room(&console->report, options->run.output ? planned.file_size : 0, planned.disk_free,
                     planned.memory_needed, planned.memory_free);
    bale_report_end(&console->report);
    return BALE_OK;
}

static void tell_summary(const bale_console *console, const bale_result *result, const char *output)
{
    const bale_plan *done = &result->plan;
    if (!bale_log_speed(console, bale_run_setup_of(done), result->native, (double)result->turtle_steps,
                        result->was_finished ? output : NULL))
        return;
    if (result->running)
        bale_log(console, "%" PRIu64 " of %" PRId64 " turtles were still running at the end", result->running,
                 done->turtles);
    if (output && done->kept == 0)
        bale_log(console, "wrote %s: statistics at %" PRId64 " frame%s, %s", output, done->frames,
                 bale_plural((uint64_t)done->frames), bale_bytes_text(done->file_size).text);
    else if (output)
        bale_log(console, "wrote %s: %" PRId64 " frame%s of %" PRId64 " turtle%s, %s", output, done->frames,
                 bale_plural((uint64_t)done->frames), done->kept, bale_plural((uint64_t)done->kept),
                 bale_bytes_text(done->file_size).text);
}

static bale_status run(const bale_model *model, const bale_options *options, bale_console *given)
{
    run_context w = {.console = *given};
    bale_console *console = &w.console;
    bale_result result;
    bale_run_options watched = options->run;
    watched.context = &w;
    watched.conclude = keep_means;
    const bale_status status = bale_is_picture_only(options)
                                   ? bale_run_to_png(model, &watched, options->png, &options->export, &result)
                                   : console->drive(&bale_swarm_kind, model, &watched, &result);
    if (!bale_end_progress(console, status))
        return status;
    tell_summary(console, &result, watched.output);
    bale_warn_of_extension(console, watched.no_frames ? NULL : watched.output);
    bale_report *report = &console->report;
    if (report->json) {
        report_plan(console, &result.plan, &watched);
        bale_report_count(report, "turtle_steps", result.turtle_steps);
        bale_report_count(report, "not_finite", result.not_finite);
        bale_report_count(report, "capped_moves", result.capped_moves);
        bale_report_count(report, "running", result.running);
        bale_report_count(report, "strays", result.strays);
        bale_report_flag(report, "native", result.native);
        report_means(report, "means", &w);
    } else if (!watched.digest) {
        print_means(report->out, &w);
    }
    bale_end_run(console, &watched, result.digest);
    return BALE_OK;
}

static bale_status check_picture(const bale_model *model, const bale_options *options)
{
    if (!options->png || options->run.init) /* whose table may be slow to read, or a pipe */
        return BALE_OK;
    bale_plan planned;
    bale_run_options quiet = options->run;
    quiet.warn = NULL;
    quiet.swarm.native = BALE_NATIVE_OFF;
    BALE_TRY(bale_run_plan(model, &quiet, &planned));
    return bale_check_swarm_picture(&planned, &options->export);
}

bale_status bale_swarm_command(const bale_options *options, bale_console *console)
{
    bale_model *model = NULL;
    bale_status status = console->agree(bale_model_load(options->input, &model));
    for (size_t i = 0; status == BALE_OK && bale_model_warning(model, i); i++)
        bale_show_warning(console, bale_model_warning(model, i));
    if (status == BALE_OK)
        status = console->agree(check_picture(model, options));
    if (status == BALE_OK)
        status = (options->command == BALE_COMMAND_RUN ? run : plan)(model, options, console);
    bale_model_free(model);
    return status;
}
