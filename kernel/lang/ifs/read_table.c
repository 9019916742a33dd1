/* Affine maps, from the rows of a table. */
#include "lang/ifs/ifs.h"

#include "base/paths.h"
#include "base/text.h"
#include "table/table.h"

#include <string.h>

enum { IN_PLANE = 7, IN_SPACE = BALE_LONGEST_MAP_ROW };

/* The place of a named column in a row of so many, or else that width. */
static size_t place_of(const char *name, size_t width)
{
    const bale_cell cell = {name, strlen(name)};
    size_t place = cell.length == 1 ? (size_t)(bale_lower(*name) - 'a') : width;
    if (bale_cell_is_among(cell, (const char *[]){"p", "prob", "probability", "weight", NULL}))
        return width - 1;
    if (bale_cell_is_among(cell, (const char *[]){"tx", "ty", "tz", "dx", "dy", "dz", NULL}))
        place = (width == IN_PLANE ? 4U : 9U) + (size_t)(bale_lower(name[1]) - 'x');
    const size_t side = width == IN_PLANE ? 2 : 3;
    if (bale_text_matches(name, side == 2 ? "@(a[12][12]|m[01][01])" : "@(a[123][123]|m[012][012])"))
        place = side * (size_t)(name[1] - '0') + (size_t)(name[2] - '0') - (bale_lower(*name) == 'a') * (side + 1);
    if (bale_text_matches(name, "b[123]"))
        place = side * side + (size_t)(name[1] - '1');
    return place < width - 1 ? place : width;
}

static bool is_known(const void *unused, const char *name)
{
    (void)unused;
    return place_of(name, IN_SPACE) < IN_SPACE;
}

/* Columns with other names are skipped. */
static bale_status choose_columns(bale_text_table *text)
{
    size_t width = 0;
    for (size_t k = 0; k < text->width; k++) {
        text->columns[k].is_skipped = !is_known(NULL, text->columns[k].name);
        width += !text->columns[k].is_skipped;
    }
    unsigned taken = 0;
    for (size_t k = 0; k < text->width && (width == IN_PLANE || width == IN_SPACE); k++)
        taken |= text->columns[k].is_skipped ? 0 : 1U << place_of(text->columns[k].name, width);
    if ((width == IN_PLANE || width == IN_SPACE) && taken + 1 == 1U << width)
        return BALE_OK;
    return bale_row_fail(
        &text->source, text->header, "%s",
        "a map has the columns a to f and p, or in space a to l and p; call them so, or delete the header");
}

bale_status bale_read_ifs_table(bale_ifs *ifs, const char *path)
{
    const char *name = bale_name_of(path);
    const char *dot = strrchr(name, '.');
    BALE_TRY(bale_ifs_begin_set(ifs, name, dot ? (size_t)(dot - name) : strlen(name)));
    bale_table table;
    bale_status status = bale_read_table(
        path, (bale_table_kind){is_known, NULL, {"abcdefp", "abcdefghijklp"}, choose_columns, false}, &table);
    for (size_t i = 0; i < table.rows && status == BALE_OK; i++) {
        double row[IN_SPACE] = {0};
        for (size_t k = 0; k < table.column_count; k++)
            row[place_of(table.columns[k].name, table.column_count)] = table.columns[k].values[i];
        status = bale_ifs_add_map(ifs, row, table.column_count == IN_SPACE ? 3 : 2);
    }
    bale_table_free(&table);
    BALE_TRY(status);
    return bale_ifs_fault(ifs) ? bale_fail(BALE_EFILE, "%s %s", path, bale_ifs_fault(ifs)) : BALE_OK;
}
