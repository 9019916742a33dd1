/* IR made ready to run. A program is the same for every back end, precision and set of parameters. */
#ifndef BALE_IR_PROGRAM_H
#define BALE_IR_PROGRAM_H

#include "ir/ir.h"

typedef enum {
    BALE_REGISTER_TILE,   /* a lane for each turtle */
    BALE_REGISTER_SHARED, /* one vector, computed as the program runs */
    BALE_REGISTER_BOUND,  /* one vector, filled beforehand with `value` */
    BALE_REGISTER_DRAW    /* points into a block of random values */
} bale_register_kind;

typedef struct {
    bale_register_kind kind;
    bale_value value;
} bale_register;

typedef enum { BALE_SECTION_START, BALE_SECTION_STEPS, BALE_SECTION_STATISTICS, BALE_SECTION_COUNT } bale_section;

typedef struct {
    bool used, written;
} bale_column_use;

typedef struct {
    bale_instruction *setup;  /* computes the constant and bound values; its operands are values */
    bale_instruction *code;   /* step 0, the later steps and the statistics, each up to a RETURN; over registers */
    bale_register *registers; /* the columns come first */
    bale_column_use *use[BALE_SECTION_COUNT]; /* by column */
    bale_column_use *hit_use;                 /* the same, by the walls' blocks */
    uint32_t setup_count, code_count, register_count, value_count, column_count;
    uint32_t entries[BALE_SECTION_COUNT];
    uint32_t loop_count;
    bool meets_walls;
} bale_program;

/* Optimises the IR and takes its code. Free the program even if this fails. */
bale_status bale_program_assemble(bale_program *program, bale_ir *ir);

/* The same for code with no loop and no motion, and any number of sections. It has no entries and no uses. */
bale_status bale_program_assemble_straight(bale_program *program, bale_ir *ir);
void bale_program_free(bale_program *program);

/* Computes the constant and bound entries of values[value_count]. */
void bale_program_bind(const bale_program *program, const double *inputs, double *values);

/* Rewrites the IR's operands as registers, which it adds to the program. */
bale_status bale_allocate_registers(bale_program *program, bale_ir *ir);

#endif
