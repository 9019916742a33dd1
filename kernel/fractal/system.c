#include "fractal/system.h"

#include "base/memory.h"
#include "geom/operations.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PASSES = 1000, FRACTINT_DEPTH = 2, FRACTINT_COLOR = 15, CPFG_COLOR = 128, CPFG_ANGLE = 45 };

#define MOST_DEPTH INT64_C(1000000000000)

bale_fractal_options bale_fractal_defaults(void) { return (bale_fractal_options){.depth = BALE_FROM_MODEL}; }

static double apply(bale_operation operation, double a, double b)
{
    double operands[4] = {a, b};
    bale_operation_evaluate(operation, operands);
    return operands[bale_operation_types[operation].inputs];
}

static double sine(double degrees)
{
    double operands[3] = {degrees};
    bale_operation_evaluate(BALE_OP_SINCOS, operands);
    return operands[2];
}

/* By the engine's own functions, so that every machine agrees. */
static double value_of_word(bale_word word, double a, double b)
{
    switch (word) {
#define SAME_NAME(NAME) \
    case BALE_WORD_##NAME: return apply(BALE_OP_##NAME, a, b)
        SAME_NAME(NEGATE);
        SAME_NAME(ADD);
        SAME_NAME(SUBTRACT);
        SAME_NAME(MULTIPLY);
        SAME_NAME(DIVIDE);
        SAME_NAME(POWER);
        SAME_NAME(LESS);
        SAME_NAME(LESS_EQUAL);
        SAME_NAME(EQUAL);
        SAME_NAME(NOT_EQUAL);
        SAME_NAME(AND);
        SAME_NAME(OR);
        SAME_NAME(ABS);
        SAME_NAME(SQRT);
        SAME_NAME(EXP);
        SAME_NAME(LOG);
        SAME_NAME(FLOOR);
        SAME_NAME(ASIN);
        SAME_NAME(ACOS);
        SAME_NAME(ATAN2);
#undef SAME_NAME
    case BALE_WORD_GREATER: return a > b;
    case BALE_WORD_GREATER_EQUAL: return a >= b;
    case BALE_WORD_NOT: return a == 0;
    case BALE_WORD_MOD: return fmod(a, b);
    case BALE_WORD_ATAN: return apply(BALE_OP_ATAN2, a, 1);
    case BALE_WORD_SIN: return sine(a);
    case BALE_WORD_COS: return apply(BALE_OP_SINCOS, a, 0);
    default: return sine(a) / apply(BALE_OP_SINCOS, a, 0);
    }
}

typedef struct {
    bale_system *system;
    double *results; /* by node */
} binder;

static bale_status evaluate(const binder *b, const bale_source *source, bale_expression expression, double *value)
{
    for (uint32_t i = expression.first; i < expression.end; i++) {
        const bale_node *node = &b->system->grammar->nodes[i];
        if (bale_word_draws(node->word))
            return bale_source_fail(source, node->at, "random numbers are not supported in an L-system");
        if (node->word == BALE_WORD_LITERAL || node->word == BALE_WORD_NAME)
            *value = node->word == BALE_WORD_NAME ? b->system->defines[node->symbol] : node->literal;
        else
            *value = value_of_word(node->word, b->results[node->arguments[0]], b->results[node->arguments[1]]);
        b->results[i] = *value;
    }
    return isfinite(*value) ? BALE_OK
                            : bale_source_fail(source, expression.at, "this is %g, which is not finite", *value);
}

/* Where the model is silent, *value stays as it is. */
static bale_status bind_key(const binder *b, bale_key key, double *value)
{
    const bale_keyed_value *given = &b->system->grammar->keys[key];
    return given->source ? evaluate(b, given->source, given->value, value) : BALE_OK;
}

