/* The interpreter as a swarm's engine: it lays out a machine's memory, and copies tiles in and out of it. */
#include "swarm/interpreter/machine.h"
#include "swarm/swarm.h"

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

static bool differs_by_turtle(const bale_machine *machine, const bale_register *r)
{
    const bale_binding *binding = machine->binding;
    for (size_t i = 0; machine->values_differ && r->kind == BALE_REGISTER_BOUND && i < binding->end_turtle; i++) {
        const double values[] = {binding->ensemble->values[i][r->value], binding->values[r->value]};
        if (values[0] != values[1] || signbit(values[0]) != signbit(values[1]))
            return true;
    }
    return machine->values_differ && r->kind == BALE_REGISTER_SHARED;
}

/* Whole cache lines, so that no two threads write to one. */
static void *carve(char *memory, size_t *used, size_t bytes)
{
    char *piece = memory ? memory + *used : NULL;
    *used += BALE_DIVIDE_UP(bytes, BALE_CACHE_LINE) * BALE_CACHE_LINE;
    return piece;
}

static bale_column table_of(const bale_binding *binding, size_t input)
{
    const bale_matrix *table = &binding->syntax->inputs[input].table;
    return (bale_column){(void *)binding->data.inputs[input].rounded, table->rows * table->columns};
}

/* Shares out the machine's memory, or only measures it if there is none. BALE_MAX_INSTRUCTIONS bounds the sum. */
static size_t lay_out(bale_machine *machine)
{
    const bale_program *program = machine->program;
    const size_t columns_bytes = (size_t)program->column_count * BALE_REGISTER_STRIDE;
    size_t used = 0;
    machine->view.ids = carve(machine->memory, &used, ID_BYTES);
    machine->view.registers = carve(machine->memory, &used, program->register_count * sizeof(bale_column));
    machine->view.caches = carve(machine->memory, &used, program->register_count * sizeof(bale_draw_cache));
    machine->loops = carve(machine->memory, &used, (program->loop_count + 1) * sizeof(bale_loop));
    machine->packing = carve(machine->memory, &used, sizeof(bale_packing));
    machine->other_ids = carve(machine->memory, &used, ID_BYTES);
    uint32_t *vars = carve(machine->memory, &used, program->column_count * sizeof *vars);
    void *packed = carve(machine->memory, &used, program->meets_walls ? columns_bytes : 0);
    if (packed)
        *machine->packing = (bale_packing){.tile = packed, .vars = vars};
    machine->stopped = carve(machine->memory, &used, sizeof(bale_stopped));
    uint32_t *columns = carve(machine->memory, &used, program->column_count * sizeof *columns);
    void *rows = carve(machine->memory, &used, machine->binding->syntax->stops ? columns_bytes : 0);
    if (rows)
        *machine->stopped = (bale_stopped){.columns = columns, .rows = rows};
    const size_t second_count = program->range_count ? program->register_count : 0;
    machine->second.registers = carve(machine->memory, &used, second_count * sizeof(bale_column));
    machine->second.caches = carve(machine->memory, &used, second_count * sizeof(bale_draw_cache));
    machine->second.ids = carve(machine->memory, &used, ID_BYTES);
    machine->one.data = carve(machine->memory, &used, BALE_WIDEST_VECTOR);
    for (uint32_t i = 0; i < program->register_count; i++) {
        const bale_register_kind kind =
            differs_by_turtle(machine, &program->registers[i]) ? BALE_REGISTER_TILE : program->registers[i].kind;
        char *data = carve(machine->memory, &used, register_bytes(kind));
        if (!data)
            continue;
        machine->view.registers[i] = (bale_column){data, register_bytes(kind) > BALE_WIDEST_VECTOR ? SIZE_MAX : 0};
        machine->view.caches[i] = (bale_draw_cache){.values = data, .largest = INFINITY};
        if (kind == BALE_REGISTER_TABLE)
            machine->view.registers[i] =
                table_of(machine->binding, (size_t)machine->binding->values[program->registers[i].value]);
    }
    for (uint32_t i = 0; i < second_count; i++) {
        const bool has_lanes = bale_has_lanes(&program->registers[i]);
        char *data = carve(machine->memory, &used, has_lanes ? register_bytes(program->registers[i].kind) : 0);
        if (!data)
            continue;
        machine->second.registers[i] = has_lanes ? (bale_column){data, SIZE_MAX} : machine->view.registers[i];
        machine->second.caches[i] = (bale_draw_cache){.values = data, .largest = INFINITY};
    }
    return used;
}

