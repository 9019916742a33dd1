/* run, plan and measure, of an iterated function system. */
#include "kinds/kinds.h"

static void report_plan(bale_console *console, const bale_plan *plan, const bale_run_options *options, uint64_t points)
{
    bale_report *report = &console->report;
    bale_report_start(console, bale_run_setup_of(plan), &options->job);
    bale_report_count(report, "seed", plan->seed);
    bale_report_count(report, "points", points);
    if (options->job.shard_count)
        bale_report_count(report, "all_points", (uint64_t)plan->all_turtles);
    bale_report_count(report, "parts", (uint64_t)plan->parts);
    if (options->output)
        bale_report_text(report, "output", options->output);
}

static bale_status plan(const bale_ifs *ifs, const bale_run_options *options, bale_console *console)
{
    bale_plan planned;
    BALE_TRY(bale_ifs_run_plan(ifs, options, &planned));
    report_plan(console, &planned, options, (uint64_t)planned.turtles);
    bale_report_room(&console->report, options->output ? planned.file_size : 0, planned.disk_free,
                     planned.memory_needed, planned.memory_free);
    bale_report_end(&console->report);
    return BALE_OK;
}

static bale_status run(const bale_ifs *ifs, const bale_run_options *options, const bale_options *all,
                       bale_console *console)
{
    bale_result result;
    const bale_status status = bale_is_picture_only(all)
                                   ? bale_ifs_run_to_png(ifs, options, all->png, &all->export, &result)
                                   : console->drive(&bale_ifs_kind, ifs, options, &result);
    if (!bale_end_progress(console, status))
        return status;
    const bale_plan *done = &result.plan;
    if (bale_log_speed(console, bale_run_setup_of(done), false, (double)result.turtle_steps,
                       result.was_finished ? options->output : NULL) &&
        options->output)
        bale_log(console, "wrote %s: %s", options->output, bale_bytes_text(done->file_size).text);
    bale_warn_of_extension(console, options->output);
    if (console->report.json)
        report_plan(console, done, options, result.turtle_steps);
    bale_end_run(console, options, result.digest);
    return BALE_OK;
}

bale_status bale_ifs_command(const bale_options *options, bale_console *console)
{
    BALE_TRY(bale_check_fractal_color(options->export.color, true));
    bale_run_options own = options->run;
    own.swarm.turtles = options->points ? options->points : own.swarm.turtles;
    bale_ifs *ifs = NULL;
    bale_status status = console->agree(bale_ifs_load(options->input, &options->reading, &ifs));
    if (status == BALE_OK && options->command == BALE_COMMAND_MEASURE)
        status = bale_measure_run(NULL, ifs, &own, &options->export, console);
    else if (status == BALE_OK && options->density)
        status = bale_density_command(NULL, ifs, options, console);
    else if (status == BALE_OK)
        status = options->command == BALE_COMMAND_RUN ? run(ifs, &own, options, console) : plan(ifs, &own, console);
    bale_ifs_free(ifs);
    return status;
}
