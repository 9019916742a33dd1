/* One entry of a Fractint collection. Case does not count, and a rule that is given again is joined to the first. */
#include "lang/collection.h"
#include "lang/lsystem/grammar.h"
#include "lang/traced.h"

#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { AXIOM = 256, FEWEST_TURNS = 3, MOST_TURNS = 50 };

typedef struct {
    bale_grammar *grammar;
    const char *text;
    bale_traced strings[AXIOM + 1]; /* by symbol */
    const char *heads[AXIOM + 1];   /* where each was first given */
} reader;

static bale_span span_of(const reader *r, const char *at, size_t length)
{
    return (bale_span){(uint32_t)(at - r->text), (uint32_t)length};
}

static bale_status add_literal(bale_grammar *grammar, double value, bale_span at, bale_expression *expression)
{
    *expression = (bale_expression){grammar->node_count, grammar->node_count + 1, at};
    return bale_grammar_add_node(grammar, (bale_node){.word = BALE_WORD_LITERAL, .at = at, .literal = value});
}

static bale_status read_angle(const reader *r, const char *value, const char *end)
{
    bale_grammar *grammar = r->grammar;
    const bale_span at = span_of(r, value, (size_t)(end - value));
    const long turns = value < end ? strtol(value, NULL, 10) : 0;
    if (turns < FEWEST_TURNS || turns > MOST_TURNS)
        return bale_source_fail(&grammar->source, at, "Angle is how many turns make a circle, from %d to %d",
                                FEWEST_TURNS, MOST_TURNS);
    grammar->keys[BALE_KEY_ANGLE_FACTOR].source = &grammar->source;
    return add_literal(grammar, (double)turns, at, &grammar->keys[BALE_KEY_ANGLE_FACTOR].value);
}

static bale_status add_text(reader *r, bale_traced *string, const char *at, const char *end)
{
    const char *second_word = at + strcspn(at, BALE_BLANKS "\n");
    second_word += strspn(second_word, BALE_BLANKS);
    if (second_word < end)
        BALE_TRY(bale_source_warn(&r->grammar->source, span_of(r, second_word, (size_t)(end - second_word)),
                                  "this is read as more symbols; a comment starts with ';'"));
    for (; at < end; at++) {
        const bool is_minus = strncmp(at, BALE_MINUS_SIGN, strlen(BALE_MINUS_SIGN)) == 0;
        if (!strchr(BALE_BLANKS, *at))
            BALE_TRY(bale_traced_add(string, (char)(is_minus ? '-' : bale_lower(*at)), (size_t)(at - r->text)));
        at += is_minus ? strlen(BALE_MINUS_SIGN) - 1 : 0;
    }
    return BALE_OK;
}

/* [line, end) has no comment or brace. */
static bale_status read_line(reader *r, const char *line, const char *end)
{
    const bale_source *source = &r->grammar->source;
    const size_t length = strcspn(line, BALE_BLANKS "=;}\n");
    const char *value = line + length + strspn(line + length, BALE_BLANKS "=");
    const bale_span at = span_of(r, line, length);
    if (bale_same_word(line, length, "angle"))
        return read_angle(r, value, end);
    const char *sign = line + length + strspn(line + length, BALE_BLANKS);
    if (*sign == '{')
        return bale_source_fail(source, at, "this starts an entry, but the one before has no '}'");
    if (strncmp(sign + (sign[0] == '-' && sign[1] == '-'), "-> ", 3) == 0)
        return bale_source_fail(source, span_of(r, sign, 2), "in Fractint a rule is written with '='");
    const bool is_axiom = bale_same_word(line, length, "axiom");
    if (!is_axiom && length != 1)
        return bale_source_fail(source, at,
                                "unknown directive '%.*s'; a line is Angle, Axiom, or a rule for one character",
                                BALE_SPAN_TEXT(source, at));
    if (!is_axiom && strchr("+-/\\@|!c<>[]", bale_lower(*line)))
        return bale_source_fail(source, at, "'%c' is a command, which no rule can rewrite", *line);
    const size_t symbol = is_axiom ? AXIOM : (unsigned char)bale_lower(*line);
    if (is_axiom)
        r->strings[AXIOM].length = 0;
    if (is_axiom || !r->heads[symbol])
        r->heads[symbol] = line;
    return add_text(r, &r->strings[symbol], value, end);
}

static bale_meaning meaning_of(char sign)
{
    static const char signs[] = "fg+-|[]dm\\/!@c<>";
    static const bale_meaning meanings[] = {BALE_DRAW,        BALE_MOVE,        BALE_TURN_LEFT,    BALE_TURN_RIGHT,
                                            BALE_TURN_AROUND, BALE_PUSH,        BALE_POP,          BALE_SECOND_DRAW,
                                            BALE_SECOND_MOVE, BALE_SECOND_LEFT, BALE_SECOND_RIGHT, BALE_REVERSE,
                                            BALE_SCALE,       BALE_PALETTE_SET, BALE_PALETTE_UP,   BALE_PALETTE_DOWN};
    const char *found = strchr(signs, sign);
    return found ? meanings[found - signs] : BALE_INERT;
}

