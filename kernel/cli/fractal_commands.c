/* run, plan and expand, of an L-system. */
#include "cli/commands.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/png_option.h"
#include "cli/progress.h"
#include "cli/ranks.h"

#include <bale/fractal_run.h>
#include <inttypes.h>

static void report_plan(cli_report *report, const bale_fractal_plan *plan, const bale_fractal_cost *cost,
                        const bale_fractal_run_options *options, uint64_t segments)
{
    const cli_progress *progress = options->context;
    cli_report_machine(report, plan->backend, plan->precision, plan->threads, bale_now() - progress->started);
    cli_report_share(report, &options->job);
    cli_report_count(report, "depth", (uint64_t)plan->depth);
    cli_report_number(report, "angle", plan->angle);
    cli_report_count(report, "seed", plan->seed);
    cli_report_text(report, "method", bale_method_name(plan->method));
    cli_report_text(report, "reason", plan->reason);
    cli_report_flag(report, "estimate", plan->is_estimate);
    cli_report_count(report, "segments", segments);
    if (options->job.resume)
        cli_report_count(report, "stored_segments", plan->segments);
    if (options->fractal.has_range || options->job.shard_count) {
        cli_report_count(report, "first_segment", plan->first_segment);
        cli_report_count(report, "all_segments", plan->all_segments);
    }
    cli_report_count(report, "lines", plan->lines);
    cli_report_count(report, "polygons", plan->polygons);
    cli_report_count(report, "points", plan->points);
    cli_report_count(report, "parts", (uint64_t)cost->parts);
    if (!plan->is_estimate) {
        cli_report_number(report, "length", plan->length);
        cli_report_numbers(report, "end", plan->end, 3);
    }
    if (options->output)
        cli_report_text(report, "output", options->output);
}

static bale_status plan_fractal(const bale_fractal *fractal, const bale_fractal_run_options *options,
                                const cli_arguments *arguments)
{
    bale_fractal_cost cost;
    double bounds[6];
    double support[3];
    BALE_TRY(bale_fractal_run_cost(fractal, options, &cost));
    if (arguments->has_support)
        BALE_TRY(bale_fractal_support(fractal, arguments->support, support));
    const bale_status bounded = bale_fractal_bounds(fractal, bounds);
    if (bounded != BALE_OK && bounded != BALE_EUNSUPPORTED)
        return bounded;
    if (bounded != BALE_OK && !bale_fractal_plan_of(fractal)->is_estimate)
        fprintf(stderr, "%s: warning: no bounds: %s\n", arguments->input, bale_message());
    cli_report report = {.json = arguments->json};
    report_plan(&report, bale_fractal_plan_of(fractal), &cost, options, bale_fractal_plan_of(fractal)->segments);
    if (bounded == BALE_OK)
        cli_report_numbers(&report, "bounds", bounds, 6);
    if (arguments->has_support)
        cli_report_numbers(&report, "support", support, 3);
    cli_report_room(&report, options->output ? cost.file_size : 0, cost.disk_free, cost.memory_needed,
                    cost.memory_free);
    cli_report_end(&report);
    return BALE_OK;
}

static bale_status plan(const bale_grammar *grammar, const bale_fractal_run_options *options,
                        const cli_arguments *arguments)
{
    bale_fractal *fractal = NULL;
    BALE_TRY(bale_fractal_create(grammar, &options->fractal, &fractal));
    const bale_status status = plan_fractal(fractal, options, arguments);
    bale_fractal_free(fractal);
    return status;
}

static void print_summary(const bale_fractal_result *result, const char *output, const cli_progress *progress)
{
    const bale_fractal_plan *done = &result->plan;
    if (result->was_finished) {
        cli_tell_finished(output);
        return;
    }
    cli_progress_sum_up(progress, (double)result->segments_drawn, done->backend, done->precision, done->threads);
    if (output)
        fprintf(stderr, "wrote %s: %" PRIu64 " line%s and %" PRIu64 " polygon%s, %s\n", output, done->lines,
                done->lines == 1 ? "" : "s", done->polygons, done->polygons == 1 ? "" : "s",
                bale_bytes_text(result->cost.file_size).text);
}

static bale_status draw_picture(const bale_grammar *grammar, bale_fractal_options options,
                                const cli_arguments *arguments)
{
    bale_fractal *fractal = NULL;
    options.may_estimate = false;
    BALE_TRY(bale_fractal_create(grammar, &options, &fractal));
    const bale_status status = bale_fractal_export_png(fractal, arguments->png, &arguments->export);
    bale_fractal_free(fractal);
    return status;
}

static bale_status run(const bale_grammar *grammar, const bale_fractal_run_options *options,
                       const cli_arguments *arguments)
{
    cli_progress *progress = options->context;
    bale_fractal_result result;
    const bale_status status = cli_run_fractal(grammar, options, &result);
    cli_progress_erase(progress);
    if (status != BALE_OK || !cli_is_first_rank())
        return status;
    const bale_fractal_plan *done = &result.plan;
    if (!arguments->quiet)
        print_summary(&result, options->output, progress);
    cli_warn_of_extension(options->output);
    cli_report report = {.json = arguments->json};
    if (report.json) {
        report_plan(&report, done, &result.cost, options, result.segments_drawn);
        cli_report_numbers(&report, "bounds", result.bounds, 6);
    }
    cli_end_run(&report, &(bale_run_options){.output = options->output, .digest = options->digest}, result.digest);
    return cli_draws_unstored(arguments) ? draw_picture(grammar, options->fractal, arguments) : BALE_OK;
}

bale_status cli_fractal_command(const cli_arguments *arguments, const bale_run_options *common)
{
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
    options.fractal.may_estimate = !arguments->has_support;
    bale_grammar_options reading = arguments->grammar;
    reading.parameters = common->swarm.parameters;
    reading.parameter_count = common->swarm.parameter_count;
    reading.list_entry = cli_list_entry;

    bale_grammar *grammar = NULL;
    bale_status status = cli_agree(bale_grammar_load(arguments->input, &reading, &grammar));
    for (size_t i = 0; status == BALE_OK && bale_grammar_warning(grammar, i); i++)
        options.warn(options.context, bale_grammar_warning(grammar, i));
    if (status == BALE_OK)
        status = arguments->command == COMMAND_EXPAND
                     ? bale_grammar_expand(grammar, &options.fractal, stdout)
                     : (arguments->command == COMMAND_RUN ? run : plan)(grammar, &options, arguments);
    bale_grammar_free(grammar);
    return status;
}
