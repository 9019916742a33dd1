/* A table's columns, and its rows from text. */
#include "table/table.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

double *bale_table_add(bale_table *table, const char *name, const char *suffix)
{
    bale_table_column *columns = bale_grow((void *)table->columns, table->column_count, sizeof *columns);
    if (!columns)
        return NULL;
    table->columns = columns;
    double *values = bale_allocate_aligned(table->rows, sizeof *values);
    char *whole_name = bale_format("%s%s", name, suffix);
    columns[table->column_count++] = (bale_table_column){whole_name, values};
    return whole_name && values ? memset(values, 0, table->rows * sizeof *values) : NULL;
}

void bale_table_free(bale_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free((void *)table->columns[i].name);
        free((void *)table->columns[i].values);
    }
    free((void *)table->columns);
    free((void *)table->lines);
}

bale_phrase bale_row_text(const bale_table *table, size_t row)
{
    bale_phrase phrase;
    const size_t length = strlen(table->name);
    snprintf(phrase.text, sizeof phrase.text, table->lines ? "%s, row %zu" : "%s, index %zu",
             table->name + (length > 90 ? length - 90 : 0), table->lines ? table->lines[row] : row);
    return phrase;
}

/* A row that is wider or narrower than the rest may have its values in the wrong columns. */
static bale_status read_row(bale_text_table *text, size_t row, const bale_table *table)
{
    bale_lines *source = &text->source;
    const size_t line = table->lines[row] - 1;
    const bale_cell_counts found = bale_count_cells(source->lines[line], source->separator);
    if (found.cells < text->width || found.width > text->width)
        return bale_row_fail(source, line, "its width is %zu, but the table has %zu columns%s", found.width,
                             text->width,
                             found.width > text->width && source->separator == ','
                                 ? "; decimal commas need semicolons between the values"
                                 : "");
    bale_cells cells = {source->lines[line], source->separator};
    bale_cell cell;
    const bale_table_column *to = table->columns;
    for (size_t k = 0; k < text->width && bale_next_cell(&cells, &cell); k++) {
        const bale_text_column *column = &text->columns[k];
        if (k == 0 && column->is_skipped &&
            bale_text_matches(cell.text, "@(?(grand )total?(s)|sum?(me)|mean|average|gesamt*([a-z]))[!a-z_]*"))
            return bale_row_fail(source, line, "'%.*s' sums up the other rows; delete it", (int)cell.length, cell.text);
        if (!column->is_skipped && !*column->name && cell.length)
            return bale_row_fail(source, line, "column %zu has a value, but no name", k + 1);
        if (bale_is_read(column))
            BALE_TRY(bale_cell_value(source, line, column->name, cell, (double *)to++->values + row));
    }
    return BALE_OK;
}

static bale_status read_text(bale_text_table *text, bale_table_kind kind, bale_table *table)
{
    const bale_lines *source = &text->source;
    BALE_TRY(bale_lines_open(&text->source, table->name));
    BALE_TRY(bale_find_header(text, kind));
    BALE_TRY(kind.choose ? kind.choose(text) : BALE_OK);
    size_t *lines = calloc(source->line_count + 1, sizeof *lines);
    table->lines = lines;
    if (!lines)
        return bale_out_of_memory();
    for (size_t line = text->first_row; line < source->line_count; line++)
        if (bale_count_cells(source->lines[line], source->separator).width > 0)
            lines[table->rows++] = line + 1;
    if (table->rows == 0)
        return bale_fail(BALE_EFILE, "%s has a header but no rows", source->path);
    for (const bale_text_column *column = text->columns; column < text->columns + text->width; column++) {
        if (bale_is_read(column) && !bale_table_add(table, column->name, ""))
            return bale_out_of_memory();
        if (bale_is_read(column) && !kind.choose && !kind.knows(kind.context, column->name))
            return BALE_OK; /* the name is the first fault, whatever the column holds */
    }
    if (table->column_count == 0)
        return bale_row_fail(source, text->header, "%s", "these columns only label the rows");
    for (size_t row = 0; row < table->rows; row++)
        BALE_TRY(read_row(text, row, table));
    return bale_check_commas(source);
}

bale_status bale_read_table(const char *path, bale_table_kind kind, bale_table *table)
{
    *table = (bale_table){.name = path};
    bale_text_table text = {0};
    const bale_status status = read_text(&text, kind, table);
    bale_lines_close(&text.source);
    free(text.columns);
    return status;
}
