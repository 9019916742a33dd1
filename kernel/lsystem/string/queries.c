/* The turtle walks the string's image under the homomorphism, as it would to draw it. A query that the homomorphism
 * rewrites is not in that image, and keeps its parameters. */
#include "lsystem/string/queries.h"

#include "base/interrupt.h"
#include "lsystem/rules/pose.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    double pose[BALE_POSE_NUMBERS], elasticity;
    bale_extra_state extra;
} turtle_state;

typedef struct {
    size_t in_string, in_image;
} query_place;

typedef struct {
    bale_rules rules; /* a copy, whose homomorphism has the globals of the present step */
    bale_rewriter rewriter;
    bale_string images[2];
    query_place *queries;
    turtle_state *saved;
    size_t query_count, saved_count;
} query_filler;

static void execute(const bale_rules *rules, uint32_t signature, const float *values, turtle_state *now)
{
    const bale_turtle_command *command = &rules->signatures[signature].command;
    double numbers[3] = {command->reads ? command->value * (double)values[command->parameter] : command->value,
                         command->cosine, command->sine};
    if (command->opcode == BALE_TURTLE_TURN) {
        if (command->reads)
            bale_operation_evaluate(BALE_OP_SINCOS, numbers);
        bale_swing(now->pose + command->from, now->pose + command->to, numbers[1], numbers[2]);
    } else if (command->opcode == BALE_TURTLE_LEVEL) {
        bale_level(now->pose, bale_vertical_of(rules->system.grammar));
    } else if (bale_changes(command, BALE_TURTLE_ELASTICITY)) {
        now->elasticity = *numbers + (command->reads ? 0 : now->elasticity);
    } else if (now->extra.is_dropped) {
        return;
    } else if (command->opcode == BALE_TURTLE_FORWARD) {
        bale_move_forward(rules, now->pose, now->elasticity, &now->extra, bale_draws_segment(command), *numbers);
    } else if (command->opcode == BALE_TURTLE_SHAPE) {
        bale_move_past_surface(rules, signature, values, now->pose, &now->extra);
    } else if (bale_reads_all(command)) {
        bale_steer(rules, signature, values, now->pose, &now->extra);
    }
}

static void answer(const bale_rules *rules, const double *pose, const bale_string *string, size_t at)
{
    const bale_grammar *grammar = rules->system.grammar;
    const bale_meaning meaning = bale_meaning_of(grammar, string->signatures[at]);
    const double sign = meaning == BALE_QUERY_UP ? bale_sign_of_up(grammar) : 1;
    for (uint32_t k = 0; k < BALE_MIN(rules->signatures[string->signatures[at]].arity, 3); k++)
        bale_values_at(string, at)[k] = (float)(sign * pose[3 * (meaning - BALE_QUERY_HEADING) + k] + 0);
}

/* A string on its way need not pair its brackets, so a `]` that closes nothing is passed over. */
static bale_status walk(query_filler *f, const bale_string *image, const bale_string *string)
{
    const bale_rules *rules = &f->rules;
    turtle_state now = {.elasticity = rules->system.elasticity, .extra = bale_first_extra_state(&rules->system)};
    memcpy(now.pose, bale_start_of(&rules->system).placement.of, sizeof now.pose);
    f->saved_count = 0;
    for (size_t i = 0, next = 0; next < f->query_count; i++) {
        const bale_signature_facts *facts = &rules->signatures[image->signatures[i]];
        BALE_TRY(bale_check_interrupt_at(i));
        if (i == f->queries[next].in_image) {
            answer(rules, now.pose, string, f->queries[next++].in_string);
        } else if (facts->nesting > 0) {
            BALE_TRY(bale_check_nesting(rules, f->saved_count));
            BALE_APPEND(f->saved, f->saved_count, now);
        } else if (facts->nesting < 0 && f->saved_count > 0) {
            now = f->saved[--f->saved_count];
        } else if (facts->command.opcode != BALE_TURTLE_NOTHING) {
            BALE_TRY(bale_reads_all(&facts->command) ? bale_check_parameters(rules, image, i) : BALE_OK);
            execute(rules, image->signatures[i], bale_values_at(image, i), &now);
        }
    }
    return BALE_OK;
}

/* By the actions of the pass that has just been made. */
static void follow_queries(query_filler *f)
{
    const uint16_t *actions = f->rewriter.actions;
    size_t kept = 0;
    for (size_t i = 0, next = 0, place = 0; next < f->query_count; i++) {
        if (i == f->queries[next].in_image && actions[i] == BALE_KEPT)
            f->queries[kept++] = (query_place){f->queries[next++].in_string, place};
        else if (i == f->queries[next].in_image)
            next++;
        if (actions[i] != BALE_DROPPED)
            place +=
                actions[i] == BALE_KEPT ? 1 : bale_count_of(f->rules.system.grammar->rules[actions[i] - 1].successor);
    }
    f->query_count = kept;
}

static bale_status fill(query_filler *f, const bale_string *string, const double *globals)
{
    const bale_grammar *grammar = f->rules.system.grammar;
    f->query_count = 0;
    for (size_t i = 0; i < string->length; i++)
        if (bale_is_query(bale_meaning_of(grammar, string->signatures[i])))
            BALE_APPEND(f->queries, f->query_count, ((query_place){i, i}));
    const bale_string *image = string;
    int64_t level = f->rules.system.depths[BALE_HOMOMORPHISM];
    if (level > 0)
        memcpy((double *)bale_pass_at(&f->rules, level).globals, globals, grammar->global_count * sizeof *globals);
    for (size_t pass = 0; level > 0 && f->query_count > 0; image = &f->images[pass++ % 2]) {
        BALE_TRY(bale_rewrite(&f->rewriter, bale_whole(image), &level, &f->images[pass % 2]));
        follow_queries(f);
    }
    return walk(f, image, string);
}

static bale_status derive(query_filler *f, bale_rewriter *rewriter, bale_string *string, int64_t *level, int64_t lowest)
{
    const bale_rules *rules = rewriter->rules;
    const int64_t last = rules->system.depths[BALE_HOMOMORPHISM];
    BALE_TRY(bale_rewriter_prepare(&f->rewriter, &f->rules, rewriter->backend, rewriter->threads));
    while (*level > lowest) {
        const bool starts_step = *level > last && bale_kind_at(&rules->system, *level) == BALE_PRODUCTION;
        const bool waits = starts_step && rules->system.grammar->answers_late && *level == bale_top_level(rules);
        if ((starts_step && !waits) || *level == last)
            BALE_TRY(fill(f, string, bale_pass_at(rules, *level).globals));
        const int64_t next = *level - 1;
        BALE_TRY(bale_rewrite_down(rewriter, string, level, next));
        *level = waits ? next : *level; /* what failed before the first answers may yet apply */
    }
    return BALE_OK;
}

bale_status bale_derive_string(bale_rewriter *rewriter, bale_string *string, int64_t *level, int64_t lowest)
{
    const bale_rules *rules = rewriter->rules;
    if (!rules->has_queries)
        return bale_rewrite_down(rewriter, string, level, lowest);
    query_filler f = {.rules = *rules};
    f.rules.globals = calloc(2 * (size_t)rules->system.grammar->global_count + 1, sizeof(double));
    const bale_status status = f.rules.globals ? derive(&f, rewriter, string, level, lowest) : bale_out_of_memory();
    bale_rewriter_free(&f.rewriter);
    bale_string_free(&f.images[0]);
    bale_string_free(&f.images[1]);
    free(f.rules.globals);
    free(f.queries);
    free(f.saved);
    return status;
}
