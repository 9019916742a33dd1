/* Affine maps, from the entries of a Fractint collection or from the rows of a table. */
#include "model/ifs.h"

#include "base/memory.h"
#include "base/paths.h"
#include "base/sheet.h"
#include "model/collection.h"
#include "model/excerpt.h"

#include <math.h>

#define SEPARATORS BALE_BLANKS ","

enum { FEWEST_NUMBERS_IN_A_ROW = 3 }; /* with fewer, a line above the rows is a title */

typedef struct {
    bale_ifs *ifs;
    bale_source source;
    locale_t c_locale;
    int dimensions;
    double row[BALE_LONGEST_MAP_ROW];
    size_t filled;
} reader;

static bale_span span_of(const reader *r, const char *at, size_t length)
{
    return (bale_span){(uint32_t)(at - r->source.text), (uint32_t)length};
}

static bale_status refuse_width(const reader *r, bale_span at)
{
    return bale_source_fail(&r->source, at, "%s",
                            r->dimensions == 3 ? "each map of a (3D) entry has 13 numbers"
                                               : "each map has 7 numbers, or 13 if (3D) follows the entry's name");
}

/* A map may take several lines, or a line hold several maps. One that ends within a later line has lost a number. */
static bale_status read_line(reader *r, const char *at, const char *end)
{
    const bool goes_on = r->filled > 0;
    for (at += strspn(at, SEPARATORS); at < end;) {
        const size_t length = BALE_MIN(strcspn(at, SEPARATORS), (size_t)(end - at));
        const bale_span span = span_of(r, at, length);
        const bale_cell_number number = bale_read_cell((bale_cell){at, length}, r->c_locale);
        if (!number.is_number || !isfinite(number.value))
            return bale_source_fail(&r->source, span, "this is not a plain, finite number; a comment starts with ';'");
        r->row[r->filled++] = number.value;
        at += length + strspn(at + length, SEPARATORS);
        if (r->filled <= bale_coefficient_count(r->dimensions))
            continue;
        if (goes_on && at < end)
            return refuse_width(r, span);
        r->filled = 0;
        BALE_TRY(bale_ifs_add_map(r->ifs, r->row, r->dimensions));
    }
    return BALE_OK;
}

static bale_status read_entry(reader *r, bale_entry entry)
{
    const size_t heading = (size_t)(entry.body - entry.name);
    const bale_span name = span_of(r, entry.name, entry.length);
    r->dimensions = memmem(entry.name, heading, "(3D)", 4) || memmem(entry.name, heading, "(3d)", 4) ? 3 : 2;
    BALE_TRY(bale_ifs_begin_set(r->ifs, entry.name, entry.length));
    for (const char *line = entry.body;; line = bale_next_line(line)) {
        const char *end = bale_text_end(line);
        BALE_TRY(read_line(r, line, end));
        if (*end == '}' || !*end)
            break;
    }
    if (r->filled > 0)
        return refuse_width(r, name);
    const char *fault = bale_ifs_fault(r->ifs);
    return fault ? bale_source_fail(&r->source, name, "this entry %s", fault) : BALE_OK;
}

static bale_status read_collection(reader *r, const bale_grammar_options *options, bool every_entry)
{
    BALE_TRY(bale_source_from_file(&r->source, r->ifs->path));
    r->source.text[strcspn(r->source.text, "\x1A")] = '\0';                  /* how DOS ended a file */
    for (char *space = r->source.text; (space = strstr(space, "\xC2\xA0"));) /* as a web page has them */
        space[0] = space[1] = ' ';
    bale_entry entry;
    for (const char *at = r->source.text; every_entry && bale_next_entry(&at, &entry);)
        BALE_TRY(read_entry(r, entry));
    if (r->ifs->set_count > 0)
        return BALE_OK;
    BALE_TRY(bale_choose_entry(&r->source, options, &entry));
    return read_entry(r, entry);
}

bale_status bale_read_ifs_collection(bale_ifs *ifs, const bale_grammar_options *options, bool every_entry)
{
    reader r = {ifs, .c_locale = newlocale(LC_ALL_MASK, "C", NULL)};
    if (!r.c_locale)
        return bale_out_of_memory();
    const bale_status status = read_collection(&r, options, every_entry);
    bale_source_free(&r.source);
    freelocale(r.c_locale);
    return status;
}

static bale_status read_row(bale_sheet *sheet, size_t line, size_t width, double *row)
{
    if (width != bale_coefficient_count(2) + 1 && width != bale_coefficient_count(3) + 1)
        return bale_sheet_fail(sheet, line,
                               "it has %zu column%s, but a map has 7 in the plane or 13 in space: the matrix by rows, "
                               "the offset and the probability",
                               width, width == 1 ? "" : "s");
    bale_cells cells = {sheet->lines[line], sheet->separator};
    bale_cell cell;
    for (size_t column = 0; column < width && bale_next_cell(&cells, &cell); column++) {
        char name[32];
        snprintf(name, sizeof name, "column %zu", column + 1);
        BALE_TRY(bale_sheet_number(sheet, line, name, cell, &row[column]));
    }
    return BALE_OK;
}

/* What pandas writes above columns that have no names. */
static bool numbers_the_columns(const double *row, size_t width)
{
    size_t column = 0;
    while (column < width && row[column] == (double)column)
        column++;
    return column == width;
}

static bale_status read_table(bale_ifs *ifs, bale_sheet *sheet)
{
    const char *name = bale_name_of(sheet->path);
    const char *dot = strrchr(name, '.');
    BALE_TRY(bale_ifs_begin_set(ifs, name, dot ? (size_t)(dot - name) : strlen(name)));
    size_t width = 0;
    for (size_t line = 0; line < sheet->line_count; line++) {
        const bale_census found = bale_count_cells(sheet->lines[line], sheet->separator);
        const bool is_first = width == 0;
        if (found.width == 0 || (is_first && found.numbers < FEWEST_NUMBERS_IN_A_ROW && found.numbers < found.filled))
            continue;
        width = is_first ? found.width : width;
        double row[BALE_LONGEST_MAP_ROW] = {0};
        BALE_TRY(bale_sheet_check_width(sheet, line, found.width, width, width));
        BALE_TRY(read_row(sheet, line, width, row));
        if (!is_first || !numbers_the_columns(row, width))
            BALE_TRY(bale_ifs_add_map(ifs, row, width == BALE_LONGEST_MAP_ROW ? 3 : 2));
    }
    BALE_TRY(bale_sheet_check_commas(sheet));
    return bale_ifs_fault(ifs) ? bale_fail(BALE_EFILE, "%s %s", sheet->path, bale_ifs_fault(ifs)) : BALE_OK;
}

bale_status bale_read_ifs_table(bale_ifs *ifs, const char *path)
{
    bale_sheet sheet;
    bale_status status = bale_sheet_open(&sheet, path);
    if (status == BALE_OK)
        status = read_table(ifs, &sheet);
    bale_sheet_close(&sheet);
    return status;
}
