/* The text of a table, as people save it: its lines, their cells, and the numbers in them. */
#ifndef BALE_TABLE_TEXT_H
#define BALE_TABLE_TEXT_H

#include "base/status.h"

#include <stdbool.h>
#include <stddef.h>

/* With no quotes or spaces around it. */
typedef struct {
    const char *text;
    size_t length;
} bale_cell;

/* A space as the separator stands for any run of spaces and tabs. */
typedef struct {
    const char *rest; /* NULL after the last cell */
    char separator;
} bale_cells;

bool bale_next_cell(bale_cells *cells, bale_cell *cell);

/* In any case. The words are in lower case, and end with NULL. */
bool bale_cell_is_among(bale_cell cell, const char *const *words);

/* In any case, by a pattern of the shell's extended kind. */
bool bale_text_matches(const char *name, const char *pattern);

/* Whether it is a number, a damaged one, or what programs write for a missing one. */
bool bale_cell_stands_for_number(bale_cell cell);

typedef struct {
    bool is_number;
    char mark;           /* the decimal point or comma, or 0 */
    bool like_thousands; /* as 1,234 is */
    double value;
} bale_cell_number;

/* It is quicker without the value. */
bale_cell_number bale_read_cell(bale_cell cell, bool wants_value);

typedef struct {
    const char *path;
    char *text;
    char **lines;
    size_t line_count;
    char separator;
    size_t point_line, comma_line; /* the first, from 1, that has a number with each; or 0 */
    bool has_decimal_comma;        /* one that cannot mark thousands */
} bale_table_text;

/* Close it even if this fails. */
bale_status bale_table_text_open(bale_table_text *source, const char *path);
void bale_table_text_close(bale_table_text *source);

#define bale_table_text_fail(source, line, format, ...) \
    bale_fail(BALE_EFILE, "%s, row %zu: " format, (source)->path, (line) + 1, __VA_ARGS__)

typedef struct {
    size_t cells, width; /* all, and those up to the last that holds anything */
    size_t filled, numbers, number_like, with_marks;
} bale_cell_counts;

/* A comment has no cells. */
bale_cell_counts bale_count_cells(const char *line, char separator);

/* Reads a finite number from a cell of the column of that name. */
bale_status bale_table_text_number(bale_table_text *source, size_t line, const char *name, bale_cell cell,
                                   double *value);

/* After the last number: fails if their commas could be read in two ways. */
bale_status bale_table_text_check_commas(const bale_table_text *source);

#endif
