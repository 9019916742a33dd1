/* A table that owns its columns, and the reader of one from text. */
#ifndef BALE_BASE_COLUMNS_H
#define BALE_BASE_COLUMNS_H

#include "base/status.h"

#include <bale/table.h>
#include <stdbool.h>

/* Adds a column called NAME + SUFFIX, of table->rows zeros. NULL if out of memory. */
double *bale_table_add(bale_table *table, const char *name, const char *suffix);
void bale_table_free(bale_table *table);

/* Tells a header from a title. */
typedef struct {
    bool (*test)(const void *context, const char *name);
    const void *context;
} bale_known_names;

/* Reads every column that has a name; three with none are x, y and z. If a name is not known it reads no
 * rows, and leaves that for the caller to report. Free the table even if this fails. */
bale_status bale_read_columns(const char *path, bale_known_names known, bale_table *table);

#endif
