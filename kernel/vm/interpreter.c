#include "vm/machine.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>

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

static size_t count_true(const bale_machine *machine, const bale_instruction *instruction, size_t enough)
{
    const bale_column flags = machine->registers[instruction->operands[0]];
    return machine->kernels->count_true(flags, flags.wrap ? machine->count : 1, enough);
}

static void move(const bale_machine *machine, const bale_instruction *instruction, bale_loop *loop)
{
    const uint32_t *angles = instruction->operands + BALE_MOTION_ANGLES;
    bale_motion_call call = {.count = machine->count,
                             .times = 1,
                             .masked = instruction->motion.masked &&
                                       count_true(machine, instruction, SIZE_MAX) < machine->count,
                             .largest_angle = {machine->caches[angles[0]].largest, machine->caches[angles[2]].largest}};
    if (instruction->motion.steady) {
        const uint64_t period = instruction->immediate;
        call.times = BALE_MIN(loop->end - loop->index, period - (loop->index & (period - 1)));
        loop->index += call.times - 1;
    }
    machine->kernels->move(machine->registers, instruction, &call);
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

/* Where a run has got to. */
typedef struct {
    bale_loop *loop; /* the innermost */
    uint64_t from, to;
    uint64_t dead_turtle_steps;
} progress;

/* Returns how many turtles are live for this step. If none are, the rest of the steps are skipped. */
static size_t count_live(const bale_machine *machine, const bale_instruction *instruction, progress *p)
{
    const size_t live = count_true(machine, instruction, SIZE_MAX);
    p->dead_turtle_steps += (machine->count - live) * (live ? 1 : p->loop->end - p->loop->index);
    return live;
}

/* Returns the instruction after which to go on. */
static const bale_instruction *steer(const bale_machine *machine, const bale_instruction *at, progress *p)
{
    const bale_instruction *const code = machine->program->code;
    bale_loop *const loop = p->loop;
    switch (at->opcode) {
    case BALE_OP_IF: return count_true(machine, at, 1) ? at : code + at->partner;
    case BALE_OP_IF_EVERY: return (loop->index + 1) & (at->immediate - 1) ? code + at->partner : at;
    case BALE_OP_STEPS: *++p->loop = (bale_loop){loop->key, p->from, p->to}; return at;
    case BALE_OP_REPEAT:
        loop[1] = (bale_loop){bale_branch_key(loop->key, loop->index), 0, repeat_count(machine, at)};
        p->loop += loop[1].end > 0;
        return loop[1].end > 0 ? at : code + at->partner;
    case BALE_OP_COUNT_LIVE:
        if (count_live(machine, at, p))
            return at;
        break;
    case BALE_OP_LEAVE_UNLESS:
        if (count_true(machine, at, 1))
            return at;
        break;
    case BALE_OP_END_LOOP:
        if (++loop->index < loop->end)
            return code + at->partner;
        break;
    default: return at;
    }
    p->loop--;
    return code + code[at->loop].partner;
}

static uint64_t run(bale_machine *machine, uint32_t entry, uint64_t from, uint64_t to)
{
    progress p = {.loop = machine->loops, .from = from, .to = to};
    const bale_loop *const steps = p.loop + 1;
    *p.loop = (bale_loop){.key = bale_branch_key(0, machine->seed)};
    machine->visit++;
    for (const bale_instruction *at = machine->program->code + entry; at->opcode != BALE_OP_RETURN; at++) {
        if (at->opcode < BALE_OPERATION_COUNT) {
            machine->operations->run[at->opcode](machine->registers, at->operands, at->shared ? 1 : machine->count);
            continue;
        }
        switch (at->opcode) {
        case BALE_OP_ID: convert_ids(machine, machine->registers[at->operands[0]].data); break;
        case BALE_OP_STEP: fill(machine, at, (double)(steps->index + 1)); break;
        case BALE_OP_TIME: fill(machine, at, (double)(steps->index + 1) * machine->values[at->immediate]); break;
        case BALE_OP_ITERATION: fill(machine, at, iteration_number(machine, p.loop)); break;
        case BALE_OP_DRAW: draw(machine, at, p.loop); break;
        case BALE_OP_HULL_SUPPORT:
            bale_hull_query(machine->shapes[at->immediate], machine->backend, machine->precision, machine->registers,
                            at->operands, machine->count, NULL);
            break;
        case BALE_OP_MOTION: move(machine, at, p.loop); break;
        default: at = steer(machine, at, &p); break;
        }
    }
    return machine->count * (to - from) - p.dead_turtle_steps;
}

void bale_machine_start(bale_machine *machine) { run(machine, 0, 0, 0); }

uint64_t bale_machine_step(bale_machine *machine, int64_t from, int64_t to)
{
    return from < to ? run(machine, machine->program->steps_entry, (uint64_t)from, (uint64_t)to) : 0;
}
