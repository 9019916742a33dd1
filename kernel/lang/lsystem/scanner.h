/* Preprocesses an L-system, and reads its modules, expressions and blocks into the grammar. */
#ifndef BALE_LANG_LSYSTEM_SCANNER_H
#define BALE_LANG_LSYSTEM_SCANNER_H

#include "lang/lsystem/grammar.h"
#include "lang/traced.h"

#include <math.h>

enum { BALE_MAX_MACROS = 1000, BALE_MAX_VARIABLES = BALE_MAX_GLOBALS };

typedef struct {
    bale_traced traced;    /* without comments, with macros expanded, in plain ASCII signs, and ended by a NUL */
    uint32_t first_define; /* the grammar's defines from this one on are this text's */
    uint32_t define_ends[BALE_MAX_MACROS]; /* where in the text an #undef ends each, or UINT32_MAX */
} bale_preprocessed;

/* Numeric #defines go to the grammar. Free the result's text even if this fails. */
bale_status bale_preprocess(bale_grammar *grammar, const bale_source *source, const bale_grammar_options *options,
                            bale_preprocessed *result);

#define BALE_UNASSIGNED UINT32_MAX

typedef struct {
    bale_excerpt name;
    uint32_t node; /* that was last assigned to it on the present path, or BALE_UNASSIGNED */
} bale_variable;

/* Its entries are its sizes, and then the values that it is given. */
typedef struct {
    bale_excerpt name;
    uint32_t first_entry, dimensions, value_count;
} bale_constant_array;

/* A place in the text, up to `end`, and the names that are known there. A variable hides a formal, a formal a global,
 * and all of them a define. */
typedef struct {
    bale_grammar *grammar;
    const bale_source *source;
    const bale_preprocessed *input;
    const char *at, *end;
    bale_variable variables[BALE_MAX_VARIABLES];
    bale_excerpt formals[BALE_MAX_FORMALS];
    bale_excerpt globals[BALE_MAX_GLOBALS]; /* the grammar counts them */
    bale_constant_array *arrays;            /* the owner frees these three */
    bale_expression *array_entries;
    bale_excerpt *function_names; /* that are unknown, and may turn out to be those of a function set */
    uint32_t variable_count, formal_count, array_count, array_entry_count, function_name_count;
    bale_span first_call; /* of func */
    bool has_function_set, has_tubes;
    bale_expression seed; /* from srand */
    uint32_t sites;       /* that draws have taken */
    int nesting;
    bool in_block;      /* where // starts a comment */
    bool in_assignment; /* where = does not compare */
    bool in_condition;
    bool assigns_globals;
    bool in_start;
} bale_scanner;

static inline bale_span bale_scanner_span(const bale_scanner *s, const char *from, const char *to)
{
    return bale_traced_span(&s->input->traced, from, to);
}

#define bale_scanner_fail(s, from, to, ...) \
    bale_source_fail((s)->source, bale_scanner_span((s), (from), (to)), __VA_ARGS__)

#define bale_scanner_refuse(s, excerpt, ...) \
    bale_scanner_fail((s), (excerpt).text, bale_excerpt_end(excerpt), __VA_ARGS__)

static inline bool bale_scanner_is_logo(const bale_scanner *s) { return s->grammar->dialect == BALE_DIALECT_LOGO; }
static inline uint32_t bale_scanner_last_node(const bale_scanner *s) { return s->grammar->node_count - 1; }

/* Whether it stands for the function name that its `symbol` numbers. */
static inline bool bale_awaits_function(const bale_node *node)
{
    return node->word == BALE_WORD_LITERAL && isnan(node->literal);
}

/* The next byte that is not blank, which it moves up to; or NUL at the end. */
char bale_scanner_peek(bale_scanner *s);

/* The name that comes next, which it does not move past. It is empty if none does. */
bale_excerpt bale_scanner_peek_name(bale_scanner *s);

/* Moves past a sign, or a whole word, if it comes next. */
bool bale_scanner_accept(bale_scanner *s, const char *sign);

bale_status bale_scanner_expect(bale_scanner *s, const char *sign);
bale_status bale_scanner_expect_end(bale_scanner *s);

/* The last statement of a block needs no semicolon. A directive's block may have one after it, and a comment. */
bale_status bale_scanner_end_statement(bale_scanner *s);
bale_status bale_scanner_end_block(bale_scanner *s);

/* Goes one level deeper. The caller lowers `nesting` again. */
bale_status bale_scanner_descend(bale_scanner *s);

/* Reserves the sites of a new random draw, which are its places in a module's stream, and returns the first. */
uint32_t bale_scanner_take_sites(bale_scanner *s);

/* Each search gives the count of that kind of name if it fails. */
uint32_t bale_find_variable(const bale_scanner *s, bale_excerpt name);
uint32_t bale_find_formal(const bale_scanner *s, bale_excerpt name);
uint32_t bale_find_global(const bale_scanner *s, bale_excerpt name);
bale_status bale_declare_formal(bale_scanner *s, bale_excerpt name);
bale_status bale_declare_global(bale_scanner *s, bale_excerpt name);

/* Makes the node for what a name stands for here, without adding it. False if it stands for nothing. */
bool bale_resolve_name(const bale_scanner *s, bale_excerpt name, bale_node *node);
bale_status bale_refuse_unknown_name(const bale_scanner *s, bale_excerpt name);

/* Each leaves its result as the last node. */
bale_status bale_scan_expression(bale_scanner *s, bale_expression *expression);
bale_status bale_scan_condition(bale_scanner *s, bale_expression *expression);

/* The first reads a `Define` from its opening brace, and the second an element from just after its name. */
bale_status bale_scan_arrays(bale_scanner *s);
bale_status bale_scan_element(bale_scanner *s, bale_excerpt name);

/* Whether it is that very number, as opposed to something that may be set to another. */
bool bale_is_literal(const bale_grammar *grammar, bale_expression expression, double value);

/* Just past the brace that closes the one at `open`, or NULL. */
const char *bale_block_end(const char *open);

/* From its opening brace. What it assigns is left in the variables. */
bale_status bale_scan_block(bale_scanner *s);

/* Declares the names that the text assigns to, and adds no nodes. */
bale_status bale_scan_for_globals(bale_scanner *s);

/* In a pattern, the arguments declare formals. */
typedef enum { BALE_IN_SUCCESSOR, BALE_IN_PATTERN, BALE_IN_RIGHT_CONTEXT, BALE_IN_LIST } bale_module_place;

/* Up to the end, or to a sign that ends such a place. */
bale_status bale_scan_modules(bale_scanner *s, bale_module_place place, bale_range *modules);

#endif
