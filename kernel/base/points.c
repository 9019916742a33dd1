/* A table's first lines show where the header and the rows are, and then every row must fit. What could be either a row
 * or a title counts as a row, so that a fault in it is reported and not passed over. */
#include "base/points.h"

#include "base/memory.h"
#include "base/sheet.h"

#include <stdint.h>
#include <string.h>

enum { WANTED = 3, NOWHERE = -1 };

static const char *const names[WANTED] = {"x", "y", "z"};

typedef struct {
    bale_sheet sheet;
    size_t first_row;    /* a line */
    size_t header_width; /* in cells, or 0 */
    ptrdiff_t columns[WANTED];
} table;

#define NO_HEADER "there are %zu values, and no header says which are x, y and z"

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
    bale_cells cells = {t->sheet.lines[line] + (*t->sheet.lines[line] == '#'), separator};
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
    const char separators[] = {t->sheet.separator, ',', ' '};
    header best = {0};
    for (size_t i = 0; i < 2 * sizeof separators; i++) {
        const header h = read_header_as(t, line, separators[i / 2], i % 2);
        best = h.named > best.named && (i < 2 || h.width == WANTED) ? h : best;
    }
    return best;
}

static bool could_be_row(const table *t, bale_census found)
{
    if (found.width >= WANTED &&
        (found.number_like == found.filled || (t->sheet.separator != ' ' && found.numbers >= 1)))
        return true;
    return found.numbers >= 2 && 2 * found.numbers >= found.filled;
}

/* With no names to go by, each row must have three values and no more. */
static bale_status take_columns_in_order(table *t, size_t line)
{
    bale_cells cells = {t->sheet.lines[line], t->sheet.separator};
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
        return bale_sheet_fail(&t->sheet, line, NO_HEADER, filled);
    if (counts_up && line + 1 < t->sheet.line_count &&
        bale_count_cells(t->sheet.lines[line + 1], t->sheet.separator).with_marks >= WANTED)
        return bale_sheet_fail(&t->sheet, line, "%s",
                               "0, 1, 2 may be a point or the columns' numbers; give the table a header x, y, z");
    return BALE_OK;
}

static bale_status take_named_columns(table *t, const header *h)
{
    for (size_t k = 0; k < WANTED; k++)
        if (h->columns[k] == NOWHERE)
            return bale_sheet_fail(&t->sheet, h->line, "the header has no column '%s'", names[k]);
    if (h->repeated)
        return bale_sheet_fail(&t->sheet, h->line, "two columns are called '%s'", h->repeated);
    memcpy(t->columns, h->columns, sizeof t->columns);
    t->header_width = h->width;
    t->first_row = h->line + 1;
    if (t->first_row < t->sheet.line_count &&
        bale_count_cells(t->sheet.lines[t->first_row], t->sheet.separator).number_like == 0)
        t->first_row++; /* units */
    return BALE_OK;
}

static bale_status find_layout(table *t)
{
    size_t first_row = SIZE_MAX;
    header above = {0}; /* the last line above the rows that has any of the names */
    for (size_t line = 0; line < t->sheet.line_count; line++) {
        const header h = read_header(t, line);
        const bale_census found = bale_count_cells(t->sheet.lines[line], t->sheet.separator);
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
        return bale_fail(BALE_EFILE, "%s has no rows of numbers", t->sheet.path);
    /* A title may mention an axis, but is seldom just as wide as the table. */
    const bool is_header =
        above.width > 1 && above.width == bale_count_cells(t->sheet.lines[first_row], t->sheet.separator).width;
    return is_header ? take_named_columns(t, &above) : take_columns_in_order(t, first_row);
}

/* A row that is wider or narrower than the rest may have its values in the wrong columns. */
static bale_status read_row(table *t, size_t line, bale_census counted, double row[WANTED])
{
    bale_cells cells = {t->sheet.lines[line], t->sheet.separator};
    bale_cell cell;
    bale_cell found[WANTED] = {{"", 0}, {"", 0}, {"", 0}};
    size_t width = 0;
    for (; bale_next_cell(&cells, &cell); width++)
        for (size_t k = 0; k < WANTED; k++)
            found[k] = t->columns[k] == (ptrdiff_t)width ? cell : found[k];
    const size_t most = t->header_width ? t->header_width : (size_t)t->columns[WANTED - 1] + 1;
    BALE_TRY(bale_sheet_check_width(&t->sheet, line, counted.width > most ? counted.width : BALE_MIN(width, most),
                                    t->header_width, most));
    if (!t->header_width && counted.filled > WANTED)
        return bale_sheet_fail(&t->sheet, line, NO_HEADER, counted.filled);
    for (size_t k = 0; k < WANTED; k++)
        BALE_TRY(bale_sheet_number(&t->sheet, line, names[k], found[k], &row[k]));
    return BALE_OK;
}

static bale_status read_rows(table *t, bale_points *points)
{
    for (size_t line = t->first_row; line < t->sheet.line_count; line++) {
        const bale_census counted = bale_count_cells(t->sheet.lines[line], t->sheet.separator);
        if (counted.width == 0)
            continue;
        double(*rows)[3] = bale_grow(points->rows, points->count, sizeof *rows);
        if (!rows)
            return bale_out_of_memory();
        points->rows = rows;
        BALE_TRY(read_row(t, line, counted, rows[points->count++]));
    }
    BALE_TRY(bale_sheet_check_commas(&t->sheet));
    return points->count ? BALE_OK : bale_fail(BALE_EFILE, "%s has a header but no rows", t->sheet.path);
}

bale_status bale_read_points(const char *path, bale_points *points)
{
    *points = (bale_points){0};
    table t = {0};
    bale_status status = bale_sheet_open(&t.sheet, path);
    if (status == BALE_OK)
        status = find_layout(&t);
    if (status == BALE_OK)
        status = read_rows(&t, points);
    bale_sheet_close(&t.sheet);
    return status;
}
