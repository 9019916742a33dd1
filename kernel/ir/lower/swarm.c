/* Lowers a swarm's statements and statistics to a program of three sections: step 0, the later steps, and the
 * statistics.
 *
 * Among walls, a move is a swept move. That stops each turtle at the first wall with a block, so a loop follows it,
 * which runs the blocks and resumes the move until no turtle waits. */
#include "ir/lower/lowering.h"

#include "base/memory.h"

#include <stdlib.h>

static void add_to(bale_swarm_lowering *s, uint32_t column, bale_value amount)
{
    const bale_value mask = bale_active_lanes(s);
    bale_build_store(s->builder, column, bale_build(s->builder, ADD, bale_build_load(s->builder, column), amount),
                     mask);
}

static bool has_blocks(const bale_syntax *syntax, bool that_draw)
{
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        if (syntax->walls[i].has_block && syntax->walls[i].draws == that_draw)
            return true;
    return false;
}

/* A draw is indexed by the iteration of its loop. So blocks that draw nothing have an inner loop, in which they run
 * until every turtle is past them: adding one, to tally hits, then changes no path. */
static void lower_blocks(bale_swarm_lowering *s, uint32_t move_number, bool that_draw)
{
    const bale_syntax *syntax = s->syntax;
    bale_builder *b = s->builder;
    bale_lower_control(s, BALE_OP_HITS, 0, move_number);
    if (that_draw && has_blocks(syntax, false))
        lower_blocks(s, move_number, false);
    for (const bale_wall_rule *wall = syntax->walls; wall < syntax->walls + syntax->wall_count; wall++) {
        if (wall->draws != that_draw || !bale_owns_block(wall))
            continue;
        const bale_value block = bale_build_load(b, BALE_COLUMN_HIT_BLOCK);
        s->pending_turns = 0;
        s->at_hit = wall;
        bale_lower_branch(s, bale_build(b, EQUAL, block, bale_build_constant(b, wall->number)), wall->statement + 1,
                          syntax->statements[wall->statement].end);
    }
    bale_build_effect(b, BALE_OP_RESUME, that_draw, 0, NULL, 0);
    bale_lower_control(s, BALE_OP_END_LOOP, 0, 0);
}

/* The blocks' turns are not counted, since a swept move renormalises the frame when it resumes. */
static void lower_hits(bale_swarm_lowering *s, uint32_t move_number, bool in_move)
{
    const bool any_draws = has_blocks(s->syntax, true);
    if (!any_draws && !has_blocks(s->syntax, false))
        return;
    const bale_value branch = s->branch;
    const uint32_t pending_turns = s->pending_turns;
    const uint32_t loop_turns = s->loop_turns;
    s->branch = 0;
    s->in_move = in_move;
    lower_blocks(s, move_number, any_draws);
    s->at_hit = NULL;
    s->branch = branch;
    s->pending_turns = pending_turns;
    s->loop_turns = loop_turns;
}

static void lower_forward(bale_swarm_lowering *s, uint32_t move_number, bale_value distance)
{
    const bool among_walls = s->syntax->wall_count > 0;
    if (among_walls)
        bale_lower_pending_checks(s);
    bale_build_forward(s->builder, distance, bale_active_lanes(s), among_walls);
    lower_hits(s, move_number, false);
    if (s->result->keeps_travelled && !among_walls)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build(s->builder, ABS, distance));
}

static void lower_move(bale_swarm_lowering *s, uint32_t move_number, bale_parts offset)
{
    if (s->syntax->wall_count > 0) {
        bale_lower_pending_checks(s);
        bale_build_effect(s->builder, BALE_OP_SWEPT_MOVE, 0, bale_active_lanes(s), offset.part, 3);
        lower_hits(s, move_number, true);
        return;
    }
    if (s->result->keeps_travelled)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build_first(s->builder, BALE_OP_LENGTH, offset.part));
    for (uint32_t i = 0; i < 3; i++)
        add_to(s, BALE_COLUMN_POSITION + i, offset.part[i]);
}

