#include "ir/emit.h"

#include "base/memory.h"
#include "ir/cost.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* In the costs of ir/cost.h. A longer region only runs out of registers. The whole's limit keeps the compiler's time to
 * seconds: what lies past it stays interpreted. */
enum { SHORT_REGION = 40, LONG_REGION = 200, LARGEST_PROGRAM = 4000, COST_OF_FUNCTION = 20 };

#define X(NAME, name, ...) #name,
static const char *const operation_names[] = {BALE_OPERATIONS(X)};
#undef X

/* One output of the operation with that number, in the text. */
typedef struct {
    uint32_t number, output;
} variable;

typedef struct {
    uint32_t region; /* from 1: the last that has touched it. The rest is about that region. */
    uint32_t last_write;
    variable held; /* its number is 0 if it has yet to be loaded */
} register_state;

typedef struct {
    const bale_program *program;
    bale_emitted_code *emitted;
    FILE *out, *loop; /* the file, and the body of the region's loop */
    char *loop_text;
    size_t loop_length;
    register_state *registers;
    uint32_t regions, variables;
    uint32_t at, end;    /* the instruction that is being written, and the end of its region */
    uint32_t sparse_end; /* of the outermost block so far that few turtles may run */
    unsigned vectors;    /* of the region's groups */
    unsigned cost;       /* of all regions */
} emitter;

/* The interpreter has better ways with the other motions: it skips vectors, or makes many steps at once. */
static bool is_compiled(const bale_instruction *at)
{
    if (at->opcode == BALE_OP_MOTION)
        return !at->motion.guarded && !at->motion.masked && !at->motion.steady;
    return (at->opcode < BALE_OPERATION_COUNT || at->opcode == BALE_OP_LOOK_UP) && !at->shared;
}

/* It reads nothing that a region computes, so the interpreter can run it beforehand, unless it writes a register that
 * the region is still using. */
static bool can_go_first(const emitter *e, const bale_instruction *at)
{
    return (at->shared || at->opcode == BALE_OP_ID || at->opcode == BALE_OP_DRAW) &&
           e->registers[*bale_outputs(at)].region != e->regions;
}

static void touch(emitter *e, uint32_t r, bool is_written)
{
    register_state *state = &e->registers[r];
    if (state->region != e->regions)
        *state = (register_state){.region = e->regions};
    state->last_write = is_written ? e->end : state->last_write;
}

/* Long chains of operations leave the processor waiting, unless several vectors go side by side. A motion's three rows
 * already do, so they do not count. A block that few turtles run seldom has more than two vectors. */
static unsigned vectors_for(unsigned cost_of_chains, bool is_sparse)
{
    if (is_sparse)
        return cost_of_chains < 2 * SHORT_REGION ? 1 : 2;
    return cost_of_chains < SHORT_REGION ? 1 : 4;
}

/* Sets e->end and e->vectors, and returns whether there is a region: one instruction alone would save no store. */
static bool find_region(emitter *e, uint32_t first)
{
    e->regions++;
    unsigned count = 0;
    unsigned cost = 0;
    unsigned cost_of_chains = 0;
    for (e->end = first; cost < LONG_REGION; e->end++) {
        const bale_instruction *at = &e->program->code[e->end];
        if (can_go_first(e, at))
            continue;
        if (!is_compiled(at))
            break;
        const bool is_motion = at->opcode == BALE_OP_MOTION;
        for (size_t k = 0; k < (size_t)at->input_count + at->output_count; k++)
            touch(e, at->operands[k], k >= at->input_count);
        for (uint32_t column = 0; is_motion && column < BALE_POSE_COLUMNS; column++)
            touch(e, column, bale_motion_changes(at->motion, column));
        count++;
        cost += bale_cost_of(at);
        cost_of_chains += !is_motion || at->motion.in_degrees[0] || at->motion.in_degrees[1] ? bale_cost_of(at) : 0;
    }
    e->vectors = vectors_for(cost_of_chains, first < e->sparse_end);
    e->cost += count > 1 ? COST_OF_FUNCTION + cost : 0;
    return count > 1;
}