static double memory_needed(const bale_binding *binding)
{
    return (double)lay_out(&(bale_machine){.binding = binding, .program = &binding->program->program});
}

/* It also bounds the uniform draws. */
void bale_machine_take_values(const bale_machine *machine)
{
    const bale_program *program = machine->program;
    for (uint32_t i = program->column_count; i < program->register_count; i++)
        if (program->registers[i].kind == BALE_REGISTER_BOUND && !machine->view.registers[i].wrap)
            machine->kernels->fill(machine->view.registers[i].data,
                                   machine->binding->values[program->registers[i].value]);
    for (const bale_instruction *draw = program->code; draw < program->code + program->code_count; draw++) {
        if (draw->opcode != BALE_OP_DRAW || draw->variate != BALE_UNIFORM || machine->values_differ)
            continue;
        const double lo = machine->binding->values[program->registers[draw->operands[0]].value];
        const double hi = machine->binding->values[program->registers[draw->operands[1]].value];
        machine->view.caches[draw->operands[2]].largest = fmax(fabs(lo), fabs(hi));
        if (program->range_count)
            machine->second.caches[draw->operands[2]].largest = machine->view.caches[draw->operands[2]].largest;
    }
}

static void list_changing_columns(bale_machine *machine)
{
    const bale_program *program = machine->program;
    const bale_wall_scene *scene = &machine->scene;
    for (uint32_t column = BALE_POSE_COLUMNS; column < program->column_count; column++) {
        const bool unused = (column >= BALE_COLUMN_STOPPED && column < BALE_COLUMN_VARS) ||
                            (column >= BALE_COLUMN_WRAPS && column < BALE_COLUMN_STOPPED && !scene->wraps) ||
                            (column == BALE_COLUMN_TRAVELLED && !scene->keeps_travelled);
        if (!unused &&
            (program->use[BALE_SECTION_STEPS][column].written || column - BALE_COLUMN_VARS < scene->side_count))
            machine->stopped->columns[machine->stopped->column_count++] = column;
    }
}

static bale_wall_scene scene_of(const bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    bale_wall_scene scene = {.walls = binding->walls,
                             .side_count = syntax->side_count,
                             .compass = syntax->compass,
                             .keeps_travelled = binding->program->keeps_travelled,
                             .wraps = binding->keeps_wraps};
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        scene.needs_frames |= syntax->walls[i].turns || syntax->walls[i].bounces ||
                              syntax->walls[i].action == BALE_BOUNCE || syntax->walls[i].action == BALE_PASS;
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        scene.has_sets |= bale_is_set(&binding->walls.of[i]);
    const bale_column_use *use = binding->program->program.hit_use;
    for (uint32_t column = BALE_COLUMN_LEFT; column < BALE_POSE_COLUMNS; column++)
        scene.needs_frames |= use[column].used;
    return scene;
}

static bale_status init(void *engine, const bale_binding *binding, const bale_cell_writer *cell_writer)
{
    bale_machine *machine = engine;
    *machine = (bale_machine){.binding = binding,
                              .program = &binding->program->program,
                              .precision = binding->precision,
                              .cell_writer = cell_writer,
                              .scene = scene_of(binding),
                              .values_differ = binding->ensemble && binding->ensemble->values_differ,
                              .ids_are_near = binding->first_id >> 32 ==
                                              (binding->first_id + (uint64_t)binding->turtles - 1) >> 32};
    machine->operations = bale_operation_kernels_for(binding->backend, binding->precision);
    machine->kernels = bale_tile_kernels_for(binding->backend, binding->precision);
    machine->wall_kernels = bale_swept_move_kernels_for(binding->backend, binding->precision);
    machine->data_kernels = bale_sample_kernels_for(binding->backend, binding->precision);
    const size_t size = lay_out(machine);
    machine->memory = bale_allocate_aligned(size, 1);
    if (!machine->memory)
        return bale_out_of_memory();
    memset(machine->memory, 0, size); /* the lanes past the last turtle are computed too */
    lay_out(machine);
    machine->kernels->fill(machine->one.data, 1);
    machine->tile = machine->view.registers->data;
    for (uint32_t column = BALE_COLUMN_VARS; column < machine->program->column_count; column++)
        if (machine->program->hit_use[column].used)
            machine->packing->vars[machine->packing->var_count++] = column;
    bale_machine_take_values(machine);
    list_changing_columns(machine);
    return BALE_OK;
}

static void release(void *engine) { free(((bale_machine *)engine)->memory); }

