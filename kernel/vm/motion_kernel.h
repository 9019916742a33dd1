/* The kernel for MOTION: the inner loop of most models. */
#ifndef BALE_VM_MOTION_KERNEL_H
#define BALE_VM_MOTION_KERNEL_H

#include "geom/frame.h"
#include "vm/tile_kernels.h"

enum { STRIDE = BALE_REGISTER_STRIDE / sizeof(real) };
enum { POSITION, HEADING, LEFT, UP, POSE_VECTORS };

typedef struct {
    bale_turn first, second;
    bale_forward forward;
} motion_shape;

typedef struct {
    vangle first, second;
    vreal distance;
} motion_amounts;

BALE_INLINE vreal load_lanes(bale_column column, size_t i)
{
    return v_load((const real *)column.data + (i & column.wrap));
}

/* The x, y and z parts of a pose do not mix, so each is a row of four numbers that moves alone. */
BALE_INLINE void turn_row(vreal *row, bale_turn turn, vangle angle)
{
    if (turn != BALE_NO_TURN)
        frame_swing(&row[turn == BALE_ROLL ? LEFT : HEADING], &row[turn == BALE_YAW ? LEFT : UP], angle);
}

BALE_INLINE void move_row(vreal *row, motion_shape shape, const motion_amounts *amounts)
{
    if (shape.forward == BALE_FORWARD_FIRST)
        row[POSITION] = v_fma(amounts->distance, row[HEADING], row[POSITION]);
    turn_row(row, shape.first, amounts->first);
    turn_row(row, shape.second, amounts->second);
    if (shape.forward == BALE_FORWARD_LAST)
        row[POSITION] = v_fma(amounts->distance, row[HEADING], row[POSITION]);
}

BALE_INLINE void load_row(vreal *row, const real *part)
{
    BALE_UNROLL
    for (size_t k = 0; k < POSE_VECTORS; k++)
        row[k] = v_load(part + 3 * k * STRIDE);
}

BALE_INLINE void store_row(const vreal *row, real *part, motion_shape shape)
{
    const bool two_turns = shape.second != BALE_NO_TURN;
    const bool turns = shape.first != BALE_NO_TURN;
    const bool changed[] = {[POSITION] = shape.forward != BALE_NO_FORWARD,
                            [HEADING] = two_turns || (turns && shape.first != BALE_ROLL),
                            [LEFT] = two_turns || (turns && shape.first != BALE_PITCH),
                            [UP] = two_turns || (turns && shape.first != BALE_YAW)};
    BALE_UNROLL
    for (size_t k = 0; k < POSE_VECTORS; k++)
        if (changed[k])
            v_store(part + 3 * k * STRIDE, row[k]);
}

/* A row at a time, which needs few registers. */
BALE_INLINE void move_once(real *pose, motion_shape shape, const motion_amounts *amounts)
{
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++) {
        vreal row[POSE_VECTORS];
        load_row(row, pose + part * STRIDE);
        move_row(row, shape, amounts);
        store_row(row, pose + part * STRIDE, shape);
    }
}

/* The rows side by side, so that each hides the others' latency. */
BALE_INLINE void move_often(real *pose, motion_shape shape, const motion_amounts *amounts, uint64_t times)
{
    vreal rows[3][POSE_VECTORS];
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++)
        load_row(rows[part], pose + part * STRIDE);
    for (; times > 0; times--) {
        BALE_UNROLL
        for (size_t part = 0; part < 3; part++)
            move_row(rows[part], shape, amounts);
    }
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++)
        store_row(rows[part], pose + part * STRIDE, shape);
}

#define SHAPE_NUMBER(first, second, forward) (((first) * 4 + (second)) * 3 + (forward))
#define EACH_FORWARD(X, a, b) X(a, b, BALE_NO_FORWARD) X(a, b, BALE_FORWARD_FIRST) X(a, b, BALE_FORWARD_LAST)
#define EACH_SECOND(X, a, b, c) EACH_FORWARD(X, a, BALE_NO_TURN) EACH_FORWARD(X, a, b) EACH_FORWARD(X, a, c)
#define EACH_SHAPE(X) \
    X(BALE_NO_TURN, BALE_NO_TURN, BALE_FORWARD_FIRST) \
    EACH_SECOND(X, BALE_YAW, BALE_PITCH, BALE_ROLL) \
    EACH_SECOND(X, BALE_PITCH, BALE_YAW, BALE_ROLL) \
    EACH_SECOND(X, BALE_ROLL, BALE_YAW, BALE_PITCH)

/* Each shape gets straight code of its own. The jump goes the same way for a whole tile, so it costs next to nothing. */
BALE_INLINE void move_vector(real *pose, int shape_number, const motion_amounts *amounts, bool often, uint64_t times)
{
    switch (shape_number) {
#define X(first, second, forward) \
    case SHAPE_NUMBER(first, second, forward): \
        if (often) \
            move_often(pose, (motion_shape){first, second, forward}, amounts, times); \
        else \
            move_once(pose, (motion_shape){first, second, forward}, amounts); \
        break;
        EACH_SHAPE(X)
#undef X
    default: __builtin_unreachable();
    }
}

BALE_INLINE vangle load_angle(const bale_column *operands, bool in_degrees, size_t i)
{
    const vreal first = load_lanes(operands[0], i);
    return in_degrees ? v_sincos(first) : (vangle){first, load_lanes(operands[1], i)};
}

BALE_INLINE void move_tile(const bale_column *registers, const bale_instruction *instruction, size_t count, bool masked,
                           bool often, uint64_t times)
{
    const bale_motion motion = instruction->motion;
    const int shape_number = SHAPE_NUMBER(motion.turns[0], motion.turns[1], motion.forward);
    bale_column in[BALE_MOTION_OPERANDS];
    BALE_UNROLL
    for (size_t k = 0; k < BALE_MOTION_OPERANDS; k++)
        in[k] = registers[instruction->operands[k]];

    real *pose = registers[0].data;
    for (size_t i = 0; i < count; i += LANES, pose += LANES) {
        const vmask idle = v_is_zero(masked ? load_lanes(in[BALE_MOTION_MASK], i) : v_splat(1));
        const unsigned idle_lanes = masked ? v_lanes(idle) : 0;
        if (idle_lanes == ALL_LANES)
            continue;
        const motion_amounts amounts = {load_angle(in + BALE_MOTION_ANGLES, !often && motion.in_degrees[0], i),
                                        load_angle(in + BALE_MOTION_ANGLES + 2, !often && motion.in_degrees[1], i),
                                        load_lanes(in[BALE_MOTION_DISTANCE], i)};
        vreal before[BALE_POSE_COLUMNS];
        BALE_UNROLL
        for (size_t k = 0; k < BALE_POSE_COLUMNS; k++)
            before[k] = v_load(pose + k * STRIDE);
        move_vector(pose, shape_number, &amounts, often, times);
        if (idle_lanes) {
            BALE_UNROLL
            for (size_t k = 0; k < BALE_POSE_COLUMNS; k++)
                v_store(pose + k * STRIDE, v_select(idle, before[k], v_load(pose + k * STRIDE)));
        }
    }
}

static void move(const bale_column *registers, const bale_instruction *instruction, size_t count, uint64_t times)
{
    if (times > 1)
        move_tile(registers, instruction, count, instruction->motion.masked, true, times);
    else if (instruction->motion.masked)
        move_tile(registers, instruction, count, true, false, 1);
    else
        move_tile(registers, instruction, count, false, false, 1);
}

#endif
