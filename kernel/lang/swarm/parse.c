/* Parses a swarm model's statements into the flat tree of syntax.h, by recursive descent. Names stay unresolved until
 * check.c has seen every declaration. */
#include "lang/swarm/parser.h"

#include "base/memory.h"
#include "lang/excerpt.h"

#include <stdlib.h>
#include <string.h>

static const char *const actions[BALE_ACTION_COUNT] = {"bounce", "stop", "wrap", "pass"};

/* wall SHAPE ACTION [BLOCK], or the same for an obstacle. */
/* The end of a block that is one call, if an earlier one is the very same. Otherwise NULL. */
static const bale_token *end_of_same_call(const bale_parser *parser, const bale_token *own, const bale_token *earlier)
{
    const char *text = parser->source->text;
    if (!earlier || !bale_find_definition(parser, own + 1))
        return NULL;
    for (own++, earlier++; own->kind != BALE_TOKEN_END && !bale_token_is(parser, own, "{"); own++, earlier++) {
        if (own->at.length != earlier->at.length ||
            memcmp(text + own->at.offset, text + earlier->at.offset, own->at.length) != 0)
            return NULL;
        if (bale_token_is(parser, own, "}"))
            return own + 1;
    }
    return NULL;
}

/* Walls that call one procedure alike share its code, so that all their hits run it together. */
static bale_status share_block(bale_parser *parser, const bale_token *open, bale_wall_rule *rule)
{
    const bale_syntax *syntax = parser->syntax;
    for (uint32_t i = 0; open && i < syntax->wall_count; i++) {
        const bale_token *end = end_of_same_call(parser, open, parser->wall_blocks[i]);
        if (end && syntax->walls[i].action == rule->action) {
            rule->block_number = syntax->walls[i].number;
            rule->block_statement = syntax->walls[i].statement;
            parser->token = end;
            open = NULL;
        }
    }
    size_t count = syntax->wall_count;
    BALE_APPEND(parser->wall_blocks, count, open); // NOLINT(bugprone-sizeof-expression): a list of pointers
    return BALE_OK;
}

static bale_status parse_wall(bale_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bale_wall_rule rule = {.keeps_in = bale_spells(parser->source, statement->at, "wall"),
                           .number = syntax->wall_count + 1};
    BALE_TRY(bale_parse_expression(parser, &statement->arguments[0]));
    while (rule.action < BALE_ACTION_COUNT && !bale_accept(parser, actions[rule.action]))
        rule.action++;
    if (rule.action == BALE_ACTION_COUNT)
        return bale_expected(parser, "what happens at a hit: bounce, stop, wrap or pass");
    const bale_token *next = parser->token;
    while (next->kind == BALE_TOKEN_NEWLINE)
        next++;
    rule.has_block = bale_token_is(parser, next, "{");
    rule.statement = syntax->statement_count; /* which is added next */
    rule.block_number = rule.number;
    rule.block_statement = rule.statement;
    BALE_TRY(share_block(parser, rule.has_block ? next : NULL, &rule));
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
    {"angles", "", BALE_DO_SETTING, false},
    {"table", "", BALE_DO_DATA, false},
    {"grid", "", BALE_DO_DATA, false},
    {"def", "", BALE_DO_DEF, false},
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
    {"while", "n", BALE_DO_WHILE, false},
    {"break", "", BALE_DO_BREAK, false},
    {"return", "", BALE_DO_RETURN, false},
    {"advect", "v", BALE_DO_ADVECT, false},
    {0},
};

static bale_status parse_statement(bale_parser *parser, const keyword *keywords);

static const keyword *find_keyword(const bale_parser *parser, const keyword *keywords)
{
    while (keywords->spelling && !bale_token_is(parser, parser->token, keywords->spelling))
        keywords++;
    return keywords->spelling ? keywords : NULL;
}

