/* The interpreter's main loop. An operation goes straight to its kernel; this file has all the other instructions.
 *
 * Among walls, a move first tries the tile's clearance, which is a lower bound on the distance from its turtles to any
 * wall. While that lasts, moves ignore the walls. Otherwise the move is swept. If some turtles then wait at a wall
 * whose block must run, the registers may be switched to the packed tile, which holds only the turtles near a wall,
 * until the move ends. */
#include "swarm/interpreter/machine.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>

/* Where a run of the machine has got to. */
typedef struct {
    bale_machine *machine;
    bale_loop *loop;        /* the innermost */
    const bale_loop *steps; /* NULL in step 0 */
    uint64_t from, to;
    size_t live;
    uint64_t turtle_steps;      /* if no more turtles stop */
    double clearance;           /* how far any turtle can yet go without meeting a wall */
    unsigned moves_until_retry; /* moves to make before the clearance is sought again */
    size_t whole_count;         /* of the whole tile, while the packed one is in use */
    bool has_pending_stops;     /* turtles are marked as stopped, but count as live until the swept move ends */
    bool waiting;               /* whether any is at a wall whose block must run */
} run_state;

/* Rounding can at most double a move, and a heading is only nearly a unit vector. */
#define CLEARANCE_PER_LENGTH 2.01

enum { MOVES_BETWEEN_TRIES = 7, ITERATIONS_BETWEEN_POLLS = 128 };

static bale_column operand(const bale_machine *machine, const bale_instruction *instruction, size_t k)
{
    return machine->registers[instruction->operands[k]];
}

static void stop(run_state *e, bale_column mask)
{
    const bale_machine *machine = e->machine;
    if (e->waiting) {
        machine->kernels->set(machine->registers[BALE_COLUMN_STOPPED].data, mask, machine->count, 1);
        e->has_pending_stops = true;
        return;
    }
    const uint64_t step = e->steps ? e->steps->index + 1 : 0;
    const double clock[] = {(double)step, (double)step * machine->binding->timestep};
    const size_t stopped = machine->kernels->stop(machine->tile, mask, machine->count, clock, machine->stopped);
    e->live -= stopped;
    e->turtle_steps -= stopped * (e->to - step);
}

static bale_swept_move swept_move_of(const bale_machine *machine)
{
    return (bale_swept_move){.scene = &machine->scene,
                             .packing = machine->packing,
                             .tile = machine->registers->data,
                             .count = machine->count};
}

static void switch_tile(bale_machine *machine, char *tile, size_t count)
{
    for (size_t column = 0; column < machine->program->column_count; column++)
        machine->registers[column].data = tile + column * BALE_REGISTER_STRIDE;
    uint64_t *ids = machine->ids;
    machine->ids = machine->other_ids;
    machine->other_ids = ids;
    machine->count = count;
}

