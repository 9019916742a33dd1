/* Removes what no effect depends on. */
#include "ir/ir.h"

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