/* For a whole kernel. */
static void load_array(emitter *e, uint32_t column)
{
    const bale_column_layout layout = e->program->layouts[column];
    const uint32_t number = ++e->variables;
    const uint32_t first = layout > BALE_PACKED ? column - (layout - BALE_INTERLEAVED_X) : column;
    fprintf(e->out, "ADDRESS(p%u, %u)\n", number, first);
    fprintf(e->loop, "%s(v%u, p%u)\n",
            layout == BALE_NO_ARRAY ? "LOAD_NOTHING"
            : layout == BALE_PACKED ? "LOAD_PACKED"
                                    : "LOAD_INTERLEAVED",
            number, number);
    for (uint32_t k = 0; k < (layout > BALE_PACKED ? 3 : 1); k++)
        if (!e->registers[first + k].held.number)
            e->registers[first + k].held = (variable){number, k};
}

static variable read_register(emitter *e, uint32_t r)
{
    variable *held = &e->registers[r].held;
    if (!held->number && e->emitted->is_whole && r < e->program->column_count)
        load_array(e, r);
    if (held->number)
        return *held;
    *held = (variable){++e->variables, 0};
    const bool has_lanes = bale_has_lanes(&e->program->registers[r]);
    fprintf(e->out, "%s(p%u, %u)\n", has_lanes ? "ADDRESS" : "SHARED", held->number, r);
    fprintf(e->loop, "%s(v%u, p%u)\n", has_lanes ? "LOAD" : "SPREAD", held->number, held->number);
    return *held;
}

static void write_register(emitter *e, uint32_t r, variable value, bool is_read_later)
{
    e->registers[r].held = value;
    if (e->emitted->is_whole || !is_read_later || e->registers[r].last_write != e->at)
        return;
    const uint32_t address = ++e->variables;
    fprintf(e->out, "ADDRESS(p%u, %u)\n", address, r);
    fprintf(e->loop, "STORE(p%u, v%u[u][%u])\n", address, value.number, value.output);
}

static void apply(emitter *e, bale_operation operation, const variable *inputs, variable *outputs)
{
    const bale_operation_type *type = &bale_operation_types[operation];
    fprintf(e->loop, "APPLY(v%u, %s, %u", ++e->variables, operation_names[operation], type->outputs);
    for (size_t k = 0; k < type->inputs; k++)
        fprintf(e->loop, ", v%u[u][%u]", inputs[k].number, inputs[k].output);
    fputs(")\n", e->loop);
    for (uint32_t k = 0; k < type->outputs; k++)
        outputs[k] = (variable){e->variables, k};
}

static void put_lookup(emitter *e, const bale_instruction *at)
{
    const variable index = read_register(e, at->operands[1]);
    const uint32_t number = ++e->variables;
    fprintf(e->out, "TABLE(p%u, %u)\n", number, at->operands[0]);
    fprintf(e->loop, "LOOK_UP(v%u, p%u, v%u[u][%u])\n", number, number, index.number, index.output);
    write_register(e, *bale_outputs(at), (variable){number, 0}, bale_is_read_from(e->program, at, 0, e->end));
}

static void put_operation(emitter *e, const bale_instruction *at)
{
    variable values[BALE_MAX_INPUTS] = {0};
    for (size_t k = 0; k < at->input_count; k++)
        values[k] = read_register(e, at->operands[k]);
    apply(e, at->opcode, values, values);
    for (size_t k = 0; k < at->output_count; k++)
        write_register(e, bale_outputs(at)[k], values[k], bale_is_read_from(e->program, at, k, e->end));
}

