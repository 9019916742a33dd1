/* Walks a string that is not yet wholly derived, in memory that grows only with the depth. It rewrites a short piece at
 * a time, depth first, down to the level at which subtrees are small. Those are then deferred subtrees, and go in
 * batches. */
#ifndef BALE_LSYSTEM_BATCHED_DEPTH_FIRST_H
#define BALE_LSYSTEM_BATCHED_DEPTH_FIRST_H

#include "lsystem/batched/turtle.h"
#include "lsystem/string/rewrite.h"

/* How far a string has been derived. */
typedef struct {
    int64_t level;
    int64_t subtree_level; /* at which it has deferred subtrees, or will have; 0 for never */
    size_t subtrees_per_batch;
} bale_derivation_levels;

typedef struct bale_expansion bale_expansion;

typedef struct {
    bale_turtle turtle;
    bale_rewriter rewriter;
    bale_expansion *frames;
    size_t frame_count, frames_made;
    bale_string spare;
} bale_expander;

/* Free it even if this fails. */
bale_status bale_expander_prepare(bale_expander *expander, const bale_rules *rules, const bale_fractal_plan *plan,
                                  bool has_subtrees);
void bale_expander_free(bale_expander *expander);

/* Makes deferred subtrees of the modules that can be, if the string is low enough. Then lowers its level to that of the
 * others. */
void bale_defer_subtrees(const bale_rules *rules, bale_string *string, bale_derivation_levels *levels);

/* The string has been deferred, and the turtle started. */
bale_status bale_expand(bale_expander *expander, bale_slice slice, bale_derivation_levels levels);

/* Whether a module is a deferred subtree, or has yet to be rewritten. */
static inline bool bale_is_growing(const bale_rules *rules, const bale_string *string, size_t at, int64_t level)
{
    const uint32_t form = string->signatures[at];
    return form >= BALE_DEFERRED ||
           (level > 0 && rules->signatures[form].is_rewritten && bale_next_level(rules, form, level) > 0);
}

#endif
