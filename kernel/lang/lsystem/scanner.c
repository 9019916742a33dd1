/* Moves through the text, and resolves the names in it. */
#include "lang/lsystem/scanner.h"

#include "base/memory.h"

#include <stdio.h>

char bale_scanner_peek(bale_scanner *s)
{
    while (s->at < s->end) {
        /* cpfg's models continue a #define with two backslashes, and an expression has no use for the first. */
        if (bale_is_one_of(*s->at, BALE_BLANKS "\n") || (s->nesting > 0 && bale_starts_with(s->at, "\\\f")))
            s->at++;
        else if (s->in_block && bale_starts_with(s->at, "//"))
            s->at = bale_line_end(s->at);
        else
            return *s->at;
    }
    s->at = s->end;
    return '\0';
}

bale_excerpt bale_scanner_peek_name(bale_scanner *s)
{
    const bool has_more = bale_scanner_peek(s);
    return has_more ? bale_name_at(s->at) : (bale_excerpt){s->at, 0};
}

bool bale_scanner_accept(bale_scanner *s, const char *sign)
{
    const size_t length = strlen(sign);
    const bool found = bale_scanner_peek(s) == *sign && (size_t)(s->end - s->at) >= length &&
                       memcmp(s->at, sign, length) == 0 && bale_name_at(s->at).length <= length;
    s->at += found ? length : 0;
    return found;
}

bale_status bale_scanner_expect(bale_scanner *s, const char *sign)
{
    return bale_scanner_accept(s, sign) ? BALE_OK : bale_scanner_fail(s, s->at, s->at, "expected '%s'", sign);
}

bale_status bale_scanner_expect_end(bale_scanner *s)
{
    return bale_scanner_peek(s) ? bale_scanner_fail(s, s->at, s->at, "expected the end of the line") : BALE_OK;
}

bale_status bale_scanner_end_statement(bale_scanner *s)
{
    return bale_scanner_peek(s) == '}' ? BALE_OK : bale_scanner_expect(s, ";");
}

bale_status bale_scanner_end_block(bale_scanner *s)
{
    bale_scanner_accept(s, ";");
    return bale_scanner_accept(s, "//") ? BALE_OK : bale_scanner_expect_end(s);
}

bale_status bale_scanner_descend(bale_scanner *s)
{
    if (++s->nesting > BALE_MAX_NESTING)
        return bale_scanner_fail(s, s->at, s->at, "this is nested more than %d deep", BALE_MAX_NESTING);
    return BALE_OK;
}

uint32_t bale_scanner_take_sites(bale_scanner *s)
{
    s->sites += BALE_SITES_PER_DRAW;
    return s->sites - BALE_SITES_PER_DRAW;
}

static uint32_t find_among(const bale_excerpt *names, uint32_t count, bale_excerpt name)
{
    uint32_t i = 0;
    while (i < count && !bale_same_excerpt(names[i], name))
        i++;
    return i;
}

uint32_t bale_find_formal(const bale_scanner *s, bale_excerpt name)
{
    return find_among(s->formals, s->formal_count, name);
}

uint32_t bale_find_global(const bale_scanner *s, bale_excerpt name)
{
    return find_among(s->globals, s->grammar->global_count, name);
}

uint32_t bale_find_variable(const bale_scanner *s, bale_excerpt name)
{
    uint32_t i = 0;
    while (i < s->variable_count && !bale_same_excerpt(s->variables[i].name, name))
        i++;
    return i;
}

/* The first of this text's that no #undef has yet ended. A view file sees the model's too. */
static uint32_t find_define(const bale_scanner *s, bale_excerpt name)
{
    const bale_grammar *grammar = s->grammar;
    const bale_preprocessed *input = s->input;
    for (uint32_t i = input->first_define; i < grammar->define_count; i++)
        if (bale_excerpt_is(name, grammar->defines[i].name) &&
            (size_t)(name.text - input->traced.text) < input->define_ends[i - input->first_define])
            return i;
    for (uint32_t i = input->first_define; i-- > 0;)
        if (bale_excerpt_is(name, grammar->defines[i].name))
            return i;
    return grammar->define_count;
}

