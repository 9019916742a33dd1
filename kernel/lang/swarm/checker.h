/* Resolves names and checks types. */
#ifndef BALE_LANG_SWARM_CHECKER_H
#define BALE_LANG_SWARM_CHECKER_H

#include "lang/swarm/syntax.h"

#define BALE_WHAT_SHAPES_ARE "a shape is a plane, a box, a sphere, a cylinder or a hull"

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    uint32_t *visible; /* symbols in scope, innermost last */
    uint32_t visible_count;
    bool per_turtle; /* false in params, settings, shapes and bins, which have no turtle to read or draw for */
    bool in_step;
    bool at_hit; /* in a wall's block */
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
