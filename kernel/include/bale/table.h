/** Named columns of numbers: the starts of turtles, or a table that a model reads. */
#ifndef BALE_TABLE_H
#define BALE_TABLE_H

#include <stddef.h>

typedef struct bale_table_column {
    const char *name;
    const double *values;
} bale_table_column;

typedef struct bale_table {
    const char *name; /**< stands for the table in messages */
    size_t rows;
    const bale_table_column *columns;
    size_t column_count;
    const size_t *lines; /**< for messages, the line of a file that each row came from; or NULL */
} bale_table;

#endif
