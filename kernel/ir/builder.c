#include "ir/builder.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 14 };

static bale_value add_value(bale_builder *builder, bale_value_type type)
{
    bale_ir *ir = &builder->ir;
    bale_value_type *values = bale_grow(ir->values, ir->value_count, sizeof *values);
    if (!values) {
        builder->status = bale_out_of_memory();
        return 0;
    }
    ir->values = values;
    values[ir->value_count] = type;
    return ir->value_count++;
}

/* Returns its index, or 0 on failure. */
static uint32_t append(bale_builder *builder, const bale_instruction *instruction)
{
    bale_ir *ir = &builder->ir;
    if (ir->code_count == BALE_MAX_INSTRUCTIONS)
        builder->status = BALE_EMODEL;
    if (builder->status != BALE_OK)
        return 0;
    bale_instruction *code = bale_grow(ir->code, ir->code_count, sizeof *code);
    ir->code = code ? code : ir->code;
    bale_instruction_note *notes = bale_grow(builder->notes, ir->code_count, sizeof *notes);
    builder->notes = notes ? notes : builder->notes;
    if (!code || !notes) {
        builder->status = bale_out_of_memory();
        return 0;
    }
    code[ir->code_count] = *instruction;
    notes[ir->code_count] = (bale_instruction_note){.block = builder->block};
    const bale_column_range written = bale_columns_written(instruction);
    for (uint32_t column = written.first; column < written.end; column++)
        builder->last_write[column] = ir->code_count;
    return ir->code_count++;
}

void bale_builder_start(bale_builder *builder, uint32_t column_count)
{
    *builder = (bale_builder){.ir.column_count = column_count,
                              .buckets = calloc(BUCKETS, sizeof(uint32_t)),
                              .last_write = calloc(column_count, sizeof(uint32_t))};
    if (!builder->buckets || !builder->last_write)
        builder->status = bale_out_of_memory();
    add_value(builder, (bale_value_type){0});
    append(builder, &(bale_instruction){.opcode = BALE_OP_NOTHING});
}

void bale_builder_free(bale_builder *builder)
{
    bale_ir_free(&builder->ir);
    free(builder->notes);
    free(builder->buckets);
    free(builder->last_write);
}

static uint32_t *bucket_of(const bale_builder *builder, const bale_instruction *instruction)
{
    uint64_t hash = bale_branch_key(instruction->immediate, (uint64_t)instruction->column << 8 | instruction->opcode);
    for (size_t k = 0; k < instruction->input_count; k++)
        hash = bale_branch_key(hash, instruction->operands[k]);
    return &builder->buckets[hash % BUCKETS];
}

static bool same_work(const bale_instruction *a, const bale_instruction *b)
{
    return a->opcode == b->opcode && a->immediate == b->immediate && a->column == b->column &&
           memcmp(a->operands, b->operands, a->input_count * sizeof(bale_value)) == 0;
}

/* Gives the outputs of an instruction that has no effect, and appends it unless they are known already. */
static void define(bale_builder *builder, bale_instruction instruction, bale_value_type type, bale_value *outputs)
{
    memset(outputs, 0, instruction.output_count * sizeof *outputs);
    if (builder->status != BALE_OK)
        return;
    uint32_t *bucket = bucket_of(builder, &instruction);
    uint32_t index = *bucket;
    while (index && !same_work(&builder->ir.code[index], &instruction))
        index = builder->notes[index].next_in_bucket;

    if (!index || (type.rate > BALE_RATE_BOUND && builder->notes[builder->notes[index].block].closed)) {
        for (size_t k = 0; k < instruction.output_count; k++)
            instruction.operands[instruction.input_count + k] = add_value(builder, type);
        index = append(builder, &instruction);
        if (!index)
            return;
        builder->ir.values[*bale_outputs(&instruction)].definition = index;
        builder->notes[index].next_in_bucket = *bucket;
        *bucket = index;
    }
    memcpy(outputs, bale_outputs(&builder->ir.code[index]), instruction.output_count * sizeof *outputs);
}

static bale_value define_one(bale_builder *builder, bale_instruction instruction, bale_value_type type)
{
    bale_value value = 0;
    instruction.output_count = 1;
    define(builder, instruction, type, &value);
    return value;
}

bale_value bale_build_constant(bale_builder *builder, double number)
{
    bale_instruction instruction = {.opcode = BALE_OP_CONSTANT};
    memcpy(&instruction.immediate, &number, sizeof number);
    return define_one(builder, instruction, (bale_value_type){.constant = number});
}

