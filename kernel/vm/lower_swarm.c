/* Lowers a swarm's statements, and plans when its frames are renormalised.
 *
 * A turn can take an f32 frame about 1e-7 further from orthonormal. Turns are counted in the text, and a
 * renormalisation is placed wherever the count could pass a budget: after so many steps, so many iterations, or so
 * many statements. The schedule thus depends on the model alone. */
#include "vm/lowering.h"
#include "vm/swarm_program.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum { STEP_TURN_BUDGET = 128, TURN_BUDGET = 64, TURNS_PER_ROTATE = 4, FRAME_COLUMNS = 9 };

typedef struct {
    bale_lowering lowering;
    bale_builder *builder;
    bale_swarm_program *result;
    bale_value branch;        /* the lanes that took this branch, or no value if all did */
    uint32_t unsettled_turns; /* since the frame was last renormalised */
    uint32_t loop_turns;      /* in one iteration of the innermost loop */
} swarm_lowering;

static void lower_block(swarm_lowering *s, uint32_t first, uint32_t end);

static bale_value both(bale_builder *b, bale_value first, bale_value second)
{
    return first && second ? bale_build(b, AND, first, second) : first | second;
}

/* The lanes on which a statement acts, or no value for all. */
static bale_value active(swarm_lowering *s)
{
    bale_builder *b = s->builder;
    if (!s->lowering.syntax->stops)
        return s->branch;
    const bale_value stopped = bale_build_load(b, BALE_COLUMN_STOPPED);
    return both(b, s->branch, bale_build(b, EQUAL, stopped, bale_build_constant(b, 0)));
}

static void store_all(swarm_lowering *s, uint32_t column, const bale_value *values, int count, bale_value mask)
{
    for (int i = 0; i < count; i++)
        bale_build_store(s->builder, column + (uint32_t)i, values[i], mask);
}

static void load_frame(swarm_lowering *s, bale_value *frame)
{
    for (uint32_t i = 0; i < FRAME_COLUMNS; i++)
        frame[i] = bale_build_load(s->builder, BALE_COLUMN_HEADING + i);
}

/* `inputs` has room for the frame, and then the operation's other inputs. */
static void change_frame(swarm_lowering *s, bale_operation operation, bale_value *inputs)
{
    bale_value frame[FRAME_COLUMNS];
    const bale_value mask = active(s);
    load_frame(s, inputs);
    bale_build_apply(s->builder, operation, inputs, frame);
    store_all(s, BALE_COLUMN_HEADING, frame, FRAME_COLUMNS, mask);
}

static void renormalize(swarm_lowering *s)
{
    change_frame(s, BALE_OP_RENORMALIZE, (bale_value[FRAME_COLUMNS]){0});
    s->unsettled_turns = 0;
}

static void count_turns(swarm_lowering *s, uint32_t turns)
{
    if (s->unsettled_turns + turns > TURN_BUDGET)
        renormalize(s);
    s->unsettled_turns += turns;
    s->loop_turns += turns;
}

static void end_loop(swarm_lowering *s, uint32_t turn_budget)
{
    if (s->loop_turns > 0) {
        uint64_t period = 1;
        while (2 * period * s->loop_turns <= turn_budget)
            period *= 2;
        bale_build_control(s->builder, BALE_OP_IF_EVERY, 0, period);
        renormalize(s);
        bale_build_control(s->builder, BALE_OP_END_IF, 0, 0);
    }
    bale_build_control(s->builder, BALE_OP_END_LOOP, 0, 0);
}

static void lower_turn(swarm_lowering *s, bale_turn turn, bale_value degrees)
{
    if (s->lowering.syntax->compass) {
        bale_value inputs[FRAME_COLUMNS + 2];
        bale_build_apply(s->builder, BALE_OP_SINCOS, &degrees, inputs + FRAME_COLUMNS);
        change_frame(s, turn == BALE_YAW ? BALE_OP_COMPASS_YAW : BALE_OP_COMPASS_PITCH, inputs);
        return;
    }
    count_turns(s, 1);
    bale_build_turn(s->builder, turn, degrees, active(s));
}

