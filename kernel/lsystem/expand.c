/* Prints the derived string: depth first, without storing it, unless the rules need the whole string. */
#include "lsystem/string/queries.h"

#include "base/json.h"
#include "base/memory.h"
#include "lsystem/fractal.h"
#include "simd/stream.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    bale_range rest;
    uint32_t first_module;
    int64_t level;
    uint64_t stream;
    size_t first_argument, next_argument;
} frame;

typedef struct {
    const bale_grammar *grammar;
    FILE *out;
    bool has_begun;
    bale_rewriter rewriter;
    bale_string string;
    frame *frames;
    double *arguments; /* of the frames */
    double *successor; /* those of the last rule that was applied */
    size_t frame_count, argument_count;
} writer;

/* With as few digits as give that f32. */
static void put_parameter(FILE *out, double value)
{
    if (!isfinite(value)) {
        fputs(isnan(value) ? "nan" : &"-inf"[value > 0], out);
        return;
    }
    char text[32];
    for (int digits = 6; snprintf(text, sizeof text, "%.*g", digits, value) > 0 && strtof(text, NULL) != (float)value;)
        digits++;
    bale_json_number(out, strtod(text, NULL));
}

static void put_module(writer *w, uint32_t signature, const double *values)
{
    const bale_signature parts = w->grammar->signatures[signature];
    if (w->has_begun && w->grammar->dialect == BALE_DIALECT_LOGO)
        putc_unlocked(' ', w->out);
    w->has_begun = true;
    for (const char *name = w->grammar->letters[parts.letter].name; *name; name++)
        putc_unlocked(*name, w->out);
    for (uint32_t k = 0; k < parts.arity; k++) {
        if (w->grammar->dialect == BALE_DIALECT_FRACTINT) {
            bale_json_number(w->out, values[k]);
            continue;
        }
        fputc(k == 0 ? '(' : ',', w->out);
        put_parameter(w->out, values[k]);
        fputs(k + 1 == parts.arity ? ")" : "", w->out);
    }
}

/* Goes into the successor of the rule that has just been applied. A frame that has ended is reused. */
static bale_status enter(writer *w, const bale_rule *rule, int64_t level, uint64_t id)
{
    if (w->frame_count > 0 && !bale_count_of(w->frames[w->frame_count - 1].rest))
        w->argument_count = w->frames[--w->frame_count].first_argument;
    const uint64_t stream = id + bale_deriver_of(&w->rewriter)->pass.key;
    const frame entered = {rule->successor, rule->successor.first, level, stream, w->argument_count, w->argument_count};
    BALE_APPEND(w->frames, w->frame_count, entered);
    for (uint32_t i = 0; i < bale_count_of(bale_arguments_of(w->grammar, rule->successor)); i++)
        BALE_APPEND(w->arguments, w->argument_count, w->successor[i]);
    return BALE_OK;
}

static bale_status put_as_found(writer *w)
{
    bale_deriver *deriver = bale_deriver_of(&w->rewriter);
    w->successor = calloc(deriver->rules->most_arguments + 1, sizeof *w->successor);
    if (!w->successor)
        return bale_out_of_memory();
    bale_evaluate_axiom(deriver, w->successor);
    BALE_TRY(enter(w, &w->grammar->axiom, bale_top_level(deriver->rules), 0));
    while (w->frame_count > 0 && !ferror_unlocked(w->out)) {
        frame *top = &w->frames[w->frame_count - 1];
        if (!bale_count_of(top->rest)) {
            w->argument_count = w->frames[--w->frame_count].first_argument;
            continue;
        }
        const bale_module *module = &w->grammar->modules[top->rest.first];
        const bale_single_module single = {module->signature,
                                           bale_child_id(top->stream, top->rest.first++ - top->first_module),
                                           w->arguments ? w->arguments + top->next_argument : w->successor};
        top->next_argument += bale_count_of(module->arguments);
        int64_t level = top->level;
        const bale_rule *rule = bale_rewrite_module(deriver, single, &level, w->successor);
        if (rule)
            BALE_TRY(enter(w, rule, level - 1, single.id));
        else
            put_module(w, single.signature, single.values);
    }
    return BALE_OK;
}

static bale_status put_whole(writer *w)
{
    const bale_rules *rules = w->rewriter.rules;
    int64_t level = bale_top_level(rules);
    BALE_TRY(bale_check_levels(rules));
    BALE_TRY(bale_string_of_axiom(&w->string, bale_deriver_of(&w->rewriter)));
    BALE_TRY(bale_derive_string(&w->rewriter, &w->string, &level, rules->system.depths[BALE_HOMOMORPHISM]));
    for (size_t i = 0; i < w->string.length && !ferror_unlocked(w->out); i++) {
        double values[BALE_MAX_PARAMETERS] = {0};
        for (uint32_t k = 0; k < rules->signatures[w->string.signatures[i]].arity; k++)
            values[k] = w->string.values[w->string.starts[i] + k];
        put_module(w, w->string.signatures[i], values);
    }
    return BALE_OK;
}

static bale_status put_string(writer *w, bale_rules *rules, const bale_fractal_options *options)
{
    bale_fractal_plan plan = {0};
    BALE_TRY(bale_resolve_options(&plan, options));
    BALE_TRY(bale_rules_bind(rules, w->grammar, NULL, options));
    if (!rules->has_queries) /* it only feeds the turtle */
        rules->system.depths[BALE_HOMOMORPHISM] = 0;
    BALE_TRY(bale_rewriter_prepare(&w->rewriter, rules, plan.backend, plan.threads));
    BALE_TRY(bale_needs_string(rules) || options->method == BALE_METHOD_STRING ? put_whole(w) : put_as_found(w));
    fputc('\n', w->out);
    return ferror(w->out) ? bale_fail(BALE_EFILE, "cannot write the string: %s", strerror(errno)) : BALE_OK;
}

bale_status bale_grammar_expand(const bale_grammar *grammar, const bale_fractal_options *options, FILE *out)
{
    if (!grammar || !out)
        return bale_null_argument();
    const bale_fractal_options defaults = bale_fractal_defaults();
    bale_rules rules = {0};
    writer w = {.grammar = grammar, .out = out};
    flockfile(out);
    const bale_status status = put_string(&w, &rules, options ? options : &defaults);
    funlockfile(out);
    free(w.frames);
    free(w.arguments);
    free(w.successor);
    bale_string_free(&w.string);
    bale_rewriter_free(&w.rewriter);
    bale_rules_free(&rules);
    return status;
}
