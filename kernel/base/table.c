/* A table is read in three steps: its last lines show the separator, its first lines show where the header and the rows
 * are, and then every row must fit. What could be either a row or a title counts as a row, so that a fault in it is
 * reported and not passed over. */
#include "base/table.h"

#include "base/cells.h"
#include "base/memory.h"
#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { LINES_SAMPLED = 20, WANTED = 3, NOWHERE = -1 };

static const char *const names[WANTED] = {"x", "y", "z"};

typedef struct {
    const char *path;
    char *text;
    char **lines;
    size_t line_count;
    locale_t c_locale;
    char separator;
    size_t first_row;    /* a line */
    size_t header_width; /* in cells, or 0 */
    ptrdiff_t columns[WANTED];
    /* The first line, from 1, with a decimal point, with a decimal comma, and with a comma that can only be decimal. */
    size_t point_line, comma_line, sure_comma_line;
} table;

#define fail_at(t, line, format, ...) bale_fail(BALE_EFILE, "%s, row %zu: " format, (t)->path, (line) + 1, __VA_ARGS__)
#define NO_HEADER "there are %zu values, and no header says which are x, y and z"
#define CELL_TEXT(cell) (int)BALE_MIN((cell).length, 60), (cell).text

static bale_status read_lines(table *t)
{
    FILE *file = fopen(t->path, "re");
    if (!file)
        return bale_fail(BALE_EFILE, "cannot open %s: %s", t->path, strerror(errno));
    size_t room = 0;
    const ssize_t length = getdelim(&t->text, &room, '\0', file);
    const int error = length < 0 && !feof(file) ? errno : 0;
    fclose(file);
    if (error)
        return bale_fail(BALE_EFILE, "cannot read %s: %s", t->path, strerror(error));
    if (length <= 0)
        return BALE_OK;
    if (t->text[length - 1] == '\0')
        return bale_fail(BALE_EFILE, "%s is binary data or UTF-16; save the table as UTF-8 text", t->path);
    bale_plain_text(t->text, t->text, (size_t)length);
    for (char *rest = t->text; rest; t->line_count++) {
        char **lines = bale_grow((void *)t->lines, t->line_count, sizeof *lines);
        if (!lines)
            return bale_out_of_memory();
        t->lines = lines;
        lines[t->line_count] = strsep(&rest, "\n");
    }
    return BALE_OK;
}

typedef struct {
    size_t width; /* up to the last cell that holds anything */
    size_t filled, numbers, number_like, with_marks;
} census;

/* Not #N/A, which a spreadsheet writes in place of a number. */
static bool is_comment(const char *line)
{
    line += strspn(line, " \t");
    return line[0] == '#' && strchr("# \t", line[1]);
}

static census count_cells(const char *line, char separator)
{
    census found = {0};
    bale_cells cells = {line, separator};
    bale_cell cell;
    for (size_t i = 1; !is_comment(line) && bale_next_cell(&cells, &cell); i++) {
        found.width = cell.length ? i : found.width;
        found.filled += cell.length > 0;
        const bale_cell_number number = bale_read_cell(cell, NULL);
        found.numbers += number.is_number;
        found.number_like += number.is_number || bale_cell_stands_for_number(cell);
        found.with_marks += number.mark != 0;
    }
    return found;
}

static char find_separator(const table *t)
{
    char best = ',';
    size_t most = 0;
    for (const char *separator = "\t;, "; *separator; separator++) {
        size_t numbers = 0;
        size_t sampled = 0;
        for (size_t line = t->line_count; line-- > 0 && sampled < LINES_SAMPLED;) {
            const census found = count_cells(t->lines[line], *separator);
            numbers += found.width > 1 ? found.numbers : 0;
            sampled += strpbrk(t->lines[line], "0123456789") != NULL;
        }
        if (numbers > most) {
            best = *separator;
            most = numbers;
        }
    }
    return best;
}

/* A line, read as if it were the header. */
typedef struct {
    size_t line, width, named;
    ptrdiff_t columns[WANTED];
    const char *repeated;
} header;

