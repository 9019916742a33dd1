/* --table: its columns become inputs, or the labels of class and split. */
#include "dataset/inputs.h"

#include "base/hash.h"
#include "base/memory.h"
#include "dataset/input_hashes.h"
#include "table/table.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define SPLIT "split"

typedef struct {
    char name[256];
    size_t part;
    bool is_part;
} column_meaning;

/* A header may be in any case, though a name that is just so comes first. */
static void respell(const bale_sampler *sampler, char *name)
{
    bale_spelling spelling = bale_spelling_of(name, strlen(name));
    bale_offer_parameters(sampler, &spelling);
    if (bale_parameter_width(sampler, name))
        return;
    if (spelling.nearest && strcasecmp(spelling.nearest, name) == 0) {
        memcpy(name, spelling.nearest, spelling.length);
        return;
    }
    for (char *letter = name; *letter; letter++)
        *letter = bale_lower(*letter);
}

static column_meaning meaning_of(const bale_sampler *sampler, const char *name)
{
    column_meaning whole = {.is_part = false};
    const size_t length = (size_t)snprintf(whole.name, sizeof whole.name, "%.255s", name);
    column_meaning part = whole;
    respell(sampler, whole.name);
    if (bale_parameter_width(sampler, whole.name) || length < 3 || name[length - 2] != '_' ||
        !strchr("xyzXYZ", name[length - 1]))
        return whole;
    part.name[length - 2] = '\0';
    respell(sampler, part.name);
    part.part = (size_t)(bale_lower(name[length - 1]) - 'x');
    part.is_part = true;
    return bale_parameter_width(sampler, part.name) == 3 ? part : whole;
}

static bool is_known_column(const void *sampler, const char *name)
{
    const column_meaning meaning = meaning_of(sampler, name);
    return strcmp(meaning.name, BALE_CLASS_NAME) == 0 || strcmp(meaning.name, SPLIT) == 0 ||
           bale_parameter_width(sampler, meaning.name);
}

static bale_status take_labels(const bale_table *table, const bale_table_column *column, uint64_t count,
                               const double **labels)
{
    if (*labels)
        return bale_fail(BALE_EFILE, "%s: '%s' is given twice", table->name, column->name);
    *labels = column->values;
    for (size_t row = 0; row < table->rows; row++)
        if (!bale_is_exactly_whole(column->values[row]) || column->values[row] < 0 ||
            column->values[row] >= (double)count)
            return bale_fail(BALE_EFILE, "%s, row %zu: %s is %g, but must be a whole number from 0 to %" PRIu64,
                             table->name, table->lines[row], column->name, column->values[row], count - 1);
    return BALE_OK;
}

static bale_status add_column(bale_sampler *sampler, const bale_table_column *column)
{
    const bale_table *table = &sampler->table;
    const bool has_classes = sampler->recipe.classes || bale_plays_chaos(&sampler->recipe);
    const column_meaning meaning = meaning_of(sampler, column->name);
    if (strcmp(meaning.name, BALE_CLASS_NAME) == 0)
        return take_labels(table, column, has_classes ? sampler->class_count : BALE_MAX_CLASSES,
                           &sampler->class_column);
    if (strcmp(meaning.name, SPLIT) == 0 && !bale_parameter_width(sampler, SPLIT))
        return take_labels(table, column, BALE_SPLITS, &sampler->split_column);
    bale_input *input = meaning.is_part ? bale_find_input(sampler, meaning.name) : NULL;
    if (!input || input->variation.low.name || input->columns[meaning.part]) {
        BALE_TRY(bale_add_input(sampler, table->name, meaning.name, (bale_input){.width = meaning.is_part ? 3 : 1}));
        input = &sampler->inputs[sampler->input_count - 1];
    }
    input->columns[meaning.part] = column->values;
    return BALE_OK;
}

static size_t class_in_row(const bale_sampler *sampler, size_t row)
{
    return sampler->class_column ? (size_t)sampler->class_column[row] : 0;
}

static bale_status rank_rows(bale_sampler *sampler)
{
    const size_t rows = sampler->table.rows;
    uint64_t *sizes = calloc(sampler->class_count, sizeof *sizes);
    sampler->ranks = calloc(rows, 2 * sizeof *sampler->ranks);
    sampler->strides = sampler->ranks ? sampler->ranks + rows : NULL;
    const bool has_room = sizes && sampler->ranks;
    for (size_t row = 0; has_room && row < rows; row++)
        sampler->ranks[row] = sizes[class_in_row(sampler, row)]++;
    for (size_t row = 0; has_room && row < rows; row++) {
        uint64_t *stride = &sampler->strides[row];
        for (*stride = sizes[class_in_row(sampler, row)]; *stride % 2 == 0 || *stride % 5 == 0;)
            ++*stride;
    }
    free(sizes);
    return has_room ? BALE_OK : bale_out_of_memory();
}

bale_status bale_read_input_table(bale_sampler *sampler)
{
    const bale_table *table = &sampler->table;
    bale_table_kind kind = {.knows = is_known_column, .context = sampler};
    if (bale_plays_chaos(&sampler->recipe))
        kind.unnamed[0] = sampler->dimensions == 2 ? "abcdef" : "abcdefghijkl";
    BALE_TRY(bale_read_table(sampler->recipe.table, kind, &sampler->table));
    const char *last = table->columns[table->column_count - 1].name;
    if (!is_known_column(sampler, last))
        return bale_refuse_parameter(sampler, table->name, last);
    uint64_t hash = 0;
    for (const bale_table_column *column = table->columns; column < table->columns + table->column_count; column++) {
        BALE_TRY(add_column(sampler, column));
        hash = bale_hash_bytes(column->values, table->rows * sizeof(double),
                               bale_hash_bytes(column->name, strlen(column->name), hash));
    }
    for (const bale_input *input = sampler->inputs; input < sampler->inputs + sampler->input_count; input++)
        for (int k = 0; !input->variation.low.name && k < input->width; k++)
            if (!input->columns[k])
                return bale_fail(BALE_EFILE, "%s has no column %s_%c", table->name, input->name, 'x' + k);
    for (size_t row = 0; sampler->class_column && row < table->rows; row++)
        sampler->class_count = BALE_MAX(sampler->class_count, (uint64_t)sampler->class_column[row] + 1);
    bale_list_input(&sampler->input_hashes, hash, table->name);
    return rank_rows(sampler);
}
