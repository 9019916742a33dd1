/* Checks the statements of a parsed model, in the order in which they run, and declares their names. */
#include "lang/swarm/checker.h"

#include "base/memory.h"
#include "lang/expr/lexer.h"

#include <stdlib.h>
#include <string.h>

#define USE_A_PROCEDURE "a procedure can, which is a def that returns no value"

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
    for (size_t k = 0; k < 3; k++)
        BALE_TRY(check_number(checker, rule->cells[k], "the number of cells", false));
    BALE_TRY(bale_check_expression(checker, rule->box));
    if (bale_is_volume(rule) && bale_result_of(checker->syntax, rule->box)->type != 'b')
        return bale_source_fail(checker->source, rule->box.at, "cells divide a box, but this is %s",
                                bale_type_name(bale_result_of(checker->syntax, rule->box)->type));
    return check_number(checker, rule->bins, rule->kind == BALE_MEAN ? "the number of means" : "the number of bins",
                        false);
}

static uint32_t *slots_of(bale_syntax *syntax, bale_statement_kind kind)
{
    return kind == BALE_DO_PARAM ? &syntax->param_slots : &syntax->var_slots;
}

/* Lets get their slots at the end, when it is known which of them change. */
static bale_status add_symbol(bale_checker *checker, bale_statement_kind kind, bale_span at, uint32_t node,
                              uint32_t *index)
{
    bale_syntax *syntax = checker->syntax;
    if (syntax->symbol_count == BALE_MAX_NAMES)
        return bale_source_fail(checker->source, at,
                                "a model may declare at most %d names, counting a def's at each call", BALE_MAX_NAMES);
    const bale_node *value = &syntax->nodes[node];
    uint32_t *slots = kind == BALE_DO_PARAM || kind == BALE_DO_VAR ? slots_of(syntax, kind) : &(uint32_t){0};
    const bale_symbol symbol = {.kind = kind,
                                .node = node,
                                .width = value->width,
                                .reads_pose = value->reads_pose,
                                .slot = *slots,
                                .pi_power = value->pi_power};
    *index = syntax->symbol_count;
    BALE_APPEND(syntax->symbols, syntax->symbol_count, symbol);
    *slots += (uint32_t)value->width;
    syntax->symbols[*index].name = strndup(checker->source->text + at.offset, at.length);
    return syntax->symbols[*index].name ? BALE_OK : bale_out_of_memory();
}

static bale_status declare(bale_checker *checker, bale_statement_kind kind, bale_span at, bale_expression value,
                           uint32_t *index)
{
    if (kind != BALE_DO_LET && bale_look_up(checker, at))
        return bale_source_fail(checker->source, at, "'%.*s' is declared twice", BALE_SPAN_TEXT(checker->source, at));
    BALE_TRY(add_symbol(checker, kind, at, value.end - 1, index));
    checker->visible[checker->visible_count++] = *index;
    return BALE_OK;
}

static bale_status check_statistic(bale_checker *checker, bale_statistic_rule *rule)
{
    if (rule->kind == BALE_TALLY)
        return rule->added_to
                   ? BALE_OK
                   : bale_source_warn(checker->source, rule->at, "no 'add' names this tally, so it will stay empty");
    const bool is_mean = rule->kind == BALE_MEAN;
    const uint32_t visible_before = checker->visible_count;
    if (rule->index.length)
        BALE_TRY(declare(checker, BALE_DO_LET, rule->index, rule->bins, &rule->index_symbol));
    BALE_TRY(check_number(checker, rule->value, is_mean ? "a mean's value" : "a histogram's value",
                          is_mean || bale_is_volume(rule)));
    if (bale_is_volume(rule) && bale_result_of(checker->syntax, rule->value)->type != 'v')
        return bale_source_fail(checker->source, rule->value.at, "cells take a point, but this is a number");
    BALE_TRY(check_number(checker, rule->weight, "a weight", false));
    BALE_TRY(check_number(checker, rule->condition, "a condition", false));
    checker->visible_count = visible_before;
    return BALE_OK;
}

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
    if (bale_is_volume(rule))
        statement->signature = statement->signature[1] ? "vn" : "v";
    return BALE_OK;
}

