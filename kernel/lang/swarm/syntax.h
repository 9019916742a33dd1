/* A swarm model, parsed and checked.
 *
 * The tree lies in flat arrays. An expression is a run of nodes with each after its arguments, so that a loop can
 * evaluate it, however long it is. Statements are in the order written, and a block is the run after its owner.
 *
 * Calls are inlined. A procedure's body is the block of its call. A function's body comes before the statement that
 * calls it, as the block of a FUNCTION, which runs only when its CALL node is reached. */
#ifndef BALE_LANG_SWARM_SYNTAX_H
#define BALE_LANG_SWARM_SYNTAX_H

#include "lang/expr/words.h"
#include "lang/swarm/inputs.h"
#include "lang/swarm/wall.h"

#include <bale/backend.h>
#include <bale/statistics.h>

enum {
    BALE_MAX_NESTING = 1000,
    BALE_MAX_NAMES = 10000,
    BALE_MAX_INLINED = 1 << 20, /* tokens */
    BALE_MAX_STATISTICS = 256,
    BALE_MAX_STORED_NAME = 200
};

/* Widths: how many numbers a value has. */
enum { BALE_NUMBER = 1, BALE_VECTOR = 3 };

typedef struct {
    bale_word word;
    bale_span at;
    char type; /* as in a signature */
    int width;
    bool varies;     /* it is not known once the params are */
    bool reads_pose; /* itself, or through a name */
    bool from_frame; /* as in a symbol */
    bool is_bound;   /* of an ENTRY or a CELL: no turtle reads it, so it is checked with the params */
    /* In an L-system. */
    bool is_rounded, is_random;             /* it follows from a number that was stored in f32; from a draw */
    bool is_compared;                       /* with another number */
    uint32_t arguments[BALE_MAX_ARGUMENTS]; /* nodes */
    double literal;
    uint32_t symbol; /* of a name; or a CALL's statement; or the input that a table, a grid or a shape comes from */
    uint32_t site;   /* numbers a shape, or a draw, which may use the next few too; or a CALL's RESULT node */
    /* Of an ENTRY or a CELL: from 1, the node that says whether its value is used, as the c of select(c, t[i], 0). */
    uint32_t guard;
    uint32_t columns[3]; /* of an ENTRY, one for each part */
    uint32_t solid;      /* from 1: of a query that needs its shape prepared beforehand, and of that shape */
    int pi_power;        /* above 0 if the value looks like an angle in radians */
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
    BALE_DO_DATA, /* a table or a grid */
    BALE_DO_VAR,
    BALE_DO_WALL, /* or an obstacle */
    BALE_DO_STATISTIC,
    BALE_DO_START,
    BALE_DO_STEP,
    BALE_DO_DEF, /* never in the tree */
    /* Anywhere. */
    BALE_DO_FUNCTION,
    /* Inside one. */
    BALE_DO_LET,
    BALE_DO_ASSIGN,
    BALE_DO_IF,
    BALE_DO_REPEAT,
    BALE_DO_WHILE,
    BALE_DO_BREAK,
    BALE_DO_RETURN,
    BALE_DO_CALL, /* of a procedure. Its one expression is all the arguments. */
    BALE_DO_FORWARD,
    BALE_DO_MOVE,
    BALE_DO_ADVECT, /* its expression is the move */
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
    bool reversed;        /* bk, rt and dt */
    bool initialises;     /* a goto or a face of `start` that a table of starts replaces */
    bool by_heading;      /* in a wall's block: how it steers the move, or whether it does, follows from the heading */
    bale_span tally;      /* that an `add` names */
    uint32_t symbol;      /* declared or assigned; or the number of a wall, a tally, or an `fd`, `bk` or `move` */
    bool breaks, returns; /* a loop has a `break`; a function has a result, which is its `symbol` */
    bool jumps;           /* it is or holds a `break` or an early `return`, which may skip what follows it */
    /* From 1. Of a loop or a call that may be left early: the let slot that says whether a turtle is still in it. */
    uint32_t flag;
    uint32_t target; /* the statement that a `break` or a `return` leaves; the node of an `advect`'s first velocity */
    uint32_t otherwise; /* where the else branch starts, or `end` */
    uint32_t end;       /* the next statement that is not inside this one */
} bale_statement;