static void lower_advect(bale_swarm_lowering *s, uint32_t move_number, bale_parts offset)
{
    const bale_value has_left = bale_build_first(s->builder, BALE_OP_NOT_FINITE, offset.part);
    bale_build_effect(s->builder, BALE_OP_STOP, 1, bale_both_masks(s->builder, s->branch, has_left), NULL, 0);
    lower_move(s, move_number, offset);
}

static bale_value active_unless_zero(bale_swarm_lowering *s, bale_parts vector)
{
    bale_builder *b = s->builder;
    bale_value any = bale_build_constant(b, 0);
    for (int k = 0; k < 3; k++)
        any = bale_build(b, OR, any, bale_build(b, NOT_EQUAL, vector.part[k], bale_build_constant(b, 0)));
    return bale_both_masks(b, bale_active_lanes(s), any);
}

/* Refuses a statement that is `by_heading`, unless the move is along the heading. */
static void lower_heading_check(bale_swarm_lowering *s, uint32_t statement)
{
    if (!s->in_move || !s->syntax->statements[statement].by_heading)
        return;
    bale_builder *b = s->builder;
    bale_value pair[6];
    for (uint32_t k = 0; k < 3; k++) {
        pair[k] = bale_build_load(b, BALE_COLUMN_HEADING + k);
        pair[3 + k] = bale_build_load(b, BALE_COLUMN_HIT_DIRECTION + k);
    }
    const bale_value is_apart =
        bale_build(b, LESS, bale_build_constant(b, BALE_ALONG_HEADING), bale_build_first(b, BALE_OP_DISTANCE, pair));
    const bale_value is_unturned =
        bale_build(b, EQUAL, bale_build_load(b, BALE_COLUMN_HIT_SENSE), bale_build_constant(b, 0));
    bale_lower_control(s, BALE_OP_IF,
                       bale_both_masks(b, bale_active_lanes(s), bale_build(b, AND, is_apart, is_unturned)), 0);
    bale_build_effect(b, BALE_OP_REFUSE, statement, 0, NULL, 0);
    bale_lower_control(s, BALE_OP_END_IF, 0, 0);
}

/* Comes before any turn or `redirect` in a wall's block, with its first argument. The rest of an `fd` follows the
 * heading anyway. That of a `move` does so from its first turn on. */
static void lower_steering(bale_swarm_lowering *s, uint32_t statement, bale_parts argument)
{
    bale_builder *b = s->builder;
    const bale_statement_kind kind = s->syntax->statements[statement].kind;
    if (!s->in_move || kind == BALE_DO_ROLL)
        return;
    lower_heading_check(s, statement);
    for (uint32_t k = 0; k < 3 && kind == BALE_DO_AIM; k++)
        argument.part[k] = bale_build(b, SUBTRACT, argument.part[k], bale_build_load(b, BALE_COLUMN_POSITION + k));
    const bool has_direction = kind == BALE_DO_FACE || kind == BALE_DO_AIM || kind == BALE_DO_REDIRECT;
    bale_build_store(b, BALE_COLUMN_HIT_SENSE, bale_build_constant(b, kind != BALE_DO_REDIRECT),
                     has_direction ? active_unless_zero(s, bale_normalize_if_bound(b, argument))
                                   : bale_active_lanes(s));
}

static void lower_redirect(bale_swarm_lowering *s, bale_parts direction)
{
    bale_builder *b = s->builder;
    bale_parts unit;
    bale_build_apply(b, BALE_OP_NORMALIZE, direction.part, unit.part);
    bale_lower_store(s, BALE_COLUMN_HIT_DIRECTION, unit.part, BALE_VECTOR, active_unless_zero(s, unit));
    if (s->in_move)
        return;
    for (int k = 0; k < 3; k++)
        unit.part[k] = bale_build(b, MULTIPLY, unit.part[k], bale_build_load(b, BALE_COLUMN_HIT_SENSE));
    bale_lower_face(s, unit);
}

/* A mask that is empty if a table gives the column. */
static bale_value unless_given(bale_swarm_lowering *s, uint32_t column)
{
    const bale_value given = bale_build_source(s->builder, BALE_OP_INPUT, bale_input_of_column(s->syntax, column));
    return bale_build(s->builder, EQUAL, given, bale_build_constant(s->builder, 0));
}

