/* Inlines calls: a definition's tokens are parsed again at each, so that each has nodes, names and draws of its own. */
#include "lang/swarm/parser.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_DEFINITIONS = 2000 };

bale_definition *bale_find_definition(const bale_parser *parser, const bale_token *name)
{
    const char *text = parser->source->text + name->at.offset;
    for (size_t i = 0; name->kind == BALE_TOKEN_NAME && i < parser->definition_count; i++) {
        bale_definition *definition = &parser->definitions[i];
        if (strncmp(definition->name, text, name->at.length) == 0 && !definition->name[name->at.length])
            return definition;
    }
    return NULL;
}

bale_status bale_note_definition(bale_parser *parser, const bale_token *keyword)
{
    const bale_span at = keyword[1].at;
    if (bale_find_definition(parser, keyword + 1))
        return bale_source_fail(parser->source, at, "'%.*s' is declared twice", BALE_SPAN_TEXT(parser->source, at));
    if (parser->definition_count == MOST_DEFINITIONS)
        return bale_source_fail(parser->source, at, "a model may have at most %d functions, procedures and grids",
                                MOST_DEFINITIONS);
    BALE_APPEND(parser->definitions, parser->definition_count,
                ((bale_definition){.formals = bale_token_is(parser, keyword, "def") ? keyword + 2 : NULL}));
    char *name = strndup(parser->source->text + at.offset, at.length);
    parser->definitions[parser->definition_count - 1].name = name;
    return name ? BALE_OK : bale_out_of_memory();
}

void bale_offer_definitions(const bale_parser *parser, bale_spelling *spelling)
{
    for (size_t i = 0; i < parser->definition_count; i++)
        bale_spelling_offer(spelling, parser->definitions[i].name);
}

static bale_status add_statement(bale_parser *parser, bale_statement statement)
{
    return bale_open_statement(parser, statement, &(uint32_t){0});
}

/* Each formal becomes a let. Returns how many there are in *count. */
static bale_status parse_formals(bale_parser *parser, const bale_arguments *arguments, size_t *count)
{
    const bale_token *open = parser->token;
    if (!bale_accept(parser, "("))
        return bale_expected(parser, "'(' and the names of any arguments");
    BALE_TRY(bale_descend(parser, &parser->open_parentheses));
    *count = 0;
    for (bool more = !bale_token_is(parser, parser->token, ")"); more; more = bale_accept(parser, ",")) {
        bale_span at;
        BALE_TRY(bale_parse_name(parser, &at));
        for (const bale_token *earlier = open + 1; earlier + 1 < parser->token; earlier += 2)
            if (bale_same_text(parser->source, earlier->at, at) || *count == BALE_MAX_FORMALS)
                return bale_source_fail(parser->source, at, "a def may have %d arguments, with different names",
                                        BALE_MAX_FORMALS);
        const uint32_t given = *count < arguments->count ? arguments->nodes[*count] : 0;
        const uint32_t node = parser->syntax->node_count;
        BALE_TRY(bale_add_node(parser, (bale_node){BALE_WORD_ARGUMENT, at, .arguments = {given}}));
        BALE_TRY(add_statement(parser, (bale_statement){BALE_DO_LET, at, "*", .arguments = {{node, node + 1, at}}}));
        ++*count;
    }
    return bale_close_bracket(parser, open);
}

/* `= e` stands for `{ return e }`. */
static bale_status parse_body(bale_parser *parser)
{
    bale_statement result = {BALE_DO_RETURN, parser->token->at, .signature = "*"};
    if (!bale_accept(parser, "="))
        return bale_parse_block(parser);
    bale_skip_newlines(parser);
    BALE_TRY(bale_descend(parser, &parser->open_blocks));
    BALE_TRY(bale_parse_expression(parser, result.arguments));
    parser->open_blocks--;
    return add_statement(parser, result);
}

/* Finds the mistakes in one that is never called, and where it ends. It leaves nothing in the tree. */
bale_status bale_parse_definition(bale_parser *parser)
{
    const bale_parser before = *parser;
    bale_syntax *syntax = parser->syntax;
    const uint32_t counts[] = {syntax->node_count, syntax->statement_count, syntax->shape_count};
    bale_definition *definition = bale_find_definition(parser, parser->token);
    BALE_TRY(bale_parse_name(parser, &(bale_span){0}));
    if (!definition)
        return bale_source_fail(parser->source, before.token->at, "a def must start its line");
    definition->is_open = parser->only_reads = true;
    BALE_TRY(parse_formals(parser, &(bale_arguments){0}, &(size_t){0}));
    BALE_TRY(parse_body(parser));
    definition->is_open = false;
    const bale_token *after = parser->token;
    *parser = before;
    parser->token = after;
    syntax->node_count = counts[0];
    syntax->statement_count = counts[1];
    syntax->shape_count = counts[2];
    return BALE_OK;
}

/* Adds a statement whose block is the body. */
static bale_status inline_body(bale_parser *parser, bale_definition *definition, bale_statement call,
                               const bale_arguments *arguments, uint32_t *index)
{
    if (definition->is_open)
        return bale_source_fail(parser->source, call.at,
                                "'%s' may not call itself, since calls are inlined; use a loop", definition->name);
    BALE_TRY(bale_open_statement(parser, call, index));
    if (parser->only_reads)
        return BALE_OK;
    const bale_token *after = parser->token;
    size_t count = 0;
    parser->token = definition->formals;
    BALE_TRY(parse_formals(parser, arguments, &count));
    if (count != arguments->count)
        return bale_source_fail(parser->source, call.at, "%s takes %zu argument%s, not %zu", definition->name, count,
                                bale_plural(count), arguments->count);
    definition->is_open = true;
    BALE_TRY(parse_body(parser));
    definition->is_open = false;
    parser->inlined += (size_t)(parser->token - definition->formals);
    if (parser->inlined > BALE_MAX_INLINED)
        return bale_source_fail(parser->source, call.at, "with its calls inlined, the model has over 2^20 words");
    parser->token = after;
    bale_close_statement(parser, *index);
    return BALE_OK;
}

