#include "ir/rule_program.h"

#include "base/memory.h"
#include "ir/lower/arithmetic.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    const bale_grammar *grammar;
    bale_rule_program *compiled;
    bale_builder builder;
    bale_value *nodes;
} lowering;

static bale_value lower_name(lowering *l, const bale_node *node, bale_value assigned)
{
    bale_builder *b = &l->builder;
    switch (node->site) {
    case BALE_NAME_OF_DEFINE: return bale_build_source(b, BALE_OP_INPUT, node->symbol);
    case BALE_NAME_OF_ARGUMENT: return bale_build_load(b, l->compiled->first_formal + node->symbol);
    case BALE_NAME_OF_GLOBAL: return bale_build_load(b, l->compiled->first_global + node->symbol);
    default: return bale_build(b, TO_F32, assigned);
    }
}

/* A standard variate, times a scale. Adding -0 changes nothing. */
static bale_value draw(bale_builder *b, bale_variate variate, uint32_t site, bale_value scale)
{
    return bale_build_draw(b, variate, site, scale, bale_build_constant(b, -0.0));
}

static bale_value lower_normal(bale_builder *b, uint32_t site, bale_value mean, bale_value deviation)
{
    const bale_value radius = bale_build(b, SQRT, draw(b, BALE_EXPONENTIAL, site, bale_build_constant(b, 2)));
    const bale_value cosine = bale_build(b, SINCOS, draw(b, BALE_UNIFORM, site + 1, bale_build_constant(b, 360)));
    return bale_build(b, MULTIPLY_ADD, bale_build(b, MULTIPLY, radius, cosine), deviation, mean);
}

/* A draw can add something as it is made, as in 60 + ran(30). */
static bale_value lower_sum(bale_builder *b, bale_value first, bale_value second)
{
    for (int k = 0; k < 2 && b->status == BALE_OK; k++) {
        const bale_instruction made = b->ir.code[b->ir.values[k ? first : second].definition];
        const bale_value_type added = bale_builder_type(b, made.operands[1]);
        if (made.opcode == BALE_OP_DRAW && added.rate == BALE_RATE_CONSTANT && added.constant == 0 &&
            signbit(added.constant))
            return bale_build_draw(b, made.variate, (uint32_t)made.immediate, made.operands[0], k ? second : first);
    }
    return bale_build(b, ADD, first, second);
}

/* The powers of Murray's law. The square of a parameter, which is f32, is exact, so its fourth power is still rounded
 * only once. */
static bale_value lower_power(bale_builder *b, const bale_node *node, const bale_value *x)
{
    if (bale_builder_is(b, x[1], 1.0 / 3))
        return bale_build(b, POWER_THIRD, x[0]);
    if (!bale_builder_is(b, x[1], 4))
        return bale_lower_arithmetic(b, node, x);
    const bale_value square = bale_build(b, MULTIPLY, x[0], x[0]);
    return bale_build(b, MULTIPLY, square, square);
}

static bale_value lower_node(lowering *l, const bale_node *node)
{
    bale_builder *b = &l->builder;
    const bale_variate uniform = node->is_compared ? BALE_CHANCE : BALE_UNIFORM;
    const bale_value x[] = {l->nodes[node->arguments[0]], l->nodes[node->arguments[1]], l->nodes[node->arguments[2]]};
    switch (node->word) {
    case BALE_WORD_NAME: return lower_name(l, node, x[0]);
    case BALE_WORD_TABULATED: return bale_build_lookup(b, 0, x[0]);
    case BALE_WORD_ADD: return lower_sum(b, x[0], x[1]);
    case BALE_WORD_POWER: return lower_power(b, node, x);
    case BALE_WORD_EXPONENTIAL: return draw(b, BALE_EXPONENTIAL, node->site, x[0]);
    case BALE_WORD_NORMAL: return lower_normal(b, node->site, x[0], x[1]);
    case BALE_WORD_HENYEY_GREENSTEIN:
        return bale_build(
            b, HENYEY_GREENSTEIN,
            lower_sum(b, bale_build_constant(b, -1), draw(b, uniform, node->site, bale_build_constant(b, 2))), x[0]);
    case BALE_WORD_UNIFORM:
        if (bale_builder_is(b, x[0], 0))
            return draw(b, uniform, node->site, x[1]);
        return lower_sum(b, x[0], draw(b, uniform, node->site, bale_build(b, SUBTRACT, x[1], x[0])));
    default: return bale_lower_arithmetic(b, node, x);
    }
}