static bale_status check_wall(bale_checker *checker, bale_wall_rule *wall)
{
    bale_syntax *syntax = checker->syntax;
    const bale_expression shape = syntax->statements[wall->statement].arguments[0];
    BALE_TRY(bale_check_expression(checker, shape));
    const char type = bale_result_of(syntax, shape)->type;
    if (!bale_is_shape_type(type))
        return bale_not_a_shape(checker, shape.at, type);
    if (wall->action == BALE_WRAP && (type != 'b' || !wall->keeps_in))
        return bale_source_fail(checker->source, shape.at, "only a wall that is a box can wrap, and this is %s",
                                wall->keeps_in ? bale_type_name(type) : "an obstacle");
    wall->has_side = wall->action == BALE_PASS || (wall->keeps_in && (type == 'S' || type == 'C'));
    if (wall->has_side)
        wall->side = syntax->side_count++;
    syntax->var_slots = syntax->side_count;
    syntax->says_stop |= wall->action == BALE_STOP;
    syntax->stops |= syntax->says_stop;
    syntax->wraps |= wall->action == BALE_WRAP;
    syntax->may_skip_walls |= syntax->wraps && syntax->wall_count > 1;
    return BALE_OK;
}

static bale_status check_statement(bale_checker *checker, uint32_t index);

