/* The header is the line above the rows with the most known names. After it every line must be a whole row, so that a
 * fault is reported and not passed over. */
#include "base/columns.h"

#include "base/memory.h"
#include "base/sheet.h"
#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double *bale_table_add(bale_table *table, const char *name, const char *suffix)
{
    bale_table_column *columns = bale_grow((void *)table->columns, table->column_count, sizeof *columns);
    if (!columns)
        return NULL;
    table->columns = columns;
    double *values = bale_allocate_aligned(table->rows, sizeof *values);
    if (values)
        memset(values, 0, table->rows * sizeof *values);
    char *whole_name = bale_format("%s%s", name, suffix);
    columns[table->column_count++] = (bale_table_column){whole_name, values};
    return whole_name ? values : NULL;
}

void bale_table_free(bale_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free((void *)table->columns[i].name);
        free((void *)table->columns[i].values);
    }
    free((void *)table->columns);
    free((void *)table->lines);
}

typedef struct {
    char text[256];
} column_name;

typedef struct {
    size_t line, width, known;
    char separator;
} header;

/* NumPy starts its header with #. */
static bale_cells header_cells(const bale_sheet *sheet, header h)
{
    return (bale_cells){sheet->lines[h.line] + (*sheet->lines[h.line] == '#'), h.separator};
}

/* Without any unit. The index that pandas writes has no name. */
static bool next_name(bale_cells *cells, column_name *name)
{
    bale_cell cell;
    do { /* between spaces, a unit in brackets looks like a column of its own */
        if (!bale_next_cell(cells, &cell))
            return false;
    } while (cells->separator == ' ' && (*cell.text == '(' || *cell.text == '['));
    snprintf(name->text, sizeof name->text, "%.*s", (int)BALE_MIN(cell.length, sizeof name->text), cell.text);
    size_t length = *name->text ? 1 + strcspn(name->text + 1, "([") : 0;
    while (length > 0 && name->text[length - 1] == ' ')
        length--;
    name->text[strcmp(name->text, "Unnamed: 0") == 0 ? 0 : length] = '\0';
    return true;
}

static header read_header(const bale_sheet *sheet, size_t line, char separator, bale_known_names known)
{
    header h = {.line = line, .separator = separator};
    bale_cells cells = header_cells(sheet, h);
    column_name name;
    for (size_t column = 1; next_name(&cells, &name); column++) {
        h.width = *name.text ? column : h.width;
        h.known += known.test(known.context, name.text);
    }
    return h;
}

static bool is_row(bale_census found) { return found.numbers > 0 && found.number_like == found.filled; }

/* Of lines with no known names, one as wide as the rows is taken, so that the names can be reported. */
static bale_status find_header(const bale_sheet *sheet, bale_known_names known, header *best, size_t *first_row)
{
    size_t row = 0;
    while (row < sheet->line_count && !is_row(bale_count_cells(sheet->lines[row], sheet->separator)))
        row++;
    const size_t width = row < sheet->line_count ? bale_count_cells(sheet->lines[row], sheet->separator).width : 0;
    const char separators[] = {' ', ',', ';', sheet->separator}; /* a header that was typed may have its own */
    size_t best_score = 0;
    for (size_t i = 0; i < row * sizeof separators; i++) {
        const header h = read_header(sheet, i / sizeof separators, separators[i % sizeof separators], known);
        const bool fits = h.width == width && (h.known > 0 || h.separator == sheet->separator) &&
                          (h.known > 0 || h.line + 1 == row || *sheet->lines[h.line] != '#');
        const size_t score = 2 * h.known + fits;
        if (score > 0 && score >= best_score && (fits || h.separator == sheet->separator)) {
            *best = h;
            best_score = score;
        }
    }
    *first_row = best_score ? best->line + 1 : row;
    if (best_score && *first_row < row && bale_count_cells(sheet->lines[*first_row], sheet->separator).number_like == 0)
        ++*first_row; /* units */
    if (!best_score && width == 0)
        return bale_fail(BALE_EFILE, "%s has no rows of numbers", sheet->path);
    if (!best_score && width != 3)
        return bale_sheet_fail(sheet, row, "there are %zu values, and no header says what they are", width);
    if (!best_score && strcmp(sheet->lines[row], "0,1,2") == 0)
        return bale_sheet_fail(sheet, row, "%s",
                               "0,1,2 may be a turtle or the columns' numbers; give the table a header x,y,z");
    return BALE_OK;
}

