/* Carries a tile of turtles between the swarm's columns and an engine. */
#include "swarm/swarm.h"

#include <string.h>

static uint64_t advance_on_machine(const bale_swarm *swarm, bale_machine *machine, size_t first, size_t count,
                                   int64_t from, int64_t to)
{
    const bale_column_use *use = machine->program->step_use;
    const size_t bytes = count * bale_real_size(swarm->storage);
    const bool unborn = from == BALE_UNBORN;
    machine->count = count;
    memcpy(machine->ids, swarm->ids + first, count * sizeof *machine->ids);
    if (unborn)
        bale_machine_start(machine);
    for (uint32_t column = 0; !unborn && column < swarm->column_count; column++)
        if (use[column].used)
            memcpy(machine->registers[column].data, bale_swarm_cell(swarm, column, first), bytes);

    const uint64_t turtle_steps = bale_machine_step(machine, unborn ? 0 : from, to);

    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column] && (unborn || use[column].written))
            memcpy(bale_swarm_cell(swarm, column, first), machine->registers[column].data, bytes);
    return turtle_steps;
}

/* Where the reference keeps a column's number. */
static double *reference_cell(bale_reference *reference, uint32_t column, double *stopped)
{
    bale_pose *pose = &reference->pose;
    bale_triple *const triples[] = {&pose->position, &pose->heading, &pose->left, &pose->up};
    if (column < BALE_POSE_COLUMNS)
        return &triples[column / 3]->part[column % 3];
    if (column < BALE_COLUMN_VARS)
        return column == BALE_COLUMN_STOPPED ? stopped : &reference->travelled;
    return &reference->vars[column - BALE_COLUMN_VARS];
}

static uint64_t advance_on_reference(const bale_swarm *swarm, bale_reference *reference, size_t turtle, int64_t from,
                                     int64_t to)
{
    reference->id = swarm->ids[turtle];
    double stopped = 0;
    if (from == BALE_UNBORN) {
        bale_reference_start(reference);
    } else {
        for (uint32_t column = 0; column < swarm->column_count; column++)
            if (swarm->columns[column])
                *reference_cell(reference, column, &stopped) = bale_real_get(swarm->columns[column], BALE_F64, turtle);
        reference->stopped = stopped != 0;
    }

    const uint64_t turtle_steps = bale_reference_step(reference, BALE_MAX(from, 0), to);

    stopped = reference->stopped;
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            bale_real_set(swarm->columns[column], BALE_F64, turtle, *reference_cell(reference, column, &stopped));
    return turtle_steps;
}

uint64_t bale_swarm_advance_tile(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t from,
                                 int64_t to)
{
    for (size_t i = first; from == BALE_UNBORN && i < first + count; i++)
        swarm->ids[i] = swarm->binding.first_id + i;
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE)
        return advance_on_machine(swarm, &worker->machine, first, count, from, to);
    uint64_t turtle_steps = 0;
    for (size_t i = first; i < first + count; i++)
        turtle_steps += advance_on_reference(swarm, &worker->reference, i, from, to);
    return turtle_steps;
}