bale_status bale_declare_formal(bale_scanner *s, bale_excerpt name)
{
    if (bale_find_formal(s, name) < s->formal_count)
        return bale_scanner_refuse(s, name, "this rule already has a parameter called '%.*s'", BALE_EXCERPT_TEXT(name));
    if (s->formal_count == BALE_MAX_FORMALS)
        return bale_scanner_refuse(s, name, "a rule may have at most %d parameters", BALE_MAX_FORMALS);
    s->formals[s->formal_count++] = name;
    return BALE_OK;
}

bale_status bale_declare_global(bale_scanner *s, bale_excerpt name)
{
    bale_grammar *grammar = s->grammar;
    if (bale_find_global(s, name) < grammar->global_count)
        return BALE_OK;
    if (find_define(s, name) < grammar->define_count)
        return bale_scanner_refuse(s, name, "'%.*s' is a #define, so it cannot also be a global",
                                   BALE_EXCERPT_TEXT(name));
    if (grammar->global_count == BALE_MAX_GLOBALS)
        return bale_scanner_refuse(s, name, "a model may have at most %d globals", BALE_MAX_GLOBALS);
    s->globals[grammar->global_count++] = name;
    return BALE_OK;
}

static bool names(bale_node *node, uint32_t site, uint32_t symbol, uint32_t count)
{
    node->site = site;
    node->symbol = symbol;
    return symbol < count;
}

bool bale_resolve_name(const bale_scanner *s, bale_excerpt name, bale_node *node)
{
    *node = (bale_node){.word = BALE_WORD_NAME, .at = bale_scanner_span(s, name.text, bale_excerpt_end(name))};
    const uint32_t variable = bale_find_variable(s, name);
    if (variable < s->variable_count && s->variables[variable].node != BALE_UNASSIGNED) {
        node->site = BALE_NAME_OF_VARIABLE;
        node->arguments[0] = s->variables[variable].node;
        return true;
    }
    if (names(node, BALE_NAME_OF_ARGUMENT, bale_find_formal(s, name), s->formal_count) ||
        names(node, BALE_NAME_OF_GLOBAL, bale_find_global(s, name), s->grammar->global_count) ||
        names(node, BALE_NAME_OF_DEFINE, find_define(s, name), s->grammar->define_count))
        return true;
    *node = (bale_node){.word = BALE_WORD_PI, .at = node->at};
    return bale_excerpt_is(name, "pi");
}

/* The spelling keeps only a pointer, so the hint is made while the copy lasts. */
static void offer(bale_spelling *spelling, bale_excerpt name, bale_phrase *hint)
{
    char text[64];
    snprintf(text, sizeof text, "%.*s", (int)BALE_MIN(name.length, sizeof text - 1), name.text);
    if (!bale_same_excerpt(name, (bale_excerpt){spelling->word, spelling->length}))
        bale_spelling_offer(spelling, text);
    *hint = spelling->nearest ? bale_spelling_hint(spelling) : *hint;
    spelling->nearest = NULL;
}

bale_status bale_refuse_unknown_name(const bale_scanner *s, bale_excerpt name)
{
    const bale_grammar *grammar = s->grammar;
    for (bale_word word = 0; bale_scanner_is_logo(s) && word < BALE_WORD_COUNT; word++)
        if (bale_words[word].kind == BALE_STATE && bale_excerpt_is(name, bale_words[word].spelling))
            return bale_scanner_refuse(s, name, "'%.*s' belongs to swarms; a rule cannot read the turtle",
                                       BALE_EXCERPT_TEXT(name));
    bale_spelling spelling = bale_spelling_of(name.text, name.length);
    bale_phrase hint = {""};
    for (uint32_t i = 0; i < s->variable_count; i++)
        offer(&spelling, s->variables[i].name, &hint);
    for (uint32_t i = 0; i < s->formal_count; i++)
        offer(&spelling, s->formals[i], &hint);
    for (uint32_t i = 0; i < grammar->global_count; i++)
        offer(&spelling, s->globals[i], &hint);
    for (uint32_t i = 0; i < grammar->define_count; i++)
        offer(&spelling, (bale_excerpt){grammar->defines[i].name, strlen(grammar->defines[i].name)}, &hint);
    return bale_scanner_refuse(s, name, "unknown name '%.*s'%s", BALE_EXCERPT_TEXT(name), hint.text);
}
