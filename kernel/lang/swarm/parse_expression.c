/* Parses expressions, by precedence. */
#include "lang/swarm/parser.h"

#include "base/memory.h"

#include <string.h>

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

/* Angles stay in degrees within bale, and a model that has them in radians converts them where they enter and leave. */
bale_status bale_take_as_angle(bale_parser *parser, uint32_t *node)
{
    const bale_node given = parser->syntax->nodes[*node];
    if (!parser->in_radians)
        return BALE_OK;
    if (given.word == BALE_WORD_RADIANS && *node == bale_last_node(parser))
        parser->syntax->node_count--;
    else
        BALE_TRY(bale_add_node(parser, (bale_node){.word = BALE_WORD_DEGREES, .at = given.at, .arguments = {*node}}));
    *node = bale_last_node(parser);
    return BALE_OK;
}

/* What follows is used only if a node is true, or else only if it is false, so it may read past a table otherwise. */
static bale_status guard_by(bale_parser *parser, uint32_t outer, uint32_t node, bool if_true)
{
    if (!parser->has_tables)
        return BALE_OK;
    const bale_span at = parser->syntax->nodes[node].at;
    if (!if_true) {
        BALE_TRY(bale_add_node(parser, (bale_node){.word = BALE_WORD_NOT, .at = at, .arguments = {node}}));
        node = bale_last_node(parser);
    }
    if (outer) {
        BALE_TRY(bale_add_node(parser, (bale_node){.word = BALE_WORD_AND, .at = at, .arguments = {outer - 1, node}}));
        node = bale_last_node(parser);
    }
    parser->guard = node + 1;
    return BALE_OK;
}

/* The argument of hull(...), which is a list of any length or a file. It becomes a chain of nodes. */
static bale_status parse_vertices(bale_parser *parser)
{
    const bale_token *first = parser->token;
    if (first->kind == BALE_TOKEN_TEXT) {
        bale_node file = {.word = BALE_WORD_VERTEX_FILE, .at = first->at};
        BALE_TRY(bale_parse_file(parser, BALE_DATA_POINTS, &file.symbol));
        return bale_add_node(parser, file);
    }
    if (bale_token_is(parser, first, ")"))
        return bale_source_fail(parser->source, first->at,
                                "a hull needs at least one vertex, or a file's name in quotes");
    uint32_t list = 0;
    for (bale_word word = BALE_WORD_FIRST_VERTEX; word == BALE_WORD_FIRST_VERTEX || bale_accept(parser, ",");
         word = BALE_WORD_NEXT_VERTEX) {
        bale_expression vertex;
        BALE_TRY(bale_parse_expression(parser, &vertex));
        BALE_TRY(
            bale_add_node(parser, (bale_node){.word = word, .at = vertex.at, .arguments = {vertex.end - 1, list}}));
        list = vertex.end;
    }
    return BALE_OK;
}

static bale_status unknown_function(const bale_parser *parser, bale_span at)
{
    bale_spelling spelling = bale_spelling_of(parser->source->text + at.offset, at.length);
    bale_offer_words(&spelling, true);
    bale_offer_definitions(parser, &spelling);
    return bale_source_fail(parser->source, at, "unknown function '%.*s'%s", BALE_SPAN_TEXT(parser->source, at),
                            bale_word_hint(parser->source, at, BALE_AS_FUNCTION, &spelling).text);
}

bale_status bale_parse_argument_list(bale_parser *parser, bale_word word, bale_arguments *arguments)
{
    const bale_token *open = parser->token++;
    const uint32_t outer = parser->guard;
    const char *close = *open->sign == '(' ? ")" : "]";
    const bool hull = word == BALE_WORD_HULL;
    BALE_TRY(bale_descend(parser, &parser->open_parentheses));
    arguments->count = 0;
    for (bool more = hull || !bale_token_is(parser, parser->token, close); more; more = bale_accept(parser, ",")) {
        if (arguments->count == BALE_MAX_FORMALS)
            return bale_source_fail(parser->source, open->at, "a call may have at most %d arguments", BALE_MAX_FORMALS);
        if (word == BALE_WORD_SELECT && arguments->count > 0)
            BALE_TRY(guard_by(parser, outer, *arguments->nodes, arguments->count == 1));
        BALE_TRY(hull ? parse_vertices(parser) : parse_binding(parser, OR));
        uint32_t *node = &arguments->nodes[arguments->count];
        *node = bale_last_node(parser);
        const bool is_angle =
            arguments->count < bale_word_arity(word) && bale_words[word].signatures[arguments->count] == 'd';
        BALE_TRY(is_angle && word != BALE_WORD_RADIANS ? bale_take_as_angle(parser, node) : BALE_OK);
        arguments->count++;
    }
    parser->guard = outer;
    return bale_close_bracket(parser, open);
}

