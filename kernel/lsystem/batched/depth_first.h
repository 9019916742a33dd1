/* Walks a string that is not yet wholly derived, in memory that grows only with the depth. It rewrites a short piece at
 * a time, depth first. A module whose subtree is expected to be small is deferred: left as it is, for a batch. */
#ifndef BALE_LSYSTEM_BATCHED_DEPTH_FIRST_H
#define BALE_LSYSTEM_BATCHED_DEPTH_FIRST_H

#include "lsystem/batched/turtle.h"
#include "lsystem/fractal.h"
#include "lsystem/string/rewrite.h"

typedef struct bale_expansion bale_expansion;

typedef struct {
    const bale_fractal *fractal;
    bool can_batch;
    bale_turtle turtle;
    bale_rewriter rewriter;
    bale_expansion *frames;
    size_t frame_count, frames_made;
    bale_string spare;
    /* For a fractal that is taken to be small, all of whose subtrees are deferred. Unless this is 0, it gives up once
     * it has done so much work, or at the first batch that overflows. */
    size_t most_work, work;
} bale_expander;

/* Free it even if this fails. */
bale_status bale_expander_prepare(bale_expander *expander, const bale_fractal *fractal);
void bale_expander_free(bale_expander *expander);

/* Derives and walks a slice, after bale_turtle_start. Modules that are not deferred have come down to that level. */
bale_status bale_expand(bale_expander *expander, bale_slice slice, int64_t level);

static inline bool bale_has_given_up(const bale_expander *expander)
{
    return expander->most_work && expander->work > expander->most_work;
}

/* For a module that is next rewritten at that level. It is not yet batched. */
bale_deferral bale_deferral_of(const bale_fractal *fractal, const bale_string *string, size_t at, int64_t level);

static inline void bale_defer(bale_string *string, size_t at, bale_deferral deferral)
{
    string->signatures[at] |= BALE_DEFERRED;
    string->deferrals[at] = deferral;
}

/* The level at which a module is next rewritten, or 0. */
static inline int64_t bale_level_of(const bale_rules *rules, const bale_string *string, size_t at, int64_t level)
{
    if (bale_is_deferred(string, at))
        return string->deferrals[at].level;
    return rules->signatures[string->signatures[at]].is_rewritten
               ? bale_next_level(rules, string->signatures[at], level)
               : 0;
}

#endif