/* A row at a time, which needs few registers. */
static void put_motion(emitter *e, const bale_instruction *at)
{
    const bale_motion motion = at->motion;
    variable in[BALE_MOTION_OPERANDS + 4];
    for (size_t k = 0; k < BALE_MOTION_OPERANDS; k++)
        in[k] = read_register(e, at->operands[k]);
    for (size_t k = 0; k < 2; k++)
        if (motion.in_degrees[k])
            apply(e, BALE_OP_SINCOS, in + BALE_MOTION_ANGLES + 2 * k, in + BALE_MOTION_ANGLES + 2 * k);
    for (uint32_t part = 0; part < 3; part++) {
        for (uint32_t k = 0; k < 4; k++)
            in[BALE_MOTION_OPERANDS + k] = read_register(e, part + 3 * k);
        const uint32_t row = ++e->variables;
        fprintf(e->loop, "MOVE_ROW(v%u, %d, %d, %d", row, motion.turns[0], motion.turns[1], motion.forward);
        for (size_t k = BALE_MOTION_DISTANCE; k < BALE_COUNT_OF(in); k++)
            fprintf(e->loop, ", v%u[u][%u]", in[k].number, in[k].output);
        fputs(")\n", e->loop);
        for (uint32_t k = 0; k < 4; k++) {
            if (bale_motion_changes(motion, part + 3 * k))
                write_register(e, part + 3 * k, (variable){row, k}, true);
        }
    }
}

static bale_status begin_function(emitter *e)
{
    e->loop = open_memstream(&e->loop_text, &e->loop_length);
    fprintf(e->out, "\nstatic void region%zu(const bale_column *registers, size_t count)\n{\n",
            e->emitted->region_count++);
    return e->loop ? BALE_OK : bale_out_of_memory();
}

static bale_status end_function(emitter *e, const char *before_loop, const char *after_loop)
{
    const bool is_whole = bale_close_stream(e->loop);
    if (is_whole)
        fprintf(e->out, "%s\n%s%s\n}\n", before_loop, e->loop_text, after_loop);
    free(e->loop_text);
    return is_whole ? BALE_OK : bale_out_of_memory();
}

/* In the code, what the interpreter keeps comes first, and then one instruction that skips the rest. */
static bale_status put_region(emitter *e, uint32_t first)
{
    BALE_TRY(begin_function(e));
    fprintf(e->out, "enum { VECTORS = %u };\n", e->vectors);
    bale_instruction *next = e->emitted->code + first;
    for (e->at = first; e->at < e->end; e->at++) {
        const bale_instruction *at = &e->program->code[e->at];
        if (!is_compiled(at))
            *next++ = *at;
        else if (at->opcode == BALE_OP_LOOK_UP)
            put_lookup(e, at);
        else
            (at->opcode == BALE_OP_MOTION ? put_motion : put_operation)(e, at);
    }
    *next = (bale_instruction){BALE_OP_NATIVE, .partner = e->end - 1, .immediate = e->emitted->region_count - 1};
    return end_function(e, "FOR_EACH_GROUP {", "}");
}

/* A branch that depends on the row is also a mask on its stores, so it need not be skipped. */
static bool can_be_whole(const bale_program *program)
{
    unsigned cost = 0;
    for (uint32_t i = program->entries[BALE_SECTION_STEPS]; i < program->entries[BALE_SECTION_STEPS + 1]; i++) {
        const bale_instruction *at = &program->code[i];
        const bool is_idle = at->opcode == BALE_OP_NOTHING || at->opcode == BALE_OP_STEPS ||
                             at->opcode == BALE_OP_END_LOOP || at->opcode == BALE_OP_RETURN ||
                             at->opcode == BALE_OP_END_IF ||
                             (at->opcode == BALE_OP_IF && bale_has_lanes(&program->registers[*at->operands]));
        if (!is_idle && (at->opcode >= BALE_OPERATION_COUNT || at->shared))
            return false;
        cost += is_idle ? 0 : bale_cost_of(at);
    }
    return program->layouts && cost < LARGEST_PROGRAM;
}

