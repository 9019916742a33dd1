/* The text of a table, as people save it. Its last lines show the separator. */
#ifndef BALE_TABLE_SHEET_H
#define BALE_TABLE_SHEET_H

#include "base/status.h"
#include "table/cells.h"

typedef struct {
    const char *path;
    char *text;
    char **lines;
    size_t line_count;
    locale_t c_locale;
    char separator;
    size_t point_line, comma_line; /* the first, from 1, that has a number with each; or 0 */
    bool has_decimal_comma;        /* one that cannot mark thousands */
} bale_sheet;

/* Close it even if this fails. */
bale_status bale_sheet_open(bale_sheet *sheet, const char *path);
void bale_sheet_close(bale_sheet *sheet);

#define bale_sheet_fail(sheet, line, format, ...) \
    bale_fail(BALE_EFILE, "%s, row %zu: " format, (sheet)->path, (line) + 1, __VA_ARGS__)

typedef struct {
    size_t cells, width; /* all, and those up to the last that holds anything */
    size_t filled, numbers, number_like, with_marks;
} bale_census;

/* A comment has no cells. */
bale_census bale_count_cells(const char *line, char separator);

/* A finite one, from the column of that name. */
bale_status bale_sheet_number(bale_sheet *sheet, size_t line, const char *name, bale_cell cell, double *value);

/* After the last number: fails if their commas could be read in two ways. */
bale_status bale_sheet_check_commas(const bale_sheet *sheet);

#endif
