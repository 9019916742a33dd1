/* Expressions, by precedence. Each function leaves its result as the last node. */
#include "lang/swarm/parser.h"

#include "base/memory.h"
#include "base/paths.h"
#include "lang/expr/hints.h"

#include <stdlib.h>
#include <string.h>

/* The argument of hull(...), which is a list of any length or a file. It becomes a chain of nodes. */

static bale_status read_table(bale_parser *parser, bale_span quoted)
{
    bale_syntax *syntax = parser->syntax;
    BALE_APPEND(syntax->tables, syntax->table_count, (bale_model_table){0});
    bale_model_table *table = &syntax->tables[syntax->table_count - 1];
    table->name = strndup(parser->source->text + quoted.offset + 1, quoted.length - 2);
    if (!table->name)
        return bale_out_of_memory();
    const char *model = parser->source->name;
    const int folder_length = *table->name == '/' ? 0 : (int)(bale_name_of(model) - model);
    table->path = bale_format("%.*s%s", folder_length, model, table->name);
    const bale_status status = table->path ? bale_read_points(table->path, &table->points) : bale_out_of_memory();
    return status == BALE_EFILE ? bale_source_fail(parser->source, quoted, "%s", bale_message()) : status;
}

static bale_status parse_vertices(bale_parser *parser)
{
    const bale_token *first = parser->token;
    if (first->kind == BALE_TOKEN_TEXT) {
        parser->token++;
        BALE_TRY(read_table(parser, first->at));
        return bale_parser_add(
            parser,
            (bale_node){.word = BALE_WORD_VERTEX_FILE, .at = first->at, .site = parser->syntax->table_count - 1});
    }
    if (bale_token_is(parser, first, ")"))
        return bale_source_fail(parser->source, first->at,
                                "a hull needs at least one vertex, or a file's name in quotes");
    uint32_t list = 0;
    for (bale_word word = BALE_WORD_FIRST_VERTEX; word == BALE_WORD_FIRST_VERTEX || bale_parser_accept(parser, ",");
         word = BALE_WORD_NEXT_VERTEX) {
        bale_expression vertex;
        BALE_TRY(bale_parse_expression(parser, &vertex));
        BALE_TRY(
            bale_parser_add(parser, (bale_node){.word = word, .at = vertex.at, .arguments = {vertex.end - 1, list}}));
        list = vertex.end;
    }
    return BALE_OK;
}

typedef enum { OR = 1, AND, NOT, EQUALITY, ORDER, SUM, PRODUCT, SIGN, POWER } precedence;

typedef struct {
    bale_word word;
    precedence binds;
} infix;

static const infix infixes[] = {
    {BALE_WORD_OR, OR},
    {BALE_WORD_AND, AND},
    {BALE_WORD_EQUAL, EQUALITY},
    {BALE_WORD_NOT_EQUAL, EQUALITY},
    {BALE_WORD_LESS, ORDER},
    {BALE_WORD_LESS_EQUAL, ORDER},
    {BALE_WORD_GREATER, ORDER},
    {BALE_WORD_GREATER_EQUAL, ORDER},
    {BALE_WORD_ADD, SUM},
    {BALE_WORD_SUBTRACT, SUM},
    {BALE_WORD_MULTIPLY, PRODUCT},
    {BALE_WORD_DIVIDE, PRODUCT},
    {BALE_WORD_POWER, POWER},
};

static bale_status parse_binding(bale_parser *parser, precedence least);

static uint32_t last_node(const bale_parser *parser) { return parser->syntax->node_count - 1; }

static bale_status close_parenthesis(bale_parser *parser, const bale_token *open)
{
    parser->open_parentheses--;
    if (bale_parser_accept(parser, ")"))
        return BALE_OK;
    /* Lines run together inside parentheses, so a missing one is noticed far from its place. */
    const bale_token *token = parser->token;
    for (int depth = 1; depth > 0; token++) {
        if (token->kind == BALE_TOKEN_END)
            return bale_source_fail(parser->source, open->at, "this '(' is never closed");
        depth += bale_token_is(parser, token, "(") - bale_token_is(parser, token, ")");
    }
    return bale_parser_expected(parser, "')'");
}

static bale_status unknown_function(const bale_parser *parser, bale_span at)
{
    bale_spelling spelling = bale_spelling_of(parser->source->text + at.offset, at.length);
    bale_offer_words(&spelling, true);
    return bale_source_fail(parser->source, at, "unknown function '%.*s'%s", BALE_SPAN_TEXT(parser->source, at),
                            bale_word_hint(parser->source, at, BALE_AS_FUNCTION, &spelling).text);
}