/* spheres("file") and the like. */
static bale_status parse_shape_file(bale_parser *parser, bale_node call)
{
    const bale_token *open = parser->token++;
    const bale_data_kind set = call.word == BALE_WORD_SPHERES ? BALE_DATA_SPHERES : BALE_DATA_CYLINDERS;
    BALE_TRY(bale_descend(parser, &parser->open_parentheses));
    BALE_TRY(bale_parse_file(parser, call.word == BALE_WORD_MESH ? BALE_DATA_MESH : set, &call.symbol));
    BALE_TRY(bale_close_bracket(parser, open));
    return bale_add_node(parser, call);
}

static bale_status parse_built_in(bale_parser *parser)
{
    bale_node call = {.at = parser->token->at, .word = bale_find_word(parser->source, parser->token->at, true)};
    if (call.word == BALE_WORD_COUNT)
        return unknown_function(parser, call.at);
    if (bale_words[call.word].kind == BALE_RANDOM) {
        uint32_t *sites = &parser->sites[parser->in_statistic];
        call.site = *sites + (parser->in_statistic ? BALE_SITE_OF_STATISTIC : 0);
        *sites += call.word == BALE_WORD_RANDOM_POINT ? BALE_SITES_PER_POINT : BALE_SITES_PER_DRAW;
    }
    parser->token++;
    const size_t arity = bale_word_arity(call.word);
    if (bale_words[call.word].kind == BALE_SHAPE) {
        call.site = parser->syntax->shape_count++;
        if (arity == 0)
            return parse_shape_file(parser, call);
    }
    bale_arguments arguments;
    BALE_TRY(bale_parse_argument_list(parser, call.word, &arguments));
    if (arguments.count != arity)
        return bale_source_fail(parser->source, call.at, "%s takes %zu argument%s, not %zu",
                                bale_words[call.word].spelling, arity, bale_plural(arity), arguments.count);
    memcpy(call.arguments, arguments.nodes, arity * sizeof *call.arguments);
    BALE_TRY(bale_add_node(parser, call));
    if (!parser->in_radians || bale_shape_type(call.word) != 'd')
        return BALE_OK;
    return bale_add_node(parser,
                         (bale_node){.word = BALE_WORD_RADIANS, .at = call.at, .arguments = {bale_last_node(parser)}});
}

static bale_status parse_call(bale_parser *parser)
{
    bale_definition *definition = bale_find_definition(parser, parser->token);
    if (!definition)
        return parse_built_in(parser);
    const bale_span at = parser->token++->at;
    bale_arguments arguments;
    BALE_TRY(bale_parse_argument_list(parser, BALE_WORD_CALL, &arguments));
    return bale_call_function(parser, definition, at, &arguments);
}

/* [row] or [row, column], after the table. */
static bale_status parse_index(bale_parser *parser, bale_span at)
{
    const uint32_t table = bale_last_node(parser);
    bale_arguments index;
    BALE_TRY(bale_parse_argument_list(parser, BALE_WORD_CELL, &index));
    if (index.count != 1 && index.count != 2)
        return bale_source_fail(parser->source, at, "a table takes [row] or [row, column]");
    return bale_add_node(parser, (bale_node){.word = index.count == 1 ? BALE_WORD_ENTRY : BALE_WORD_CELL,
                                             .at = at,
                                             .arguments = {table, index.nodes[0], index.nodes[index.count - 1]},
                                             .guard = parser->guard});
}

