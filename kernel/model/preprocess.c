/* What cpfg has the C preprocessor do: comments and #define. */
#include "model/traced.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BYTES = 16 * BALE_MEBIBYTE, MOST_MACROS = 1000, MOST_EXPANSIONS = 1 << 20 };

#define BLANKS " \t\f\r"

typedef struct {
    bale_span name, body;
    bool is_open; /* a macro does not expand within itself */
} macro;

typedef struct {
    bale_grammar *grammar;
    const bale_source *source;
    locale_t c_locale;
    char *text; /* the source's, at the same offsets, with blanks for comments */
    macro macros[MOST_MACROS];
    size_t macro_count, expansions;
    bale_span definitions[MOST_MACROS][2]; /* the name and body of each, numbers too */
    size_t definition_count;
    bale_traced *result;
} preprocessor;

static bale_status clean(const preprocessor *p)
{
    /* What text pasted from a book or a web page has. Each stand-in is padded to the same length with returns, which a
     * source never holds, and which are not copied. */
    static const char *const pasted[][2] = {
        {"\xE2\x86\x92", "-->"},   {"\xE2\x9F\xB6", "-->"},   {BALE_MINUS_SIGN, "\r\r-"}, {"\xE2\x80\x90", "\r\r-"},
        {"\xE2\x80\x91", "\r\r-"}, {"\xE2\x80\x93", "\r\r-"}, {"\xE2\x80\x94", "\r\r-"},  {"\xEF\xB9\xA3", "\r\r-"},
        {"\xE2\x88\xA7", "\r\r^"}, {"\xE2\x80\x99", "\r\r'"}, {"\xE2\x80\xB2", "\r\r'"},  {"\xE2\x88\x97", "\r\r*"},
        {"\xC2\xB0", "\r "},       {"\xC2\xA0", "\r "}};
    for (char *at = p->text; *at; at++) {
        for (size_t i = 0; (*at & 0x80) && i < BALE_COUNT_OF(pasted); i++)
            if (strncmp(at, pasted[i][0], strlen(pasted[i][0])) == 0)
                memcpy(at, pasted[i][1], strlen(pasted[i][0]));
        if (at[0] != '/' || at[1] != '*')
            continue;
        const char *close = strstr(at + 2, "*/");
        if (!close)
            return bale_source_fail(p->source, ((bale_span){(uint32_t)(at - p->text), 2}),
                                    "this comment is never closed");
        memset(at, '\f', (size_t)(close + 2 - at)); /* blank, but no indent */
    }
    return BALE_OK;
}

static bale_span span_of(const preprocessor *p, const char *at, size_t length)
{
    return (bale_span){(uint32_t)(at - p->text), (uint32_t)length};
}

static macro *find_macro(preprocessor *p, const char *name, size_t length)
{
    for (size_t i = p->macro_count; i-- > 0;)
        if (p->macros[i].name.length == length && memcmp(p->text + p->macros[i].name.offset, name, length) == 0)
            return &p->macros[i];
    return NULL;
}

static bale_status copy(preprocessor *p, const char *at, const char *end)
{
    while (at < end) {
        const size_t word = strspn(at, BALE_LETTERS BALE_DIGITS);
        macro *m = word ? find_macro(p, at, word) : NULL;
        if (p->result->length > MOST_BYTES || p->expansions > MOST_EXPANSIONS)
            return bale_source_fail(p->source, span_of(p, at, word), "the macros grow past %d MiB, or %d expansions",
                                    MOST_BYTES / BALE_MEBIBYTE, MOST_EXPANSIONS);
        if (m && !m->is_open) {
            m->is_open = true;
            p->expansions++;
            BALE_TRY(copy(p, p->text + m->body.offset, p->text + m->body.offset + m->body.length));
            m->is_open = false;
            at += word;
            continue;
        }
        for (const char *stop = at + BALE_MAX(word, 1); at < stop; at++)
            if (*at != '\r')
                BALE_TRY(bale_traced_add(p->result, *at, (size_t)(at - p->text)));
    }
    return BALE_OK;
}

static bool same_text(const preprocessor *p, bale_span a, bale_span b)
{
    return a.length == b.length && memcmp(p->text + a.offset, p->text + b.offset, a.length) == 0;
}