static bale_status sample_grid(bale_parser *parser, bale_word word, bale_span at, const bale_arguments *arguments)
{
    if (arguments->count != 1 && arguments->count != 2)
        return bale_source_fail(parser->source, at, "a grid takes a point, or a point and a time");
    BALE_TRY(bale_add_node(parser, (bale_node){.word = BALE_WORD_NAME, .at = at}));
    return bale_add_node(parser, (bale_node){word, at,
                                             .arguments = {bale_last_node(parser), *arguments->nodes,
                                                           arguments->nodes[arguments->count - 1]}});
}

bale_status bale_call_function(bale_parser *parser, bale_definition *definition, bale_span at,
                               const bale_arguments *arguments)
{
    if (!definition->formals)
        return sample_grid(parser, arguments->count == 1 ? BALE_WORD_SAMPLE : BALE_WORD_SAMPLE_AT, at, arguments);
    const uint32_t call = parser->syntax->node_count;
    uint32_t statement = 0;
    BALE_TRY(bale_add_node(parser, (bale_node){.word = BALE_WORD_CALL, .at = at}));
    BALE_TRY(inline_body(parser, definition, (bale_statement){BALE_DO_FUNCTION, at, .signature = ""}, arguments,
                         &statement));
    parser->syntax->nodes[call].symbol = statement;
    parser->syntax->nodes[call].site = parser->syntax->node_count;
    return bale_add_node(parser, (bale_node){BALE_WORD_RESULT, at, .arguments = {call}});
}

bale_status bale_call_procedure(bale_parser *parser)
{
    bale_definition *definition = bale_find_definition(parser, parser->token);
    const bale_span at = parser->token++->at;
    const uint32_t first = parser->syntax->node_count;
    bale_arguments arguments;
    BALE_TRY(bale_parse_argument_list(parser, BALE_WORD_CALL, &arguments));
    const bale_statement call = {BALE_DO_CALL, at, "", .arguments = {{first, parser->syntax->node_count, at}}};
    return inline_body(parser, definition, call, &arguments, &(uint32_t){0});
}

/* From here on, `advect` is written out as the classical Runge-Kutta step. */
typedef struct {
    bale_parser *parser;
    bale_definition *flow;
    bale_span at;
    bale_status status;
} runge_kutta;

static uint32_t add(runge_kutta *r, bale_node node)
{
    node.at = r->at;
    r->status = r->status == BALE_OK ? bale_add_node(r->parser, node) : r->status;
    return bale_last_node(r->parser);
}

#define WORD(r, NAME, ...) add((r), (bale_node){.word = BALE_WORD_##NAME, .arguments = {__VA_ARGS__}})

static uint32_t number(runge_kutta *r, double literal) { return add(r, (bale_node){.literal = literal}); }

/* So many steps before the end of this one. A function may leave out the time. */
static uint32_t velocity(runge_kutta *r, uint32_t point, double steps_before)
{
    const uint32_t step = WORD(r, STEP, 0);
    const uint32_t steps = WORD(r, SUBTRACT, step, number(r, steps_before));
    bale_arguments arguments = {{point, WORD(r, MULTIPLY, steps, WORD(r, TIMESTEP, 0))}, 2};
    const bale_token *formals = r->flow->formals;
    if (formals && formals[0].kind != BALE_TOKEN_END && formals[1].kind != BALE_TOKEN_END)
        arguments.count -= bale_token_is(r->parser, formals + 2, ")");
    if (r->status == BALE_OK)
        r->status = formals ? bale_call_function(r->parser, r->flow, r->at, &arguments)
                            : sample_grid(r->parser, BALE_WORD_FLOW, r->at, &arguments);
    return bale_last_node(r->parser);
}

bale_status bale_parse_advect(bale_parser *parser, bale_statement *statement)
{
    runge_kutta r = {parser, bale_find_definition(parser, parser->token), parser->token->at, BALE_OK};
    if (!r.flow)
        return bale_expected(parser, "the name of a grid, or of a function of a point and a time");
    parser->token++;
    const uint32_t start = WORD(&r, POS, 0);
    const uint32_t whole = WORD(&r, TIMESTEP, 0);
    const uint32_t half = WORD(&r, DIVIDE, whole, number(&r, 2));
    const uint32_t k1 = velocity(&r, start, 1);
    const uint32_t k2 = velocity(&r, WORD(&r, ADD, start, WORD(&r, MULTIPLY, half, k1)), 0.5);
    const uint32_t k3 = velocity(&r, WORD(&r, ADD, start, WORD(&r, MULTIPLY, half, k2)), 0.5);
    const uint32_t k4 = velocity(&r, WORD(&r, ADD, start, WORD(&r, MULTIPLY, whole, k3)), 0);
    const uint32_t middle = WORD(&r, ADD, k2, k3);
    const uint32_t ends = WORD(&r, ADD, k1, k4);
    const uint32_t sum = WORD(&r, ADD, ends, WORD(&r, MULTIPLY, middle, number(&r, 2)));
    statement->arguments[0] =
        (bale_expression){start, WORD(&r, MULTIPLY, sum, WORD(&r, DIVIDE, whole, number(&r, 6))) + 1, r.at};
    statement->target = k1;
    return r.status;
}