static void lower_assignment(bale_swarm_lowering *s, const bale_statement *statement, bale_parts value)
{
    const bale_symbol *symbol = &s->syntax->symbols[statement->symbol];
    const uint32_t column = bale_column_of(s->syntax, symbol);
    if (statement->kind == BALE_DO_VAR)
        for (uint32_t k = 0; k < (uint32_t)symbol->width; k++)
            bale_build_store(s->builder, column + k, value.part[k], unless_given(s, column + k));
    else if (bale_has_column(symbol))
        bale_lower_store(s, column, value.part, symbol->width,
                         statement->kind == BALE_DO_LET ? 0 : bale_active_lanes(s));
    else
        s->symbols[statement->symbol] = value;
}

static void lower_goto(bale_swarm_lowering *s, const bale_statement *statement, bale_parts point)
{
    const bale_value mask = bale_active_lanes(s);
    for (uint32_t k = 0; k < 3; k++) {
        const bale_value needed = statement->initialises ? unless_given(s, BALE_COLUMN_POSITION + k) : 0;
        bale_build_store(s->builder, BALE_COLUMN_POSITION + k, point.part[k],
                         bale_both_masks(s->builder, mask, needed));
    }
    if (s->syntax->wall_count)
        bale_build_effect(s->builder, BALE_OP_JUMPED, 0, mask, NULL, 0);
}

static void lower_face(bale_swarm_lowering *s, const bale_statement *statement, bale_parts direction)
{
    if (statement->initialises)
        bale_lower_control(s, BALE_OP_IF, unless_given(s, BALE_COLUMN_HEADING), 0);
    bale_lower_face(s, direction);
    if (statement->initialises)
        bale_lower_control(s, BALE_OP_END_IF, 0, 0);
}

static void lower_param(bale_swarm_lowering *s, const bale_statement *statement, bale_parts value)
{
    bale_builder *b = s->builder;
    const bale_symbol *symbol = &s->syntax->symbols[statement->symbol];
    for (int i = 0; i < 3; i++) {
        const uint64_t slot = symbol->slot + (uint64_t)(i % symbol->width);
        const bale_value given = bale_build_source(b, BALE_OP_INPUT, slot * BALE_INPUTS_PER_SLOT + BALE_INPUT_GIVEN);
        const bale_value input = bale_build_source(b, BALE_OP_INPUT, slot * BALE_INPUTS_PER_SLOT + BALE_INPUT_VALUE);
        s->result->params[slot] = value.part[i] = bale_build(b, SELECT, given, input, value.part[i]);
    }
    s->symbols[statement->symbol] = value;
}

/* `weight` may be no value. */
static void record(bale_swarm_lowering *s, uint32_t statistic, bale_value mask, bale_parts value, bale_value weight)
{
    const bale_value inputs[] = {value.part[0], value.part[1], value.part[2],
                                 weight ? weight : bale_build_constant(s->builder, 1)};
    bale_build_effect(s->builder, BALE_OP_RECORD, statistic, mask, inputs, 4);
}

static void raise_flag(bale_swarm_lowering *s, uint32_t column)
{
    bale_build_store(s->builder, column, bale_build_constant(s->builder, 1), bale_active_lanes(s));
}

