/* A swarm model, parsed and checked.
 *
 * The tree lies in flat arrays. An expression is a run of nodes with each after its arguments, so that a loop can
 * evaluate it, however long it is. Statements are in the order written, and a block is the run after its owner. */
#ifndef BALE_LANG_SWARM_SYNTAX_H
#define BALE_LANG_SWARM_SYNTAX_H

#include "lang/expr/words.h"
#include "lang/swarm/wall.h"
#include "table/table.h"

#include <bale/backend.h>
#include <bale/statistics.h>

enum { BALE_MAX_NESTING = 1000, BALE_MAX_NAMES = 10000, BALE_MAX_STATISTICS = 256, BALE_MAX_STORED_NAME = 200 };

/* Widths: how many numbers a value has. */
enum { BALE_NUMBER = 1, BALE_VECTOR = 3 };

typedef struct {
    bale_word word;
    bale_span at;
    char type; /* as in a signature */
    int width;
    bool varies;     /* it is not known once the params are */
    bool reads_pose; /* itself, or through a name */
    /* In an L-system. */
    bool is_rounded, is_random;             /* it follows from a number that was stored in f32; from a draw */
    bool is_compared;                       /* with another number */
    uint32_t arguments[BALE_MAX_ARGUMENTS]; /* nodes */
    double literal;
    uint32_t symbol; /* of a name */
    uint32_t site;   /* numbers a shape, a table, or a draw, which may use the next few too */
    int pi_power;    /* above 0 if the value looks like an angle in radians */
} bale_node;

/* Nodes [first, end). The last is the result. */
typedef struct {
    uint32_t first, end;
    bale_span at;
} bale_expression;

typedef enum {
    /* Outside any block. */
    BALE_DO_SETTING,
    BALE_DO_PARAM,
    BALE_DO_SHAPE,
    BALE_DO_VAR,
    BALE_DO_WALL, /* or an obstacle */
    BALE_DO_STATISTIC,
    BALE_DO_START,
    BALE_DO_STEP,
    /* Inside one. */
    BALE_DO_LET,
    BALE_DO_ASSIGN,
    BALE_DO_IF,
    BALE_DO_REPEAT,
    BALE_DO_FORWARD,
    BALE_DO_MOVE,
    BALE_DO_GOTO,
    BALE_DO_YAW,
    BALE_DO_PITCH,
    BALE_DO_ROLL,
    BALE_DO_ROTATE,
    BALE_DO_FACE,
    BALE_DO_AIM,
    BALE_DO_ADD,
    BALE_DO_STOP,
    /* Only in a wall's. */
    BALE_DO_BOUNCE,
    BALE_DO_REDIRECT,
    BALE_DO_HALT
} bale_statement_kind;

static inline bool bale_statement_moves(bale_statement_kind kind)
{
    return kind >= BALE_DO_FORWARD && kind <= BALE_DO_GOTO;
}
static inline bool bale_statement_turns(bale_statement_kind kind) { return kind >= BALE_DO_YAW && kind <= BALE_DO_AIM; }

typedef struct {
    bale_statement_kind kind;
    bale_span at;          /* the first word, or the name that is declared or assigned */
    const char *signature; /* the types of the arguments, as in words.h; * is any */
    bale_expression arguments[2];
    bool reversed;      /* bk, rt and dt */
    bool initialises;   /* a goto or a face of `start` that a table of starts replaces */
    bool by_heading;    /* in a wall's block: how it steers the move, or whether it does, follows from the heading */
    bale_span tally;    /* that an `add` names */
    uint32_t symbol;    /* declared or assigned; or the number of a wall, a tally, or an `fd`, `bk` or `move` */
    uint32_t otherwise; /* where the else branch starts, or `end` */
    uint32_t end;       /* the next statement that is not inside this one */
} bale_statement;

typedef struct {
    char *name;
    bale_statement_kind kind; /* PARAM, SHAPE, VAR or LET */
    uint32_t node;            /* that gives its first value */
    int width;
    bool assigned; /* after its declaration */
    bool reads_pose;
    bool from_frame; /* while a wall's block is checked: the block has set it from the turtle's frame */
    uint32_t slot;   /* its first number, among those of its kind */
    int pi_power;
} bale_symbol;

/* How many factors of pi a value carries. Counting lets x * 180 / pi pass as degrees. */
int bale_pi_power(const bale_node *node, const bale_node *nodes);
#define BALE_ANGLE_IN_RADIANS "this angle is made with pi or radians(), but angles are in degrees; degrees() converts"

typedef enum {
    BALE_SETTING_TURTLES,
    BALE_SETTING_STEPS,
    BALE_SETTING_EVERY,
    BALE_SETTING_TIMESTEP,
    BALE_SETTING_SEED,
    BALE_SETTING_COUNT
} bale_setting;

