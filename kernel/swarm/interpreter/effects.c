/* The instructions that move turtles, stop them, or enter them in statistics. */
#include "swarm/interpreter/execution.h"

#include "base/memory.h"

/* Rounding can at most double a move, and a heading is only nearly a unit vector. */
#define CLEARANCE_PER_LENGTH 2.01

enum { MOVES_BETWEEN_TRIES = 7 };

static bale_column operand(const bale_machine *machine, const bale_instruction *instruction, size_t k)
{
    return machine->registers[instruction->operands[k]];
}

static void stop(bale_execution *e, bale_column mask)
{
    const bale_machine *machine = e->machine;
    if (e->waiting) {
        machine->kernels->set(machine->registers[BALE_COLUMN_STOPPED].data, mask, machine->count, 1);
        e->stopped_in_flight = true;
        return;
    }
    const uint64_t step = e->steps ? e->steps->index + 1 : 0;
    const double clock[] = {(double)step, (double)step * machine->timestep};
    const size_t stopped = machine->kernels->stop(machine->tile, mask, machine->count, clock, machine->stopped);
    e->live -= stopped;
    e->turtle_steps -= stopped * (e->to - step);
}

static bale_flight flight_of(const bale_machine *machine)
{
    return (bale_flight){.around = &machine->around,
                         .packing = machine->packing,
                         .tile = machine->registers->data,
                         .count = machine->count};
}

static void turn_to_tile(bale_machine *machine, char *tile, size_t count)
{
    for (size_t column = 0; column < machine->program->column_count; column++)
        machine->registers[column].data = tile + column * BALE_REGISTER_STRIDE;
    uint64_t *ids = machine->ids;
    machine->ids = machine->other_ids;
    machine->other_ids = ids;
    machine->count = count;
}

/* After a launch, or after a flight has been resumed. */
static void land(bale_execution *e, bale_flight_outcome outcome)
{
    bale_machine *machine = e->machine;
    const bale_packing *packing = machine->packing;
    const bool after_blocks = e->waiting;
    machine->capped_moves += outcome.capped;
    e->stopped_in_flight |= outcome.stopped;
    e->waiting = outcome.waiting;
    if (packing->count > 0 && e->waiting && !after_blocks) {
        for (size_t i = 0; i < packing->count; i++)
            machine->other_ids[i] = machine->ids[packing->lanes[i]];
        e->whole_count = machine->count;
        turn_to_tile(machine, packing->tile, packing->count);
    }
    if (e->waiting)
        return;
    if (packing->count > 0) {
        if (after_blocks)
            turn_to_tile(machine, machine->tile, e->whole_count);
        const bale_flight flight = flight_of(machine);
        machine->flights->unpack(&flight, after_blocks);
    }
    if (e->stopped_in_flight)
        stop(e, machine->registers[BALE_COLUMN_STOPPED]);
    e->stopped_in_flight = false;
}

/* How often, up to `times`, a move can be made with no wall in reach. It takes that from the clearance. */
static uint64_t times_clear(bale_execution *e, const bale_flight *flight, uint64_t times)
{
    const bale_flight_kernels *flights = e->machine->flights;
    if (e->patience > 0) {
        e->patience--;
        return 0;
    }
    const double cost = CLEARANCE_PER_LENGTH * flights->longest(flight);
    if (!(cost < e->clearance))
        e->clearance = flights->clearance(flight, cost);
    if (!(cost < e->clearance)) {
        e->clearance = 0;
        e->patience = MOVES_BETWEEN_TRIES;
        return 0;
    }
    if (cost * (double)times > e->clearance)
        times = (uint64_t)(e->clearance / cost);
    /* In a form that rounding cannot hold at its old value. */
    e->clearance = (e->clearance - cost * (double)times) * (1 - 0x1p-50);
    return times;
}

static void fly(bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    bale_flight flight = flight_of(machine);
    flight.mask = operand(machine, instruction, 0);
    for (size_t k = 0; k < 3; k++)
        flight.by[k] = operand(machine, instruction, 1 + k);
    if (times_clear(e, &flight, 1))
        machine->flights->coast(&flight);
    else
        land(e, machine->flights->launch(&flight));
}

static bool leaves_any_out(const bale_machine *machine, const bale_instruction *motion)
{
    return motion->motion.masked && machine->kernels->count_true(operand(machine, motion, BALE_MOTION_MASK),
                                                                 machine->count, SIZE_MAX) < machine->count;
}

