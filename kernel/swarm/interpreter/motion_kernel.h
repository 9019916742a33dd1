/* The kernel for MOTION: the inner loop of most models.
 *
 * It is limited by stores and by multiply-adds about equally, so every shape of motion gets loops of its own, with no
 * branch or spare store in them. They come from one function, inlined with constant arguments. */
#ifndef BALE_SWARM_INTERPRETER_MOTION_KERNEL_H
#define BALE_SWARM_INTERPRETER_MOTION_KERNEL_H

#include "geom/frame.h"
#include "swarm/interpreter/lanes.h"

enum { POSITION, HEADING, LEFT, UP, POSE_VECTORS };

/* What is constant in one loop. */
typedef struct {
    bale_turn first, second;
    bale_forward_order forward;
    bool first_small, second_small; /* the angle is in degrees, and needs no reduction */
    bool masked, often;
} motion_shape;

typedef struct {
    real *pose;
    bale_column in[BALE_MOTION_OPERANDS];
    size_t count;
    uint64_t times;
    bool small[2], masked;
} motion_job;

typedef struct {
    vangle first, second;
    vreal distance;
    vmask idle;
} motion_amounts;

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

BALE_INLINE void store_row(const vreal *row, real *part, motion_shape shape, vmask idle)
{
    const bool two_turns = shape.second != BALE_NO_TURN;
    const bool turns = shape.first != BALE_NO_TURN;
    const bool changed[] = {[POSITION] = shape.forward != BALE_NO_FORWARD,
                            [HEADING] = two_turns || (turns && shape.first != BALE_ROLL),
                            [LEFT] = two_turns || (turns && shape.first != BALE_PITCH),
                            [UP] = two_turns || (turns && shape.first != BALE_YAW)};
    BALE_UNROLL
    for (size_t k = 0; k < POSE_VECTORS; k++) {
        real *cell = part + 3 * k * STRIDE;
        if (changed[k])
            v_store(cell, shape.masked ? v_select(idle, v_load(cell), row[k]) : row[k]);
    }
}

/* A row at a time, which needs few registers. */
BALE_INLINE void move_once(real *pose, motion_shape shape, const motion_amounts *amounts)
{
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++) {
        vreal row[POSE_VECTORS];
        load_row(row, pose + part * STRIDE);
        move_row(row, shape, amounts);
        store_row(row, pose + part * STRIDE, shape, amounts->idle);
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
        store_row(rows[part], pose + part * STRIDE, shape, amounts->idle);
}

BALE_INLINE vangle load_angle(const bale_column *operands, bool small, size_t i)
{
    if (small)
        return v_small_sincos(v_load((const real *)operands[0].data + i));
    return (vangle){load_lanes(operands[0], i), load_lanes(operands[1], i)};
}

BALE_INLINE void move_tile(const motion_job *shared_job, motion_shape shape)
{
    const motion_job job = *shared_job; /* a copy, which no store can be thought to change */
    for (size_t i = 0; i < job.count; i += LANES) {
        const vmask idle = v_is_zero(job.masked ? load_lanes(job.in[BALE_MOTION_MASK], i) : v_splat(1));
        if (shape.masked && v_lanes(idle) == ALL_LANES)
            continue;
        const motion_amounts amounts = {load_angle(job.in + BALE_MOTION_ANGLES, shape.first_small, i),
                                        load_angle(job.in + BALE_MOTION_ANGLES + 2, shape.second_small, i),
                                        load_lanes(job.in[BALE_MOTION_DISTANCE], i), idle};
        if (shape.often)
            move_often(job.pose + i, shape, &amounts, job.times);
        else
            move_once(job.pose + i, shape, &amounts);
    }
}

#if HAS_NATIVE_FMA
BALE_INLINE void choose_loop(const motion_job *job, bale_turn first, bale_turn second, bale_forward_order forward)
{
    const bool first_small = first != BALE_NO_TURN && job->small[0];
    const bool second_small = second != BALE_NO_TURN && job->small[1];
    if (job->times > 1)
        move_tile(job, (motion_shape){first, second, forward, false, false, true, true});
    else if (job->masked)
        move_tile(job, (motion_shape){first, second, forward, false, false, true, false});
    else if (first_small && second_small)
        move_tile(job, (motion_shape){first, second, forward, true, true, false, false});
    else if (first_small)
        move_tile(job, (motion_shape){first, second, forward, true, false, false, false});
    else if (second_small)
        move_tile(job, (motion_shape){first, second, forward, false, true, false, false});
    else
        move_tile(job, (motion_shape){first, second, forward, false, false, false, false});
}