static bale_status bind_depth(const binder *b, bale_key key, int64_t most, int64_t *depth)
{
    const bale_keyed_value *given = &b->system->grammar->keys[key];
    double value = (double)*depth;
    BALE_TRY(bind_key(b, key, &value));
    if (given->source && (!bale_is_count(value, 0) || value > (double)most))
        return bale_source_fail(given->source, given->value.at,
                                "a depth must be a whole number from 0 to %" PRId64 ", but is %.15g", most, value);
    *depth = (int64_t)round(value);
    return BALE_OK;
}

static bale_status bind_defines(bale_system *system, const bale_fractal_options *options)
{
    const bale_grammar *grammar = system->grammar;
    for (uint32_t i = 0; i < grammar->define_count; i++)
        system->defines[i] = grammar->defines[i].value;
    for (size_t k = 0; k < options->parameter_count; k++) {
        const bale_parameter *given = options->parameters ? &options->parameters[k] : NULL;
        if (!given || !given->name || given->width != 1)
            return bale_fail(BALE_EARGUMENT, "each #define that is set needs a name and one number");
        bale_spelling spelling = bale_spelling_of(given->name, strlen(given->name));
        bool found = false;
        for (uint32_t i = 0; i < grammar->define_count; i++) {
            const bool same = strcmp(grammar->defines[i].name, given->name) == 0;
            system->defines[i] = same ? given->value[0] : system->defines[i];
            found |= same;
            bale_spelling_offer(&spelling, grammar->defines[i].name);
        }
        if (!found)
            return bale_fail(BALE_EARGUMENT, "%s has no #define of a number called '%s'%s", grammar->source.name,
                             given->name, bale_spelling_hint(&spelling).text);
    }
    return BALE_OK;
}

/* cpfg stores each in f32. */
static bale_status bind_arguments(const binder *b, bale_range modules)
{
    const bale_grammar *grammar = b->system->grammar;
    for (const bale_module *module = grammar->modules + modules.first; module < grammar->modules + modules.end;
         module++) {
        for (uint32_t i = module->arguments.first; i < module->arguments.end; i++) {
            double *value = &b->system->values[i];
            BALE_TRY(evaluate(b, &grammar->source, grammar->arguments[i], value));
            if (grammar->dialect == BALE_DIALECT_CPFG && isinf(*value = (float)*value))
                return bale_source_fail(&grammar->source, grammar->arguments[i].at,
                                        "this is too large for a parameter, which is f32");
        }
    }
    return BALE_OK;
}

static const char *what_it_needs(const bale_grammar *grammar, const bale_rule *rule)
{
    if (bale_count_of(rule->left) || bale_count_of(rule->right))
        return "context";
    if (bale_count_of(rule->predecessor) > 1)
        return "several symbols to rewrite";
    if (bale_count_of(grammar->modules[rule->predecessor.first].arguments))
        return "parameters";
    if (rule->condition.end)
        return "a condition";
    return rule->weight.end ? "a weight" : NULL;
}

/* Of two rules for one symbol, the first wins. */
static bale_status bind_rules(const binder *b)
{
    bale_system *system = b->system;
    const bale_grammar *grammar = system->grammar;
    BALE_TRY(bind_arguments(b, grammar->axiom));
    for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
        if (what_it_needs(grammar, rule))
            return bale_source_fail(&grammar->source, rule->at,
                                    "this rule has %s, which is not supported: a rule must "
                                    "rewrite one plain symbol, always in the same way",
                                    what_it_needs(grammar, rule));
        BALE_TRY(bind_arguments(b, rule->successor));
        const bale_rule **slot =
            &system
                 ->rules[(size_t)rule->kind * grammar->letter_count + grammar->modules[rule->predecessor.first].letter];
        *slot = *slot ? *slot : rule;
        system->depths[rule->kind] = 1;
    }
    return BALE_OK;
}

