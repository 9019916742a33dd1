/* The interpreter's main loop, with its draws, branches and loops. An operation goes straight to its kernel. */
#include "swarm/interpreter/execution.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "ir/cost.h"
#include "simd/stream.h"

#include <math.h>
#include <string.h>

enum { ITERATIONS_BETWEEN_POLLS = 128 };

static void convert_ids(const bale_machine *machine, void *reals)
{
    for (size_t i = 0; i < machine->view.count; i++)
        bale_real_set(reals, machine->precision, i, (double)bale_id_in(machine, i));
}

/* Rounded up, so that comparing it with a count that f32 holds gives the exact answer. */
static double iteration_number(const bale_machine *machine, const bale_loop *loop)
{
    const double exact = (double)(loop->index + 1);
    const float near = (float)exact;
    return machine->precision == BALE_F32 && (double)near < exact ? (double)nextafterf(near, INFINITY) : exact;
}

static void draw_for_ensemble(const bale_execution *e, const bale_instruction *instruction, bale_draw request)
{
    const bale_machine *machine = e->machine;
    uint64_t keys[BALE_MOST_ENSEMBLE_TURTLES] = {0};
    uint64_t ids[BALE_MOST_ENSEMBLE_TURTLES] = {0};
    for (size_t i = 0; i < machine->view.count; i++) {
        keys[i] = bale_branch_key(bale_key_in(e, i), instruction->immediate);
        ids[i] = bale_id_in(machine, i);
    }
    request.keys = keys;
    request.ids = ids;
    machine->kernels->draw[instruction->variate](&request, machine->view.count);
}

/* One block serves several iterations, so most draws only move a pointer. */
static void draw(const bale_execution *e, const bale_instruction *instruction)
{
    const bale_machine *machine = e->machine;
    const bale_loop *loop = e->loop;
    const unsigned log_values_per_block = machine->precision == BALE_F32 ? 2 : 1;
    const uint64_t block = loop->index >> log_values_per_block;
    const uint32_t output = instruction->operands[2];
    bale_draw_cache *cache = &machine->view.caches[output];
    const uint64_t place = loop->index - (block << log_values_per_block);
    const bool is_used_once = loop == machine->second.loop;
    if (cache->block != block || cache->loop_key != loop->key || cache->visit != machine->view.visit) {
        *cache = (bale_draw_cache){loop->key, block, machine->view.visit, cache->values, cache->largest};
        const bale_draw request = {.key = bale_branch_key(loop->key, instruction->immediate),
                                   .block = block,
                                   .ids = machine->view.ids,
                                   .ids_are_near = machine->ids_are_near,
                                   .first = machine->view.registers[instruction->operands[0]],
                                   .second = machine->view.registers[instruction->operands[1]],
                                   .values = cache->values,
                                   .first_value = is_used_once ? place : 0,
                                   .end_value = is_used_once ? place + 1 : 1U << log_values_per_block};
        if (machine->binding->ensemble)
            draw_for_ensemble(e, instruction, request);
        else
            machine->kernels->draw[instruction->variate](&request, machine->view.count);
    }
    machine->view.registers[output].data = cache->values + place * BALE_REGISTER_STRIDE;
}

static bool any_true(const bale_machine *machine, const bale_instruction *instruction)
{
    const bale_column flags = machine->view.registers[instruction->operands[0]];
    return machine->kernels->has_true(flags, flags.wrap ? machine->view.count : 1);
}

static uint64_t repeat_count(const bale_machine *machine, const bale_instruction *instruction)
{
    double most = 0;
    if (instruction->input_count == 0) {
        most = machine->binding->values[instruction->immediate];
    } else {
        const bale_column counts = machine->view.registers[instruction->operands[0]];
        for (size_t i = 0; i < (counts.wrap ? machine->view.count : 1); i++) {
            const double count = bale_real_get(counts.data, machine->precision, i);
            most = count > most ? count : most;
        }
    }
    return isfinite(most) && most > 0 ? (uint64_t)BALE_MIN(most, 0x1p63) : 0;
}