/* The loop aligns itself to the array of `address`, which becomes that of the last. */
static void store_arrays(emitter *e, char address[32])
{
    const bale_program *program = e->program;
    const bale_column_use *use = program->use[BALE_SECTION_STEPS];
    for (uint32_t column = 0; column < program->column_count; column++) {
        const bool is_packed = program->layouts[column] == BALE_PACKED;
        if (is_packed ? !use[column].written
                      : program->layouts[column] != BALE_INTERLEAVED_X ||
                            !(use[column].written || use[column + 1].written || use[column + 2].written))
            continue;
        variable parts[3];
        for (uint32_t k = 0; k < (is_packed ? 1 : 3); k++)
            parts[k] = read_register(e, column + k);
        fprintf(e->out, "ADDRESS(p%u, %u)\n", ++e->variables, column);
        snprintf(address, 32, "p%u, %d", e->variables, is_packed ? 1 : 3);
        fprintf(e->loop, "%s(p%u", is_packed ? "STORE_PACKED" : "STORE_INTERLEAVED", e->variables);
        for (uint32_t k = 0; k < (is_packed ? 1 : 3); k++)
            fprintf(e->loop, ", v%u[u][%u]", parts[k].number, parts[k].output);
        fputs(")\n", e->loop);
    }
}

static bale_status put_whole(emitter *e)
{
    const bale_program *program = e->program;
    BALE_TRY(begin_function(e));
    unsigned cost = 0;
    for (uint32_t i = program->entries[BALE_SECTION_STEPS]; i < program->entries[BALE_SECTION_STEPS + 1]; i++) {
        if (program->code[i].opcode < BALE_OPERATION_COUNT) {
            put_operation(e, &program->code[i]);
            cost += bale_cost_of(&program->code[i]);
        }
    }
    char aligned[32] = "0, 1";
    store_arrays(e, aligned);
    char head[64];
    snprintf(head, sizeof head, "FOR_ALL_ROWS(%u, %s,", cost < 2 * SHORT_REGION ? 1 : 2, aligned);
    return end_function(e, head, ")");
}

static bale_status put_regions(emitter *e)
{
    const bale_program *program = e->program;
    uint32_t first = program->entries[BALE_SECTION_STEPS];
    e->emitted->is_whole = can_be_whole(program);
    BALE_TRY(e->emitted->is_whole ? put_whole(e) : BALE_OK);
    for (; !e->emitted->is_whole && first < program->code_count && e->cost < LARGEST_PROGRAM;
         first = BALE_MAX(e->end, first + 1)) {
        const bale_instruction *at = &program->code[first];
        if ((at->opcode == BALE_OP_IF && at->immediate) || at->opcode == BALE_OP_HITS)
            e->sparse_end = BALE_MAX(e->sparse_end, at->partner);
        BALE_TRY(find_region(e, first) ? put_region(e, first) : BALE_OK);
    }
    fputs("\nvoid (*const EXPORTED[])(const bale_column *, size_t) = {", e->out);
    for (size_t i = 0; i < e->emitted->region_count; i++)
        fprintf(e->out, "region%zu, ", i);
    fputs("0};\n", e->out);
    return BALE_OK;
}

bale_status bale_emit_c(const bale_program *program, bale_emitted_code *emitted)
{
    size_t length = 0;
    *emitted = (bale_emitted_code){.code = calloc(program->code_count, sizeof *emitted->code)};
    emitter e = {program, emitted, open_memstream(&emitted->text, &length),
                 .registers = calloc(program->register_count, sizeof *e.registers)};
    bale_status status = emitted->code && e.out && e.registers ? BALE_OK : bale_out_of_memory();
    if (status == BALE_OK) {
        memcpy(emitted->code, program->code, program->code_count * sizeof *program->code);
        status = put_regions(&e);
    }
    if (e.out && !bale_close_stream(e.out))
        status = bale_out_of_memory();
    free(e.registers);
    return status;
}
