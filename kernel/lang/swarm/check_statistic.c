#include "lang/swarm/checker.h"

static bale_status check_number(bale_checker *checker, bale_expression expression, const char *what, bool or_vector)
{
    if (expression.first == expression.end)
        return BALE_OK;
    BALE_TRY(bale_check_expression(checker, expression));
    const char type = bale_result_of(checker->syntax, expression)->type;
    if (type == 'n' || (type == 'v' && or_vector))
        return BALE_OK;
    return bale_source_fail(checker->source, expression.at, "%s must be a number%s, but this is %s", what,
                            or_vector ? " or a vector" : "", bale_type_name(type));
}

bale_status bale_check_bins(bale_checker *checker, const bale_statistic_rule *rule)
{
    BALE_TRY(check_number(checker, rule->low, "the low end of a range", false));
    BALE_TRY(check_number(checker, rule->high, "the high end of a range", false));
    return check_number(checker, rule->bins, "the number of bins", false);
}

bale_status bale_check_statistic(bale_checker *checker, const bale_statistic_rule *rule)
{
    if (rule->kind == BALE_TALLY && !rule->added_to)
        return bale_source_warn(checker->source, rule->at, "no 'add' names this tally, so it will stay empty");
    const bool is_mean = rule->kind == BALE_MEAN;
    BALE_TRY(check_number(checker, rule->value, is_mean ? "a mean's value" : "a histogram's value", is_mean));
    BALE_TRY(check_number(checker, rule->weight, "a weight", false));
    return check_number(checker, rule->condition, "a condition", false);
}

bale_status bale_check_add(bale_checker *checker, bale_statement *statement)
{
    const bale_syntax *syntax = checker->syntax;
    const bale_source *source = checker->source;
    const bale_span at = statement->tally;
    bale_statistic_rule *rule = bale_syntax_find_statistic(syntax, at);
    if (!rule) {
        bale_spelling spelling = bale_spelling_of(source->text + at.offset, at.length);
        for (uint32_t i = 0; i < syntax->statistic_count; i++)
            bale_spelling_offer(&spelling, syntax->statistics[i].name);
        return bale_source_fail(source, at, "there is no tally '%.*s'%s", BALE_SPAN_TEXT(source, at),
                                spelling.nearest ? bale_spelling_hint(&spelling).text
                                                 : "; declare it with  tally NAME = lo, hi, bins");
    }
    if (rule->kind != BALE_TALLY)
        return bale_source_fail(source, at, "'%s' is taken at each frame; only a tally can be added to", rule->name);
    rule->added_to = true;
    rule->weighted |= statement->signature[1] != '\0';
    statement->symbol = (uint32_t)(rule - syntax->statistics);
    return BALE_OK;
}
