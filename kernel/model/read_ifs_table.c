/* Affine maps, from the rows of a table. */
#include "model/ifs.h"

#include "base/paths.h"
#include "base/sheet.h"

#include <string.h>

enum { FEWEST_NUMBERS_IN_A_ROW = 3 }; /* with fewer, a line above the rows is a title */

static bale_status read_row(bale_sheet *sheet, size_t line, size_t width, double *row)
{
    if (width != bale_coefficient_count(2) + 1 && width != bale_coefficient_count(3) + 1)
        return bale_sheet_fail(sheet, line,
                               "it has %zu column%s, but a map has 7 in the plane or 13 in space: the matrix by rows, "
                               "the offset and the probability",
                               width, width == 1 ? "" : "s");
    bale_cells cells = {sheet->lines[line], sheet->separator};
    bale_cell cell;
    for (size_t column = 0; column < width && bale_next_cell(&cells, &cell); column++) {
        char name[32];
        snprintf(name, sizeof name, "column %zu", column + 1);
        BALE_TRY(bale_sheet_number(sheet, line, name, cell, &row[column]));
    }
    return BALE_OK;
}

/* What pandas writes above columns that have no names. */
static bool numbers_the_columns(const double *row, size_t width)
{
    size_t column = 0;
    while (column < width && row[column] == (double)column)
        column++;
    return column == width;
}

static bale_status read_table(bale_ifs *ifs, bale_sheet *sheet)
{
    const char *name = bale_name_of(sheet->path);
    const char *dot = strrchr(name, '.');
    BALE_TRY(bale_ifs_begin_set(ifs, name, dot ? (size_t)(dot - name) : strlen(name)));
    size_t width = 0;
    for (size_t line = 0; line < sheet->line_count; line++) {
        const bale_census found = bale_count_cells(sheet->lines[line], sheet->separator);
        const bool is_first = width == 0;
        if (found.width == 0 || (is_first && found.numbers < FEWEST_NUMBERS_IN_A_ROW && found.numbers < found.filled))
            continue;
        width = is_first ? found.width : width;
        double row[BALE_LONGEST_MAP_ROW] = {0};
        BALE_TRY(bale_sheet_check_width(sheet, line, found.width, width, width));
        BALE_TRY(read_row(sheet, line, width, row));
        if (!is_first || !numbers_the_columns(row, width))
            BALE_TRY(bale_ifs_add_map(ifs, row, width == BALE_LONGEST_MAP_ROW ? 3 : 2));
    }
    BALE_TRY(bale_sheet_check_commas(sheet));
    return bale_ifs_fault(ifs) ? bale_fail(BALE_EFILE, "%s %s", sheet->path, bale_ifs_fault(ifs)) : BALE_OK;
}

bale_status bale_read_ifs_table(bale_ifs *ifs, const char *path)
{
    bale_sheet sheet;
    bale_status status = bale_sheet_open(&sheet, path);
    if (status == BALE_OK)
        status = read_table(ifs, &sheet);
    bale_sheet_close(&sheet);
    return status;
}
