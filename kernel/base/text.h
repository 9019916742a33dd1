/* Small pieces of text for messages. */
#ifndef BALE_BASE_TEXT_H
#define BALE_BASE_TEXT_H

#include <stddef.h>

/* Returned by value, so that it can stand in an argument list: bale_bytes_text(n).text */
typedef struct {
    char text[128];
} bale_phrase;

/* "1.2 GB" */
bale_phrase bale_bytes_text(double bytes);

/* Bytes in the UTF-8 character that starts a NUL-terminated text, or 0 if it is not valid. */
size_t bale_utf8_length(const char *text);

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

#endif
