/* The program of a swarm model. */
#ifndef BALE_IR_SWARM_PROGRAM_H
#define BALE_IR_SWARM_PROGRAM_H

#include "ir/program.h"
#include "lang/swarm/syntax.h"

/* Each slot of a param has two inputs: whether the caller gives it, and what the caller gives. */
enum { BALE_INPUT_GIVEN, BALE_INPUT_VALUE, BALE_INPUTS_PER_SLOT };

/* After those, each column has one: whether a table gives its first value. */
static inline size_t bale_input_of_column(const bale_syntax *syntax, uint32_t column)
{
    return (size_t)syntax->param_slots * BALE_INPUTS_PER_SLOT + column;
}

/* The last is BALE_QUOTIENT_TOLERANCE. */
static inline size_t bale_input_of_tolerance(const bale_syntax *syntax)
{
    return bale_input_of_column(syntax, BALE_COLUMN_VARS + syntax->var_slots);
}

typedef struct {
    bale_program program;
    bale_value settings[BALE_SETTING_COUNT]; /* no value where the model is silent */
    bale_value *params;                      /* by slot */
    bale_parts *nodes;                       /* by node: where shapes and bins find their arguments */
    bool keeps_travelled;
} bale_swarm_program;

/* Free the result even if this fails. */
bale_status bale_swarm_program_compile(bale_swarm_program *result, const bale_syntax *syntax, bool keep_travelled);
void bale_swarm_program_free(bale_swarm_program *program);

#endif
