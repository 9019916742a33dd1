/* Parses means, histograms and tallies. */
#include "lang/swarm/parser.h"

#include "base/memory.h"

#include <string.h>

static bale_status parse_next(bale_parser *parser, const char *what, bale_expression *expression)
{
    BALE_TRY(bale_expect_comma(parser, what));
    return bale_parse_expression(parser, expression);
}

/* cells(box, nx, ny[, nz]) */
static bale_status parse_cells(bale_parser *parser, bale_statistic_rule *rule)
{
    const bale_token *open = parser->token + 1;
    parser->token += 2;
    BALE_TRY(bale_descend(parser, &parser->open_parentheses));
    BALE_TRY(bale_parse_expression(parser, &rule->box));
    for (size_t k = 0; k < 2 || (k == 2 && bale_token_is(parser, parser->token, ",")); k++)
        BALE_TRY(parse_next(parser, "',' and the cells along x, y and z", &rule->cells[k]));
    return bale_close_bracket(parser, open);
}

static bale_status parse_bins(bale_parser *parser, bale_statistic_rule *rule)
{
    if (bale_token_is(parser, parser->token, "cells") && bale_token_is(parser, parser->token + 1, "(") &&
        !bale_find_definition(parser, parser->token))
        return parse_cells(parser, rule);
    BALE_TRY(bale_parse_expression(parser, &rule->low));
    BALE_TRY(parse_next(parser, "',' and the high end of the range", &rule->high));
    return parse_next(parser, "',' and the number of bins", &rule->bins);
}

/* [k < N] */
static bale_status parse_indices(bale_parser *parser, bale_statistic_rule *rule)
{
    const bale_token *open = parser->token++;
    BALE_TRY(bale_descend(parser, &parser->open_parentheses));
    BALE_TRY(bale_parse_name(parser, &rule->index));
    if (!bale_accept(parser, "<"))
        return bale_expected(parser, "'<' and the number of means");
    BALE_TRY(bale_parse_expression(parser, &rule->bins));
    return bale_close_bracket(parser, open);
}

static bale_status parse_parts(bale_parser *parser, bale_statistic_rule *rule)
{
    if (rule->kind == BALE_MEAN && bale_token_is(parser, parser->token, "["))
        BALE_TRY(parse_indices(parser, rule));
    BALE_TRY(bale_expect_equals(parser));
    if (rule->kind != BALE_TALLY)
        BALE_TRY(bale_parse_expression(parser, &rule->value));
    if (rule->kind == BALE_HISTOGRAM)
        BALE_TRY(bale_expect_comma(parser, "',' and then lo, hi, bins"));
    if (rule->kind != BALE_MEAN)
        BALE_TRY(parse_bins(parser, rule));
    rule->weighted = rule->kind == BALE_HISTOGRAM && bale_token_is(parser, parser->token, ",");
    if (rule->weighted)
        BALE_TRY(parse_next(parser, "','", &rule->weight));
    if (rule->kind == BALE_TALLY && bale_token_is(parser, parser->token, ","))
        return bale_source_fail(parser->source, parser->token->at,
                                "a tally takes only lo, hi, bins; its values come from 'add'");
    if (rule->kind != BALE_TALLY && bale_token_is(parser, parser->token, "if"))
        return bale_expected(parser, "'where'");
    if (rule->kind != BALE_TALLY && bale_accept(parser, "where"))
        return bale_parse_expression(parser, &rule->condition);
    return BALE_OK;
}

bale_status bale_parse_statistic(bale_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    const bale_source *source = parser->source;
    bale_statistic_rule rule = {.kind = bale_spells(source, statement->at, "mean") ? BALE_MEAN : BALE_HISTOGRAM};
    if (bale_spells(source, statement->at, "tally"))
        rule.kind = BALE_TALLY;
    BALE_TRY(bale_parse_name(parser, &statement->at));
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
