#include "swarm/tile.h"

#include <inttypes.h>
#include <string.h>

static void load_machine(const bale_swarm *swarm, bale_machine *machine, bool steps, bool measures, size_t first,
                         size_t count)
{
    bale_column_use *const *use = machine->program->use;
    bale_machine_enter(machine, swarm->ids + first, count);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column] &&
            ((steps && (use[BALE_SECTION_STEPS][column].used || column == BALE_COLUMN_STOPPED)) ||
             (measures && use[BALE_SECTION_STATISTICS][column].used)))
            memcpy(machine->registers[column].data, bale_swarm_cell(swarm, column, first),
                   count * bale_real_size(swarm->storage));
}

/* A flight changes the sides, which no instruction names. */
static void store_machine(const bale_swarm *swarm, const bale_machine *machine, bool all, size_t first)
{
    const bale_column_use *use = machine->program->use[BALE_SECTION_STEPS];
    for (uint32_t column = 0; column < swarm->column_count; column++) {
        const bool is_side = column - BALE_COLUMN_VARS < swarm->binding.syntax->side_count;
        if (swarm->columns[column] && (all || use[column].written || (is_side && use[column].used)))
            memcpy(bale_swarm_cell(swarm, column, first), machine->registers[column].data,
                   machine->count * bale_real_size(swarm->storage));
    }
}

/* Where the reference keeps a column's number. It has no place of that type for STOPPED. */
static double *reference_cell(bale_reference *reference, uint32_t column)
{
    bale_pose *pose = &reference->pose;
    bale_triple *const triples[] = {&pose->position, &pose->heading, &pose->left, &pose->up};
    switch (column) {
    case BALE_COLUMN_TRAVELLED: return &reference->travelled;
    case BALE_COLUMN_STOP_STEP: return &reference->stop_step;
    case BALE_COLUMN_STOP_TIME: return &reference->stop_time;
    default: break;
    }
    if (column < BALE_POSE_COLUMNS)
        return &triples[column / 3]->part[column % 3];
    return column < BALE_COLUMN_VARS ? &reference->wraps.part[column - BALE_COLUMN_WRAPS]
                                     : &reference->vars[column - BALE_COLUMN_VARS];
}

static void set_in_reference(bale_reference *reference, uint32_t column, double value)
{
    if (column == BALE_COLUMN_STOPPED)
        reference->stopped = value != 0;
    else
        *reference_cell(reference, column) = value;
}

static void load_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot)
{
    reference->id = swarm->ids[slot];
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            set_in_reference(reference, column, bale_real_get(swarm->columns[column], BALE_F64, slot));
}

static void store_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot)
{
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            bale_real_set(swarm->columns[column], BALE_F64, slot,
                          column == BALE_COLUMN_STOPPED ? reference->stopped : *reference_cell(reference, column));
}

/* A table may have been written in f32. */
static bale_precision precision_of_starts(const bale_binding *binding)
{
    return binding->starts.table ? BALE_F32 : binding->precision;
}

static bale_status refuse_stray(const bale_swarm *swarm, const bale_wall *wall, size_t slot)
{
    const bale_binding *binding = &swarm->binding;
    const bale_table *table = binding->starts.table;
    double point[3];
    for (size_t k = 0; k < 3; k++)
        point[k] = bale_real_get(swarm->columns[BALE_COLUMN_POSITION + k], swarm->storage, slot);
    const char *remedy = point[0] == 0 && point[1] == 0 && point[2] == 0
                             ? "; a goto in 'start' can place it"
                             : "; 'start' can draw another place for it, or stop it";
    return bale_source_fail(
        &binding->syntax->source, binding->syntax->statements[wall->rule.statement].at,
        "turtle %" PRIu64 "%s%s%s starts %s, at (%.8g, %.8g, %.8g)%s%s", swarm->ids[slot], table ? " (" : "",
        table ? bale_row_text(table, swarm->first + slot).text : "", table ? ")" : "",
        wall->rule.keeps_in ? "outside this wall" : "inside this obstacle", point[0], point[1], point[2],
        wall->face_count == 1 ? "; a plane's inside is where its normal points" : "", table ? "" : remedy);
}

