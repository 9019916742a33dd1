#include "ir/ir.h"

#include <stdlib.h>

void bale_ir_free(bale_ir *ir)
{
    free(ir->code);
    free(ir->values);
}

void bale_ir_link(bale_ir *ir)
{
    uint32_t kept = 1;
    for (uint32_t i = 1; i < ir->code_count; i++)
        if (ir->code[i].opcode != BALE_OP_NOTHING)
            ir->code[kept++] = ir->code[i];
    ir->code_count = kept;

    uint32_t open = 0; /* until an opener is closed, its partner is the opener around it */
    uint32_t loop = 0;
    for (uint32_t i = 1; i < ir->code_count; i++) {
        bale_instruction *instruction = &ir->code[i];
        const uint8_t opcode = instruction->opcode;
        const bool opens_loop = opcode == BALE_OP_STEPS || opcode == BALE_OP_REPEAT || opcode == BALE_OP_HITS;
        instruction->loop = loop;
        if (opens_loop || opcode == BALE_OP_IF || opcode == BALE_OP_IF_EVERY) {
            instruction->partner = open;
            open = i;
            loop = opens_loop ? i : loop;
        } else if (opcode == BALE_OP_END_IF || opcode == BALE_OP_END_LOOP) {
            bale_instruction *opener = &ir->code[open];
            instruction->partner = open;
            open = opener->partner;
            opener->partner = i;
            loop = opener->loop;
        }
    }
}

void bale_ir_index(bale_ir *ir)
{
    bale_ir_link(ir);
    for (uint32_t i = 0; i < ir->value_count; i++)
        ir->values[i].definition = ir->values[i].use_count = 0;
    for (uint32_t i = 1; i < ir->code_count; i++) {
        const bale_instruction *instruction = &ir->code[i];
        for (size_t k = 0; k < instruction->input_count; k++)
            ir->values[instruction->operands[k]].use_count++;
        for (size_t k = 0; k < instruction->output_count; k++)
            ir->values[bale_outputs(instruction)[k]].definition = i;
    }
}

uint32_t *bale_ir_next_writes(const bale_ir *ir)
{
    uint32_t *next_writes = calloc((size_t)ir->code_count + ir->column_count, sizeof *next_writes);
    if (!next_writes)
        return NULL;
    uint32_t *by_column = next_writes + ir->code_count;
    for (uint32_t column = 0; column < ir->column_count; column++)
        by_column[column] = ir->code_count;
    for (uint32_t i = ir->code_count; i-- > 0;) {
        if (ir->code[i].opcode == BALE_OP_LOAD)
            next_writes[i] = by_column[ir->code[i].column];
        const bale_column_range written = bale_columns_written(&ir->code[i]);
        for (uint32_t column = written.first; column < written.end; column++)
            by_column[column] = i;
    }
    return next_writes;
}

static bool is_needed(const bale_ir *ir, const bale_instruction *instruction)
{
    for (size_t k = 0; k < instruction->output_count; k++)
        if (ir->values[bale_outputs(instruction)[k]].use_count > 0)
            return true;
    return bale_has_effect(instruction);
}

void bale_ir_prune(bale_ir *ir)
{
    for (uint32_t i = ir->code_count; i-- > 1;) {
        bale_instruction *instruction = &ir->code[i];
        if (is_needed(ir, instruction))
            continue;
        for (size_t k = 0; k < instruction->input_count; k++)
            ir->values[instruction->operands[k]].use_count--;
        instruction->opcode = BALE_OP_NOTHING;
    }
    bale_ir_index(ir);
}