/* The input that an operation would only pass on, or no value. */
static bale_value passed_on(const bale_builder *builder, const bale_instruction *instruction)
{
    const bale_value *in = instruction->operands;
    const bale_value_type first = bale_builder_type(builder, in[0]);
    switch (instruction->opcode) {
    case BALE_OP_SELECT:
        if (first.rate == BALE_RATE_CONSTANT)
            return first.constant != 0 ? in[1] : in[2];
        return first.is_flag && bale_builder_is(builder, in[1], 1) && bale_builder_is(builder, in[2], 0) ? in[0] : 0;
    case BALE_OP_MULTIPLY:
        if (bale_builder_is(builder, in[0], 1))
            return in[1];
        return bale_builder_is(builder, in[1], 1) ? in[0] : 0;
    case BALE_OP_NOT_EQUAL: return first.is_flag && bale_builder_is(builder, in[1], 0) ? in[0] : 0;
    case BALE_OP_EQUAL: return first.is_flag && bale_builder_is(builder, in[1], 1) ? in[0] : 0;
    default: return 0;
    }
}

void bale_build_apply(bale_builder *builder, bale_operation operation, const bale_value *inputs, bale_value *outputs)
{
    bale_instruction instruction = {.opcode = (uint8_t)operation,
                                    .input_count = bale_operation_types[operation].inputs,
                                    .output_count = bale_operation_types[operation].outputs};
    bale_value_type type = {.is_flag = bale_operation_types[operation].is_flag};
    double numbers[BALE_MAX_INPUTS + BALE_MAX_OUTPUTS] = {0};
    for (size_t k = 0; k < instruction.input_count; k++) {
        const bale_value_type input = bale_builder_type(builder, inputs[k]);
        instruction.operands[k] = inputs[k];
        numbers[k] = input.constant;
        type.rate = BALE_MAX(type.rate, input.rate);
    }
    if (type.rate == BALE_RATE_CONSTANT) {
        bale_operation_evaluate(operation, numbers);
        for (size_t k = 0; k < instruction.output_count; k++)
            outputs[k] = bale_build_constant(builder, numbers[instruction.input_count + k]);
        return;
    }
    outputs[0] = passed_on(builder, &instruction);
    if (!outputs[0])
        define(builder, instruction, type, outputs);
}

bale_value bale_build_first(bale_builder *builder, bale_operation operation, const bale_value *inputs)
{
    bale_value outputs[BALE_MAX_OUTPUTS] = {0};
    bale_build_apply(builder, operation, inputs, outputs);
    return outputs[0];
}

bale_value bale_build_source(bale_builder *builder, bale_opcode opcode, uint64_t immediate)
{
    bale_value_type type = {.rate = opcode == BALE_OP_INPUT ? BALE_RATE_BOUND : BALE_RATE_SHARED};
    if (opcode == BALE_OP_ID)
        type.rate = BALE_RATE_TURTLE;
    /* An inner loop has other iterations than an outer one, and a loop of hits may have other lanes. */
    if (opcode == BALE_OP_ITERATION || opcode == BALE_OP_ID)
        immediate = builder->last_loop;
    return define_one(builder, (bale_instruction){.opcode = (uint8_t)opcode, .immediate = immediate}, type);
}

bale_value bale_build_draw(bale_builder *builder, bale_variate variate, uint32_t site, bale_value a, bale_value b)
{
    const bale_instruction draw = {
        .opcode = BALE_OP_DRAW, .input_count = 2, .variate = (uint8_t)variate, .immediate = site, .operands = {a, b}};
    return define_one(builder, draw, (bale_value_type){.rate = BALE_RATE_TURTLE});
}

bale_value bale_build_lookup(bale_builder *builder, uint32_t table, bale_value cell)
{
    const bale_value cells = define_one(builder, (bale_instruction){.opcode = BALE_OP_TABLE, .immediate = table},
                                        (bale_value_type){.rate = BALE_RATE_BOUND, .is_table = true});
    return define_one(builder,
                      (bale_instruction){.opcode = BALE_OP_LOOK_UP, .input_count = 2, .operands = {cells, cell}},
                      (bale_value_type){.rate = BALE_MAX(bale_builder_type(builder, cell).rate, BALE_RATE_BOUND)});
}

