/* A whole table as one array: what a model indexes, or a set of spheres or cylinders. */
#ifndef BALE_TABLE_MATRIX_H
#define BALE_TABLE_MATRIX_H

#include "table/table.h"

#include <stdint.h>

enum { BALE_MOST_CELLS = 1 << 30, BALE_MOST_MEMBERS = 1 << 24 };

typedef struct {
    size_t rows, columns;
    double *cells; /* column after column */
    char **names;  /* by column, or NULL */
} bale_matrix;

/* The columns of a set. An axis is not yet a unit vector. */
enum { BALE_SET_CENTRE = 0, BALE_SET_RADIUS = 3, BALE_SET_AXIS, BALE_SET_COLUMNS = BALE_SET_AXIS + 3 };

/* From the table, or if that is NULL from the file. Free the matrix even if these fail. */
bale_status bale_load_matrix(const char *path, const bale_table *table, bale_matrix *matrix);
bale_status bale_load_set(const char *path, const bale_table *table, bool of_cylinders, bale_matrix *matrix);
void bale_matrix_free(bale_matrix *matrix);

/* That it has rows, and columns with names and values. */
bale_status bale_check_callers_table(const bale_table *table);

/* The column called NAME, or if `part` is not 0 such as NAME_x. It prefers the same case. SIZE_MAX if there is none. */
size_t bale_find_column(const bale_matrix *matrix, const char *name, size_t length, char part);

/* Of its shape, names and numbers. */
uint64_t bale_hash_matrix(const bale_matrix *matrix);

static inline double bale_matrix_at(const bale_matrix *matrix, size_t row, size_t column)
{
    return matrix->cells[column * matrix->rows + row];
}

#endif
