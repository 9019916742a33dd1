#include "lsystem/rules/system.h"

#include "base/memory.h"
#include "ir/rule_program.h"
#include "lsystem/rules/wall.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_PASSES = 1000, FRACTINT_DEPTH = 2, FRACTINT_COLOR = 15, CPFG_COLOR = 128, CPFG_ANGLE = 45 };

#define MOST_DEPTH INT64_C(1000000000000)

bale_fractal_options bale_fractal_defaults(void) { return (bale_fractal_options){.depth = BALE_FROM_MODEL}; }

typedef struct {
    bale_system *system;
    bale_value *nodes;
} binder;

static bale_status evaluate(const binder *b, const bale_source *source, bale_expression expression, double *value)
{
    BALE_TRY(bale_evaluate_constant(b->system->grammar, expression, b->system->defines, b->nodes, value));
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
            if (same && grammar->defines[i].is_fixed && given->value[0] != grammar->defines[i].value)
                return bale_fail(BALE_EARGUMENT, "an #if reads '%s', so it must be set when %s is compiled",
                                 given->name, grammar->source.name);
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

static bale_status bind_rules(const binder *b)
{
    const bale_grammar *grammar = b->system->grammar;
    for (uint32_t number = 0; number <= grammar->rule_count; number++) {
        const bale_range arguments = bale_arguments_of(grammar, bale_rule_numbered(grammar, number)->successor);
        for (uint32_t i = arguments.first; i < arguments.end; i++) {
            double *value = &b->system->values[i];
            if (bale_varies(grammar, grammar->arguments[i]))
                continue;
            BALE_TRY(evaluate(b, &grammar->source, grammar->arguments[i], value));
            if (grammar->dialect != BALE_DIALECT_FRACTINT && isinf(*value = bale_round_f32(*value)))
                return bale_source_fail(&grammar->source, grammar->arguments[i].at,
                                        "this is too large for a parameter, which is f32");
        }
        if (number < grammar->rule_count)
            b->system->depths[grammar->rules[number].kind] = 1;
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
                                "the model has no 'derivation length:'; add one, or give %s",
                                bale_spell_options("--depth"));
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
    double *const values[] = {&system->angle,  &system->angle_divisor, &system->width,      &system->width_step,
                              &system->color,  &system->color_step,    &system->elasticity, &system->elasticity_step,
                              system->tropism, system->tropism + 1,    system->tropism + 2};
    for (bale_key key = BALE_KEY_ANGLE; key <= BALE_KEY_TROPISM_Z; key++)
        BALE_TRY(bind_key(b, key, values[key - BALE_KEY_ANGLE]));
    system->width = system->grammar->has_width ? system->width : 0;
    if (system->angle_divisor == 0)
        return bale_source_fail(keys[BALE_KEY_ANGLE_FACTOR].source, keys[BALE_KEY_ANGLE_FACTOR].value.at,
                                "an angle factor cannot be 0");
    if (options->has_angle && !isfinite(options->angle))
        return bale_fail(BALE_EARGUMENT, "the angle must be finite");
    system->angle = options->has_angle ? options->angle : system->angle;
    system->angle_divisor = options->has_angle ? 1 : system->angle_divisor;
    return BALE_OK;
}

static bale_status bind_tropism(bale_system *system)
{
    const bale_keyed_value *elasticity = &system->grammar->keys[BALE_KEY_ELASTICITY];
    double operands[6] = {system->tropism[0], system->tropism[1], system->tropism[2]};
    bale_operation_evaluate(BALE_OP_NORMALIZE, operands);
    memcpy(system->tropism, operands + 3, sizeof system->tropism);
    if (system->elasticity != 0 && !bale_has_tropism(system))
        return bale_source_fail(elasticity->source, elasticity->value.at,
                                "an elasticity needs a tropism with a direction, such as  tropism: T: 0 -1 0");
    return BALE_OK;
}

static bale_status bind_tropism_line(const binder *b, const bale_tropism_line *line, bale_tropism *tropism)
{
    double angle[3] = {0};
    double intensity = 1;
    const bale_keyed_value *given[] = {line->direction, line->direction + 1, line->direction + 2, &line->elasticity,
                                       &line->step,     &line->angle,        &line->intensity};
    double *const values[] = {
        tropism->direction, tropism->direction + 1, tropism->direction + 2, &tropism->elasticity, &tropism->step, angle,
        &intensity};
    for (size_t i = 0; i < BALE_COUNT_OF(given); i++)
        BALE_TRY(given[i]->source ? evaluate(b, given[i]->source, given[i]->value, values[i]) : BALE_OK);
    const double length = bale_normalize3(tropism->direction);
    for (size_t k = 0; line->intensity.source && k < 3; k++)
        tropism->direction[k] *= fmin(intensity, length);
    *angle = line->is_torque ? 0 : *angle;
    bale_operation_evaluate(BALE_OP_SINCOS, angle);
    tropism->cosine = angle[1];
    tropism->sine = angle[2];
    return BALE_OK;
}

static bale_status bind_seed(const binder *b, const bale_fractal_options *options)
{
    const bale_keyed_value *given = &b->system->grammar->keys[BALE_KEY_SEED];
    double seed = 0;
    BALE_TRY(bind_key(b, BALE_KEY_SEED, &seed));
    if (given->source && (!bale_is_count(seed, 0) || seed > 0x1p53))
        return bale_source_fail(given->source, given->value.at,
                                "a seed must be a whole number from 0 to 2^53, but is %.15g", seed);
    b->system->seed = options->has_seed ? options->seed : (uint64_t)round(seed);
    return BALE_OK;
}

static bale_status bind_all(const binder *b, const bale_fractal_options *options)
{
    BALE_TRY(bind_defines(b->system, options));
    BALE_TRY(bind_rules(b));
    BALE_TRY(bind_depths(b, options->depth));
    BALE_TRY(bind_seed(b, options));
    BALE_TRY(bind_turtle(b, options));
    for (uint32_t i = 0; i < b->system->grammar->tropism_count; i++)
        BALE_TRY(bind_tropism_line(b, &b->system->grammar->tropisms[i], &b->system->tropisms[i]));
    BALE_TRY(bind_tropism(b->system));
    return bale_bind_wall(b->system);
}

bale_status bale_system_bind(bale_system *system, const bale_grammar *grammar, const bale_fractal_options *options)
{
    *system = (bale_system){.grammar = grammar,
                            .values = calloc(grammar->argument_count + 1, sizeof(double)),
                            .defines = calloc(grammar->define_count + 1, sizeof(double))};
    const binder b = {system, calloc(grammar->node_count + 1, sizeof(bale_value))};
    const bale_status status =
        system->values && system->defines && b.nodes ? bind_all(&b, options) : bale_out_of_memory();
    free(b.nodes);
    return status;
}

void bale_system_free(bale_system *system)
{
    bale_free_wall(system);
    free(system->values);
    free(system->defines);
}

bale_subtree_summary bale_start_of(const bale_system *system)
{
    bale_subtree_summary start = bale_empty_summary;
    start.joint = BALE_NO_JOINT;
    start.width = bale_set_to((float)system->width);
    start.color = bale_set_to((float)system->color);
    if (system->grammar->dialect == BALE_DIALECT_CPFG)
        start.placement = (bale_placement){{0, 1, 0, -1, 0, 0, 0, 0, 1, [BALE_SECOND_HEADING] = 1}};
    return start;
}