/* A number stays a name, so a second value would reach back to the uses of the first. */
static bale_status note_definition(preprocessor *p, bale_span name, bale_span body)
{
    while (body.length > 0 && strchr(BLANKS, p->text[body.offset + body.length - 1]))
        body.length--;
    for (size_t i = 0; i < p->definition_count; i++)
        if (same_text(p, p->definitions[i][0], name) && !same_text(p, p->definitions[i][1], body))
            return bale_source_fail(p->source, name, "this is already defined as something else");
    if (p->definition_count == MOST_MACROS)
        return bale_source_fail(p->source, name, "a model may have at most %d #defines", MOST_MACROS);
    p->definitions[p->definition_count][0] = name;
    p->definitions[p->definition_count++][1] = body;
    return BALE_OK;
}

static bale_status define(preprocessor *p, const char *name, const char *end)
{
    name += strspn(name, BLANKS);
    const size_t length = strspn(name, BALE_LETTERS) ? strspn(name, BALE_LETTERS BALE_DIGITS) : 0;
    const bale_span at = span_of(p, name, length);
    if (length == 0)
        return bale_source_fail(p->source, at, "expected a name after #define");
    if (name[length] == '(')
        return bale_source_fail(p->source, at, "a #define with arguments is not supported");
    const char *body = name + length + strspn(name + length, BLANKS);
    BALE_TRY(note_definition(p, at, span_of(p, body, (size_t)(end - body))));
    char *after = NULL;
    const double value = strtod_l(body, &after, p->c_locale);
    const char *rest = after + strspn(after, BLANKS);
    const bool commented = rest < end && strncmp(rest, "//", 2) == 0;
    if (after == body || after > end || strspn(body, BALE_DIGITS ".eE+-") < (size_t)(after - body) ||
        (rest < end && !commented)) {
        p->macros[p->macro_count++] = (macro){at, span_of(p, body, (size_t)(end - body)), false};
        return BALE_OK;
    }
    BALE_APPEND(p->grammar->defines, p->grammar->define_count, ((bale_define){strndup(name, length), value}));
    return p->grammar->defines[p->grammar->define_count - 1].name ? BALE_OK : bale_out_of_memory();
}

/* A line that starts with # and a space is a comment, unless it is a rule for #, or indented and holds no word. */
static bale_status take_line(preprocessor *p, const char *line, const char *end)
{
    const char *first = line + strspn(line, BLANKS);
    if (*first != '#')
        return copy(p, line, end);
    const char *word = first + 1 + strspn(first + 1, " \t");
    const size_t length = strspn(word, BALE_LETTERS);
    if (bale_same_word(word, length, "define"))
        return define(p, word + length, end);
    if (strncmp(word, "-->", 3) == 0 || strncmp(word, "->", 2) == 0)
        return copy(p, line, end);
    if (strchr(" \t\n#", first[1]) && (first == line || bale_has_word(first)))
        return BALE_OK;
    if (first > line && !bale_same_word(word, length, "include") && strncmp(word, "if", 2) != 0)
        return copy(p, line, end);
    const bale_span at = span_of(p, first, length + 1);
    return bale_source_fail(p->source, at, "the directive '%.*s' is unknown or not supported; only #define is",
                            BALE_SPAN_TEXT(p->source, at));
}

static bale_status take_lines(preprocessor *p)
{
    BALE_TRY(clean(p));
    const char *line = p->text;
    for (;; line++) {
        const char *end = line + strcspn(line, "\n");
        BALE_TRY(take_line(p, line, end));
        BALE_TRY(bale_traced_add(p->result, *end, (size_t)(end - p->text)));
        line = end;
        if (!*line)
            return BALE_OK;
    }
}

bale_status bale_preprocess(bale_grammar *grammar, const bale_source *source, locale_t c_locale, bale_traced *result)
{
    *result = (bale_traced){0};
    preprocessor p = {
        .grammar = grammar, .source = source, .c_locale = c_locale, .text = strdup(source->text), .result = result};
    const bale_status status = p.text ? take_lines(&p) : bale_out_of_memory();
    free(p.text);
    return status;
}
