/* run, plan and expand, of an L-system. */
#include "kinds/lsystem/kind.h"

#include "lsystem/fractal.h"

#include <bale/fractal_run.h>
#include <inttypes.h>

static void report_plan(bale_console *console, const bale_fractal_plan *plan, const bale_fractal_cost *cost,
                        const bale_fractal_run_options *options, uint64_t segments)
{
    bale_report *report = &console->report;
    bale_report_start(console, bale_run_setup_of(plan), &options->job);
    bale_report_count(report, "depth", (uint64_t)plan->depth);
    bale_report_number(report, "angle", plan->angle);
    bale_report_count(report, "seed", plan->seed);
    bale_report_text(report, "method", bale_method_name(plan->method));
    bale_report_text(report, "reason", plan->reason);
    bale_report_flag(report, "estimate", plan->is_estimate);
    bale_report_count(report, "segments", segments);
    if (options->job.resume)
        bale_report_count(report, "stored_segments", plan->segments);
    if (options->fractal.has_range || options->job.shard_count) {
        bale_report_count(report, "first_segment", plan->first_segment);
        bale_report_count(report, "all_segments", plan->all_segments);
    }
    bale_report_count(report, "lines", plan->lines);
    bale_report_count(report, "polygons", plan->polygons);
    bale_report_count(report, "points", plan->points);
    bale_report_count(report, "parts", (uint64_t)cost->parts);
    if (!plan->is_estimate) {
        bale_report_number(report, "length", plan->length);
        bale_report_numbers(report, "end", plan->end, 3);
    }
    if (options->output)
        bale_report_text(report, "output", options->output);
}

static bale_status plan_fractal(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                const bale_options *arguments)
{
    bale_console *console = options->context;
    bale_fractal_cost cost;
    double bounds[6];
    double support[3];
    const bool has_support = bale_is_given(arguments, "support");
    BALE_TRY(bale_fractal_run_cost(fractal, options, &cost));
    if (has_support)
        BALE_TRY(bale_fractal_support(fractal, arguments->support, support));
    const bale_status bounded = bale_fractal_bounds(fractal, bounds);
    if (bounded != BALE_OK && bounded != BALE_EUNSUPPORTED)
        return bounded;
    if (bounded != BALE_OK && !bale_fractal_plan_of(fractal)->is_estimate)
        bale_warn(bale_warner_of(options), arguments->input, "no bounds: %s", bale_message());
    report_plan(console, bale_fractal_plan_of(fractal), &cost, options, bale_fractal_plan_of(fractal)->segments);
    if (bounded == BALE_OK)
        bale_report_numbers(&console->report, "bounds", bounds, 6);
    if (has_support)
        bale_report_numbers(&console->report, "support", support, 3);
    bale_report_room(&console->report, options->output ? cost.file_size : 0, cost.disk_free, cost.memory_needed,
                     cost.memory_free);
    bale_report_end(&console->report);
    return BALE_OK;
}

static bale_status plan(const bale_grammar *grammar, const bale_fractal_run_options *options,
                        const bale_options *arguments)
{
    bale_fractal *fractal = NULL;
    BALE_TRY(bale_fractal_create(grammar, &options->fractal, &fractal));
    const bale_status status = plan_fractal(fractal, options, arguments);
    bale_fractal_free(fractal);
    return status;
}

static bale_status draw_picture(const bale_grammar *grammar, bale_fractal_options options, const double bounds[6],
                                const bale_options *arguments)
{
    bale_fractal *fractal = NULL;
    options.may_estimate = false;
    BALE_TRY(bale_fractal_create(grammar, &options, &fractal));
    bale_warn_of_widths(fractal, bounds, arguments->radius > 0 ? (bale_warner){0} : bale_warner_of(&arguments->run));
    const bale_status status = bale_fractal_export_png(fractal, arguments->png, &arguments->export);
    bale_fractal_free(fractal);
    return status;
}

static bale_status run(const bale_grammar *grammar, const bale_fractal_run_options *options,
                       const bale_options *arguments)
{
    bale_console *console = options->context;
    bale_fractal_result result;
    const bale_status status = console->drive(&bale_lsystem_kind, grammar, options, &result);
    if (!bale_end_progress(console, status))
        return status;
    const bale_fractal_plan *done = &result.plan;
    if (bale_log_speed(console, bale_run_setup_of(done), false, (double)result.segments_drawn,
                       result.was_finished ? options->output : NULL) &&
        options->output)
        bale_log(console, "wrote %s: %" PRIu64 " line%s and %" PRIu64 " polygon%s, %s", options->output, done->lines,
                 bale_plural(done->lines), done->polygons, bale_plural(done->polygons),
                 bale_bytes_text(result.cost.file_size).text);
    bale_warn_of_extension(console, options->output);
    if (console->report.json) {
        report_plan(console, done, &result.cost, options, result.segments_drawn);
        bale_report_numbers(&console->report, "bounds", result.bounds, 6);
    }
    bale_end_run(console, &arguments->run, result.digest);
    return bale_is_picture_only(arguments) ? draw_picture(grammar, options->fractal, result.bounds, arguments)
                                           : BALE_OK;
}

bale_status bale_fractal_command(const bale_options *arguments, bale_console *console)
{
    BALE_TRY(bale_check_fractal_color(arguments->export.color, false));
    const bale_run_options *common = &arguments->run;
    bale_fractal_run_options options = {.fractal = arguments->fractal,
                                        .fields = common->fields,
                                        .field_count = common->field_count,
                                        .parts = common->parts,
                                        .output = common->output,
                                        .force = common->force,
                                        .digest = common->digest,
                                        .context = common->context,
                                        .warn = common->warn,
                                        .progress = common->progress,
                                        .job = common->job};
    options.fractal.parameters = common->swarm.parameters;
    options.fractal.parameter_count = common->swarm.parameter_count;
    options.fractal.precision = common->swarm.precision;
    options.fractal.backend = common->swarm.backend;
    options.fractal.threads = common->swarm.threads;
    options.fractal.has_seed = common->swarm.has_seed;
    options.fractal.seed = common->swarm.seed;
    options.fractal.may_estimate = !bale_is_given(arguments, "support");
    bale_grammar_options reading = arguments->reading;
    reading.parameters = common->swarm.parameters;
    reading.parameter_count = common->swarm.parameter_count;

    bale_grammar *grammar = NULL;
    bale_status status = console->agree(bale_grammar_load(arguments->input, &reading, &grammar));
    for (size_t i = 0; status == BALE_OK && bale_grammar_warning(grammar, i); i++)
        options.warn(options.context, bale_grammar_warning(grammar, i));
    if (status == BALE_OK)
        status = arguments->command == BALE_COMMAND_EXPAND
                     ? bale_grammar_expand(grammar, &options.fractal, console->report.out)
                     : (arguments->command == BALE_COMMAND_RUN ? run : plan)(grammar, &options, arguments);
    bale_grammar_free(grammar);
    return status;
}
