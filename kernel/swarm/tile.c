#include "swarm/tile.h"

#include "base/interrupt.h"

#include <inttypes.h>
#include <string.h>

enum { STRAY_ROUNDINGS = 4 }; /* past a wall, which no run of moves can come to */

static void load_column(const bale_swarm *swarm, const bale_machine *machine, uint32_t column, size_t first)
{
    if (swarm->columns[column])
        memcpy(machine->registers[column].data, bale_swarm_cell(swarm, column, first),
               machine->count * bale_real_size(swarm->storage));
}

static void load_machine(const bale_swarm *swarm, bale_machine *machine, bool steps, bool measures, size_t first,
                         size_t count)
{
    bale_column_use *const *use = machine->program->use;
    bale_machine_enter(machine, swarm->ids + first, count);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if ((steps && (use[BALE_SECTION_STEPS][column].used || column == BALE_COLUMN_STOPPED)) ||
            (measures && use[BALE_SECTION_STATISTICS][column].used))
            load_column(swarm, machine, column, first);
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

void bale_load_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot)
{
    reference->id = swarm->ids[slot];
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            set_in_reference(reference, column, bale_real_get(swarm->columns[column], swarm->storage, slot));
}

void bale_reset_reference(const bale_swarm *swarm, bale_reference *reference, size_t turtle)
{
    const bale_binding *binding = &swarm->binding;
    reference->id = binding->first_id + swarm->first + turtle;
    bale_reference_reset(reference);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (binding->starts.given[column])
            set_in_reference(reference, column, binding->starts.columns[column][swarm->first + turtle]);
}

static void store_reference(const bale_swarm *swarm, bale_reference *reference, size_t slot)
{
    for (uint32_t column = 0; column < swarm->column_count; column++)
        if (swarm->columns[column])
            bale_real_set(swarm->columns[column], BALE_F64, slot,
                          column == BALE_COLUMN_STOPPED ? reference->stopped : *reference_cell(reference, column));
}

/* A table may have been written in f32. */
static double wall_tolerance(const bale_binding *binding)
{
    return BALE_WALL_TOLERANCE(binding->starts.table || binding->precision == BALE_F32);
}

/* After an engine has run, which it may not have done to the end. */
static bale_status check_engine(const bale_swarm *swarm, const bale_worker *worker)
{
    const bale_syntax *syntax = swarm->binding.syntax;
    const uint32_t refused = worker->machine.refused | worker->reference.refused;
    if (refused)
        return bale_source_fail(&syntax->source, syntax->statements[refused].at,
                                "this steers by the heading, but the turtle got here by a 'move' in another direction; "
                                "hit_direction is the way that it is going, and 'bounce' or 'redirect v' steers it");
    return worker->machine.is_abandoned || worker->reference.is_abandoned ? bale_stopped() : bale_check_interrupt();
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
    const char *obstacle = wall < binding->walls.of + binding->syntax->wall_count
                               ? "inside this obstacle"
                               : "inside this obstacle, where it comes in through the other side of the box";
    return bale_source_fail(&binding->syntax->source, binding->syntax->statements[wall->rule.statement].at,
                            "turtle %" PRIu64 "%s%s%s starts %s, at (%.8g, %.8g, %.8g)%s%s", swarm->ids[slot],
                            table ? " (" : "", table ? bale_row_text(table, swarm->first + slot).text : "",
                            table ? ")" : "", wall->rule.keeps_in ? "outside this wall" : obstacle, point[0], point[1],
                            point[2], wall->face_count == 1 ? "; a plane's inside is where its normal points" : "",
                            table ? "" : remedy);
}

static bale_status start_on_machine(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    bale_machine *machine = &worker->machine;
    const bale_binding *binding = &swarm->binding;
    bale_machine_enter(machine, swarm->ids + first, count);
    bale_machine_reset(machine);
    for (uint32_t column = 0; column < swarm->column_count; column++)
        for (size_t i = 0; binding->starts.given[column] && i < count; i++)
            bale_real_set(machine->registers[column].data, swarm->storage, i,
                          binding->starts.columns[column][swarm->first + first + i]);
    bale_machine_start(machine);
    BALE_TRY(check_engine(swarm, worker));
    store_machine(swarm, machine, true, first);
    if (binding->walls.count == 0)
        return BALE_OK;
    const bale_strays strays = bale_machine_find_strays(machine, wall_tolerance(binding));
    return strays.wall ? refuse_stray(swarm, strays.wall, first + strays.first) : BALE_OK;
}

