#include "table/matrix.h"

#include "base/hash.h"
#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bale_status bale_check_callers_table(const bale_table *table)
{
    bool is_whole = table->rows > 0 && table->columns && table->column_count > 0;
    for (size_t i = 0; is_whole && i < table->column_count; i++)
        is_whole = table->columns[i].name && table->columns[i].values;
    return is_whole ? BALE_OK
                    : bale_fail(BALE_EARGUMENT, "%s needs a row, and columns with names and values", table->name);
}

static bale_status allocate(bale_matrix *matrix, const bale_table *table, size_t columns)
{
    if (table->rows > BALE_MOST_CELLS / columns)
        return bale_fail(BALE_EFILE, "%s has over 2^30 numbers", table->name);
    *matrix = (bale_matrix){table->rows, columns, .cells = calloc(table->rows * columns, sizeof(double))};
    return matrix->cells ? BALE_OK : bale_out_of_memory();
}

void bale_matrix_free(bale_matrix *matrix)
{
    for (size_t i = 0; matrix->names && i < matrix->columns; i++)
        free(matrix->names[i]);
    free((void *)matrix->names);
    free(matrix->cells);
}

static bale_status copy_all(const bale_table *table, bale_matrix *matrix)
{
    BALE_TRY(allocate(matrix, table, table->column_count));
    matrix->names = calloc(matrix->columns, sizeof *matrix->names);
    for (size_t i = 0; matrix->names && i < matrix->columns; i++) {
        memcpy(matrix->cells + i * matrix->rows, table->columns[i].values, matrix->rows * sizeof(double));
        matrix->names[i] = strdup(table->columns[i].name);
        if (!matrix->names[i])
            return bale_out_of_memory();
    }
    return matrix->names ? BALE_OK : bale_out_of_memory();
}

static bool knows_none(const void *unused, const char *name) { return (void)unused, (void)name, false; }

/* Every named column but those of words. One that is only damaged is read, so that it is refused. */
static bale_status choose_numbers(bale_text_table *text)
{
    for (bale_text_column *column = text->columns; column < text->columns + text->width; column++)
        column->is_skipped |= *column->name != '\0';
    for (size_t line = text->first_row; line < text->source.line_count; line++) {
        bale_cells cells = {text->source.lines[line], text->source.separator};
        bale_cell cell;
        bool lacks_any = false;
        const bool is_row = bale_count_cells(cells.rest, cells.separator).width > 0;
        for (bale_text_column *column = text->columns; column < text->columns + text->width; column++) {
            if (is_row && bale_next_cell(&cells, &cell) && *column->name && bale_read_cell(cell, false).is_number)
                column->is_skipped = false;
            lacks_any |= column->is_skipped && *column->name;
        }
        if (!lacks_any)
            break;
    }
    return BALE_OK;
}

bale_status bale_load_matrix(const char *path, const bale_table *table, bale_matrix *matrix)
{
    if (table)
        return copy_all(table, matrix);
    bale_table read;
    bale_status status =
        bale_read_table(path, (bale_table_kind){knows_none, .choose = choose_numbers, .has_any_width = true}, &read);
    if (status == BALE_OK)
        status = copy_all(&read, matrix);
    bale_table_free(&read);
    return status;
}

/* What follows so many characters of a name in a column's own, or NULL if it does not start with them. */
static const char *after_name(const char *own, const char *name, size_t length, bool any_case)
{
    for (size_t i = 0; i < length; i++)
        if (any_case ? bale_lower(own[i]) != bale_lower(name[i]) && !(name[i] == '_' && own[i] && strchr(" .-", own[i]))
                     : own[i] != name[i])
            return NULL;
    return own + length;
}

size_t bale_find_column(const bale_matrix *matrix, const char *name, size_t length, char part)
{
    for (int any_case = 0; matrix->names && any_case < 2; any_case++) {
        for (size_t i = 0; i < matrix->columns; i++) {
            const char *rest = after_name(matrix->names[i], name, length, any_case);
            if (rest && part && *rest && strchr("_. ", *rest))
                rest++;
            if (rest && bale_lower(*rest) == part && (!part || !rest[1]))
                return i;
        }
    }
    return SIZE_MAX;
}

uint64_t bale_hash_matrix(const bale_matrix *matrix)
{
    uint64_t hash = bale_hash_bytes(matrix->cells, matrix->rows * matrix->columns * sizeof(double), matrix->columns);
    for (size_t i = 0; matrix->names && i < matrix->columns; i++)
        hash = bale_hash_bytes(matrix->names[i], strlen(matrix->names[i]), hash);
    return hash;
}

