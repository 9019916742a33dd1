/* The instructions that move turtles, stop them and count them.
 *
 * Among walls, a move first tries the tile's clearance, which is a lower bound on the distance from its turtles to any
 * wall. While that lasts, moves ignore the walls. Otherwise the move is swept. If some turtles then wait at a wall
 * whose block must run, the registers may be switched to the packed tile, which holds only the turtles near a wall,
 * until the move ends. */
#include "swarm/interpreter/execution.h"

#include "base/memory.h"

/* Rounding can at most double a move, and a heading is only nearly a unit vector. */
#define CLEARANCE_PER_LENGTH 2.01

enum { MOVES_BETWEEN_TRIES = 7 };

/* Returns how many turtles it has stopped at once. */
static size_t stop(bale_execution *e, bale_column mask)
{
    const bale_machine *machine = e->machine;
    if (e->waiting) {
        machine->kernels->set(machine->view.registers[BALE_COLUMN_STOPPED].data, mask, machine->view.count, 1);
        e->has_pending_stops = true;
        return 0;
    }
    const uint64_t step = bale_step_of(e);
    const double clock[] = {(double)step, bale_time_at((int64_t)step, machine->binding->timestep)};
    const size_t stopped = machine->kernels->stop(machine->tile, mask, machine->view.count, clock, machine->stopped);
    e->live -= stopped;
    e->turtle_steps -= stopped * (e->to - step);
    return stopped;
}

static bale_swept_move swept_move_of(const bale_machine *machine)
{
    return (bale_swept_move){.scene = &machine->scene,
                             .packing = machine->packing,
                             .tile = machine->view.registers->data,
                             .count = machine->view.count};
}

static void switch_tile(bale_machine *machine, char *tile, size_t count)
{
    for (size_t column = 0; column < machine->program->column_count; column++)
        machine->view.registers[column].data = tile + column * BALE_REGISTER_STRIDE;
    uint64_t *ids = machine->view.ids;
    machine->view.ids = machine->other_ids;
    machine->other_ids = ids;
    machine->view.count = count;
}

/* After a swept move has begun, or has been resumed. */
static void handle_outcome(bale_execution *e, bale_swept_move_outcome outcome)
{
    bale_machine *machine = e->machine;
    const bale_packing *packing = machine->packing;
    const bool after_blocks = e->waiting;
    machine->capped_moves += outcome.capped;
    e->has_pending_stops |= outcome.stopped;
    e->waiting = outcome.waiting;
    if (packing->count > 0 && e->waiting && !after_blocks) {
        for (size_t i = 0; i < packing->count; i++)
            machine->other_ids[i] = machine->view.ids[packing->lanes[i]];
        e->whole_count = machine->view.count;
        switch_tile(machine, packing->tile, packing->count);
    }
    if (e->waiting)
        return;
    if (packing->count > 0) {
        if (after_blocks)
            switch_tile(machine, machine->tile, e->whole_count);
        const bale_swept_move swept = swept_move_of(machine);
        machine->wall_kernels->unpack(&swept, after_blocks);
    }
    if (e->has_pending_stops)
        stop(e, machine->view.registers[BALE_COLUMN_STOPPED]);
    e->has_pending_stops = false;
}

/* How often, up to `times`, a move can be made with no wall in reach. It takes that from the clearance. */
static uint64_t times_clear(bale_execution *e, const bale_swept_move *swept, uint64_t times)
{
    const bale_swept_move_kernels *wall_kernels = e->machine->wall_kernels;
    if (e->moves_until_retry > 0) {
        e->moves_until_retry--;
        return 0;
    }
    const double cost = CLEARANCE_PER_LENGTH * wall_kernels->longest(swept);
    if (!(cost < e->clearance))
        e->clearance = wall_kernels->clearance(swept, cost);
    if (!(cost < e->clearance)) {
        e->clearance = 0;
        e->moves_until_retry = MOVES_BETWEEN_TRIES;
        return 0;
    }
    if (cost * (double)times > e->clearance)
        times = (uint64_t)(e->clearance / cost);
    /* The factor makes sure that it falls, even if rounding loses the cost. */
    e->clearance = (e->clearance - cost * (double)times) * (1 - 0x1p-50);
    return times;
}

static void move_by_vector(bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    bale_swept_move swept = swept_move_of(machine);
    swept.mask = bale_operand(machine, instruction, 0);
    for (size_t k = 0; k < 3; k++)
        swept.by[k] = bale_operand(machine, instruction, 1 + k);
    if (times_clear(e, &swept, 1))
        machine->wall_kernels->free_move(&swept);
    else
        handle_outcome(e, machine->wall_kernels->begin(&swept));
}

static bool leaves_any_out(const bale_machine *machine, const bale_instruction *motion)
{
    return motion->motion.masked &&
           machine->kernels->has_zero(bale_operand(machine, motion, BALE_MOTION_MASK), machine->view.count);
}