static bale_status unknown_keyword(const bale_parser *parser, const keyword *keywords)
{
    const bool outer = keywords == outer_keywords;
    const bale_source *source = parser->source;
    const bale_span at = parser->token->at;
    if (parser->token->kind != BALE_TOKEN_NAME)
        return bale_expected(parser, outer ? "a setting, a declaration or a block" : "a command");
    const bale_word_use use = outer ? BALE_AS_SETTING : BALE_AS_COMMAND;
    const char *foreign = bale_foreign_word_hint(source, at, use);
    const char *otherwise = outer ? "" : "; is a '}' missing?";
    if (find_keyword(parser, outer ? inner_keywords : outer_keywords))
        return bale_source_fail(source, at, "'%.*s' belongs %s%s", BALE_SPAN_TEXT(source, at),
                                outer ? "inside a start or step block" : "outside any block",
                                foreign ? foreign : otherwise);
    if (bale_find_definition(parser, parser->token) && !outer)
        return bale_source_fail(source, at, "a call needs parentheses, and only a procedure can be a command");
    if (parser->token[1].kind == BALE_TOKEN_SIGN && bale_token_is(parser, parser->token + 2, "="))
        return bale_source_fail(source, at, "there is no '%s='; write the whole, as in a = a + 1",
                                parser->token[1].sign);
    if (bale_token_is(parser, parser->token + 1, "[") && !outer)
        return bale_source_fail(source, at, "a table cannot change; a var can, and a tally can be added to");
    if (bale_token_is(parser, parser->token, "else"))
        return bale_source_fail(source, at, "this 'else' follows no 'if'");
    if (bale_token_is(parser, parser->token + 1, "."))
        return bale_source_fail(source, at, "one part of a vector cannot be set; give the whole, with vec(x, y, z)");
    bale_spelling spelling = bale_spelling_of(source->text + at.offset, at.length);
    for (; keywords->spelling; keywords++)
        bale_spelling_offer(&spelling, keywords->spelling);
    if (!outer)
        bale_offer_definitions(parser, &spelling);
    return bale_source_fail(source, at, "unknown %s '%.*s'%s", outer ? "setting or declaration" : "command",
                            BALE_SPAN_TEXT(source, at), bale_word_hint(source, at, use, &spelling).text);
}

static void skip_separators(bale_parser *parser)
{
    do
        bale_skip_newlines(parser);
    while (bale_accept(parser, ";"));
}

bale_status bale_parse_block(bale_parser *parser)
{
    const bale_token *before = parser->token;
    bale_skip_newlines(parser);
    const bale_span open = parser->token->at;
    if (!bale_accept(parser, "{")) {
        parser->token = before;
        return bale_expected(parser, bale_token_is(parser, before, "=") ? "'{' or '=='" : "'{'");
    }
    BALE_TRY(bale_descend(parser, &parser->open_blocks));
    for (skip_separators(parser); !bale_accept(parser, "}"); skip_separators(parser)) {
        if (parser->token->kind == BALE_TOKEN_END)
            return bale_source_fail(parser->source, open, "this '{' is never closed");
        BALE_TRY(parse_statement(parser, inner_keywords));
    }
    parser->open_blocks--;
    return BALE_OK;
}

static bale_status parse_else(bale_parser *parser)
{
    const bale_token *before = parser->token;
    bale_skip_newlines(parser);
    if (!bale_accept(parser, "else") || bale_token_is(parser, parser->token, "=")) {
        parser->token = before;
        return BALE_OK;
    }
    if (!bale_token_is(parser, parser->token, "if"))
        return bale_parse_block(parser);
    BALE_TRY(bale_descend(parser, &parser->open_blocks));
    BALE_TRY(parse_statement(parser, inner_keywords));
    parser->open_blocks--;
    return BALE_OK;
}

static bale_status parse_tally_name(bale_parser *parser, bale_statement *statement)
{
    if (parser->token->kind != BALE_TOKEN_NAME)
        return bale_expected(parser, "the name of a tally");
    statement->tally = parser->token++->at;
    return bale_expect_comma(parser, "',' and the value to add");
}

static bool is_at_end_of_statement(const bale_parser *parser)
{
    const bale_token *next = parser->token;
    return next->kind == BALE_TOKEN_END || next->kind == BALE_TOKEN_NEWLINE || bale_token_is(parser, next, ";") ||
           bale_token_is(parser, next, "}");
}

static bale_status parse_values(bale_parser *parser, bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    for (size_t i = 0; statement->signature[i]; i++) {
        if (i > 0 && (kind == BALE_DO_AIM || kind == BALE_DO_ADD) && !bale_token_is(parser, parser->token, ",")) {
            statement->signature = kind == BALE_DO_AIM ? "v" : "n";
            break;
        }
        if (i > 0)
            BALE_TRY(bale_expect_comma(parser, "',' and another argument"));
        bale_expression *argument = &statement->arguments[i];
        BALE_TRY(bale_parse_expression(parser, argument));
        if (statement->signature[i] == 'd')
            BALE_TRY(bale_take_as_angle(parser, &(uint32_t){argument->end - 1}));
        argument->end = parser->syntax->node_count;
    }
    return BALE_OK;
}

