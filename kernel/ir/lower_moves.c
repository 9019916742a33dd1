/* Lowers moves. Among walls one is a swept move, followed by a loop that runs the walls' blocks for as long as it
 * waits. */
#include "ir/swarm_lowering.h"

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
    bale_build_control(b, BALE_OP_HITS, 0, move_number);
    if (that_draw && has_blocks(syntax, false))
        lower_blocks(s, move_number, false);
    for (const bale_wall_rule *wall = syntax->walls; wall < syntax->walls + syntax->wall_count; wall++) {
        if (wall->draws != that_draw)
            continue;
        const bale_value block = bale_build_load(b, BALE_COLUMN_HIT_BLOCK);
        s->unsettled_turns = 0;
        s->at_hit = wall;
        bale_lower_branch(s, bale_build(b, EQUAL, block, bale_build_constant(b, wall->number)), wall->statement + 1,
                          syntax->statements[wall->statement].end);
    }
    bale_build_effect(b, BALE_OP_RESUME, that_draw, 0, NULL);
    bale_build_control(b, BALE_OP_END_LOOP, 0, 0);
}

/* The blocks' turns are not counted, since a swept move renormalises the frames that it takes up. */
static void lower_hits(bale_swarm_lowering *s, uint32_t move_number, bool in_move)
{
    const bool any_draws = has_blocks(s->syntax, true);
    if (!any_draws && !has_blocks(s->syntax, false))
        return;
    const bale_value branch = s->branch;
    const uint32_t unsettled_turns = s->unsettled_turns;
    const uint32_t loop_turns = s->loop_turns;
    s->branch = 0;
    s->in_move = in_move;
    lower_blocks(s, move_number, any_draws);
    s->at_hit = NULL;
    s->branch = branch;
    s->unsettled_turns = unsettled_turns;
    s->loop_turns = loop_turns;
}

void bale_lower_forward(bale_swarm_lowering *s, uint32_t move_number, bale_value distance)
{
    const bool among_walls = s->syntax->wall_count > 0;
    bale_build_forward(s->builder, distance, bale_active_lanes(s), among_walls);
    lower_hits(s, move_number, false);
    if (s->result->keeps_travelled && !among_walls)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build(s->builder, ABS, distance));
}

void bale_lower_move(bale_swarm_lowering *s, uint32_t move_number, bale_parts offset)
{
    if (s->syntax->wall_count > 0) {
        bale_build_effect(s->builder, BALE_OP_SWEPT_MOVE, 0, bale_active_lanes(s), offset.part);
        lower_hits(s, move_number, true);
        return;
    }
    if (s->result->keeps_travelled)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build_first(s->builder, BALE_OP_LENGTH, offset.part));
    for (uint32_t i = 0; i < 3; i++)
        add_to(s, BALE_COLUMN_POSITION + i, offset.part[i]);
}

static bale_value active_unless_zero(bale_swarm_lowering *s, bale_parts vector)
{
    bale_builder *b = s->builder;
    bale_value any = bale_build_constant(b, 0);
    for (int k = 0; k < 3; k++)
        any = bale_build(b, OR, any, bale_build(b, NOT_EQUAL, vector.part[k], bale_build_constant(b, 0)));
    return bale_both_masks(b, bale_active_lanes(s), any);
}

void bale_lower_heading_check(bale_swarm_lowering *s, uint32_t statement)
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
    bale_build_control(b, BALE_OP_IF,
                       bale_both_masks(b, bale_active_lanes(s), bale_build(b, AND, is_apart, is_unturned)), 0);
    bale_build_effect(b, BALE_OP_REFUSE, statement, 0, NULL);
    bale_build_control(b, BALE_OP_END_IF, 0, 0);
}

/* The rest of an `fd` follows the heading anyway. That of a `move` does so from its first turn on. */
void bale_lower_steering(bale_swarm_lowering *s, uint32_t statement, bale_parts argument)
{
    bale_builder *b = s->builder;
    const bale_statement_kind kind = s->syntax->statements[statement].kind;
    if (!s->in_move || kind == BALE_DO_ROLL)
        return;
    bale_lower_heading_check(s, statement);
    for (uint32_t k = 0; k < 3 && kind == BALE_DO_AIM; k++)
        argument.part[k] = bale_build(b, SUBTRACT, argument.part[k], bale_build_load(b, BALE_COLUMN_POSITION + k));
    const bool has_direction = kind == BALE_DO_FACE || kind == BALE_DO_AIM || kind == BALE_DO_REDIRECT;
    bale_build_store(b, BALE_COLUMN_HIT_SENSE, bale_build_constant(b, kind != BALE_DO_REDIRECT),
                     has_direction ? active_unless_zero(s, bale_normalize_if_bound(b, argument))
                                   : bale_active_lanes(s));
}

void bale_lower_redirect(bale_swarm_lowering *s, bale_parts direction)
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
