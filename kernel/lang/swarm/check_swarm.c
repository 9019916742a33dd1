#include "lang/swarm/checker.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bale_status check_number(bale_checker *checker, bale_expression expression, const char *what, bool or_vector)
{
    if (expression.first == expression.end)
        return BALE_OK;
    BALE_TRY(bale_check_expression(checker, expression));
    const char type = bale_result_of(checker->syntax, expression)->type;
    if (type == 'n' || (type == 'v' && or_vector))
        return BALE_OK;
    return bale_source_fail(checker->source, expression.at, "%s must be a number%s, but this is %s", what,
                            or_vector ? " or a vector" : "", bale_type_name(type));
}

static bale_status check_bins(bale_checker *checker, const bale_statistic_rule *rule)
{
    BALE_TRY(check_number(checker, rule->low, "the low end of a range", false));
    BALE_TRY(check_number(checker, rule->high, "the high end of a range", false));
    return check_number(checker, rule->bins, "the number of bins", false);
}

static bale_status check_statistic(bale_checker *checker, const bale_statistic_rule *rule)
{
    if (rule->kind == BALE_TALLY && !rule->added_to)
        return bale_source_warn(checker->source, rule->at, "no 'add' names this tally, so it will stay empty");
    const bool is_mean = rule->kind == BALE_MEAN;
    BALE_TRY(check_number(checker, rule->value, is_mean ? "a mean's value" : "a histogram's value", is_mean));
    BALE_TRY(check_number(checker, rule->weight, "a weight", false));
    return check_number(checker, rule->condition, "a condition", false);
}

/* A statistic's bins are checked with the settings, and the rest of it after the steps. */
static bale_status check_add(bale_checker *checker, bale_statement *statement)
{
    const bale_syntax *syntax = checker->syntax;
    const bale_source *source = checker->source;
    const bale_span at = statement->tally;
    bale_statistic_rule *rule = bale_syntax_find_statistic(syntax, at);
    if (!rule) {
        bale_spelling spelling = bale_spelling_of(source->text + at.offset, at.length);
        for (uint32_t i = 0; i < syntax->statistic_count; i++)
            bale_spelling_offer(&spelling, syntax->statistics[i].name);
        return bale_source_fail(source, at, "there is no tally '%.*s'%s", BALE_SPAN_TEXT(source, at),
                                spelling.nearest ? bale_spelling_hint(&spelling).text
                                                 : "; declare it with  tally NAME = lo, hi, bins");
    }
    if (rule->kind != BALE_TALLY)
        return bale_source_fail(source, at, "'%s' is taken at each frame; only a tally can be added to", rule->name);
    rule->added_to = true;
    rule->weighted |= statement->signature[1] != '\0';
    statement->symbol = (uint32_t)(rule - syntax->statistics);
    return BALE_OK;
}

static bale_status check_wall(bale_checker *checker, const bale_wall_rule *wall)
{
    bale_syntax *syntax = checker->syntax;
    const bale_expression shape = syntax->statements[wall->statement].arguments[0];
    BALE_TRY(bale_check_expression(checker, shape));
    const char type = bale_result_of(syntax, shape)->type;
    if (type == 'n' || type == 'v')
        return bale_source_fail(checker->source, shape.at, "this is %s, but " BALE_WHAT_SHAPES_ARE,
                                bale_type_name(type));
    if (wall->action == BALE_WRAP && (type != 'b' || !wall->keeps_in))
        return bale_source_fail(checker->source, shape.at, "only a wall that is a box can wrap, and this is %s",
                                wall->keeps_in ? bale_type_name(type) : "an obstacle");
    syntax->stops |= wall->action == BALE_STOP;
    syntax->wraps |= wall->action == BALE_WRAP;
    syntax->may_stray |= syntax->wraps && syntax->wall_count > 1;
    return BALE_OK;
}

static bool reads_frame(const bale_syntax *syntax, bale_expression expression)
{
    for (uint32_t i = expression.first; i < expression.end; i++) {
        const bale_node *node = &syntax->nodes[i];
        if (node->word == BALE_WORD_HEADING || node->word == BALE_WORD_LEFT || node->word == BALE_WORD_UP ||
            (node->word == BALE_WORD_NAME && syntax->symbols[node->symbol].from_frame))
            return true;
    }
    return false;
}

static bool steers(const bale_statement *statement)
{
    return statement->kind == BALE_DO_BOUNCE || statement->kind == BALE_DO_REDIRECT ||
           (bale_statement_turns(statement->kind) && statement->kind != BALE_DO_ROLL);
}

static bool steers_by_heading(const bale_syntax *syntax, const bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    if (kind == BALE_DO_IF) {
        const bool by_frame = reads_frame(syntax, statement->arguments[0]);
        for (const bale_statement *inner = statement + 1; by_frame && inner < &syntax->statements[statement->end];
             inner++)
            if (steers(inner))
                return true;
        return false;
    }
    if (kind == BALE_DO_FACE || kind == BALE_DO_REDIRECT || (kind == BALE_DO_AIM && !statement->signature[1]))
        return reads_frame(syntax, statement->arguments[0]);
    return steers(statement) && kind != BALE_DO_BOUNCE;
}

static bool assigns(const bale_statement *statement)
{
    return statement->kind == BALE_DO_LET || statement->kind == BALE_DO_ASSIGN;
}