/* After a name that may be a table's. */
static bale_status parse_any_index(bale_parser *parser, bale_span at)
{
    const bale_token *token = parser->token;
    if (bale_token_is(parser, token, ".") && token[1].kind == BALE_TOKEN_NAME &&
        bale_token_is(parser, token + 2, "[")) {
        parser->token += 2;
        BALE_TRY(bale_add_node(
            parser, (bale_node){.word = BALE_WORD_COLUMN, .at = token[1].at, .arguments = {bale_last_node(parser)}}));
    }
    return bale_token_is(parser, parser->token, "[") ? parse_index(parser, at) : BALE_OK;
}

static bale_status parse_primary(bale_parser *parser)
{
    const bale_token *token = parser->token;
    if (bale_accept(parser, "(")) {
        BALE_TRY(bale_descend(parser, &parser->open_parentheses));
        BALE_TRY(parse_binding(parser, OR));
        return bale_close_bracket(parser, token);
    }
    if (token->kind == BALE_TOKEN_NAME && bale_token_is(parser, token + 1, "("))
        return parse_call(parser);
    if (token->kind != BALE_TOKEN_NAME && token->kind != BALE_TOKEN_NUMBER)
        return bale_expected(parser, "a value");
    parser->token++;
    const bale_word word = token->kind == BALE_TOKEN_NAME ? BALE_WORD_NAME : BALE_WORD_LITERAL;
    BALE_TRY(bale_add_node(parser, (bale_node){.word = word, .at = token->at, .literal = token->number}));
    return word == BALE_WORD_NAME ? parse_any_index(parser, token->at) : BALE_OK;
}

static bale_status parse_part(bale_parser *parser)
{
    const bale_span at = parser->token->at;
    for (bale_word part = BALE_WORD_PART_X; part <= BALE_WORD_PART_Z; part++)
        if (bale_accept(parser, bale_words[part].spelling))
            return bale_add_node(parser, (bale_node){.word = part, .at = at, .arguments = {bale_last_node(parser)}});
    return bale_expected(parser, "x, y or z");
}

/* The operand of a prefix or of ^, which can nest without parentheses. */
static bale_status parse_nested_operand(bale_parser *parser, precedence least)
{
    BALE_TRY(bale_descend(parser, &parser->open_operators));
    bale_skip_newlines(parser);
    BALE_TRY(parse_binding(parser, least));
    parser->open_operators--;
    return BALE_OK;
}

static bale_status parse_operand(bale_parser *parser)
{
    const bale_span at = parser->token->at;
    if (bale_accept(parser, "+"))
        return parse_nested_operand(parser, SIGN);
    const bool negate = bale_accept(parser, "-");
    if (negate || bale_accept(parser, "not")) {
        BALE_TRY(parse_nested_operand(parser, negate ? SIGN : NOT));
        const bale_word word = negate ? BALE_WORD_NEGATE : BALE_WORD_NOT;
        return bale_add_node(parser, (bale_node){.word = word, .at = at, .arguments = {bale_last_node(parser)}});
    }
    BALE_TRY(parse_primary(parser));
    while (bale_accept(parser, "."))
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
        bale_node node = {.word = next->word, .at = parser->token->at, .arguments = {bale_last_node(parser)}};
        if (after_order && next->binds == ORDER)
            BALE_TRY(bale_source_warn(parser->source, node.at,
                                      "this compares the 0 or 1 of the first comparison; write a < b and b < c"));
        after_order = next->binds == ORDER;
        if (next->word == BALE_WORD_DIVIDE && bale_token_is(parser, parser->token + 1, "/"))
            return bale_expected(parser, "the end of the statement");
        parser->token++;
        bale_skip_newlines(parser);
        const uint32_t outer = parser->guard;
        BALE_TRY(next->binds <= AND ? guard_by(parser, outer, *node.arguments, next->binds == AND) : BALE_OK);
        BALE_TRY(next->binds == POWER ? parse_nested_operand(parser, POWER) : parse_binding(parser, next->binds + 1));
        parser->guard = outer;
        node.arguments[1] = bale_last_node(parser);
        BALE_TRY(bale_add_node(parser, node));
    }
    return BALE_OK;
}
