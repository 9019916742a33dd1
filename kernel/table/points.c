/* Which columns of a table are x, y and z. */
#include "table/table.h"

#include "base/memory.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The axis of a name that has x, y or z as a word of its own, as px, NoseX and x_left do; or else 0. */
static char axis_in(const char *name)
{
    for (const char *axis = "xXyYzZ"; *axis; axis += 2) {
        char pattern[80];
        snprintf(pattern, sizeof pattern, "@(?[%.2s]|*[a-z]%c|?(*[!a-zA-Z])[%.2s]?([!a-zA-Z]*))", axis, axis[1], axis);
        if (fnmatch(pattern, name, FNM_EXTMATCH) == 0)
            return *axis;
    }
    return '\0';
}

static bool has_axis(const void *unused, const char *name)
{
    (void)unused;
    return axis_in(name);
}

/* The best that the header has: the axes' own names, or names that hold them, or just three columns. */
static bale_status choose_columns(bale_text_table *text)
{
    bool has_own = false;
    bool has_any = false;
    bool is_unlike_point = false;
    size_t named = 0;
    bale_text_column *end = text->columns + text->width;
    for (const bale_text_column *column = text->columns; column < end; column++) {
        has_own |= axis_in(column->name) && !column->name[1];
        has_any |= axis_in(column->name) != 0;
        named += bale_is_read(column);
        is_unlike_point |=
            bale_text_matches(column->name, "@(t|time?(stamp)|zeit|frame|step|row|theta|phi)?([!a-z]*)") ||
            (bale_text_matches(column->name, "*z") && column + 1 < end);
    }
    const bool in_order =
        !has_any && named == 3 && !is_unlike_point && (text->columns->is_skipped || !bale_starts_with_index(text));
    size_t counts[3] = {0};
    for (bale_text_column *column = text->columns; column < end; column++) {
        char axis =
            (char)((has_own && column->name[1]) || (named > 3 && bale_text_matches(column->name, "[vunfa]?(_)[xyz]"))
                       ? '\0'
                       : axis_in(column->name));
        if (in_order && bale_is_read(column))
            axis = "xyz"[3 - named--];
        column->is_skipped = !axis;
        memcpy(column->name, (const char[]){axis, '\0'}, 2);
        if (axis && counts[axis - 'x']++)
            return bale_row_fail(&text->source, text->header, "two columns could be '%c'", axis);
    }
    for (size_t k = 0; k < 3; k++)
        if (counts[k] == 0)
            return bale_row_fail(&text->source, text->header,
                                 "the header has no column '%c'; call the coordinates x, y and z", "xyz"[k]);
    return BALE_OK;
}

bale_status bale_points_from_table(const bale_table *table, bale_points *points)
{
    *points = (bale_points){calloc(table->rows, sizeof *points->rows), table->rows};
    if (!points->rows)
        return bale_out_of_memory();
    for (size_t k = 0; k < 3; k++) {
        const bale_table_column *column = table->columns;
        while (strcmp(column->name, (const char[]){"xyz"[k], '\0'}) != 0)
            if (++column == table->columns + table->column_count)
                return bale_fail(BALE_EARGUMENT, "%s has no column '%c'", table->name, "xyz"[k]);
        for (size_t i = 0; i < table->rows; i++)
            points->rows[i][k] = column->values[i];
    }
    return BALE_OK;
}

bale_status bale_read_points(const char *path, bale_points *points)
{
    *points = (bale_points){0};
    bale_table table;
    bale_status status =
        bale_read_table(path, (bale_table_kind){has_axis, NULL, {"xyz"}, .choose = choose_columns}, &table);
    if (status == BALE_OK)
        status = bale_points_from_table(&table, points);
    bale_table_free(&table);
    return status;
}
