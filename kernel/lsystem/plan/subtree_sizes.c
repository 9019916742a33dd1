#include "lsystem/plan/subtree_sizes.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <stdlib.h>
#include <string.h>

enum {
    BUCKET_BITS = 8,
    STRATUM_BITS = 16 + BUCKET_BITS,
    MOST_ENTRIES = 1 << 19,
    MOST_EDGES = 1 << 21,
    MOST_ROUNDS = 64
};

static void mark(bool *decides, bale_expression expression)
{
    if (expression.end)
        decides[expression.end - 1] = true;
}

/* Returns the formals that reach the rule's test, or a parameter of its successor that is known to count. */
static uint32_t deciding_formals(const bale_grammar *grammar, const bale_rule *rule, const uint32_t *deciding,
                                 bool *decides)
{
    mark(decides, rule->condition);
    mark(decides, rule->weight);
    for (const bale_module *m = grammar->modules + rule->successor.first; m < grammar->modules + rule->successor.end;
         m++)
        for (uint32_t k = 0; k < bale_count_of(m->arguments); k++)
            if (deciding[m->signature] >> k & 1)
                mark(decides, grammar->arguments[m->arguments.first + k]);
    uint32_t formals = 0;
    for (uint32_t i = rule->nodes.end; i-- > rule->nodes.first;) {
        const bale_node *node = &grammar->nodes[i];
        const bool is_name = node->word == BALE_WORD_NAME;
        const size_t operands = is_name ? node->site == BALE_NAME_OF_VARIABLE : bale_word_arity(node->word);
        for (size_t k = 0; decides[i] && k < operands; k++)
            decides[node->arguments[k]] = true;
        formals |= decides[i] && is_name && node->site == BALE_NAME_OF_ARGUMENT ? 1U << node->symbol : 0;
    }
    return formals;
}

static bale_status find_deciding(const bale_grammar *grammar, uint32_t *deciding)
{
    bool *decides = calloc((size_t)grammar->node_count + 1, sizeof *decides);
    if (!decides)
        return bale_out_of_memory();
    bool changed = true;
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = false;
        for (const bale_rule *rule = grammar->rules; rule < grammar->rules + grammar->rule_count; rule++) {
            uint32_t *own = &deciding[grammar->modules[rule->predecessor.first].signature];
            const uint32_t more = deciding_formals(grammar, rule, deciding, decides) & ~*own;
            changed |= more != 0;
            *own |= more;
        }
    }
    free(decides);
    return BALE_OK;
}

bale_status bale_sizes_prepare(bale_subtree_sizes *sizes, const bale_rules *rules, bool by_parameters)
{
    const bale_grammar *grammar = rules->system.grammar;
    *sizes = (bale_subtree_sizes){.deciding = calloc(grammar->signature_count + 1, sizeof(uint32_t))};
    if (!sizes->deciding)
        return bale_out_of_memory();
    BALE_APPEND(sizes->entries, sizes->entry_count, (bale_size_entry){0});
    return by_parameters ? find_deciding(grammar, sizes->deciding) : BALE_OK;
}

void bale_sizes_free(bale_subtree_sizes *sizes)
{
    free(sizes->deciding);
    free(sizes->entries);
    free(sizes->edges);
    free(sizes->slots);
    *sizes = (bale_subtree_sizes){0};
}

/* Values of one parameter share a bucket only if they are near, or 2^32 times apart. */
uint32_t bale_stratum_of(const bale_subtree_sizes *sizes, const bale_string *string, size_t at)
{
    const uint32_t signature = bale_signature_at(string, at);
    uint32_t bucket = 0;
    for (uint32_t rest = sizes->deciding[signature]; rest; rest &= rest - 1) {
        const float value = string->values[string->starts[at] + (uint32_t)__builtin_ctz(rest)];
        uint32_t bits = 0; /* a NaN's differ between processors */
        if (!isnan(value))
            memcpy(&bits, &value, sizeof bits);
        bucket = 37 * bucket + (bits >> 21) + (bits >> 31 << (BUCKET_BITS - 1));
    }
    return signature << BUCKET_BITS | bucket % (1 << BUCKET_BITS);
}

static uint32_t *slot_of(const bale_subtree_sizes *sizes, uint64_t key)
{
    size_t slot = (size_t)(key * BALE_SPLITMIX_STEP >> 32);
    while (sizes->slots[slot &= sizes->slot_count - 1] && sizes->entries[sizes->slots[slot]].key != key)
        slot++;
    return &sizes->slots[slot];
}

static uint64_t key_of(uint32_t stratum, int64_t level) { return (uint64_t)level << STRATUM_BITS | stratum; }

bale_status bale_sizes_entry(bale_subtree_sizes *sizes, uint32_t stratum, int64_t level, uint32_t *entry)
{
    if (2 * sizes->entry_count > sizes->slot_count) {
        free(sizes->slots);
        sizes->slot_count = BALE_MAX(4 * sizes->slot_count, 256);
        if (!(sizes->slots = calloc(sizes->slot_count, sizeof *sizes->slots)))
            return bale_out_of_memory();
        for (uint32_t i = 1; i < sizes->entry_count; i++)
            *slot_of(sizes, sizes->entries[i].key) = i;
    }
    uint32_t *slot = slot_of(sizes, key_of(stratum, level));
    if (!*slot && sizes->entry_count < MOST_ENTRIES) {
        BALE_APPEND(sizes->entries, sizes->entry_count, (bale_size_entry){.key = key_of(stratum, level)});
        *slot = (uint32_t)sizes->entry_count - 1;
    }
    *entry = *slot;
    return BALE_OK;
}

bale_status bale_sizes_add_edge(bale_subtree_sizes *sizes, bale_size_edge edge)
{
    bale_size_edge *last = sizes->edge_count ? &sizes->edges[sizes->edge_count - 1] : NULL;
    if (last && last->parent == edge.parent && last->child == edge.child)
        last->weight += edge.weight;
    else if (edge.child && sizes->edge_count < MOST_EDGES)
        BALE_APPEND(sizes->edges, sizes->edge_count, edge);
    return BALE_OK;
}

static double mean_work(const bale_size_entry *entry, double otherwise)
{
    return entry->weight > 0 ? entry->work / entry->weight : otherwise;
}

void bale_sizes_finish(bale_subtree_sizes *sizes)
{
    while (sizes->edge_count > 0) {
        const bale_size_edge edge = sizes->edges[--sizes->edge_count];
        sizes->entries[edge.parent].work += edge.weight * mean_work(&sizes->entries[edge.child], 0);
    }
    free(sizes->edges);
    sizes->edges = NULL;
}

double bale_expected_work(const bale_subtree_sizes *sizes, const bale_string *string, size_t at, int64_t level,
                          double otherwise)
{
    const uint32_t entry = sizes->slots ? *slot_of(sizes, key_of(bale_stratum_of(sizes, string, at), level)) : 0;
    return entry ? mean_work(&sizes->entries[entry], otherwise) : otherwise;
}
