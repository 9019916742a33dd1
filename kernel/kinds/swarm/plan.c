/* A swarm's plan: its fields, counts and room, what its file will say of it, and warnings of what may not be meant. */
#include "kinds/swarm/plan.h"

#include "base/host.h"
#include "base/paths.h"
#include "kinds/swarm/file.h"
#include "kinds/swarm/walls.h"
#include "run/describe.h"
#include "store/provenance.h"
#include "store/shards.h"
#include "store/vtk_layout.h"
#include "swarm/input_hashes.h"
#include "swarm/native.h"
#include "swarm/schedule.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define warn(job, ...) bale_warn(bale_warner_of((job)->options), __VA_ARGS__)

static void note_if_lacking(const bale_swarm_job *job, bool needed, uint32_t column, const char *name,
                            bale_phrase *list)
{
    const size_t length = strlen(list->text);
    if (needed && !job->binding.starts.given[column])
        snprintf(list->text + length, sizeof list->text - length, "%s%s", length ? "," : "", name);
}

static void warn_of_lacking_fields(const bale_swarm_job *job)
{
    const bale_syntax *syntax = job->syntax;
    bool has_up = false;
    for (size_t i = 0; i < job->init.table.column_count; i++) {
        uint32_t column = 0;
        bale_find_start_column(syntax, job->init.table.columns[i].name, &column);
        has_up |= column == BALE_COLUMN_LEFT || column == BALE_COLUMN_UP;
    }
    bale_phrase list = {""};
    if (!has_up && !syntax->compass)
        list = (bale_phrase){"up"};
    note_if_lacking(job, syntax->stops, BALE_COLUMN_STOPPED, "stopped", &list);
    note_if_lacking(job, job->binding.program->keeps_travelled, BALE_COLUMN_TRAVELLED, "travelled", &list);
    note_if_lacking(job, job->binding.keeps_wraps, BALE_COLUMN_WRAPS, "unwrapped", &list);
    for (const bale_symbol *var = syntax->symbols; var < syntax->symbols + syntax->symbol_count; var++)
        note_if_lacking(job, var->kind == BALE_DO_VAR, BALE_COLUMN_VARS + var->slot, var->name, &list);
    if (*list.text)
        warn(job, job->options->init, "it lacks the fields %s, which start afresh; --fields stores them", list.text);
}

/* Whether a statement of `start` undoes what a table gives. A move may be meant, unless the starts are from a run. */
static bool overrides_starts(const bale_swarm_job *job, const bale_statement *statement)
{
    const bool *given = job->binding.starts.given + BALE_COLUMN_POSITION;
    if (statement->initialises)
        return false;
    if (bale_statement_turns(statement->kind))
        return given[BALE_COLUMN_HEADING];
    if (job->init.earlier)
        return bale_statement_moves(statement->kind);
    return statement->kind == BALE_DO_GOTO && (given[0] || given[1] || given[2]) &&
           !bale_result_of(job->syntax, statement->arguments[0])->reads_pose;
}

static void warn_of_start(const bale_swarm_job *job)
{
    const bale_statement *statements = job->syntax->statements;
    for (uint32_t i = 0; i < job->syntax->statement_count; i = statements[i].end) {
        for (uint32_t k = i + 1; statements[i].kind == BALE_DO_START && k < statements[i].end; k++) {
            if (overrides_starts(job, &statements[k])) {
                bale_source_describe(&job->syntax->source, statements[k].at, "warning",
                                     "'start' still runs, so this %s the turtles that %s gives",
                                     bale_statement_moves(statements[k].kind) ? "moves" : "turns", job->options->init);
                bale_emit_warning(bale_warner_of(job->options));
                return;
            }
        }
    }
}

static void warn_of_hidden_columns(const bale_swarm_job *job)
{
    for (size_t i = 0; i < job->init.table.column_count; i++) {
        const char *name = job->init.table.columns[i].name;
        if (name[0] && strchr("xyzXYZ", name[0]) && !name[1] && bale_syntax_find_symbol(job->syntax, BALE_DO_VAR, name))
            warn(job, job->options->init, "column '%s' sets the var of that name; for the position, call it pos_%s",
                 name, name);
    }
}

static bool draws(const bale_syntax *syntax)
{
    for (uint32_t i = 0; i < syntax->node_count; i++)
        if (bale_word_draws(syntax->nodes[i].word))
            return true;
    return false;
}

