/* Gives each value a register. Where it is safe a value lives in its column, so that most LOADs and STOREs vanish.
 * The rest share as few registers as they can, to keep a tile within the first-level cache. */
#include "ir/program.h"

#include "base/memory.h"

#include <stdlib.h>

typedef struct {
    uint32_t last_use;
    uint32_t reg;
    bool has_register;
    bale_value next; /* among those that end at one instruction, and then among those whose register is free */
} placement;

typedef struct {
    bale_program *program;
    bale_ir *ir;
    placement *values;
    uint32_t *next_write; /* by instruction */
    bale_value *ending;   /* by instruction */
    uint32_t *busy_until; /* by column: the last instruction so far that needs what the column holds */
    bale_value free_list; /* values whose register is free */
} allocation;

static void find_last_uses(const allocation *a)
{
    const bale_instruction *code = a->ir->code;
    for (uint32_t i = 1; i < a->ir->code_count; i++) {
        for (size_t k = 0; k < code[i].output_count; k++)
            a->values[bale_outputs(&code[i])[k]].last_use = i + 1;
        for (size_t k = 0; k < code[i].input_count; k++) {
            const bale_value value = code[i].operands[k];
            uint32_t until = i; /* a value from outside a loop must last for all of it */
            for (uint32_t loop = code[i].loop; loop > a->ir->values[value].definition; loop = code[loop].loop)
                until = code[loop].partner;
            a->values[value].last_use = BALE_MAX(a->values[value].last_use, until);
        }
    }
}

static void assign(const allocation *a, bale_value value, uint32_t reg)
{
    a->values[value].reg = reg;
    a->values[value].has_register = true;
}

/* Whether the operation that makes a stored value can write the column itself. */
static bool can_write_directly(const allocation *a, const bale_instruction *store, uint32_t barrier)
{
    const bale_value_type *type = &a->ir->values[store->operands[0]];
    return type->rate == BALE_RATE_TURTLE && type->use_count == 1 && type->definition > barrier &&
           type->definition >= a->busy_until[store->column] &&
           a->ir->code[type->definition].opcode < BALE_OPERATION_COUNT;
}

static void assign_columns(const allocation *a)
{
    uint32_t barrier = 0;
    for (uint32_t i = 1; i < a->ir->code_count; i++) {
        const bale_instruction *instruction = &a->ir->code[i];
        const bale_value value = instruction->operands[0];
        uint32_t until = i;
        if (bale_is_control(instruction)) {
            barrier = i;
        } else if (instruction->opcode == BALE_OP_LOAD && a->next_write[i] > a->values[value].last_use) {
            assign(a, value, instruction->column);
            until = a->values[value].last_use;
        } else if (instruction->opcode == BALE_OP_STORE && can_write_directly(a, instruction, barrier)) {
            assign(a, value, instruction->column);
        }
        const bale_column_range used = bale_columns_used(instruction);
        for (uint32_t column = used.first; column < used.end; column++)
            a->busy_until[column] = BALE_MAX(a->busy_until[column], until);
    }
}

static bale_register_kind kind_for(const bale_ir *ir, bale_value value)
{
    const bale_value_type *type = &ir->values[value];
    if (type->is_table)
        return BALE_REGISTER_TABLE;
    if (type->rate != BALE_RATE_TURTLE)
        return type->rate == BALE_RATE_SHARED ? BALE_REGISTER_SHARED : BALE_REGISTER_BOUND;
    return ir->code[type->definition].opcode == BALE_OP_DRAW ? BALE_REGISTER_DRAW : BALE_REGISTER_TILE;
}

static bale_status find_register(allocation *a, bale_value value)
{
    placement *place = &a->values[value];
    if (place->has_register)
        return BALE_OK;
    const bale_register_kind kind = kind_for(a->ir, value);
    if (kind == BALE_REGISTER_TILE) {
        place->next = a->ending[place->last_use];
        a->ending[place->last_use] = value;
        if (a->free_list) {
            assign(a, value, a->values[a->free_list].reg);
            a->free_list = a->values[a->free_list].next;
            return BALE_OK;
        }
    }
    assign(a, value, a->program->register_count);
    BALE_APPEND(a->program->registers, a->program->register_count, ((bale_register){kind, value}));
    return BALE_OK;
}

static bale_status assign_registers(allocation *a)
{
    for (uint32_t column = 0; column < a->ir->column_count; column++)
        BALE_APPEND(a->program->registers, a->program->register_count, ((bale_register){BALE_REGISTER_TILE, 0}));
    for (uint32_t i = 1; i < a->ir->code_count; i++) {
        /* Kernels read before they write, so an output may take the register of an input that ends here. */
        while (a->ending[i]) {
            const bale_value ended = a->ending[i];
            a->ending[i] = a->values[ended].next;
            a->values[ended].next = a->free_list;
            a->free_list = ended;
        }
        const bale_instruction *instruction = &a->ir->code[i];
        for (size_t k = 0; k < (size_t)instruction->input_count + instruction->output_count; k++)
            BALE_TRY(find_register(a, instruction->operands[k]));
    }
    return BALE_OK;
}

static void rewrite(const allocation *a, bale_instruction *instruction)
{
    const bool shared = instruction->output_count && a->ir->values[*bale_outputs(instruction)].rate == BALE_RATE_SHARED;
    for (size_t k = 0; k < (size_t)instruction->input_count + instruction->output_count; k++)
        instruction->operands[k] = a->values[instruction->operands[k]].reg;
    instruction->shared = shared;

    const bool loads = instruction->opcode == BALE_OP_LOAD;
    if (loads || instruction->opcode == BALE_OP_STORE) {
        const uint32_t from = loads ? instruction->column : instruction->operands[0];
        const uint32_t to = loads ? instruction->operands[0] : instruction->column;
        *instruction = (bale_instruction){.opcode = from == to ? BALE_OP_NOTHING : BALE_OP_COPY,
                                          .input_count = 1,
                                          .output_count = 1,
                                          .operands = {from, to}};
    }
}

bale_status bale_allocate_registers(bale_program *program, bale_ir *ir)
{
    allocation a = {.program = program,
                    .ir = ir,
                    .values = calloc(ir->value_count, sizeof(placement)),
                    .next_write = bale_ir_next_writes(ir),
                    .ending = calloc(ir->code_count, sizeof(bale_value)),
                    .busy_until = calloc(ir->column_count, sizeof(uint32_t))};
    bale_status status = a.values && a.next_write && a.ending && a.busy_until ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK) {
        find_last_uses(&a);
        assign_columns(&a);
        status = assign_registers(&a);
    }
    if (status == BALE_OK) {
        for (uint32_t i = 1; i < ir->code_count; i++)
            rewrite(&a, &ir->code[i]);
        bale_ir_link(ir);
    }
    free(a.values);
    free(a.next_write);
    free(a.ending);
    free(a.busy_until);
    return status;
}
