/* bale run and bale plan, for a swarm. */
#include "kinds/swarm/kind.h"

#include "base/json.h"
#include "swarm/model.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* The final means are printed after the summary, when the statistics are gone. So they are kept as text. */
typedef struct {
    bale_console console; /* first, for the callbacks that know only of it */
    FILE *means;
} run_context;

enum { MOST_MEANS_PRINTED = 16 }; /* of an indexed one */

static void print_parts(FILE *out, const double *parts, int width, int digits)
{
    fputs(width > 1 ? "(" : "", out);
    for (int k = 0; k < width; k++)
        fprintf(out, "%s%.*g", k ? ", " : "", digits, parts[k]);
    fputs(width > 1 ? ")" : "", out);
}

static void print_mean(FILE *out, const bale_statistic *s, size_t item, int name_width)
{
    const uint64_t n = s->means ? s->counts[item] : s->n;
    const int length = s->means ? fprintf(out, "%s[%zu]", s->name, item) : fprintf(out, "%s", s->name);
    fprintf(out, "%*s = ", BALE_MAX(name_width - length, 0), "");
    print_parts(out, s->means ? s->means + item * (size_t)s->width : s->mean, s->width, 7);
    if (n > 1) {
        fputs(" +/- ", out);
        print_parts(out, s->means ? s->standard_errors + item * (size_t)s->width : s->standard_error, s->width, 2);
    }
    fprintf(out, "  (n = %" PRIu64 ")\n", n);
}

