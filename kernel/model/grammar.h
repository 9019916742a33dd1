/* An L-system, parsed. It has room for all of cpfg's rule, `left < predecessor > right : condition --> successor :
 * weight`; an engine says which of these it can run. Expressions are nodes as in a swarm, so they lower to the same IR.
 */
#ifndef BALE_MODEL_GRAMMAR_H
#define BALE_MODEL_GRAMMAR_H

#include "model/syntax.h"

#include <bale/grammar.h>

/* What the turtle does at a symbol. */
typedef enum {
    BALE_INERT,
    BALE_DRAW, /* and mark a polygon's vertex */
    BALE_DRAW_ONLY,
    BALE_MOVE, /* likewise */
    BALE_MOVE_ONLY,
    BALE_TURN_LEFT,
    BALE_TURN_RIGHT,
    BALE_TURN_UP,
    BALE_TURN_DOWN,
    BALE_ROLL_LEFT,
    BALE_ROLL_RIGHT,
    BALE_TURN_AROUND,
    BALE_PUSH,
    BALE_POP,
    BALE_OPEN_POLYGON,
    BALE_CLOSE_POLYGON,
    BALE_VERTEX,
    BALE_WIDER, /* with an argument, these four set the value */
    BALE_THINNER,
    BALE_NEXT_COLOR,
    BALE_PREVIOUS_COLOR,
    /* Fractint's. Its second heading turns by any angle. */
    BALE_SECOND_DRAW,
    BALE_SECOND_MOVE,
    BALE_SECOND_LEFT,
    BALE_SECOND_RIGHT,
    BALE_REVERSE,
    BALE_SCALE,
    BALE_PALETTE_SET,
    BALE_PALETTE_UP,
    BALE_PALETTE_DOWN,
    /* cpfg's that bale does not draw, and those that it cannot follow. */
    BALE_DECORATION,
    BALE_UNSUPPORTED
} bale_meaning;

typedef struct {
    char name[8];
    bale_meaning meaning;
} bale_letter;

/* Items [first, end) of one of the grammar's arrays. */
typedef struct {
    uint32_t first, end;
} bale_range;

typedef struct {
    uint32_t letter;
    bale_span at;
    bale_range arguments; /* in a pattern, each is a name */
} bale_module;

typedef enum { BALE_PRODUCTION, BALE_DECOMPOSITION, BALE_HOMOMORPHISM, BALE_RULE_KINDS } bale_rule_kind;

typedef struct {
    bale_rule_kind kind;
    bale_span at;
    bale_range left, predecessor, right, successor;
    bale_expression condition, weight; /* empty if there is none */
} bale_rule;

/* A #define of a number, which stays a name so that it can be set after compiling. */
typedef struct {
    char *name;
    double value;
} bale_define;

/* The `site` of a node that is a name. Its `symbol` numbers the define, or the argument among those of the pattern. */
enum { BALE_NAME_OF_DEFINE, BALE_NAME_OF_ARGUMENT };

typedef enum {
    BALE_KEY_DEPTH,
    BALE_KEY_DECOMPOSITION_DEPTH,
    BALE_KEY_HOMOMORPHISM_DEPTH,
    BALE_KEY_ANGLE,
    BALE_KEY_ANGLE_FACTOR,
    BALE_KEY_WIDTH,
    BALE_KEY_WIDTH_STEP,
    BALE_KEY_COLOR,
    BALE_KEY_COLOR_STEP,
    BALE_KEY_ELASTICITY,
    BALE_KEY_SEED,
    BALE_KEY_COUNT
} bale_key;

typedef struct {
    bale_expression value; /* empty where nothing sets it */
    const bale_source *source;
} bale_keyed_value;

struct bale_grammar {
    bale_source source, view; /* the view has no name if there is none */
    bale_dialect dialect;
    char *entry;
    bale_letter *letters;
    bale_module *modules;
    bale_expression *arguments;
    bale_node *nodes;
    bale_rule *rules;
    bale_define *defines;
    uint32_t letter_count, module_count, argument_count, node_count, rule_count, define_count;
    bale_range axiom, ignored, considered;
    bale_keyed_value keys[BALE_KEY_COUNT];
};

/* A grammar with its numbers worked out. The reference and the engine both start from this. */
typedef struct {
    const bale_grammar *grammar;
    double *values;          /* by argument */
    double *defines;         /* by define */
    const bale_rule **rules; /* by kind and letter, or NULL */
    int64_t
        depths[BALE_RULE_KINDS]; /* of the derivation, of the decomposition after each step, and of the homomorphism */
    double angle, angle_divisor; /* a turn is their quotient, which is kept apart so that 7 sevenths make a circle */
    double width, width_step, color, color_step;
} bale_system;

/* Every pass of rules over the string is a level. They count down to 1, and 0 is what the turtle reads. */
static inline int64_t bale_level_at(const bale_system *system, int64_t depth)
{
    return depth * (1 + system->depths[BALE_DECOMPOSITION]) + system->depths[BALE_HOMOMORPHISM];
}

static inline bale_rule_kind bale_kind_at(const bale_system *system, int64_t level)
{
    level -= system->depths[BALE_HOMOMORPHISM];
    if (level <= 0)
        return BALE_HOMOMORPHISM;
    return level % (1 + system->depths[BALE_DECOMPOSITION]) ? BALE_DECOMPOSITION : BALE_PRODUCTION;
}

static inline uint32_t bale_count_of(bale_range range) { return range.end - range.first; }

static inline const bale_rule *bale_rule_for(const bale_system *system, const bale_module *module, bale_rule_kind kind)
{
    const bale_rule *const *rules = system->rules + (size_t)kind * system->grammar->letter_count;
    return bale_count_of(module->arguments) ? NULL : rules[module->letter];
}

/* The rule that next rewrites a module, or NULL. It lowers *level to that of the rule. */
const bale_rule *bale_next_rule(const bale_system *system, const bale_module *module, int64_t *level);

/* For the readers. */
bale_status bale_read_cpfg(bale_grammar *grammar);
bale_status bale_read_fractint(bale_grammar *grammar, const bale_grammar_options *options);

bale_status bale_grammar_add_module(bale_grammar *grammar, const char *name, bale_meaning meaning, bale_span at);
bale_status bale_grammar_add_node(bale_grammar *grammar, bale_node node);
bale_status bale_grammar_add_rule(bale_grammar *grammar, bale_rule rule);

/* To the last module. */
bale_status bale_grammar_add_argument(bale_grammar *grammar, bale_expression argument);

#endif