extern const char *const bale_setting_names[BALE_SETTING_COUNT];

typedef struct {
    char *name; /* as written */
    char *path;
    bale_points points;
} bale_model_table;

/* The expressions that a kind does not have are empty. */
typedef struct {
    char *name;
    bale_span at;
    bale_statistic_kind kind;
    bool weighted, added_to;
    bale_expression value, low, high, bins, weight, condition;
} bale_statistic_rule;

typedef struct {
    bale_source source;
    bale_node *nodes;
    bale_statement *statements;
    bale_symbol *symbols;
    bale_model_table *tables;
    bale_wall_rule *walls;
    bale_statistic_rule *statistics;
    uint32_t node_count, statement_count, symbol_count, table_count, shape_count, wall_count, statistic_count;
    uint32_t side_count; /* the first var slots have no name: they are the sides of the walls that may be passed */
    uint32_t param_slots, var_slots, let_slots;
    bale_expression settings[BALE_SETTING_COUNT]; /* empty where the model is silent */
    bale_precision precision, store;
    bool compass;
    bool stops, wraps;
    bool may_skip_walls; /* whether a goto or a wrap can put a turtle on the wrong side of a wall */
} bale_syntax;

/* Parses and checks syntax->source. The rest must be zero. */
bale_status bale_syntax_parse(bale_syntax *syntax);
void bale_syntax_free(bale_syntax *syntax);

/* The second half of bale_syntax_parse. */
bale_status bale_check_swarm(bale_syntax *syntax);

/* Whether a value is a whole number from `least` on, give or take rounding. */
bool bale_is_count(double value, int64_t least);

/* How far short of a whole number, as a share of itself, a count of repeats may fall and still be rounded up. Only a
 * quotient gets the wider tolerance that f32 needs, since that would bias a random count. */
#define BALE_COUNT_TOLERANCE 1e-9
#define BALE_QUOTIENT_TOLERANCE(is_f32) ((is_f32) ? 0x1p-22 : BALE_COUNT_TOLERANCE)
#define BALE_MOST_COUNT_SHORTFALL 1e-3

/* The first use of a word, or NULL. */
const bale_node *bale_syntax_find_use(const bale_syntax *syntax, bale_word word);

bool bale_expression_uses(const bale_syntax *syntax, bale_expression expression, bool (*test)(bale_word));

/* The symbol of that kind and name, or NULL. */
const bale_symbol *bale_syntax_find_symbol(const bale_syntax *syntax, bale_statement_kind kind, const char *name);
void bale_syntax_offer_symbols(const bale_syntax *syntax, bale_statement_kind kind, bale_spelling *spelling);

/* The statistic that a span names, or NULL. Statistics have names of their own, which hide no others. */
bale_statistic_rule *bale_syntax_find_statistic(const bale_syntax *syntax, bale_span name);

/* Whether any mean or histogram has a word that passes the test. */
bool bale_statistics_use(const bale_syntax *syntax, bool (*test)(bale_word));

static inline const bale_node *bale_result_of(const bale_syntax *syntax, bale_expression expression)
{
    return &syntax->nodes[expression.end - 1];
}

/* A quotient that does not vary is worked out in f64. */
static inline bool bale_is_varying_quotient(const bale_syntax *syntax, bale_expression expression)
{
    const bale_node *result = bale_result_of(syntax, expression);
    return result->word == BALE_WORD_DIVIDE && result->varies;
}

/* The node that makes a shape, from one that may only name it. */
static inline const bale_node *bale_shape_behind(const bale_syntax *syntax, const bale_node *shape)
{
    while (shape->word == BALE_WORD_NAME)
        shape = &syntax->nodes[syntax->symbols[shape->symbol].node];
    return shape;
}

/* The shape that a query has as its first argument. */
static inline const bale_node *bale_shape_of(const bale_syntax *syntax, const bale_node *query)
{
    return bale_shape_behind(syntax, &syntax->nodes[query->arguments[0]]);
}

static inline const bale_node *bale_shape_of_wall(const bale_syntax *syntax, const bale_wall_rule *wall)
{
    return bale_shape_behind(syntax, bale_result_of(syntax, syntax->statements[wall->statement].arguments[0]));
}

/* A hull's argument is the last of its list of vertices. Each has its point as its first argument. */
static inline const bale_node *bale_vertex_before(const bale_syntax *syntax, const bale_node *vertex)
{
    return vertex->word == BALE_WORD_NEXT_VERTEX ? &syntax->nodes[vertex->arguments[1]] : NULL;
}

#endif
