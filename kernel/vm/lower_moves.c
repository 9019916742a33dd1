/* Lowers moves. Among walls one is a flight, followed by a loop that runs the walls' blocks for as long as it waits. */
#include "vm/swarm_lowering.h"

static void add_to(bale_swarm_lowering *s, uint32_t column, bale_value amount)
{
    const bale_value mask = bale_active_lanes(s);
    bale_build_store(s->builder, column, bale_build(s->builder, ADD, bale_build_load(s->builder, column), amount),
                     mask);
}

/* The blocks' turns are not counted, since a flight renormalises the frames that it takes up. */
static void lower_hits(bale_swarm_lowering *s, uint32_t statement)
{
    const bale_syntax *syntax = s->syntax;
    bale_builder *b = s->builder;
    if (!syntax->has_hit_blocks)
        return;
    const bale_value branch = s->branch;
    const uint32_t unsettled_turns = s->unsettled_turns;
    const uint32_t loop_turns = s->loop_turns;
    s->branch = 0;
    bale_build_control(b, BALE_OP_HITS, 0, statement);
    for (uint32_t i = 0; i < syntax->wall_count; i++) {
        const uint32_t declaration = syntax->walls[i].statement;
        const bale_value wall = bale_build_load(b, BALE_COLUMN_HIT_WALL);
        s->unsettled_turns = 0;
        s->at_hit = &syntax->walls[i];
        bale_lower_branch(s, bale_build(b, EQUAL, wall, bale_build_constant(b, i + 1)), declaration + 1,
                          syntax->statements[declaration].end);
    }
    bale_build_effect(b, BALE_OP_RESUME, 0, 0, NULL);
    bale_build_control(b, BALE_OP_END_LOOP, 0, 0);
    s->at_hit = NULL;
    s->branch = branch;
    s->unsettled_turns = unsettled_turns;
    s->loop_turns = loop_turns;
}

void bale_lower_forward(bale_swarm_lowering *s, uint32_t statement, bale_value distance)
{
    const bool among_walls = s->syntax->wall_count > 0;
    bale_build_forward(s->builder, distance, bale_active_lanes(s), among_walls);
    lower_hits(s, statement);
    if (s->result->keeps_travelled && !among_walls)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build(s->builder, ABS, distance));
}

void bale_lower_move(bale_swarm_lowering *s, uint32_t statement, bale_parts offset)
{
    if (s->syntax->wall_count > 0) {
        bale_build_effect(s->builder, BALE_OP_FLIGHT, 0, bale_active_lanes(s), offset.part);
        lower_hits(s, statement);
        return;
    }
    if (s->result->keeps_travelled)
        add_to(s, BALE_COLUMN_TRAVELLED, bale_build_first(s->builder, BALE_OP_LENGTH, offset.part));
    for (uint32_t i = 0; i < 3; i++)
        add_to(s, BALE_COLUMN_POSITION + i, offset.part[i]);
}