static void warn_of_earlier_run(const bale_swarm_job *job, const bale_file_info *earlier)
{
    const char *path = job->options->init;
    if (earlier->frames < earlier->planned_frames)
        warn(job, path, "its run did not finish; this starts from frame %" PRId64 " of %" PRId64, earlier->frames,
             earlier->planned_frames);
    if (earlier->kept < earlier->all_turtles)
        warn(job, path, "it holds only %" PRId64 " of its run's %" PRId64 " turtles", earlier->kept,
             earlier->all_turtles);
    warn_of_lacking_fields(job);
    if (earlier->seed == job->plan.seed && draws(job->syntax))
        warn(job, path, "its run also had seed %" PRIu64 ", so the same random numbers come again; give another --seed",
             earlier->seed);
}

static void warn_of_plan(const bale_swarm_job *job)
{
    bale_warn_of_counts(job->syntax, job->plan.precision, job->binding.first_id + (uint64_t)job->plan.all_turtles - 1,
                        (uint64_t)job->plan.steps, bale_warner_of(job->options));
    if (job->init.earlier)
        warn_of_earlier_run(job, job->init.earlier);
    else
        warn_of_hidden_columns(job);
    if (job->options->init)
        warn_of_start(job);
    if (job->options->no_frames && job->options->output && job->syntax->statistic_count == 0)
        warn(job, job->syntax->source.name, "%s",
             bale_spell_options("--no-frames stores only statistics, and this model has none"));
}

static void describe_period(const bale_binding *binding, double period[3])
{
    for (const bale_wall *wall = binding->walls.of; wall && wall < binding->walls.of + binding->walls.count; wall++) {
        for (size_t k = 0; k < 3 && wall->rule.action == BALE_WRAP; k++) {
            const double side = -wall->faces[2 * k + 1][3] - wall->faces[2 * k][3];
            period[k] = period[k] > 0 ? BALE_MIN(period[k], side) : side;
        }
    }
}

bale_status bale_describe_swarm(const bale_swarm_job *job, bale_file_info **result)
{
    const bale_plan *plan = &job->plan;
    const bale_syntax *syntax = job->syntax;
    BALE_TRY(bale_describe_run(&syntax->source, plan->backend, &job->options->job, job->share, result));
    bale_file_info *info = *result;
    bale_list_swarm_inputs(&job->binding, &info->inputs);
    for (size_t i = 0; i < syntax->statistic_count; i++)
        bale_extend_list(&info->statistics, i ? "," : "", syntax->statistics[i].name, "");
    bale_describe_frames(plan, job->options, info);
    describe_period(&job->binding, info->period);
    for (const bale_symbol *symbol = syntax->symbols; symbol < syntax->symbols + syntax->symbol_count; symbol++)
        if (symbol->kind == BALE_DO_PARAM)
            BALE_TRY(bale_describe_parameter(info, symbol->name, job->binding.params + symbol->slot, symbol->width));
    return bale_check_info(info);
}

enum { DEFAULT_FIELDS = 2 };

bale_run_options bale_run_defaults(void) { return (bale_run_options){.swarm = bale_swarm_defaults()}; }

static bale_status add_field(bale_recorder *recorder, const bale_syntax *syntax, const char *name)
{
    static const char *const always_stored[] = {"id", "step", "time", "position", "heading"};
    if (!name)
        return bale_fail(BALE_EARGUMENT, "a field has no name");
    const bool is_var = bale_syntax_find_symbol(syntax, BALE_DO_VAR, name);
    for (size_t i = 0; i < BALE_COUNT_OF(always_stored); i++) {
        if (is_var && strcmp(name, always_stored[i]) == 0)
            return bale_fail(BALE_EARGUMENT, "every file has a field '%s' of its own; rename the var to store it",
                             name);
        if (!is_var && bale_same_word(name, strlen(name), always_stored[i]))
            return BALE_OK;
    }
    bale_field_source field;
    BALE_TRY(bale_find_field(syntax, name, &field));
    for (size_t i = 0; i < recorder->field_count; i++)
        if (strcmp(recorder->fields[i].name, field.name) == 0)
            return recorder->fields[i].column == field.column
                       ? BALE_OK
                       : bale_fail(BALE_EARGUMENT, "a var and a built-in field are both called '%s'; rename the var",
                                   field.name);
    if (recorder->field_count == BALE_MAX_FIELDS || strlen(name) > BALE_MAX_STORED_NAME)
        return bale_fail(BALE_EARGUMENT, "a file holds at most %d fields, with names of at most %d characters",
                         BALE_MAX_FIELDS, BALE_MAX_STORED_NAME);
    recorder->fields[recorder->field_count++] = field;
    return BALE_OK;
}

