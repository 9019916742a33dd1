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

bale_status bale_read_points(const char *path, bale_points *points)
{
    bale_table table;
    const bale_status status =
        bale_read_table(path, (bale_table_kind){has_axis, NULL, {"xyz"}, choose_columns}, &table);
    *points = (bale_points){status == BALE_OK ? calloc(table.rows, sizeof *points->rows) : NULL, table.rows};
    for (size_t i = 0; points->rows && i < 3 * table.rows; i++)
        points->rows[i / 3][*table.columns[i % 3].name - 'x'] = table.columns[i % 3].values[i / 3];
    bale_table_free(&table);
    return status == BALE_OK && !points->rows ? bale_out_of_memory() : status;
}