void bale_lower_statement(bale_swarm_lowering *s, uint32_t index)
{
    bale_builder *b = s->builder;
    const bale_statement *statement = &s->syntax->statements[index];
    if (statement->kind == BALE_DO_REPEAT || statement->kind == BALE_DO_WHILE) {
        bale_lower_loop(s, index);
        return;
    }
    const bale_parts value = bale_lower_expression(s, statement->arguments[0]);
    const bale_value second = bale_lower_expression(s, statement->arguments[1]).part[0];
    const bale_value amount = statement->reversed ? bale_build(b, NEGATE, value.part[0]) : value.part[0];
    if (s->at_hit && (bale_statement_turns(statement->kind) || statement->kind == BALE_DO_REDIRECT))
        lower_steering(s, index, value);
    switch (statement->kind) {
    case BALE_DO_PARAM: lower_param(s, statement, value); break;
    case BALE_DO_VAR:
    case BALE_DO_LET:
    case BALE_DO_ASSIGN: lower_assignment(s, statement, value); break;
    case BALE_DO_START:
    case BALE_DO_STEP: bale_lower_block(s, index + 1, statement->end); break;
    case BALE_DO_IF:
        lower_heading_check(s, index);
        bale_lower_branch(s, amount, index + 1, statement->otherwise);
        bale_lower_branch(s, bale_build(b, EQUAL, amount, bale_build_constant(b, 0)), statement->otherwise,
                          statement->end);
        break;
    case BALE_DO_CALL: bale_lower_call(s, index); break;
    case BALE_DO_RETURN:
    case BALE_DO_BREAK:
        if (*statement->signature)
            lower_assignment(s, statement, value);
        bale_lower_jump(s, statement);
        break;
    case BALE_DO_ADVECT: lower_advect(s, statement->symbol, value); break;
    case BALE_DO_FORWARD: lower_forward(s, statement->symbol, amount); break;
    case BALE_DO_YAW: bale_lower_turn(s, BALE_YAW, amount); break;
    case BALE_DO_PITCH: bale_lower_turn(s, BALE_PITCH, amount); break;
    case BALE_DO_ROLL: bale_lower_turn(s, BALE_ROLL, amount); break;
    case BALE_DO_ROTATE: bale_lower_rotate(s, value, second); break;
    case BALE_DO_AIM: bale_lower_aim(s, value, second); break;
    case BALE_DO_MOVE: lower_move(s, statement->symbol, value); break;
    case BALE_DO_GOTO: lower_goto(s, statement, value); break;
    case BALE_DO_FACE: lower_face(s, statement, value); break;
    case BALE_DO_ADD: record(s, statement->symbol, bale_live_lanes(s), value, second); break;
    case BALE_DO_STOP: bale_build_effect(b, BALE_OP_STOP, 0, s->branch, NULL, 0); break;
    case BALE_DO_BOUNCE: raise_flag(s, BALE_COLUMN_HIT_BOUNCES); break;
    case BALE_DO_REDIRECT: lower_redirect(s, value); break;
    case BALE_DO_HALT: raise_flag(s, BALE_COLUMN_HIT_HALTS); break;
    default: break;
    }
}

static void lower_each(bale_swarm_lowering *s, bale_statement_kind kind, bale_statement_kind other_kind)
{
    const bale_statement *statements = s->syntax->statements;
    for (uint32_t i = 0; i < s->syntax->statement_count; i = statements[i].end) {
        s->ignores_stops = statements[i].kind == BALE_DO_VAR;
        if (statements[i].kind == kind || statements[i].kind == other_kind)
            bale_lower_statement(s, i);
    }
    s->ignores_stops = false;
}

static void lower_start(bale_swarm_lowering *s)
{
    lower_each(s, BALE_DO_VAR, BALE_DO_START);
    if (s->pending_turns > 0)
        bale_lower_renormalize(s);
    bale_lower_control(s, BALE_OP_RETURN, 0, 0);
}

static void lower_steps(bale_swarm_lowering *s)
{
    s->section = BALE_SECTION_STEPS;
    s->loop_turns = 0;
    bale_lower_control(s, BALE_OP_STEPS, 0, 0);
    lower_each(s, BALE_DO_STEP, BALE_DO_STEP);
    bale_lower_loop_end(s, BALE_STEP_TURN_BUDGET);
    bale_lower_control(s, BALE_OP_RETURN, 0, 0);
}