static bale_status check_assignment(bale_checker *checker, bale_statement *statement)
{
    const bale_source *source = checker->source;
    const bale_span at = statement->at;
    bale_symbol *symbol = bale_look_up(checker, at);
    const bool in_kernel = checker->syntax->kernel_length > 0;
    if (!symbol && !in_kernel && bale_find_word(source, at, false) != BALE_WORD_COUNT)
        return bale_source_fail(source, at, "'%.*s' cannot be assigned; commands such as goto and face move a turtle",
                                BALE_SPAN_TEXT(source, at));
    if (!symbol)
        return bale_unknown_name(checker, at);
    if (symbol->kind == BALE_DO_PARAM)
        return bale_source_fail(source, at, "'%s' is %s", symbol->name,
                                in_kernel ? "given as one value, but only an array can be assigned to"
                                          : "a param, which cannot change; make it a var");
    const char type = checker->syntax->nodes[symbol->node].type;
    if (!bale_is_value_type(type))
        return bale_source_fail(source, at, "'%s' is %s, which cannot change", symbol->name,
                                bale_is_shape_type(type) ? "a shape" : bale_type_name(type));
    if (symbol->kind == BALE_DO_VAR && checker->in_function)
        return bale_source_fail(source, at, "a function cannot change the var '%s'; " USE_A_PROCEDURE, symbol->name);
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

/* For a statement that gives a value a name, or returns it. A def's argument may be anything. */
static bale_status check_any_value(const bale_checker *checker, const bale_statement *statement, const bale_node *value)
{
    const bale_span at = statement->arguments->at;
    if (statement->kind == BALE_DO_SHAPE)
        return bale_is_shape_type(value->type) ? BALE_OK : bale_not_a_shape(checker, at, value->type);
    if (bale_is_value_type(value->type) || statement->kind == BALE_DO_DATA || value->word == BALE_WORD_ARGUMENT)
        return BALE_OK;
    return bale_source_fail(checker->source, at, "this is %s, %s", bale_type_name(value->type),
                            bale_is_shape_type(value->type) ? "which only 'shape' can name"
                                                            : "where a number or a vector is needed");
}

static bale_status check_arguments(bale_checker *checker, const bale_statement *statement)
{
    for (size_t i = 0; statement->signature[i]; i++) {
        const char type = statement->signature[i];
        const bale_expression argument = statement->arguments[i];
        BALE_TRY(bale_check_expression(checker, argument));
        const bale_node *value = bale_result_of(checker->syntax, argument);
        if (type == '*')
            return check_any_value(checker, statement, value);
        if (value->type != (type == 'v' ? 'v' : 'n'))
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

/* Whether every way through a block ends with a `return`. */
static bool always_returns(const bale_syntax *syntax, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i = syntax->statements[i].end) {
        const bale_statement *s = &syntax->statements[i];
        const bale_node *condition = s->kind == BALE_DO_WHILE ? bale_result_of(syntax, *s->arguments) : NULL;
        if (s->kind == BALE_DO_RETURN ||
            (condition && condition->word == BALE_WORD_LITERAL && condition->literal != 0 && !s->breaks) ||
            (s->kind == BALE_DO_IF && always_returns(syntax, i + 1, s->otherwise) &&
             always_returns(syntax, s->otherwise, s->end)))
            return true;
    }
    return false;
}

bale_status bale_check_call(bale_checker *checker, uint32_t index)
{
    bale_statement *call = &checker->syntax->statements[index];
    const bale_checker outer = *checker;
    checker->first_visible_let = checker->visible_count;
    checker->call = call;
    checker->loop = NULL;
    checker->depth = 0;
    checker->in_function |= call->kind == BALE_DO_FUNCTION;
    const bale_status status = check_block(checker, index + 1, call->end);
    *checker = outer;
    if (status == BALE_EMODEL)
        bale_set_message("%s\nthat is in the call of '%.*s' in line %zu", bale_message(),
                         BALE_SPAN_TEXT(checker->source, call->at), bale_line_number(checker->source, call->at));
    if (status == BALE_OK && call->kind == BALE_DO_FUNCTION &&
        !(call->returns && always_returns(checker->syntax, index + 1, call->end)))
        return bale_source_fail(checker->source, call->at, "'%.*s' can end without returning a value",
                                BALE_SPAN_TEXT(checker->source, call->at));
    return status;
}

static void give_flag(bale_syntax *syntax, bale_statement *left)
{
    left->flag = left->flag ? left->flag : ++syntax->changing_let_slots;
}

/* Marks all that lies between a `break` or a `return` and what it leaves. */
static void note_jump(bale_syntax *syntax, uint32_t index, bale_statement *target)
{
    syntax->statements[index].target = (uint32_t)(target - syntax->statements);
    give_flag(syntax, target);
    for (bale_statement *around = target + 1; around <= &syntax->statements[index];) {
        const bool is_around = around->end > index;
        around->jumps |= is_around;
        if (is_around && (around->kind == BALE_DO_REPEAT || around->kind == BALE_DO_WHILE))
            give_flag(syntax, around);
        around = is_around ? around + 1 : &syntax->statements[around->end];
    }
}

/* A function's result is a let that its first `return` declares. */
static bale_status check_return(bale_checker *checker, uint32_t index)
{
    bale_syntax *syntax = checker->syntax;
    bale_statement *statement = &syntax->statements[index];
    bale_statement *call = checker->call;
    if (!call)
        return bale_source_fail(checker->source, statement->at, "'return' belongs in a def; 'stop' ends a turtle");
    if ((call->kind == BALE_DO_FUNCTION) != (*statement->signature != '\0'))
        return bale_source_fail(checker->source, statement->at, "'%.*s' %s", BALE_SPAN_TEXT(checker->source, call->at),
                                call->kind == BALE_DO_FUNCTION ? "is used as a value, but this returns none"
                                                               : "returns a value, so it cannot be a command");
    if (checker->depth > 0 || statement->end < call->end)
        note_jump(syntax, index, call);
    if (call->kind != BALE_DO_FUNCTION)
        return BALE_OK;
    const bale_node *value = bale_result_of(syntax, *statement->arguments);
    if (!call->returns)
        BALE_TRY(add_symbol(checker, BALE_DO_LET, call->at, statement->arguments->end - 1, &call->symbol));
    call->returns = true;
    bale_symbol *result = &syntax->symbols[call->symbol];
    statement->symbol = call->symbol;
    result->assigned = call->flag > 0;
    result->reads_pose |= value->reads_pose;
    if (value->width != result->width)
        return bale_source_fail(checker->source, statement->arguments->at, "this is %s, unlike an earlier 'return'",
                                bale_type_name(value->type));
    return BALE_OK;
}

static bale_status check_blocks(bale_checker *checker, uint32_t index)
{
    bale_statement *statement = &checker->syntax->statements[index];
    bale_statement *outer_loop = checker->loop;
    if (statement->kind == BALE_DO_WHILE)
        give_flag(checker->syntax, statement);
    if (statement->kind == BALE_DO_REPEAT || statement->kind == BALE_DO_WHILE)
        checker->loop = statement;
    checker->depth++;
    BALE_TRY(check_block(checker, index + 1, statement->otherwise));
    BALE_TRY(check_block(checker, statement->otherwise, statement->end));
    checker->depth--;
    checker->loop = outer_loop;
    return BALE_OK;
}

/* What a def may hold depends on where it is called. */
static bale_status check_place(const bale_checker *checker, const bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    if (checker->in_function && kind >= BALE_DO_FORWARD)
        return bale_source_fail(checker->source, statement->at, "a function cannot use '%.*s'; " USE_A_PROCEDURE,
                                BALE_SPAN_TEXT(checker->source, statement->at));
    const bool is_early = kind == BALE_DO_RETURN && checker->call && statement->end < checker->call->end;
    if (!checker->per_turtle && ((kind > BALE_DO_LET && kind < BALE_DO_RETURN) || is_early))
        return bale_source_fail(checker->source, statement->at,
                                "a param, a shape or a setting can call a function only if that has just lets and a "
                                "return; select(c, a, b) chooses");
    if (kind == BALE_DO_ADVECT && !checker->in_step)
        return bale_source_fail(checker->source, statement->at, "'advect' takes a timestep, so it belongs in 'step'");
    return BALE_OK;
}

static bale_status check_move(bale_checker *checker, const bale_statement *statement)
{
    bale_syntax *syntax = checker->syntax;
    syntax->may_skip_walls |= statement->kind == BALE_DO_GOTO && checker->in_step && syntax->wall_count;
    syntax->advects |= statement->kind == BALE_DO_ADVECT;
    syntax->stops |= syntax->advects;
    if (checker->at_hit)
        return bale_source_fail(checker->source, statement->at,
                                "a turtle cannot move during a hit; the block may set vars, turn, bounce, "
                                "redirect, halt, add or stop");
    return BALE_OK;
}

static bale_status check_statement(bale_checker *checker, uint32_t index)
{
    bale_statement *statement = &checker->syntax->statements[index];
    BALE_TRY(check_place(checker, statement));
    if (statement->kind == BALE_DO_ADD)
        BALE_TRY(check_add(checker, statement));
    const bale_status status = check_arguments(checker, statement);
    if (statement->kind == BALE_DO_ADVECT && checker->syntax->nodes[statement->target].type == 'n')
        return bale_source_fail(checker->source, statement->arguments->at,
                                "'advect' needs a velocity, but this gives a number");
    BALE_TRY(status);
    switch (statement->kind) {
    case BALE_DO_PARAM:
    case BALE_DO_SHAPE:
    case BALE_DO_DATA:
    case BALE_DO_VAR:
    case BALE_DO_LET:
        return declare(checker, statement->kind, statement->at, *statement->arguments, &statement->symbol);
    case BALE_DO_ADD:
    case BALE_DO_FUNCTION: return BALE_OK;
    case BALE_DO_CALL:
        BALE_TRY(bale_check_expression(checker, *statement->arguments));
        return bale_check_call(checker, index);
    case BALE_DO_RETURN: return check_return(checker, index);
    case BALE_DO_BREAK:
        if (!checker->loop)
            return bale_source_fail(checker->source, statement->at, "'break' belongs in a 'while' or a 'repeat'");
        checker->loop->breaks = true;
        note_jump(checker->syntax, index, checker->loop);
        return BALE_OK;
    case BALE_DO_ASSIGN: return check_assignment(checker, statement);
    case BALE_DO_ROLL:
        if (checker->syntax->compass)
            return bale_source_fail(checker->source, statement->at,
                                    "a compass turtle cannot roll; that needs 'turns local'");
        return BALE_OK;
    case BALE_DO_FORWARD:
    case BALE_DO_MOVE:
    case BALE_DO_ADVECT:
    case BALE_DO_GOTO: return check_move(checker, statement);
    case BALE_DO_BOUNCE:
    case BALE_DO_REDIRECT:
    case BALE_DO_HALT:
        if (!checker->at_hit)
            return bale_source_fail(checker->source, statement->at,
                                    "'%.*s' belongs in the block of a wall or an obstacle",
                                    BALE_SPAN_TEXT(checker->source, statement->at));
        return BALE_OK;
    case BALE_DO_STOP: checker->syntax->stops = checker->syntax->says_stop = true; return BALE_OK;
    default: return check_blocks(checker, index);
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

/* Marks the statements of `start` that a table of starts replaces: each goto or face that always runs, and does not
 * read the pose. */
static void mark_initialisers(const bale_syntax *syntax, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i = syntax->statements[i].end) {
        bale_statement *s = &syntax->statements[i];
        s->initialises = (s->kind == BALE_DO_GOTO || s->kind == BALE_DO_FACE) &&
                         !bale_result_of(syntax, s->arguments[0])->reads_pose;
        if (s->kind == BALE_DO_START || (s->kind == BALE_DO_CALL && !s->flag))
            mark_initialisers(syntax, i + 1, s->end);
    }
}

/* Those from files need no param, so any param may use them. Lists take their turn among the params. */
static bale_status check_params_and_data(bale_checker *checker)
{
    const bale_syntax *syntax = checker->syntax;
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t i = 0; i < syntax->statement_count; i = syntax->statements[i].end) {
            const bale_statement *s = &syntax->statements[i];
            if ((s->kind == BALE_DO_DATA || s->kind == BALE_DO_PARAM) && bale_is_from_file(syntax, s) == (pass == 0))
                BALE_TRY(check_statement(checker, i));
        }
    }
    return BALE_OK;
}

static void place_lets(bale_syntax *syntax)
{
    syntax->let_slots = syntax->changing_let_slots;
    for (int changes = 1; changes >= 0; changes--) {
        for (bale_symbol *let = syntax->symbols; let && let < syntax->symbols + syntax->symbol_count; let++) {
            if (let->kind == BALE_DO_LET && let->assigned == changes) {
                let->slot = syntax->let_slots;
                syntax->let_slots += (uint32_t)let->width;
            }
        }
        syntax->changing_let_slots = changes ? syntax->let_slots : syntax->changing_let_slots;
    }
}

/* In the order in which they run, so that each part sees just the names that have a value by then. */
static bale_status check_all(bale_checker *checker)
{
    const bale_syntax *syntax = checker->syntax;
    BALE_TRY(check_params_and_data(checker));
    BALE_TRY(check_each(checker, BALE_DO_SHAPE, BALE_DO_SHAPE));
    BALE_TRY(check_each(checker, BALE_DO_SETTING, BALE_DO_SETTING));
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        BALE_TRY(check_wall(checker, &syntax->walls[i]));
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        BALE_TRY(check_bins(checker, &syntax->statistics[i]));
    checker->per_turtle = true;
    BALE_TRY(check_each(checker, BALE_DO_VAR, BALE_DO_START));
    mark_initialisers(syntax, 0, syntax->statement_count);
    checker->in_step = true;
    BALE_TRY(check_each(checker, BALE_DO_STEP, BALE_DO_STEP));
    checker->at_hit = true;
    BALE_TRY(check_each(checker, BALE_DO_WALL, BALE_DO_WALL));
    checker->at_hit = false;
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        bale_describe_block(syntax, &syntax->walls[i]);
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        BALE_TRY(check_statistic(checker, &syntax->statistics[i]));
    place_lets(checker->syntax);
    return BALE_OK;
}

bale_status bale_check_swarm(bale_syntax *syntax)
{
    uint32_t *visible = calloc(syntax->statement_count + 1, sizeof *visible);
    if (!visible)
        return bale_out_of_memory();
    bale_checker checker = {syntax, &syntax->source, .visible = visible};
    for (uint32_t i = 0; i < syntax->node_count && !syntax->has_angles; i++)
        checker.may_mean_radians |=
            syntax->nodes[i].word == BALE_WORD_NAME && bale_spells(&syntax->source, syntax->nodes[i].at, "pi");
    const bale_status status = check_all(&checker);
    free(visible);
    return status;
}
