#include "lang/swarm/parser.h"

#include "base/memory.h"

#include <string.h>

bale_status bale_add_node(bale_parser *parser, bale_node node)
{
    BALE_APPEND(parser->syntax->nodes, parser->syntax->node_count, node);
    return BALE_OK;
}

bool bale_token_is(const bale_parser *parser, const bale_token *token, const char *text)
{
    if (token->kind == BALE_TOKEN_NAME)
        return bale_spells(parser->source, token->at, text);
    return token->kind == BALE_TOKEN_SIGN && strcmp(token->sign, text) == 0;
}

bool bale_accept(bale_parser *parser, const char *text)
{
    const bool found = bale_token_is(parser, parser->token, text);
    parser->token += found;
    return found;
}

void bale_skip_newlines(bale_parser *parser)
{
    while (parser->token->kind == BALE_TOKEN_NEWLINE)
        parser->token++;
}

bale_status bale_expected(const bale_parser *parser, const char *what)
{
    const bale_token *token = parser->token;
    if (token->kind == BALE_TOKEN_NEWLINE)
        return bale_source_fail(parser->source, token->at, "expected %s, but the line ends", what);
    if (token->kind == BALE_TOKEN_END) {
        /* Point just past the last thing written: there is always one, as an empty model fails sooner. */
        while (token->kind == BALE_TOKEN_END || token->kind == BALE_TOKEN_NEWLINE)
            token--;
        const bale_span after = {token->at.offset + token->at.length, 0};
        return bale_source_fail(parser->source, after, "expected %s, but the model ends", what);
    }
    const char *hint = "";
    if (bale_token_is(parser, token, ",") && token[1].kind == BALE_TOKEN_NUMBER &&
        token[1].at.offset == token->at.offset + 1)
        hint = "; numbers take a decimal point, and a vector is vec(x, y, z)";
    else if (token->at.offset > 0 && bale_token_is(parser, token, "*") &&
             parser->source->text[token->at.offset - 1] == '*')
        hint = "; a power is a ^ b";
    else if (bale_token_is(parser, token, "/") && bale_token_is(parser, token + 1, "/"))
        hint = "; a comment starts with #";
    else if (bale_token_is(parser, token, "["))
        hint = "; blocks take { }, a vector is vec(x, y, z), and a list is declared with 'table'";
    return bale_source_fail(parser->source, token->at, "expected %s, but found '%.*s'%s", what,
                            BALE_SPAN_TEXT(parser->source, token->at), hint);
}

bale_status bale_expect_comma(bale_parser *parser, const char *what)
{
    if (!bale_accept(parser, ","))
        return bale_expected(parser, what);
    bale_skip_newlines(parser);
    return BALE_OK;
}

bale_status bale_descend(const bale_parser *parser, int *depth)
{
    if (++*depth > BALE_MAX_NESTING)
        return bale_source_fail(parser->source, parser->token[-1].at, "this is nested more than %d deep",
                                BALE_MAX_NESTING);
    return BALE_OK;
}

bale_status bale_parse_name(bale_parser *parser, bale_span *at)
{
    const bale_token *name = parser->token;
    if (name->kind != BALE_TOKEN_NAME || bale_token_is(parser, name, "and") || bale_token_is(parser, name, "or") ||
        bale_token_is(parser, name, "not"))
        return bale_expected(parser, "a name");
    *at = parser->token++->at;
    return BALE_OK;
}

bale_status bale_expect_equals(bale_parser *parser)
{
    if (!bale_accept(parser, "="))
        return bale_expected(parser, "'=' and a value");
    bale_skip_newlines(parser);
    return BALE_OK;
}

bale_status bale_close_bracket(bale_parser *parser, const bale_token *open)
{
    const char *close = *open->sign == '(' ? ")" : "]";
    parser->open_parentheses--;
    if (bale_accept(parser, close))
        return BALE_OK;
    /* Lines run together inside brackets, so a missing one is noticed far from its place. */
    const bale_token *token = parser->token;
    for (int depth = 1; depth > 0; token++) {
        if (token->kind == BALE_TOKEN_END)
            return bale_source_fail(parser->source, open->at, "this '%s' is never closed", open->sign);
        depth += bale_token_is(parser, token, open->sign) - bale_token_is(parser, token, close);
    }
    return bale_expected(parser, *close == ')' ? "')'" : "']'");
}

bale_status bale_open_statement(bale_parser *parser, bale_statement statement, uint32_t *index)
{
    *index = parser->syntax->statement_count;
    BALE_APPEND(parser->syntax->statements, parser->syntax->statement_count, statement);
    bale_close_statement(parser, *index);
    return BALE_OK;
}