static bale_status list_rows(const bale_sheet *sheet, size_t first_row, bale_table *table)
{
    size_t *lines = calloc(sheet->line_count + 1, sizeof *lines);
    table->lines = lines;
    if (!lines)
        return bale_out_of_memory();
    for (size_t line = first_row; line < sheet->line_count; line++)
        if (bale_count_cells(sheet->lines[line], sheet->separator).width > 0)
            lines[table->rows++] = line + 1;
    return table->rows ? BALE_OK : bale_fail(BALE_EFILE, "%s has a header but no rows", sheet->path);
}

/* Only a first column may have no name and yet hold anything: it numbers the rows. */
static bale_status read_row(bale_sheet *sheet, size_t row, const bool *named, size_t columns, const bale_table *table)
{
    const size_t line = table->lines[row] - 1;
    bale_cells cells = {sheet->lines[line], sheet->separator};
    bale_cell cell;
    size_t width = 0;
    for (size_t k = 1; bale_next_cell(&cells, &cell); k++)
        width = cell.length || k <= columns ? k : width;
    BALE_TRY(bale_sheet_check_width(sheet, line, width, columns, columns));
    cells.rest = sheet->lines[line];
    const bale_table_column *column = table->columns;
    for (size_t k = 0; k < columns && bale_next_cell(&cells, &cell); k++) {
        if (!named[k] && k > 0 && cell.length)
            return bale_sheet_fail(sheet, line, "column %zu has a value, but no name", k + 1);
        const bool is_true = bale_same_word(cell.text, cell.length, "true");
        if (is_true || bale_same_word(cell.text, cell.length, "false"))
            cell = (bale_cell){is_true ? "1" : "0", 1};
        if (named[k])
            BALE_TRY(bale_sheet_number(sheet, line, column->name, cell, (double *)column->values + row));
        column += named[k];
    }
    return BALE_OK;
}

static bale_status read_rows(bale_sheet *sheet, bale_cells names, bale_known_names known, size_t width, bool *named,
                             bale_table *table)
{
    column_name name;
    for (size_t k = 0; k < width && next_name(&names, &name); k++) {
        named[k] = *name.text != '\0';
        if (named[k] && !bale_table_add(table, name.text, ""))
            return bale_out_of_memory();
        if (named[k] && !known.test(known.context, name.text))
            return BALE_OK; /* the name is the first fault, whatever the column holds */
    }
    for (size_t row = 0; row < table->rows; row++)
        BALE_TRY(read_row(sheet, row, named, width, table));
    return bale_sheet_check_commas(sheet);
}

static bale_status read_sheet(bale_sheet *sheet, bale_known_names known, bale_table *table)
{
    header h = {0};
    size_t first_row = 0;
    BALE_TRY(find_header(sheet, known, &h, &first_row));
    BALE_TRY(list_rows(sheet, first_row, table));
    const size_t width = h.width ? h.width : 3;
    bool *named = calloc(width, sizeof *named);
    if (!named)
        return bale_out_of_memory();
    const bale_status status =
        read_rows(sheet, h.width ? header_cells(sheet, h) : (bale_cells){"position_x,position_y,position_z", ','},
                  known, width, named, table);
    free(named);
    return status;
}

bale_status bale_read_columns(const char *path, bale_known_names known, bale_table *table)
{
    *table = (bale_table){.name = path};
    bale_sheet sheet;
    bale_status status = bale_sheet_open(&sheet, path);
    if (status == BALE_OK)
        status = read_sheet(&sheet, known, table);
    bale_sheet_close(&sheet);
    return status;
}
