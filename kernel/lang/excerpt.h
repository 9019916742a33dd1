/* Pieces of a model's text, and the kinds of character that they are made of. */
#ifndef BALE_LANG_EXCERPT_H
#define BALE_LANG_EXCERPT_H

#include <stdbool.h>
#include <string.h>

#define BALE_BLANKS " \t\f\v"
#define BALE_DIGITS "0123456789"
#define BALE_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"

typedef struct {
    const char *text;
    size_t length;
} bale_excerpt;

/* The two arguments of "%.*s" for an excerpt. */
#define BALE_EXCERPT_TEXT(excerpt) (int)((excerpt).length < 80 ? (excerpt).length : 80), (excerpt).text

static inline const char *bale_excerpt_end(bale_excerpt excerpt) { return excerpt.text + excerpt.length; }

static inline bool bale_same_excerpt(bale_excerpt a, bale_excerpt b)
{
    return a.length == b.length && memcmp(a.text, b.text, a.length) == 0;
}

static inline bool bale_excerpt_is(bale_excerpt excerpt, const char *text)
{
    return bale_same_excerpt(excerpt, (bale_excerpt){text, strlen(text)});
}

/* Whether it is one of the lower-case words, in any case. */
bool bale_excerpt_is_among(bale_excerpt excerpt, const char *const *words, size_t count);

static inline bool bale_is_one_of(char byte, const char *set) { return byte && strchr(set, byte); }
static inline bool bale_starts_with(const char *at, const char *sign) { return strncmp(at, sign, strlen(sign)) == 0; }
static inline const char *bale_skip_blanks(const char *at) { return at + strspn(at, BALE_BLANKS); }
static inline const char *bale_line_end(const char *at) { return at + strcspn(at, "\n"); }

/* The start of the next line, or the end of the text. */
static inline const char *bale_next_line(const char *at)
{
    at = bale_line_end(at);
    return at + (*at == '\n');
}

/* The name that starts there. It is empty if none does. */
bale_excerpt bale_name_at(const char *at);

/* Whether the rest of a line has what looks like a word, rather than symbols. */
bool bale_has_word(const char *at);

#endif
