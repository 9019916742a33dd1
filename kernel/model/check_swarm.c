#include "model/checker.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bale_status check_statement(bale_checker *checker, uint32_t index);

static const bale_node *result_of(const bale_checker *checker, bale_expression expression)
{
    return &checker->syntax->nodes[expression.end - 1];
}

static uint32_t *slots_of(bale_syntax *syntax, bale_statement_kind kind)
{
    if (kind == BALE_DO_PARAM)
        return &syntax->param_slots;
    return kind == BALE_DO_VAR ? &syntax->var_slots : &syntax->let_slots;
}

static bale_status declare(bale_checker *checker, bale_statement *statement)
{
    bale_syntax *syntax = checker->syntax;
    const bale_span at = statement->at;
    if (statement->kind != BALE_DO_LET && bale_checker_lookup(checker, at))
        return bale_source_fail(checker->source, at, "'%.*s' is declared twice", BALE_SPAN_TEXT(checker->source, at));
    if (syntax->symbol_count == BALE_MAX_NAMES)
        return bale_source_fail(checker->source, at, "a model may declare at most %d names", BALE_MAX_NAMES);
    bale_symbol *symbols = bale_grow(syntax->symbols, syntax->symbol_count, sizeof *symbols);
    if (!symbols)
        return bale_out_of_memory();
    syntax->symbols = symbols;
    char *name = strndup(checker->source->text + at.offset, at.length);
    if (!name)
        return bale_out_of_memory();

    const bale_node *value = result_of(checker, statement->arguments[0]);
    uint32_t *slots = statement->kind == BALE_DO_SHAPE ? &(uint32_t){0} : slots_of(syntax, statement->kind);
    statement->symbol = syntax->symbol_count++;
    symbols[statement->symbol] = (bale_symbol){.name = name,
                                               .kind = statement->kind,
                                               .node = statement->arguments[0].end - 1,
                                               .width = value->width,
                                               .slot = *slots,
                                               .pi_power = value->pi_power};
    *slots += (uint32_t)value->width;
    checker->visible[checker->visible_count++] = statement->symbol;
    return BALE_OK;
}

static bale_status check_assignment(bale_checker *checker, bale_statement *statement)
{
    const bale_source *source = checker->source;
    const bale_span at = statement->at;
    bale_symbol *symbol = bale_checker_lookup(checker, at);
    if (!symbol && bale_find_word(source, at, false) != BALE_WORD_COUNT)
        return bale_source_fail(source, at, "'%.*s' cannot be assigned; commands such as goto and face move a turtle",
                                BALE_SPAN_TEXT(source, at));
    if (!symbol)
        return bale_checker_unknown(checker, at);
    if (symbol->kind == BALE_DO_PARAM)
        return bale_source_fail(source, at, "'%s' is a param, which cannot change; make it a var", symbol->name);
    if (symbol->kind == BALE_DO_SHAPE)
        return bale_source_fail(source, at, "'%s' is a shape, which cannot change", symbol->name);
    const bale_node *value = result_of(checker, statement->arguments[0]);
    if (value->width != symbol->width)
        return bale_source_fail(source, statement->arguments[0].at, "'%s' is %s, but this is %s", symbol->name,
                                bale_type_name(checker->syntax->nodes[symbol->node].type), bale_type_name(value->type));
    symbol->assigned = true;
    symbol->pi_power = value->pi_power;
    statement->symbol = (uint32_t)(symbol - checker->syntax->symbols);
    return BALE_OK;
}

static bale_status check_arguments(bale_checker *checker, const bale_statement *statement)
{
    for (size_t i = 0; statement->signature[i]; i++) {
        const char type = statement->signature[i];
        const bale_expression argument = statement->arguments[i];
        BALE_TRY(bale_check_expression(checker, argument));
        const bale_node *value = result_of(checker, argument);
        const bool is_shape = value->type != 'n' && value->type != 'v';
        if (type == '*' && is_shape != (statement->kind == BALE_DO_SHAPE))
            return bale_source_fail(checker->source, argument.at, "this is %s, %s", bale_type_name(value->type),
                                    is_shape ? "which only 'shape' can name"
                                             : "but a shape is a plane, a box, a sphere or a hull");
        if (type != '*' && value->type != (type == 'v' ? 'v' : 'n'))
            return bale_source_fail(checker->source, argument.at, "'%.*s' needs %s here, but this is %s",
                                    BALE_SPAN_TEXT(checker->source, statement->at), bale_type_name(type),
                                    bale_type_name(value->type));
        if (type == 'd')
            BALE_TRY(bale_check_degrees(checker, value, argument.at));
    }
    return BALE_OK;
}

static bale_status check_block(bale_checker *checker, uint32_t first, uint32_t end)
{
    const uint32_t visible_before = checker->visible_count;
    for (uint32_t i = first; i < end; i = checker->syntax->statements[i].end)
        BALE_TRY(check_statement(checker, i));
    checker->visible_count = visible_before;
    return BALE_OK;
}

static bale_status check_statement(bale_checker *checker, uint32_t index)
{
    bale_statement *statement = &checker->syntax->statements[index];
    BALE_TRY(check_arguments(checker, statement));
    switch (statement->kind) {
    case BALE_DO_PARAM:
    case BALE_DO_SHAPE:
    case BALE_DO_VAR:
    case BALE_DO_LET: return declare(checker, statement);
    case BALE_DO_ASSIGN: return check_assignment(checker, statement);
    case BALE_DO_ROLL:
        if (checker->syntax->compass)
            return bale_source_fail(checker->source, statement->at,
                                    "a compass turtle cannot roll; that needs 'turns local'");
        return BALE_OK;
    case BALE_DO_STOP: checker->syntax->stops = true; return BALE_OK;
    default:
        BALE_TRY(check_block(checker, index + 1, statement->otherwise));
        return check_block(checker, statement->otherwise, statement->end);
    }
}

static bale_status check_each(bale_checker *checker, bale_statement_kind kind, bale_statement_kind other_kind)
{
    const bale_statement *statements = checker->syntax->statements;
    for (uint32_t i = 0; i < checker->syntax->statement_count; i = statements[i].end)
        if (statements[i].kind == kind || statements[i].kind == other_kind)
            BALE_TRY(check_statement(checker, i));
    return BALE_OK;
}

/* In the order in which they run, so that each part sees just the names that have a value by then. */
static bale_status check_all(bale_checker *checker)
{
    BALE_TRY(check_each(checker, BALE_DO_PARAM, BALE_DO_PARAM));
    BALE_TRY(check_each(checker, BALE_DO_SHAPE, BALE_DO_SHAPE));
    BALE_TRY(check_each(checker, BALE_DO_SETTING, BALE_DO_SETTING));
    checker->per_turtle = true;
    BALE_TRY(check_each(checker, BALE_DO_VAR, BALE_DO_START));
    return check_each(checker, BALE_DO_STEP, BALE_DO_STEP);
}

bale_status bale_check_swarm(bale_syntax *syntax)
{
    uint32_t *visible = calloc(syntax->statement_count, sizeof *visible);
    if (!visible)
        return bale_out_of_memory();
    const bale_status status =
        check_all(&(bale_checker){.syntax = syntax, .source = &syntax->source, .visible = visible});
    free(visible);
    return status;
}
