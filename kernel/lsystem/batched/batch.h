/* A batch derives many small subtrees side by side, a module in each SIMD lane, and never makes their string.
 *
 * A group is a tile of modules that have one script. For each subtree in that, its lanes choose their rules, and are
 * packed into the groups of those rules at the level below. So no lane is ever masked, and one that will draw nothing
 * more is dropped.
 *
 * A batch is gone through three times: down to derive it (batch.c), up to sum each subtree's draw records and motion,
 * and down again to draw (batch_kernels.c). */
#ifndef BALE_LSYSTEM_BATCHED_BATCH_H
#define BALE_LSYSTEM_BATCHED_BATCH_H

#include "lsystem/batched/records.h"
#include "lsystem/batched/script.h"
#include "lsystem/string/module_string.h"

/* A turtle in lanes has these numbers after its pose. A subtree's sum is a turtle that started with no motion and no
 * records, and with a link of -2. Its width and colour are the values of changes, whose steps come last. */
enum {
    BALE_LINK = BALE_POSE_NUMBERS,
    BALE_NEXT_ENTRY, /* in the list of draw records */
    BALE_DEPTH,
    BALE_WIDTH, /* from here on, only if the grammar changes them */
    BALE_COLOR,
    BALE_ELASTICITY,
    BALE_WIDTH_STEP,
    BALE_COLOR_STEP,
    BALE_TURTLE_NUMBERS
};

static const double bale_empty_sum[BALE_TURTLE_NUMBERS] = {[BALE_HEADING] = 1,       [BALE_LEFT + 1] = 1,
                                                           [BALE_UP + 2] = 1,        [BALE_LINK] = -2,
                                                           [BALE_WIDTH] = -INFINITY, [BALE_COLOR] = -INFINITY};

/* Those of the numbers that a grammar can change. Each has a column in a group. */
typedef struct {
    size_t count;
    uint8_t numbers[BALE_TURTLE_NUMBERS];
    bool has[BALE_TURTLE_NUMBERS];
} bale_column_list;

enum {
    BALE_GROUP_SIZES = 5, /* of 16 lanes, 32 and so on to a tile */
    BALE_VECTORS_AT_ONCE = 4
};

typedef struct bale_group bale_group;

/* The lanes of a group whose subtree goes to one group below, where they lie side by side. */
typedef struct bale_group_packing {
    struct bale_group_packing *next;
    bale_group *group;
    uint32_t first, end, at; /* its lanes there, and how far a pass has come */
    uint64_t lanes[BALE_TILE_MODULES / 64];
} bale_group_packing;

struct bale_group {
    bale_group *before, *after; /* in the order in which they are derived */
    bale_script *script;
    uint32_t count, first_record;
    uint32_t size, stride;         /* the least of the sizes that holds it, and the lanes of each column */
    double *inputs;                /* the ids and then the parameters, until it is derived */
    float *arguments;              /* of its script's commands */
    bale_group_packing **packings; /* a list for each of its script's subtrees */
    void *sums;                    /* in the precision of the sums */
    void *rounded_sums;            /* in that of the drawing; the same, if they are alike */
    void *turtles;                 /* its turtles, from when the first is known until they are drawn */
};

typedef struct bale_subtree_batch bale_subtree_batch;

typedef struct {
    size_t lanes; /* of a vector */
    /* Only in f64. The first rounds to f32 and multiplies by a sign, and returns the sum of the sizes. */
    double (*store_arguments)(float *to, bale_column from, double sign, size_t count);
    void (*pack)(double *to, const double *from, const uint64_t *lanes, size_t count);

    void (*sum_up)(const bale_subtree_batch *batch, const bale_group *group);
    void (*draw)(bale_subtree_batch *batch, const bale_group *group, bale_record_list *list);
} bale_batch_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_batch_kernels)

struct bale_subtree_batch {
    const bale_rules *rules;
    bale_deriver *deriver;
    bale_backend backend;
    bale_precision precision, sum_precision;
    const bale_batch_kernels *f64_kernels;
    size_t lanes_at_once; /* as it is drawn */
    bale_column_list turtle_columns,
        sum_columns[2]; /* without an exit, and with one; each starts with the records, the link and x */
    bale_script_cache scripts;
    bale_arena arena;
    void *stack; /* of turtles, for a script */
    void *memory;

    bool skips_branches; /* for the pose scan, which draws nothing */
    bale_group *first, *last;
    bale_group *waiting;                                  /* the first that is not yet derived */
    void *spare_inputs, *spare_turtles[BALE_GROUP_SIZES]; /* each starts with the address of the next */
    size_t turtle_bytes;                                  /* that drawing would take if none were used again */
    int64_t level;                                        /* the lowest that it has derived */
    size_t level_count, records;
    double length;
    bool changes_width, changes_color;
    double origin[3]; /* of its lanes' positions, which keeps their rounding small */
};

/* Whether a subtree that something follows can go in a batch, and be stepped over by its summed motion. */
static inline bool bale_sums_motions(const bale_rules *rules) { return !rules->is_absolute && !rules->grows_at_tips; }

/* Free it even if this fails. One that is all zeros will do for as long as it is given no roots. */
bale_status bale_batch_prepare(bale_subtree_batch *batch, bale_deriver *deriver, bale_backend backend,
                               bale_precision precision);
void bale_batch_free(bale_subtree_batch *batch);

void bale_batch_begin(bale_subtree_batch *batch, bool skips_branches);

static inline bool bale_batch_overflows(const bale_subtree_batch *batch)
{
    return batch->arena.overflows || batch->scripts.arena.overflows;
}

typedef struct {
    bale_group *group;
    uint32_t lane;
} bale_batch_root;

/* Adds a deferred module. If the batch overflows, these two give BALE_EMEMORY with no message. */
bale_status bale_batch_add(bale_subtree_batch *batch, const bale_string *string, size_t at, bale_batch_root *root);
bale_status bale_batch_derive(bale_subtree_batch *batch);

/* Once it is derived, each root has a sum, and must be given its turtle before the batch is drawn. */
void bale_batch_get_sum(const bale_subtree_batch *batch, bale_batch_root root, double sum[BALE_TURTLE_NUMBERS]);
void bale_batch_enter(bale_subtree_batch *batch, bale_batch_root root, double turtle[BALE_TURTLE_NUMBERS]);
void bale_batch_draw(bale_subtree_batch *batch, bale_record_list *list);

/* For the kernels. */
void *bale_turtles_of(bale_subtree_batch *batch, bale_group *group);

#endif