/* Each section has all of the rule's nodes, and pruning leaves those that it needs. */
static void lower_nodes(lowering *l, bale_range nodes)
{
    for (uint32_t i = nodes.first; i < nodes.end; i++)
        l->nodes[i] = lower_node(l, &l->grammar->nodes[i]);
}

static void give(lowering *l, uint32_t result, bale_value value)
{
    bale_build_store(&l->builder, l->compiled->first_result + result, value, 0);
}

static void lower_test(lowering *l, const bale_rule *rule)
{
    bale_builder *b = &l->builder;
    lower_nodes(l, rule->nodes);
    const bale_value one = bale_build_constant(b, 1);
    const bale_value condition = rule->condition.end ? l->nodes[rule->condition.end - 1] : one;
    const bale_value weight = rule->weight.end ? l->nodes[rule->weight.end - 1] : one;
    give(l, BALE_RESULT_SCORE, bale_build(b, SELECT, condition, weight, bale_build_constant(b, 0)));
    if (rule->weight.end)
        give(l, BALE_RESULT_DRAW, draw(b, BALE_CHANCE, rule->site, one));
}

static void lower_successor(lowering *l, const bale_rule *rule)
{
    const bale_range arguments = bale_arguments_of(l->grammar, rule->successor);
    const uint32_t *result_of = l->compiled->result_of;
    lower_nodes(l, rule->nodes);
    for (uint32_t i = arguments.first; i < arguments.end; i++)
        if (result_of[i] != BALE_NO_RESULT)
            give(l, result_of[i], l->nodes[l->grammar->arguments[i].end - 1]);
}

static void lower_block(lowering *l, const bale_global_block *block)
{
    lower_nodes(l, block->nodes);
    for (uint32_t i = block->assignments.first; i < block->assignments.end; i++)
        give(l, i - block->assignments.first, l->nodes[l->grammar->assignments[i].node]);
    bale_build_control(&l->builder, BALE_OP_RETURN, 0, 0);
}

/* Returns how many columns there are. Those below BALE_COLUMN_VARS are a swarm's, and the builder reserves them. */
static uint32_t number_columns(bale_rule_program *compiled, const bale_grammar *grammar)
{
    uint32_t formals = 0;
    uint32_t results = BALE_RESULT_DRAW + 1;
    for (uint32_t number = 0; number <= grammar->rule_count; number++) {
        const bale_rule *rule = bale_rule_numbered(grammar, number);
        const bale_range arguments = bale_arguments_of(grammar, rule->successor);
        uint32_t *count = &compiled->entries[number].result_count;
        for (uint32_t i = arguments.first; i < arguments.end; i++)
            compiled->result_of[i] = bale_varies(grammar, grammar->arguments[i]) ? (*count)++ : BALE_NO_RESULT;
        formals = BALE_MAX(formals, bale_formal_count(grammar, rule));
        results = BALE_MAX(results, *count);
    }
    for (size_t kind = 0; kind < BALE_BLOCK_KINDS; kind++)
        results = BALE_MAX(results, bale_count_of(grammar->blocks[kind].assignments));
    compiled->first_formal = BALE_COLUMN_VARS;
    compiled->first_global = compiled->first_formal + formals;
    compiled->first_result = compiled->first_global + grammar->global_count;
    return compiled->first_result + results;
}

static bale_status check_size(const lowering *l, bale_span at)
{
    if (l->builder.status == BALE_EMODEL)
        return bale_source_fail(&l->grammar->source, at, "the rules need more than %d instructions",
                                BALE_MAX_INSTRUCTIONS);
    return l->builder.status;
}

static bale_status lower_rules(lowering *l)
{
    for (uint32_t number = 0; number <= l->grammar->rule_count; number++) {
        const bale_rule *rule = bale_rule_numbered(l->grammar, number);
        if (rule->condition.end || rule->weight.end)
            lower_test(l, rule);
        bale_build_control(&l->builder, BALE_OP_RETURN, 0, 0);
        if (l->compiled->entries[number].result_count)
            lower_successor(l, rule);
        bale_build_control(&l->builder, BALE_OP_RETURN, 0, 0);
        BALE_TRY(check_size(l, rule->at));
    }
    for (size_t kind = 0; kind < BALE_BLOCK_KINDS; kind++)
        lower_block(l, &l->grammar->blocks[kind]);
    BALE_TRY(check_size(l, (bale_span){0}));
    return bale_program_assemble_straight(&l->compiled->program, &l->builder.ir);
}

