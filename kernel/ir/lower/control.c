/* Lowers blocks, branches, loops and inlined calls.
 *
 * A loop or a call that may be left early has a flag: a column that says which turtles are still in it. A `break` or a
 * `return` clears it, and whatever follows becomes a branch on it. */
#include "ir/lower/lowering.h"

#include "base/memory.h"

#include <math.h>

#define ENDLESS 0x1p63

void bale_lower_control(bale_swarm_lowering *s, bale_opcode opcode, bale_value input, uint64_t immediate)
{
    bale_lower_pending_checks(s);
    bale_build_control(s->builder, opcode, input, immediate);
}

/* One that is the same for the whole run is decided before it can round to 0 in f32. */
static bale_value decided(bale_builder *b, bale_value condition)
{
    return bale_builder_type(b, condition).rate <= BALE_RATE_BOUND
               ? bale_build(b, NOT_EQUAL, condition, bale_build_constant(b, 0))
               : condition;
}

static void open_branch(bale_swarm_lowering *s, bale_value condition)
{
    if (bale_builder_type(s->builder, condition).rate == BALE_RATE_TURTLE) {
        s->branch = bale_both_masks(s->builder, s->branch, condition);
        condition = bale_active_lanes(s);
    }
    bale_lower_control(s, BALE_OP_IF, condition, 0);
}

void bale_lower_branch(bale_swarm_lowering *s, bale_value condition, uint32_t first, uint32_t end)
{
    condition = decided(s->builder, condition);
    if (first == end || bale_builder_is(s->builder, condition, 0))
        return;
    const bale_value outer = s->branch;
    const uint32_t pending_before = s->pending_turns;
    open_branch(s, condition);
    bale_lower_block(s, first, end);
    bale_lower_control(s, BALE_OP_END_IF, 0, 0);
    s->pending_turns = BALE_MAX(s->pending_turns, pending_before);
    s->branch = outer;
}

static uint32_t flag_column(const bale_swarm_lowering *s, const bale_statement *scope)
{
    return BALE_COLUMN_VARS + s->syntax->var_slots + scope->flag - 1;
}

void bale_lower_block(bale_swarm_lowering *s, uint32_t first, uint32_t end)
{
    const bale_statement *statements = s->syntax->statements;
    const bale_value outer = s->branch;
    uint32_t open = 0;
    uint32_t most_pending = 0;
    for (uint32_t i = first; i < end; i = statements[i].end) {
        bale_lower_statement(s, i);
        if (statements[i].jumps && statements[i].end < end) {
            most_pending = BALE_MAX(most_pending, s->pending_turns);
            open_branch(s, bale_build_load(s->builder, flag_column(s, s->scope->statement)));
            open++;
        }
    }
    for (; open > 0; open--)
        bale_lower_control(s, BALE_OP_END_IF, 0, 0);
    s->pending_turns = BALE_MAX(s->pending_turns, most_pending);
    s->branch = outer;
}

void bale_lower_jump(bale_swarm_lowering *s, const bale_statement *jump)
{
    for (const bale_scope *scope = s->scope; jump->jumps && scope; scope = scope->outer) {
        bale_build_store(s->builder, flag_column(s, scope->statement), bale_build_constant(s->builder, 0),
                         bale_active_lanes(s));
        if (scope->statement == &s->syntax->statements[jump->target])
            return;
    }
}

static void raise_flag(bale_swarm_lowering *s, const bale_statement *scope)
{
    if (scope->flag)
        bale_build_store(s->builder, flag_column(s, scope), s->branch ? s->branch : bale_build_constant(s->builder, 1),
                         0);
}

static void lower_body(bale_swarm_lowering *s, uint32_t index)
{
    const bale_scope scope = {&s->syntax->statements[index], s->scope};
    s->scope = &scope;
    bale_lower_block(s, index + 1, scope.statement->end);
    s->scope = scope.outer;
}

void bale_lower_call(bale_swarm_lowering *s, uint32_t index)
{
    raise_flag(s, &s->syntax->statements[index]);
    lower_body(s, index);
}

