/* What the parts of a swarm's parser share. */
#ifndef BALE_LANG_SWARM_PARSER_H
#define BALE_LANG_SWARM_PARSER_H

#include "lang/expr/lexer.h"
#include "lang/swarm/syntax.h"

/* A site is the number of a draw in the text. Those in statistics carry this mark until the model has been read, and
 * are then numbered after all the others. So adding a statistic changes no turtle's path. */
enum { BALE_SITE_OF_STATISTIC = 1 << 30, BALE_MAX_FORMALS = 32 };

/* A name of the model's that can be called: a function, a procedure or a grid. */
typedef struct {
    char *name;
    const bale_token *formals; /* their parenthesis, or NULL for a grid */
    bool is_open;              /* its body is being read */
} bale_definition;

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    const bale_token *token; /* the next one */
    const bale_model_data *data;
    size_t data_count;
    bale_definition *definitions;
    size_t definition_count;
    const bale_token **wall_blocks; /* by wall: its {, or NULL */
    size_t inlined;                 /* tokens so far */
    bool only_reads;                /* a definition where it stands, so that its calls need not be inlined */
    uint32_t sites[2];              /* taken so far, outside statistics and in them */
    bool in_statistic;
    uint32_t guard; /* as in a node */
    uint32_t moves;
    int open_blocks, open_parentheses, open_operators;
    bool turns_given, has_tables, in_radians;
} bale_parser;

/* Whether a token is that sign, or that word in any case. */
bool bale_token_is(const bale_parser *parser, const bale_token *token, const char *text);
/* Moves past the next token if it is that one. */
bool bale_accept(bale_parser *parser, const char *text);
void bale_skip_newlines(bale_parser *parser);
bale_status bale_expected(const bale_parser *parser, const char *what);
bale_status bale_expect_comma(bale_parser *parser, const char *what);
bale_status bale_expect_equals(bale_parser *parser);
bale_status bale_parse_name(bale_parser *parser, bale_span *at);
/* Raises one of the open_ counts. */
bale_status bale_descend(const bale_parser *parser, int *depth);
/* Expects the partner of a ( or a [, and lowers open_parentheses. */
bale_status bale_close_bracket(bale_parser *parser, const bale_token *open);

bale_status bale_add_node(bale_parser *parser, bale_node node);
static inline uint32_t bale_last_node(const bale_parser *parser) { return parser->syntax->node_count - 1; }

/* The statements that are added between these two are its block. */
bale_status bale_open_statement(bale_parser *parser, bale_statement statement, uint32_t *index);

static inline void bale_close_statement(const bale_parser *parser, uint32_t index)
{
    bale_statement *statement = &parser->syntax->statements[index];
    statement->otherwise = statement->end = parser->syntax->statement_count;
}

typedef struct {
    uint32_t nodes[BALE_MAX_FORMALS];
    size_t count;
} bale_arguments;

/* parse_expression.c. Whatever parses an expression leaves its result as the last node. */
bale_status bale_parse_expression(bale_parser *parser, bale_expression *expression);
/* From the opening bracket on, for that word. */
bale_status bale_parse_argument_list(bale_parser *parser, bale_word word, bale_arguments *arguments);
/* Changes *node to one that is in degrees. */
bale_status bale_take_as_angle(bale_parser *parser, uint32_t *node);

/* parse.c and parse_statistic.c */
bale_status bale_parse_block(bale_parser *parser);
bale_status bale_parse_statistic(bale_parser *parser, bale_statement *statement);

/* parse_data.c: a `table` or a `grid`, and a file's name in quotes. */
bale_status bale_parse_data(bale_parser *parser, bale_statement *statement);
bale_status bale_parse_file(bale_parser *parser, bale_data_kind kind, uint32_t *input);

/* parse_calls.c. The first takes a `def` or a `grid`, and the second gives NULL for a name that is neither. */
bale_status bale_note_definition(bale_parser *parser, const bale_token *keyword);
bale_definition *bale_find_definition(const bale_parser *parser, const bale_token *name);
void bale_offer_definitions(const bale_parser *parser, bale_spelling *spelling);
bale_status bale_parse_definition(bale_parser *parser);
bale_status bale_call_function(bale_parser *parser, bale_definition *definition, bale_span at,
                               const bale_arguments *arguments);
bale_status bale_call_procedure(bale_parser *parser);
bale_status bale_parse_advect(bale_parser *parser, bale_statement *statement);

#endif