static bale_status start_on_machine(const bale_swarm *swarm, bale_machine *machine, size_t first, size_t count)
{
    const bale_binding *binding = &swarm->binding;
    bale_machine_enter(machine, swarm->ids + first, count);
    bale_machine_reset(machine);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        for (size_t i = 0; binding->starts.given[column] && i < count; i++)
            bale_real_set(machine->registers[column].data, swarm->storage, i,
                          binding->starts.columns[column][swarm->first + first + i]);
    bale_machine_start(machine);
    store_machine(swarm, machine, true, first);

    const bale_wall *crossed = NULL;
    size_t stray = count;
    for (const bale_wall *wall = binding->walls; wall < binding->walls + binding->syntax->wall_count; wall++) {
        const size_t found = wall->rule.action == BALE_PASS
                                 ? count
                                 : bale_machine_find_stray(machine, wall, precision_of_starts(binding));
        crossed = found < stray ? wall : crossed;
        stray = BALE_MIN(stray, found);
    }
    return crossed ? refuse_stray(swarm, crossed, first + stray) : BALE_OK;
}

static bale_status start_on_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot)
{
    const bale_binding *binding = &swarm->binding;
    reference->id = swarm->ids[slot];
    bale_reference_reset(reference);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (binding->starts.given[column])
            set_in_reference(reference, column, binding->starts.columns[column][swarm->first + slot]);
    bale_reference_start(reference);
    store_reference(swarm, reference, slot);
    for (const bale_wall *wall = binding->walls; wall < binding->walls + binding->syntax->wall_count; wall++)
        if (wall->rule.action != BALE_PASS && bale_reference_strays(reference, wall, precision_of_starts(binding)))
            return refuse_stray(swarm, wall, slot);
    return BALE_OK;
}

bale_status bale_tile_start(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        swarm->ids[i] = swarm->binding.first_id + swarm->first + i;
    worker->machine.ledger = worker->reference.ledger = bale_lasting_ledger(swarm, worker, 0);
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE)
        return start_on_machine(swarm, &worker->machine, first, count);
    for (size_t slot = first; slot < first + count; slot++)
        BALE_TRY(start_on_reference(swarm, &worker->reference, slot));
    return BALE_OK;
}

/* Of the turtles that the worker's engine holds. */
static uint64_t run_leg(const bale_swarm *swarm, bale_worker *worker, const bale_leg *leg)
{
    const bool on_machine = swarm->binding.backend != BALE_BACKEND_REFERENCE;
    uint64_t **ledger = on_machine ? &worker->machine.ledger : &worker->reference.ledger;
    uint64_t turtle_steps = 0;
    int64_t from = leg->from;
    for (size_t frame = leg->first_frame; frame < leg->end_frame || from < leg->to; frame++) {
        const int64_t to = frame < leg->end_frame ? leg->frame_steps[frame] : leg->to;
        *ledger = bale_lasting_ledger(swarm, worker, frame);
        turtle_steps += on_machine ? bale_machine_step(&worker->machine, from, to)
                                   : bale_reference_step(&worker->reference, from, to);
        from = to;
        if (!leg->measures || frame == leg->end_frame)
            continue;
        *ledger = bale_passing_ledger(swarm, worker, frame);
        if (on_machine)
            bale_machine_measure(&worker->machine, to);
        else
            bale_reference_measure(&worker->reference, to);
    }
    return turtle_steps;
}

uint64_t bale_tile_advance(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count,
                           const bale_leg *leg)
{
    const bool steps = leg->from < leg->to;
    uint64_t turtle_steps = 0;
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE) {
        load_machine(swarm, &worker->machine, steps, leg->measures && leg->first_frame < leg->end_frame, first, count);
        turtle_steps = run_leg(swarm, worker, leg);
        if (steps)
            store_machine(swarm, &worker->machine, false, first);
        return turtle_steps;
    }
    for (size_t slot = first; slot < first + count; slot++) {
        load_reference(swarm, &worker->reference, slot);
        turtle_steps += run_leg(swarm, worker, leg);
        store_reference(swarm, &worker->reference, slot);
    }
    return turtle_steps;
}

void bale_tile_measure(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count, int64_t step,
                       uint64_t *ledger)
{
    worker->machine.ledger = worker->reference.ledger = ledger;
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE) {
        load_machine(swarm, &worker->machine, false, true, first, count);
        bale_machine_measure(&worker->machine, step);
        return;
    }
    for (size_t slot = first; slot < first + count; slot++) {
        load_reference(swarm, &worker->reference, slot);
        bale_reference_measure(&worker->reference, step);
    }
}
