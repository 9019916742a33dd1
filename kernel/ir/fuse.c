/* Joins instructions into ones that do the same arithmetic with fewer loads and stores. */
#include "ir/ir.h"

#include <string.h>

/* The instruction that makes a value, if it has that opcode, comes after `barrier`, and serves one user alone. */
static bale_instruction *private_source(const bale_ir *ir, bale_value value, int opcode, uint32_t barrier)
{
    bale_instruction *source = &ir->code[ir->values[value].definition];
    if (ir->values[value].definition <= barrier || source->opcode != opcode)
        return NULL;
    for (size_t k = 0; k < source->output_count; k++)
        if (ir->values[bale_outputs(source)[k]].use_count != 1)
            return NULL;
    return source;
}

static void fuse_multiply(const bale_ir *ir, bale_instruction *add, uint32_t barrier)
{
    for (size_t k = 0; k < 2; k++) {
        bale_instruction *multiply = private_source(ir, add->operands[k], BALE_OP_MULTIPLY, barrier);
        if (multiply) {
            *add = (bale_instruction){
                .opcode = BALE_OP_MULTIPLY_ADD,
                .input_count = 3,
                .output_count = 1,
                .operands = {multiply->operands[0], multiply->operands[1], add->operands[1 - k], add->operands[2]}};
            multiply->opcode = BALE_OP_NOTHING;
            return;
        }
    }
}

static void fuse_sincos(const bale_ir *ir, bale_instruction *turn, uint32_t barrier)
{
    bale_value *angle = turn->operands + BALE_MOTION_ANGLES;
    bale_instruction *sincos = private_source(ir, angle[0], BALE_OP_SINCOS, barrier);
    if (!sincos || ir->values[angle[0]].rate != BALE_RATE_TURTLE)
        return;
    angle[0] = sincos->operands[0];
    angle[1] = 0;
    turn->motion.in_degrees[0] = true;
    sincos->opcode = BALE_OP_NOTHING;
}

/* Puts all of `earlier` at the front of `later`, which is one turn or one move, if they fit in one motion. */
static void fuse_motions(bale_instruction *earlier, bale_instruction *later)
{
    bale_instruction joined = *earlier;
    bale_motion *motion = &joined.motion;
    if (earlier->operands[BALE_MOTION_MASK] != later->operands[BALE_MOTION_MASK])
        return;
    if (later->motion.forward) {
        if (motion->forward)
            return;
        motion->forward = BALE_FORWARD_LAST;
        motion->guarded = later->motion.guarded;
        joined.column = later->column;
        joined.operands[BALE_MOTION_DISTANCE] = later->operands[BALE_MOTION_DISTANCE];
    } else {
        if (motion->forward == BALE_FORWARD_LAST || motion->turns[1] || motion->turns[0] == later->motion.turns[0])
            return;
        const size_t slot = motion->turns[0] ? 1 : 0;
        motion->turns[slot] = later->motion.turns[0];
        motion->in_degrees[slot] = later->motion.in_degrees[0];
        memcpy(joined.operands + BALE_MOTION_ANGLES + 2 * slot, later->operands + BALE_MOTION_ANGLES,
               2 * sizeof(bale_value));
    }
    *later = joined;
    earlier->opcode = BALE_OP_NOTHING;
}

/* Hoisting has left such a loop nothing to compute, so the pose can stay in registers for many iterations. */
static void mark_if_steady(const bale_ir *ir, uint32_t index)
{
    bale_instruction *motion = &ir->code[index];
    const bale_instruction *next = motion[1].opcode == BALE_OP_HITS ? &ir->code[motion[1].partner + 1] : motion + 1;
    const bool renormalises = next->opcode == BALE_OP_IF_EVERY;
    const uint32_t after = renormalises ? next->partner + 1 : (uint32_t)(next - ir->code);
    if (motion->loop == 0 || motion->loop != index - 1 || after != ir->code[motion->loop].partner)
        return;
    motion->motion.steady = true;
    motion->immediate = renormalises ? next->immediate : UINT64_C(1) << 63;
}

void bale_ir_fuse(bale_ir *ir)
{
    uint32_t barrier = 0;                 /* nothing moves across control flow */
    bale_instruction *open_motion = NULL; /* one whose result nothing has looked at yet */
    for (uint32_t i = 1; i < ir->code_count; i++) {
        bale_instruction *instruction = &ir->code[i];
        const bale_column_range used = bale_columns_used(instruction);
        if (instruction->opcode == BALE_OP_ADD) {
            fuse_multiply(ir, instruction, barrier);
        } else if (instruction->opcode == BALE_OP_MOTION) {
            fuse_sincos(ir, instruction, barrier);
            if (open_motion)
                fuse_motions(open_motion, instruction);
            open_motion = instruction;
        } else if (bale_is_control(instruction)) {
            barrier = i;
            open_motion = NULL;
        } else if (open_motion && used.first < used.end && used.first < bale_columns_used(open_motion).end) {
            open_motion = NULL;
        }
    }
    bale_ir_index(ir);
    for (uint32_t i = 1; i < ir->code_count; i++)
        if (ir->code[i].opcode == BALE_OP_MOTION)
            mark_if_steady(ir, i);
}