static void lower_face(swarm_lowering *s, bale_parts direction)
{
    direction = bale_lower_direction(&s->lowering, direction);
    bale_value inputs[] = {[FRAME_COLUMNS] = direction.part[0], direction.part[1], direction.part[2]};
    change_frame(s, s->lowering.syntax->compass ? BALE_OP_COMPASS_FACE : BALE_OP_FACE, inputs);
}

/* `most` may be no value. */
static void lower_aim(swarm_lowering *s, bale_parts target, bale_value most)
{
    bale_value *toward = target.part;
    for (uint32_t i = 0; i < 3; i++)
        toward[i] = bale_build(s->builder, SUBTRACT, toward[i], bale_build_load(s->builder, BALE_COLUMN_POSITION + i));
    bale_value inputs[] = {[FRAME_COLUMNS] = toward[0], toward[1], toward[2], most};
    if (most)
        change_frame(s, s->lowering.syntax->compass ? BALE_OP_COMPASS_AIM : BALE_OP_AIM, inputs);
    else
        lower_face(s, target);
}

static void lower_rotate(swarm_lowering *s, bale_parts axis, bale_value degrees)
{
    const bool compass = s->lowering.syntax->compass;
    if (!compass)
        count_turns(s, TURNS_PER_ROTATE);
    axis = bale_lower_direction(&s->lowering, axis);
    bale_value factors[2 * FRAME_COLUMNS];
    bale_value frame[FRAME_COLUMNS];
    bale_build_apply(s->builder, BALE_OP_FROM_AXIS_ANGLE,
                     (const bale_value[]){axis.part[0], axis.part[1], axis.part[2], degrees}, factors);
    const bale_value mask = active(s);
    load_frame(s, factors + FRAME_COLUMNS);
    bale_build_apply(s->builder, BALE_OP_COMPOSE, factors, frame);
    if (compass)
        lower_face(s, (bale_parts){{frame[0], frame[1], frame[2]}});
    else
        store_all(s, BALE_COLUMN_HEADING, frame, FRAME_COLUMNS, mask);
}

static void add_to(swarm_lowering *s, uint32_t column, bale_value amount)
{
    const bale_value mask = active(s);
    bale_build_store(s->builder, column, bale_build(s->builder, ADD, bale_build_load(s->builder, column), amount),
                     mask);
}

static void lower_forward(swarm_lowering *s, bale_value distance)
{
    bale_build_forward(s->builder, distance, active(s));
    if (s->result->keeps_travelled)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build(s->builder, ABS, distance));
}

static void lower_move(swarm_lowering *s, bale_parts offset)
{
    if (s->result->keeps_travelled)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build_first(s->builder, BALE_OP_LENGTH, offset.part));
    for (uint32_t i = 0; i < 3; i++)
        add_to(s, BALE_COLUMN_POSITION + i, offset.part[i]);
}

static void lower_branch(swarm_lowering *s, bale_value condition, uint32_t first, uint32_t end)
{
    bale_builder *b = s->builder;
    if (bale_builder_type(b, condition).rate <= BALE_RATE_BOUND) /* decided before it can round to 0 in f32 */
        condition = bale_build(b, NOT_EQUAL, condition, bale_build_constant(b, 0));
    if (first == end || bale_builder_is(b, condition, 0))
        return;
    const bale_value outer = s->branch;
    if (bale_builder_type(b, condition).rate == BALE_RATE_TURTLE) {
        s->branch = both(b, outer, condition);
        condition = active(s);
    }
    const uint32_t unsettled_before = s->unsettled_turns;
    bale_build_control(b, BALE_OP_IF, condition, 0);
    lower_block(s, first, end);
    bale_build_control(b, BALE_OP_END_IF, 0, 0);
    s->unsettled_turns = BALE_MAX(s->unsettled_turns, unsettled_before);
    s->branch = outer;
}

