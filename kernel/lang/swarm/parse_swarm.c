/* The settings, declarations and statements of a swarm model. */
#include "lang/swarm/parser.h"

#include "base/memory.h"
#include "lang/expr/hints.h"

#include <string.h>

/* NAME = */
static bale_status parse_target(bale_parser *parser, bale_statement *statement)
{
    const bale_token *name = parser->token;
    if (name->kind != BALE_TOKEN_NAME || bale_token_is(parser, name, "and") || bale_token_is(parser, name, "or") ||
        bale_token_is(parser, name, "not"))
        return bale_parser_expected(parser, "a name");
    statement->at = name->at;
    parser->token++;
    if (!bale_parser_accept(parser, "="))
        return bale_parser_expected(parser, "'=' and a value");
    bale_parser_skip_newlines(parser);
    return BALE_OK;
}

/* mean NAME = e [where c], histogram NAME = e, lo, hi, bins[, weight] [where c], and tally NAME = lo, hi, bins. */

static bale_status parse_next(bale_parser *parser, const char *what, bale_expression *expression)
{
    BALE_TRY(bale_parser_comma(parser, what));
    return bale_parse_expression(parser, expression);
}

static bale_status parse_parts(bale_parser *parser, bale_statistic_rule *rule)
{
    BALE_TRY(bale_parse_expression(parser, rule->kind == BALE_TALLY ? &rule->low : &rule->value));
    if (rule->kind == BALE_HISTOGRAM)
        BALE_TRY(parse_next(parser, "',' and then lo, hi, bins", &rule->low));
    if (rule->kind != BALE_MEAN) {
        BALE_TRY(parse_next(parser, "',' and the high end of the range", &rule->high));
        BALE_TRY(parse_next(parser, "',' and the number of bins", &rule->bins));
    }
    rule->weighted = rule->kind == BALE_HISTOGRAM && bale_token_is(parser, parser->token, ",");
    if (rule->weighted)
        BALE_TRY(parse_next(parser, "','", &rule->weight));
    if (rule->kind == BALE_TALLY && bale_token_is(parser, parser->token, ","))
        return bale_source_fail(parser->source, parser->token->at,
                                "a tally takes only lo, hi, bins; its values come from 'add'");
    if (rule->kind != BALE_TALLY && bale_token_is(parser, parser->token, "if"))
        return bale_parser_expected(parser, "'where'");
    if (rule->kind != BALE_TALLY && bale_parser_accept(parser, "where"))
        return bale_parse_expression(parser, &rule->condition);
    return BALE_OK;
}

static bale_status parse_statistic(bale_parser *parser, bale_statement *statement)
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

/* wall SHAPE ACTION [BLOCK], and the same for an obstacle. */

static const char *const actions[BALE_ACTION_COUNT] = {"bounce", "stop", "wrap", "pass"};

/* What follows a statement's first word. */
static bale_status parse_wall(bale_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bale_wall_rule rule = {.keeps_in = bale_spells(parser->source, statement->at, "wall"),
                           .statement = (uint32_t)(statement - syntax->statements),
                           .number = syntax->wall_count + 1};
    BALE_TRY(bale_parse_expression(parser, &statement->arguments[0]));
    while (rule.action < BALE_ACTION_COUNT && !bale_parser_accept(parser, actions[rule.action]))
        rule.action++;
    if (rule.action == BALE_ACTION_COUNT)
        return bale_parser_expected(parser, "what happens at a hit: bounce, stop, wrap or pass");
    const bale_token *next = parser->token;
    while (next->kind == BALE_TOKEN_NEWLINE)
        next++;
    rule.has_block = bale_token_is(parser, next, "{");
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
        return bale_parser_expected(parser, outer ? "a setting, a declaration or a block" : "a command");
    const bale_word_use use = outer ? BALE_AS_SETTING : BALE_AS_COMMAND;
    const char *habit = bale_habit_hint(source, at, use);
    const char *otherwise = outer ? "" : "; is a '}' missing?";
    if (find_keyword(parser, outer ? inner_keywords : outer_keywords))
        return bale_source_fail(source, at, "'%.*s' belongs %s%s", BALE_SPAN_TEXT(source, at),
                                outer ? "inside a start or step block" : "outside any block",
                                habit ? habit : otherwise);
    if (parser->token[1].kind == BALE_TOKEN_SIGN && bale_token_is(parser, parser->token + 2, "="))
        return bale_source_fail(source, at, "there is no '%s='; write the whole, as in a = a + 1",
                                parser->token[1].sign);
    if (bale_token_is(parser, parser->token, "else"))
        return bale_source_fail(source, at, "this 'else' follows no 'if'");
    if (bale_token_is(parser, parser->token + 1, "."))
        return bale_source_fail(source, at, "one part of a vector cannot be set; give the whole, with vec(x, y, z)");
    bale_spelling spelling = bale_spelling_of(source->text + at.offset, at.length);
    for (; keywords->spelling; keywords++)
        bale_spelling_offer(&spelling, keywords->spelling);
    return bale_source_fail(source, at, "unknown %s '%.*s'%s", outer ? "setting or declaration" : "command",
                            BALE_SPAN_TEXT(source, at), bale_word_hint(source, at, use, &spelling).text);
}

static void skip_separators(bale_parser *parser)
{
    do
        bale_parser_skip_newlines(parser);
    while (bale_parser_accept(parser, ";"));
}

