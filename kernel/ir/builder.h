/* Builds IR, folding constants and reusing equal values as it goes.
 * After a failure every call does nothing and gives no value, so callers check `status` once, at the end. */
#ifndef BALE_IR_BUILDER_H
#define BALE_IR_BUILDER_H

#include "ir/ir.h"

enum { BALE_MAX_INSTRUCTIONS = 1 << 19 };

typedef struct {
    uint32_t next_in_bucket;
    uint32_t block; /* the opener of the block that it stands in, or 0 */
    bool closed;    /* of an opener: its block has ended, and the values in it are gone */
} bale_instruction_note;

typedef struct {
    bale_ir ir;
    bale_status status; /* BALE_EMODEL means too many instructions, and has no message */
    bale_instruction_note *notes;
    uint32_t *buckets;
    uint32_t *last_write; /* by column */
    uint32_t last_loop;   /* loads from before it cannot be reused, as the loop may change any column */
    uint32_t block;
} bale_builder;

void bale_builder_start(bale_builder *builder, uint32_t column_count);
void bale_builder_free(bale_builder *builder);

bale_value bale_build_constant(bale_builder *builder, double number);

/* An operation of geom/operations.h. */
void bale_build_apply(bale_builder *builder, bale_operation operation, const bale_value *inputs, bale_value *outputs);

/* The same, for the first output. */
#define bale_build(builder, OPERATION, ...) \
    bale_build_first((builder), BALE_OP_##OPERATION, (const bale_value[]){__VA_ARGS__})
bale_value bale_build_first(bale_builder *builder, bale_operation operation, const bale_value *inputs);

/* INPUT, ID, STEP, TIME or ITERATION. */
bale_value bale_build_source(bale_builder *builder, bale_opcode opcode, uint64_t immediate);
bale_value bale_build_draw(bale_builder *builder, bale_variate variate, uint32_t site, bale_value a, bale_value b);
bale_value bale_build_lookup(bale_builder *builder, uint32_t table, bale_value cell);
/* HULL_SUPPORT, CONVEX_DISTANCE, SAMPLE, LOCATE or RANDOM_POINT. */
void bale_build_query(bale_builder *builder, bale_opcode opcode, uint64_t immediate, const bale_value *inputs,
                      uint8_t input_count, bale_value *outputs, uint8_t output_count);
bale_value bale_build_load(bale_builder *builder, uint32_t column);

/* In the lanes where `mask` is not zero, or in all if there is no mask. */
void bale_build_store(bale_builder *builder, uint32_t column, bale_value value, bale_value mask);
void bale_build_turn(bale_builder *builder, bale_turn turn, bale_value degrees, bale_value mask);
void bale_build_forward(bale_builder *builder, bale_value distance, bale_value mask, bool guarded);

/* From RECORD to JUMPED, but for MOTION, with so many inputs after the mask. */
void bale_build_effect(bale_builder *builder, bale_opcode opcode, uint64_t immediate, bale_value mask,
                       const bale_value *inputs, uint8_t input_count);

/* An instruction of control flow. `input` may be no value. */
void bale_build_control(bale_builder *builder, bale_opcode opcode, bale_value input, uint64_t immediate);

static inline bale_value_type bale_builder_type(const bale_builder *builder, bale_value value)
{
    return value ? builder->ir.values[value] : (bale_value_type){0};
}

static inline bool bale_builder_is(const bale_builder *builder, bale_value value, double number)
{
    const bale_value_type type = bale_builder_type(builder, value);
    return type.rate == BALE_RATE_CONSTANT && type.constant == number;
}

#endif