static void begin_repeat(swarm_lowering *s, bale_value count)
{
    bale_builder *b = s->builder;
    const bale_rate rate = bale_builder_type(b, count).rate;
    if (rate == BALE_RATE_TURTLE) {
        const bale_value finite = bale_build(b, LESS, count, bale_build_constant(b, INFINITY));
        const bale_value counted = both(b, active(s), finite);
        count = bale_build(b, SELECT, counted, count, bale_build_constant(b, 0));
    }
    /* A bound count is read in double, where it is exact. */
    bale_build_control(b, BALE_OP_REPEAT, rate > BALE_RATE_BOUND ? count : 0, count);
    if (rate == BALE_RATE_TURTLE)
        s->branch = bale_build(b, LESS_EQUAL, bale_build_source(b, BALE_OP_ITERATION, 0), count);
    if (s->lowering.syntax->stops)
        bale_build_control(b, BALE_OP_LEAVE_UNLESS, active(s), 0);
}

static void lower_repeat(swarm_lowering *s, bale_value count, uint32_t first, uint32_t end)
{
    const bale_value outer_branch = s->branch;
    const uint32_t outer_unsettled = s->unsettled_turns;
    const uint32_t outer_turns = s->loop_turns;
    s->loop_turns = 0;
    begin_repeat(s, count);
    lower_block(s, first, end);
    end_loop(s, TURN_BUDGET);

    const bale_value_type type = bale_builder_type(s->builder, count);
    const double most_iterations = type.rate == BALE_RATE_CONSTANT ? fmax(type.constant, 0) : TURN_BUDGET;
    const double left_over = s->loop_turns ? fmin(most_iterations * s->loop_turns, TURN_BUDGET) : 0;
    s->branch = outer_branch;
    s->unsettled_turns = outer_unsettled;
    s->loop_turns = outer_turns;
    count_turns(s, (uint32_t)left_over);
}

static void lower_assignment(swarm_lowering *s, const bale_statement *statement, bale_parts value)
{
    const bale_symbol *symbol = &s->lowering.syntax->symbols[statement->symbol];
    if (bale_has_column(symbol))
        store_all(s, bale_column_of(s->lowering.syntax, symbol), value.part, symbol->width,
                  statement->kind == BALE_DO_ASSIGN ? active(s) : 0);
    else
        s->lowering.symbols[statement->symbol] = value;
}

static void lower_param(swarm_lowering *s, const bale_statement *statement, bale_parts value)
{
    bale_builder *b = s->builder;
    const bale_symbol *symbol = &s->lowering.syntax->symbols[statement->symbol];
    for (int i = 0; i < 3; i++) {
        const uint64_t slot = symbol->slot + (uint64_t)(i % symbol->width);
        const bale_value given = bale_build_source(b, BALE_OP_INPUT, slot * BALE_INPUTS_PER_SLOT + BALE_INPUT_GIVEN);
        const bale_value input = bale_build_source(b, BALE_OP_INPUT, slot * BALE_INPUTS_PER_SLOT + BALE_INPUT_VALUE);
        s->result->params[slot] = value.part[i] = bale_build(b, SELECT, given, input, value.part[i]);
    }
    s->lowering.symbols[statement->symbol] = value;
}

static void lower_statement(swarm_lowering *s, uint32_t index)
{
    bale_builder *b = s->builder;
    const bale_statement *statement = &s->lowering.syntax->statements[index];
    const bale_parts value = bale_lower_expression(&s->lowering, statement->arguments[0]);
    const bale_value second = bale_lower_expression(&s->lowering, statement->arguments[1]).part[0];
    const bale_value amount = statement->reversed ? bale_build(b, NEGATE, value.part[0]) : value.part[0];
    switch (statement->kind) {
    case BALE_DO_SETTING:
    case BALE_DO_SHAPE: break;
    case BALE_DO_PARAM: lower_param(s, statement, value); break;
    case BALE_DO_VAR:
    case BALE_DO_LET:
    case BALE_DO_ASSIGN: lower_assignment(s, statement, value); break;
    case BALE_DO_START:
    case BALE_DO_STEP: lower_block(s, index + 1, statement->end); break;
    case BALE_DO_IF:
        lower_branch(s, amount, index + 1, statement->otherwise);
        lower_branch(s, bale_build(b, EQUAL, amount, bale_build_constant(b, 0)), statement->otherwise, statement->end);
        break;
    case BALE_DO_REPEAT: lower_repeat(s, amount, index + 1, statement->end); break;
    case BALE_DO_FORWARD: lower_forward(s, amount); break;
    case BALE_DO_YAW: lower_turn(s, BALE_YAW, amount); break;
    case BALE_DO_PITCH: lower_turn(s, BALE_PITCH, amount); break;
    case BALE_DO_ROLL: lower_turn(s, BALE_ROLL, amount); break;
    case BALE_DO_ROTATE: lower_rotate(s, value, second); break;
    case BALE_DO_AIM: lower_aim(s, value, second); break;
    case BALE_DO_MOVE: lower_move(s, value); break;
    case BALE_DO_GOTO: store_all(s, BALE_COLUMN_POSITION, value.part, 3, active(s)); break;
    case BALE_DO_FACE: lower_face(s, value); break;
    case BALE_DO_STOP: bale_build_store(b, BALE_COLUMN_STOPPED, bale_build_constant(b, 1), s->branch); break;
    }
}

