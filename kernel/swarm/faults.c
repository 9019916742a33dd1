#include "swarm/faults.h"

#include <inttypes.h>

#define WORST_UNREMARKED_ROUNDING 1e-3

enum { LARGEST_EXACT_F32 = 1 << 24 };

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
    faults->poses_not_finite += sweep->counts.poses_not_finite;
    faults->vars_not_finite += sweep->counts.vars_not_finite;
    faults->running += sweep->counts.running;
    faults->strays += sweep->counts.strays;
    const bale_symbol *symbols = swarm->binding.syntax->symbols;
    for (size_t i = 0; sweep->counts.vars_not_finite && !faults->var; i++)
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
    faults->left_flow += other->left_flow;
    faults->running += other->running;
    faults->strays += other->strays;
    faults->rounding = other->rounding.error > faults->rounding.error ? other->rounding : faults->rounding;
    faults->var = BALE_MAX(faults->var, other->var);
    for (size_t i = 0; i < BALE_COUNT_OF(faults->left_out); i++)
        faults->left_out[i] = BALE_MAX(faults->left_out[i], other->left_out[i]);
}

bool bale_faults_fit(const bale_faults *faults, const bale_syntax *syntax)
{
    return faults->var <= syntax->symbol_count && (faults->var > 0 || faults->vars_not_finite == 0) &&
           faults->rounding.statement < syntax->statement_count;
}

#define warn_at(warner, syntax, at, ...) \
    (bale_source_describe(&(syntax)->source, (at), "warning", __VA_ARGS__), bale_emit_warning(warner))

static void warn_if_inexact(const bale_syntax *syntax, bale_word word, uint64_t largest, bale_warner warner)
{
    const bale_node *use = bale_syntax_find_use(syntax, word);
    if (use && largest > LARGEST_EXACT_F32)
        warn_at(warner, syntax, use->at,
                "'%s' reaches %" PRIu64 ", but in f32 it is exact only up to %d; use precision f64",
                bale_words[word].spelling, largest, LARGEST_EXACT_F32);
}

void bale_warn_of_counts(const bale_syntax *syntax, bale_precision precision, uint64_t last_id, uint64_t steps,
                         bale_warner warner)
{
    if (precision != BALE_F32)
        return;
    warn_if_inexact(syntax, BALE_WORD_ID, last_id, warner);
    warn_if_inexact(syntax, BALE_WORD_STEP, steps, warner);
}

static bool is_stopped(bale_word word) { return word == BALE_WORD_STOPPED; }
static bool is_negation(bale_word word) { return word == BALE_WORD_NOT || word == BALE_WORD_EQUAL; }

static void warn_of_statistic(const bale_syntax *syntax, uint32_t index, const bale_faults *faults, uint64_t turtles,
                              bale_warner warner)
{
    const bale_statistic_rule *rule = &syntax->statistics[index];
    if (faults->left_out[index])
        warn_at(warner, syntax, rule->at, "values that are not finite were left out: as many as %" PRIu64 " at a frame",
                faults->left_out[index]);
    if (faults->running && rule->kind == BALE_MEAN && bale_expression_uses(syntax, rule->condition, is_stopped) &&
        !bale_expression_uses(syntax, rule->condition, is_negation))
        warn_at(warner, syntax, rule->at,
                "this leaves out the %" PRIu64 " of %" PRIu64 " turtles that were still running at the end",
                faults->running, turtles);
}

void bale_warn_of_volumes(const bale_syntax *syntax, const bale_frame *last, bale_warner warner)
{
    for (size_t i = 0; i < last->statistic_count; i++) {
        const bale_statistic *s = &last->statistics[i];
        if (s->tiny > (s->n - s->outside) / 2)
            warn_at(warner, syntax, syntax->statistics[i].at,
                    "most of these weights are too small for a volume to keep 7 digits of them; use a smaller unit");
        if (s->n > 0 && s->outside == s->n)
            warn_at(warner, syntax, syntax->statistics[i].at,
                    "all %" PRIu64 " entries at the last frame lay outside this volume", s->n);
    }
}

void bale_warn_of_faults(const bale_syntax *syntax, const bale_faults *faults, uint64_t turtles, bale_warner warner)
{
#define ENDED "%" PRIu64 " of %" PRIu64 " turtles ended "
#define NOT_FINITE " that is not finite (NaN or infinite)"
    const char *model = syntax->source.name;
    if (faults->poses_not_finite)
        bale_warn(warner, model, ENDED "with a position or a frame" NOT_FINITE, faults->poses_not_finite, turtles);
    if (faults->vars_not_finite)
        bale_warn(warner, model, ENDED "with a var, such as '%.80s'," NOT_FINITE, faults->vars_not_finite, turtles,
                  syntax->symbols[faults->var - 1].name);
    if (faults->strays)
        bale_warn(warner, model,
                  ENDED "on the wrong side of a wall; goto%s ignores walls, whereas fd and move meet them",
                  faults->strays, turtles, syntax->wraps ? ", like a wrap," : "");
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        warn_of_statistic(syntax, i, faults, turtles, warner);
    if (faults->capped_moves)
        bale_warn(warner, model,
                  "%" PRIu64 " move%s cut short by the cap on bounces: %d hits in a move, or %d in a row that get no "
                  "further; is a move far too long, or a wall flat?",
                  faults->capped_moves, faults->capped_moves == 1 ? " was" : "s were", BALE_MOST_HITS,
                  BALE_MOST_STALLS);
    if (faults->rounding.error > WORST_UNREMARKED_ROUNDING)
        warn_at(warner, syntax, syntax->statements[faults->rounding.statement].at,
                "in f32, rounding changes this move by %.3g%% of its length, since it is so short beside the position "
                "or the way travelled; use precision f64, with store f32 if the file must stay small",
                100 * fmin(faults->rounding.error, 1));
}