void bale_build_query(bale_builder *builder, bale_opcode opcode, uint64_t immediate, const bale_value *inputs,
                      uint8_t input_count, bale_value *outputs, uint8_t output_count)
{
    bale_instruction query = {(uint8_t)opcode, input_count, output_count, .immediate = immediate};
    memcpy(query.operands, inputs, input_count * sizeof *inputs);
    define(builder, query, (bale_value_type){.rate = BALE_RATE_TURTLE}, outputs);
}

bale_value bale_build_load(bale_builder *builder, uint32_t column)
{
    if (builder->status != BALE_OK)
        return 0;
    const uint32_t version = BALE_MAX(builder->last_write[column], builder->last_loop);
    return define_one(builder, (bale_instruction){.opcode = BALE_OP_LOAD, .column = column, .immediate = version},
                      (bale_value_type){.rate = BALE_RATE_TURTLE,
                                        .is_flag = column == BALE_COLUMN_STOPPED || column == BALE_COLUMN_LIVE});
}

void bale_build_store(bale_builder *builder, uint32_t column, bale_value value, bale_value mask)
{
    if (mask)
        value = bale_build(builder, SELECT, mask, value, bale_build_load(builder, column));
    append(builder,
           &(bale_instruction){.opcode = BALE_OP_STORE, .input_count = 1, .column = column, .operands = {value}});
}

static bale_instruction motion(bale_value mask)
{
    return (bale_instruction){.opcode = BALE_OP_MOTION,
                              .input_count = BALE_MOTION_OPERANDS,
                              .motion.masked = mask != 0,
                              .operands[BALE_MOTION_MASK] = mask};
}

/* What a value is the arc cosine of, or no value. */
static bale_value cosine_behind(const bale_builder *builder, bale_value degrees)
{
    const bale_value_type type = bale_builder_type(builder, degrees);
    if (type.rate != BALE_RATE_TURTLE || builder->ir.code[type.definition].opcode != BALE_OP_ACOS)
        return 0;
    return builder->ir.code[type.definition].operands[0];
}

void bale_build_turn(bale_builder *builder, bale_turn turn, bale_value degrees, bale_value mask)
{
    bale_instruction instruction = motion(mask);
    instruction.motion.turns[0] = (uint8_t)turn;
    bale_value *angle = instruction.operands + BALE_MOTION_ANGLES;
    /* Scattering gives the cosine of a turn, which need not become an angle first. */
    angle[0] = cosine_behind(builder, degrees);
    if (angle[0])
        angle[1] = bale_build_first(builder, BALE_OP_OTHER_LEG, angle);
    else
        bale_build_apply(builder, BALE_OP_SINCOS, &degrees, angle);
    append(builder, &instruction);
}

void bale_build_forward(bale_builder *builder, bale_value distance, bale_value mask, bool guarded)
{
    bale_instruction instruction = motion(mask);
    instruction.motion.guarded = guarded;
    instruction.column = builder->ir.column_count;
    instruction.motion.forward = BALE_FORWARD_FIRST;
    instruction.operands[BALE_MOTION_DISTANCE] = distance;
    append(builder, &instruction);
}

void bale_build_effect(bale_builder *builder, bale_opcode opcode, uint64_t immediate, bale_value mask,
                       const bale_value *inputs, uint8_t input_count)
{
    bale_instruction instruction = {.opcode = (uint8_t)opcode,
                                    .input_count = 1 + input_count,
                                    .column = builder->ir.column_count,
                                    .immediate = immediate};
    instruction.operands[0] = mask ? mask : bale_build_constant(builder, 1);
    if (inputs)
        memcpy(instruction.operands + 1, inputs, input_count * sizeof *inputs);
    append(builder, &instruction);
}

void bale_build_control(bale_builder *builder, bale_opcode opcode, bale_value input, uint64_t immediate)
{
    const uint32_t index =
        append(builder,
               &(bale_instruction){
                   .opcode = (uint8_t)opcode, .input_count = input != 0, .immediate = immediate, .operands = {input}});
    if (!index)
        return;
    switch (opcode) {
    case BALE_OP_STEPS:
    case BALE_OP_HITS:
    case BALE_OP_REPEAT: builder->block = builder->last_loop = index; break;
    case BALE_OP_IF:
    case BALE_OP_IF_EVERY: builder->block = index; break;
    case BALE_OP_END_IF:
    case BALE_OP_END_LOOP:
        builder->notes[builder->block].closed = true;
        builder->block = builder->notes[builder->block].block;
        break;
    case BALE_OP_RETURN: /* what follows is entered afresh */
        builder->notes[builder->block].closed = true;
        builder->block = index;
        break;
    default: break;
    }
}
