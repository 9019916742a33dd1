/* Parses a swarm model's tokens into the flat tree of syntax.h, by recursive descent: first the helpers, then
 * expressions, then statements. Names stay unresolved until check.c has seen every declaration. */
#include "lang/swarm/syntax.h"

#include "base/memory.h"
#include "base/paths.h"
#include "lang/expr/lexer.h"

#include <stdlib.h>
#include <string.h>

/* A site is the number of a draw in the text. Those in statistics carry this mark until the model has been read, and
 * are then numbered after all the others. So adding a statistic changes no turtle's path. */
enum { SITE_OF_STATISTIC = 1 << 30 };

typedef struct {
    bale_syntax *syntax;
    bale_source *source;
    const bale_token *token; /* the next one */
    uint32_t sites[2];       /* taken so far, outside statistics and in them */
    bool in_statistic;
    uint32_t moves;
    int open_blocks, open_parentheses, open_operators;
    bool turns_given;
} swarm_parser;

static bale_status add_node(swarm_parser *parser, bale_node node)
{
    BALE_APPEND(parser->syntax->nodes, parser->syntax->node_count, node);
    return BALE_OK;
}

/* Whether a token is that sign, or that word in any case. */
static bool token_is(const swarm_parser *parser, const bale_token *token, const char *text)
{
    if (token->kind == BALE_TOKEN_NAME)
        return bale_spells(parser->source, token->at, text);
    return token->kind == BALE_TOKEN_SIGN && strcmp(token->sign, text) == 0;
}

/* Moves past the next token if it is that one. */
static bool accept_token(swarm_parser *parser, const char *text)
{
    const bool found = token_is(parser, parser->token, text);
    parser->token += found;
    return found;
}

static void skip_newlines(swarm_parser *parser)
{
    while (parser->token->kind == BALE_TOKEN_NEWLINE)
        parser->token++;
}

static bale_status expected(const swarm_parser *parser, const char *what)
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
    if (token_is(parser, token, ",") && token[1].kind == BALE_TOKEN_NUMBER &&
        token[1].at.offset == token->at.offset + 1)
        hint = "; numbers take a decimal point, and a vector is vec(x, y, z)";
    else if (token->at.offset > 0 && token_is(parser, token, "*") && parser->source->text[token->at.offset - 1] == '*')
        hint = "; a power is a ^ b";
    else if (token_is(parser, token, "/") && token_is(parser, token + 1, "/"))
        hint = "; a comment starts with #";
    return bale_source_fail(parser->source, token->at, "expected %s, but found '%.*s'%s", what,
                            BALE_SPAN_TEXT(parser->source, token->at), hint);
}

static bale_status expect_comma(swarm_parser *parser, const char *what)
{
    if (!accept_token(parser, ","))
        return expected(parser, what);
    skip_newlines(parser);
    return BALE_OK;
}

