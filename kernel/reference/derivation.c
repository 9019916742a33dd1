/* Rewrites the whole string, a module at a time.
 *
 * Patterns match as in The Algorithmic Beauty of Plants: a module's neighbours are those along its own axis. A place is
 * a gap in the string, and has the number of the module after it. Each search starts at a place, and leaves it on the
 * far side of the module that it finds. */
#include "reference/derivation.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "reference/expression.h"
#include "reference/geometry.h"
#include "reference/lsystem.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_MODULES = 1 << 27, MOST_PARAMETERS = 1 << 28 };

static bale_meaning meaning_at(const bale_derived_string *s, size_t at) { return bale_derived_letter(s, at)->meaning; }

static bool has_signature(const bale_derived_string *s, size_t at, const bale_module *wanted)
{
    return bale_derived_origin(s, at)->signature == wanted->signature;
}

/* The first `]` from `at` on that closes no `[` from there on, or else the string's length. */
static size_t branch_end(const bale_derived_string *s, size_t at)
{
    for (size_t open = 0; at < s->length; at++) {
        if (meaning_at(s, at) == BALE_PUSH)
            open++;
        else if (meaning_at(s, at) == BALE_POP && open-- == 0)
            break;
    }
    return at;
}

/* The `[` that pairs with a `]`, or else the string's length. */
static size_t branch_start(const bale_derived_string *s, size_t at)
{
    for (size_t closed = 0; at-- > 0;) {
        if (meaning_at(s, at) == BALE_POP)
            closed++;
        else if (meaning_at(s, at) == BALE_PUSH && closed-- == 0)
            return at;
    }
    return s->length;
}

static bool find_left(const bale_derived_string *s, const bale_module *wanted, size_t *place)
{
    for (size_t passed = 0; passed < s->length;) {
        if (*place == 0 && !s->grammar->is_ring)
            return false;
        const size_t at = (*place + s->length - 1) % s->length;
        *place = at;
        if (has_signature(s, at, wanted))
            return true;
        if (meaning_at(s, at) == BALE_POP && !bale_derived_letter(s, at)->is_ignored)
            *place = branch_start(s, at);
        else if (meaning_at(s, at) != BALE_PUSH && !bale_derived_letter(s, at)->is_ignored)
            return false;
        if (*place == s->length)
            return false;
        passed += at + 1 - *place;
    }
    return false;
}

static bool find_right(const bale_derived_string *s, const bale_module *wanted, size_t *place)
{
    for (size_t passed = 0; passed < s->length;) {
        if (*place == s->length && !s->grammar->is_ring)
            return false;
        const size_t at = *place % s->length;
        *place = at + 1;
        if (has_signature(s, at, wanted))
            return true;
        if (meaning_at(s, at) == BALE_PUSH && !bale_derived_letter(s, at)->is_ignored)
            *place = branch_end(s, at + 1) + 1;
        else if (!bale_derived_letter(s, at)->is_ignored)
            return false;
        if (*place > s->length)
            return false;
        passed += *place - at;
    }
    return false;
}

static bool leave_branch(const bale_derived_string *s, const bale_module *wanted, size_t *place)
{
    const size_t at = branch_end(s, *place);
    *place = at + 1;
    return at < s->length && (bale_count_of(wanted->arguments) == 0 || has_signature(s, at, wanted));
}

/* Formals are numbered in the order of the text. */
static void bind_formals(const bale_derived_string *s, size_t at, const bale_rule *rule, const bale_module *wanted,
                         double *formals)
{
    const uint32_t first = bale_count_of(rule->left) ? rule->left.first : rule->predecessor.first;
    formals += wanted->arguments.first - s->grammar->modules[first].arguments.first;
    for (uint32_t k = 0; k < bale_count_of(wanted->arguments); k++)
        formals[k] = bale_derived_parameter(s, at, k);
}

