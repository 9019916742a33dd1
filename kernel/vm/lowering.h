/* From a checked model to IR. */
#ifndef BALE_VM_LOWERING_H
#define BALE_VM_LOWERING_H

#include "model/syntax.h"
#include "vm/builder.h"
#include "vm/program.h"

typedef struct {
    bale_builder builder;
    const bale_syntax *syntax;
    bale_parts *nodes;   /* by node */
    bale_parts *symbols; /* by symbol, for those that need no column */
    bale_section section;
} bale_lowering;

bale_parts bale_lower_expression(bale_lowering *lowering, bale_expression expression);

/* A word that reads nothing but the numbers `x`. */
bale_value bale_lower_arithmetic(bale_builder *b, const bale_node *node, const bale_value *x);

bale_parts bale_lower_load(bale_lowering *lowering, uint32_t column, int width);

/* A direction that is the same for the whole run is normalised in f64, as it may be too long or short for f32. */
bale_parts bale_lower_direction(bale_lowering *lowering, bale_parts direction);

static inline bool bale_has_column(const bale_symbol *symbol)
{
    return symbol->kind == BALE_DO_VAR || symbol->assigned;
}

static inline uint32_t bale_column_of(const bale_syntax *syntax, const bale_symbol *symbol)
{
    return BALE_COLUMN_VARS + (symbol->kind == BALE_DO_LET ? syntax->var_slots : 0) + symbol->slot;
}

#endif
