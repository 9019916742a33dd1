/* One line of a table: its cells, and the numbers in them. */
#ifndef BALE_TABLE_CELLS_H
#define BALE_TABLE_CELLS_H

#include <locale.h>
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

/* Whether it is a number, a damaged one, or what programs write for a missing one. */
bool bale_cell_stands_for_number(bale_cell cell);

typedef struct {
    bool is_number;
    char mark;           /* the decimal point or comma, or 0 */
    bool like_thousands; /* as 1,234 is */
    double value;
} bale_cell_number;

/* With no locale it finds no value, which is quicker. */
bale_cell_number bale_read_cell(bale_cell cell, locale_t c_locale);

#endif