/* Makes a guarded motion if a wall may be near, and returns true. Otherwise it may lower how often the call moves. */
static bool move_near_walls(bale_execution *e, const bale_instruction *instruction, bale_motion_call *call)
{
    const bale_machine *machine = e->machine;
    const bale_motion motion = instruction->motion;
    bale_swept_move swept = swept_move_of(machine);
    swept.mask = motion.masked ? bale_operand(machine, instruction, BALE_MOTION_MASK) : machine->one;
    swept.by[0] = bale_operand(machine, instruction, BALE_MOTION_DISTANCE);
    swept.along_heading = true;
    call->times = times_clear(e, &swept, call->times);
    for (uint64_t i = 0; i < call->times && machine->scene.keeps_travelled; i++)
        machine->wall_kernels->free_move(&swept);
    if (call->times > 0)
        return false;
    call->times = 1;
    call->turns_only = true;
    if (motion.forward == BALE_FORWARD_LAST)
        machine->kernels->move(machine->view.registers, instruction, call);
    handle_outcome(e, machine->wall_kernels->begin(&swept));
    if (motion.forward == BALE_FORWARD_FIRST && motion.turns[0])
        machine->kernels->move(machine->view.registers, instruction, call);
    return true;
}

static void move(bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    const uint32_t *angles = instruction->operands + BALE_MOTION_ANGLES;
    bale_loop *loop = e->loop;
    bale_motion_call call = {
        .count = machine->view.count,
        .times = 1,
        .masked = leaves_any_out(machine, instruction),
        .largest_angle = {machine->view.caches[angles[0]].largest, machine->view.caches[angles[2]].largest}};
    if (instruction->motion.steady) {
        const uint64_t period = instruction->immediate;
        call.times = BALE_MIN(loop->end - loop->index, period - (loop->index & (period - 1)));
    }
    if (instruction->motion.guarded && move_near_walls(e, instruction, &call))
        return;
    loop->index += call.times - 1;
    machine->kernels->move(machine->view.registers, instruction, &call);
}

static void resume(bale_execution *e, bool after_draws)
{
    bale_swept_move_outcome outcome = {0};
    if (e->waiting) {
        const bale_swept_move swept = swept_move_of(e->machine);
        outcome = e->machine->wall_kernels->resume(&swept, after_draws);
        handle_outcome(e, outcome);
    }
    if (!(after_draws ? outcome.waiting : outcome.waiting_without_draws))
        e->loop->end = 0;
}

static void forget_walls(bale_execution *e, bale_column mask)
{
    const bale_machine *machine = e->machine;
    e->clearance = 0;
    for (size_t side = 0; side < machine->scene.side_count; side++)
        machine->kernels->set(machine->view.registers[BALE_COLUMN_VARS + side].data, mask, machine->view.count, 0);
}

static void record(const bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    const bale_stat_slot *slot = &machine->binding->layout.stat_slots[instruction->immediate];
    const bale_record entries = {slot,
                                 machine->accumulator,
                                 bale_operand(machine, instruction, 0),
                                 {bale_operand(machine, instruction, 1), bale_operand(machine, instruction, 2),
                                  bale_operand(machine, instruction, 3)},
                                 bale_operand(machine, instruction, 4),
                                 machine->view.count,
                                 slot->kind == BALE_MEAN && slot->bins ? e->loop->index : 0,
                                 machine->cell_writer};
    const bale_record_kernels *kernels = bale_record_kernels_for(machine->binding->backend, machine->precision);
    if (slot->kind == BALE_MEAN)
        kernels->enter_mean(&entries);
    else
        (slot->cell_count ? kernels->enter_volume : kernels->enter_binned)(&entries);
}

static void check_index(bale_machine *machine, const bale_instruction *instruction)
{
    const bale_column past = bale_operand(machine, instruction, 0);
    if (!machine->kernels->has_true(past, machine->view.count))
        return;
    uint8_t lanes[BALE_MOST_LANES + BALE_WIDEST_VECTOR];
    machine->kernels->list_true(past, machine->view.count, lanes);
    const bale_column indices = bale_operand(machine, instruction, 1);
    const bale_syntax *syntax = machine->binding->syntax;
    bale_machine_fail(machine,
                      bale_refuse_index(syntax, &syntax->nodes[instruction->immediate / 2], instruction->immediate % 2,
                                        &machine->view.ids[*lanes],
                                        bale_real_get(indices.data, machine->precision, *lanes & indices.wrap)));
}

void bale_execute_effect(bale_execution *e, const bale_instruction *instruction)
{
    bale_machine *machine = e->machine;
    switch (instruction->opcode) {
    case BALE_OP_MOTION: move(e, instruction); break;
    case BALE_OP_SWEPT_MOVE: move_by_vector(e, instruction); break;
    case BALE_OP_RESUME: resume(e, instruction->immediate); break;
    case BALE_OP_REFUSE:
        bale_machine_fail(machine, bale_refuse_steering(machine->binding->syntax, (uint32_t)instruction->immediate));
        break;
    case BALE_OP_CHECK_INDEX: check_index(machine, instruction); break;
    case BALE_OP_JUMPED: forget_walls(e, bale_operand(machine, instruction, 0)); break;
    case BALE_OP_STOP:
        machine->left_flow += instruction->immediate * stop(e, bale_operand(machine, instruction, 0));
        break;
    default: record(e, instruction); break;
    }
}

bale_wrong_side bale_machine_check_sides(void *engine, double tolerance)
{
    const bale_machine *machine = engine;
    machine->kernels->find_live(machine->tile, machine->view.count);
    const bale_swept_move swept = swept_move_of(machine);
    return machine->wall_kernels->check_sides(&swept, tolerance / BALE_WALL_TOLERANCE(machine->precision == BALE_F32));
}