#define EACH_FORWARD(X, a, b) X(a, b, NO_FORWARD) X(a, b, FORWARD_FIRST) X(a, b, FORWARD_LAST)
#define EACH_SECOND(X, a, b, c) EACH_FORWARD(X, a, NO_TURN) EACH_FORWARD(X, a, b) EACH_FORWARD(X, a, c)
#define EACH_SHAPE(X) \
    X(NO_TURN, NO_TURN, FORWARD_FIRST) \
    EACH_SECOND(X, YAW, PITCH, ROLL) EACH_SECOND(X, PITCH, YAW, ROLL) EACH_SECOND(X, ROLL, YAW, PITCH)

#define X(first, second, forward) \
    static void move_##first##_##second##_##forward(const motion_job *job) \
    { \
        choose_loop(job, BALE_##first, BALE_##second, BALE_##forward); \
    }
EACH_SHAPE(X)
#undef X

#define X(first, second, forward) [BALE_##first][BALE_##second][BALE_##forward] = move_##first##_##second##_##forward,
static void (*const movers[4][4][3])(const motion_job *) = {EACH_SHAPE(X)};
#undef X

BALE_INLINE void move_any(const motion_job *job, bale_motion motion)
{
    movers[motion.turns[0]][motion.turns[1]][motion.forward](job);
}
#else
BALE_INLINE void move_any(const motion_job *job, bale_motion motion)
{
    move_tile(job, (motion_shape){motion.turns[0], motion.turns[1], motion.forward, job->small[0], job->small[1], true,
                                  true});
}
#endif

BALE_INLINE bool all_small(const real *degrees, size_t count)
{
    vreal largest[2] = {v_splat(0), v_splat(0)};
    for (size_t i = 0; i < count; i += (size_t)2 * LANES) {
        largest[0] = v_max(v_abs(v_load(degrees + i)), largest[0]);
        largest[1] = v_max(v_abs(v_load(degrees + i + LANES)), largest[1]);
    }
    return !v_lanes(v_less(v_splat(SMALL_ANGLE), v_max(largest[0], largest[1])));
}

static void work_out_angles(bale_column *operands, real *cosines, real *sines, size_t count)
{
    const real *degrees = operands[0].data;
    for (size_t i = 0; i < count; i += LANES) {
        const vangle angle = v_any_sincos(v_load(degrees + i));
        v_store(cosines + i, angle.cos);
        v_store(sines + i, angle.sin);
    }
    operands[0] = (bale_column){cosines, SIZE_MAX};
    operands[1] = (bale_column){sines, SIZE_MAX};
}

static void move(const bale_column *registers, const bale_instruction *instruction, const bale_motion_call *call)
{
    bale_motion motion = instruction->motion;
    motion.forward = call->turns_only ? BALE_NO_FORWARD : motion.forward;
    motion_job job;
    job.pose = registers[0].data;
    job.count = call->count;
    job.times = call->times;
    job.masked = call->masked;
    BALE_UNROLL
    for (size_t k = 0; k < BALE_MOTION_OPERANDS; k++)
        job.in[k] = registers[instruction->operands[k]];

    _Alignas(BALE_WIDEST_VECTOR) real angles[2][2][STRIDE];
    for (size_t k = 0; k < 2; k++) {
        bale_column *operands = job.in + BALE_MOTION_ANGLES + 2 * k;
        job.small[k] = motion.in_degrees[k] && !job.masked &&
                       (call->largest_angle[k] <= SMALL_ANGLE || all_small(operands->data, job.count));
        if (motion.in_degrees[k] && !job.small[k])
            work_out_angles(operands, angles[k][0], angles[k][1], job.count);
    }
    move_any(&job, motion);
}

#endif