/* NumPy starts its header with #. */
static header read_header_as(const table *t, size_t line, char separator, bool loosely)
{
    header h = {.line = line, .columns = {NOWHERE, NOWHERE, NOWHERE}};
    bale_cells cells = {t->lines[line] + (*t->lines[line] == '#'), separator};
    bale_cell cell;
    for (size_t column = 0; bale_next_cell(&cells, &cell); column++) {
        if (bale_read_cell(cell, NULL).is_number)
            return (header){0};
        /* Between spaces, a unit in brackets looks like a column of its own. */
        if (separator == ' ' && column > 0 && (*cell.text == '(' || *cell.text == '['))
            column--;
        h.width = cell.length ? column + 1 : h.width;
        size_t k = 0;
        while (k < WANTED && !(loosely ? bale_cell_has_letter(cell, *names[k]) : bale_cell_names(cell, names[k])))
            k++;
        if (k == WANTED)
            continue;
        h.repeated = h.columns[k] == NOWHERE ? h.repeated : names[k];
        h.named += h.columns[k] == NOWHERE;
        h.columns[k] = (ptrdiff_t)column;
    }
    return h;
}

/* The reading that finds the most names. A header that was typed by hand may not have the rows' separator. */
static header read_header(const table *t, size_t line)
{
    const char separators[] = {t->separator, ',', ' '};
    header best = {0};
    for (size_t i = 0; i < 2 * sizeof separators; i++) {
        const header h = read_header_as(t, line, separators[i / 2], i % 2);
        best = h.named > best.named && (i < 2 || h.width == WANTED) ? h : best;
    }
    return best;
}

static bool could_be_row(const table *t, census found)
{
    if (found.width >= WANTED && (found.number_like == found.filled || (t->separator != ' ' && found.numbers >= 1)))
        return true;
    return found.numbers >= 2 && 2 * found.numbers >= found.filled;
}

/* With no names to go by, each row must have three values and no more. */
static bale_status take_columns_in_order(table *t, size_t line)
{
    bale_cells cells = {t->lines[line], t->separator};
    bale_cell cell;
    size_t filled = 0;
    bool counts_up = true;
    for (ptrdiff_t column = 0; bale_next_cell(&cells, &cell); column++) {
        counts_up = counts_up && (cell.length == 0 || (cell.length == 1 && *cell.text == '0' + (int)filled));
        if (cell.length && filled++ < WANTED)
            t->columns[filled - 1] = column;
    }
    t->first_row = line;
    if (filled != WANTED)
        return fail_at(t, line, NO_HEADER, filled);
    if (counts_up && line + 1 < t->line_count && count_cells(t->lines[line + 1], t->separator).with_marks >= WANTED)
        return fail_at(t, line, "%s",
                       "0, 1, 2 may be a point or the columns' numbers; give the table a header x, y, z");
    return BALE_OK;
}

static bale_status take_named_columns(table *t, const header *h)
{
    for (size_t k = 0; k < WANTED; k++)
        if (h->columns[k] == NOWHERE)
            return fail_at(t, h->line, "the header has no column '%s'", names[k]);
    if (h->repeated)
        return fail_at(t, h->line, "two columns are called '%s'", h->repeated);
    memcpy(t->columns, h->columns, sizeof t->columns);
    t->header_width = h->width;
    t->first_row = h->line + 1;
    if (t->first_row < t->line_count && count_cells(t->lines[t->first_row], t->separator).number_like == 0)
        t->first_row++; /* units */
    return BALE_OK;
}

static bale_status find_layout(table *t)
{
    size_t first_row = SIZE_MAX;
    header above = {0}; /* the last line above the rows that has any of the names */
    for (size_t line = 0; line < t->line_count; line++) {
        const header h = read_header(t, line);
        const census found = count_cells(t->lines[line], t->separator);
        if (first_row == SIZE_MAX && could_be_row(t, found))
            first_row = line;
        if (h.named == WANTED || (first_row == SIZE_MAX && h.named > 0 && above.named < WANTED))
            above = h;
        if (found.numbers >= WANTED && (found.numbers == found.filled || above.named == WANTED))
            break; /* this is surely a row, so the header is not below it */
    }
    if (above.named == WANTED)
        return take_named_columns(t, &above);
    if (first_row == SIZE_MAX)
        return bale_fail(BALE_EFILE, "%s has no rows of numbers", t->path);
    /* A title may mention an axis, but is seldom just as wide as the table. */
    const bool is_header = above.width > 1 && above.width == count_cells(t->lines[first_row], t->separator).width;
    return is_header ? take_named_columns(t, &above) : take_columns_in_order(t, first_row);
}

