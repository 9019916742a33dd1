#include "ir/program.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

static bale_status take_setup(bale_program *program, bale_ir *ir)
{
    for (uint32_t i = 1; i < ir->code_count; i++) {
        bale_instruction *instruction = &ir->code[i];
        if (instruction->output_count == 0 || ir->values[*bale_outputs(instruction)].rate > BALE_RATE_BOUND)
            continue;
        BALE_APPEND(program->setup, program->setup_count, *instruction);
        instruction->opcode = BALE_OP_NOTHING;
    }
    bale_ir_index(ir);
    return BALE_OK;
}

static void note_columns(bale_column_use *use, const bale_instruction *instruction)
{
    const bale_column_range used = bale_columns_used(instruction);
    const bale_column_range written = bale_columns_written(instruction);
    for (uint32_t column = used.first; column < used.end; column++) {
        use[column].used = true;
        use[column].written |= column >= written.first && column < written.end;
    }
}

static bale_status note_use(bale_program *program, const bale_ir *ir)
{
    program->hit_use = calloc(ir->column_count, sizeof *program->hit_use);
    const bale_instruction *hits_end = ir->code;
    const bale_instruction *at = ir->code;
    for (bale_section section = 0; section < BALE_SECTION_COUNT; section++, at++) {
        program->use[section] = calloc(ir->column_count, sizeof(bale_column_use));
        if (!program->use[section] || !program->hit_use)
            return bale_out_of_memory();
        for (; at->opcode != BALE_OP_RETURN; at++) {
            note_columns(program->use[section], at);
            hits_end = at->opcode == BALE_OP_HITS && at >= hits_end ? ir->code + at->partner : hits_end;
            if (at < hits_end && at->opcode != BALE_OP_STOP && at->opcode != BALE_OP_RESUME)
                note_columns(program->hit_use, at);
        }
    }
    return BALE_OK;
}

static bale_status begin_assembly(bale_program *program, bale_ir *ir)
{
    *program = (bale_program){.value_count = ir->value_count, .column_count = ir->column_count};
    BALE_TRY(take_setup(program, ir));
    bale_ir_prune(ir);
    return BALE_OK;
}

static bale_status end_assembly(bale_program *program, bale_ir *ir)
{
    BALE_TRY(bale_allocate_registers(program, ir));
    program->code = ir->code;
    program->code_count = ir->code_count;
    ir->code = NULL;
    return BALE_OK;
}

bale_status bale_program_assemble_straight(bale_program *program, bale_ir *ir)
{
    BALE_TRY(begin_assembly(program, ir));
    return end_assembly(program, ir);
}

/* A value is read only after its definition in the code: what a loop carries round lives in columns. */
static bale_status find_last_reads(const bale_program *program)
{
    uint32_t *last_reads = calloc(program->register_count, sizeof *last_reads);
    if (!last_reads)
        return bale_out_of_memory();
    for (uint32_t i = program->code_count; i-- > 0;) {
        bale_instruction *at = &program->code[i];
        for (size_t k = 0; k < at->output_count; k++) {
            at->last_read = BALE_MAX(at->last_read, last_reads[bale_outputs(at)[k]]);
            last_reads[bale_outputs(at)[k]] = 0;
        }
        for (size_t k = 0; k < at->input_count; k++)
            last_reads[at->operands[k]] = BALE_MAX(last_reads[at->operands[k]], i);
    }
    free(last_reads);
    return BALE_OK;
}

bale_status bale_program_assemble(bale_program *program, bale_ir *ir)
{
    BALE_TRY(begin_assembly(program, ir));
    BALE_TRY(bale_ir_hoist(ir));
    bale_ir_fuse(ir);
    BALE_TRY(note_use(program, ir));
    BALE_TRY(end_assembly(program, ir));
    bale_section section = BALE_SECTION_START;
    for (uint32_t i = 0; i + 1 < program->code_count; i++) {
        program->meets_walls |= bale_meets_walls(&program->code[i]);
        program->loop_count += program->code[i].opcode == BALE_OP_END_LOOP;
        if (program->code[i].opcode == BALE_OP_RETURN)
            program->entries[++section] = i + 1;
    }
    program->entries[BALE_SECTION_COUNT] = program->code_count;
    BALE_TRY(find_last_reads(program));
    return bale_find_packed_ranges(program);
}

void bale_program_free(bale_program *program)
{
    free(program->hit_use);
    free(program->layouts);
    free(program->ranges);
    free(program->range_registers);
    free(program->setup);
    free(program->code);
    free(program->registers);
    for (bale_section section = 0; section < BALE_SECTION_COUNT; section++)
        free(program->use[section]);
}

void bale_program_bind(const bale_program *program, const double *inputs, const bale_table_reader *tables,
                       double *values)
{
    for (uint32_t i = 0; i < program->setup_count; i++) {
        const bale_instruction *instruction = &program->setup[i];
        double numbers[BALE_MAX_INPUTS + BALE_MAX_OUTPUTS] = {0};
        for (size_t k = 0; k < instruction->input_count; k++)
            numbers[k] = values[instruction->operands[k]];
        if (instruction->opcode == BALE_OP_CONSTANT)
            memcpy(numbers, &instruction->immediate, sizeof *numbers);
        else if (instruction->opcode == BALE_OP_INPUT)
            numbers[0] = inputs[instruction->immediate];
        else if (instruction->opcode == BALE_OP_TABLE)
            numbers[0] = (double)instruction->immediate;
        else if (instruction->opcode == BALE_OP_LOOK_UP)
            numbers[2] =
                numbers[1] >= 0 ? tables->cell(tables->context, (size_t)numbers[0], (size_t)numbers[1]) : numbers[1];
        else
            bale_operation_evaluate(instruction->opcode, numbers);
        for (size_t k = 0; k < instruction->output_count; k++)
            values[bale_outputs(instruction)[k]] = numbers[instruction->input_count + k];
    }
}