/* The operator of += and the like, or BALE_WORD_COUNT. */
static bale_word compound_operator(const bale_token *token)
{
    for (bale_word word = BALE_WORD_ADD; word <= BALE_WORD_DIVIDE; word++)
        if (*token->sign == *bale_words[word].spelling && token->sign[1] == '=')
            return word;
    return BALE_WORD_COUNT;
}

/* NAME = e, and for an assignment also NAME += e and the like. */
static bale_status parse_named_value(bale_parser *parser, bale_statement *statement)
{
    BALE_TRY(bale_parse_name(parser, &statement->at));
    const bale_node operation = {.word = compound_operator(parser->token), .at = parser->token->at};
    if (operation.word == BALE_WORD_COUNT || statement->kind != BALE_DO_ASSIGN) {
        BALE_TRY(bale_expect_equals(parser));
        return bale_parse_expression(parser, statement->arguments);
    }
    parser->token++;
    bale_skip_newlines(parser);
    BALE_TRY(bale_parse_expression(parser, statement->arguments));
    const uint32_t value = bale_last_node(parser);
    BALE_TRY(bale_add_node(parser, (bale_node){.word = BALE_WORD_NAME, .at = statement->at}));
    BALE_TRY(bale_add_node(parser, (bale_node){operation.word, operation.at, .arguments = {value + 1, value}}));
    statement->arguments->end = parser->syntax->node_count;
    return BALE_OK;
}

/* Not `every log(100)`, or `every log + 1`, where it is a function or a param. */
static bool accept_log(bale_parser *parser)
{
    const bool is_log = bale_token_is(parser, parser->token, "log") &&
                        (parser->token[1].kind == BALE_TOKEN_NUMBER || parser->token[1].kind == BALE_TOKEN_NAME);
    parser->token += is_log;
    return is_log;
}

static bale_status parse_arguments(bale_parser *parser, bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    if (kind >= BALE_DO_FORWARD && kind < BALE_DO_GOTO)
        statement->symbol = parser->moves++;
    if (kind == BALE_DO_SETTING && bale_spells(parser->source, statement->at, "every"))
        parser->syntax->is_every_log = accept_log(parser);
    if (*statement->signature == '*')
        return parse_named_value(parser, statement);
    switch (kind) {
    case BALE_DO_WALL: return parse_wall(parser, statement);
    case BALE_DO_STATISTIC: return bale_parse_statistic(parser, statement);
    case BALE_DO_DATA: return bale_parse_data(parser, statement);
    case BALE_DO_ADVECT: return bale_parse_advect(parser, statement);
    case BALE_DO_RETURN: statement->signature = is_at_end_of_statement(parser) ? "" : "*"; break;
    case BALE_DO_ADD: BALE_TRY(parse_tally_name(parser, statement)); break;
    default: break;
    }
    return parse_values(parser, statement);
}

