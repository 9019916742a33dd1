/* Finds a table's header and rows, and names its columns. Its last row shows what a row is like. A line that could be
 * either a row or a title counts as a row, so that a fault in it is reported and not passed over. */
#include "table/table.h"

#include "base/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    size_t line, width, score;
    char separator;
} header;

static bale_cell_counts count_at(const bale_lines *source, size_t line)
{
    return line < source->line_count ? bale_count_cells(source->lines[line], source->separator) : (bale_cell_counts){0};
}

static bale_cell first_cell(const bale_lines *source, size_t line)
{
    bale_cell cell = {"", 0};
    bale_next_cell(&(bale_cells){source->lines[line], source->separator}, &cell);
    return cell;
}

/* Takes off any unit, and puts other programs' names in bale's words. */
static void name_column(bale_cell cell, bale_table_kind kind, bale_text_column *column)
{
    char *name = column->name;
    snprintf(name, sizeof column->name, "%.*s", (int)BALE_MIN(cell.length, sizeof column->name), cell.text);
    size_t length = *name ? 1 + strcspn(name + 1, "([") : 0;
    while (length > 0 && strchr(" ,;", name[length - 1]))
        length--;
    name[bale_text_matches(name, "unnamed: 0") ? 0 : length] = '\0';
    if (bale_text_matches(name, "?*:[012]") || bale_text_matches(name, "points_[012]"))
        snprintf(name + length - 2, 3, "_%c", 'x' + name[length - 1] - '0');
    const bool is_known = !kind.choose && kind.knows(kind.context, name);
    if (!is_known && bale_text_matches(name, "@(pos|position|point|coord|coordinate|location)?(s)?([_. ])[xyz]"))
        memmove(name, name + length - 1, 2);
    if (!is_known && bale_text_matches(name, "[xyz]@([_/ ]@(?([nucmk])m|ft|in|px)|?([_ ])@(pos|coord))"))
        name[1] = '\0';
    column->is_skipped = !is_known && bale_text_matches(name, "@(id|index|name|label|vtk*|*_magnitude)");
}

/* NumPy starts its header with #, and CloudCompare with //. Between spaces, a unit looks like a cell of its own. */
static bool next_name(const bale_lines *source, header h, bale_cells *cells, bale_cell *cell)
{
    if (!cells->separator)
        *cells = (bale_cells){source->lines[h.line] + strspn(source->lines[h.line], "#/%"), h.separator};
    bool found = bale_next_cell(cells, cell);
    while (found && h.separator == ' ' && (*cell->text == '(' || *cell->text == '['))
        found = bale_next_cell(cells, cell);
    return found;
}

/* Scores a line as the header. With no known names, it must be right above the rows and as wide as they are. */
static header judge_header(const bale_lines *source, header h, bale_table_kind kind, bale_cell_counts row, bool is_last)
{
    size_t known = 0;
    size_t filled = 0;
    bale_cells cells = {0};
    bale_cell cell;
    for (size_t i = 1; next_name(source, h, &cells, &cell); i++) {
        if (bale_read_cell(cell, false).is_number)
            return h;
        bale_text_column column;
        name_column(cell, kind, &column);
        known += kind.knows(kind.context, column.name) || bale_text_matches(column.name, "v+([0-9])"); /* R's default */
        filled += cell.length > 0;
        h.width = cell.length ? i : h.width;
    }
    const bool may_lack_one = filled > 1 && *source->lines[h.line] == '"'; /* for R's row names */
    const bool fits = filled > 0 && h.width + may_lack_one >= row.width && h.width <= row.cells;
    const bool is_named =
        h.separator == source->separator && (known >= 3 || (2 * known > filled && (filled > 1 || !kind.choose)));
    if (is_named || (fits && (known > 0 || (is_last && h.separator == source->separator))))
        h.score = 2 * known + fits;
    return h;
}

/* A header that was typed by hand may not have the rows' separator. A row of units may follow it. */
static header find_header(const bale_lines *source, bale_table_kind kind, bale_cell_counts row, size_t end)
{
    const char separators[] = {' ', ',', ';', source->separator};
    header best = {0};
    for (size_t i = 0; i < end * sizeof separators; i++) {
        header h = {i / sizeof separators, .separator = separators[i % sizeof separators]};
        h = judge_header(source, h, kind, row, h.line + 1 == end || *source->lines[h.line] != '#');
        const bool is_units = best.score == 1 && h.score == 1 && h.line == best.line + 1 &&
                              *first_cell(source, best.line).text != '#' &&
                              !bale_text_matches(source->lines[h.line], "*[a-z][a-z][a-z][a-z]*");
        best = h.score > 0 && h.score >= best.score && !is_units ? h : best;
    }
    return best;
}

bool bale_starts_with_index(const bale_text_table *text)
{
    size_t rows = 0;
    double first = 0;
    for (size_t line = text->first_row; line < text->source.line_count; line++) {
        if (count_at(&text->source, line).width == 0)
            continue;
        const bale_cell_number number = bale_read_cell(first_cell(&text->source, line), true);
        first = rows ? first : number.value;
        if (!number.is_number || number.mark || number.value != first + (double)rows++)
            return false;
    }
    return rows > 1;
}

static bool has_label(const bale_lines *source, size_t line)
{
    const bale_cell cell = first_cell(source, line);
    return cell.length > 0 && !bale_read_cell(cell, false).is_number && !bale_cell_stands_for_number(cell);
}

