/* The text of a table, as people save it: its lines, their cells, and the numbers in them. */
#include "table/table.h"

#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { LINES_SAMPLED = 20, LONGEST_NUMBER = 400 };

#define LARGEST_TABLE (INT64_C(1) << 32) /* bytes */
#define CELL_TEXT(cell) (int)BALE_MIN((cell).length, 60), (cell).text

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

bale_cell_number bale_read_cell(bale_cell cell, bool wants_value)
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
    if (cell.length > strlen(BALE_MINUS_SIGN) && strncmp(text, BALE_MINUS_SIGN, strlen(BALE_MINUS_SIGN)) == 0) {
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
    if (number.is_number && wants_value)
        number.value = bale_strtod(start, NULL);
    return number;
}

static bale_status read_lines(bale_lines *source)
{
    struct stat facts;
    if (stat(source->path, &facts) == 0 && facts.st_size > LARGEST_TABLE)
        return bale_fail(BALE_EFILE, "%s is too large: a table as text may be at most 4 GiB", source->path);
    FILE *file = fopen(source->path, "re");
    if (!file)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", source->path, strerror(errno));
    size_t room = 0;
    const ssize_t length = getdelim(&source->text, &room, '\0', file);
    const int error = length < 0 && !feof(file) ? errno : 0;
    fclose(file);
    if (error)
        return bale_fail(BALE_EFILE, "cannot read %s: %s", source->path, strerror(error));
    if (length <= 0)
        return BALE_OK;
    if (source->text[length - 1] == '\0')
        return bale_fail(BALE_EFILE, "%s is binary data or UTF-16; save the table as UTF-8 text", source->path);
    bale_plain_text(source->text, source->text, (size_t)length);
    for (char *rest = source->text; rest;)
        BALE_APPEND(source->lines, source->line_count, strsep(&rest, "\n"));
    return BALE_OK;
}

/* Not #N/A, which a spreadsheet writes in place of a number. */
static bool is_comment(const char *line)
{
    line += strspn(line, " \t");
    return line[0] == '#' && strchr("# \t", line[1]);
}

bale_cell_counts bale_count_cells(const char *line, char separator)
{
    bale_cell_counts found = {0};
    bale_cells cells = {line, separator};
    bale_cell cell;
    for (size_t i = 1; !is_comment(line) && bale_next_cell(&cells, &cell); i++) {
        found.cells = i;
        found.width = cell.length ? i : found.width;
        found.filled += cell.length > 0;
        const bale_cell_number number = bale_read_cell(cell, false);
        found.numbers += number.is_number;
        found.number_like += number.is_number || bale_cell_stands_for_number(cell);
        found.with_marks += number.mark != 0;
    }
    return found;
}

/* The separator that gives the most numbers in the last lines. */
static char find_separator(const bale_lines *source)
{
    char best = ',';
    size_t most = 0;
    for (const char *separator = "\t;, "; *separator; separator++) {
        size_t numbers = 0;
        size_t sampled = 0;
        for (size_t line = source->line_count; line-- > 0 && sampled < LINES_SAMPLED;) {
            const bale_cell_counts found = bale_count_cells(source->lines[line], *separator);
            numbers += found.width > 1 ? found.numbers : 0;
            sampled += strpbrk(source->lines[line], "0123456789") != NULL;
        }
        if (numbers > most) {
            best = *separator;
            most = numbers;
        }
    }
    return best;
}

bale_status bale_lines_open(bale_lines *source, const char *path)
{
    *source = (bale_lines){.path = path};
    BALE_TRY(read_lines(source));
    source->separator = find_separator(source);
    return BALE_OK;
}

void bale_lines_close(bale_lines *source)
{
    free((void *)source->lines);
    free(source->text);
}

bale_status bale_cell_value(bale_lines *source, size_t line, const char *name, bale_cell cell, double *value)
{
    const bale_cell_number number = bale_read_cell(cell, true);
    if (cell.length == 0)
        return bale_row_fail(source, line, "%s is empty", name);
    if (!number.is_number || !isfinite(number.value))
        return bale_row_fail(source, line, "%s is '%.*s', which is not a plain, finite number", name, CELL_TEXT(cell));
    if (number.mark == '.' && !source->point_line)
        source->point_line = line + 1;
    if (number.mark == ',' && !source->comma_line)
        source->comma_line = line + 1;
    if (number.mark == ',' && !number.like_thousands)
        source->has_decimal_comma = true;
    if (source->point_line && source->comma_line)
        return bale_row_fail(source, line,
                             "numbers have both points (row %zu) and commas (row %zu), so one may mark thousands; "
                             "write them without those",
                             source->point_line, source->comma_line);
    *value = number.value;
    return BALE_OK;
}

bale_status bale_check_commas(const bale_lines *source)
{
    if (source->comma_line && !source->has_decimal_comma && source->separator != ';')
        return bale_row_fail(source, source->comma_line - 1, "%s",
                             "a comma in a number may be decimal or may mark thousands; write a decimal point");
    return BALE_OK;
}

bool bale_text_matches(const char *name, const char *pattern)
{
    char start[256]; /* a pattern recurses for each character that it repeats over */
    snprintf(start, sizeof start, "%.255s", name);
    return fnmatch(pattern, start, FNM_CASEFOLD | FNM_EXTMATCH) == 0;
}
