/* Binds a model's tables and grids. */
#include "swarm/model.h"
#include "swarm/sets/sets.h"

#include <math.h>
#include <stdlib.h>

static bool is_list_of_vectors(const bale_model_input *list)
{
    return list->entry_count < list->table.rows * list->table.columns;
}

double bale_bound_cell(const void *context, size_t number, size_t cell)
{
    const bale_binding *binding = context;
    const bale_model_input *input = &binding->syntax->inputs[number];
    const bale_matrix *table = &input->table;
    if (!input->entries)
        return table->cells[cell];
    const size_t row = cell % table->rows;
    const size_t column = cell / table->rows;
    const bale_parts *nodes = binding->program->nodes;
    return binding->values[is_list_of_vectors(input) ? nodes[input->entries[row]].part[column]
                                                     : nodes[input->entries[row * table->columns + column]].part[0]];
}

static double value_of(const bale_binding *binding, uint32_t node)
{
    return binding->values[binding->program->nodes[node].part[0]];
}

bale_status bale_check_bound_indices(const bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    for (uint32_t i = 0; i < syntax->node_count; i++) {
        const bale_node *node = &syntax->nodes[i];
        if (!node->is_bound || !binding->program->nodes[i].part[0] ||
            (node->guard && value_of(binding, node->guard - 1) == 0))
            continue;
        const bale_matrix *table = &bale_input_of(syntax, node)->table;
        for (int is_column = 0; is_column <= (node->word == BALE_WORD_CELL); is_column++) {
            const double index = value_of(binding, node->arguments[1 + is_column]);
            if (!(index >= 0 && index < (double)(is_column ? table->columns : table->rows)))
                return bale_refuse_index(syntax, node, is_column, NULL, index);
        }
    }
    return BALE_OK;
}

static bale_status bind_table(const bale_binding *binding, size_t number, bale_bound_input *bound)
{
    const bale_model_input *input = &binding->syntax->inputs[number];
    const size_t count = input->table.rows * input->table.columns;
    if (binding->precision == BALE_F32 && count > 1 << 24)
        return bale_fail(BALE_EARGUMENT, "%s has %zu numbers, and f32 can index only 2^24; use precision f64",
                         input->name, count);
    /* A dataset binds for each sample, so a large table is not copied if it can serve as it is. */
    const bool is_copied = input->entries || binding->precision == BALE_F32 || count < BALE_WIDEST_VECTOR;
    bound->listed = input->entries ? calloc(count, sizeof(double)) : NULL;
    bound->copy = is_copied ? calloc(count + BALE_WIDEST_VECTOR, bale_real_size(binding->precision)) : NULL;
    if ((input->entries && !bound->listed) || (is_copied && !bound->copy))
        return bale_out_of_memory();
    bound->cells = input->entries ? bound->listed : input->table.cells;
    bound->rounded = is_copied ? bound->copy : bound->cells;
    for (size_t i = 0; input->entries && i < count; i++)
        bound->listed[i] = bale_bound_cell(binding, number, i);
    for (size_t i = 0; is_copied && i < count; i++)
        bale_real_set(bound->copy, binding->precision, i, bound->cells[i]);
    return BALE_OK;
}

bale_status bale_bind_data(bale_binding *binding)
{
    const bale_syntax *syntax = binding->syntax;
    binding->data.inputs = calloc(syntax->input_count + 1, sizeof *binding->data.inputs);
    if (!binding->data.inputs)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < syntax->input_count; i++) {
        const bale_model_input *input = &syntax->inputs[i];
        bale_bound_input *bound = &binding->data.inputs[i];
        if (input->kind == BALE_DATA_TABLE)
            BALE_TRY(bind_table(binding, i, bound));
        for (size_t k = 0; input->grid && k < BALE_COUNT_OF(bound->grids); k++) {
            bale_grid_view *view = &input->grid->views[k];
            BALE_TRY(view->source ? bale_grid_reader_init(&bound->grids[k], view) : BALE_OK);
            binding->grid_memory += view->source ? bale_grid_memory(view) : 0;
            binding->streams_grids |= view->source && bale_grid_is_streamed(view);
        }
    }
    return BALE_OK;
}

size_t bale_release_idle_grids(const bale_binding *binding)
{
    size_t most = 0;
    for (size_t i = 0; i < 2 * (size_t)binding->syntax->input_count; i++) {
        const size_t taken = bale_release_idle_slices(&binding->data.inputs[i / 2].grids[i % 2]);
        most = BALE_MAX(most, taken);
    }
    return most;
}

void bale_free_bound_data(bale_binding *binding)
{
    for (uint32_t i = 0; binding->data.inputs && i < binding->syntax->input_count; i++) {
        bale_bound_input *bound = &binding->data.inputs[i];
        free(bound->listed);
        free(bound->copy);
        bale_grid_reader_free(&bound->grids[0]);
        bale_grid_reader_free(&bound->grids[1]);
        bale_release_set(bound->set);
    }
    free(binding->data.inputs);
}