static void fill(const bale_machine *machine, const bale_instruction *instruction, double value)
{
    const bale_column column = bale_operand(machine, instruction, 0);
    if (column.wrap)
        machine->kernels->set(column.data, machine->one, machine->view.count, value);
    else
        machine->kernels->fill(column.data, value);
}

static bale_loop inner_loop(const bale_execution *e, const bale_instruction *at)
{
    const uint64_t move = at->opcode == BALE_OP_HITS ? at->immediate + 1 : 0;
    const uint64_t key = bale_inner_key(e->loop->key, e->loop->index, move);
    return (bale_loop){key, 0, move ? (e->waiting ? UINT64_MAX : 0) : repeat_count(e->machine, at), move};
}

static void take_native_code(bale_machine *machine)
{
    machine->native = bale_native_program_of(machine->binding->native);
    machine->code = machine->native ? machine->native->code : machine->program->code;
}

static void poll(bale_machine *machine)
{
    machine->is_abandoned = bale_is_interrupted();
    bale_native_poll(machine->binding);
    take_native_code(machine);
}

static void run(bale_execution *e, uint32_t first, uint32_t end);

static bool packing_pays(const bale_machine *machine, const bale_packed_range *range, size_t takers)
{
    const size_t lanes = machine->kernels->lanes;
    const uint64_t packed =
        (BALE_COST_OF_PACKING + takers * range->turtle_cost) * lanes + (takers + lanes) * range->packed_cost;
    return packed < machine->view.count * range->cost;
}

static void run_packed(bale_execution *e, const bale_packed_range *range, const bale_packed_lanes *lanes)
{
    bale_machine *machine = e->machine;
    const uint32_t *registers = machine->program->range_registers + range->first_register;
    machine->kernels->gather(lanes, registers, range->read_count);
    const bale_tile_view whole = machine->view;
    machine->view = (bale_tile_view){machine->second.registers, machine->second.caches, machine->second.ids,
                                     lanes->count, ++machine->visits};
    machine->second.loop = e->loop;
    run(e, range->first, range->end);
    machine->second.loop = NULL;
    machine->view = whole;
    const uint32_t *written = registers + range->read_count;
    for (const uint32_t *r = written; r < written + range->written_count; r++)
        if (*r >= machine->program->column_count) /* it may be a mask, which must leave out the other turtles */
            memset(whole.registers[*r].data, 0, BALE_TILE_BYTES);
    if (range->written_count > 0)
        machine->kernels->scatter(lanes, written, range->written_count);
    if (range->has_motion)
        machine->kernels->move_lanes(lanes, &machine->program->code[range->end]);
}

/* Runs all of a branch that has packed ranges. */
static void run_branch(bale_execution *e, const bale_instruction *branch, uint32_t first)
{
    const bale_machine *machine = e->machine;
    bale_packed_lanes takers; /* not cleared, which would take as long as listing them */
    takers.whole = machine->view.registers;
    takers.packed = machine->second.registers;
    takers.ids = machine->view.ids;
    takers.packed_ids = machine->second.ids;
    takers.count = machine->kernels->list_true(bale_operand(machine, branch, 0), machine->view.count, takers.lanes);
    if (takers.count == 0)
        return;
    for (const bale_packed_range *range = machine->program->ranges + branch->immediate - 1;; range++) {
        if (packing_pays(machine, range, takers.count)) {
            run(e, first, range->first);
            run_packed(e, range, &takers);
            first = range->end + range->has_motion;
        }
        if (range->is_last)
            break;
    }
    run(e, first, branch->partner);
}