/* A wall's shape is checked with the settings. The second notes what its block can do, once that has been checked. */
static void describe_block(const bale_syntax *syntax, bale_wall_rule *wall)
{
    bale_statement *first = &syntax->statements[wall->statement + 1];
    const bale_statement *end = &syntax->statements[syntax->statements[wall->statement].end];
    for (bale_statement *statement = first; statement < end; statement++) {
        wall->turns |= bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT;
        wall->stops |= statement->kind == BALE_DO_STOP;
        wall->bounces |= statement->kind == BALE_DO_BOUNCE;
        wall->draws |= bale_expression_uses(syntax, statement->arguments[0], bale_word_draws) ||
                       bale_expression_uses(syntax, statement->arguments[1], bale_word_draws);
        statement->by_heading = steers_by_heading(syntax, statement);
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame |= reads_frame(syntax, statement->arguments[0]);
    }
    for (const bale_statement *statement = first; statement < end; statement++)
        if (assigns(statement))
            syntax->symbols[statement->symbol].from_frame = false;
}

static bale_status check_statement(bale_checker *checker, uint32_t index);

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

    const bale_node *value = bale_result_of(checker->syntax, statement->arguments[0]);
    uint32_t *slots = statement->kind == BALE_DO_SHAPE ? &(uint32_t){0} : slots_of(syntax, statement->kind);
    statement->symbol = syntax->symbol_count++;
    symbols[statement->symbol] = (bale_symbol){.name = name,
                                               .kind = statement->kind,
                                               .node = statement->arguments[0].end - 1,
                                               .width = value->width,
                                               .reads_pose = value->reads_pose,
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
    const bale_node *value = bale_result_of(checker->syntax, statement->arguments[0]);
    if (value->width != symbol->width)
        return bale_source_fail(source, statement->arguments[0].at, "'%s' is %s, but this is %s", symbol->name,
                                bale_type_name(checker->syntax->nodes[symbol->node].type), bale_type_name(value->type));
    symbol->assigned = true;
    symbol->reads_pose |= value->reads_pose;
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
        const bale_node *value = bale_result_of(checker->syntax, argument);
        const bool is_shape = value->type != 'n' && value->type != 'v';
        if (type == '*' && is_shape != (statement->kind == BALE_DO_SHAPE))
            return bale_source_fail(checker->source, argument.at, "this is %s, %s", bale_type_name(value->type),
                                    is_shape ? "which only 'shape' can name" : "but " BALE_WHAT_SHAPES_ARE);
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
    case BALE_DO_FORWARD:
    case BALE_DO_MOVE:
    case BALE_DO_GOTO:
        checker->syntax->may_stray |=
            statement->kind == BALE_DO_GOTO && checker->in_step && checker->syntax->wall_count;
        if (checker->at_hit)
            return bale_source_fail(checker->source, statement->at,
                                    "a turtle cannot move during a hit; the block may set vars, turn, bounce, "
                                    "redirect, halt, add or stop");
        return BALE_OK;
    case BALE_DO_BOUNCE:
    case BALE_DO_REDIRECT:
    case BALE_DO_HALT:
        if (!checker->at_hit)
            return bale_source_fail(checker->source, statement->at,
                                    "'%.*s' belongs in the block of a wall or an obstacle",
                                    BALE_SPAN_TEXT(checker->source, statement->at));
        return BALE_OK;
    case BALE_DO_ADD: return check_add(checker, statement);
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

/* Only those that always run, and that set a position or a heading outright. */
static void mark_initialisers(const bale_syntax *syntax)
{
    bale_statement *statements = syntax->statements;
    for (uint32_t i = 0; i < syntax->statement_count; i = statements[i].end)
        for (uint32_t k = i + 1; statements[i].kind == BALE_DO_START && k < statements[i].end; k = statements[k].end)
            statements[k].initialises = (statements[k].kind == BALE_DO_GOTO || statements[k].kind == BALE_DO_FACE) &&
                                        !bale_result_of(syntax, statements[k].arguments[0])->reads_pose;
}

/* In the order in which they run, so that each part sees just the names that have a value by then. */
static bale_status check_all(bale_checker *checker)
{
    const bale_syntax *syntax = checker->syntax;
    BALE_TRY(check_each(checker, BALE_DO_PARAM, BALE_DO_PARAM));
    BALE_TRY(check_each(checker, BALE_DO_SHAPE, BALE_DO_SHAPE));
    BALE_TRY(check_each(checker, BALE_DO_SETTING, BALE_DO_SETTING));
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(check_wall(checker, &syntax->walls[i]));
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        BALE_TRY(check_bins(checker, &syntax->statistics[i]));
    checker->per_turtle = true;
    BALE_TRY(check_each(checker, BALE_DO_VAR, BALE_DO_START));
    mark_initialisers(syntax);
    checker->in_step = true;
    BALE_TRY(check_each(checker, BALE_DO_STEP, BALE_DO_STEP));
    checker->at_hit = true;
    BALE_TRY(check_each(checker, BALE_DO_WALL, BALE_DO_WALL));
    checker->at_hit = false;
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        describe_block(syntax, &syntax->walls[i]);
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        BALE_TRY(check_statistic(checker, &syntax->statistics[i]));
    return BALE_OK;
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
