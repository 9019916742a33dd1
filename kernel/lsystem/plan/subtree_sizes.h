/* How much work a module's subtree is expected to take, which is learnt from the estimate's sample.
 *
 * Modules count as alike if they have one level and one stratum. A stratum is a signature with, to a quarter of an
 * octave, those of its parameters that can ever reach a condition or a weight. */
#ifndef BALE_LSYSTEM_PLAN_SUBTREE_SIZES_H
#define BALE_LSYSTEM_PLAN_SUBTREE_SIZES_H

#include "lsystem/string/module_string.h"

typedef struct {
    uint64_t key;
    double weight, work; /* of all its modules in the sample */
} bale_size_entry;

typedef struct {
    uint32_t parent, child;
    double weight;
} bale_size_edge;

/* It may start as zeros, and then knows nothing. */
typedef struct {
    uint32_t *deciding;       /* by signature: a bit for each parameter that counts */
    bale_size_entry *entries; /* the first takes whatever does not fit */
    bale_size_edge *edges;
    uint32_t *slots;
    size_t entry_count, edge_count, slot_count;
} bale_subtree_sizes;

/* Free them even if this fails. */
bale_status bale_sizes_prepare(bale_subtree_sizes *sizes, const bale_rules *rules, bool by_parameters);
void bale_sizes_free(bale_subtree_sizes *sizes);

uint32_t bale_stratum_of(const bale_subtree_sizes *sizes, const bale_string *string, size_t at);

/* While learning, each module adds to its entry, and has an edge to each of its children's that are rewritten. All the
 * edges to an entry must come before those from it. */
bale_status bale_sizes_entry(bale_subtree_sizes *sizes, uint32_t stratum, int64_t level, uint32_t *entry);
bale_status bale_sizes_add_edge(bale_subtree_sizes *sizes, bale_size_edge edge);
void bale_sizes_finish(bale_subtree_sizes *sizes);

/* Of a module that is next rewritten at that level; or `otherwise`, if the sample had none like it. */
double bale_expected_work(const bale_subtree_sizes *sizes, const bale_string *string, size_t at, int64_t level,
                          double otherwise);

#endif
