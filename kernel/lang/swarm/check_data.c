/* Checks the uses of tables, grids and shapes against what those hold. */
#include "lang/swarm/checker.h"

#include "base/memory.h"
#include "lang/expr/lexer.h"

#include <stdlib.h>

/* A list of vectors has three columns. */
static bale_status check_list(const bale_checker *checker, bale_model_input *list)
{
    const bale_node *nodes = checker->syntax->nodes;
    const bool of_vectors = list->entry_count > 0 && nodes[*list->entries].type == 'v' && list->table.columns == 1;
    for (size_t i = 0; i < list->entry_count; i++)
        if (nodes[list->entries[i]].type != (of_vectors ? 'v' : 'n'))
            return bale_source_fail(checker->source, nodes[list->entries[i]].at,
                                    "a table holds numbers, rows of numbers or vectors, and this is %s",
                                    bale_type_name(nodes[list->entries[i]].type));
    list->table.columns = of_vectors ? BALE_VECTOR : list->table.columns;
    return BALE_OK;
}

static bale_status unknown_column(const bale_checker *checker, const bale_matrix *table, bale_span at)
{
    if (!table->names || strcmp(*table->names, "column 0") == 0)
        return bale_source_fail(checker->source, at, "this table has no header; write [row, column]");
    char *names = strdup("");
    for (size_t i = 0; i < BALE_MIN(table->columns, 100); i++)
        bale_extend_list(&names, i ? ", " : "", table->names[i], "");
    const bale_status status = names ? bale_source_fail(checker->source, at, "there is no column '%.*s', only: %s",
                                                        BALE_SPAN_TEXT(checker->source, at), names)
                                     : bale_out_of_memory();
    free(names);
    return status;
}

/* One column of that name, or else three that end with x, y and z. Those alone are also called `pos`. */
static bale_status find_columns(const bale_checker *checker, bale_node *entry, bale_span at)
{
    const bale_matrix *table = &bale_input_of(checker->syntax, entry)->table;
    const char *name = checker->source->text + at.offset;
    const size_t number = bale_find_column(table, name, at.length, '\0');
    *entry->columns = (uint32_t)number;
    if (number != SIZE_MAX)
        return BALE_OK;
    const bool is_position = bale_spells(checker->source, at, "pos") || bale_spells(checker->source, at, "position");
    for (size_t k = 0; k < 3; k++) {
        size_t part = bale_find_column(table, name, at.length, "xyz"[k]);
        part = part == SIZE_MAX && is_position ? bale_find_column(table, "", 0, "xyz"[k]) : part;
        if (part == SIZE_MAX)
            return unknown_column(checker, table, at);
        entry->columns[k] = (uint32_t)part;
    }
    entry->type = 'v';
    return BALE_OK;
}

static bale_status check_entry(const bale_checker *checker, bale_node *entry)
{
    const bale_node *column = &checker->syntax->nodes[*entry->arguments];
    const size_t columns = bale_input_of(checker->syntax, entry)->table.columns;
    entry->is_bound = !checker->per_turtle;
    if (column->word == BALE_WORD_COLUMN && entry->word == BALE_WORD_CELL)
        return bale_source_fail(checker->source, column->at, "a named column takes only [row]");
    if (column->word == BALE_WORD_COLUMN)
        return find_columns(checker, entry, column->at);
    if (entry->word == BALE_WORD_CELL || columns == BALE_NUMBER)
        return BALE_OK;
    if (columns != BALE_VECTOR)
        return bale_source_fail(checker->source, entry->at,
                                "this table has %zu columns; write [row, column], or .name[row] if it has a header",
                                columns);
    entry->type = 'v';
    for (uint32_t k = 0; k < 3; k++)
        entry->columns[k] = k;
    return BALE_OK;
}

static bale_status check_sample(const bale_checker *checker, bale_node *node)
{
    const bale_model_input *input = bale_input_of(checker->syntax, node);
    bale_gridded_data *grid = input->grid;
    if (node->word == BALE_WORD_FLOW)
        node->word = bale_grid_has_time(grid) ? BALE_WORD_SAMPLE_AT : BALE_WORD_SAMPLE;
    node->type = grid->source.components > 1 ? 'v' : 'n';
    const bale_status status = bale_prepare_grid_view(grid, node->word == BALE_WORD_SAMPLE_AT, input->is_nearest);
    return status == BALE_EFILE ? bale_source_fail(checker->source, node->at, "%s", bale_message()) : status;
}

/* A simple shape needs only arithmetic, unless it may have periodic images. Queries of one shape share a solid. */
static bale_status check_query(const bale_checker *checker, bale_node *node)
{
    bale_syntax *syntax = checker->syntax;
    bale_node *shape = (bale_node *)bale_shape_of(syntax, node);
    const bool is_simple = strchr(node->word == BALE_WORD_INSIDE ? "pbsc" : "bs", shape->type);
    const bool has_images =
        node->word == BALE_WORD_INSIDE && syntax->wraps && checker->per_turtle && !shape->varies && shape->type != 'p';
    if (is_simple && !has_images)
        return BALE_OK;
    if (shape->varies)
        return bale_source_fail(checker->source, shape->at, "here, this shape may use only numbers and params");
    uint32_t *shared = shape->word == BALE_WORD_FREE ? &syntax->free_solid : &shape->solid;
    *shared = *shared ? *shared : ++syntax->solid_count;
    node->solid = *shared;
    node->varies = true;
    return BALE_OK;
}

bale_status bale_check_data(bale_checker *checker, bale_node *node)
{
    switch (node->word) {
    case BALE_WORD_TABLE: return check_list(checker, &checker->syntax->inputs[node->symbol]);
    case BALE_WORD_ENTRY:
    case BALE_WORD_CELL: return check_entry(checker, node);
    case BALE_WORD_SAMPLE:
    case BALE_WORD_SAMPLE_AT:
    case BALE_WORD_FLOW: return check_sample(checker, node);
    case BALE_WORD_INSIDE:
    case BALE_WORD_WHICH:
    case BALE_WORD_RANDOM_POINT: return check_query(checker, node);
    default: return BALE_OK;
    }
}
