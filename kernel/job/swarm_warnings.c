/* What a run does that its user may not mean. */
#include "job/swarm_plan.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { LARGEST_EXACT_F32 = 1 << 24 };

/* Passes on bale_message(). */
static void pass_on(const bale_job *job)
{
    if (job->options->warn)
        job->options->warn(job->options->context, bale_message());
}

#define warn(job, file, format, ...) (bale_set_message("%s: warning: " format, (file), __VA_ARGS__), pass_on(job))
#define warn_at(job, at, ...) (bale_source_describe(&(job)->syntax->source, (at), "warning", __VA_ARGS__), pass_on(job))

static void warn_if_inexact(const bale_job *job, bale_word word, uint64_t largest)
{
    const bale_node *use = bale_syntax_find_use(job->syntax, word);
    if (use && job->plan.precision == BALE_F32 && largest > LARGEST_EXACT_F32)
        warn_at(job, use->at, "'%s' reaches %" PRIu64 ", but in f32 it is exact only up to %d; use precision f64",
                bale_words[word].spelling, largest, LARGEST_EXACT_F32);
}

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
                warn_at(job, statements[k].at, "'start' still runs, so this %s the turtles that %s gives",
                        bale_statement_moves(statements[k].kind) ? "moves" : "turns", job->options->init);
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
    warn_if_inexact(job, BALE_WORD_ID, job->binding.first_id + (uint64_t)job->plan.all_turtles - 1);
    warn_if_inexact(job, BALE_WORD_STEP, (uint64_t)job->plan.steps);
    if (job->init.earlier)
        warn_of_earlier_run(job, job->init.earlier);
    else
        warn_of_hidden_columns(job);
    if (job->options->init)
        warn_of_start(job);
    if (job->options->no_frames && job->options->output && job->syntax->statistic_count == 0)
        warn(job, job->syntax->source.name, "%s", "--no-frames stores only statistics, and this model has none");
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

void bale_note_last_sweep(bale_faults *faults, const bale_swarm *swarm, const bale_sweep *sweep)
{
    faults->poses_not_finite += sweep->poses_not_finite;
    faults->vars_not_finite += sweep->vars_not_finite;
    const bale_symbol *symbols = swarm->binding.syntax->symbols;
    for (size_t i = 0; sweep->vars_not_finite && !faults->var; i++)
        if (symbols[i].kind == BALE_DO_VAR && !is_finite_everywhere(swarm, &symbols[i]))
            faults->var = i + 1;
}

void bale_note_frame(bale_faults *faults, const bale_frame *frame)
{
    for (size_t i = 0; i < frame->statistic_count; i++)
        faults->left_out[i] = BALE_MAX(faults->left_out[i], frame->statistics[i].not_finite);
}

void bale_add_faults(bale_faults *faults, const bale_faults *other)
{
    faults->poses_not_finite += other->poses_not_finite;
    faults->vars_not_finite += other->vars_not_finite;
    faults->capped_moves += other->capped_moves;
    faults->var = BALE_MAX(faults->var, other->var);
    for (size_t i = 0; i < BALE_COUNT_OF(faults->left_out); i++)
        faults->left_out[i] = BALE_MAX(faults->left_out[i], other->left_out[i]);
}

void bale_warn_of_faults(const bale_job *job, const bale_faults *faults)
{
#define ENDED "%" PRIu64 " of %" PRId64 " turtles ended with "
#define NOT_FINITE " that is not finite (NaN or infinite)"
    const char *model = job->syntax->source.name;
    if (faults->poses_not_finite)
        warn(job, model, ENDED "a position or a frame" NOT_FINITE, faults->poses_not_finite, job->plan.turtles);
    if (faults->vars_not_finite)
        warn(job, model, ENDED "a var, such as '%.80s'," NOT_FINITE, faults->vars_not_finite, job->plan.turtles,
             job->syntax->symbols[faults->var - 1].name);
    for (uint32_t i = 0; i < job->syntax->statistic_count; i++)
        if (faults->left_out[i])
            warn_at(job, job->syntax->statistics[i].at,
                    "values that are not finite were left out: as many as %" PRIu64 " at a frame", faults->left_out[i]);
    if (faults->capped_moves)
        warn(job, model,
             "%" PRIu64
             " move%s cut short by the cap on bounces: %d hits in a move, or %d in a row that get no further; "
             "is a move far too long, or a wall flat?",
             faults->capped_moves, faults->capped_moves == 1 ? " was" : "s were", BALE_MOST_HITS, BALE_MOST_STALLS);
}
