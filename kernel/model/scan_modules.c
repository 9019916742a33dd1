/* cpfg's symbols, and their arguments. */
#include "model/traced.h"

#include "base/memory.h"

#include <string.h>

enum { MOST_ARGUMENTS = 20 };

static bale_meaning meaning_of(const char *name)
{
    static const struct {
        char sign;
        bale_meaning meaning;
    } signs[] = {{'F', BALE_DRAW},       {'G', BALE_DRAW_ONLY},    {'f', BALE_MOVE},
                 {'g', BALE_MOVE_ONLY},  {'+', BALE_TURN_LEFT},    {'-', BALE_TURN_RIGHT},
                 {'^', BALE_TURN_UP},    {'&', BALE_TURN_DOWN},    {'\\', BALE_ROLL_LEFT},
                 {'/', BALE_ROLL_RIGHT}, {'|', BALE_TURN_AROUND},  {'[', BALE_PUSH},
                 {']', BALE_POP},        {'{', BALE_OPEN_POLYGON}, {'}', BALE_CLOSE_POLYGON},
                 {'.', BALE_VERTEX},     {'#', BALE_WIDER},        {'!', BALE_THINNER},
                 {';', BALE_NEXT_COLOR}, {'\'', BALE_NEXT_COLOR},  {',', BALE_PREVIOUS_COLOR},
                 {'~', BALE_DECORATION}, {'$', BALE_UNSUPPORTED},  {'%', BALE_UNSUPPORTED},
                 {'?', BALE_UNSUPPORTED}};
    if (name[0] == '@')
        return (name[1] && strchr("OoCcBbLGPHI#!", name[1])) || strcmp(name, "@Tx") == 0 ? BALE_DECORATION
                                                                                         : BALE_UNSUPPORTED;
    for (size_t i = 0; i < BALE_COUNT_OF(signs); i++)
        if (name[0] == signs[i].sign)
            return signs[i].meaning;
    return BALE_INERT;
}

/* In bytes, or 0 if it is not text. */
static size_t name_length(const bale_scanner *s)
{
    const char *at = s->at;
    const size_t room = (size_t)(s->end - at);
    if (!strchr("@~?", *at) || room < 2 || !strchr(*at == '@' ? BALE_LETTERS "#!" : BALE_LETTERS BALE_DIGITS, at[1]))
        return (unsigned char)*at < ' ' ? 0 : bale_utf8_length(at);
    const bool has_third = *at == '@' && room > 2 && (strchr("GPT", at[1]) || strncmp(at, "@Di", 3) == 0);
    return has_third && strchr(BALE_LETTERS "#", at[2]) ? 3 : 2;
}

static bale_status scan_argument(bale_scanner *s, bool is_pattern)
{
    bale_expression argument = {0};
    const size_t name = strchr(BALE_DIGITS, bale_scanner_peek(s)) ? 0 : strspn(s->at, BALE_LETTERS BALE_DIGITS);
    if (!is_pattern)
        BALE_TRY(bale_scan_expression(s, &argument));
    else if (name == 0)
        return bale_scanner_fail(s, s->at, s->at, "expected the name of a parameter");
    else
        argument.at = bale_traced_span(s->traced, s->at, s->at + name);
    s->at += is_pattern ? name : 0;
    return bale_grammar_add_argument(s->grammar, argument);
}

/* Those of a decoration may be text, and are passed over. */
static bale_status scan_arguments(bale_scanner *s, bale_meaning meaning, bool is_pattern)
{
    const char *open = s->at - 1;
    const char *quote = meaning == BALE_DECORATION && bale_scanner_peek(s) == '"' ? strchr(s->at + 1, '"') : NULL;
    if (quote && quote < s->end) {
        s->at = quote + 1;
        if (bale_scanner_accept(s, ")"))
            return BALE_OK;
        bale_scanner_accept(s, ",");
    }
    for (size_t count = 0; count == 0 || bale_scanner_accept(s, ","); count++) {
        if (count == MOST_ARGUMENTS)
            return bale_scanner_fail(s, s->at, s->at, "a module may have at most %d parameters", MOST_ARGUMENTS);
        BALE_TRY(scan_argument(s, is_pattern));
    }
    if (bale_scanner_accept(s, ")"))
        return BALE_OK;
    return bale_scanner_peek(s) ? bale_scanner_fail(s, s->at, s->at, "expected ',' or ')'")
                                : bale_scanner_fail(s, open, open, "this '(' is never closed");
}

static bool looks_like_comment(const bale_scanner *s)
{
    const char *at = s->at;
    return at > s->traced->text && strchr(" \t\n", at[-1]) && strncmp(at, "//", 2) == 0 && bale_has_word(at);
}

bale_status bale_scan_modules(bale_scanner *s, const char *stops, bool is_pattern, bale_range *modules)
{
    bale_grammar *grammar = s->grammar;
    modules->first = grammar->module_count;
    while (bale_scanner_peek(s) && !strchr(stops, *s->at)) {
        const size_t length = name_length(s);
        const bale_span at = bale_traced_span(s->traced, s->at, s->at + length);
        if (length == 0)
            return bale_source_fail(s->source, at, "unexpected byte 0x%02X", (unsigned char)*s->at);
        if (strchr("()", *s->at))
            return bale_source_fail(s->source, at, "this '%c' belongs to no module", *s->at);
        if (looks_like_comment(s))
            BALE_TRY(bale_source_warn(&grammar->source, at, "in a rule, // is two rolls; a comment is /* ... */"));
        char name[sizeof grammar->letters->name] = "";
        memcpy(name, s->at, length);
        s->at += length;
        if (*name == '*') /* stands for nothing */
            continue;
        BALE_TRY(bale_grammar_add_module(grammar, name, meaning_of(name), at));
        if (bale_scanner_accept(s, "("))
            BALE_TRY(scan_arguments(s, meaning_of(name), is_pattern));
    }
    modules->end = grammar->module_count;
    return BALE_OK;
}