static void lower_block(swarm_lowering *s, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i = s->lowering.syntax->statements[i].end)
        lower_statement(s, i);
}

static void lower_each(swarm_lowering *s, bale_statement_kind kind, bale_statement_kind other_kind)
{
    const bale_statement *statements = s->lowering.syntax->statements;
    for (uint32_t i = 0; i < s->lowering.syntax->statement_count; i = statements[i].end)
        if (statements[i].kind == kind || statements[i].kind == other_kind)
            lower_statement(s, i);
}

static void lower_start(swarm_lowering *s)
{
    for (uint32_t column = 0; column < BALE_COLUMN_VARS; column++) {
        const bool one =
            column == BALE_COLUMN_HEADING || column == BALE_COLUMN_LEFT + 1 || column == BALE_COLUMN_UP + 2;
        bale_build_store(s->builder, column, bale_build_constant(s->builder, one), 0);
    }
    lower_each(s, BALE_DO_VAR, BALE_DO_START);
    if (s->unsettled_turns > 0)
        renormalize(s);
    bale_build_control(s->builder, BALE_OP_RETURN, 0, 0);
}

static void lower_steps(swarm_lowering *s)
{
    s->lowering.stepping = true;
    s->loop_turns = 0;
    bale_build_control(s->builder, BALE_OP_STEPS, 0, 0);
    if (s->lowering.syntax->stops)
        bale_build_control(s->builder, BALE_OP_COUNT_LIVE, active(s), 0);
    lower_each(s, BALE_DO_STEP, BALE_DO_STEP);
    end_loop(s, STEP_TURN_BUDGET);
    bale_build_control(s->builder, BALE_OP_RETURN, 0, 0);
}

static bale_status lower_model(swarm_lowering *s)
{
    const bale_syntax *syntax = s->lowering.syntax;
    if (!s->lowering.nodes || !s->lowering.symbols || !s->result->params)
        return bale_out_of_memory();
    lower_each(s, BALE_DO_PARAM, BALE_DO_PARAM);
    lower_each(s, BALE_DO_SHAPE, BALE_DO_SHAPE);
    for (bale_setting setting = 0; setting < BALE_SETTING_COUNT; setting++)
        s->result->settings[setting] = bale_lower_expression(&s->lowering, syntax->settings[setting]).part[0];
    const bale_value timestep = s->result->settings[BALE_SETTING_TIMESTEP];
    s->lowering.timestep = timestep ? timestep : bale_build_constant(s->builder, 1);
    lower_start(s);
    lower_steps(s);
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
    swarm_lowering s = {.lowering = {.syntax = syntax,
                                     .nodes = result->nodes,
                                     .symbols = calloc(syntax->symbol_count + 1, sizeof(bale_parts))},
                        .result = result};
    s.builder = &s.lowering.builder;
    bale_builder_start(s.builder, BALE_COLUMN_VARS + syntax->var_slots + syntax->let_slots);
    const bale_status status = lower_model(&s);
    bale_builder_free(s.builder);
    free(s.lowering.symbols);
    return status;
}

void bale_swarm_program_free(bale_swarm_program *program)
{
    bale_program_free(&program->program);
    free(program->params);
    free(program->nodes);
}