static void take_tile(bale_machine *machine, const uint64_t *ids, size_t count)
{
    if (machine->binding->ensemble && count == machine->view.count &&
        memcmp(machine->view.ids, ids, count * sizeof *ids) == 0)
        return; /* and its draws are still good. Its one tile comes back for every frame. */
    memcpy(machine->view.ids, ids, count * sizeof *ids);
    machine->view.count = count;
    machine->view.visit = ++machine->visits;
    for (uint32_t r = 0; machine->values_differ && r < machine->program->register_count; r++) {
        const bale_register *own = &machine->program->registers[r];
        for (size_t i = 0; own->kind == BALE_REGISTER_BOUND && i < (count & machine->view.registers[r].wrap); i++)
            bale_real_set(machine->view.registers[r].data, machine->precision, i,
                          machine->binding->ensemble->values[ids[i]][own->value]);
    }
}

/* A swept move changes the sides, which no instruction names. */
static void store(void *engine, const bale_swarm *swarm, size_t first, bool all)
{
    const bale_machine *machine = engine;
    const bale_column_use *use = machine->program->use[BALE_SECTION_STEPS];
    for (uint32_t column = 0; column < swarm->column_count; column++) {
        const bool is_side = column - BALE_COLUMN_VARS < swarm->binding.syntax->side_count;
        if (swarm->columns[column] && (all || use[column].written || (is_side && use[column].used)))
            memcpy(bale_swarm_cell(swarm, column, first), machine->view.registers[column].data,
                   machine->view.count * bale_real_size(swarm->storage));
    }
}

static void start(void *engine, const bale_swarm *swarm, size_t first, size_t count, uint64_t *accumulator)
{
    bale_machine *machine = engine;
    const bale_starts *starts = &swarm->binding.starts;
    take_tile(machine, swarm->ids + first, count);
    for (uint32_t column = 0; column < machine->program->column_count; column++)
        if (column < BALE_COLUMN_LIVE || column >= BALE_COLUMN_VARS)
            memset(machine->view.registers[column].data, 0, BALE_TILE_BYTES);
    for (uint32_t k = 0; k < 3; k++) /* the frame starts as the world's axes */
        machine->kernels->set(machine->view.registers[BALE_COLUMN_HEADING + 4 * k].data, machine->one, count, 1);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        for (size_t i = 0; starts->given[column] && i < count; i++)
            bale_real_set(machine->view.registers[column].data, swarm->storage, i,
                          starts->columns[column][swarm->first + first + i]);
    bale_machine_run(machine, BALE_SECTION_START, 0, 0, accumulator);
}

static void load(void *engine, const bale_swarm *swarm, size_t first, size_t count, unsigned purposes)
{
    bale_machine *machine = engine;
    bale_column_use *const *use = machine->program->use;
    take_tile(machine, swarm->ids + first, count);
    for (uint32_t column = 0; column < swarm->column_count; column++) {
        const bool is_stopped = column == BALE_COLUMN_STOPPED;
        const bool is_read = (purposes & BALE_TO_STEP && (use[BALE_SECTION_STEPS][column].used || is_stopped)) ||
                             (purposes & BALE_TO_MEASURE && use[BALE_SECTION_STATISTICS][column].used) ||
                             (purposes & BALE_TO_CHECK_SIDES && (column - BALE_COLUMN_POSITION < 3 || is_stopped));
        if (is_read && swarm->columns[column])
            memcpy(machine->view.registers[column].data, bale_swarm_cell(swarm, column, first),
                   count * bale_real_size(swarm->storage));
    }
}

static uint64_t step(void *engine, int64_t from, int64_t to, uint64_t *accumulator)
{
    return from < to ? bale_machine_run(engine, BALE_SECTION_STEPS, (uint64_t)from, (uint64_t)to, accumulator) : 0;
}

/* The statistics stand in a loop of that one step, which gives them its number and its draws. */
static void measure(void *engine, int64_t at, uint64_t *accumulator)
{
    bale_machine_run(engine, BALE_SECTION_STATISTICS, (uint64_t)at - 1, (uint64_t)at, accumulator);
}

static bale_engine_report report(const void *engine)
{
    const bale_machine *machine = engine;
    return (bale_engine_report){machine->capped_moves, machine->left_flow, machine->failure, machine->is_abandoned};
}

const bale_engine bale_interpreter_engine = {.holds_tiles = true,
                                             .size = sizeof(bale_machine),
                                             .memory = memory_needed,
                                             .init = init,
                                             .free = release,
                                             .start = start,
                                             .load = load,
                                             .step = step,
                                             .measure = measure,
                                             .check_sides = bale_machine_check_sides,
                                             .store = store,
                                             .report = report};