static bale_status plan_fields(bale_swarm_job *job, const bale_syntax *syntax, bale_swarm_options *swarm_options)
{
    bale_recorder *recorder = &job->recorder;
    if (job->options->field_count > 0 && !job->options->fields)
        return bale_fail(BALE_EARGUMENT, "field_count is %zu, but there are no fields", job->options->field_count);
    if (job->options->no_frames && (job->options->field_count || job->options->keep || job->options->parts))
        return bale_fail(BALE_EARGUMENT,
                         "--no-frames stores no turtles, so --fields, --keep and --parts cannot go with it");
    for (; !job->options->no_frames && recorder->field_count < DEFAULT_FIELDS; recorder->field_count++)
        recorder->fields[recorder->field_count] = bale_default_field(recorder->field_count);
    for (size_t i = 0; i < job->options->field_count; i++)
        BALE_TRY(add_field(recorder, syntax, job->options->fields[i]));
    job->plan.field_count = recorder->field_count;
    for (size_t i = 0; i < recorder->field_count; i++) {
        job->plan.fields[i] = (bale_field){recorder->fields[i].name, recorder->fields[i].width};
        swarm_options->keep_travelled |= recorder->fields[i].column == BALE_COLUMN_TRAVELLED;
        swarm_options->keep_unwrapped |= recorder->fields[i].column == BALE_COLUMN_WRAPS;
    }
    return BALE_OK;
}

static bale_status plan_counts(bale_swarm_job *job)
{
    const bale_run_options *options = job->options;
    const bale_binding *binding = &job->binding;
    bale_plan *plan = &job->plan;
    plan->all_turtles = binding->turtles;
    plan->steps = binding->steps;
    plan->every = binding->every;
    plan->timestep = binding->timestep;
    plan->seed = binding->seed;
    plan->precision = binding->precision;
    plan->store = binding->store;
    plan->backend = binding->backend;
    plan->threads = binding->threads;
    if (__builtin_add_overflow(bale_last_frame(plan->steps, plan->every), 1, &plan->frames))
        return bale_fail(BALE_EARGUMENT, "a run must have fewer than 2^63 frames");
    if (options->keep < 0)
        return bale_fail(BALE_EARGUMENT, "keep must not be negative");
    BALE_TRY(bale_check_parts(options->parts));
    plan->all_kept = options->no_frames ? 0 : BALE_MIN(options->keep ? options->keep : INT64_MAX, plan->all_turtles);
    return BALE_OK;
}

static bale_status check_inputs(const bale_swarm_job *job)
{
    const char *output = job->options->output;
    for (uint32_t i = 0; output && i < job->syntax->input_count; i++)
        if (job->syntax->inputs[i].path)
            BALE_TRY(bale_check_target(output, job->syntax->inputs[i].path, true));
    return output && job->options->init ? bale_check_not_read(output, job->options->init) : BALE_OK;
}

static bale_status plan_room(bale_swarm_job *job)
{
    const char *output = job->options->output;
    const bale_binding *binding = &job->binding;
    bale_plan *plan = &job->plan;
    bale_divide_swarm(&job->binding, bale_row_bytes(&job->recorder, binding), plan->kept == 0);
    const double totals = binding->in_batches ? bale_memory_of_totals(binding) : 0;
    plan->memory_needed = bale_swarm_memory(binding) + (double)bale_recorder_size(&job->recorder, binding) + totals +
                          (output ? bale_swarm_file_memory(plan, &binding->layout) : 0);
    plan->memory_free = bale_free_memory();
    plan->file_size = bale_swarm_file_size(plan, &binding->layout, job->syntax->source.text, job->share.count > 1) +
                      (job->share.index == 0 ? bale_size_of_walls(binding) : 0);
    return bale_free_disk(output ? output : "", &plan->disk_free);
}

bale_status bale_job_take_share(bale_swarm_job *job, bale_share share)
{
    bale_plan *plan = &job->plan;
    job->share = share;
    plan->first_turtle = (int64_t)bale_share_start((uint64_t)plan->all_turtles, share);
    plan->turtles = (int64_t)bale_share_size((uint64_t)plan->all_turtles, share);
    plan->kept = BALE_MIN(BALE_MAX(plan->all_kept - plan->first_turtle, 0), plan->turtles);
    plan->parts = bale_parts_for(plan->kept, job->options->parts);
    BALE_TRY(bale_check_swarm_parts(plan));
    job->recorder.kept = (size_t)plan->kept;
    job->binding.first_turtle = (size_t)plan->first_turtle;
    job->binding.end_turtle = (size_t)(plan->first_turtle + plan->turtles);
    return plan_room(job);
}

