/* run, plan, measure and expand, of an L-system. */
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
    if (options->fractal.has_range || options->job.shard_count || bale_selects(&options->fractal)) {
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

static bale_status plan_fractal(bale_fractal *fractal, const bale_fractal_run_options *options,
                                const bale_options *arguments)
{
    bale_console *console = options->context;
    bale_fractal_cost cost;
    double bounds[6];
    double support[3];
    const bool has_support = bale_is_given(arguments, "support");
    BALE_TRY(bale_check_fractal_run(fractal, options, false));
    if (has_support)
        BALE_TRY(bale_fractal_support(fractal, arguments->support, support));
    const bale_status bounded = bale_fractal_bounds(fractal, bounds);
    if (bounded != BALE_OK && bounded != BALE_EUNSUPPORTED)
        return bounded;
    if (bounded != BALE_OK && !bale_fractal_plan_of(fractal)->is_estimate)
        bale_warn(bale_warner_of(options), arguments->input, "no bounds: %s", bale_message());
    BALE_TRY(options->growth ? bale_add_growth(fractal, &options->fractal) : BALE_OK);
    BALE_TRY(bale_fractal_run_cost(fractal, options, &cost));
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

static bale_status draw_picture(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                const bale_options *arguments)
{
    bale_console *console = options->context;
    const bool has_widths = fractal->plan.has_radius && arguments->radius == 0 && !arguments->export.has_window;
    double bounds[6] = {NAN, NAN, NAN, NAN, NAN, NAN};
    if ((has_widths || console->report.json) && bale_fractal_bounds(fractal, bounds) == BALE_OK && has_widths)
        bale_warn_of_widths(fractal, bounds, bale_warner_of(options));
    if (!options->fractal.has_angle && !options->digest)
        bale_warn_of_default_angle(fractal->rules.system.grammar, bale_warner_of(options));
    BALE_TRY(bale_fractal_export_png(fractal, arguments->png, &arguments->export));
    if (options->digest) /* so a run has reported */
        return BALE_OK;
    bale_log_speed(console, bale_run_setup_of(&fractal->plan), false, (double)fractal->plan.segments, NULL);
    if (console->report.json) {
        const bale_fractal_cost cost = {.parts = (int64_t)bale_parts_per_shard(fractal, options, 1)};
        report_plan(console, &fractal->plan, &cost, options, fractal->plan.segments);
        bale_report_numbers(&console->report, "bounds", bounds, 6);
    }
    bale_end_run(console, &arguments->run, 0);
    return BALE_OK;
}

static bale_status measure(const bale_fractal *fractal, const bale_fractal_run_options *options,
                           const bale_options *arguments)
{
    bale_measurement measurement;
    if (!options->fractal.has_angle)
        bale_warn_of_default_angle(fractal->rules.system.grammar, bale_warner_of(options));
    BALE_TRY(bale_fractal_measure(fractal, &arguments->export, &measurement));
    bale_report_measurement(options->context, &measurement);
    return BALE_OK;
}

/* For a picture or a measurement, which select for themselves. In a window they may show less than f32 resolves. */
static bale_status look_at(const bale_grammar *grammar, const bale_fractal_run_options *options,
                           const bale_options *arguments)
{
    bale_fractal_options whole = bale_fractal_options_of(arguments);
    whole.precision = !whole.precision && arguments->export.has_window ? BALE_F64 : whole.precision;
    bale_fractal *fractal = NULL;
    BALE_TRY(bale_fractal_create(grammar, &whole, &fractal));
    const bale_status status = (arguments->png ? draw_picture : measure)(fractal, options, arguments);
    bale_fractal_free(fractal);
    return status;
}

static bale_status run(const bale_grammar *grammar, const bale_fractal_run_options *options,
                       const bale_options *arguments)
{
    bale_console *console = options->context;
    if (arguments->density)
        return bale_density_command(grammar, NULL, arguments, console);
    if (bale_is_picture_only(arguments) && !options->digest)
        return look_at(grammar, options, arguments);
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
    return bale_is_picture_only(arguments) ? look_at(grammar, options, arguments) : BALE_OK;
}

bale_fractal_options bale_fractal_options_of(const bale_options *arguments)
{
    const bale_swarm_options *common = &arguments->run.swarm;
    bale_fractal_options options = arguments->fractal;
    options.parameters = common->parameters;
    options.parameter_count = common->parameter_count;
    options.precision = common->precision;
    options.backend = common->backend;
    options.threads = common->threads;
    options.has_seed = common->has_seed;
    options.seed = common->seed;
    return options;
}

bale_status bale_fractal_command(const bale_options *arguments, bale_console *console)
{
    BALE_TRY(bale_check_fractal_color(arguments->export.color, false));
    const bale_run_options *common = &arguments->run;
    bale_fractal_run_options options = {.fractal = bale_fractal_options_of(arguments),
                                        .fields = common->fields,
                                        .field_count = common->field_count,
                                        .parts = common->parts,
                                        .output = common->output,
                                        .force = common->force,
                                        .digest = common->digest,
                                        .context = common->context,
                                        .warn = common->warn,
                                        .progress = common->progress,
                                        .job = common->job,
                                        .growth = arguments->growth};
    bale_take_selection(&options.fractal, arguments);
    options.fractal.may_estimate = !bale_is_given(arguments, "support") && !arguments->growth;

    bale_grammar *grammar = NULL;
    bale_status status = console->agree(bale_load_grammar(arguments, &grammar));
    for (size_t i = 0; status == BALE_OK && bale_grammar_warning(grammar, i); i++)
        options.warn(options.context, bale_grammar_warning(grammar, i));
    if (status == BALE_OK)
        status = arguments->command == BALE_COMMAND_EXPAND
                     ? bale_grammar_expand(grammar, &options.fractal, console->report.out)
                     : (arguments->command == BALE_COMMAND_RUN    ? run
                        : arguments->command == BALE_COMMAND_PLAN ? plan
                                                                  : look_at)(grammar, &options, arguments);
    bale_grammar_free(grammar);
    return status;
}
