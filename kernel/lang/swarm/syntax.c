#include "lang/swarm/syntax.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const bale_setting_names[BALE_SETTING_COUNT] = {"turtles", "steps", "every", "timestep", "seed"};

void bale_syntax_free(bale_syntax *syntax)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        free(syntax->symbols[i].name);
    for (uint32_t i = 0; i < syntax->input_count; i++)
        bale_model_input_free(&syntax->inputs[i]);
    for (uint32_t i = 0; i < syntax->statistic_count; i++)
        free(syntax->statistics[i].name);
    free(syntax->statistics);
    free(syntax->walls);
    free(syntax->inputs);
    free(syntax->symbols);
    free(syntax->statements);
    free(syntax->nodes);
    bale_source_free(&syntax->source);
}

/* `steps 0.3 / 0.1` means 3, although the quotient falls short of it. Past 2^53, a double skips whole numbers. */
bool bale_is_count(double value, int64_t least)
{
    const double whole = round(value);
    return fabs(value - whole) <= fmin(BALE_COUNT_TOLERANCE * whole, BALE_MOST_COUNT_SHORTFALL) &&
           whole >= (double)least && whole < 0x1p53;
}

const bale_node *bale_syntax_find_use(const bale_syntax *syntax, bale_word word)
{
    for (uint32_t i = 0; i < syntax->node_count; i++)
        if (syntax->nodes[i].word == word)
            return &syntax->nodes[i];
    return NULL;
}

bool bale_expression_uses(const bale_syntax *syntax, bale_expression expression, bool (*test)(bale_word))
{
    for (uint32_t i = expression.first; i < expression.end; i++)
        if (test(syntax->nodes[i].word))
            return true;
    return false;
}

const bale_symbol *bale_syntax_find_symbol(const bale_syntax *syntax, bale_statement_kind kind, const char *name)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        if (syntax->symbols[i].kind == kind && strcmp(syntax->symbols[i].name, name) == 0)
            return &syntax->symbols[i];
    return NULL;
}

const bale_symbol *bale_syntax_nth_symbol(const bale_syntax *syntax, bale_statement_kind kind, size_t index)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        if (syntax->symbols[i].kind == kind && index-- == 0)
            return &syntax->symbols[i];
    return NULL;
}

void bale_syntax_offer_symbols(const bale_syntax *syntax, bale_statement_kind kind, bale_spelling *spelling)
{
    for (uint32_t i = 0; i < syntax->symbol_count; i++)
        if (syntax->symbols[i].kind == kind)
            bale_spelling_offer(spelling, syntax->symbols[i].name);
}

bale_statistic_rule *bale_syntax_find_statistic(const bale_syntax *syntax, bale_span name)
{
    for (uint32_t i = 0; i < syntax->statistic_count; i++) {
        bale_statistic_rule *rule = &syntax->statistics[i];
        if (rule->at.length == name.length && memcmp(rule->name, syntax->source.text + name.offset, name.length) == 0)
            return rule;
    }
    return NULL;
}

bool bale_statistics_use(const bale_syntax *syntax, bool (*test)(bale_word))
{
    for (uint32_t i = 0; i < syntax->statistic_count; i++) {
        const bale_statistic_rule *rule = &syntax->statistics[i];
        const bale_expression parts[] = {rule->value, rule->weight, rule->condition};
        for (size_t k = 0; k < BALE_COUNT_OF(parts); k++)
            if (bale_expression_uses(syntax, parts[k], test))
                return true;
    }
    return false;
}