/* Whether a rule's predecessor starts at `at`, within its contexts. If so, `formals` has their parameters. */
static bool matches(const bale_derived_string *s, size_t at, const bale_rule *rule, double formals[BALE_MAX_FORMALS])
{
    const bale_module *pattern = s->grammar->modules;
    size_t place = at;
    for (uint32_t i = rule->predecessor.first; i < rule->predecessor.end; i++, place++) {
        if (place == s->length || !has_signature(s, place, &pattern[i]))
            return false;
        bind_formals(s, place, rule, &pattern[i], formals);
    }
    for (uint32_t i = rule->right.first; i < rule->right.end; i++) {
        const bool closes = s->grammar->letters[pattern[i].letter].meaning == BALE_POP;
        if (!(closes ? leave_branch(s, &pattern[i], &place) : find_right(s, &pattern[i], &place)))
            return false;
        bind_formals(s, place - 1, rule, &pattern[i], formals);
    }
    place = at;
    for (uint32_t i = rule->left.end; i-- > rule->left.first;) {
        if (!find_left(s, &pattern[i], &place))
            return false;
        bind_formals(s, place, rule, &pattern[i], formals);
    }
    return true;
}

typedef struct {
    const bale_system *system;
    const bale_grammar *grammar;
    double globals[BALE_MAX_GLOBALS], formals[BALE_MAX_FORMALS];
    double *results;           /* by node, so that trying one rule leaves those of the others alone */
    bale_derived_string spare; /* each pass writes over the string before last */
} deriver;

static double named(const deriver *d, const bale_node *node)
{
    switch (node->site) {
    case BALE_NAME_OF_DEFINE: return d->system->defines[node->symbol];
    case BALE_NAME_OF_ARGUMENT: return d->formals[node->symbol];
    case BALE_NAME_OF_GLOBAL: return d->globals[node->symbol];
    default: return bale_scalar_f32(d->results[node->arguments[0]]);
    }
}

static double uniform(uint64_t stream, uint64_t site) { return bale_coarse_unit(bale_draw_bits(stream, site)); }

static double chance(uint64_t stream, uint64_t site) { return bale_chance_unit(bale_draw_bits(stream, site)); }

static double exponential(uint64_t stream, uint64_t site) { return -log(bale_fine_unit(bale_draw_bits(stream, site))); }

/* Box and Muller's. */
static double normal(uint64_t stream, uint64_t site)
{
    return sqrt(2 * exponential(stream, site)) * bale_scalar_cos(360 * uniform(stream, site + 1));
}

static double value(const deriver *d, const bale_node *node, uint64_t stream)
{
    double x[BALE_MAX_ARGUMENTS];
    for (int i = 0; i < BALE_MAX_ARGUMENTS; i++)
        x[i] = d->results[node->arguments[i]];
    switch (node->word) {
    case BALE_WORD_LITERAL: return node->literal;
    case BALE_WORD_NAME: return named(d, node);
    case BALE_WORD_TABULATED: return isnan(x[0]) ? x[0] : d->grammar->table[(size_t)x[0]];
    case BALE_WORD_UNIFORM: return x[0] + (node->is_compared ? chance : uniform)(stream, node->site) * (x[1] - x[0]);
    case BALE_WORD_HENYEY_GREENSTEIN:
        return bale_scalar_henyey_greenstein((node->is_compared ? chance : uniform)(stream, node->site), x[0]);
    case BALE_WORD_EXPONENTIAL: return x[0] * exponential(stream, node->site);
    case BALE_WORD_NORMAL: return x[0] + x[1] * normal(stream, node->site);
    default: return bale_scalar_word(node->word, x);
    }
}

static void evaluate(deriver *d, bale_range nodes, uint64_t stream)
{
    for (uint32_t i = nodes.first; i < nodes.end; i++)
        d->results[i] = value(d, &d->grammar->nodes[i], stream);
}

static bool is_empty(bale_expression expression) { return expression.first == expression.end; }

static double result_of(const deriver *d, bale_expression expression) { return d->results[expression.end - 1]; }

