#include "table/cells.h"

#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_NUMBER = 400 };

static bool is_blank(char c) { return c == ' ' || c == '\t'; }

static bale_cell trimmed(const char *start, const char *end)
{
    while (start < end && is_blank(*start))
        start++;
    while (start < end && is_blank(end[-1]))
        end--;
    return (bale_cell){start, (size_t)(end - start)};
}

bool bale_next_cell(bale_cells *cells, bale_cell *cell)
{
    const bool spaced = cells->separator == ' ';
    const char *start = cells->rest;
    if (!start)
        return false;
    start += strspn(start, spaced ? " \t" : " ");
    if (spaced && !*start)
        return false;
    const char *end = start;
    for (bool quoted = false; *end && (quoted || !(spaced ? is_blank(*end) : *end == cells->separator)); end++)
        quoted ^= *end == '"' && *start == '"';
    cells->rest = *end ? end + 1 : NULL;
    *cell = trimmed(start, end);
    if (cell->length >= 2 && cell->text[0] == '"' && cell->text[cell->length - 1] == '"')
        *cell = trimmed(cell->text + 1, cell->text + cell->length - 1);
    return true;
}

bool bale_cell_is_among(bale_cell cell, const char *const *words)
{
    while (*words && !bale_same_word(cell.text, cell.length, *words))
        words++;
    return *words;
}

bool bale_cell_stands_for_number(bale_cell cell)
{
    if (bale_cell_is_among(cell, (const char *[]){"na", "n/a", "nan", "-nan", "inf", "-inf", "null", "none", NULL}))
        return true;
    const size_t sign = cell.length > 1 && strchr("+-.", *cell.text);
    return cell.length > sign && strchr("0123456789#", cell.text[sign]);
}

static size_t skip_digits(char **at)
{
    const size_t count = strspn(*at, "0123456789");
    *at += count;
    return count;
}

bale_cell_number bale_read_cell(bale_cell cell, locale_t c_locale)
{
    bale_cell_number number = {0};
    char text[LONGEST_NUMBER + 1];
    if (bale_cell_is_among(cell, (const char *[]){"true", "false", NULL}))
        return (bale_cell_number){true, .value = bale_lower(*cell.text) == 't'};
    if (cell.length > LONGEST_NUMBER)
        return number;
    memcpy(text, cell.text, cell.length);
    text[cell.length] = '\0';
    char *start = text;
    if (strncmp(text, BALE_MINUS_SIGN, strlen(BALE_MINUS_SIGN)) == 0) {
        start += strlen(BALE_MINUS_SIGN) - 1;
        *start = '-';
    }

    char *at = start + (*start == '-' || *start == '+');
    const bool leading_zero = *at == '0';
    const size_t whole_digits = skip_digits(&at);
    size_t fraction_digits = 0;
    if (*at == '.' || *at == ',') {
        number.mark = *at;
        *at++ = '.';
        fraction_digits = skip_digits(&at);
    }
    number.like_thousands = !leading_zero && whole_digits >= 1 && whole_digits <= 3 && fraction_digits == 3 && !*at;
    number.is_number = whole_digits + fraction_digits > 0 && (number.mark != ',' || (whole_digits && fraction_digits));
    if (bale_lower(*at) == 'e' || bale_lower(*at) == 'd') { /* the second is Fortran's */
        *at = 'e';
        at += 1 + (at[1] == '-' || at[1] == '+');
        number.is_number = skip_digits(&at) > 0 && number.is_number;
    }
    number.is_number = number.is_number && !*at;
    if (number.is_number && c_locale)
        number.value = strtod_l(start, NULL, c_locale);
    return number;
}
