/* What a MOTION does to a vector of turtles, for the interpreter's kernel and for native code. */
#ifndef BALE_IR_MOTION_H
#define BALE_IR_MOTION_H

#include "geom/frame.h"
#include "ir/instruction.h"

/* The x, y and z parts of a pose do not mix, so each is a row of four numbers that moves alone. */
enum { POSITION, HEADING, LEFT, UP, POSE_VECTORS };

BALE_INLINE void turn_row(vreal *row, bale_turn turn, vangle angle)
{
    if (turn != BALE_NO_TURN)
        frame_swing(&row[turn == BALE_ROLL ? LEFT : HEADING], &row[turn == BALE_YAW ? LEFT : UP], angle);
}

typedef struct {
    bale_turn first, second;
    bale_forward_order forward;
} motion_order;

typedef struct {
    vreal distance;
    vangle first, second;
} motion_amounts;

BALE_INLINE void move_row(vreal *row, motion_order order, const motion_amounts *amounts)
{
    if (order.forward == BALE_FORWARD_FIRST)
        row[POSITION] = v_fma(amounts->distance, row[HEADING], row[POSITION]);
    turn_row(row, order.first, amounts->first);
    turn_row(row, order.second, amounts->second);
    if (order.forward == BALE_FORWARD_LAST)
        row[POSITION] = v_fma(amounts->distance, row[HEADING], row[POSITION]);
}

#endif