static bale_status bind_depths(const binder *b, int64_t given)
{
    const bale_grammar *grammar = b->system->grammar;
    int64_t *depths = b->system->depths;
    if (given == BALE_FROM_MODEL && grammar->dialect == BALE_DIALECT_FRACTINT)
        given = FRACTINT_DEPTH;
    if (given == BALE_FROM_MODEL && !grammar->keys[BALE_KEY_DEPTH].source && depths[BALE_PRODUCTION])
        return bale_source_fail(&grammar->source, (bale_span){0},
                                "the model has no 'derivation length:'; add one, or give -n");
    if (given < BALE_FROM_MODEL || given > MOST_DEPTH)
        return bale_fail(BALE_EARGUMENT, "the depth must be from 0 to %" PRId64, MOST_DEPTH);
    depths[BALE_PRODUCTION] = BALE_MAX(given, 0);
    if (given == BALE_FROM_MODEL)
        BALE_TRY(bind_depth(b, BALE_KEY_DEPTH, MOST_DEPTH, &depths[BALE_PRODUCTION]));
    BALE_TRY(bind_depth(b, BALE_KEY_DECOMPOSITION_DEPTH, MOST_PASSES, &depths[BALE_DECOMPOSITION]));
    return bind_depth(b, BALE_KEY_HOMOMORPHISM_DEPTH, MOST_PASSES, &depths[BALE_HOMOMORPHISM]);
}

static bale_status bind_turtle(const binder *b, const bale_fractal_options *options)
{
    bale_system *system = b->system;
    const bale_keyed_value *keys = system->grammar->keys;
    system->angle = keys[BALE_KEY_ANGLE_FACTOR].source ? 360 : CPFG_ANGLE;
    system->angle_divisor = system->width = system->color_step = 1;
    system->color = system->grammar->dialect == BALE_DIALECT_FRACTINT ? FRACTINT_COLOR : CPFG_COLOR;
    double elasticity = 0;
    double *const values[] = {&system->angle, &system->angle_divisor, &system->width, &system->width_step,
                              &system->color, &system->color_step,    &elasticity};
    for (bale_key key = BALE_KEY_ANGLE; key <= BALE_KEY_ELASTICITY; key++)
        BALE_TRY(bind_key(b, key, values[key - BALE_KEY_ANGLE]));
    if (system->angle_divisor == 0)
        return bale_source_fail(keys[BALE_KEY_ANGLE_FACTOR].source, keys[BALE_KEY_ANGLE_FACTOR].value.at,
                                "an angle factor cannot be 0");
    if (elasticity != 0)
        return bale_source_fail(keys[BALE_KEY_ELASTICITY].source, keys[BALE_KEY_ELASTICITY].value.at,
                                "tropism is not supported");
    if (options->has_angle && !isfinite(options->angle))
        return bale_fail(BALE_EARGUMENT, "the angle must be finite");
    system->angle = options->has_angle ? options->angle : system->angle;
    system->angle_divisor = options->has_angle ? 1 : system->angle_divisor;
    return BALE_OK;
}

static bale_status bind_all(const binder *b, const bale_fractal_options *options)
{
    BALE_TRY(bind_defines(b->system, options));
    BALE_TRY(bind_rules(b));
    BALE_TRY(bind_depths(b, options->depth));
    return bind_turtle(b, options);
}

bale_status bale_system_bind(bale_system *system, const bale_grammar *grammar, const bale_fractal_options *options)
{
    *system = (bale_system){.grammar = grammar,
                            .values = calloc(grammar->argument_count + 1, sizeof(double)),
                            .defines = calloc(grammar->define_count + 1, sizeof(double)),
                            .rules = calloc(grammar->letter_count + 1, BALE_RULE_KINDS * sizeof(bale_rule *))};
    const binder b = {system, calloc(grammar->node_count + 1, sizeof(double))};
    const bale_status status =
        system->values && system->defines && system->rules && b.results ? bind_all(&b, options) : bale_out_of_memory();
    free(b.results);
    return status;
}

void bale_system_free(bale_system *system)
{
    free(system->values);
    free(system->defines);
    free((void *)system->rules);
}