static void print_means(void *context, const bale_statistic *statistics, size_t count)
{
    FILE *out = ((run_context *)context)->means;
    size_t longest = 0;
    for (const bale_statistic *s = statistics; s < statistics + count; s++)
        if (s->kind == BALE_MEAN)
            longest = BALE_MAX(longest, strlen(s->name) + (s->means ? strlen("[0]") + (s->bins > 10) : 0));
    for (const bale_statistic *s = statistics; s < statistics + count; s++) {
        for (size_t item = 0; s->kind == BALE_MEAN && item < BALE_MIN(BALE_MAX(s->bins, 1), MOST_MEANS_PRINTED); item++)
            print_mean(out, s, item, (int)longest);
        if (s->means && s->bins > MOST_MEANS_PRINTED)
            fprintf(out, "and %zu more of %s, which --json gives\n", s->bins - MOST_MEANS_PRINTED, s->name);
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

/* A list of them, if the mean is indexed. */
static void report_items(FILE *out, const bale_statistic *s, const double *parts)
{
    fputs(s->means ? "[" : "", out);
    for (size_t item = 0; item < BALE_MAX(s->bins, 1); item++) {
        fputs(item ? ", " : "", out);
        report_parts(out, parts + item * (size_t)s->width, s->width);
    }
    fputs(s->means ? "]" : "", out);
}

static void report_means(void *context, const bale_statistic *statistics, size_t count)
{
    FILE *out = ((run_context *)context)->means;
    const char *before = "";
    fputc('{', out);
    for (const bale_statistic *s = statistics; s < statistics + count; s++) {
        if (s->kind != BALE_MEAN)
            continue;
        fprintf(out, "%s\"%s\": {\"mean\": ", before, s->name);
        report_items(out, s, s->means ? s->means : s->mean);
        fputs(", \"stderr\": ", out);
        report_items(out, s, s->means ? s->standard_errors : s->standard_error);
        fprintf(out, ", \"n\": %s%" PRIu64, s->means ? "[" : "", s->means ? *s->counts : s->n);
        for (size_t item = 1; item < s->bins; item++)
            fprintf(out, ", %" PRIu64, s->counts[item]);
        fprintf(out, "%s, \"not_finite\": %" PRIu64 "}", s->means ? "]" : "", s->not_finite);
        before = ", ";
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
    bale_report_every(report, plan->every);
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

/* A flow usually ends because the model's places or times are not those of its grid. */
static void tell_grids(const bale_console *console, const bale_syntax *syntax)
{
    for (const bale_model_input *input = syntax->inputs; input < syntax->inputs + syntax->input_count; input++) {
        const bale_grid_view *view = input->grid ? &input->grid->views[input->grid->views[1].source != NULL] : NULL;
        if (view && view->source)
            bale_log(console, "%s covers %s", input->name, bale_extent_of_grid(view).text);
    }
}

static void tell_summary(const bale_console *console, const bale_model *model, const bale_result *result,
                         const char *output)
{
    const bale_plan *done = &result->plan;
    if (!bale_log_speed(console, bale_run_setup_of(done), result->native, (double)result->turtle_steps,
                        result->was_finished ? output : NULL))
        return;
    if (result->running)
        bale_log(console, "%" PRIu64 " of %" PRId64 " turtles were still running at the end", result->running,
                 done->turtles);
    if (result->left_flow) {
        bale_log(console,
                 "%" PRIu64 " of %" PRId64 " turtles stopped where their flow has no value, such as outside a grid, "
                 "past its times or beside a missing value",
                 result->left_flow, done->turtles);
        tell_grids(console, &model->syntax);
    }
    if (output && done->kept == 0)
        bale_log(console, "wrote %s: statistics at %" PRId64 " frame%s, %s", output, done->frames,
                 bale_plural((uint64_t)done->frames), bale_bytes_text(done->file_size).text);
    else if (output)
        bale_log(console, "wrote %s: %" PRId64 " frame%s of %" PRId64 " turtle%s, %s", output, done->frames,
                 bale_plural((uint64_t)done->frames), done->kept, bale_plural((uint64_t)done->kept),
                 bale_bytes_text(done->file_size).text);
}

static void tell_outcome(bale_console *console, const bale_model *model, const bale_run_options *options,
                         const bale_result *result, const char *means)
{
    tell_summary(console, model, result, options->output);
    bale_warn_of_extension(console, options->no_frames ? NULL : options->output);
    bale_report *report = &console->report;
    if (report->json) {
        report_plan(console, &result->plan, options);
        bale_report_count(report, "turtle_steps", result->turtle_steps);
        bale_report_count(report, "not_finite", result->not_finite);
        bale_report_count(report, "capped_moves", result->capped_moves);
        bale_report_count(report, "running", result->running);
        bale_report_count(report, "strays", result->strays);
        bale_report_count(report, "left_flow", result->left_flow);
        bale_report_flag(report, "native", result->native);
        bale_report_key(report, "means");
        fputs(means, report->out);
    } else if (!options->digest) {
        fputs(means, report->out);
    }
    bale_end_run(console, options, result->digest);
}

static bale_status run(const bale_model *model, const bale_options *options, bale_console *given)
{
    char *means = NULL;
    size_t length = 0;
    run_context w = {*given, open_memstream(&means, &length)};
    BALE_TRY(given->agree(w.means ? BALE_OK : bale_out_of_memory()));
    bale_console *console = &w.console;
    bale_result result;
    bale_run_options watched = options->run;
    watched.context = &w;
    watched.conclude = console->report.json ? report_means : print_means;
    bale_status status = bale_is_picture_only(options)
                             ? bale_run_to_png(model, &watched, options->png, &options->export, &result)
                             : console->drive(&bale_swarm_kind, model, &watched, &result);
    if (!bale_close_stream(w.means) && status == BALE_OK)
        status = bale_out_of_memory();
    if (bale_end_progress(console, status))
        tell_outcome(console, model, &watched, &result, means);
    free(means);
    return status;
}

static bale_status check_picture(const bale_model *model, const bale_options *options)
{
    if (options->export.walls && model->syntax.wall_count == 0)
        return bale_fail(BALE_EARGUMENT, "--walls is for a swarm that has some");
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
    bale_status status = console->agree(bale_load_model(options, &model));
    for (size_t i = 0; status == BALE_OK && bale_model_warning(model, i); i++)
        bale_show_warning(console, bale_model_warning(model, i));
    if (status == BALE_OK)
        status = console->agree(check_picture(model, options));
    if (status == BALE_OK && options->command == BALE_COMMAND_MEASURE)
        status = bale_measure_run(model, NULL, &options->run, &options->export, console);
    else if (status == BALE_OK)
        status = (options->command == BALE_COMMAND_RUN ? run : plan)(model, options, console);
    bale_model_free(model);
    return status;
}