bale_status bale_job_plan(bale_swarm_job *job, const bale_model *model, const bale_run_options *options)
{
    *job = (bale_swarm_job){.options = options, .syntax = &model->syntax};
    bale_swarm_options swarm_options = options->swarm;
    BALE_TRY(bale_asked_share(&options->job, &job->share));
    BALE_TRY(plan_fields(job, &model->syntax, &swarm_options));
    if (options->init) {
        BALE_TRY(bale_read_init(options->init, job->syntax, &job->init));
        swarm_options.starts = &job->init.table;
    }
    if (!swarm_options.precision && !job->syntax->precision)
        swarm_options.precision =
            bale_precision_in_format_1(bale_find_earlier_run(options->output, &options->job, options->force));
    BALE_TRY(bale_bind(model, &swarm_options, &job->binding));
    BALE_TRY(plan_counts(job));
    BALE_TRY(check_inputs(job));
    BALE_TRY(bale_job_take_share(job, job->share));
    warn_of_plan(job);
    return BALE_OK;
}

bale_status bale_job_plan_frame(bale_swarm_job *job, const bale_swarm *swarm, const bale_run_options *options)
{
    *job = (bale_swarm_job){options, swarm->binding.syntax, .binding = swarm->binding, .plan.first_step = swarm->step};
    job->binding.steps = 0;
    job->binding.every = 1;
    job->binding.starts.table = NULL; /* which was the caller's */
    BALE_TRY(plan_fields(job, job->syntax, &(bale_swarm_options){0}));
    for (size_t i = DEFAULT_FIELDS; i < job->plan.field_count; i++) /* that the swarm keeps it */
        BALE_TRY(bale_swarm_read(swarm, job->plan.fields[i].name, 0, 0, &(double){0}));
    BALE_TRY(plan_counts(job));
    BALE_TRY(check_inputs(job));
    BALE_TRY(bale_job_take_share(job, bale_sole_share));
    return bale_job_check_room(job, false, true);
}

void bale_job_free(bale_swarm_job *job)
{
    bale_binding_free(&job->binding);
    bale_table_free(&job->init.table);
    bale_file_free_info(job->init.earlier);
}

bale_status bale_job_check_room(const bale_swarm_job *job, bool in_memory, bool on_disk)
{
    const bale_plan *plan = &job->plan;
    const bool too_much_memory = in_memory && plan->memory_needed > plan->memory_free;
    const bool too_much_disk = on_disk && job->options->output && plan->file_size > plan->disk_free;
    if ((job->options->no_frames || bale_has_volumes(&job->binding.layout)) && (too_much_memory || too_much_disk))
        return bale_fail(
            too_much_memory ? BALE_EMEMORY : BALE_EFILE,
            "%" PRId64
            " frames of %sstatistics need %s of %s, but only %s is free; a larger --every, or fewer %s, need less",
            plan->frames, plan->kept ? "turtles and " : "",
            bale_bytes_text(too_much_memory ? plan->memory_needed : plan->file_size).text,
            too_much_memory ? "memory" : "disk space",
            bale_bytes_text(too_much_memory ? plan->memory_free : plan->disk_free).text,
            bale_has_volumes(&job->binding.layout) ? "cells" : "bins");
    bale_set_message("%s", "");
    if (too_much_memory)
        bale_set_message("%" PRId64 " turtles need %s of memory, but only %s is free%s", plan->turtles,
                         bale_bytes_text(plan->memory_needed).text, bale_bytes_text(plan->memory_free).text,
                         too_much_disk ? ", and " : bale_spell_options("; --no-frames needs little"));
    if (too_much_disk)
        bale_set_message("%s%" PRId64 " frames of %" PRId64 " turtles need %s of disk space, but only %s is free; "
                         "--every, --keep and --no-frames store less",
                         bale_message(), plan->frames, plan->kept, bale_bytes_text(plan->file_size).text,
                         bale_bytes_text(plan->disk_free).text);
    if (too_much_memory)
        return BALE_EMEMORY;
    return too_much_disk ? BALE_EFILE : BALE_OK;
}

bale_status bale_run_plan(const bale_model *model, const bale_run_options *options, bale_plan *plan)
{
    if (!model || !options || !plan)
        return bale_null_argument();
    bale_swarm_job job;
    bale_status status = bale_job_plan(&job, model, options);
    if (status == BALE_OK && options->swarm.native == BALE_NATIVE_ON)
        status = bale_cache_native_code(&job.binding);
    if (status == BALE_OK)
        *plan = job.plan;
    bale_job_free(&job);
    return status;
}