static void run_block(deriver *d, bale_block_kind kind, uint64_t step)
{
    const bale_global_block *block = &d->grammar->blocks[kind];
    evaluate(d, block->nodes, 1 + (uint64_t)kind + bale_pass_key(d->system->seed, step, 0));
    for (uint32_t i = block->assignments.first; i < block->assignments.end; i++) {
        const bale_assignment assignment = d->grammar->assignments[i];
        d->globals[assignment.global] = bale_scalar_f32(d->results[assignment.node]);
    }
}

static bale_status add_module(bale_derived_string *s, uint64_t id, uint32_t origin)
{
    if (s->length == MOST_MODULES)
        return bale_fail(BALE_EMEMORY, "the reference holds the whole string, and at most %d modules", MOST_MODULES);
    BALE_APPEND(s->modules, s->length, ((bale_derived_module){id, origin, (uint32_t)s->parameter_count}));
    return BALE_OK;
}

static bale_status add_parameter(bale_derived_string *s, double parameter)
{
    if (s->parameter_count == MOST_PARAMETERS)
        return bale_fail(BALE_EMEMORY, "the reference holds the whole string, and at most %d parameters",
                         MOST_PARAMETERS);
    BALE_APPEND(s->parameters, s->parameter_count, parameter);
    return BALE_OK;
}

static bale_status keep(const bale_derived_string *old, size_t at, bale_derived_string *next)
{
    BALE_TRY(add_module(next, old->modules[at].id, old->modules[at].origin));
    for (uint32_t k = 0; k < bale_derived_arity(old, at); k++)
        BALE_TRY(add_parameter(next, bale_derived_parameter(old, at, k)));
    return BALE_OK;
}

/* Of a rule whose nodes have been evaluated. */
static bale_status add_successor(const deriver *d, const bale_rule *rule, uint64_t stream, bale_derived_string *next)
{
    const bale_grammar *grammar = d->grammar;
    for (uint32_t i = rule->successor.first; i < rule->successor.end; i++) {
        BALE_TRY(add_module(next, bale_child_id(stream, i - rule->successor.first), i));
        for (uint32_t k = grammar->modules[i].arguments.first; k < grammar->modules[i].arguments.end; k++) {
            const bale_expression argument = grammar->arguments[k];
            const bool varies = grammar->nodes[argument.end - 1].varies;
            BALE_TRY(add_parameter(next, varies ? bale_scalar_f32(result_of(d, argument)) : d->system->values[k]));
        }
    }
    return BALE_OK;
}

/* Each weighted rule displaces the choice so far by its share of the weights so far, which leaves each with its share
 * of them all. */
static const bale_rule *choose(deriver *d, bale_rule_kind kind, const bale_derived_string *s, size_t at,
                               uint64_t stream)
{
    const bale_rule *chosen = NULL;
    double total = 0;
    for (uint32_t i = 0; i < d->grammar->rule_count; i++) {
        const bale_rule *rule = &d->grammar->rules[i];
        if (rule->kind != kind || !matches(s, at, rule, d->formals))
            continue;
        evaluate(d, rule->nodes, stream);
        if (!is_empty(rule->condition) && result_of(d, rule->condition) == 0)
            continue;
        if (is_empty(rule->weight) && total == 0)
            return rule;
        const double weight = is_empty(rule->weight) ? 0 : result_of(d, rule->weight);
        if (weight > 0) {
            total += weight;
            chosen = chance(stream, rule->site) * total < weight ? rule : chosen;
        }
    }
    return chosen;
}

