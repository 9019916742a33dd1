#include "base/text.h"

#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_COMPARED = 48 };

bale_phrase bale_bytes_text(double bytes)
{
    static const char *const units[] = {"bytes", "kB", "MB", "GB", "TB", "PB", "EB"};
    size_t unit = 0;
    for (; bytes >= 999.5 && unit + 1 < BALE_COUNT_OF(units); unit++)
        bytes /= 1000;
    bale_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.3g %s", bytes, units[unit]);
    return phrase;
}

bale_phrase bale_digest_text(uint64_t digest)
{
    bale_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%016" PRIx64, digest);
    return phrase;
}

size_t bale_utf8_length(const char *text)
{
    const unsigned char *byte = (const unsigned char *)text;
    if (byte[0] < 0x80)
        return 1;
    if (byte[0] < 0xC2 || byte[0] > 0xF4)
        return 0;
    const size_t length = 2U + (byte[0] >= 0xE0) + (byte[0] >= 0xF0);
    unsigned code = byte[0] & (0x7FU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((byte[i] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (byte[i] & 0x3FU);
    }
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    return code < least[length] || code > 0x10FFFF || (code >= 0xD800 && code < 0xE000) ? 0 : length;
}

void bale_plain_text(char *out, const char *text, size_t length)
{
    for (size_t i = length >= 3 && memcmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0; i < length; i++) {
        if (text[i] != '\r')
            *out++ = text[i];
        else if (i + 1 == length || text[i + 1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
}

/* Not strncasecmp: in a Turkish locale, I is not the capital of i. */
bool bale_same_word(const char *text, size_t length, const char *word)
{
    for (size_t i = 0; i < length; i++)
        if (word[i] != bale_lower(text[i]))
            return false;
    return word[length] == '\0';
}

static int same_letter(char a, char b) { return bale_lower(a) == bale_lower(b); }

/* Insertions, deletions, changes and swaps of neighbours. Case is free. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    int cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            int best = (int)(i + j);
            if (i > 0 && j > 0) {
                best = BALE_MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
                best = BALE_MIN(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            }
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) && same_letter(a[i - 2], b[j - 1]))
                best = BALE_MIN(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return (size_t)cost[a_length][b_length];
}

bale_spelling bale_spelling_of(const char *word, size_t length)
{
    /* A candidate must come strictly nearer than this. */
    return (bale_spelling){.word = word, .length = length, .distance = BALE_MIN(length, 2 + length / 5)};
}

void bale_spelling_offer(bale_spelling *spelling, const char *candidate)
{
    const size_t length = strlen(candidate);
    if (length > LONGEST_COMPARED || spelling->length > LONGEST_COMPARED)
        return;
    const size_t distance = edit_distance(spelling->word, spelling->length, candidate, length);
    if (distance < spelling->distance) {
        spelling->distance = distance;
        spelling->nearest = candidate;
    }
}

bale_phrase bale_spelling_hint(const bale_spelling *spelling)
{
    bale_phrase phrase = {""};
    if (spelling->nearest)
        snprintf(phrase.text, sizeof phrase.text, "; did you mean '%s'?", spelling->nearest);
    return phrase;
}

/* glibc and musl give their one static object for this, so it cannot fail and needs no freeing. */
locale_t bale_c_locale(void) { return newlocale(LC_ALL_MASK, "C", NULL); }

double bale_strtod(const char *text, char **end) { return strtod_l(text, end, bale_c_locale()); }