static bale_status add_module(const reader *r, char sign, bale_span at)
{
    /* Shown in upper case, as the collections mostly write them. */
    const char name[] = {(char)(sign >= 'a' && sign <= 'z' ? sign - 0x20 : sign), '\0'};
    return bale_grammar_add_module(r->grammar, name, meaning_of(sign), at);
}

/* Digits and points, after any I for the reciprocal and Q for the root. With none it is 0. */
static bale_status read_number(const reader *r, const bale_traced *string, const char **at)
{
    const char *start = *at;
    const char *end = string->text + string->length;
    bool inverse = false;
    bool root = false;
    for (; *at < end && *at < start + 2 && strchr("iq", **at); ++*at)
        *(**at == 'i' ? &inverse : &root) = true;
    char digits[64] = "";
    for (size_t count = 0; *at < end && strchr(BALE_DIGITS ".", **at); ++*at)
        if (count + 1 < sizeof digits)
            digits[count++] = **at;
    double value = bale_strtod(digits, NULL);
    value = root ? sqrt(value) : value;
    bale_expression argument;
    BALE_TRY(add_literal(r->grammar, inverse && value > 0 ? 1 / value : value, bale_traced_span(string, start - 1, *at),
                         &argument));
    return bale_grammar_add_argument(r->grammar, argument);
}

/* Brackets pair within one string. As in Fractint, a stray ] ends it, and its end closes any [. */
static bale_status read_string(const reader *r, const bale_traced *string, bale_rule *rule)
{
    bale_grammar *grammar = r->grammar;
    rule->successor.first = grammar->module_count;
    rule->nodes.first = grammar->node_count;
    size_t open = 0;
    bale_span outermost = {0};
    for (const char *at = string->text; string->length && at < string->text + string->length;) {
        const bale_span here = bale_traced_span(string, at, at + 1);
        const char sign = *at++;
        if (sign == ']' && open == 0) {
            BALE_TRY(
                bale_source_warn(&grammar->source, here, "this ']' closes no '['; as in Fractint, it ends the string"));
            break;
        }
        outermost = open == 0 ? here : outermost;
        open = open + (sign == '[') - (sign == ']');
        BALE_TRY(add_module(r, sign, here));
        if (strchr("\\/@c<>", sign))
            BALE_TRY(read_number(r, string, &at));
    }
    if (open > 0)
        BALE_TRY(bale_source_warn(&grammar->source, outermost,
                                  "this '[' is never closed, so the end of the string closes it"));
    for (; open > 0; open--)
        BALE_TRY(add_module(r, ']', outermost));
    rule->successor.end = grammar->module_count;
    rule->nodes.end = grammar->node_count;
    return BALE_OK;
}

static bale_status read_entry(reader *r, bale_entry e)
{
    bale_grammar *grammar = r->grammar;
    const bale_span name = span_of(r, e.name, e.length);
    for (const char *line = e.body;; line = bale_next_line(line)) {
        line += strspn(line, BALE_BLANKS);
        const char *end = bale_text_end(line);
        if (end > line)
            BALE_TRY(read_line(r, line, end));
        if (*end == '}' || !*end)
            break;
    }
    if (!grammar->keys[BALE_KEY_ANGLE_FACTOR].source || r->strings[AXIOM].length == 0)
        return bale_source_fail(&grammar->source, name, "this entry has no %s",
                                r->strings[AXIOM].length ? "Angle" : "Axiom");
    grammar->axiom.at = span_of(r, r->heads[AXIOM], strlen("axiom"));
    BALE_TRY(read_string(r, &r->strings[AXIOM], &grammar->axiom));
    for (size_t symbol = 0; symbol < AXIOM; symbol++) {
        if (!r->heads[symbol])
            continue;
        bale_rule rule = {.at = span_of(r, r->heads[symbol], 1),
                          .predecessor = {grammar->module_count, grammar->module_count + 1}};
        BALE_TRY(add_module(r, (char)symbol, rule.at));
        BALE_TRY(read_string(r, &r->strings[symbol], &rule));
        BALE_TRY(bale_grammar_add_rule(grammar, rule));
    }
    grammar->entry = strndup(e.name, e.length);
    return grammar->entry ? bale_grammar_find_signatures(grammar) : bale_out_of_memory();
}

bale_status bale_read_fractint(bale_grammar *grammar, const bale_grammar_options *options)
{
    reader r = {.grammar = grammar, .text = grammar->source.text};
    bale_blank_pasted_spaces(grammar->source.text);
    bale_entry chosen = {0};
    bale_status status = bale_choose_entry(&grammar->source, options, &chosen);
    if (status == BALE_OK)
        status = read_entry(&r, chosen);
    for (size_t symbol = 0; symbol <= AXIOM; symbol++)
        bale_traced_free(&r.strings[symbol]);
    return status;
}
