/* Walks a string that is not yet wholly derived, in memory that grows only with the depth. It rewrites a short piece at
 * a time, depth first, down to the level at which subtrees are small. Those are then buds, and go in batches. */
#ifndef BALE_LSYSTEM_BATCHED_DEPTH_FIRST_H
#define BALE_LSYSTEM_BATCHED_DEPTH_FIRST_H

#include "lsystem/batched/turtle.h"
#include "lsystem/string/rewrite.h"

/* How far a string has been derived. */
typedef struct {
    int64_t level;
    int64_t bud_level; /* at which it has buds, or will have; 0 for never */
    size_t buds_per_batch;
} bale_ripeness;

typedef struct bale_unfolding bale_unfolding;

typedef struct {
    bale_turtle turtle;
    bale_rewriter rewriter;
    bale_unfolding *frames;
    size_t frame_count, frames_made;
    bale_string spare;
} bale_unfolder;

/* Free it even if this fails. */
bale_status bale_unfolder_prepare(bale_unfolder *unfolder, const bale_rules *rules, const bale_fractal_plan *plan,
                                  bool has_buds);
void bale_unfolder_free(bale_unfolder *unfolder);

/* Makes buds of the modules that can be, if the string is low enough. Then lowers its level to that of the others. */
void bale_ripen(const bale_rules *rules, bale_string *string, bale_ripeness *ripeness);

/* The string has been ripened, and the turtle started. */
bale_status bale_unfold(bale_unfolder *unfolder, bale_slice slice, bale_ripeness ripeness);

/* Whether a module is a bud, or has yet to be rewritten. */
static inline bool bale_is_growing(const bale_rules *rules, const bale_string *string, size_t at, int64_t level)
{
    const uint32_t form = string->forms[at];
    return form >= BALE_BUD ||
           (level > 0 && rules->forms[form].is_rewritten && bale_next_level(rules, form, level) > 0);
}

#endif
