/* A machine's main loop, with the instructions that give values or steer. */
#include "swarm/interpreter/execution.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>

enum { ITERATIONS_BETWEEN_POLLS = 128 };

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
        most = machine->values[instruction->immediate];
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

static bale_loop inner_loop(const bale_execution *e, const bale_instruction *at)
{
    const uint64_t key = bale_branch_key(e->loop->key, e->loop->index);
    if (at->opcode == BALE_OP_REPEAT)
        return (bale_loop){key, 0, repeat_count(e->machine, at)};
    return (bale_loop){bale_hit_key(key, at->immediate), 0, e->waiting ? UINT64_MAX : 0};
}

/* Returns the instruction after which to go on. */
static const bale_instruction *steer(bale_execution *e, const bale_instruction *at)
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

static uint64_t run(bale_machine *machine, bale_section section, uint64_t from, uint64_t to)
{
    bale_execution e = {.machine = machine, .loop = machine->loops, .from = from, .to = to, .live = machine->count};
    if (section != BALE_SECTION_STATISTICS && (machine->stops || machine->around.wall_count))
        e.live = machine->kernels->find_live(machine->registers->data, machine->count);
    e.turtle_steps = e.live * (to - from);
    machine->stopped->count = 0;
    if (section == BALE_SECTION_STEPS && e.live < machine->count) {
        if (e.live == 0)
            return 0;
        machine->kernels->keep_stopped(machine->tile, machine->count, machine->stopped);
    }
    const bale_loop *const steps = e.loop + 1;
    *e.loop = (bale_loop){.key = bale_branch_key(0, machine->seed)};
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
        case BALE_OP_TIME: fill(machine, at, (double)(steps->index + 1) * machine->timestep); break;
        case BALE_OP_ITERATION: fill(machine, at, iteration_number(machine, e.loop)); break;
        case BALE_OP_DRAW: draw(machine, at, e.loop); break;
        case BALE_OP_HULL_SUPPORT:
            bale_hull_query(machine->shapes[at->immediate], machine->backend, machine->precision, machine->registers,
                            at->operands, machine->count, NULL);
            break;
        default:
            if (bale_steers(at))
                at = steer(&e, at);
            else
                bale_execute_effect(&e, at);
            if (machine->is_abandoned)
                return 0;
            break;
        }
    }
    if (section == BALE_SECTION_STEPS && machine->stopped->count > 0)
        machine->kernels->restore(machine->registers->data, machine->stopped);
    return e.turtle_steps;
}

void bale_machine_start(bale_machine *machine) { run(machine, BALE_SECTION_START, 0, 0); }

uint64_t bale_machine_step(bale_machine *machine, int64_t from, int64_t to)
{
    return from < to ? run(machine, BALE_SECTION_STEPS, (uint64_t)from, (uint64_t)to) : 0;
}

/* They stand in a loop of that one step, which gives them its number and its draws. */
void bale_machine_measure(bale_machine *machine, int64_t step)
{
    run(machine, BALE_SECTION_STATISTICS, (uint64_t)step - 1, (uint64_t)step);
}