/* Raises one of the open_ counts. */
static bale_status descend(const swarm_parser *parser, int *depth)
{
    if (++*depth > BALE_MAX_NESTING)
        return bale_source_fail(parser->source, parser->token[-1].at, "this is nested more than %d deep",
                                BALE_MAX_NESTING);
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

static bale_status parse_binding(swarm_parser *parser, precedence least);

/* Each function that parses an expression leaves its result as the last node. */
static bale_status parse_expression(swarm_parser *parser, bale_expression *expression)
{
    expression->first = parser->syntax->node_count;
    expression->at = parser->token->at;
    BALE_TRY(parse_binding(parser, OR));
    expression->end = parser->syntax->node_count;
    const bale_span last = parser->token[-1].at;
    expression->at.length = last.offset + last.length - expression->at.offset;
    return BALE_OK;
}

static bale_status read_table(swarm_parser *parser, bale_span quoted)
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

/* The argument of hull(...), which is a list of any length or a file. It becomes a chain of nodes. */
static bale_status parse_vertices(swarm_parser *parser)
{
    const bale_token *first = parser->token;
    if (first->kind == BALE_TOKEN_TEXT) {
        parser->token++;
        BALE_TRY(read_table(parser, first->at));
        return add_node(
            parser,
            (bale_node){.word = BALE_WORD_VERTEX_FILE, .at = first->at, .site = parser->syntax->table_count - 1});
    }
    if (token_is(parser, first, ")"))
        return bale_source_fail(parser->source, first->at,
                                "a hull needs at least one vertex, or a file's name in quotes");
    uint32_t list = 0;
    for (bale_word word = BALE_WORD_FIRST_VERTEX; word == BALE_WORD_FIRST_VERTEX || accept_token(parser, ",");
         word = BALE_WORD_NEXT_VERTEX) {
        bale_expression vertex;
        BALE_TRY(parse_expression(parser, &vertex));
        BALE_TRY(add_node(parser, (bale_node){.word = word, .at = vertex.at, .arguments = {vertex.end - 1, list}}));
        list = vertex.end;
    }
    return BALE_OK;
}

static uint32_t last_node(const swarm_parser *parser) { return parser->syntax->node_count - 1; }

static bale_status close_parenthesis(swarm_parser *parser, const bale_token *open)
{
    parser->open_parentheses--;
    if (accept_token(parser, ")"))
        return BALE_OK;
    /* Lines run together inside parentheses, so a missing one is noticed far from its place. */
    const bale_token *token = parser->token;
    for (int depth = 1; depth > 0; token++) {
        if (token->kind == BALE_TOKEN_END)
            return bale_source_fail(parser->source, open->at, "this '(' is never closed");
        depth += token_is(parser, token, "(") - token_is(parser, token, ")");
    }
    return expected(parser, "')'");
}

static bale_status unknown_function(const swarm_parser *parser, bale_span at)
{
    bale_spelling spelling = bale_spelling_of(parser->source->text + at.offset, at.length);
    bale_offer_words(&spelling, true);
    return bale_source_fail(parser->source, at, "unknown function '%.*s'%s", BALE_SPAN_TEXT(parser->source, at),
                            bale_word_hint(parser->source, at, BALE_AS_FUNCTION, &spelling).text);
}

static bale_status parse_call(swarm_parser *parser)
{
    bale_node call = {.at = parser->token->at, .word = bale_find_word(parser->source, parser->token->at, true)};
    if (call.word == BALE_WORD_COUNT)
        return unknown_function(parser, call.at);
    if (bale_words[call.word].kind == BALE_RANDOM) {
        uint32_t *sites = &parser->sites[parser->in_statistic];
        call.site = *sites + (parser->in_statistic ? SITE_OF_STATISTIC : 0);
        *sites += call.word == BALE_WORD_RANDOM_POINT ? BALE_SITES_PER_POINT : BALE_SITES_PER_DRAW;
    }
    if (bale_words[call.word].kind == BALE_SHAPE)
        call.site = parser->syntax->shape_count++;
    const bale_token *open = parser->token + 1;
    parser->token += 2;
    BALE_TRY(descend(parser, &parser->open_parentheses));
    size_t count = 0;
    const bool hull = call.word == BALE_WORD_HULL;
    for (bool more = hull || !token_is(parser, parser->token, ")"); more; more = accept_token(parser, ",")) {
        BALE_TRY(hull ? parse_vertices(parser) : parse_binding(parser, OR));
        if (count < BALE_MAX_ARGUMENTS)
            call.arguments[count] = last_node(parser);
        count++;
    }
    BALE_TRY(close_parenthesis(parser, open));
    const size_t arity = bale_word_arity(call.word);
    if (count != arity)
        return bale_source_fail(parser->source, call.at, "%s takes %zu argument%s, not %zu",
                                bale_words[call.word].spelling, arity, bale_plural(arity), count);
    return add_node(parser, call);
}

static bale_status parse_primary(swarm_parser *parser)
{
    const bale_token *token = parser->token;
    if (accept_token(parser, "(")) {
        BALE_TRY(descend(parser, &parser->open_parentheses));
        BALE_TRY(parse_binding(parser, OR));
        return close_parenthesis(parser, token);
    }
    if (token->kind == BALE_TOKEN_NAME && token_is(parser, token + 1, "("))
        return parse_call(parser);
    if (token->kind != BALE_TOKEN_NAME && token->kind != BALE_TOKEN_NUMBER)
        return expected(parser, "a value");
    parser->token++;
    const bale_word word = token->kind == BALE_TOKEN_NAME ? BALE_WORD_NAME : BALE_WORD_LITERAL;
    return add_node(parser, (bale_node){.word = word, .at = token->at, .literal = token->number});
}

static bale_status parse_part(swarm_parser *parser)
{
    const bale_span at = parser->token->at;
    for (bale_word part = BALE_WORD_PART_X; part <= BALE_WORD_PART_Z; part++)
        if (accept_token(parser, bale_words[part].spelling))
            return add_node(parser, (bale_node){.word = part, .at = at, .arguments = {last_node(parser)}});
    return expected(parser, "x, y or z");
}

/* The operand of a prefix or of ^, which can nest without parentheses. */
static bale_status parse_nested_operand(swarm_parser *parser, precedence least)
{
    BALE_TRY(descend(parser, &parser->open_operators));
    skip_newlines(parser);
    BALE_TRY(parse_binding(parser, least));
    parser->open_operators--;
    return BALE_OK;
}

static bale_status parse_operand(swarm_parser *parser)
{
    const bale_span at = parser->token->at;
    if (accept_token(parser, "+"))
        return parse_nested_operand(parser, SIGN);
    const bool negate = accept_token(parser, "-");
    if (negate || accept_token(parser, "not")) {
        BALE_TRY(parse_nested_operand(parser, negate ? SIGN : NOT));
        const bale_word word = negate ? BALE_WORD_NEGATE : BALE_WORD_NOT;
        return add_node(parser, (bale_node){.word = word, .at = at, .arguments = {last_node(parser)}});
    }
    BALE_TRY(parse_primary(parser));
    while (accept_token(parser, "."))
        BALE_TRY(parse_part(parser));
    return BALE_OK;
}

static const infix *next_infix(const swarm_parser *parser, precedence least)
{
    for (size_t i = 0; i < BALE_COUNT_OF(infixes); i++)
        if (infixes[i].binds >= least && token_is(parser, parser->token, bale_words[infixes[i].word].spelling))
            return &infixes[i];
    return NULL;
}

/* An expression whose operators all bind at least so tightly. */
static bale_status parse_binding(swarm_parser *parser, precedence least)
{
    BALE_TRY(parse_operand(parser));
    bool after_order = false;
    for (const infix *next = next_infix(parser, least); next; next = next_infix(parser, least)) {
        bale_node node = {.word = next->word, .at = parser->token->at, .arguments = {last_node(parser)}};
        if (after_order && next->binds == ORDER)
            BALE_TRY(bale_source_warn(parser->source, node.at,
                                      "this compares the 0 or 1 of the first comparison; write a < b and b < c"));
        after_order = next->binds == ORDER;
        if (next->word == BALE_WORD_DIVIDE && token_is(parser, parser->token + 1, "/"))
            return expected(parser, "the end of the statement");
        parser->token++;
        skip_newlines(parser);
        BALE_TRY(next->binds == POWER ? parse_nested_operand(parser, POWER) : parse_binding(parser, next->binds + 1));
        node.arguments[1] = last_node(parser);
        BALE_TRY(add_node(parser, node));
    }
    return BALE_OK;
}

/* NAME = */
static bale_status parse_target(swarm_parser *parser, bale_statement *statement)
{
    const bale_token *name = parser->token;
    if (name->kind != BALE_TOKEN_NAME || token_is(parser, name, "and") || token_is(parser, name, "or") ||
        token_is(parser, name, "not"))
        return expected(parser, "a name");
    statement->at = name->at;
    parser->token++;
    if (!accept_token(parser, "="))
        return expected(parser, "'=' and a value");
    skip_newlines(parser);
    return BALE_OK;
}

static bale_status parse_next(swarm_parser *parser, const char *what, bale_expression *expression)
{
    BALE_TRY(expect_comma(parser, what));
    return parse_expression(parser, expression);
}

static bale_status parse_parts(swarm_parser *parser, bale_statistic_rule *rule)
{
    BALE_TRY(parse_expression(parser, rule->kind == BALE_TALLY ? &rule->low : &rule->value));
    if (rule->kind == BALE_HISTOGRAM)
        BALE_TRY(parse_next(parser, "',' and then lo, hi, bins", &rule->low));
    if (rule->kind != BALE_MEAN) {
        BALE_TRY(parse_next(parser, "',' and the high end of the range", &rule->high));
        BALE_TRY(parse_next(parser, "',' and the number of bins", &rule->bins));
    }
    rule->weighted = rule->kind == BALE_HISTOGRAM && token_is(parser, parser->token, ",");
    if (rule->weighted)
        BALE_TRY(parse_next(parser, "','", &rule->weight));
    if (rule->kind == BALE_TALLY && token_is(parser, parser->token, ","))
        return bale_source_fail(parser->source, parser->token->at,
                                "a tally takes only lo, hi, bins; its values come from 'add'");
    if (rule->kind != BALE_TALLY && token_is(parser, parser->token, "if"))
        return expected(parser, "'where'");
    if (rule->kind != BALE_TALLY && accept_token(parser, "where"))
        return parse_expression(parser, &rule->condition);
    return BALE_OK;
}

/* mean NAME = e [where c], histogram NAME = e, lo, hi, bins[, weight] [where c], or tally NAME = lo, hi, bins. */
static bale_status parse_statistic(swarm_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    const bale_source *source = parser->source;
    bale_statistic_rule rule = {.kind = bale_spells(source, statement->at, "mean") ? BALE_MEAN : BALE_HISTOGRAM};
    if (bale_spells(source, statement->at, "tally"))
        rule.kind = BALE_TALLY;
    BALE_TRY(parse_target(parser, statement));
    rule.at = statement->at;
    if (bale_syntax_find_statistic(syntax, rule.at))
        return bale_source_fail(source, rule.at, "there is already a statistic '%.*s'",
                                BALE_SPAN_TEXT(source, rule.at));
    if (syntax->statistic_count == BALE_MAX_STATISTICS || rule.at.length > BALE_MAX_STORED_NAME)
        return bale_source_fail(source, rule.at, "a model may have %d statistics, with names of %d characters",
                                BALE_MAX_STATISTICS, BALE_MAX_STORED_NAME);
    BALE_TRY(parse_parts(parser, &rule));

    BALE_APPEND(syntax->statistics, syntax->statistic_count, rule);
    char *name = strndup(source->text + rule.at.offset, rule.at.length);
    syntax->statistics[syntax->statistic_count - 1].name = name;
    return name ? BALE_OK : bale_out_of_memory();
}

static const char *const actions[BALE_ACTION_COUNT] = {"bounce", "stop", "wrap", "pass"};

/* wall SHAPE ACTION [BLOCK], or the same for an obstacle. */
static bale_status parse_wall(swarm_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bale_wall_rule rule = {.keeps_in = bale_spells(parser->source, statement->at, "wall"),
                           .statement = (uint32_t)(statement - syntax->statements),
                           .number = syntax->wall_count + 1};
    BALE_TRY(parse_expression(parser, &statement->arguments[0]));
    while (rule.action < BALE_ACTION_COUNT && !accept_token(parser, actions[rule.action]))
        rule.action++;
    if (rule.action == BALE_ACTION_COUNT)
        return expected(parser, "what happens at a hit: bounce, stop, wrap or pass");
    const bale_token *next = parser->token;
    while (next->kind == BALE_TOKEN_NEWLINE)
        next++;
    rule.has_block = token_is(parser, next, "{");
    if (rule.action == BALE_PASS)
        rule.side = syntax->side_count++;
    syntax->var_slots = syntax->side_count;
    statement->symbol = syntax->wall_count;
    BALE_APPEND(syntax->walls, syntax->wall_count, rule);
    return BALE_OK;
}

typedef struct {
    const char *spelling;
    const char *signature;
    bale_statement_kind kind;
    bool reversed;
} keyword;

static const keyword outer_keywords[] = {
    {"turtles", "n", BALE_DO_SETTING, false},
    {"steps", "n", BALE_DO_SETTING, false},
    {"every", "n", BALE_DO_SETTING, false},
    {"timestep", "n", BALE_DO_SETTING, false},
    {"seed", "n", BALE_DO_SETTING, false},
    {"precision", "", BALE_DO_SETTING, false},
    {"turns", "", BALE_DO_SETTING, false},
    {"param", "*", BALE_DO_PARAM, false},
    {"shape", "*", BALE_DO_SHAPE, false},
    {"var", "*", BALE_DO_VAR, false},
    {"wall", "", BALE_DO_WALL, false},
    {"obstacle", "", BALE_DO_WALL, false},
    {"mean", "", BALE_DO_STATISTIC, false},
    {"histogram", "", BALE_DO_STATISTIC, false},
    {"tally", "", BALE_DO_STATISTIC, false},
    {"start", "", BALE_DO_START, false},
    {"step", "", BALE_DO_STEP, false},
    {"store", "", BALE_DO_SETTING, false},
    {0},
};

static const keyword inner_keywords[] = {
    {"fd", "n", BALE_DO_FORWARD, false},
    {"forward", "n", BALE_DO_FORWARD, false},
    {"bk", "n", BALE_DO_FORWARD, true},
    {"back", "n", BALE_DO_FORWARD, true},
    {"lt", "d", BALE_DO_YAW, false},
    {"yaw", "d", BALE_DO_YAW, false},
    {"rt", "d", BALE_DO_YAW, true},
    {"ut", "d", BALE_DO_PITCH, false},
    {"pitch", "d", BALE_DO_PITCH, false},
    {"dt", "d", BALE_DO_PITCH, true},
    {"roll", "d", BALE_DO_ROLL, false},
    {"rotate", "vd", BALE_DO_ROTATE, false},
    {"move", "v", BALE_DO_MOVE, false},
    {"goto", "v", BALE_DO_GOTO, false},
    {"face", "v", BALE_DO_FACE, false},
    {"aim", "vd", BALE_DO_AIM, false},
    {"add", "nn", BALE_DO_ADD, false},
    {"stop", "", BALE_DO_STOP, false},
    {"let", "*", BALE_DO_LET, false},
    {"if", "n", BALE_DO_IF, false},
    {"repeat", "n", BALE_DO_REPEAT, false},
    {"bounce", "", BALE_DO_BOUNCE, false},
    {"redirect", "v", BALE_DO_REDIRECT, false},
    {"halt", "", BALE_DO_HALT, false},
    {0},
};

static bale_status parse_statement(swarm_parser *parser, const keyword *keywords);

static const keyword *find_keyword(const swarm_parser *parser, const keyword *keywords)
{
    while (keywords->spelling && !token_is(parser, parser->token, keywords->spelling))
        keywords++;
    return keywords->spelling ? keywords : NULL;
}

static bale_status unknown_keyword(const swarm_parser *parser, const keyword *keywords)
{
    const bool outer = keywords == outer_keywords;
    const bale_source *source = parser->source;
    const bale_span at = parser->token->at;
    if (parser->token->kind != BALE_TOKEN_NAME)
        return expected(parser, outer ? "a setting, a declaration or a block" : "a command");
    const bale_word_use use = outer ? BALE_AS_SETTING : BALE_AS_COMMAND;
    const char *foreign = bale_foreign_word_hint(source, at, use);
    const char *otherwise = outer ? "" : "; is a '}' missing?";
    if (find_keyword(parser, outer ? inner_keywords : outer_keywords))
        return bale_source_fail(source, at, "'%.*s' belongs %s%s", BALE_SPAN_TEXT(source, at),
                                outer ? "inside a start or step block" : "outside any block",
                                foreign ? foreign : otherwise);
    if (parser->token[1].kind == BALE_TOKEN_SIGN && token_is(parser, parser->token + 2, "="))
        return bale_source_fail(source, at, "there is no '%s='; write the whole, as in a = a + 1",
                                parser->token[1].sign);
    if (token_is(parser, parser->token, "else"))
        return bale_source_fail(source, at, "this 'else' follows no 'if'");
    if (token_is(parser, parser->token + 1, "."))
        return bale_source_fail(source, at, "one part of a vector cannot be set; give the whole, with vec(x, y, z)");
    bale_spelling spelling = bale_spelling_of(source->text + at.offset, at.length);
    for (; keywords->spelling; keywords++)
        bale_spelling_offer(&spelling, keywords->spelling);
    return bale_source_fail(source, at, "unknown %s '%.*s'%s", outer ? "setting or declaration" : "command",
                            BALE_SPAN_TEXT(source, at), bale_word_hint(source, at, use, &spelling).text);
}

static void skip_separators(swarm_parser *parser)
{
    do
        skip_newlines(parser);
    while (accept_token(parser, ";"));
}

static bale_status parse_block(swarm_parser *parser)
{
    const bale_token *before = parser->token;
    skip_newlines(parser);
    const bale_span open = parser->token->at;
    if (!accept_token(parser, "{")) {
        parser->token = before;
        return expected(parser, token_is(parser, before, "=") ? "'{' or '=='" : "'{'");
    }
    BALE_TRY(descend(parser, &parser->open_blocks));
    for (skip_separators(parser); !accept_token(parser, "}"); skip_separators(parser)) {
        if (parser->token->kind == BALE_TOKEN_END)
            return bale_source_fail(parser->source, open, "this '{' is never closed");
        BALE_TRY(parse_statement(parser, inner_keywords));
    }
    parser->open_blocks--;
    return BALE_OK;
}

static bale_status parse_else(swarm_parser *parser)
{
    const bale_token *before = parser->token;
    skip_newlines(parser);
    if (!accept_token(parser, "else") || token_is(parser, parser->token, "=")) {
        parser->token = before;
        return BALE_OK;
    }
    if (!token_is(parser, parser->token, "if"))
        return parse_block(parser);
    BALE_TRY(descend(parser, &parser->open_blocks));
    BALE_TRY(parse_statement(parser, inner_keywords));
    parser->open_blocks--;
    return BALE_OK;
}

static bale_status parse_tally_name(swarm_parser *parser, bale_statement *statement)
{
    if (parser->token->kind != BALE_TOKEN_NAME)
        return expected(parser, "the name of a tally");
    statement->tally = parser->token++->at;
    return expect_comma(parser, "',' and the value to add");
}

static bale_status parse_arguments(swarm_parser *parser, bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    parser->in_statistic = kind == BALE_DO_STATISTIC || kind == BALE_DO_ADD;
    if (kind == BALE_DO_FORWARD || kind == BALE_DO_MOVE)
        statement->symbol = parser->moves++;
    if (kind == BALE_DO_WALL || kind == BALE_DO_STATISTIC)
        return (kind == BALE_DO_WALL ? parse_wall : parse_statistic)(parser, statement);
    if (*statement->signature == '*')
        BALE_TRY(parse_target(parser, statement));
    if (kind == BALE_DO_ADD)
        BALE_TRY(parse_tally_name(parser, statement));
    for (size_t i = 0; statement->signature[i]; i++) {
        if (i > 0 && (kind == BALE_DO_AIM || kind == BALE_DO_ADD) && !token_is(parser, parser->token, ",")) {
            statement->signature = kind == BALE_DO_AIM ? "v" : "n";
            break;
        }
        if (i > 0)
            BALE_TRY(expect_comma(parser, "',' and another argument"));
        BALE_TRY(parse_expression(parser, &statement->arguments[i]));
    }
    return BALE_OK;
}

static bale_status apply_setting(swarm_parser *parser, const bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bool repeated = false;
    const bool is_store = bale_spells(parser->source, statement->at, "store");
    if (is_store || bale_spells(parser->source, statement->at, "precision")) {
        bale_precision *precision = is_store ? &syntax->store : &syntax->precision;
        repeated = *precision != BALE_PRECISION_AUTO;
        *precision = accept_token(parser, "f64") ? BALE_F64 : BALE_F32;
        if (*precision == BALE_F32 && !accept_token(parser, "f32"))
            return expected(parser, "f32 or f64");
    } else if (bale_spells(parser->source, statement->at, "turns")) {
        repeated = parser->turns_given;
        parser->turns_given = true;
        syntax->compass = accept_token(parser, "compass");
        if (!syntax->compass && !accept_token(parser, "local"))
            return expected(parser, "local or compass");
    }
    for (bale_setting setting = 0; setting < BALE_SETTING_COUNT; setting++) {
        if (bale_spells(parser->source, statement->at, bale_setting_names[setting])) {
            repeated = syntax->settings[setting].end > 0;
            syntax->settings[setting] = statement->arguments[0];
        }
    }
    if (repeated)
        return bale_source_fail(parser->source, statement->at, "'%.*s' is set twice",
                                BALE_SPAN_TEXT(parser->source, statement->at));
    return BALE_OK;
}

/* Everything of a statement up to its block. */
static bale_status parse_head(swarm_parser *parser, const keyword *keywords, bale_statement *statement)
{
    const bale_token *first = parser->token;
    *statement = (bale_statement){.kind = BALE_DO_ASSIGN, .signature = "*", .at = first->at};
    const keyword *word = find_keyword(parser, keywords);
    if (first->kind != BALE_TOKEN_NAME || !token_is(parser, first + 1, "=")) {
        if (!word)
            return unknown_keyword(parser, keywords);
        statement->kind = word->kind;
        statement->signature = word->signature;
        statement->reversed = word->reversed;
        parser->token++;
    } else if (keywords == outer_keywords) {
        return bale_source_fail(parser->source, first->at, "%s",
                                word ? "this takes no '='" : "a name is declared with 'param' or 'var'");
    }
    BALE_TRY(parse_arguments(parser, statement));
    return statement->kind == BALE_DO_SETTING ? apply_setting(parser, statement) : BALE_OK;
}

static bale_status parse_statement(swarm_parser *parser, const keyword *keywords)
{
    bale_syntax *syntax = parser->syntax;
    const uint32_t index = syntax->statement_count;
    BALE_APPEND(syntax->statements, syntax->statement_count, (bale_statement){0});
    BALE_TRY(parse_head(parser, keywords, &syntax->statements[index]));

    const bale_statement_kind kind = syntax->statements[index].kind;
    const bale_token *next = parser->token;
    if (kind == BALE_DO_START || kind == BALE_DO_STEP || kind == BALE_DO_IF || kind == BALE_DO_REPEAT ||
        (kind == BALE_DO_WALL && syntax->walls[syntax->statements[index].symbol].has_block))
        BALE_TRY(parse_block(parser));
    else if (next->kind != BALE_TOKEN_END && next->kind != BALE_TOKEN_NEWLINE && !token_is(parser, next, ";") &&
             !token_is(parser, next, "}"))
        return expected(parser, "the end of the statement");
    syntax->statements[index].otherwise = syntax->statement_count;
    if (kind == BALE_DO_IF)
        BALE_TRY(parse_else(parser));
    syntax->statements[index].end = syntax->statement_count;
    return BALE_OK;
}

static bale_status parse_model(swarm_parser *parser)
{
    skip_separators(parser);
    if (parser->token->kind == BALE_TOKEN_END)
        return bale_source_fail(parser->source, (bale_span){0}, "the model is empty; try  step { fd 1; lt 10 }");
    for (; parser->token->kind != BALE_TOKEN_END; skip_separators(parser))
        BALE_TRY(parse_statement(parser, outer_keywords));
    for (uint32_t i = 0; i < parser->syntax->node_count; i++) {
        bale_node *node = &parser->syntax->nodes[i];
        if (node->site >= SITE_OF_STATISTIC)
            node->site = node->site - SITE_OF_STATISTIC + parser->sites[false];
    }
    return BALE_OK;
}

bale_status bale_syntax_parse(bale_syntax *syntax)
{
    bale_token *tokens = NULL;
    bale_status status = bale_tokenize(&syntax->source, &tokens);
    if (status == BALE_OK)
        status = parse_model(&(swarm_parser){.syntax = syntax, .source = &syntax->source, .token = tokens});
    free(tokens);
    return status == BALE_OK ? bale_check_swarm(syntax) : status;
}