static bale_status parse_call(bale_parser *parser)
{
    bale_node call = {.at = parser->token->at, .word = bale_find_word(parser->source, parser->token->at, true)};
    if (call.word == BALE_WORD_COUNT)
        return unknown_function(parser, call.at);
    if (bale_words[call.word].kind == BALE_RANDOM) {
        uint32_t *sites = &parser->sites[parser->in_statistic];
        call.site = *sites + (parser->in_statistic ? BALE_SITE_OF_STATISTIC : 0);
        *sites += call.word == BALE_WORD_RANDOM_POINT ? BALE_SITES_PER_POINT : BALE_SITES_PER_DRAW;
    }
    if (bale_words[call.word].kind == BALE_SHAPE)
        call.site = parser->syntax->shape_count++;
    const bale_token *open = parser->token + 1;
    parser->token += 2;
    BALE_TRY(bale_parser_descend(parser, &parser->open_parentheses));
    size_t count = 0;
    const bool hull = call.word == BALE_WORD_HULL;
    for (bool more = hull || !bale_token_is(parser, parser->token, ")"); more; more = bale_parser_accept(parser, ",")) {
        BALE_TRY(hull ? parse_vertices(parser) : parse_binding(parser, OR));
        if (count < BALE_MAX_ARGUMENTS)
            call.arguments[count] = last_node(parser);
        count++;
    }
    BALE_TRY(close_parenthesis(parser, open));
    const size_t arity = bale_word_arity(call.word);
    if (count != arity)
        return bale_source_fail(parser->source, call.at, "%s takes %zu argument%s, not %zu",
                                bale_words[call.word].spelling, arity, arity == 1 ? "" : "s", count);
    return bale_parser_add(parser, call);
}

static bale_status parse_primary(bale_parser *parser)
{
    const bale_token *token = parser->token;
    if (bale_parser_accept(parser, "(")) {
        BALE_TRY(bale_parser_descend(parser, &parser->open_parentheses));
        BALE_TRY(parse_binding(parser, OR));
        return close_parenthesis(parser, token);
    }
    if (token->kind == BALE_TOKEN_NAME && bale_token_is(parser, token + 1, "("))
        return parse_call(parser);
    if (token->kind != BALE_TOKEN_NAME && token->kind != BALE_TOKEN_NUMBER)
        return bale_parser_expected(parser, "a value");
    parser->token++;
    const bale_word word = token->kind == BALE_TOKEN_NAME ? BALE_WORD_NAME : BALE_WORD_LITERAL;
    return bale_parser_add(parser, (bale_node){.word = word, .at = token->at, .literal = token->number});
}

static bale_status parse_part(bale_parser *parser)
{
    const bale_span at = parser->token->at;
    for (bale_word part = BALE_WORD_PART_X; part <= BALE_WORD_PART_Z; part++)
        if (bale_parser_accept(parser, bale_words[part].spelling))
            return bale_parser_add(parser, (bale_node){.word = part, .at = at, .arguments = {last_node(parser)}});
    return bale_parser_expected(parser, "x, y or z");
}

/* The operand of a prefix or of ^, which can nest without parentheses. */
static bale_status parse_nested_operand(bale_parser *parser, precedence least)
{
    BALE_TRY(bale_parser_descend(parser, &parser->open_operators));
    bale_parser_skip_newlines(parser);
    BALE_TRY(parse_binding(parser, least));
    parser->open_operators--;
    return BALE_OK;
}

static bale_status parse_operand(bale_parser *parser)
{
    const bale_span at = parser->token->at;
    if (bale_parser_accept(parser, "+"))
        return parse_nested_operand(parser, SIGN);
    const bool negate = bale_parser_accept(parser, "-");
    if (negate || bale_parser_accept(parser, "not")) {
        BALE_TRY(parse_nested_operand(parser, negate ? SIGN : NOT));
        const bale_word word = negate ? BALE_WORD_NEGATE : BALE_WORD_NOT;
        return bale_parser_add(parser, (bale_node){.word = word, .at = at, .arguments = {last_node(parser)}});
    }
    BALE_TRY(parse_primary(parser));
    while (bale_parser_accept(parser, "."))
        BALE_TRY(parse_part(parser));
    return BALE_OK;
}

static const infix *next_infix(const bale_parser *parser, precedence least)
{
    for (size_t i = 0; i < BALE_COUNT_OF(infixes); i++)
        if (infixes[i].binds >= least && bale_token_is(parser, parser->token, bale_words[infixes[i].word].spelling))
            return &infixes[i];
    return NULL;
}

/* An expression whose operators all bind at least so tightly. */
static bale_status parse_binding(bale_parser *parser, precedence least)
{
    BALE_TRY(parse_operand(parser));
    bool after_order = false;
    for (const infix *next = next_infix(parser, least); next; next = next_infix(parser, least)) {
        bale_node node = {.word = next->word, .at = parser->token->at, .arguments = {last_node(parser)}};
        if (after_order && next->binds == ORDER)
            BALE_TRY(bale_source_warn(parser->source, node.at,
                                      "this compares the 0 or 1 of the first comparison; write a < b and b < c"));
        after_order = next->binds == ORDER;
        if (next->word == BALE_WORD_DIVIDE && bale_token_is(parser, parser->token + 1, "/"))
            return bale_parser_expected(parser, "the end of the statement");
        parser->token++;
        bale_parser_skip_newlines(parser);
        BALE_TRY(next->binds == POWER ? parse_nested_operand(parser, POWER) : parse_binding(parser, next->binds + 1));
        node.arguments[1] = last_node(parser);
        BALE_TRY(bale_parser_add(parser, node));
    }
    return BALE_OK;
}

bale_status bale_parse_expression(bale_parser *parser, bale_expression *expression)
{
    expression->first = parser->syntax->node_count;
    expression->at = parser->token->at;
    BALE_TRY(parse_binding(parser, OR));
    expression->end = parser->syntax->node_count;
    const bale_span last = parser->token[-1].at;
    expression->at.length = last.offset + last.length - expression->at.offset;
    return BALE_OK;
}
