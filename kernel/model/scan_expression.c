/* cpfg's expressions. Unlike a swarm's, ^ groups to the left and binds less tightly than a sign. */
#include "model/traced.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *sign;
    bale_word word;
    int binds;
} infixes[] = {{"||", BALE_WORD_OR, 1},        {"&&", BALE_WORD_AND, 2},        {"==", BALE_WORD_EQUAL, 3},
               {"!=", BALE_WORD_NOT_EQUAL, 3}, {"<=", BALE_WORD_LESS_EQUAL, 4}, {">=", BALE_WORD_GREATER_EQUAL, 4},
               {"<", BALE_WORD_LESS, 4},       {">", BALE_WORD_GREATER, 4},     {"+", BALE_WORD_ADD, 5},
               {"-", BALE_WORD_SUBTRACT, 5},   {"*", BALE_WORD_MULTIPLY, 6},    {"/", BALE_WORD_DIVIDE, 6},
               {"%", BALE_WORD_MOD, 6},        {"^", BALE_WORD_POWER, 7}};

static const struct {
    const char *name;
    bale_word word;
    size_t arity;
} functions[] = {{"sin", BALE_WORD_SIN, 1},     {"cos", BALE_WORD_COS, 1},     {"tan", BALE_WORD_TAN, 1},
                 {"asin", BALE_WORD_ASIN, 1},   {"acos", BALE_WORD_ACOS, 1},   {"atan", BALE_WORD_ATAN, 1},
                 {"atan2", BALE_WORD_ATAN2, 2}, {"exp", BALE_WORD_EXP, 1},     {"log", BALE_WORD_LOG, 1},
                 {"sqrt", BALE_WORD_SQRT, 1},   {"floor", BALE_WORD_FLOOR, 1}, {"fabs", BALE_WORD_ABS, 1},
                 {"abs", BALE_WORD_ABS, 1},     {"ran", BALE_WORD_UNIFORM, 1}, {"nran", BALE_WORD_NORMAL, 2}};

static bale_status scan_binding(bale_scanner *s, int least);

static uint32_t last_node(const bale_scanner *s) { return s->grammar->node_count - 1; }

static bale_status expect(bale_scanner *s, const char *sign)
{
    return bale_scanner_accept(s, sign) ? BALE_OK : bale_scanner_fail(s, s->at, s->at, "expected '%s'", sign);
}

static bale_status scan_call(bale_scanner *s, const char *name, size_t length, bale_node node)
{
    size_t i = 0;
    while (i < BALE_COUNT_OF(functions) && !bale_same_word(name, length, functions[i].name))
        i++;
    if (i == BALE_COUNT_OF(functions))
        return bale_source_fail(s->source, node.at, "unknown function '%.*s'", (int)BALE_MIN(length, 80), name);
    node.word = functions[i].word;
    size_t count = 0;
    if (node.word == BALE_WORD_UNIFORM) { /* from 0 */
        BALE_TRY(bale_grammar_add_node(s->grammar, (bale_node){.word = BALE_WORD_LITERAL, .at = node.at}));
        node.arguments[count++] = last_node(s);
    }
    for (size_t k = 0; k < functions[i].arity; k++) {
        BALE_TRY(scan_binding(s, 1));
        node.arguments[count++] = last_node(s);
        BALE_TRY(expect(s, k + 1 < functions[i].arity ? "," : ")"));
    }
    return bale_grammar_add_node(s->grammar, node);
}

