/* Resolves names and checks types. */
#ifndef BALE_MODEL_CHECKER_H
#define BALE_MODEL_CHECKER_H

#include "model/syntax.h"

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    uint32_t *visible; /* symbols in scope, innermost last */
    uint32_t visible_count;
    bool per_turtle; /* false in params and settings, which have no turtle to read or draw for */
} bale_checker;

bale_status bale_check_swarm(bale_syntax *syntax);
bale_status bale_check_expression(bale_checker *checker, bale_expression expression);

/* The innermost symbol of that name, or NULL. */
bale_symbol *bale_checker_lookup(const bale_checker *checker, bale_span name);

/* Fails, with the likeliest reason why a name is not in scope. */
bale_status bale_checker_unknown(const bale_checker *checker, bale_span name);

/* Warns if a value that is taken as degrees looks like radians. */
bale_status bale_check_degrees(bale_checker *checker, const bale_node *value, bale_span at);

#endif
