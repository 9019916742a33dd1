#include "ir/program.h"

#include "base/memory.h"
#include "ir/cost.h"

#include <stdlib.h>

enum {
    ASSUMED_ITERATIONS = 8,
    LEAST_COST = 30, /* below which packing gains nothing, however few take a branch */
    MOST_PASSES = 32 /* over the code, which bounds the time and memory that deeply nested branches take */
};

typedef struct {
    bale_program *program;
    uint32_t *marks; /* by register: the number of the last list that has dealt with it */
    uint32_t lists;
} range_finder;

static bool opens_block(const bale_instruction *at)
{
    return bale_is_control(at) && at->opcode != BALE_OP_LEAVE_UNLESS && at->opcode != BALE_OP_END_IF &&
           at->opcode != BALE_OP_END_LOOP;
}

/* The instruction after this one, or after the block that it opens. */
static uint32_t next_at_level(const bale_instruction *code, uint32_t i)
{
    return (opens_block(&code[i]) ? code[i].partner : i) + 1;
}

static bool can_pack(const bale_instruction *code, uint32_t first, uint32_t end)
{
    for (const bale_instruction *at = code + first; at < code + end; at++)
        if (bale_meets_walls(at) || at->opcode == BALE_OP_STOP || at->opcode == BALE_OP_JUMPED)
            return false;
    return true;
}

static bool writes(const bale_instruction *code, uint32_t first, uint32_t end, uint32_t r)
{
    for (const bale_instruction *at = code + first; at < code + end; at++)
        for (size_t k = 0; k < at->output_count; k++)
            if (bale_outputs(at)[k] == r)
                return true;
    return false;
}

static bool is_branch_of_turtles(const bale_program *program, const bale_instruction *at)
{
    return at->opcode == BALE_OP_IF && bale_has_lanes(&program->registers[at->operands[0]]);
}

/* A branch inside it counts for nothing: that may be rare, and can be packed by itself. A packed draw uses only one
 * value of each block. */
static void find_costs(const bale_program *program, bale_packed_range *range)
{
    const bale_instruction *code = program->code;
    for (uint32_t i = range->first; i < range->end;
         i = is_branch_of_turtles(program, &code[i]) ? code[i].partner : i + 1) {
        const bool repeats = code[i].loop >= range->first;
        const uint64_t cost = (uint64_t)bale_cost_of(&code[i]) * (repeats ? ASSUMED_ITERATIONS : 1);
        range->cost += cost;
        range->packed_cost += code[i].opcode == BALE_OP_DRAW && !repeats ? 2 * cost : cost;
    }
    if (!range->has_motion)
        return;
    bale_instruction bare = code[range->end];
    bare.motion.in_degrees[0] = bare.motion.in_degrees[1] = false;
    range->turtle_cost = bale_cost_of(&bare);
    range->cost += bale_cost_of(&code[range->end]);
    range->packed_cost += bale_cost_of(&code[range->end]) - range->turtle_cost;
}

static bale_status list_once(range_finder *f, uint32_t r, bool is_wanted)
{
    bale_program *program = f->program;
    if (is_wanted && f->marks[r] != f->lists && bale_has_lanes(&program->registers[r]))
        BALE_APPEND(program->range_registers, program->range_register_count, r);
    f->marks[r] = f->lists;
    return BALE_OK;
}

/* A column is read even to be written, since the write may be in a block that is skipped. */
static bale_status list_reads(range_finder *f, const bale_instruction *at)
{
    for (size_t k = 0; k < (size_t)at->input_count + at->output_count; k++)
        BALE_TRY(list_once(f, at->operands[k], k < at->input_count || at->operands[k] < f->program->column_count));
    for (uint32_t column = 0; at->opcode == BALE_OP_MOTION && column < BALE_POSE_COLUMNS; column++)
        if (bale_motion_changes(at->motion, column) || (at->motion.forward && column < BALE_COLUMN_LEFT))
            BALE_TRY(list_once(f, column, true));
    return BALE_OK;
}

