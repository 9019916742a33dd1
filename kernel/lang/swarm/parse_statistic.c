/* mean NAME = e [where c], histogram NAME = e, lo, hi, bins[, weight] [where c], and tally NAME = lo, hi, bins. */
#include "lang/swarm/parser.h"

#include "base/memory.h"

#include <string.h>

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

bale_status bale_parse_statistic(bale_parser *parser, bale_statement *statement)
{
    bale_syntax *syntax = parser->syntax;
    const bale_source *source = parser->source;
    bale_statistic_rule rule = {.kind = bale_spells(source, statement->at, "mean") ? BALE_MEAN : BALE_HISTOGRAM};
    if (bale_spells(source, statement->at, "tally"))
        rule.kind = BALE_TALLY;
    BALE_TRY(bale_parse_target(parser, statement));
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
