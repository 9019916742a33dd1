/* The one reader of tables as text. docs/tables.md has the rules. */
#ifndef BALE_TABLE_TABLE_H
#define BALE_TABLE_TABLE_H

#include "table/text.h"

#include <bale/table.h>

/* Adds a column called NAME + SUFFIX, of table->rows zeros. NULL if out of memory. */
double *bale_table_add(bale_table *table, const char *name, const char *suffix);
void bale_table_free(bale_table *table);

typedef struct {
    char name[256]; /* or empty */
    bool is_skipped;
} bale_text_column;

static inline bool bale_is_read(const bale_text_column *column) { return !column->is_skipped && *column->name; }

typedef struct {
    bale_table_text source;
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
} bale_table_kind;

/* Free the table even if this fails. */
bale_status bale_read_table(const char *path, bale_table_kind kind, bale_table *table);

typedef struct {
    double (*rows)[3];
    size_t count;
} bale_points;

/* Reads at least one point. The caller frees the rows. */
bale_status bale_read_points(const char *path, bale_points *points);

bale_status bale_find_header(bale_text_table *text, bale_table_kind kind);
bool bale_starts_with_index(const bale_text_table *text);

#endif
