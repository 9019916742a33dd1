/* A swarm model, parsed and checked.
 *
 * The tree lies in flat arrays. An expression is a run of nodes with each after its arguments, so that a loop can
 * evaluate it, however long it is. Statements are in the order written, and a block is the run after its owner. */
#ifndef BALE_MODEL_SYNTAX_H
#define BALE_MODEL_SYNTAX_H

#include "base/table.h"
#include "model/words.h"

#include <bale/backend.h>

enum { BALE_MAX_NESTING = 1000, BALE_MAX_NAMES = 10000 };

/* Widths: how many numbers a value has. */
enum { BALE_NUMBER = 1, BALE_VECTOR = 3 };

typedef struct {
    bale_word word;
    bale_span at;
    char type; /* as in a signature */
    int width;
    bool varies;                            /* it is not known once the params are */
    uint32_t arguments[BALE_MAX_ARGUMENTS]; /* nodes */
    double literal;
    uint32_t symbol; /* of a name */
    uint32_t site;   /* numbers a shape, a table, or a draw, which may use BALE_SITES_PER_DRAW from here */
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
    BALE_DO_START,
    BALE_DO_STEP,
    /* Inside one. */
    BALE_DO_LET,
    BALE_DO_ASSIGN,
    BALE_DO_IF,
    BALE_DO_REPEAT,
    BALE_DO_FORWARD,
    BALE_DO_YAW,
    BALE_DO_PITCH,
    BALE_DO_ROLL,
    BALE_DO_ROTATE,
    BALE_DO_MOVE,
    BALE_DO_GOTO,
    BALE_DO_FACE,
    BALE_DO_AIM,
    BALE_DO_STOP
} bale_statement_kind;

typedef struct {
    bale_statement_kind kind;
    bale_span at;          /* the first word, or the name that is declared or assigned */
    const char *signature; /* the types of the arguments, as in words.h; * is any */
    bale_expression arguments[2];
    bool reversed;      /* bk, rt and dt */
    uint32_t symbol;    /* declared or assigned */
    uint32_t otherwise; /* where the else branch starts, or `end` */
    uint32_t end;       /* the next statement that is not inside this one */
} bale_statement;

typedef struct {
    char *name;
    bale_statement_kind kind; /* PARAM, SHAPE, VAR or LET */
    uint32_t node;            /* that gives its first value */
    int width;
    bool assigned; /* after its declaration */
    uint32_t slot; /* its first number, among those of its kind */
    int pi_power;
} bale_symbol;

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

typedef struct {
    bale_source source;
    bale_node *nodes;
    bale_statement *statements;
    bale_symbol *symbols;
    bale_model_table *tables;
    uint32_t node_count, statement_count, symbol_count, table_count, shape_count;
    uint32_t param_slots, var_slots, let_slots;
    bale_expression settings[BALE_SETTING_COUNT]; /* empty where the model is silent */
    bale_precision precision;
    bool compass;
    bool stops;
} bale_syntax;

/* Parses and checks syntax->source. The rest must be zero. */
bale_status bale_syntax_parse(bale_syntax *syntax);
void bale_syntax_free(bale_syntax *syntax);

/* The first use of a word, or NULL. */
const bale_node *bale_syntax_find_use(const bale_syntax *syntax, bale_word word);

/* The symbol of that kind and name, or NULL. */
const bale_symbol *bale_syntax_find_symbol(const bale_syntax *syntax, bale_statement_kind kind, const char *name);
void bale_syntax_offer_symbols(const bale_syntax *syntax, bale_statement_kind kind, bale_spelling *spelling);

/* The node that makes the shape which a query has as its first argument. */
static inline const bale_node *bale_shape_of(const bale_syntax *syntax, const bale_node *query)
{
    const bale_node *shape = &syntax->nodes[query->arguments[0]];
    while (shape->word == BALE_WORD_NAME)
        shape = &syntax->nodes[syntax->symbols[shape->symbol].node];
    return shape;
}

/* A hull's argument is the last of its list of vertices. Each has its point as its first argument. */
static inline const bale_node *bale_vertex_before(const bale_syntax *syntax, const bale_node *vertex)
{
    return vertex->word == BALE_WORD_NEXT_VERTEX ? &syntax->nodes[vertex->arguments[1]] : NULL;
}

#endif
