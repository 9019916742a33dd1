/* Small helpers for text: UTF-8, case, numbers, and phrases for messages. */
#ifndef BALE_BASE_TEXT_H
#define BALE_BASE_TEXT_H

#include <locale.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What text pasted from a document has in place of a hyphen. */
#define BALE_MINUS_SIGN "\xE2\x88\x92"

/* Returned by value, so that it can stand in an argument list: bale_bytes_text(n).text */
typedef struct {
    char text[128];
} bale_phrase;

/* "1.2 GB" */
bale_phrase bale_bytes_text(double bytes);

/* 16 hexadecimal digits. */
bale_phrase bale_digest_text(uint64_t digest);

/* Bytes in the UTF-8 character that starts a NUL-terminated text, or 0 if it is not valid. */
size_t bale_utf8_length(const char *text);

/* Copies text without its byte-order mark, ends every line with \n alone, and adds a NUL. It may work in place. */
void bale_plain_text(char *out, const char *text, size_t length);

/* The same in any locale. */
static inline char bale_lower(char c) { return (char)(c >= 'A' && c <= 'Z' ? c | 0x20 : c); }

/* Whether so many characters are the lower-case word, in any case and any locale. */
bool bale_same_word(const char *text, size_t length, const char *word);

/* The search for the name that a misspelling meant. Start it with bale_spelling_of, then offer every candidate. */
typedef struct {
    const char *word;
    size_t length;
    const char *nearest;
    size_t distance;
} bale_spelling;

bale_spelling bale_spelling_of(const char *word, size_t length);
void bale_spelling_offer(bale_spelling *spelling, const char *candidate);

/* "; did you mean 'speed'?", or nothing if no candidate came near. */
bale_phrase bale_spelling_hint(const bale_spelling *spelling);

/* Numbers in files have a decimal point, whatever locale the program has set. */
locale_t bale_c_locale(void);
double bale_strtod(const char *text, char **end);

/* "%zu line%s" */
static inline const char *bale_plural(uint64_t count) { return count == 1 ? "" : "s"; }

#endif
