/* The operators of an L-system.
 * In cpfg, ^ groups to the left and binds less tightly than a sign. In logo it does as in a swarm. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>

typedef enum { OR = 1, AND, NOT, EQUALITY, ORDER, SUM, PRODUCT, SIGN, POWER, OPERAND } precedence;

typedef struct {
    const char *sign;
    bale_word word;
    precedence binds;
} infix;

/* A sign comes before any that it starts with. The book writes =, & and | in conditions. */
static const infix infixes[] = {{"||", BALE_WORD_OR, OR},
                                {"|", BALE_WORD_OR, OR},
                                {"or", BALE_WORD_OR, OR},
                                {"&&", BALE_WORD_AND, AND},
                                {"&", BALE_WORD_AND, AND},
                                {"and", BALE_WORD_AND, AND},
                                {"==", BALE_WORD_EQUAL, EQUALITY},
                                {"=", BALE_WORD_EQUAL, EQUALITY},
                                {"!=", BALE_WORD_NOT_EQUAL, EQUALITY},
                                {"<>", BALE_WORD_NOT_EQUAL, EQUALITY},
                                {"<=", BALE_WORD_LESS_EQUAL, ORDER},
                                {">=", BALE_WORD_GREATER_EQUAL, ORDER},
                                {"<", BALE_WORD_LESS, ORDER},
                                {">", BALE_WORD_GREATER, ORDER},
                                {"+", BALE_WORD_ADD, SUM},
                                {"-", BALE_WORD_SUBTRACT, SUM},
                                {"*", BALE_WORD_MULTIPLY, PRODUCT},
                                {"/", BALE_WORD_DIVIDE, PRODUCT},
                                {"%", BALE_WORD_MOD, PRODUCT},
                                {"^", BALE_WORD_POWER, POWER}};

static bale_status scan_binding(bale_scanner *s, precedence least);

static bale_status scan_nested(bale_scanner *s, precedence least)
{
    BALE_TRY(bale_scanner_descend(s));
    BALE_TRY(scan_binding(s, least));
    s->nesting--;
    return BALE_OK;
}

static bale_status scan_name(bale_scanner *s, bale_excerpt name)
{
    s->at += name.length;
    if (bale_scanner_accept(s, "("))
        return bale_scan_call(s, name);
    if (bale_scanner_peek(s) == '[')
        return bale_refuse_array(s, name);
    s->at = bale_excerpt_end(name);
    bale_node node;
    return bale_resolve_name(s, name, &node) ? bale_grammar_add_node(s->grammar, node)
                                             : bale_refuse_unknown_name(s, name);
}

static bale_status scan_number(bale_scanner *s)
{
    const char *start = s->at;
    char *after = NULL;
    const double value = bale_strtod(start, &after);
    const size_t length = (size_t)(after - start);
    bool is_decimal = length > 0 && after <= s->end && isfinite(value);
    for (size_t i = 0; i < length; i++)
        is_decimal &= bale_is_one_of(start[i], BALE_DIGITS ".eE+-");
    if (!is_decimal)
        return bale_scanner_fail(s, start, start, "expected a value");
    s->at = after;
    return bale_grammar_add_node(
        s->grammar, (bale_node){.word = BALE_WORD_LITERAL, .at = bale_scanner_span(s, start, after), .literal = value});
}

static bale_status scan_prefixed(bale_scanner *s, bale_word word, precedence least)
{
    bale_node node = {.word = word, .at = bale_scanner_span(s, s->at - 1, s->at)};
    BALE_TRY(scan_nested(s, least));
    node.arguments[0] = bale_scanner_last_node(s);
    return bale_grammar_add_node(s->grammar, node);
}

static bale_status scan_operand(bale_scanner *s)
{
    const precedence after_sign = bale_scanner_is_logo(s) ? SIGN : OPERAND;
    if (bale_scanner_accept(s, "(")) {
        BALE_TRY(scan_nested(s, OR));
        return bale_scanner_expect(s, ")");
    }
    if (bale_scanner_accept(s, "+"))
        return scan_nested(s, after_sign);
    if (bale_scanner_accept(s, "-"))
        return scan_prefixed(s, BALE_WORD_NEGATE, after_sign);
    if (bale_scanner_accept(s, "!"))
        return scan_prefixed(s, BALE_WORD_NOT, after_sign);
    if (bale_scanner_is_logo(s) && bale_scanner_accept(s, "not"))
        return scan_prefixed(s, BALE_WORD_NOT, NOT);
    const bale_excerpt name = bale_scanner_peek_name(s);
    return name.length > 0 ? scan_name(s, name) : scan_number(s);
}