/* Returns the index of the instruction after which to go on. */
static uint32_t execute_control(bale_execution *e, const bale_instruction *at, uint32_t index)
{
    bale_loop *const loop = e->loop;
    switch (at->opcode) {
    case BALE_OP_IF:
        if (!at->immediate || e->machine->second.loop || e->machine->values_differ)
            return any_true(e->machine, at) ? index : at->partner;
        run_branch(e, at, index + 1);
        return at->partner;
    case BALE_OP_IF_EVERY: return (loop->index + 1) & (at->immediate - 1) ? at->partner : index;
    case BALE_OP_STEPS:
        e->steps = ++e->loop;
        *e->loop = (bale_loop){loop->key, e->from, e->to, 0};
        return index;
    case BALE_OP_HITS:
    case BALE_OP_REPEAT:
        loop[1] = inner_loop(e, at);
        e->loop += loop[1].end > 0;
        return loop[1].end > 0 ? index : at->partner;
    case BALE_OP_LEAVE_UNLESS:
        if (any_true(e->machine, at))
            return index;
        break;
    case BALE_OP_END_LOOP:
        if (e->machine->iterations++ % ITERATIONS_BETWEEN_POLLS == 0) /* at the first too, for short swarms */
            poll(e->machine);
        if (++loop->index < loop->end && (e->live > 0 || !e->steps))
            return at->partner;
        break;
    default: return index;
    }
    e->loop--;
    return e->machine->code[at->loop].partner;
}

static void run(bale_execution *e, uint32_t first, uint32_t end)
{
    bale_machine *machine = e->machine;
    for (uint32_t i = first; i < end && !machine->is_abandoned; i++) {
        const bale_instruction *at = machine->code + i;
        if (at->opcode < BALE_OPERATION_COUNT) {
            machine->operations->run[at->opcode](machine->view.registers, at->operands, bale_lanes_for(machine, at));
            continue;
        }
        switch (at->opcode) {
        case BALE_OP_NOTHING: break;
        case BALE_OP_NATIVE:
            machine->native->regions[at->immediate](machine->view.registers, machine->view.count);
            i = at->partner;
            break;
        case BALE_OP_ID: convert_ids(machine, machine->view.registers[at->operands[0]].data); break;
        case BALE_OP_STEP: fill(machine, at, (double)bale_step_of(e)); break;
        case BALE_OP_TIME: fill(machine, at, bale_time_at((int64_t)bale_step_of(e), machine->binding->timestep)); break;
        case BALE_OP_ITERATION: fill(machine, at, iteration_number(machine, e->loop)); break;
        case BALE_OP_DRAW: draw(e, at); break;
        case BALE_OP_HULL_SUPPORT:
            bale_hull_query(machine->binding->shapes[at->immediate], machine->binding->backend, machine->precision,
                            machine->view.registers, at->operands, machine->view.count, NULL);
            break;
        default:
            if (bale_is_control(at))
                i = execute_control(e, at, i);
            else if (bale_has_effect(at))
                bale_execute_effect(e, at);
            else
                bale_execute_query(e, at);
            break;
        }
    }
}

uint64_t bale_machine_run(bale_machine *machine, bale_section section, uint64_t from, uint64_t to,
                          uint64_t *accumulator)
{
    machine->accumulator = accumulator;
    take_native_code(machine);
    bale_execution e = {
        .machine = machine, .loop = machine->loops, .from = from, .to = to, .live = machine->view.count};
    if (section != BALE_SECTION_STATISTICS && (machine->binding->syntax->stops || machine->scene.walls.count))
        e.live = machine->kernels->find_live(machine->view.registers->data, machine->view.count);
    e.turtle_steps = e.live * (to - from);
    machine->stopped->count = 0;
    if (section == BALE_SECTION_STEPS && e.live < machine->view.count) {
        if (e.live == 0)
            return 0;
        machine->kernels->keep_stopped(machine->tile, machine->view.count, machine->stopped);
    }
    *e.loop = (bale_loop){.key = bale_branch_key(0, machine->binding->seed)};
    run(&e, machine->program->entries[section], machine->program->entries[section + 1] - 1);
    if (machine->is_abandoned)
        return 0;
    if (section == BALE_SECTION_STEPS && machine->stopped->count > 0)
        machine->kernels->restore(machine->view.registers->data, machine->stopped);
    return e.turtle_steps;
}