/* After a swept move has begun, or has been resumed. */
static void handle_outcome(run_state *e, bale_swept_move_outcome outcome)
{
    bale_machine *machine = e->machine;
    const bale_packing *packing = machine->packing;
    const bool after_blocks = e->waiting;
    machine->capped_moves += outcome.capped;
    e->has_pending_stops |= outcome.stopped;
    e->waiting = outcome.waiting;
    if (packing->count > 0 && e->waiting && !after_blocks) {
        for (size_t i = 0; i < packing->count; i++)
            machine->other_ids[i] = machine->ids[packing->lanes[i]];
        e->whole_count = machine->count;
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
        stop(e, machine->registers[BALE_COLUMN_STOPPED]);
    e->has_pending_stops = false;
}

/* How often, up to `times`, a move can be made with no wall in reach. It takes that from the clearance. */
static uint64_t times_clear(run_state *e, const bale_swept_move *swept, uint64_t times)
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

static void move_by_vector(run_state *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    bale_swept_move swept = swept_move_of(machine);
    swept.mask = operand(machine, instruction, 0);
    for (size_t k = 0; k < 3; k++)
        swept.by[k] = operand(machine, instruction, 1 + k);
    if (times_clear(e, &swept, 1))
        machine->wall_kernels->free_move(&swept);
    else
        handle_outcome(e, machine->wall_kernels->begin(&swept));
}

static bool leaves_any_out(const bale_machine *machine, const bale_instruction *motion)
{
    return motion->motion.masked && machine->kernels->count_true(operand(machine, motion, BALE_MOTION_MASK),
                                                                 machine->count, SIZE_MAX) < machine->count;
}

/* Makes a guarded motion if a wall may be near, and returns true. Otherwise it may lower how often the call moves. */
static bool move_near_walls(run_state *e, const bale_instruction *instruction, bale_motion_call *call)
{
    const bale_machine *machine = e->machine;
    const bale_motion motion = instruction->motion;
    bale_swept_move swept = swept_move_of(machine);
    swept.mask = motion.masked ? operand(machine, instruction, BALE_MOTION_MASK) : machine->one;
    swept.by[0] = operand(machine, instruction, BALE_MOTION_DISTANCE);
    swept.along_heading = true;
    call->times = times_clear(e, &swept, call->times);
    for (uint64_t i = 0; i < call->times && machine->scene.keeps_travelled; i++)
        machine->wall_kernels->free_move(&swept);
    if (call->times > 0)
        return false;
    call->times = 1;
    call->turns_only = true;
    if (motion.forward == BALE_FORWARD_LAST)
        machine->kernels->move(machine->registers, instruction, call);
    handle_outcome(e, machine->wall_kernels->begin(&swept));
    if (motion.forward == BALE_FORWARD_FIRST && motion.turns[0])
        machine->kernels->move(machine->registers, instruction, call);
    return true;
}

static void move(run_state *e, const bale_instruction *instruction)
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

static void resume(run_state *e, bool after_draws)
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

static void forget_walls(run_state *e, bale_column mask)
{
    const bale_machine *machine = e->machine;
    e->clearance = 0;
    for (size_t i = 0; i < machine->scene.wall_count; i++) {
        const bale_wall_rule *rule = &machine->scene.walls[i].rule;
        if (rule->action == BALE_PASS)
            machine->kernels->set(machine->registers[BALE_COLUMN_VARS + rule->side].data, mask, machine->count, 0);
    }
}

static void record(const bale_machine *machine, const bale_instruction *instruction)
{
    const bale_stat_slot *slot = &machine->binding->layout.stat_slots[instruction->immediate];
    const bale_record entries = {
        slot,
        machine->accumulator,
        operand(machine, instruction, 0),
        {operand(machine, instruction, 1), operand(machine, instruction, 2), operand(machine, instruction, 3)},
        machine->count};
    const bale_record_kernels *kernels = bale_record_kernels_for(machine->binding->backend, machine->precision);
    if (slot->kind != BALE_MEAN) {
        kernels->enter_binned(&entries);
        return;
    }
    _Alignas(BALE_WIDEST_VECTOR) double parts[3][BALE_MOST_LANES];
    kernels->count_entries(&entries, parts);
    for (size_t k = 0; k < (size_t)slot->width; k++)
        bale_record_kernels_for(machine->binding->backend, BALE_F64)
            ->add_moments(parts[k], machine->count, machine->accumulator + bale_exact_row(slot, k), machine->precision);
}

/* Runs an instruction that has an effect, other than control flow. */
static void execute_effect(run_state *e, const bale_instruction *instruction)
{
    bale_machine *machine = e->machine;
    switch (instruction->opcode) {
    case BALE_OP_MOTION: move(e, instruction); break;
    case BALE_OP_SWEPT_MOVE: move_by_vector(e, instruction); break;
    case BALE_OP_RESUME: resume(e, instruction->immediate); break;
    case BALE_OP_REFUSE: machine->refused = (uint32_t)instruction->immediate; break;
    case BALE_OP_JUMPED: forget_walls(e, operand(machine, instruction, 0)); break;
    case BALE_OP_STOP: stop(e, operand(machine, instruction, 0)); break;
    default: record(machine, instruction); break;
    }
}

bale_wrong_side bale_machine_check_sides(void *engine, double tolerance)
{
    const bale_machine *machine = engine;
    machine->kernels->find_live(machine->tile, machine->count);
    const bale_swept_move swept = swept_move_of(machine);
    return machine->wall_kernels->check_sides(&swept, tolerance / BALE_WALL_TOLERANCE(machine->precision == BALE_F32));
}

static void convert_ids(const bale_machine *machine, void *reals)
{
    for (size_t i = 0; i < machine->count; i++)
        bale_real_set(reals, machine->precision, i, (double)machine->ids[i]);
}

/* Rounded up, so that comparing it with a count that f32 holds gives the exact answer. */
static double iteration_number(const bale_machine *machine, const bale_loop *loop)
{
    const double exact = (double)(loop->index + 1);
    const float near = (float)exact;
    return machine->precision == BALE_F32 && (double)near < exact ? (double)nextafterf(near, INFINITY) : exact;
}

/* One block serves several iterations, so most draws only move a pointer. */
static void draw(const bale_machine *machine, const bale_instruction *instruction, const bale_loop *loop)
{
    const unsigned log_values_per_block = machine->precision == BALE_F32 ? 2 : 1;
    const uint64_t block = loop->index >> log_values_per_block;
    const uint32_t output = instruction->operands[2];
    bale_draw_cache *cache = &machine->caches[output];
    if (cache->block != block || cache->loop_key != loop->key || cache->visit != machine->visit) {
        *cache = (bale_draw_cache){loop->key, block, machine->visit, cache->values, cache->largest};
        const bale_draw request = {.key = bale_branch_key(loop->key, instruction->immediate),
                                   .block = block,
                                   .ids = machine->ids,
                                   .first = machine->registers[instruction->operands[0]].data,
                                   .second = machine->registers[instruction->operands[1]].data,
                                   .values = cache->values};
        machine->kernels->draw[instruction->variate](&request, machine->count);
    }
    const uint64_t place = loop->index - (block << log_values_per_block);
    machine->registers[output].data = cache->values + place * BALE_REGISTER_STRIDE;
}

static bool any_true(const bale_machine *machine, const bale_instruction *instruction)
{
    const bale_column flags = machine->registers[instruction->operands[0]];
    return machine->kernels->count_true(flags, flags.wrap ? machine->count : 1, 1);
}

static uint64_t repeat_count(const bale_machine *machine, const bale_instruction *instruction)
{
    double most = 0;
    if (instruction->input_count == 0) {
        most = machine->binding->values[instruction->immediate];
    } else {
        const bale_column counts = machine->registers[instruction->operands[0]];
        for (size_t i = 0; i < (counts.wrap ? machine->count : 1); i++) {
            const double count = bale_real_get(counts.data, machine->precision, i);
            most = count > most ? count : most;
        }
    }
    return isfinite(most) && most > 0 ? (uint64_t)BALE_MIN(most, 0x1p63) : 0;
}

static void fill(const bale_machine *machine, const bale_instruction *instruction, double value)
{
    machine->kernels->fill(machine->registers[instruction->operands[0]].data, value);
}

static bale_loop inner_loop(const run_state *e, const bale_instruction *at)
{
    const uint64_t key = bale_branch_key(e->loop->key, e->loop->index);
    if (at->opcode == BALE_OP_REPEAT)
        return (bale_loop){key, 0, repeat_count(e->machine, at)};
    return (bale_loop){bale_hit_key(key, at->immediate), 0, e->waiting ? UINT64_MAX : 0};
}

/* Returns the instruction after which to go on. */
static const bale_instruction *execute_control(run_state *e, const bale_instruction *at)
{
    const bale_instruction *const code = e->machine->program->code;
    bale_loop *const loop = e->loop;
    switch (at->opcode) {
    case BALE_OP_IF: return any_true(e->machine, at) ? at : code + at->partner;
    case BALE_OP_IF_EVERY: return (loop->index + 1) & (at->immediate - 1) ? code + at->partner : at;
    case BALE_OP_STEPS:
        e->steps = ++e->loop;
        *e->loop = (bale_loop){loop->key, e->from, e->to};
        return at;
    case BALE_OP_HITS:
    case BALE_OP_REPEAT:
        loop[1] = inner_loop(e, at);
        e->loop += loop[1].end > 0;
        return loop[1].end > 0 ? at : code + at->partner;
    case BALE_OP_LEAVE_UNLESS:
        if (any_true(e->machine, at))
            return at;
        break;
    case BALE_OP_END_LOOP:
        if (++e->machine->iterations % ITERATIONS_BETWEEN_POLLS == 0)
            e->machine->is_abandoned = e->machine->refused || bale_is_interrupted();
        if (++loop->index < loop->end && e->live > 0)
            return code + at->partner;
        break;
    default: return at;
    }
    e->loop--;
    return code + code[at->loop].partner;
}

uint64_t bale_machine_run(bale_machine *machine, bale_section section, uint64_t from, uint64_t to,
                          uint64_t *accumulator)
{
    machine->accumulator = accumulator;
    run_state e = {.machine = machine, .loop = machine->loops, .from = from, .to = to, .live = machine->count};
    if (section != BALE_SECTION_STATISTICS && (machine->binding->syntax->stops || machine->scene.wall_count))
        e.live = machine->kernels->find_live(machine->registers->data, machine->count);
    e.turtle_steps = e.live * (to - from);
    machine->stopped->count = 0;
    if (section == BALE_SECTION_STEPS && e.live < machine->count) {
        if (e.live == 0)
            return 0;
        machine->kernels->keep_stopped(machine->tile, machine->count, machine->stopped);
    }
    const bale_loop *const steps = e.loop + 1;
    *e.loop = (bale_loop){.key = bale_branch_key(0, machine->binding->seed)};
    const bale_program *program = machine->program;
    for (const bale_instruction *at = program->code + program->entries[section]; at->opcode != BALE_OP_RETURN; at++) {
        if (at->opcode < BALE_OPERATION_COUNT) {
            machine->operations->run[at->opcode](machine->registers, at->operands, at->shared ? 1 : machine->count);
            continue;
        }
        switch (at->opcode) {
        case BALE_OP_NOTHING: break;
        case BALE_OP_ID: convert_ids(machine, machine->registers[at->operands[0]].data); break;
        case BALE_OP_STEP: fill(machine, at, (double)(steps->index + 1)); break;
        case BALE_OP_TIME: fill(machine, at, (double)(steps->index + 1) * machine->binding->timestep); break;
        case BALE_OP_ITERATION: fill(machine, at, iteration_number(machine, e.loop)); break;
        case BALE_OP_DRAW: draw(machine, at, e.loop); break;
        case BALE_OP_HULL_SUPPORT:
            bale_hull_query(machine->binding->shapes[at->immediate], machine->binding->backend, machine->precision,
                            machine->registers, at->operands, machine->count, NULL);
            break;
        default:
            if (bale_is_control(at))
                at = execute_control(&e, at);
            else
                execute_effect(&e, at);
            if (machine->is_abandoned)
                return 0;
            break;
        }
    }
    if (section == BALE_SECTION_STEPS && machine->stopped->count > 0)
        machine->kernels->restore(machine->registers->data, machine->stopped);
    return e.turtle_steps;
}
