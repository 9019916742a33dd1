/* A machine's memory. */
#include "swarm/interpreter/machine.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VALUES_PER_BLOCK = 4, ID_BYTES = BALE_TILE_BYTES / sizeof(float) * sizeof(uint64_t) };

static size_t register_bytes(bale_register_kind kind)
{
    if (kind == BALE_REGISTER_DRAW)
        return (size_t)MOST_VALUES_PER_BLOCK * BALE_REGISTER_STRIDE;
    return kind == BALE_REGISTER_TILE ? BALE_REGISTER_STRIDE : BALE_WIDEST_VECTOR;
}

/* Whole cache lines, so that no two threads write to one. */
static void *carve(char *memory, size_t *used, size_t bytes)
{
    char *piece = memory ? memory + *used : NULL;
    *used += BALE_DIVIDE_UP(bytes, BALE_CACHE_LINE) * BALE_CACHE_LINE;
    return piece;
}

/* Shares out the machine's memory, or only measures it if there is none. BALE_MAX_INSTRUCTIONS bounds the sum. */
static size_t lay_out(bale_machine *machine)
{
    const bale_program *program = machine->program;
    const size_t columns_bytes = (size_t)program->column_count * BALE_REGISTER_STRIDE;
    size_t used = 0;
    machine->ids = carve(machine->memory, &used, ID_BYTES);
    machine->registers = carve(machine->memory, &used, program->register_count * sizeof(bale_column));
    machine->caches = carve(machine->memory, &used, program->register_count * sizeof(bale_draw_cache));
    machine->loops = carve(machine->memory, &used, (program->loop_count + 1) * sizeof(bale_loop));
    machine->packing = carve(machine->memory, &used, sizeof(bale_packing));
    machine->other_ids = carve(machine->memory, &used, ID_BYTES);
    uint32_t *vars = carve(machine->memory, &used, program->column_count * sizeof *vars);
    void *packed = carve(machine->memory, &used, program->meets_walls ? columns_bytes : 0);
    if (packed)
        *machine->packing = (bale_packing){.tile = packed, .vars = vars};
    machine->stopped = carve(machine->memory, &used, sizeof(bale_stopped));
    uint32_t *columns = carve(machine->memory, &used, program->column_count * sizeof *columns);
    void *rows = carve(machine->memory, &used, machine->stops ? columns_bytes : 0);
    if (rows)
        *machine->stopped = (bale_stopped){.columns = columns, .rows = rows};
    machine->one.data = carve(machine->memory, &used, BALE_WIDEST_VECTOR);
    for (uint32_t i = 0; i < program->register_count; i++) {
        const bale_register_kind kind = program->registers[i].kind;
        char *data = carve(machine->memory, &used, register_bytes(kind));
        if (!data)
            continue;
        machine->registers[i] = (bale_column){data, register_bytes(kind) > BALE_WIDEST_VECTOR ? SIZE_MAX : 0};
        machine->caches[i] = (bale_draw_cache){.values = data, .largest = INFINITY};
        if (kind == BALE_REGISTER_BOUND)
            machine->kernels->fill(data, machine->values[program->registers[i].value]);
    }
    return used;
}

size_t bale_machine_size(const bale_program *program, bool stops)
{
    return lay_out(&(bale_machine){.program = program, .stops = stops});
}

static void bound_uniform_draws(const bale_machine *machine)
{
    const bale_program *program = machine->program;
    for (const bale_instruction *draw = program->code; draw < program->code + program->code_count; draw++) {
        if (draw->opcode != BALE_OP_DRAW || draw->variate != BALE_UNIFORM)
            continue;
        const double lo = machine->values[program->registers[draw->operands[0]].value];
        const double hi = machine->values[program->registers[draw->operands[1]].value];
        machine->caches[draw->operands[2]].largest = fmax(fabs(lo), fabs(hi));
    }
}

static void list_changing_columns(bale_machine *machine)
{
    const bale_program *program = machine->program;
    const bale_surroundings *around = &machine->around;
    for (uint32_t column = BALE_POSE_COLUMNS; column < program->column_count; column++) {
        const bool unused = (column >= BALE_COLUMN_STOPPED && column < BALE_COLUMN_VARS) ||
                            (column >= BALE_COLUMN_WRAPS && column < BALE_COLUMN_STOPPED && !around->wraps) ||
                            (column == BALE_COLUMN_TRAVELLED && !around->keeps_travelled);
        if (!unused &&
            (program->use[BALE_SECTION_STEPS][column].written || column - BALE_COLUMN_VARS < around->side_count))
            machine->stopped->columns[machine->stopped->column_count++] = column;
    }
}

bale_status bale_machine_prepare(bale_machine *machine)
{
    machine->operations = bale_operation_kernels_for(machine->backend, machine->precision);
    machine->kernels = bale_tile_kernels_for(machine->backend, machine->precision);
    machine->swept_moves = bale_swept_move_kernels_for(machine->backend, machine->precision);
    const size_t size = bale_machine_size(machine->program, machine->stops);
    machine->memory = bale_allocate_aligned(size, 1);
    if (!machine->memory)
        return bale_out_of_memory();
    memset(machine->memory, 0, size); /* the lanes past the last turtle are computed too */
    lay_out(machine);
    machine->kernels->fill(machine->one.data, 1);
    machine->tile = machine->registers->data;
    for (uint32_t column = BALE_COLUMN_VARS; column < machine->program->column_count; column++)
        if (machine->program->hit_use[column].used)
            machine->packing->vars[machine->packing->var_count++] = column;
    bound_uniform_draws(machine);
    list_changing_columns(machine);
    return BALE_OK;
}

void bale_machine_free(bale_machine *machine) { free(machine->memory); }

void bale_machine_enter(bale_machine *machine, const uint64_t *ids, size_t count)
{
    memcpy(machine->ids, ids, count * sizeof *ids);
    machine->count = count;
    machine->visit++;
}

void bale_machine_reset(const bale_machine *machine)
{
    const bale_column *columns = machine->registers;
    for (uint32_t column = 0; column < machine->program->column_count; column++)
        if (column < BALE_COLUMN_LIVE || column >= BALE_COLUMN_VARS)
            memset(columns[column].data, 0, BALE_TILE_BYTES);
    for (uint32_t k = 0; k < 3; k++)
        machine->kernels->set(columns[BALE_COLUMN_HEADING + 4 * k].data, machine->one, machine->count, 1);
}