static bale_status start_on_reference(const bale_swarm *swarm, bale_worker *worker, size_t slot)
{
    bale_reference *reference = &worker->reference;
    bale_reset_reference(swarm, reference, slot);
    bale_reference_start(reference);
    BALE_TRY(check_engine(swarm, worker));
    store_reference(swarm, reference, slot);
    const bale_wall *passed = bale_reference_wall_passed(reference, wall_tolerance(&swarm->binding));
    return passed ? refuse_stray(swarm, passed, slot) : BALE_OK;
}

bale_status bale_tile_start(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++)
        swarm->ids[i] = swarm->binding.first_id + swarm->first + i;
    worker->machine.ledger = worker->reference.ledger = bale_lasting_ledger(swarm, worker, 0);
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE)
        return start_on_machine(swarm, worker, first, count);
    for (size_t slot = first; slot < first + count; slot++)
        BALE_TRY(start_on_reference(swarm, worker, slot));
    return BALE_OK;
}

/* Of the turtles that the worker's engine holds. */
static bale_status run_leg(const bale_swarm *swarm, bale_worker *worker, const bale_leg *leg, uint64_t *turtle_steps)
{
    const bool on_machine = swarm->binding.backend != BALE_BACKEND_REFERENCE;
    uint64_t **ledger = on_machine ? &worker->machine.ledger : &worker->reference.ledger;
    int64_t from = leg->from;
    for (size_t frame = leg->first_frame; frame < leg->end_frame || from < leg->to; frame++) {
        const int64_t to = frame < leg->end_frame ? leg->frame_steps[frame] : leg->to;
        *ledger = bale_lasting_ledger(swarm, worker, frame);
        *turtle_steps += on_machine ? bale_machine_step(&worker->machine, from, to)
                                    : bale_reference_step(&worker->reference, from, to);
        if (worker->machine.is_abandoned || worker->reference.is_abandoned)
            break;
        from = to;
        if (!leg->measures || frame == leg->end_frame)
            continue;
        *ledger = bale_passing_ledger(swarm, worker, frame);
        if (on_machine)
            bale_machine_measure(&worker->machine, to);
        else
            bale_reference_measure(&worker->reference, to);
    }
    return check_engine(swarm, worker);
}

bale_status bale_tile_advance(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count,
                              const bale_leg *leg, uint64_t *turtle_steps)
{
    const bool steps = leg->from < leg->to;
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE) {
        load_machine(swarm, &worker->machine, steps, leg->measures && leg->first_frame < leg->end_frame, first, count);
        BALE_TRY(run_leg(swarm, worker, leg, turtle_steps));
        if (steps)
            store_machine(swarm, &worker->machine, false, first);
        return BALE_OK;
    }
    for (size_t slot = first; slot < first + count; slot++) {
        bale_load_reference(swarm, &worker->reference, slot);
        BALE_TRY(run_leg(swarm, worker, leg, turtle_steps));
        store_reference(swarm, &worker->reference, slot);
    }
    return BALE_OK;
}

size_t bale_tile_count_strays(const bale_swarm *swarm, bale_worker *worker, size_t first, size_t count)
{
    const double tolerance = STRAY_ROUNDINGS * wall_tolerance(&swarm->binding);
    if (swarm->binding.backend != BALE_BACKEND_REFERENCE) {
        bale_machine_enter(&worker->machine, swarm->ids + first, count);
        static const uint32_t columns[] = {BALE_COLUMN_POSITION, BALE_COLUMN_POSITION + 1, BALE_COLUMN_POSITION + 2,
                                           BALE_COLUMN_STOPPED};
        for (size_t i = 0; i < BALE_COUNT_OF(columns); i++)
            load_column(swarm, &worker->machine, columns[i], first);
        return bale_machine_find_strays(&worker->machine, tolerance).count;
    }
    size_t strays = 0;
    for (size_t slot = first; slot < first + count; slot++) {
        bale_load_reference(swarm, &worker->reference, slot);
        strays += bale_reference_wall_passed(&worker->reference, tolerance) != NULL;
    }
    return strays;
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
        bale_load_reference(swarm, &worker->reference, slot);
        bale_reference_measure(&worker->reference, step);
    }
}
