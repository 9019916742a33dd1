/* A batch derives many small subtrees side by side, a module in each SIMD lane, and never makes their string.
 *
 * The modules of one signature and level form a module group, with a column for each parameter. Those of them that take
 * one rule form a rule group. That has one script, which is the rule's successor as a list of steps: each is a turtle
 * command with a column for its argument, or some lanes of a module group below.
 *
 * A batch is gone through three times: down to derive it (batch.c), and then up to sum each subtree's draw records and
 * motion, and down to draw (batch_walk.c). */
#ifndef BALE_LSYSTEM_BATCHED_BATCH_H
#define BALE_LSYSTEM_BATCHED_BATCH_H

#include "lsystem/batched/records.h"
#include "lsystem/string/module_string.h"

/* A turtle in lanes has these columns after its pose. BALE_LAST is the draw record that its next one will link to. In a
 * subtree's sum, that is -1 if it has none outside its branches. */
enum { BALE_LAST = BALE_POSE_NUMBERS, BALE_NEXT_RECORD, BALE_DEPTH, BALE_ELASTICITY, BALE_TURTLE_COLUMNS };

enum { BALE_MOST_NESTED_SCRIPTS = 6 }; /* that are being drawn at once */

typedef struct {
    bale_column of[BALE_TURTLE_COLUMNS];
    uint32_t more_records, more_depth; /* what all lanes have yet to add to those two columns */
    size_t numbering;                  /* changes whenever the column BALE_NEXT_RECORD does */
} bale_turtles;

typedef struct bale_module_group bale_module_group;

typedef struct bale_step {
    struct bale_step *next;
    const bale_turtle_command *command; /* NULL for a module that is rewritten */
    bale_column argument;
    bale_module_group *group;
    uint32_t first_lane, stride; /* in that module group */
    uint32_t first_record;
    bool needs_exit; /* something starts from where it ends */
    /* Until an inlined module has been replaced by its successor. */
    uint32_t signature;
    int64_t level;
    double *inputs;
} bale_step;

typedef struct bale_rule_group {
    struct bale_rule_group *next;
    bale_step *script;
    const uint16_t *lanes; /* in the module group, or NULL if it has them all */
    uint32_t count;
} bale_rule_group;

struct bale_module_group {
    bale_module_group *before, *after; /* in the order in which they are derived */
    int64_t level;
    uint32_t signature, count;
    bool needs_exit, is_drawn;
    double *inputs; /* the ids and then the parameters, until it is derived */
    bale_rule_group *rule_groups;
    bale_turtles sum, entry;
};

typedef struct {
    char *base;
    size_t used, size;
} bale_arena;

/* In the precision of the lanes. A column has room for them to work in whole vectors. */
typedef struct {
    /* Rounds to f32, and multiplies by a sign. Returns the sum of the sizes. */
    double (*store)(void *to, const double *from, double sign, size_t count);
    void (*to_integers)(int32_t *to, bale_column from, size_t count);
    void (*count_from)(void *to, size_t first, size_t count);
    /* To and from every so many lanes. */
    void (*spread)(void *to, size_t stride, bale_column from, size_t count);
    void (*pick)(void *to, const void *from, size_t stride, size_t count);
    void (*gather)(void *to, const void *from, const uint16_t *lanes, size_t count);
    void (*scatter)(void *to, bale_column from, const uint16_t *lanes, size_t count);
} bale_batch_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_batch_kernels)

typedef struct {
    const bale_rules *rules;
    bale_deriver *deriver;
    bale_precision precision;
    const bale_operation_kernels *operations;
    const bale_batch_kernels *kernels, *f32_kernels;
    bale_arena arena, scratch;
    bale_turtles *saved;         /* room for the brackets of all scripts that are being drawn */
    bale_module_group **filling; /* by signature, with and without an exit */
    bale_module_group *first, *last;
    bale_module_group *waiting; /* the first that is not yet derived */
    double *spare_inputs;       /* each starts with the address of the next */
    bool skips_branches;        /* for the pose scan, which draws nothing */
    bool overflows;
    int64_t level; /* the lowest that it has derived */
    size_t records;
    double length;
} bale_subtree_batch;

/* Whether a grammar's subtrees can go in batches at all, and whether that takes sums of motions. */
bool bale_can_batch(const bale_rules *rules);
static inline bool bale_sums_motions(const bale_rules *rules) { return !rules->is_absolute && !rules->grows_at_tips; }

/* Free it even if this fails. */
bale_status bale_batch_prepare(bale_subtree_batch *batch, bale_deriver *deriver, bale_backend backend,
                               bale_precision precision);
void bale_batch_free(bale_subtree_batch *batch);

void bale_batch_begin(bale_subtree_batch *batch, bool skips_branches);

/* A root of the batch. */
typedef struct {
    bale_module_group *group;
    uint32_t lane;
} bale_deferred_subtree;

/* These two do nothing once it overflows. */
bale_deferred_subtree bale_batch_add(bale_subtree_batch *batch, const bale_string *string, size_t at, int64_t level,
                                     bool needs_exit);
bale_status bale_batch_derive(bale_subtree_batch *batch);

void bale_batch_sum_up(bale_subtree_batch *batch);

static inline double bale_subtree_sum(const bale_subtree_batch *batch, bale_deferred_subtree subtree, size_t column)
{
    const bale_column sum = subtree.group->sum.of[column];
    return bale_real_get(sum.data, batch->precision, subtree.lane & sum.wrap);
}

static inline int32_t bale_subtree_records(const bale_subtree_batch *batch, bale_deferred_subtree subtree)
{
    const bale_turtles *sum = &subtree.group->sum;
    return (int32_t)sum->more_records +
           (sum->of[BALE_NEXT_RECORD].wrap ? (int32_t)bale_subtree_sum(batch, subtree, BALE_NEXT_RECORD) : 0);
}

static inline void bale_subtree_enter(const bale_subtree_batch *batch, bale_deferred_subtree subtree, size_t column,
                                      double value)
{
    bale_real_set(subtree.group->entry.of[column].data, batch->precision, subtree.lane, value);
}

/* Once each deferred subtree has been entered. */
void bale_batch_draw(bale_subtree_batch *batch, const bale_record_list *list);

/* A column has room for a vector after its last lane. */
static inline size_t bale_column_size(bale_precision precision, size_t count)
{
    return (count * bale_real_size(precision) + (size_t)2 * BALE_WIDEST_VECTOR - 1) & ~(size_t)(BALE_WIDEST_VECTOR - 1);
}

/* A whole number of cache lines. The caller knows that there is room. */
static inline void *bale_arena_take(bale_arena *arena, size_t bytes)
{
    char *piece = arena->base + arena->used;
    arena->used += (bytes + BALE_WIDEST_VECTOR - 1) & ~(size_t)(BALE_WIDEST_VECTOR - 1);
    return piece;
}

/* One vector of a value. */
bale_column bale_shared_column(const bale_subtree_batch *batch, bale_arena *arena, double value);

#endif
