/* The one reader of tables as text. docs/tables.md has the rules. */
#ifndef BALE_TABLE_TABLE_H
#define BALE_TABLE_TABLE_H

#include "base/status.h"
#include "base/text.h"

#include <bale/table.h>
#include <stdbool.h>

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
} bale_lines;

/* Close it even if this fails. */
bale_status bale_lines_open(bale_lines *source, const char *path);
void bale_lines_close(bale_lines *source);

#define bale_row_fail(source, line, format, ...) \
    bale_fail(BALE_EFILE, "%s, row %zu: " format, (source)->path, (line) + 1, __VA_ARGS__)

typedef struct {
    size_t cells, width; /* all, and those up to the last that holds anything */
    size_t filled, numbers, number_like, with_marks;
} bale_cell_counts;

/* A comment has no cells. */
bale_cell_counts bale_count_cells(const char *line, char separator);

/* Reads a finite number from a cell of the column of that name. */
bale_status bale_cell_value(bale_lines *source, size_t line, const char *name, bale_cell cell, double *value);

/* After the last number: fails if their commas could be read in two ways. */
bale_status bale_check_commas(const bale_lines *source);

/* Adds a column called NAME + SUFFIX, of table->rows zeros. NULL if out of memory. */
double *bale_table_add(bale_table *table, const char *name, const char *suffix);
void bale_table_free(bale_table *table);

/* "starts.csv, row 7" */
bale_phrase bale_row_text(const bale_table *table, size_t row);

typedef struct {
    char name[256]; /* or empty */
    bool is_skipped;
} bale_text_column;

static inline bool bale_is_read(const bale_text_column *column) { return !column->is_skipped && *column->name; }

typedef struct {
    bale_lines source;
    bale_text_column *columns;
    size_t width;
    size_t header, first_row; /* lines, which are the same if there is no header */
} bale_text_table;

typedef struct {
    bool (*knows)(const void *context, const char *name); /* which tells a header from a title */
    const void *context;
    const char *unnamed[2]; /* a letter for each column of a table with no header, at each width that it may have */
    /* Renames or skips columns, whose names it may only guess at. Without it, a name that is not known becomes the
     * table's last column, and no row is read: the caller reports it. */
    bale_status (*choose)(bale_text_table *text);
    bool has_any_width; /* with no header, its columns are named by their numbers */
} bale_table_kind;

/* Free the table even if this fails. */
bale_status bale_read_table(const char *path, bale_table_kind kind, bale_table *table);

typedef struct {
    double (*rows)[3];
    size_t count;
} bale_points;

/* Reads at least one point. The caller frees the rows. */
bale_status bale_read_points(const char *path, bale_points *points);
/* The same from the columns x, y and z. */
bale_status bale_points_from_table(const bale_table *table, bale_points *points);

bale_status bale_find_header(bale_text_table *text, bale_table_kind kind);
bool bale_starts_with_index(const bale_text_table *text);

#endif