bale_value bale_allow_for_rounding(bale_swarm_lowering *s, const bale_node *node, bale_value count)
{
    bale_builder *b = s->builder;
    const bale_value_type type = bale_builder_type(b, count);
    if (type.rate == BALE_RATE_CONSTANT && type.constant == floor(type.constant))
        return count;
    const bale_value tolerance = bale_is_varying_quotient(node)
                                     ? bale_build_source(b, BALE_OP_INPUT, bale_input_of_tolerance(s->syntax))
                                     : bale_build_constant(b, BALE_COUNT_TOLERANCE);
    const bale_value most = bale_build_constant(b, BALE_MOST_COUNT_SHORTFALL);
    return bale_build(b, ADD, count, bale_build(b, MIN, bale_build(b, MULTIPLY, count, tolerance), most));
}

/* Returns the count. */
static bale_value begin_repeat(bale_swarm_lowering *s, const bale_statement *repeat)
{
    bale_builder *b = s->builder;
    const bale_value given = bale_allow_for_rounding(s, bale_result_of(s->syntax, *repeat->arguments),
                                                     bale_lower_expression(s, *repeat->arguments).part[0]);
    const bale_rate rate = bale_builder_type(b, given).rate;
    bale_value count = given;
    if (rate == BALE_RATE_TURTLE) {
        const bale_value finite = bale_build(b, LESS, count, bale_build_constant(b, INFINITY));
        const bale_value counted = bale_both_masks(b, bale_live_lanes(s), finite);
        count = bale_build(b, SELECT, counted, count, bale_build_constant(b, 0));
    }
    /* A bound count is read in double, where it is exact. */
    bale_lower_control(s, BALE_OP_REPEAT, rate > BALE_RATE_BOUND ? count : 0, count);
    if (rate == BALE_RATE_TURTLE)
        s->branch = bale_build(b, LESS_EQUAL, bale_build_source(b, BALE_OP_ITERATION, 0), count);
    if (repeat->flag)
        s->branch = bale_both_masks(b, s->branch, bale_build_load(b, flag_column(s, repeat)));
    return given;
}

static bale_value begin_while(bale_swarm_lowering *s, const bale_statement *loop)
{
    bale_builder *b = s->builder;
    const bale_value count = bale_build_constant(b, ENDLESS);
    bale_lower_control(s, BALE_OP_REPEAT, 0, count);
    s->branch = bale_build_load(b, flag_column(s, loop));
    const bale_value condition = decided(b, bale_lower_expression(s, *loop->arguments).part[0]);
    s->branch = bale_build(b, AND, s->branch, condition);
    raise_flag(s, loop);
    return count;
}

void bale_lower_loop(bale_swarm_lowering *s, uint32_t index)
{
    const bale_statement *loop = &s->syntax->statements[index];
    const bale_value outer_branch = s->branch;
    const uint32_t outer_pending = s->pending_turns;
    const uint32_t outer_turns = s->loop_turns;
    s->loop_turns = 0;
    raise_flag(s, loop);
    const bale_value count = (loop->kind == BALE_DO_WHILE ? begin_while : begin_repeat)(s, loop);
    if (loop->flag || (s->syntax->stops && !s->ignores_stops))
        bale_lower_control(s, BALE_OP_LEAVE_UNLESS, bale_live_lanes(s), 0);
    lower_body(s, index);
    bale_lower_loop_end(s, BALE_TURN_BUDGET);

    const bale_value_type type = bale_builder_type(s->builder, count);
    const double most_iterations = type.rate == BALE_RATE_CONSTANT ? fmax(type.constant, 0) : BALE_TURN_BUDGET;
    const double left_over = s->loop_turns ? fmin(most_iterations * s->loop_turns, BALE_TURN_BUDGET) : 0;
    s->branch = outer_branch;
    s->pending_turns = outer_pending;
    s->loop_turns = outer_turns;
    bale_count_turns(s, (uint32_t)left_over);
}