typedef struct {
    char *name;
    bale_statement_kind kind; /* PARAM, SHAPE, DATA, VAR or LET */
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

/* The expressions that a kind does not have are empty. */
typedef struct {
    char *name;
    bale_span at;
    bale_statistic_kind kind;
    bool weighted, added_to;
    bale_expression value, low, high, bins, weight, condition; /* the bins of an indexed mean are its means */
    bale_expression box, cells[3];                             /* of a volume */
    bale_span index;                                           /* the k of mean NAME[k < N] */
    uint32_t index_symbol;
} bale_statistic_rule;

static inline bool bale_is_given_in_text(bale_expression expression) { return expression.end > expression.first; }
static inline bool bale_is_volume(const bale_statistic_rule *rule) { return bale_is_given_in_text(rule->box); }

typedef struct {
    bale_source source;
    bale_node *nodes;
    bale_statement *statements;
    bale_symbol *symbols;
    bale_model_input *inputs;
    bale_wall_rule *walls;
    bale_statistic_rule *statistics;
    uint32_t node_count, statement_count, symbol_count, input_count, shape_count, solid_count, wall_count,
        statistic_count;
    uint32_t free_solid; /* as in a node */
    uint32_t side_count; /* the first var slots have no name: they are the sides of the walls that have one */
    uint32_t param_slots, var_slots, let_slots;
    uint32_t changing_let_slots;                  /* which come first */
    bale_expression settings[BALE_SETTING_COUNT]; /* empty where the model is silent */
    bale_precision precision, store;
    bool compass;
    bool is_every_log;       /* `every` counts the frames in a decade */
    bool has_angles;         /* an `angles` line */
    bool advects, says_stop; /* either can stop turtles */
    bool stops, wraps;
    bool may_skip_walls; /* whether a goto or a wrap can put a turtle on the wrong side of a wall */
    /* Of a kernel, where its own text ends; or 0. Its statements stand outside any block. */
    uint32_t kernel_length;
} bale_syntax;

/* Parses and checks syntax->source. The rest must be zero, but for kernel_length. */
bale_status bale_syntax_parse(bale_syntax *syntax, const bale_model_data *data, size_t data_count);
void bale_syntax_free(bale_syntax *syntax);

/* The two halves of bale_syntax_parse. */
bale_status bale_parse_swarm(bale_syntax *syntax, const bale_model_data *data, size_t data_count);
bale_status bale_check_swarm(bale_syntax *syntax);

/* Whether a value is a whole number from `least` on, give or take rounding. */
bool bale_is_count(double value, int64_t least);

/* How far short of a whole number, as a share of itself, a count of repeats may fall and still be rounded up. Only a
 * quotient gets the wider tolerance that f32 needs, since that would bias a random count. */
#define BALE_COUNT_TOLERANCE 1e-9
#define BALE_QUOTIENT_TOLERANCE(is_f32) ((is_f32) ? 0x1p-22 : BALE_COUNT_TOLERANCE)
#define BALE_MOST_COUNT_SHORTFALL 1e-3

/* Never -0, with a negative timestep. */
static inline double bale_time_at(int64_t step, double timestep) { return (double)step * timestep + 0.0; }

/* The first use of a word, or NULL. */
const bale_node *bale_syntax_find_use(const bale_syntax *syntax, bale_word word);

bool bale_expression_uses(const bale_syntax *syntax, bale_expression expression, bool (*test)(bale_word));

/* The symbol of that kind and name, or NULL. */
const bale_symbol *bale_syntax_find_symbol(const bale_syntax *syntax, bale_statement_kind kind, const char *name);
const bale_symbol *bale_syntax_nth_symbol(const bale_syntax *syntax, bale_statement_kind kind, size_t index);
void bale_syntax_offer_symbols(const bale_syntax *syntax, bale_statement_kind kind, bale_spelling *spelling);

/* The statistic that a span names, or NULL. Statistics have names of their own, which hide no others. */
bale_statistic_rule *bale_syntax_find_statistic(const bale_syntax *syntax, bale_span name);

/* Whether any mean or histogram has a word that passes the test. */
bool bale_statistics_use(const bale_syntax *syntax, bool (*test)(bale_word));

static inline const bale_node *bale_result_of(const bale_syntax *syntax, bale_expression expression)
{
    return &syntax->nodes[expression.end - 1];
}

/* Whether a statement declares a table or a grid that the model's text does not hold. */
static inline bool bale_is_from_file(const bale_syntax *syntax, const bale_statement *statement)
{
    return statement->kind == BALE_DO_DATA &&
           syntax->inputs[bale_result_of(syntax, *statement->arguments)->symbol].name;
}

/* A quotient that does not vary is worked out in f64. */
static inline bool bale_is_varying_quotient(const bale_node *node)
{
    return node->word == BALE_WORD_DIVIDE && node->varies;
}

/* The node that makes a shape, a table or a grid, from one that may only name it. */
static inline const bale_node *bale_shape_behind(const bale_syntax *syntax, const bale_node *shape)
{
    while (shape->word == BALE_WORD_NAME || shape->word == BALE_WORD_ARGUMENT || shape->word == BALE_WORD_COLUMN)
        shape = &syntax->nodes[shape->word == BALE_WORD_NAME ? syntax->symbols[shape->symbol].node : *shape->arguments];
    return shape;
}

/* The shape that a query has as its first argument. */
static inline const bale_node *bale_shape_of(const bale_syntax *syntax, const bale_node *query)
{
    return bale_shape_behind(syntax, &syntax->nodes[query->arguments[0]]);
}

/* The input behind a node's first argument. */
static inline bale_model_input *bale_input_of(const bale_syntax *syntax, const bale_node *query)
{
    return &syntax->inputs[bale_shape_of(syntax, query)->symbol];
}

/* What `rows` or `columns` gives. */
static inline size_t bale_size_of_input(const bale_syntax *syntax, const bale_node *query)
{
    const bale_model_input *input = bale_input_of(syntax, query);
    if (input->kind == BALE_DATA_MESH)
        return input->mesh.triangle_count;
    return query->word == BALE_WORD_ROWS ? input->table.rows : input->table.columns;
}

/* The node after one in its expression, which for a CALL is past the function's own. */
static inline uint32_t bale_next_node(const bale_syntax *syntax, uint32_t node)
{
    return syntax->nodes[node].word == BALE_WORD_CALL ? syntax->nodes[node].site : node + 1;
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
