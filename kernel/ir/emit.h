/* Writes the arithmetic of a program's steps and statistics as C.
 *
 * The interpreter stores every value that it computes. A region is a run of operations, turns and moves, with no other
 * effect or branch among them. It becomes one C function, whose loop over the tile keeps those values in the
 * processor's registers. It calls the very functions that the interpreter's kernels do, so the bits are the same. All
 * else stays with the interpreter.
 *
 * A kernel that has nothing else is written whole, as one function over the caller's own arrays.
 *
 * The text holds only numbers of registers and names of operations, so it does not depend on the model's params, and
 * nothing that a user has typed reaches it. */
#ifndef BALE_IR_EMIT_H
#define BALE_IR_EMIT_H

#include "ir/program.h"

/* The text exports an array of these. */
typedef void bale_region(const bale_column *registers, size_t count);

typedef struct {
    char *text;             /* which needs ir/region.h before it */
    bale_instruction *code; /* the program's, with a BALE_OP_NATIVE for each region */
    size_t region_count;
    bool is_whole; /* then the one region takes any count of rows, and registers that point to the arrays */
} bale_emitted_code;

/* Free both even if this fails. */
bale_status bale_emit_c(const bale_program *program, bale_emitted_code *emitted);

#endif