static bale_status parse_block(bale_parser *parser)
{
    const bale_token *before = parser->token;
    bale_parser_skip_newlines(parser);
    const bale_span open = parser->token->at;
    if (!bale_parser_accept(parser, "{")) {
        parser->token = before;
        return bale_parser_expected(parser, bale_token_is(parser, before, "=") ? "'{' or '=='" : "'{'");
    }
    BALE_TRY(bale_parser_descend(parser, &parser->open_blocks));
    for (skip_separators(parser); !bale_parser_accept(parser, "}"); skip_separators(parser)) {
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
    bale_parser_skip_newlines(parser);
    if (!bale_parser_accept(parser, "else") || bale_token_is(parser, parser->token, "=")) {
        parser->token = before;
        return BALE_OK;
    }
    if (!bale_token_is(parser, parser->token, "if"))
        return parse_block(parser);
    BALE_TRY(bale_parser_descend(parser, &parser->open_blocks));
    BALE_TRY(parse_statement(parser, inner_keywords));
    parser->open_blocks--;
    return BALE_OK;
}

static bale_status parse_tally_name(bale_parser *parser, bale_statement *statement)
{
    if (parser->token->kind != BALE_TOKEN_NAME)
        return bale_parser_expected(parser, "the name of a tally");
    statement->tally = parser->token++->at;
    return bale_parser_comma(parser, "',' and the value to add");
}

static bale_status parse_arguments(bale_parser *parser, bale_statement *statement)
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
        if (i > 0 && (kind == BALE_DO_AIM || kind == BALE_DO_ADD) && !bale_token_is(parser, parser->token, ",")) {
            statement->signature = kind == BALE_DO_AIM ? "v" : "n";
            break;
        }
        if (i > 0)
            BALE_TRY(bale_parser_comma(parser, "',' and another argument"));
        BALE_TRY(bale_parse_expression(parser, &statement->arguments[i]));
    }
    return BALE_OK;
}

static bale_status apply_setting(bale_parser *parser, const bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    bool repeated = false;
    const bool is_store = bale_spells(parser->source, statement->at, "store");
    if (is_store || bale_spells(parser->source, statement->at, "precision")) {
        bale_precision *precision = is_store ? &syntax->store : &syntax->precision;
        repeated = *precision != BALE_PRECISION_AUTO;
        *precision = bale_parser_accept(parser, "f64") ? BALE_F64 : BALE_F32;
        if (*precision == BALE_F32 && !bale_parser_accept(parser, "f32"))
            return bale_parser_expected(parser, "f32 or f64");
    } else if (bale_spells(parser->source, statement->at, "turns")) {
        repeated = parser->turns_given;
        parser->turns_given = true;
        syntax->compass = bale_parser_accept(parser, "compass");
        if (!syntax->compass && !bale_parser_accept(parser, "local"))
            return bale_parser_expected(parser, "local or compass");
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
static bale_status parse_head(bale_parser *parser, const keyword *keywords, bale_statement *statement)
{
    const bale_token *first = parser->token;
    *statement = (bale_statement){.kind = BALE_DO_ASSIGN, .signature = "*", .at = first->at};
    const keyword *word = find_keyword(parser, keywords);
    if (first->kind != BALE_TOKEN_NAME || !bale_token_is(parser, first + 1, "=")) {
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

static bale_status parse_statement(bale_parser *parser, const keyword *keywords)
{
    bale_syntax *syntax = parser->syntax;
    bale_statement *statements = bale_grow(syntax->statements, syntax->statement_count, sizeof *statements);
    if (!statements)
        return bale_out_of_memory();
    syntax->statements = statements;
    const uint32_t index = syntax->statement_count++;
    BALE_TRY(parse_head(parser, keywords, &statements[index]));

    const bale_statement_kind kind = statements[index].kind;
    const bale_token *next = parser->token;
    if (kind == BALE_DO_START || kind == BALE_DO_STEP || kind == BALE_DO_IF || kind == BALE_DO_REPEAT ||
        (kind == BALE_DO_WALL && syntax->walls[statements[index].symbol].has_block))
        BALE_TRY(parse_block(parser));
    else if (next->kind != BALE_TOKEN_END && next->kind != BALE_TOKEN_NEWLINE && !bale_token_is(parser, next, ";") &&
             !bale_token_is(parser, next, "}"))
        return bale_parser_expected(parser, "the end of the statement");
    syntax->statements[index].otherwise = syntax->statement_count;
    if (kind == BALE_DO_IF)
        BALE_TRY(parse_else(parser));
    syntax->statements[index].end = syntax->statement_count;
    return BALE_OK;
}

bale_status bale_parse_swarm(bale_parser *parser)
{
    skip_separators(parser);
    if (parser->token->kind == BALE_TOKEN_END)
        return bale_source_fail(parser->source, (bale_span){0}, "the model is empty; try  step { fd 1; lt 10 }");
    for (; parser->token->kind != BALE_TOKEN_END; skip_separators(parser))
        BALE_TRY(parse_statement(parser, outer_keywords));
    for (uint32_t i = 0; i < parser->syntax->node_count; i++) {
        bale_node *node = &parser->syntax->nodes[i];
        if (node->site >= BALE_SITE_OF_STATISTIC)
            node->site = node->site - BALE_SITE_OF_STATISTIC + parser->sites[false];
    }
    return BALE_OK;
}
