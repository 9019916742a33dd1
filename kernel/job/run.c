/* A swarm's run: a sweep for each frame, with the rows going to the checksums, the file and the caller. */
#include "job/plan.h"

#include "io/swarm_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    bale_job job;
    bale_swarm *swarm;
    bale_checksums checksums;
    bale_swarm_file *file;
    bale_sink sinks[3];
    size_t sink_count;
    bale_result result;
} run_state;

static bale_status checked(const run_state *run, size_t sink, bale_status status)
{
    const bool is_callers = run->job.options->sink && sink + 1 == run->sink_count;
    return status != BALE_OK && is_callers ? bale_fail(status, "the sink ended the run") : status;
}

static bale_status take(void *context, const bale_block *block)
{
    const run_state *run = context;
    for (size_t i = 0; i < run->sink_count; i++)
        if (run->sinks[i].take)
            BALE_TRY(checked(run, i, run->sinks[i].take(run->sinks[i].context, block)));
    return BALE_OK;
}

static bale_status announce(const run_state *run, const bale_frame *frame, bool ended)
{
    for (size_t i = 0; i < run->sink_count; i++) {
        const bale_sink *sink = &run->sinks[i];
        bale_status (*const tell)(void *, const bale_frame *) = ended ? sink->end_frame : sink->begin_frame;
        if (tell)
            BALE_TRY(checked(run, i, tell(sink->context, frame)));
    }
    return BALE_OK;
}

static void report_progress(void *context, double done_in_sweep)
{
    const run_state *run = context;
    const bale_run_options *options = run->job.options;
    const double turtles = (double)run->job.plan.turtles;
    if (options->progress)
        options->progress(options->context, turtles * (double)BALE_MAX(run->swarm->step, 0) + done_in_sweep,
                          turtles * (double)run->job.plan.steps);
}

static void warn_not_finite(const run_state *run, uint64_t count, const char *what)
{
    bale_set_message("%s: warning: %" PRIu64 " of %" PRId64
                     " turtles ended with %s that is not finite (NaN or infinite)",
                     run->swarm->binding.syntax->source.name, count, run->job.plan.turtles, what);
    bale_job_warn(&run->job);
}

static bool is_finite_everywhere(const bale_swarm *swarm, const bale_symbol *var)
{
    char *const *columns = swarm->columns + BALE_COLUMN_VARS + var->slot;
    const size_t tile = bale_tile_lanes(swarm->storage);
    for (size_t first = 0; first < swarm->size; first += tile)
        if (bale_row_kernels_of(swarm)->count_not_finite(columns, (size_t)var->width, first,
                                                         BALE_MIN(swarm->size - first, tile)))
            return false;
    return true;
}

/* "a var, such as 'speed'," for a swarm that has one. */
static bale_phrase first_var_not_finite(const bale_swarm *swarm)
{
    const bale_symbol *var = swarm->binding.syntax->symbols;
    while (var->kind != BALE_DO_VAR || is_finite_everywhere(swarm, var))
        var++;
    bale_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "a var, such as '%.80s',", var->name);
    return phrase;
}

static bale_status run_frame(run_state *run, int64_t index)
{
    const bale_plan *plan = &run->job.plan;
    const bool last = index + 1 == plan->frames;
    const int64_t step = last ? plan->steps : index * plan->every;
    bale_sweep sweep = {.to = step,
                        .recorder = &run->job.recorder,
                        .frame = {index, step, (double)step * plan->timestep},
                        .progress = report_progress,
                        .context = run,
                        .check_finite = last};
    BALE_TRY(announce(run, &sweep.frame, false));
    BALE_TRY(bale_sweep_run(run->swarm, &sweep));
    BALE_TRY(announce(run, &sweep.frame, true));
    report_progress(run, 0);
    run->result.turtle_steps += sweep.turtle_steps;
    run->result.not_finite = sweep.poses_not_finite;
    if (sweep.poses_not_finite)
        warn_not_finite(run, sweep.poses_not_finite, "a position or a frame");
    if (sweep.vars_not_finite)
        warn_not_finite(run, sweep.vars_not_finite, first_var_not_finite(run->swarm).text);
    return BALE_OK;
}

static bale_status connect_sinks(run_state *run)
{
    const bale_run_options *options = run->job.options;
    const bale_binding *binding = &run->swarm->binding;
    bale_recorder *recorder = &run->job.recorder;
    recorder->sink = (bale_sink){.context = run, .take = take};
    recorder->buffers = bale_allocate_aligned(bale_recorder_size(recorder, binding), 1);
    if (!recorder->buffers)
        return bale_out_of_memory();
    if (options->output || options->digest) {
        BALE_TRY(bale_checksums_create(&run->checksums, &run->job.plan, binding->first_id));
        run->sinks[run->sink_count++] = bale_checksums_sink(&run->checksums);
    }
    if (options->output) {
        BALE_TRY(bale_swarm_file_create(options, binding, &run->checksums, &run->file));
        run->sinks[run->sink_count++] = bale_swarm_file_sink(run->file);
    }
    if (options->sink)
        run->sinks[run->sink_count++] = *options->sink;
    return BALE_OK;
}

static bale_status run_all(run_state *run, const bale_model *model, const bale_run_options *options)
{
    BALE_TRY(bale_job_plan(&run->job, model, options));
    BALE_TRY(bale_job_check_room(&run->job));
    BALE_TRY(bale_swarm_allocate(&run->job.binding, &run->swarm));
    BALE_TRY(connect_sinks(run));
    for (int64_t index = 0; index < run->job.plan.frames; index++)
        BALE_TRY(run_frame(run, index));
    return BALE_OK;
}

bale_status bale_run(const bale_model *model, const bale_run_options *options, bale_result *result)
{
    if (!model || !options)
        return bale_null_argument();
    run_state run = {0};
    bale_status status = run_all(&run, model, options);
    status = bale_swarm_file_finish(run.file, status);
    if (status == BALE_OK && result) {
        *result = run.result;
        result->plan = run.job.plan;
        result->digest = run.checksums.digest;
    }
    bale_checksums_free(&run.checksums);
    free(run.job.recorder.buffers);
    bale_swarm_free(run.swarm);
    bale_binding_free(&run.job.binding);
    return status;
}
