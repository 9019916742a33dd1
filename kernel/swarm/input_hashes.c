#include "swarm/input_hashes.h"

#include "base/hash.h"

void bale_list_swarm_inputs(const bale_binding *binding, char **list)
{
    const bale_syntax *syntax = binding->syntax;
    for (const bale_model_input *input = syntax->inputs; input && input < syntax->inputs + syntax->input_count; input++)
        if (input->name)
            bale_list_input(list, input->hash, input->name);
    const bale_table *table = binding->starts.table;
    uint64_t hash = 0;
    for (size_t i = 0; table && i < table->column_count; i++) {
        uint32_t column = 0;
        bale_find_start_column(syntax, table->columns[i].name, &column);
        const uint64_t number = column < BALE_COLUMN_VARS ? column : 100 + column - BALE_COLUMN_VARS;
        hash += bale_hash_bytes(table->columns[i].values, table->rows * sizeof(double), number);
    }
    if (table)
        bale_list_input(list, hash, table->name);
}
