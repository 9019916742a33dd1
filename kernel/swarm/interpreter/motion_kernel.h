/* The kernel for MOTION: the inner loop of most models.
 *
 * It is limited by stores and by multiply-adds about equally, so every shape of motion gets loops of its own, with no
 * branch or spare store in them. They come from one function, inlined with constant arguments. */
#ifndef BALE_SWARM_INTERPRETER_MOTION_KERNEL_H
#define BALE_SWARM_INTERPRETER_MOTION_KERNEL_H

#include "ir/motion.h"
#include "swarm/interpreter/lanes.h"

/* What is constant in one loop. */
typedef struct {
    motion_order order;
    bool first_small, second_small; /* the angle is in degrees, and needs no reduction */
    bool masked, often;
} motion_shape;

typedef struct {
    real *pose;
    bale_column in[BALE_MOTION_OPERANDS];
    size_t count;
    uint64_t times;
    const uint8_t *lanes; /* to move, or NULL for all */
    bool small[2], masked;
} motion_job;

BALE_INLINE bool changes(motion_order order, size_t vector)
{
    const bale_motion motion = {{(uint8_t)order.first, (uint8_t)order.second}, .forward = (uint8_t)order.forward};
    return bale_motion_changes(motion, 3 * (uint32_t)vector);
}

BALE_INLINE void load_row(vreal *row, const real *part)
{
    BALE_UNROLL
    for (size_t k = 0; k < POSE_VECTORS; k++)
        row[k] = v_load(part + 3 * k * STRIDE);
}

BALE_INLINE void store_row(const vreal *row, real *part, motion_shape shape, vmask idle)
{
    BALE_UNROLL
    for (size_t k = 0; k < POSE_VECTORS; k++) {
        real *cell = part + 3 * k * STRIDE;
        if (changes(shape.order, k))
            v_store(cell, shape.masked ? v_select(idle, v_load(cell), row[k]) : row[k]);
    }
}

/* A row at a time, which needs few registers. */
BALE_INLINE void move_once(real *pose, motion_shape shape, const motion_amounts *amounts, vmask idle)
{
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++) {
        vreal row[POSE_VECTORS];
        load_row(row, pose + part * STRIDE);
        move_row(row, shape.order, amounts);
        store_row(row, pose + part * STRIDE, shape, idle);
    }
}

/* The rows side by side, so that each hides the others' latency. */
BALE_INLINE void move_often(real *pose, motion_shape shape, const motion_amounts *amounts, vmask idle, uint64_t times)
{
    vreal rows[3][POSE_VECTORS];
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++)
        load_row(rows[part], pose + part * STRIDE);
    for (; times > 0; times--) {
        BALE_UNROLL
        for (size_t part = 0; part < 3; part++)
            move_row(rows[part], shape.order, amounts);
    }
    BALE_UNROLL
    for (size_t part = 0; part < 3; part++)
        store_row(rows[part], pose + part * STRIDE, shape, idle);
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
        const motion_amounts amounts = {load_lanes(job.in[BALE_MOTION_DISTANCE], i),
                                        load_angle(job.in + BALE_MOTION_ANGLES, shape.first_small, i),
                                        load_angle(job.in + BALE_MOTION_ANGLES + 2, shape.second_small, i)};
        if (shape.often)
            move_often(job.pose + i, shape, &amounts, idle, job.times);
        else
            move_once(job.pose + i, shape, &amounts, idle);
    }
}

BALE_INLINE vreal spread_lane(bale_column column, size_t i)
{
    return v_broadcast(((const real *)column.data)[i & column.wrap]);
}

/* One turtle at a time, in every lane of a vector. */
BALE_INLINE void move_listed(const motion_job *shared_job, motion_order order)
{
    const motion_job job = *shared_job;
    const bale_column *angles = job.in + BALE_MOTION_ANGLES;
    for (size_t i = 0; i < job.count; i++) {
        const motion_amounts amounts = {spread_lane(job.in[BALE_MOTION_DISTANCE], i),
                                        {spread_lane(angles[0], i), spread_lane(angles[1], i)},
                                        {spread_lane(angles[2], i), spread_lane(angles[3], i)}};
        real *pose = job.pose + job.lanes[i];
        BALE_UNROLL
        for (size_t part = 0; part < 3; part++) {
            vreal row[POSE_VECTORS];
            BALE_UNROLL
            for (size_t k = 0; k < POSE_VECTORS; k++)
                row[k] = v_broadcast(pose[(part + 3 * k) * STRIDE]);
            move_row(row, order, &amounts);
            BALE_UNROLL
            for (size_t k = 0; k < POSE_VECTORS; k++)
                if (changes(order, k))
                    pose[(part + 3 * k) * STRIDE] = row[k][0];
        }
    }
}

#if HAS_NATIVE_FMA
BALE_INLINE void choose_loop(const motion_job *job, motion_order order)
{
    const bool first_small = order.first != BALE_NO_TURN && job->small[0];
    const bool second_small = order.second != BALE_NO_TURN && job->small[1];
    if (job->lanes)
        move_listed(job, order);
    else if (job->times > 1)
        move_tile(job, (motion_shape){order, false, false, true, true});
    else if (job->masked)
        move_tile(job, (motion_shape){order, false, false, true, false});
    else if (first_small && second_small)
        move_tile(job, (motion_shape){order, true, true, false, false});
    else if (first_small)
        move_tile(job, (motion_shape){order, true, false, false, false});
    else if (second_small)
        move_tile(job, (motion_shape){order, false, true, false, false});
    else
        move_tile(job, (motion_shape){order, false, false, false, false});
}

#define EACH_FORWARD(X, a, b) X(a, b, NO_FORWARD) X(a, b, FORWARD_FIRST) X(a, b, FORWARD_LAST)
#define EACH_SECOND(X, a, b, c) EACH_FORWARD(X, a, NO_TURN) EACH_FORWARD(X, a, b) EACH_FORWARD(X, a, c)
#define EACH_SHAPE(X) \
    X(NO_TURN, NO_TURN, FORWARD_FIRST) \
    EACH_SECOND(X, YAW, PITCH, ROLL) EACH_SECOND(X, PITCH, YAW, ROLL) EACH_SECOND(X, ROLL, YAW, PITCH)

#define X(first, second, forward) \
    static void move_##first##_##second##_##forward(const motion_job *job) \
    { \
        choose_loop(job, (motion_order){BALE_##first, BALE_##second, BALE_##forward}); \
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
    const motion_order order = {motion.turns[0], motion.turns[1], motion.forward};
    if (job->lanes)
        move_listed(job, order);
    else
        move_tile(job, (motion_shape){order, job->small[0], job->small[1], true, true});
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
    job.lanes = NULL;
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

static void move_lanes(const bale_packed_lanes *lanes, const bale_instruction *instruction)
{
    motion_job job = {lanes->whole[0].data, .count = lanes->count, .lanes = lanes->lanes};
    BALE_UNROLL
    for (size_t k = 0; k < BALE_MOTION_OPERANDS; k++)
        job.in[k] = lanes->packed[instruction->operands[k]];
    _Alignas(BALE_WIDEST_VECTOR) real angles[2][2][STRIDE];
    for (size_t k = 0; k < 2; k++)
        if (instruction->motion.in_degrees[k])
            work_out_angles(job.in + BALE_MOTION_ANGLES + 2 * k, angles[k][0], angles[k][1], job.count);
    move_any(&job, instruction->motion);
}

#endif