static bale_status rewrite(deriver *d, bale_rule_kind kind, uint64_t step, uint64_t pass, bale_derived_string *s)
{
    const uint64_t key = bale_pass_key(d->system->seed, step, pass);
    const bale_derived_string old = *s;
    *s = d->spare;
    s->length = s->parameter_count = 0;
    d->spare = old;
    for (size_t at = 0; at < old.length;) {
        BALE_TRY(bale_check_interrupt_at(at));
        if (kind == BALE_PRODUCTION && meaning_at(&old, at) == BALE_CUT) {
            at = branch_end(&old, at);
            continue;
        }
        const uint64_t stream = old.modules[at].id + key;
        const bale_rule *rule = choose(d, kind, &old, at, stream);
        BALE_TRY(rule ? add_successor(d, rule, stream, s) : keep(&old, at, s));
        at += rule ? bale_count_of(rule->predecessor) : 1;
    }
    return BALE_OK;
}

static void remove_cuts(bale_derived_string *s)
{
    size_t kept = 0;
    for (size_t at = 0; at < s->length;) {
        if (meaning_at(s, at) == BALE_CUT)
            at = branch_end(s, at);
        else
            s->modules[kept++] = s->modules[at++];
    }
    s->length = kept;
}

static bale_status apply_homomorphism(deriver *d, bale_derived_string *s)
{
    for (uint64_t pass = 1; pass <= (uint64_t)d->system->depths[BALE_HOMOMORPHISM]; pass++)
        BALE_TRY(rewrite(d, BALE_HOMOMORPHISM, 0, pass, s));
    return BALE_OK;
}

static bale_status fill_queries(deriver *d, const bale_derived_string *s)
{
    bool has_queries = false;
    for (size_t at = 0; at < s->length; at++)
        has_queries |= bale_is_query(meaning_at(s, at));
    if (!has_queries)
        return BALE_OK;
    bale_derived_string image = {.grammar = s->grammar};
    bale_status status = BALE_OK;
    for (size_t at = 0; at < s->length && status == BALE_OK; at++)
        status = keep(s, at, &image);
    if (status == BALE_OK)
        status = apply_homomorphism(d, &image);
    if (status == BALE_OK)
        status = bale_reference_answer(d->system, &image, s);
    bale_derived_free(&image);
    return status;
}

static bale_status derive(deriver *d, bale_derived_string *s)
{
    const int64_t *depths = d->system->depths;
    const uint64_t axiom_stream = bale_pass_key(d->system->seed, 0, 0);
    run_block(d, BALE_START, 0);
    evaluate(d, d->grammar->axiom.nodes, axiom_stream);
    BALE_TRY(add_successor(d, &d->grammar->axiom, axiom_stream, s));
    for (uint64_t step = 1; step <= (uint64_t)depths[BALE_PRODUCTION]; step++) {
        run_block(d, BALE_START_EACH, step);
        BALE_TRY(step > 1 || !d->grammar->answers_late ? fill_queries(d, s) : BALE_OK);
        BALE_TRY(rewrite(d, BALE_PRODUCTION, step, 0, s));
        for (uint64_t pass = 1; pass <= (uint64_t)depths[BALE_DECOMPOSITION]; pass++)
            BALE_TRY(rewrite(d, BALE_DECOMPOSITION, step, pass, s));
        run_block(d, BALE_END_EACH, step);
    }
    run_block(d, BALE_END, 0);
    BALE_TRY(depths[BALE_HOMOMORPHISM] ? fill_queries(d, s) : BALE_OK);
    BALE_TRY(apply_homomorphism(d, s));
    if (d->grammar->hides_past_cut)
        remove_cuts(s);
    return BALE_OK;
}

bale_status bale_reference_derive(const bale_system *system, bale_derived_string *s)
{
    const bale_grammar *grammar = system->grammar;
    *s = (bale_derived_string){.grammar = grammar};
    deriver d = {.system = system, .grammar = grammar, .spare = *s};
    d.results = calloc((size_t)grammar->node_count + 1, sizeof *d.results);
    const bale_status status = d.results ? derive(&d, s) : bale_out_of_memory();
    free(d.results);
    bale_derived_free(&d.spare);
    return status;
}

void bale_derived_free(bale_derived_string *s)
{
    free(s->modules);
    free(s->parameters);
}
