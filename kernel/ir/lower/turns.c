/* Lowers turns, and plans when frames are renormalised.
 *
 * A turn can take an f32 frame about 1e-7 further from orthonormal. Turns are counted in the text, and a
 * renormalisation is placed wherever the count could pass a budget: after so many steps, so many iterations, or so
 * many statements. The schedule thus depends on the model alone. */
#include "ir/lower/lowering.h"

enum { TURNS_PER_ROTATE = 4, FRAME_COLUMNS = 9 };

static void load_frame(bale_swarm_lowering *s, bale_value *frame)
{
    for (uint32_t i = 0; i < FRAME_COLUMNS; i++)
        frame[i] = bale_build_load(s->builder, BALE_COLUMN_HEADING + i);
}

/* `inputs` has room for the frame, and then the operation's other inputs. */
static void change_frame(bale_swarm_lowering *s, bale_operation operation, bale_value *inputs)
{
    bale_value frame[FRAME_COLUMNS];
    const bale_value mask = bale_active_lanes(s);
    load_frame(s, inputs);
    bale_build_apply(s->builder, operation, inputs, frame);
    bale_lower_store(s, BALE_COLUMN_HEADING, frame, FRAME_COLUMNS, mask);
}

void bale_lower_renormalize(bale_swarm_lowering *s)
{
    change_frame(s, BALE_OP_RENORMALIZE, (bale_value[FRAME_COLUMNS]){0});
    s->pending_turns = 0;
}

void bale_count_turns(bale_swarm_lowering *s, uint32_t turns)
{
    if (s->pending_turns + turns > BALE_TURN_BUDGET)
        bale_lower_renormalize(s);
    s->pending_turns += turns;
    s->loop_turns += turns;
}

void bale_lower_loop_end(bale_swarm_lowering *s, uint32_t turn_budget)
{
    if (s->loop_turns > 0) {
        uint64_t period = 1;
        while (2 * period * s->loop_turns <= turn_budget)
            period *= 2;
        bale_lower_control(s, BALE_OP_IF_EVERY, 0, period);
        bale_lower_renormalize(s);
        bale_lower_control(s, BALE_OP_END_IF, 0, 0);
    }
    bale_lower_control(s, BALE_OP_END_LOOP, 0, 0);
}

void bale_lower_turn(bale_swarm_lowering *s, bale_turn turn, bale_value degrees)
{
    if (s->syntax->compass) {
        bale_value inputs[FRAME_COLUMNS + 2];
        bale_build_apply(s->builder, BALE_OP_SINCOS, &degrees, inputs + FRAME_COLUMNS);
        change_frame(s, turn == BALE_YAW ? BALE_OP_COMPASS_YAW : BALE_OP_COMPASS_PITCH, inputs);
        return;
    }
    bale_count_turns(s, 1);
    bale_build_turn(s->builder, turn, degrees, bale_active_lanes(s));
}

bale_parts bale_normalize_if_bound(bale_builder *b, bale_parts direction)
{
    for (int i = 0; i < 3; i++)
        if (bale_builder_type(b, direction.part[i]).rate > BALE_RATE_BOUND)
            return direction;
    bale_parts unit;
    bale_build_apply(b, BALE_OP_NORMALIZE, direction.part, unit.part);
    return unit;
}

void bale_lower_face(bale_swarm_lowering *s, bale_parts direction)
{
    direction = bale_normalize_if_bound(s->builder, direction);
    bale_value inputs[] = {[FRAME_COLUMNS] = direction.part[0], direction.part[1], direction.part[2]};
    change_frame(s, s->syntax->compass ? BALE_OP_COMPASS_FACE : BALE_OP_FACE, inputs);
}

void bale_lower_aim(bale_swarm_lowering *s, bale_parts target, bale_value most)
{
    bale_value *toward = target.part;
    for (uint32_t i = 0; i < 3; i++)
        toward[i] = bale_build(s->builder, SUBTRACT, toward[i], bale_build_load(s->builder, BALE_COLUMN_POSITION + i));
    bale_value inputs[] = {[FRAME_COLUMNS] = toward[0], toward[1], toward[2], most};
    if (most)
        change_frame(s, s->syntax->compass ? BALE_OP_COMPASS_AIM : BALE_OP_AIM, inputs);
    else
        bale_lower_face(s, target);
}

void bale_lower_rotate(bale_swarm_lowering *s, bale_parts axis, bale_value degrees)
{
    const bool compass = s->syntax->compass;
    if (!compass)
        bale_count_turns(s, TURNS_PER_ROTATE);
    axis = bale_normalize_if_bound(s->builder, axis);
    bale_value factors[2 * FRAME_COLUMNS];
    bale_value frame[FRAME_COLUMNS];
    bale_build_apply(s->builder, BALE_OP_FROM_AXIS_ANGLE,
                     (const bale_value[]){axis.part[0], axis.part[1], axis.part[2], degrees}, factors);
    const bale_value mask = bale_active_lanes(s);
    load_frame(s, factors + FRAME_COLUMNS);
    bale_build_apply(s->builder, BALE_OP_COMPOSE, factors, frame);
    if (compass)
        bale_lower_face(s, (bale_parts){{frame[0], frame[1], frame[2]}});
    else
        bale_lower_store(s, BALE_COLUMN_HEADING, frame, FRAME_COLUMNS, mask);
}