static bale_status apply_setting(bale_parser *parser, const bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bool repeated = false;
    const bool is_store = bale_spells(parser->source, statement->at, "store");
    if (is_store || bale_spells(parser->source, statement->at, "precision")) {
        bale_precision *precision = is_store ? &syntax->store : &syntax->precision;
        repeated = *precision != BALE_PRECISION_AUTO;
        *precision = bale_accept(parser, "f64") ? BALE_F64 : BALE_F32;
        if (*precision == BALE_F32 && !bale_accept(parser, "f32"))
            return bale_expected(parser, "f32 or f64");
    } else if (bale_spells(parser->source, statement->at, "angles")) {
        repeated = syntax->has_angles;
        syntax->has_angles = true;
        if (!bale_accept(parser, "degrees") && !bale_accept(parser, "radians"))
            return bale_expected(parser, "degrees or radians");
    } else if (bale_spells(parser->source, statement->at, "turns")) {
        repeated = parser->turns_given;
        parser->turns_given = true;
        syntax->compass = bale_accept(parser, "compass");
        if (!syntax->compass && !bale_accept(parser, "local"))
            return bale_expected(parser, "local or compass");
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

static bool is_at_assignment(const bale_parser *parser)
{
    const bale_token *first = parser->token;
    return first->kind == BALE_TOKEN_NAME &&
           (bale_token_is(parser, first + 1, "=") || compound_operator(first + 1) != BALE_WORD_COUNT);
}

static bale_status refuse_in_kernel(const bale_parser *parser, const keyword *word)
{
    const bale_span at = parser->token->at;
    const bale_statement_kind kind = word->kind;
    const bool is_allowed = kind == BALE_DO_SHAPE || kind == BALE_DO_DATA ||
                            (kind >= BALE_DO_DEF && kind <= BALE_DO_CALL) ||
                            bale_spells(parser->source, at, "angles") || bale_spells(parser->source, at, "seed");
    if (is_allowed || at.offset >= parser->syntax->kernel_length)
        return BALE_OK;
    return bale_source_fail(parser->source, at,
                            "'%.*s' is for a swarm; a kernel has no turtles, only its arguments and what 'let' names",
                            BALE_SPAN_TEXT(parser->source, at));
}

/* Everything of a statement up to its block. */
static bale_status parse_head(bale_parser *parser, const keyword *keywords, bale_statement *statement)
{
    const bale_token *first = parser->token;
    *statement = (bale_statement){.kind = BALE_DO_ASSIGN, .signature = "*", .at = first->at};
    const keyword *word = find_keyword(parser, keywords);
    if (!is_at_assignment(parser)) {
        if (!word)
            return unknown_keyword(parser, keywords);
        BALE_TRY(refuse_in_kernel(parser, word));
        statement->kind = word->kind;
        statement->signature = word->signature;
        statement->reversed = word->reversed;
        parser->token++;
    } else if (keywords == outer_keywords) {
        return bale_source_fail(parser->source, first->at, "%s",
                                word ? "this takes no '='" : "a name is declared with 'param' or 'var'");
    }
    const bool was_in_statistic = parser->in_statistic;
    parser->in_statistic |= statement->kind == BALE_DO_STATISTIC || statement->kind == BALE_DO_ADD;
    BALE_TRY(parse_arguments(parser, statement));
    parser->in_statistic = was_in_statistic;
    return statement->kind == BALE_DO_SETTING ? apply_setting(parser, statement) : BALE_OK;
}

static bool has_block(const bale_syntax *syntax, const bale_statement *statement)
{
    const bale_statement_kind kind = statement->kind;
    return kind == BALE_DO_START || kind == BALE_DO_STEP || (kind >= BALE_DO_IF && kind <= BALE_DO_WHILE) ||
           (kind == BALE_DO_WALL && bale_owns_block(&syntax->walls[statement->symbol]));
}

static bale_status end_statement(const bale_parser *parser)
{
    return is_at_end_of_statement(parser) ? BALE_OK : bale_expected(parser, "the end of the statement");
}

static bale_status parse_statement(bale_parser *parser, const keyword *keywords)
{
    bale_syntax *syntax = parser->syntax;
    const bale_definition *called = keywords == inner_keywords ? bale_find_definition(parser, parser->token) : NULL;
    if (called && called->formals && bale_token_is(parser, parser->token + 1, "(")) {
        BALE_TRY(bale_call_procedure(parser));
        return end_statement(parser);
    }
    bale_statement statement;
    BALE_TRY(parse_head(parser, keywords, &statement));
    if (statement.kind == BALE_DO_DEF) {
        BALE_TRY(bale_parse_definition(parser));
        return bale_token_is(parser, parser->token - 1, "}") ? BALE_OK : end_statement(parser);
    }
    uint32_t index = 0;
    BALE_TRY(bale_open_statement(parser, statement, &index));
    BALE_TRY(has_block(syntax, &statement) ? bale_parse_block(parser) : end_statement(parser));
    bale_close_statement(parser, index);
    if (statement.kind == BALE_DO_IF)
        BALE_TRY(parse_else(parser));
    syntax->statements[index].end = syntax->statement_count;
    return BALE_OK;
}

/* Finds what changes how the rest is read, wherever it stands. */
static bale_status look_ahead(bale_parser *parser)
{
    bool starts_statement = true;
    for (const bale_token *token = parser->token; token->kind != BALE_TOKEN_END; token++) {
        if (starts_statement && token[1].kind == BALE_TOKEN_NAME) {
            parser->has_tables |= bale_token_is(parser, token, "table");
            parser->in_radians |= bale_token_is(parser, token, "angles") && bale_token_is(parser, token + 1, "radians");
            if (bale_token_is(parser, token, "def") || bale_token_is(parser, token, "grid"))
                BALE_TRY(bale_note_definition(parser, token));
        }
        starts_statement = token->kind == BALE_TOKEN_NEWLINE || bale_is_one_of(*token->sign, ";}");
    }
    return BALE_OK;
}

static bool is_in_kernel(const bale_parser *parser)
{
    return parser->token->at.offset < parser->syntax->kernel_length && parser->token->kind != BALE_TOKEN_END;
}

static bool is_at_kernel_statement(const bale_parser *parser)
{
    return is_in_kernel(parser) && (is_at_assignment(parser) || !find_keyword(parser, outer_keywords));
}

/* Those up to the next declaration make a step block. */
static bale_status parse_kernel_statements(bale_parser *parser)
{
    uint32_t index = 0;
    BALE_TRY(bale_open_statement(parser, (bale_statement){BALE_DO_STEP, parser->token->at, .signature = ""}, &index));
    for (; is_at_kernel_statement(parser); skip_separators(parser))
        BALE_TRY(parse_statement(parser, inner_keywords));
    bale_close_statement(parser, index);
    return BALE_OK;
}

static bale_status parse_model(bale_parser *parser)
{
    BALE_TRY(look_ahead(parser));
    skip_separators(parser);
    if (parser->token->kind == BALE_TOKEN_END)
        return bale_source_fail(parser->source, (bale_span){0}, "%s",
                                parser->syntax->kernel_length ? "the kernel is empty; try  x += dt * v"
                                                              : "the model is empty; try  step { fd 1; lt 10 }");
    const bale_token *first = parser->token;
    while (is_in_kernel(parser))
        parser->token++;
    for (skip_separators(parser); parser->token->kind != BALE_TOKEN_END; skip_separators(parser))
        BALE_TRY(parse_statement(parser, outer_keywords));
    for (parser->token = first; is_in_kernel(parser); skip_separators(parser)) /* after its arguments' declarations */
        BALE_TRY(is_at_kernel_statement(parser) ? parse_kernel_statements(parser)
                                                : parse_statement(parser, outer_keywords));
    for (uint32_t i = 0; i < parser->syntax->node_count; i++) {
        bale_node *node = &parser->syntax->nodes[i];
        if (node->site >= BALE_SITE_OF_STATISTIC)
            node->site = node->site - BALE_SITE_OF_STATISTIC + parser->sites[false];
    }
    return BALE_OK;
}

/* Otherwise a misspelt name would leave the model to read its file. */
static bale_status check_data_is_named(const bale_parser *parser)
{
    for (const bale_model_data *data = parser->data; data && data < parser->data + parser->data_count; data++) {
        bool is_named = false;
        for (const bale_token *token = parser->token; token->kind != BALE_TOKEN_END; token++)
            is_named |= token->kind == BALE_TOKEN_TEXT && token->at.length == strlen(data->name) + 2 &&
                        memcmp(parser->source->text + token->at.offset + 1, data->name, token->at.length - 2) == 0;
        if (!is_named)
            return bale_fail(BALE_EARGUMENT,
                             "%s names no file \"%s\"; data goes by the name that the model has in quotes",
                             parser->source->name, data->name);
    }
    return BALE_OK;
}

bale_status bale_parse_swarm(bale_syntax *syntax, const bale_model_data *data, size_t data_count)
{
    bale_token *tokens = NULL;
    bale_status status = bale_tokenize(&syntax->source, &tokens);
    bale_parser parser = {syntax, &syntax->source, tokens, data, .data_count = data_count};
    if (status == BALE_OK)
        status = check_data_is_named(&parser);
    if (status == BALE_OK)
        status = parse_model(&parser);
    for (size_t i = 0; i < parser.definition_count; i++)
        free(parser.definitions[i].name);
    free((void *)parser.wall_blocks);
    free(parser.definitions);
    free(tokens);
    return status;
}

bale_status bale_syntax_parse(bale_syntax *syntax, const bale_model_data *data, size_t data_count)
{
    BALE_TRY(bale_parse_swarm(syntax, data, data_count));
    return bale_check_swarm(syntax);
}
