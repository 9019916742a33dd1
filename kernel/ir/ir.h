/* The intermediate representation: straight code with structured branches and loops, in which each value is one number
 * for each turtle and is defined once. State that changes lives in columns, behind LOAD and STORE. Every lane runs
 * every instruction that is not skipped; a branch is a mask on its effects. */
#ifndef BALE_IR_IR_H
#define BALE_IR_IR_H

#include "base/status.h"
#include "ir/instruction.h"

typedef uint32_t bale_value; /* 0 is no value */

typedef struct {
    bale_value part[3]; /* a number is in all three, so that it combines with each part of a vector */
} bale_parts;

/* How a value varies. The first two are computed once, in double, and then rounded to the run's precision. */
typedef enum {
    BALE_RATE_CONSTANT,
    BALE_RATE_BOUND,  /* with the parameters */
    BALE_RATE_SHARED, /* with the step or an iteration */
    BALE_RATE_TURTLE
} bale_rate;

typedef struct {
    bale_rate rate;
    bool is_flag; /* always 0 or 1 */
    bool is_table;
    bool is_checked; /* while it is built: a CHECK_INDEX has it as its mask */
    double constant;
    uint32_t definition;
    uint32_t use_count; /* set by bale_ir_index */
} bale_value_type;

typedef struct {
    bale_instruction *code; /* the first is always NOTHING, so that 0 can mean no instruction */
    bale_value_type *values;
    uint32_t code_count, value_count, column_count;
} bale_ir;

void bale_ir_free(bale_ir *ir);

/* Drops NOTHINGs, and fills in partners and loops. */
void bale_ir_link(bale_ir *ir);

/* Links, and fills in definitions and use counts. Each pass ends with it. */
void bale_ir_index(bale_ir *ir);

/* For each LOAD, the next instruction that writes its column, or code_count. NULL if out of memory. */
uint32_t *bale_ir_next_writes(const bale_ir *ir);

/* The passes, in order. None changes a bit of any result. */
void bale_ir_prune(bale_ir *ir); /* removes what no effect depends on */
bale_status bale_ir_hoist(bale_ir *ir);
void bale_ir_fuse(bale_ir *ir);

static inline const bale_value *bale_outputs(const bale_instruction *instruction)
{
    return instruction->operands + instruction->input_count;
}

#endif
