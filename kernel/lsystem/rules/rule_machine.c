#include "lsystem/rules/rule_machine.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { VECTOR = BALE_WIDEST_VECTOR / sizeof(double) };

static bool has_tile(const bale_rule_program *compiled, uint32_t index)
{
    return index >= compiled->first_formal && compiled->program.registers[index].kind != BALE_REGISTER_BOUND &&
           compiled->program.registers[index].kind != BALE_REGISTER_TABLE;
}

bale_status bale_rule_machine_prepare(bale_rule_machine *machine, const bale_rule_program *compiled,
                                      const double *values, bale_backend backend)
{
    const bale_program *program = &compiled->program;
    const size_t count = program->register_count;
    size_t numbers = count * VECTOR;
    for (uint32_t i = 0; i < count; i++)
        numbers += has_tile(compiled, i) ? BALE_MODULE_STRIDE : 0;
    *machine = (bale_rule_machine){.compiled = compiled,
                                   .operations = bale_operation_kernels_for(backend, BALE_F64),
                                   .chance = bale_chance_kernels_for(backend, BALE_F64),
                                   .tables = bale_column_kernels_for(backend, BALE_F64),
                                   .registers = calloc(count + 1, sizeof(bale_column)),
                                   .tiles = calloc(count + 1, sizeof(double *)),
                                   .memory = bale_allocate_aligned(numbers, sizeof(double))};
    if (!machine->registers || !machine->tiles || !machine->memory)
        return bale_out_of_memory();
    memset(machine->memory, 0, numbers * sizeof(double)); /* the lanes past the last module are computed too */
    machine->shared = machine->memory;
    double *next = machine->memory + count * VECTOR;
    for (uint32_t i = 0; i < count; i++) {
        machine->tiles[i] = next;
        next += has_tile(compiled, i) ? BALE_MODULE_STRIDE : 0;
        if (program->registers[i].kind == BALE_REGISTER_BOUND)
            bale_rule_machine_share(machine, i, values[program->registers[i].value]);
    }
    return BALE_OK;
}

void bale_rule_machine_free(bale_rule_machine *machine)
{
    free(machine->registers);
    free((void *)machine->tiles);
    free(machine->memory);
}

void bale_rule_machine_share(const bale_rule_machine *machine, uint32_t column, double value)
{
    double *vector = machine->shared + (size_t)column * VECTOR;
    for (size_t lane = 0; lane < VECTOR; lane++)
        vector[lane] = value;
    machine->registers[column] = (bale_column){vector, 0};
}

/* Within one run of the machine. A copy of such a register can just point to it. */
static bool is_written_once(const bale_program *program, uint32_t index)
{
    return index < program->column_count || program->registers[index].kind != BALE_REGISTER_TILE;
}

/* What is worked out from shared values alone is shared too, and takes one vector. */
void bale_rule_machine_run(const bale_rule_machine *machine, uint32_t entry, bale_results wanted, size_t count)
{
    static const uint32_t in_order[] = {0, 1, 2, 3, 4};
    const bale_rule_program *compiled = machine->compiled;
    for (const bale_instruction *at = compiled->program.code + entry; at->opcode != BALE_OP_RETURN; at++) {
        if (!(compiled->feeds[at - compiled->program.code] & wanted))
            continue;
        if (at->opcode == BALE_OP_COPY && is_written_once(&compiled->program, at->operands[0])) {
            machine->registers[at->operands[1]] = machine->registers[at->operands[0]];
            continue;
        }
        bale_column columns[BALE_COUNT_OF(in_order)] = {0};
        size_t wrap = at->opcode == BALE_OP_DRAW ? SIZE_MAX : 0;
        size_t k = 0;
        for (; k < at->input_count; k++) {
            columns[k] = machine->registers[at->operands[k]];
            wrap |= columns[k].wrap;
        }
        for (; k < (size_t)at->input_count + at->output_count; k++) {
            const size_t output = at->operands[k];
            double *values = wrap ? machine->tiles[output] : machine->shared + output * VECTOR;
            bale_set_column(&columns[k], values, wrap);
            bale_set_column(&machine->registers[output], values, wrap);
        }
        if (at->opcode == BALE_OP_DRAW)
            machine->chance->draw(at->variate, machine->ids, machine->key, at->immediate, columns, count);
        else if (at->opcode == BALE_OP_LOOK_UP) /* the table's own register is left empty */
            machine->tables->look_up(compiled->table, columns[1], columns[2].data, wrap ? count : 1);
        else
            machine->operations->run[at->opcode](columns, in_order, wrap ? count : 1);
    }
}
