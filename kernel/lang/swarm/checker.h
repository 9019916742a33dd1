/* What the parts of a swarm's checker share. */
#ifndef BALE_LANG_SWARM_CHECKER_H
#define BALE_LANG_SWARM_CHECKER_H

#include "lang/swarm/syntax.h"

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    uint32_t *visible; /* symbols in scope, innermost last */
    uint32_t visible_count;
    uint32_t first_visible_let;  /* a def does not see its caller's */
    bale_statement *call, *loop; /* the innermost, or NULL. The loop is within the call. */
    int depth;                   /* of the blocks within the call */
    bool per_turtle; /* false in params, settings, shapes and bins, which have no turtle to read or draw for */
    bool in_step, in_function;
    bool at_hit;           /* in a wall's block */
    bool may_mean_radians; /* the model uses pi, and has no `angles` line */
} bale_checker;

/* check_expression.c. The first gives the innermost symbol of that name, or NULL. */
bale_symbol *bale_look_up(const bale_checker *checker, bale_span name);
bale_status bale_check_expression(bale_checker *checker, bale_expression expression);
/* Warns if a value that is taken as degrees looks like radians. */
bale_status bale_check_degrees(bale_checker *checker, const bale_node *value, bale_span at);
bale_status bale_unknown_name(const bale_checker *checker, bale_span name);
bale_status bale_not_a_shape(const bale_checker *checker, bale_span at, char type);

/* check_data.c: completes a node that reads a table, a grid or a shape, once its arguments' types are right. */
bale_status bale_check_data(bale_checker *checker, bale_node *node);

/* check.c: the body of an inlined function or procedure. */
bale_status bale_check_call(bale_checker *checker, uint32_t index);

/* wall_blocks.c: once the block has been checked. */
void bale_describe_block(const bale_syntax *syntax, bale_wall_rule *wall);

#endif
