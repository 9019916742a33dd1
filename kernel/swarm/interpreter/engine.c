/* The interpreter, as a swarm's engine. */
#include "swarm/swarm.h"

#include "swarm/interpreter/machine.h"

#include <string.h>

static void load_column(const bale_swarm *swarm, const bale_machine *machine, uint32_t column, size_t first)
{
    if (swarm->columns[column])
        memcpy(machine->registers[column].data, bale_swarm_cell(swarm, column, first),
               machine->count * bale_real_size(swarm->storage));
}

/* A swept move changes the sides, which no instruction names. */
static void store(void *engine, const bale_swarm *swarm, size_t first, bool all)
{
    const bale_machine *machine = engine;
    const bale_column_use *use = machine->program->use[BALE_SECTION_STEPS];
    for (uint32_t column = 0; column < swarm->column_count; column++) {
        const bool is_side = column - BALE_COLUMN_VARS < swarm->binding.syntax->side_count;
        if (swarm->columns[column] && (all || use[column].written || (is_side && use[column].used)))
            memcpy(bale_swarm_cell(swarm, column, first), machine->registers[column].data,
                   machine->count * bale_real_size(swarm->storage));
    }
}

static bale_surroundings surroundings_of(const bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    bale_surroundings around = {.walls = binding->walls.of,
                                .wall_count = binding->walls.count,
                                .box = &binding->walls.box,
                                .side_count = syntax->side_count,
                                .compass = syntax->compass,
                                .keeps_travelled = binding->program->keeps_travelled,
                                .wraps = binding->keeps_wraps};
    for (uint32_t i = 0; i < syntax->wall_count; i++)
        around.needs_frames |= syntax->walls[i].turns || syntax->walls[i].bounces ||
                               syntax->walls[i].action == BALE_BOUNCE || syntax->walls[i].action == BALE_PASS;
    const bale_column_use *use = binding->program->program.hit_use;
    for (uint32_t column = BALE_COLUMN_LEFT; column < BALE_POSE_COLUMNS; column++)
        around.needs_frames |= use[column].used;
    return around;
}

static double memory(const bale_binding *binding)
{
    return (double)bale_machine_size(&binding->program->program, binding->syntax->stops);
}

static bale_status init(void *engine, const bale_binding *binding)
{
    *(bale_machine *)engine = (bale_machine){.program = &binding->program->program,
                                             .values = binding->values,
                                             .shapes = binding->shapes,
                                             .around = surroundings_of(binding),
                                             .stat_slots = binding->layout.stat_slots,
                                             .timestep = binding->timestep,
                                             .seed = binding->seed,
                                             .stops = binding->syntax->stops,
                                             .backend = binding->backend,
                                             .precision = binding->precision};
    return bale_machine_prepare(engine);
}

static void start(void *engine, const bale_swarm *swarm, size_t first, size_t count, uint64_t *accumulator)
{
    bale_machine *machine = engine;
    const bale_starts *starts = &swarm->binding.starts;
    machine->accumulator = accumulator;
    bale_machine_enter(machine, swarm->ids + first, count);
    bale_machine_reset(machine);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        for (size_t i = 0; starts->given[column] && i < count; i++)
            bale_real_set(machine->registers[column].data, swarm->storage, i,
                          starts->columns[column][swarm->first + first + i]);
    bale_machine_start(machine);
}

static void load(void *engine, const bale_swarm *swarm, size_t first, size_t count, unsigned purposes)
{
    bale_machine *machine = engine;
    bale_column_use *const *use = machine->program->use;
    bale_machine_enter(machine, swarm->ids + first, count);
    for (uint32_t column = 0; column < swarm->column_count; column++) {
        const bool is_stopped = column == BALE_COLUMN_STOPPED;
        if ((purposes & BALE_TO_STEP && (use[BALE_SECTION_STEPS][column].used || is_stopped)) ||
            (purposes & BALE_TO_MEASURE && use[BALE_SECTION_STATISTICS][column].used) ||
            (purposes & BALE_TO_FIND_STRAYS && (column - BALE_COLUMN_POSITION < 3 || is_stopped)))
            load_column(swarm, machine, column, first);
    }
}

static bale_strays find_strays(void *engine, double tolerance) { return bale_machine_find_strays(engine, tolerance); }

static uint64_t step(void *engine, int64_t from, int64_t to, uint64_t *accumulator)
{
    ((bale_machine *)engine)->accumulator = accumulator;
    return bale_machine_step(engine, from, to);
}

static void measure(void *engine, int64_t at, uint64_t *accumulator)
{
    ((bale_machine *)engine)->accumulator = accumulator;
    bale_machine_measure(engine, at);
}

static bale_engine_report report(const void *engine)
{
    const bale_machine *machine = engine;
    return (bale_engine_report){machine->capped_moves, machine->refused, machine->is_abandoned};
}

static void release(void *engine) { bale_machine_free(engine); }

const bale_engine bale_interpreter_engine = {true,
                                             BALE_PRECISION_AUTO,
                                             sizeof(bale_machine),
                                             memory,
                                             init,
                                             release,
                                             start,
                                             load,
                                             step,
                                             measure,
                                             find_strays,
                                             store,
                                             report};