/* R gives no name to the column of its rows' names, which it quotes. */
static void take_names(bale_text_table *text, header h, bale_table_kind kind, size_t last)
{
    const bale_lines *source = &text->source;
    text->header = h.line;
    text->first_row = h.line + 1;
    if (text->first_row < last && count_at(source, text->first_row).number_like == 0)
        text->first_row++; /* units */
    const bool has_row_names =
        count_at(source, last).width == h.width + 1 &&
        (has_label(source, last) || bale_text_matches(source->lines[last], "\"+([!\"])\"?[!\"]*") ||
         (source->separator != ',' && bale_starts_with_index(text)));
    text->width = h.width + has_row_names;
    bale_cells cells = {0};
    bale_cell cell;
    for (size_t k = has_row_names; k < text->width && next_name(source, h, &cells, &cell); k++)
        name_column(cell, kind, &text->columns[k]);
    text->columns->is_skipped |= !*text->columns->name;
}

/* What pandas writes above columns that have no names. */
static bool numbers_the_columns(const bale_lines *source, size_t line)
{
    bale_cells cells = {source->lines[line], source->separator};
    bale_cell cell;
    size_t count = 0;
    while (bale_next_cell(&cells, &cell)) {
        const bale_cell_number number = bale_read_cell(cell, true);
        if (cell.length && (!number.is_number || number.mark || number.value != (double)count++))
            return false;
    }
    return count > 1;
}

static bale_status name_in_order(bale_text_table *text, bale_table_kind kind, size_t line, bool is_labelled)
{
    const bale_lines *source = &text->source;
    const bale_cell_counts next = count_at(source, line + 1);
    text->header = line;
    if (next.width > 0 && numbers_the_columns(source, line) && !(kind.has_any_width && source->separator == ' ')) {
        is_labelled = next.filled > count_at(source, line).filled;
        if (!is_labelled && (kind.has_any_width || (next.with_marks < next.filled && next.filled <= 3)))
            return bale_row_fail(source, line, "%s",
                                 "this may be a row, or the columns' numbers; give the table a header");
        line++;
    }
    text->first_row = line;
    const size_t count = count_at(source, line).filled - is_labelled;
    const char *letters = kind.unnamed[kind.unnamed[1] && strlen(kind.unnamed[1]) == count];
    if (!kind.has_any_width && (!letters || strlen(letters) != count))
        return bale_row_fail(source, line, "there are %zu values, and no header says what they are%s%s", count,
                             letters ? "; without one, a row is " : "", letters ? letters : "");
    text->columns->is_skipped = is_labelled;
    bale_cells cells = {source->lines[line], source->separator};
    size_t named = 0;
    for (bale_cell cell; named < count && bale_next_cell(&cells, &cell); text->width++) {
        bale_text_column *column = &text->columns[text->width];
        if (!cell.length || column->is_skipped)
            continue;
        if (letters)
            *column->name = letters[named++];
        else
            snprintf(column->name, sizeof column->name, "column %zu", named++);
    }
    return BALE_OK;
}

/* If the file starts with a count of its rows, as an XYZ file of atoms does, the first row; or else 0. */
static size_t after_count(const bale_lines *source, size_t last)
{
    const double count = bale_read_cell(first_cell(source, 0), true).value;
    const bool is_counted = count_at(source, 0).width == 1 && count_at(source, last).width > 1;
    if (is_counted && count == (double)last)
        return 1;
    return is_counted && count > 0 && count + 1 == (double)last &&
                   !(count_at(source, 1).numbers == 3 && count_at(source, last).width == 3)
               ? 2
               : 0;
}

static size_t last_row(const bale_lines *source)
{
    for (size_t line = source->line_count; line-- > 0;)
        if (count_at(source, line).numbers > 0)
            return line;
    return source->line_count;
}

bale_status bale_find_header(bale_text_table *text, bale_table_kind kind)
{
    const bale_lines *source = &text->source;
    const size_t last = last_row(source);
    const bale_cell_counts row = count_at(source, last);
    size_t first_possible = last;
    size_t first_certain = 0;
    for (; first_certain < last; first_certain++) {
        const bale_cell_counts found = count_at(source, first_certain);
        const bool is_numeric = found.filled > 0 && found.number_like == found.filled;
        if (bale_text_matches(source->lines[first_certain],
                              "*([ \t,;])1?([.,]*(0))e[+-]+([0-9])*([ \t,;])\\**([!0-9])"))
            return bale_row_fail(source, first_certain, "%s",
                                 "this is a factor that MATLAB prints; save the numbers in full");
        if (found.numbers >= row.numbers && (is_numeric || found.width == row.width))
            break;
        if (found.width == row.width ? is_numeric || found.numbers > (source->separator == ' ')
                                     : is_numeric && found.numbers)
            first_possible = BALE_MIN(first_possible, first_certain);
    }
    const header h = find_header(source, kind, row, first_certain);
    if (h.score == 0 && row.numbers == 0)
        return bale_fail(BALE_EFILE, "%s has no rows of numbers", source->path);
    const size_t counted = after_count(source, last);
    const size_t first = counted ? counted : BALE_MIN(first_possible, first_certain);
    text->columns = calloc(BALE_MAX(h.width, count_at(source, first).cells + count_at(source, first + 1).cells) + 1,
                           sizeof *text->columns);
    if (!text->columns)
        return bale_out_of_memory();
    if (counted == 2 && row.width == 4 &&
        ((h.score == 0 && !bale_read_cell(first_cell(source, last), false).mark) || has_label(source, last)))
        return name_in_order(text, kind, first, true);
    if (h.score == 0 || (h.score == 1 && first <= h.line))
        return name_in_order(text, kind, first, has_label(source, last));
    take_names(text, h, kind, last);
    return BALE_OK;
}