static bale_status list_writes(range_finder *f, const bale_instruction *at, uint32_t end)
{
    for (size_t k = 0; k < at->output_count; k++)
        if (bale_is_read_from(f->program, at, k, end))
            BALE_TRY(list_once(f, bale_outputs(at)[k], true));
    for (uint32_t column = 0; at->opcode == BALE_OP_MOTION && column < BALE_POSE_COLUMNS; column++)
        if (bale_motion_changes(at->motion, column))
            BALE_TRY(list_once(f, column, true));
    return BALE_OK;
}

/* Whether the range copies a column for later use. A masked store writes such a copy back for the turtles that did not
 * take the branch, and packing would leave their lanes of it empty. */
static bool hands_on_a_column(const bale_program *program, uint32_t first, uint32_t end, uint32_t after)
{
    for (const bale_instruction *at = program->code + first; at < program->code + end; at++)
        if (at->opcode == BALE_OP_COPY && *bale_outputs(at) >= program->column_count && at->last_read >= after)
            return true;
    return false;
}

static bale_status add_range(range_finder *f, bale_instruction *branch, uint32_t first, uint32_t end, bool has_motion)
{
    bale_program *program = f->program;
    bale_packed_range range = {first, end, program->range_register_count, .has_motion = has_motion, .is_last = true};
    find_costs(program, &range);
    if (range.cost < LEAST_COST || hands_on_a_column(program, first, end, end + has_motion))
        return BALE_OK;
    f->lists++;
    for (uint32_t i = first; i < end; i++)
        BALE_TRY(list_reads(f, &program->code[i]));
    for (size_t k = BALE_MOTION_DISTANCE; has_motion && k < BALE_MOTION_OPERANDS; k++)
        BALE_TRY(list_once(f, program->code[end].operands[k], true));
    range.read_count = program->range_register_count - range.first_register;
    f->lists++;
    for (uint32_t i = first; i < end; i++)
        BALE_TRY(list_writes(f, &program->code[i], end + has_motion));
    range.written_count = program->range_register_count - range.first_register - range.read_count;
    range.turtle_cost += (uint64_t)BALE_COST_OF_COPYING_LANE * (range.read_count + range.written_count);
    if (branch->immediate)
        program->ranges[program->range_count - 1].is_last = false;
    else
        branch->immediate = program->range_count + 1;
    BALE_APPEND(program->ranges, program->range_count, range);
    return BALE_OK;
}

static bale_status add_ranges(range_finder *f, uint32_t branch)
{
    bale_instruction *code = f->program->code;
    uint32_t first = branch + 1;
    const uint32_t mask = code[branch].operands[0];
    bool holds_takers = true; /* after a stop, a motion may be for fewer */
    for (uint32_t i = first; i < code[branch].partner; i = next_at_level(code, i)) {
        holds_takers &= !writes(code, i, next_at_level(code, i), mask);
        const bool is_packable = can_pack(code, i, next_at_level(code, i));
        if (is_packable && code[i].opcode != BALE_OP_MOTION)
            continue;
        BALE_TRY(add_range(f, &code[branch], first, i,
                           is_packable && holds_takers && code[i].operands[BALE_MOTION_MASK] == mask));
        first = next_at_level(code, i);
    }
    return add_range(f, &code[branch], first, code[branch].partner, false);
}

bale_status bale_find_packed_ranges(bale_program *program)
{
    range_finder f = {program, .marks = calloc(program->register_count, sizeof(uint32_t))};
    bale_status status = f.marks ? BALE_OK : bale_out_of_memory();
    uint64_t budget = (uint64_t)MOST_PASSES * program->code_count;
    for (uint32_t i = 0; status == BALE_OK && i < program->code_count; i++) {
        const bale_instruction *at = &program->code[i];
        if (!is_branch_of_turtles(program, at) || at->partner - i > budget)
            continue;
        budget -= at->partner - i;
        status = add_ranges(&f, i);
    }
    free(f.marks);
    return status;
}
