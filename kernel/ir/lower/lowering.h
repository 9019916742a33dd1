/* What the parts of a swarm's lowering share. */
#ifndef BALE_IR_SWARM_LOWERING_H
#define BALE_IR_SWARM_LOWERING_H

#include "ir/builder.h"
#include "ir/swarm_program.h"

enum { BALE_STEP_TURN_BUDGET = 128, BALE_TURN_BUDGET = 64 };

/* A loop or a call that is being lowered. */
typedef struct bale_scope {
    const bale_statement *statement;
    const struct bale_scope *outer;
} bale_scope;

/* A CHECK_INDEX that has yet to be built. */
typedef struct {
    uint64_t immediate;
    bale_value mask, index;
} bale_index_check;

typedef struct {
    const bale_syntax *syntax;
    bale_builder *builder;
    bale_swarm_program *result;
    bale_parts *nodes;   /* by node; the result's */
    bale_parts *symbols; /* by symbol, for those that need no column */
    bale_section section;
    bale_value branch;            /* the lanes that took this branch, or no value if all did */
    uint32_t pending_turns;       /* since the frame was last renormalised */
    uint32_t loop_turns;          /* in one iteration of the innermost loop */
    const bale_wall_rule *at_hit; /* the wall whose block this is, or NULL */
    bool in_move;                 /* whether that hit is of a `move`, and not of an `fd` or a `bk` */
    bool ignores_stops;           /* stopped turtles still get their later vars, and their statistics */
    const bale_scope *scope;
    bale_index_check checks[8];
    size_t check_count;
} bale_swarm_lowering;

bale_parts bale_lower_expression(bale_swarm_lowering *s, bale_expression expression);
void bale_lower_statement(bale_swarm_lowering *s, uint32_t index);

bale_parts bale_lower_data(bale_swarm_lowering *s, const bale_node *node);
void bale_lower_pending_checks(bale_swarm_lowering *s);

/* bale_build_control, after any pending checks. */
void bale_lower_control(bale_swarm_lowering *s, bale_opcode opcode, bale_value input, uint64_t immediate);
void bale_lower_block(bale_swarm_lowering *s, uint32_t first, uint32_t end);
/* The same, for the lanes where a condition holds. */
void bale_lower_branch(bale_swarm_lowering *s, bale_value condition, uint32_t first, uint32_t end);
void bale_lower_loop(bale_swarm_lowering *s, uint32_t index);
void bale_lower_call(bale_swarm_lowering *s, uint32_t index);
void bale_lower_jump(bale_swarm_lowering *s, const bale_statement *jump);
/* Raises a node's value a little, so that 0.3 / 0.1 counts three. */
bale_value bale_allow_for_rounding(bale_swarm_lowering *s, const bale_node *node, bale_value count);

void bale_lower_turn(bale_swarm_lowering *s, bale_turn turn, bale_value degrees);
void bale_lower_face(bale_swarm_lowering *s, bale_parts direction);
/* A direction that is the same for the whole run is normalised in f64, as it may be too long or short for f32. */
bale_parts bale_normalize_if_bound(bale_builder *b, bale_parts direction);
/* `most` may be no value. */
void bale_lower_aim(bale_swarm_lowering *s, bale_parts target, bale_value most);
void bale_lower_rotate(bale_swarm_lowering *s, bale_parts axis, bale_value degrees);

void bale_lower_renormalize(bale_swarm_lowering *s);
void bale_count_turns(bale_swarm_lowering *s, uint32_t turns);
void bale_lower_loop_end(bale_swarm_lowering *s, uint32_t turn_budget);

static inline bool bale_has_column(const bale_symbol *symbol)
{
    return symbol->kind == BALE_DO_VAR || symbol->assigned;
}

static inline uint32_t bale_column_of(const bale_syntax *syntax, const bale_symbol *symbol)
{
    return BALE_COLUMN_VARS + (symbol->kind == BALE_DO_LET ? syntax->var_slots : 0) + symbol->slot;
}

/* Either may be no value, which stands for all lanes. */
static inline bale_value bale_both_masks(bale_builder *b, bale_value first, bale_value second)
{
    return first && second ? bale_build(b, AND, first, second) : first | second;
}

/* The lanes of this branch whose turtles have not stopped, or no value for all. */
static inline bale_value bale_live_lanes(bale_swarm_lowering *s)
{
    bale_builder *b = s->builder;
    if (!s->syntax->stops || s->ignores_stops)
        return s->branch;
    if (!s->at_hit)
        return bale_both_masks(b, s->branch, bale_build_load(b, BALE_COLUMN_LIVE));
    const bale_value stopped = bale_build_load(b, BALE_COLUMN_STOPPED);
    return s->at_hit->stops ? bale_both_masks(b, s->branch, bale_build(b, EQUAL, stopped, bale_build_constant(b, 0)))
                            : s->branch;
}

/* The lanes that a statement may change. In the steps, the machine keeps a copy of each turtle that stops, so its lane
 * can run on with no mask. */
static inline bale_value bale_active_lanes(bale_swarm_lowering *s)
{
    return s->section == BALE_SECTION_START || s->at_hit ? bale_live_lanes(s) : s->branch;
}

static inline bale_parts bale_lower_load(bale_swarm_lowering *s, uint32_t column, int width)
{
    bale_parts parts;
    for (int i = 0; i < 3; i++)
        parts.part[i] = bale_build_load(s->builder, column + (uint32_t)(i % width));
    return parts;
}

static inline void bale_lower_store(bale_swarm_lowering *s, uint32_t column, const bale_value *values, int count,
                                    bale_value mask)
{
    for (int i = 0; i < count; i++)
        bale_build_store(s->builder, column + (uint32_t)i, values[i], mask);
}

#endif