static bale_status scan_name(bale_scanner *s)
{
    const bale_grammar *grammar = s->grammar;
    const char *name = s->at;
    const size_t length = strspn(name, BALE_LETTERS BALE_DIGITS);
    s->at += length;
    bale_node node = {.word = BALE_WORD_NAME, .at = bale_traced_span(s->traced, name, s->at)};
    if (bale_scanner_accept(s, "("))
        return scan_call(s, name, length, node);
    for (uint32_t i = s->pattern.first; i < s->pattern.end; i++) {
        const bale_span other = grammar->arguments[i].at;
        if (other.length == length && memcmp(s->source->text + other.offset, name, length) == 0) {
            node.site = BALE_NAME_OF_ARGUMENT;
            node.symbol = i - s->pattern.first;
            return bale_grammar_add_node(s->grammar, node);
        }
    }
    bale_spelling spelling = bale_spelling_of(name, length);
    for (node.symbol = grammar->define_count; node.symbol-- > 0;) {
        const char *other = grammar->defines[node.symbol].name;
        if (strlen(other) == length && memcmp(other, name, length) == 0)
            return bale_grammar_add_node(s->grammar, node);
        bale_spelling_offer(&spelling, other);
    }
    return bale_source_fail(s->source, node.at, "unknown name '%.*s'%s", (int)BALE_MIN(length, 80), name,
                            bale_spelling_hint(&spelling).text);
}

static bale_status scan_number(bale_scanner *s)
{
    const char *start = s->at;
    char *after = NULL;
    const double value = strtod_l(start, &after, s->c_locale);
    if (after == start || after > s->end || strspn(start, BALE_DIGITS ".eE+-") < (size_t)(after - start) ||
        isinf(value))
        return bale_scanner_fail(s, start, start, "expected a value");
    s->at = after;
    return bale_grammar_add_node(
        s->grammar,
        (bale_node){.word = BALE_WORD_LITERAL, .at = bale_traced_span(s->traced, start, after), .literal = value});
}

static bale_status scan_nested_operand(bale_scanner *s);

static bale_status scan_operand(bale_scanner *s)
{
    if (++s->nesting > BALE_MAX_NESTING)
        return bale_scanner_fail(s, s->at, s->at, "this is nested more than %d deep", BALE_MAX_NESTING);
    BALE_TRY(scan_nested_operand(s));
    s->nesting--;
    return BALE_OK;
}

static bale_status scan_nested_operand(bale_scanner *s)
{
    const char first = bale_scanner_peek(s);
    const bale_span at = bale_traced_span(s->traced, s->at, s->at);
    if (first && strchr(BALE_LETTERS, first))
        return scan_name(s);
    if (!first || !strchr("(+-!", first))
        return scan_number(s);
    s->at++;
    BALE_TRY(first == '(' ? scan_binding(s, 1) : scan_operand(s));
    if (first == '(' || first == '+')
        return first == '(' ? expect(s, ")") : BALE_OK;
    return bale_grammar_add_node(
        s->grammar,
        (bale_node){.word = first == '-' ? BALE_WORD_NEGATE : BALE_WORD_NOT, .at = at, .arguments = {last_node(s)}});
}

static bale_status scan_binding(bale_scanner *s, int least)
{
    BALE_TRY(scan_operand(s));
    for (;;) {
        const char *before = s->at;
        size_t i = 0;
        while (i < BALE_COUNT_OF(infixes) && !bale_scanner_accept(s, infixes[i].sign))
            i++;
        if (i == BALE_COUNT_OF(infixes) || infixes[i].binds < least) {
            s->at = before;
            return BALE_OK;
        }
        bale_node node = {
            .word = infixes[i].word, .at = bale_traced_span(s->traced, s->at - 1, s->at), .arguments = {last_node(s)}};
        BALE_TRY(scan_binding(s, infixes[i].binds + 1));
        node.arguments[1] = last_node(s);
        BALE_TRY(bale_grammar_add_node(s->grammar, node));
    }
}

bale_status bale_scan_expression(bale_scanner *s, bale_expression *expression)
{
    bale_scanner_peek(s);
    const char *start = s->at;
    expression->first = s->grammar->node_count;
    BALE_TRY(scan_binding(s, 1));
    expression->end = s->grammar->node_count;
    expression->at = bale_traced_span(s->traced, start, s->at);
    return BALE_OK;
}
