/* A script is what a batch does with the modules that take one rule at one level. It is the rule's successor as a list
 * of steps, of which each is a turtle command or a subtree. Modules that leave no choice of rule and come to little are
 * inlined: the steps of their own successors stand in their place. Turns that nothing is drawn after are left out.
 *
 * Modules that no rule has taken yet have a script too, whose one step is the module itself. */
#ifndef BALE_LSYSTEM_BATCHED_SCRIPT_H
#define BALE_LSYSTEM_BATCHED_SCRIPT_H

#include "lsystem/rules/rules.h"

#define BALE_NO_RULE UINT32_MAX
#define BALE_NO_COLUMN UINT32_MAX

enum { BALE_DEEPEST_SCRIPT = 1100 }; /* in brackets */

/* The parts of a turtle. The first four are in the order of a pose. */
typedef enum {
    BALE_PART_HEADING,
    BALE_PART_LEFT,
    BALE_PART_UP,
    BALE_PART_POSITION,
    BALE_PART_LINK,
    BALE_PART_WIDTH,
    BALE_PART_COLOR,
    BALE_PART_ELASTICITY,
    BALE_TURTLE_PARTS
} bale_turtle_part;

/* Brackets take no time to run, since where a step stands among them is known beforehand. There is a stack of turtles,
 * and a step writes what it changes to one of them. It reads each part from whichever has that part's last value. */
typedef struct {
    uint16_t target, sources[BALE_TURTLE_PARTS];
    uint16_t depth; /* of branches, within the script */
    bool is_broken; /* the line, since the link was last written */
} bale_nesting;

typedef struct bale_script bale_script;

typedef struct bale_step {
    /* For the turtle. */
    bale_turtle_command command; /* its value is the argument, unless that has a column */
    bale_nesting nesting;
    struct bale_step *next;
    struct bale_step *next_summed; /* of those that are subtrees or lie on the axis */
    uint32_t column;               /* among the script's arguments, or among its subtrees */
    uint32_t record;               /* how many the script's commands leave before it */
    bool needs_exit;               /* something starts from where it ends; for a `[`, from where that does */
    bool is_on_axis;               /* it changes where the script ends, and that is needed */

    /* For deriving. An inlined module has a step that is not in the turtle's list. */
    const bale_module *module; /* NULL for the script's own */
    uint32_t signature, place; /* in the successor */
    uint32_t rule;             /* that it takes, if it is inlined */
    int64_t level;             /* at which it is rewritten, or 0 */
    bale_results wanted;       /* of that rule */
    bool needs_ids;
    struct bale_step *children, *sibling; /* those of an inlined module that have anything to work out */
    struct bale_step *next_rewritten;     /* each comes after its parent */
    bale_script **choices;                /* of a subtree, once met: for each of its rules, and then for none */
    double *inputs;                       /* while a group is derived */
} bale_step;

typedef struct {
    int64_t level;
    uint32_t signature, rule; /* or BALE_NO_RULE */
    bool needs_exit;
    bool skips_branches; /* for the pose scan */
} bale_script_key;

struct bale_script {
    bale_script_key key;
    bale_script *next_in_bucket;
    bale_step own; /* the inlined module from which all the steps come */
    bale_step *steps, *summed;
    uint32_t argument_count, subtree_count, record_count;
    int deepest;   /* of its own segments and polygons, or -1 */
    double length; /* of its segments whose arguments have no column */
    bool changes_width, changes_color, ends_broken;
    struct bale_group *filling; /* the batch's group to which lanes are being added */
};

/* Memory that is handed out in order, and taken back all at once. */
typedef struct {
    char *base;
    size_t used, size;
    bool overflows;
} bale_arena;

/* NULL if it overflows. */
static inline void *bale_arena_take(bale_arena *arena, size_t bytes)
{
    const size_t first = arena->used;
    arena->used += (bytes + BALE_WIDEST_VECTOR - 1) & ~(size_t)(BALE_WIDEST_VECTOR - 1);
    arena->overflows |= arena->used > arena->size;
    return arena->overflows ? NULL : arena->base + first;
}

/* Scripts are written when they are first needed. */
typedef struct {
    const bale_rules *rules;
    bale_arena arena;
    bale_script *buckets[256];
} bale_script_cache;

/* Whether a grammar's subtrees can have scripts at all. */
bool bale_can_batch(const bale_rules *rules);

/* If the arena overflows, this gives BALE_EMEMORY with no message, and the cache must be cleared. */
bale_status bale_find_script(bale_script_cache *cache, bale_script_key key, bale_script **script);
void bale_clear_scripts(bale_script_cache *cache);

#endif
