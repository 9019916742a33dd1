#include "lang/swarm/parser.h"

#include "base/memory.h"

#include <string.h>

bale_status bale_parser_add(bale_parser *parser, bale_node node)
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

bool bale_parser_accept(bale_parser *parser, const char *text)
{
    const bool found = bale_token_is(parser, parser->token, text);
    parser->token += found;
    return found;
}

void bale_parser_skip_newlines(bale_parser *parser)
{
    while (parser->token->kind == BALE_TOKEN_NEWLINE)
        parser->token++;
}

bale_status bale_parser_comma(bale_parser *parser, const char *what)
{
    if (!bale_parser_accept(parser, ","))
        return bale_parser_expected(parser, what);
    bale_parser_skip_newlines(parser);
    return BALE_OK;
}

bale_status bale_parser_expected(const bale_parser *parser, const char *what)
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
    return bale_source_fail(parser->source, token->at, "expected %s, but found '%.*s'%s", what,
                            BALE_SPAN_TEXT(parser->source, token->at), hint);
}

bale_status bale_parser_descend(const bale_parser *parser, int *depth)
{
    if (++*depth > BALE_MAX_NESTING)
        return bale_source_fail(parser->source, parser->token[-1].at, "this is nested more than %d deep",
                                BALE_MAX_NESTING);
    return BALE_OK;
}