/* Finds which results each instruction feeds, going backward. `needs` has those that need each register. */
static void trace_results(const bale_rule_program *compiled, bale_results *needs)
{
    const bale_program *program = &compiled->program;
    for (uint32_t i = program->code_count; i-- > 1;) {
        const bale_instruction *instruction = &program->code[i];
        for (size_t k = 0; k < instruction->output_count; k++) {
            const uint32_t output = bale_outputs(instruction)[k];
            if (output >= compiled->first_result && output < program->column_count)
                compiled->feeds[i] |= bale_result_bit(output - compiled->first_result);
            compiled->feeds[i] |= needs[output];
            needs[output] = 0;
        }
        for (size_t k = 0; k < instruction->input_count; k++)
            needs[instruction->operands[k]] |= compiled->feeds[i];
    }
}

static bale_status index_code(bale_rule_program *compiled, uint32_t rule_sections)
{
    const bale_program *program = &compiled->program;
    uint32_t sections = 0;
    for (uint32_t i = 1, start = 1; i < program->code_count; i++) {
        if (program->code[i].opcode != BALE_OP_RETURN)
            continue;
        if (sections >= rule_sections)
            compiled->blocks[sections - rule_sections] = start;
        else if (sections % 2)
            compiled->entries[sections / 2].successor = start;
        else
            compiled->entries[sections / 2].test = start;
        sections++;
        start = i + 1;
    }
    compiled->feeds = calloc(program->code_count, sizeof *compiled->feeds);
    bale_results *needs = calloc(program->register_count, sizeof *needs);
    const bale_status status = compiled->feeds && needs ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK)
        trace_results(compiled, needs);
    free(needs);
    return status;
}

bale_status bale_rule_program_compile(bale_rule_program *compiled, const bale_grammar *grammar)
{
    *compiled = (bale_rule_program){.entries = calloc(grammar->rule_count + 1, sizeof(bale_rule_entries)),
                                    .result_of = calloc(grammar->argument_count + 1, sizeof(uint32_t))};
    if (!compiled->entries || !compiled->result_of)
        return bale_out_of_memory();
    compiled->table = (bale_column){grammar->table, grammar->table_size};
    lowering l = {grammar, compiled, .nodes = calloc(grammar->node_count + 1, sizeof(bale_value))};
    bale_builder_start(&l.builder, number_columns(compiled, grammar));
    const bale_status status = l.nodes ? lower_rules(&l) : bale_out_of_memory();
    bale_builder_free(&l.builder);
    free(l.nodes);
    return status == BALE_OK ? index_code(compiled, 2 * (grammar->rule_count + 1)) : status;
}

void bale_rule_program_free(bale_rule_program *compiled)
{
    bale_program_free(&compiled->program);
    free(compiled->entries);
    free(compiled->result_of);
    free(compiled->feeds);
}

bool bale_section_draws(const bale_rule_program *compiled, uint32_t entry, bale_results wanted)
{
    for (uint32_t i = entry; compiled->program.code[i].opcode != BALE_OP_RETURN; i++)
        if (compiled->program.code[i].opcode == BALE_OP_DRAW && (compiled->feeds[i] & wanted))
            return true;
    return false;
}

static double read_table(const void *table, size_t input, size_t cell)
{
    (void)input;
    return ((const double *)table)[cell];
}

void bale_rule_program_bind(const bale_program *program, const bale_grammar *grammar, const double *defines,
                            double *values)
{
    bale_program_bind(program, defines, &(bale_table_reader){read_table, grammar->table}, values);
}

static bale_status fold(lowering *l, bale_expression expression, const double *defines, double *value)
{
    lower_nodes(l, (bale_range){expression.first, expression.end});
    BALE_TRY(check_size(l, expression.at));
    const bale_ir *ir = &l->builder.ir;
    double *values = calloc(ir->value_count, sizeof *values);
    if (!values)
        return bale_out_of_memory();
    bale_rule_program_bind(&(bale_program){.setup = ir->code + 1, .setup_count = ir->code_count - 1}, l->grammar,
                           defines, values);
    *value = values[l->nodes[expression.end - 1]];
    free(values);
    return BALE_OK;
}

bale_status bale_evaluate_constant(const bale_grammar *grammar, bale_expression expression, const double *defines,
                                   bale_value *nodes, double *value)
{
    const bale_node *result = &grammar->nodes[expression.end - 1];
    if (result->word == BALE_WORD_LITERAL || result->word == BALE_WORD_NAME) { /* as most are */
        *value = result->word == BALE_WORD_NAME ? defines[result->symbol] : result->literal;
        return BALE_OK;
    }
    lowering l = {.grammar = grammar};
    l.nodes = nodes;
    bale_builder_start(&l.builder, BALE_COLUMN_VARS);
    const bale_status status = fold(&l, expression, defines, value);
    bale_builder_free(&l.builder);
    return status;
}