static const infix *accept_infix(bale_scanner *s, precedence least)
{
    const char *before = s->at;
    const infix *found = infixes;
    while (found < infixes + BALE_COUNT_OF(infixes) && !bale_scanner_accept(s, found->sign))
        found++;
    if (found < infixes + BALE_COUNT_OF(infixes) && found->binds >= least &&
        (bale_scanner_is_logo(s) || !bale_is_one_of(*found->sign, BALE_LETTERS)) &&
        !(s->in_assignment && strcmp(found->sign, "=") == 0))
        return found;
    s->at = before;
    return NULL;
}

/* A parameter is stored in f32, so A(W) has a t that is not quite W. Both sides of a comparison with such a number are
 * rounded likewise, and so is any constant that it meets in a condition, as in t - W >= 0. */
static bale_status round_alike(bale_scanner *s, bale_node *operation)
{
    const bale_node sides[] = {s->grammar->nodes[operation->arguments[0]], s->grammar->nodes[operation->arguments[1]]};
    if (!(sides[0].is_rounded || sides[1].is_rounded) || sides[0].is_random || sides[1].is_random)
        return BALE_OK;
    const bool is_arithmetic = operation->word >= BALE_WORD_ADD && operation->word <= BALE_WORD_DIVIDE;
    for (size_t i = 0; i < 2; i++) {
        const bool is_f32 = sides[i].word == BALE_WORD_NAME && sides[i].is_rounded;
        if (is_f32 || !(bale_word_compares(operation->word) || (s->in_condition && is_arithmetic && !sides[i].varies)))
            continue;
        BALE_TRY(bale_grammar_add_node(s->grammar, (bale_node){.word = BALE_WORD_NAME,
                                                               .at = sides[i].at,
                                                               .arguments = {operation->arguments[i]},
                                                               .site = BALE_NAME_OF_VARIABLE}));
        operation->arguments[i] = bale_scanner_last_node(s);
    }
    return BALE_OK;
}

/* An expression whose operators all bind at least so tightly. */
static bale_status scan_binding(bale_scanner *s, precedence least)
{
    BALE_TRY(scan_operand(s));
    for (const infix *next = accept_infix(s, least); next; next = accept_infix(s, least)) {
        bale_node node = {.word = next->word,
                          .at = bale_scanner_span(s, s->at - strlen(next->sign), s->at),
                          .arguments = {bale_scanner_last_node(s)}};
        BALE_TRY(next->binds == POWER && bale_scanner_is_logo(s) ? scan_nested(s, POWER)
                                                                 : scan_binding(s, next->binds + 1));
        node.arguments[1] = bale_scanner_last_node(s);
        BALE_TRY(round_alike(s, &node));
        BALE_TRY(node.word == BALE_WORD_MOD ? bale_add_remainder(s, node.at, node.arguments[0], node.arguments[1])
                                            : bale_grammar_add_node(s->grammar, node));
    }
    return BALE_OK;
}

bale_status bale_scan_expression(bale_scanner *s, bale_expression *expression)
{
    bale_scanner_peek(s);
    const char *start = s->at;
    expression->first = s->grammar->node_count;
    BALE_TRY(scan_nested(s, OR));
    expression->end = s->grammar->node_count;
    expression->at = bale_scanner_span(s, start, s->at);
    return BALE_OK;
}

bale_status bale_scan_condition(bale_scanner *s, bale_expression *expression)
{
    s->in_condition = true;
    const bale_status status = bale_scan_expression(s, expression);
    s->in_condition = false;
    return status;
}

bool bale_is_literal(const bale_grammar *grammar, bale_expression expression, double value)
{
    const bale_node *result = &grammar->nodes[expression.end - 1];
    return result->word == BALE_WORD_LITERAL && result->literal == value;
}