/* An indexed mean is a loop, whose iteration also tells RECORD which mean it is. */
static void lower_statistic(bale_swarm_lowering *s, uint32_t number)
{
    bale_builder *b = s->builder;
    const bale_statistic_rule *rule = &s->syntax->statistics[number];
    if (rule->index.length) {
        bale_lower_control(s, BALE_OP_REPEAT, 0, bale_build(b, ROUND, s->nodes[rule->bins.end - 1].part[0]));
        const bale_value k =
            bale_build(b, SUBTRACT, bale_build_source(b, BALE_OP_ITERATION, 0), bale_build_constant(b, 1));
        s->symbols[rule->index_symbol] = (bale_parts){{k, k, k}};
    }
    s->branch = bale_lower_expression(s, rule->condition).part[0];
    const bale_parts value = bale_lower_expression(s, rule->value);
    const bale_value weight = bale_lower_expression(s, rule->weight).part[0];
    record(s, number, s->branch, value, weight);
    s->branch = 0;
    if (rule->index.length)
        bale_lower_control(s, BALE_OP_END_LOOP, 0, 0);
}

static void lower_statistics(bale_swarm_lowering *s)
{
    s->section = BALE_SECTION_STATISTICS;
    s->ignores_stops = true;
    bale_lower_control(s, BALE_OP_STEPS, 0, 0);
    for (uint32_t i = 0; i < s->syntax->statistic_count; i++)
        if (s->syntax->statistics[i].kind != BALE_TALLY)
            lower_statistic(s, i);
    bale_lower_control(s, BALE_OP_END_LOOP, 0, 0);
    bale_lower_control(s, BALE_OP_RETURN, 0, 0);
}

/* What follows from the params alone. Binding reads it back by node. */
static void lower_declarations(bale_swarm_lowering *s)
{
    const bale_syntax *syntax = s->syntax;
    lower_each(s, BALE_DO_PARAM, BALE_DO_DATA);
    lower_each(s, BALE_DO_SHAPE, BALE_DO_SHAPE);
    lower_each(s, BALE_DO_WALL, BALE_DO_WALL);
    for (bale_setting setting = 0; setting < BALE_SETTING_COUNT; setting++)
        s->result->settings[setting] = bale_lower_expression(s, syntax->settings[setting]).part[0];
    for (uint32_t i = 0; i < syntax->statistic_count; i++) {
        const bale_statistic_rule *rule = &syntax->statistics[i];
        const bale_expression parts[] = {rule->low,      rule->high,     rule->bins,    rule->box,
                                         rule->cells[0], rule->cells[1], rule->cells[2]};
        for (size_t k = 0; k < BALE_COUNT_OF(parts); k++)
            bale_lower_expression(s, parts[k]);
    }
}

static bale_status lower_model(bale_swarm_lowering *s)
{
    const bale_syntax *syntax = s->syntax;
    if (!s->nodes || !s->symbols || !s->result->params)
        return bale_out_of_memory();
    lower_declarations(s);
    lower_start(s);
    lower_steps(s);
    lower_statistics(s);
    if (s->builder->status == BALE_EMODEL)
        return bale_source_fail(&syntax->source, (bale_span){0}, "the model needs more than %d instructions",
                                BALE_MAX_INSTRUCTIONS);
    BALE_TRY(s->builder->status);
    return bale_program_assemble(&s->result->program, &s->builder->ir);
}

bale_status bale_swarm_program_compile(bale_swarm_program *result, const bale_syntax *syntax, bool keep_travelled)
{
    *result = (bale_swarm_program){.params = calloc(syntax->param_slots + 1, sizeof(bale_value)),
                                   .nodes = calloc(syntax->node_count + 1, sizeof(bale_parts)),
                                   .keeps_travelled = keep_travelled};
    bale_builder builder;
    bale_swarm_lowering s = {.syntax = syntax,
                             .builder = &builder,
                             .result = result,
                             .nodes = result->nodes,
                             .symbols = calloc(syntax->symbol_count + 1, sizeof(bale_parts))};
    bale_builder_start(&builder, BALE_COLUMN_VARS + syntax->var_slots + syntax->changing_let_slots);
    const bale_status status = lower_model(&s);
    bale_builder_free(&builder);
    free(s.symbols);
    return status;
}

void bale_swarm_program_free(bale_swarm_program *program)
{
    bale_program_free(&program->program);
    free(program->params);
    free(program->nodes);
}
