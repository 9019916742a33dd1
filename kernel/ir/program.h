/* IR made ready to run. A program is the same for every back end, precision and set of parameters. */
#ifndef BALE_IR_PROGRAM_H
#define BALE_IR_PROGRAM_H

#include "ir/ir.h"
#include "ir/packing.h"

typedef enum {
    BALE_REGISTER_TILE,   /* a lane for each turtle */
    BALE_REGISTER_SHARED, /* one vector, computed as the program runs */
    BALE_REGISTER_BOUND,  /* one vector, filled beforehand with `value` */
    BALE_REGISTER_TABLE,  /* points to the cells of the input that `value` numbers, and has their count in place of a
                             wrap */
    BALE_REGISTER_DRAW    /* points into a block of random values */
} bale_register_kind;

typedef struct {
    bale_register_kind kind;
    bale_value value;
} bale_register;

static inline bool bale_has_lanes(const bale_register *r)
{
    return r->kind == BALE_REGISTER_TILE || r->kind == BALE_REGISTER_DRAW;
}

typedef enum { BALE_SECTION_START, BALE_SECTION_STEPS, BALE_SECTION_STATISTICS, BALE_SECTION_COUNT } bale_section;

typedef struct {
    bool used, written;
} bale_column_use;

/* Where a kernel finds a column: nowhere, since it is a let; in an array of its own; or in one of x, y, z, x, y, z. */
typedef enum {
    BALE_NO_ARRAY,
    BALE_PACKED,
    BALE_INTERLEAVED_X,
    BALE_INTERLEAVED_Y,
    BALE_INTERLEAVED_Z
} bale_column_layout;

typedef struct {
    bale_instruction *setup;  /* computes the constant and bound values; its operands are values */
    bale_instruction *code;   /* step 0, the later steps and the statistics, each up to a RETURN; over registers */
    bale_register *registers; /* the columns come first */
    bale_column_use *use[BALE_SECTION_COUNT]; /* by column */
    bale_column_use *hit_use;                 /* the same, by the walls' blocks */
    bale_column_layout *layouts;              /* by column, if it is a kernel's */
    bale_packed_range *ranges;
    uint32_t *range_registers;
    uint32_t range_count, range_register_count;
    uint32_t setup_count, code_count, register_count, value_count, column_count;
    uint32_t entries[BALE_SECTION_COUNT + 1]; /* the last is the end of the code */
    uint32_t loop_count;
    bool meets_walls;
} bale_program;

/* Optimises the IR and takes its code. Free the program even if this fails. */
bale_status bale_program_assemble(bale_program *program, bale_ir *ir);

/* The same for code with no loop and no motion, and any number of sections. It has no entries and no uses. */
bale_status bale_program_assemble_straight(bale_program *program, bale_ir *ir);
void bale_program_free(bale_program *program);

/* A cell of a table, which may follow from the values so far. */
typedef struct {
    double (*cell)(const void *context, size_t input, size_t cell);
    const void *context;
} bale_table_reader;

/* Computes the constant and bound entries of values[value_count]. `tables` may be NULL if it reads none. */
void bale_program_bind(const bale_program *program, const double *inputs, const bale_table_reader *tables,
                       double *values);

/* Whether an instruction's output may be read by the one at `index`, or a later one. */
static inline bool bale_is_read_from(const bale_program *program, const bale_instruction *at, size_t output,
                                     uint32_t index)
{
    return bale_outputs(at)[output] < program->column_count || at->last_read >= index;
}

/* Fills in the program's packed ranges. */
bale_status bale_find_packed_ranges(bale_program *program);

/* Rewrites the IR's operands as registers, which it adds to the program. */
bale_status bale_allocate_registers(bale_program *program, bale_ir *ir);

#endif
