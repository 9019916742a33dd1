/* Tokens to a tree. Names stay unresolved until the checker has seen every declaration. */
#ifndef BALE_LANG_SWARM_PARSER_H
#define BALE_LANG_SWARM_PARSER_H

#include "lang/expr/lexer.h"
#include "lang/swarm/syntax.h"

/* Marks a statistic's site until the model has been read. Those then follow all others, and so change no path. */
enum { BALE_SITE_OF_STATISTIC = 1 << 30 };

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    const bale_token *token; /* the next one */
    uint32_t sites[2];       /* that the paths' draws have taken, and the statistics' */
    bool in_statistic;
    uint32_t moves;
    int open_blocks, open_parentheses, open_operators;
    bool turns_given;
} bale_parser;

bale_status bale_parse_swarm(bale_parser *parser);
bale_status bale_parse_expression(bale_parser *parser, bale_expression *expression);

bale_status bale_parser_add(bale_parser *parser, bale_node node);

/* Whether a token is that sign, or that word in any case. */
bool bale_token_is(const bale_parser *parser, const bale_token *token, const char *text);

/* Moves past the next token if it is that one. */
bool bale_parser_accept(bale_parser *parser, const char *text);
void bale_parser_skip_newlines(bale_parser *parser);

/* Moves past a comma, or fails with what was expected. */
bale_status bale_parser_comma(bale_parser *parser, const char *what);

/* Fails with "expected WHAT, but found ..." at the next token. */
bale_status bale_parser_expected(const bale_parser *parser, const char *what);

/* Raises one of the open_ counts, and fails past BALE_MAX_NESTING. */
bale_status bale_parser_descend(const bale_parser *parser, int *depth);

#endif
