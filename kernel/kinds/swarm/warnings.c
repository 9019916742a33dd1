/* What a run is about to do that its user may not mean. */
#include "kinds/swarm/plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define warn(job, ...) bale_warn(bale_warner_of((job)->options), __VA_ARGS__)

static void note_if_lacking(const bale_job *job, bool needed, uint32_t column, const char *name, bale_phrase *list)
{
    const size_t length = strlen(list->text);
    if (needed && !job->binding.starts.given[column])
        snprintf(list->text + length, sizeof list->text - length, "%s%s", length ? "," : "", name);
}

static void warn_of_lacking_fields(const bale_job *job)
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

/* Whether a statement of `start` spoils what a table gives. A mere move may be meant, unless it is to go on from a run.
 */
static bool spoils_starts(const bale_job *job, const bale_statement *statement)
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

static void warn_of_start(const bale_job *job)
{
    const bale_statement *statements = job->syntax->statements;
    for (uint32_t i = 0; i < job->syntax->statement_count; i = statements[i].end) {
        for (uint32_t k = i + 1; statements[i].kind == BALE_DO_START && k < statements[i].end; k++) {
            if (spoils_starts(job, &statements[k])) {
                bale_source_describe(&job->syntax->source, statements[k].at, "warning",
                                     "'start' still runs, so this %s the turtles that %s gives",
                                     bale_statement_moves(statements[k].kind) ? "moves" : "turns", job->options->init);
                bale_pass_on(bale_warner_of(job->options));
                return;
            }
        }
    }
}

static void warn_of_hidden_columns(const bale_job *job)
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

static void warn_of_earlier_run(const bale_job *job, const bale_file_info *earlier)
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

void bale_warn_of_plan(const bale_job *job)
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
        warn(job, job->syntax->source.name, "%s", "--no-frames stores only statistics, and this model has none");
}
