/* Text that has been put together from a source, and knows where each of its bytes came from. */
#ifndef BALE_MODEL_TRACED_H
#define BALE_MODEL_TRACED_H

#include "model/grammar.h"

#include <locale.h>

#define BALE_DIGITS "0123456789"
#define BALE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct {
    char *text;
    uint32_t *origins;
    size_t length;
} bale_traced;

bale_status bale_traced_add(bale_traced *traced, char byte, size_t origin);
void bale_traced_free(bale_traced *traced);

/* Where bytes [from, to) of it stand in the source. */
bale_span bale_traced_span(const bale_traced *traced, const char *from, const char *to);

/* Whether the rest of a line has what looks like a word, rather than symbols. */
bool bale_has_word(const char *at);

/* Without comments, with macros expanded, in plain ASCII signs, and ended by a NUL. Numeric #defines go to the grammar.
 * Free the result even if this fails. */
bale_status bale_preprocess(bale_grammar *grammar, const bale_source *source, locale_t c_locale, bale_traced *result);

/* A place in such text, up to `end`. */
typedef struct {
    bale_grammar *grammar;
    const bale_source *source;
    const bale_traced *traced;
    locale_t c_locale;
    const char *at, *end;
    bale_range pattern; /* the arguments whose names are in scope */
    int nesting;
} bale_scanner;

#define bale_scanner_fail(s, from, to, ...) \
    bale_source_fail((s)->source, bale_traced_span((s)->traced, (from), (to)), __VA_ARGS__)

/* The next byte that is not blank, which it moves up to; or NUL at the end. */
char bale_scanner_peek(bale_scanner *s);

/* Moves past a sign if it comes next. */
bool bale_scanner_accept(bale_scanner *s, const char *sign);

/* With cpfg's operators. */
bale_status bale_scan_expression(bale_scanner *s, bale_expression *expression);

/* Up to the end, or to one of `stops`. In a pattern the arguments are new names. */
bale_status bale_scan_modules(bale_scanner *s, const char *stops, bool is_pattern, bale_range *modules);

#endif