static bale_status read_number(table *t, size_t line, size_t k, bale_cell cell, double *value)
{
    const bale_cell_number number = bale_read_cell(cell, t->c_locale);
    if (cell.length == 0)
        return fail_at(t, line, "%s is empty", names[k]);
    if (!number.is_number || !isfinite(number.value))
        return fail_at(t, line, "%s is '%.*s', which is not a plain, finite number", names[k], CELL_TEXT(cell));
    if (number.mark == '.' && !t->point_line)
        t->point_line = line + 1;
    if (number.mark == ',' && !t->comma_line)
        t->comma_line = line + 1;
    if (number.mark == ',' && !number.like_thousands)
        t->sure_comma_line = line + 1;
    if (t->point_line && t->comma_line)
        return fail_at(t, line,
                       "numbers have both points (row %zu) and commas (row %zu), so one may mark thousands; "
                       "write them without those",
                       t->point_line, t->comma_line);
    *value = number.value;
    return BALE_OK;
}

/* A row that is wider or narrower than the rest may have its values in the wrong columns. */
static bale_status read_row(table *t, size_t line, census counted, double row[WANTED])
{
    bale_cells cells = {t->lines[line], t->separator};
    bale_cell cell;
    bale_cell found[WANTED] = {{"", 0}, {"", 0}, {"", 0}};
    size_t width = 0;
    for (; bale_next_cell(&cells, &cell); width++)
        for (size_t k = 0; k < WANTED; k++)
            found[k] = t->columns[k] == (ptrdiff_t)width ? cell : found[k];
    const size_t most = t->header_width ? t->header_width : (size_t)t->columns[WANTED - 1] + 1;
    if (counted.width > most || width < t->header_width)
        return fail_at(
            t, line, "its width is %zu, but the table has %zu columns%s", counted.width,
            counted.width > most ? most : t->header_width,
            counted.width > most && t->separator == ',' ? "; decimal commas need semicolons between the values" : "");
    if (!t->header_width && counted.filled > WANTED)
        return fail_at(t, line, NO_HEADER, counted.filled);
    for (size_t k = 0; k < WANTED; k++)
        BALE_TRY(read_number(t, line, k, found[k], &row[k]));
    return BALE_OK;
}

static bale_status read_rows(table *t, bale_points *points)
{
    for (size_t line = t->first_row; line < t->line_count; line++) {
        const census counted = count_cells(t->lines[line], t->separator);
        if (counted.width == 0)
            continue;
        double(*rows)[3] = bale_grow(points->rows, points->count, sizeof *rows);
        if (!rows)
            return bale_out_of_memory();
        points->rows = rows;
        BALE_TRY(read_row(t, line, counted, rows[points->count++]));
    }
    if (t->comma_line && !t->sure_comma_line && t->separator != ';')
        return fail_at(t, t->comma_line - 1, "%s",
                       "a comma in a number may be decimal or may mark thousands; write a decimal point");
    return points->count ? BALE_OK : bale_fail(BALE_EFILE, "%s has a header but no rows", t->path);
}

static bale_status read_table(table *t, bale_points *points)
{
    BALE_TRY(read_lines(t));
    t->separator = find_separator(t);
    BALE_TRY(find_layout(t));
    return read_rows(t, points);
}

bale_status bale_read_points(const char *path, bale_points *points)
{
    *points = (bale_points){0};
    table t = {.path = path, .c_locale = newlocale(LC_ALL_MASK, "C", NULL)};
    if (!t.c_locale)
        return bale_out_of_memory();
    const bale_status status = read_table(&t, points);
    freelocale(t.c_locale);
    free((void *)t.lines);
    free(t.text);
    return status;
}