/* From here on, sets. */
static const char *const set_columns[BALE_SET_COLUMNS] = {
    "?(@(c|cent@(er|re)|pos)?([_. ]))x", "?(@(c|cent@(er|re)|pos)?([_. ]))y", "?(@(c|cent@(er|re)|pos)?([_. ]))z",
    "@(r|radius|radii)?(_?([nucmk])m)",  "@(axis|d|dir|direction)?([_. ])x",  "@(axis|d|dir|direction)?([_. ])y",
    "@(axis|d|dir|direction)?([_. ])z"};

static size_t set_column_of(const char *name)
{
    size_t column = 0;
    while (column < BALE_SET_COLUMNS && !bale_text_matches(name, set_columns[column]))
        column++;
    return column;
}

static bool is_set_column(const void *unused, const char *name)
{
    return (void)unused, set_column_of(name) < BALE_SET_COLUMNS;
}

static bale_status choose_set_columns(bale_text_table *text)
{
    for (bale_text_column *column = text->columns; column < text->columns + text->width; column++)
        column->is_skipped = !is_set_column(NULL, column->name);
    return BALE_OK;
}

static bale_status check_member(const bale_table *table, const bale_matrix *set, size_t row, bool is_cylinder)
{
    double axis = 0;
    for (size_t column = 0; column < BALE_SET_COLUMNS; column++) {
        if (!isfinite(bale_matrix_at(set, row, column)))
            return bale_fail(BALE_EFILE, "%s: a number is not finite", bale_row_text(table, row).text);
        axis += column >= BALE_SET_AXIS ? fabs(bale_matrix_at(set, row, column)) : 0;
    }
    if (bale_matrix_at(set, row, BALE_SET_RADIUS) <= 0)
        return bale_fail(BALE_EFILE, "%s: a radius must be above 0, but is %g", bale_row_text(table, row).text,
                         bale_matrix_at(set, row, BALE_SET_RADIUS));
    return is_cylinder && axis == 0 ? bale_fail(BALE_EFILE, "%s: the axis is zero", bale_row_text(table, row).text)
                                    : BALE_OK;
}

static bale_status copy_set(const bale_table *table, bool of_cylinders, bale_matrix *set)
{
    if (table->rows > BALE_MOST_MEMBERS)
        return bale_fail(BALE_EFILE, "%s has %zu rows, and a set may have 2^24", table->name, table->rows);
    BALE_TRY(allocate(set, table, BALE_SET_COLUMNS));
    bool has[BALE_SET_COLUMNS] = {false};
    for (const bale_table_column *from = table->columns; from < table->columns + table->column_count; from++) {
        const size_t column = set_column_of(from->name);
        if (column >= (of_cylinders ? BALE_SET_COLUMNS : BALE_SET_AXIS))
            continue;
        if (has[column])
            return bale_fail(BALE_EFILE, "%s has two columns that mean '%s'", table->name, from->name);
        has[column] = true;
        memcpy(set->cells + column * set->rows, from->values, set->rows * sizeof(double));
    }
    if (!has[0] || !has[1] || !has[BALE_SET_RADIUS])
        return bale_fail(BALE_EFILE, "%s has no column '%s'; a set has x, y, radius and perhaps z", table->name,
                         has[0] && has[1] ? "radius" : (const char *[]){"x", "y"}[has[0]]);
    const bool is_along_z = of_cylinders && !has[BALE_SET_AXIS] && !has[BALE_SET_AXIS + 1] && !has[BALE_SET_AXIS + 2];
    for (size_t row = 0; row < set->rows; row++) {
        set->cells[(BALE_SET_AXIS + 2) * set->rows + row] += is_along_z;
        BALE_TRY(check_member(table, set, row, of_cylinders));
    }
    return BALE_OK;
}

bale_status bale_load_set(const char *path, const bale_table *table, bool of_cylinders, bale_matrix *matrix)
{
    if (table)
        return copy_set(table, of_cylinders, matrix);
    bale_table read;
    bale_status status = bale_read_table(
        path, (bale_table_kind){is_set_column, NULL, {"xyzr", "xyr"}, .choose = choose_set_columns}, &read);
    if (status == BALE_OK)
        status = copy_set(&read, of_cylinders, matrix);
    bale_table_free(&read);
    return status;
}