/* Makes a guarded motion if a wall may be near, and returns true. Otherwise it may lower how often the call moves. */
static bool move_near_walls(bale_execution *e, const bale_instruction *instruction, bale_motion_call *call)
{
    const bale_machine *machine = e->machine;
    const bale_motion motion = instruction->motion;
    bale_flight flight = flight_of(machine);
    flight.mask = motion.masked ? operand(machine, instruction, BALE_MOTION_MASK) : machine->one;
    flight.by[0] = operand(machine, instruction, BALE_MOTION_DISTANCE);
    flight.along_heading = true;
    call->times = times_clear(e, &flight, call->times);
    for (uint64_t i = 0; i < call->times && machine->around.keeps_travelled; i++)
        machine->flights->coast(&flight);
    if (call->times > 0)
        return false;
    call->times = 1;
    call->turns_only = true;
    if (motion.forward == BALE_FORWARD_LAST)
        machine->kernels->move(machine->registers, instruction, call);
    land(e, machine->flights->launch(&flight));
    if (motion.forward == BALE_FORWARD_FIRST && motion.turns[0])
        machine->kernels->move(machine->registers, instruction, call);
    return true;
}

static void move(bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    const uint32_t *angles = instruction->operands + BALE_MOTION_ANGLES;
    bale_loop *loop = e->loop;
    bale_motion_call call = {.count = machine->count,
                             .times = 1,
                             .masked = leaves_any_out(machine, instruction),
                             .largest_angle = {machine->caches[angles[0]].largest, machine->caches[angles[2]].largest}};
    if (instruction->motion.steady) {
        const uint64_t period = instruction->immediate;
        call.times = BALE_MIN(loop->end - loop->index, period - (loop->index & (period - 1)));
    }
    if (instruction->motion.guarded && move_near_walls(e, instruction, &call))
        return;
    loop->index += call.times - 1;
    machine->kernels->move(machine->registers, instruction, &call);
}

static void resume(bale_execution *e, bool after_draws)
{
    bale_flight_outcome outcome = {0};
    if (e->waiting) {
        const bale_flight flight = flight_of(e->machine);
        outcome = e->machine->flights->resume(&flight, after_draws);
        land(e, outcome);
    }
    if (!(after_draws ? outcome.waiting : outcome.waiting_without_draws))
        e->loop->end = 0;
}

static void forget_walls(bale_execution *e, bale_column mask)
{
    const bale_machine *machine = e->machine;
    e->clearance = 0;
    for (size_t i = 0; i < machine->around.wall_count; i++) {
        const bale_wall_rule *rule = &machine->around.walls[i].rule;
        if (rule->action == BALE_PASS)
            machine->kernels->set(machine->registers[BALE_COLUMN_VARS + rule->side].data, mask, machine->count, 0);
    }
}

static void record(const bale_machine *machine, const bale_instruction *instruction)
{
    const bale_account *account = &machine->accounts[instruction->immediate];
    const bale_record entries = {
        account,
        machine->ledger,
        operand(machine, instruction, 0),
        {operand(machine, instruction, 1), operand(machine, instruction, 2), operand(machine, instruction, 3)},
        machine->count};
    const bale_record_kernels *kernels = bale_record_kernels_for(machine->backend, machine->precision);
    if (account->kind != BALE_MEAN) {
        kernels->enter_binned(&entries);
        return;
    }
    _Alignas(BALE_WIDEST_VECTOR) double parts[3][BALE_MOST_LANES];
    kernels->count_entries(&entries, parts);
    for (size_t k = 0; k < (size_t)account->width; k++)
        bale_record_kernels_for(machine->backend, BALE_F64)
            ->add_moments(parts[k], machine->count, machine->ledger + bale_exact_row(account, k), machine->precision);
}

void bale_execute_effect(bale_execution *execution, const bale_instruction *instruction)
{
    bale_machine *machine = execution->machine;
    switch (instruction->opcode) {
    case BALE_OP_MOTION: move(execution, instruction); break;
    case BALE_OP_FLIGHT: fly(execution, instruction); break;
    case BALE_OP_RESUME: resume(execution, instruction->immediate); break;
    case BALE_OP_REFUSE: machine->refused = (uint32_t)instruction->immediate; break;
    case BALE_OP_JUMPED: forget_walls(execution, operand(machine, instruction, 0)); break;
    case BALE_OP_STOP: stop(execution, operand(machine, instruction, 0)); break;
    default: record(machine, instruction); break;
    }
}

bale_strays bale_machine_find_strays(const bale_machine *machine, double tolerance)
{
    machine->kernels->find_live(machine->tile, machine->count);
    const bale_flight flight = flight_of(machine);
    return machine->flights->find_strays(&flight, tolerance / BALE_WALL_TOLERANCE(machine->precision == BALE_F32));
}
