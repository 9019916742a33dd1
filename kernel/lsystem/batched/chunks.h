/* How the batched and string methods share a fractal among threads.
 *
 * The partial derivation is the string, derived either wholly or only until it is long enough to share. It is cut into
 * chunks, by the rules and the seed alone. A pose scan finds the pose that each starts from, skipping the branches that
 * close within a chunk. A counting pass then draws each chunk, and keeps only its counts and the turtles that it
 * leaves. After that, any chunk can be drawn alone, straight into its place. */
#ifndef BALE_LSYSTEM_BATCHED_CHUNKS_H
#define BALE_LSYSTEM_BATCHED_CHUNKS_H

#include "lsystem/batched/turtle.h"
#include "lsystem/fractal.h"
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

/* If the string is low enough, defers the modules that can be. Then lowers its level to that of the others. */
void bale_defer_subtrees(const bale_rules *rules, bale_string *string, bale_derivation_levels *levels);

/* Derives and walks a slice, after bale_defer_subtrees and bale_turtle_start. */
bale_status bale_expand(bale_expander *expander, bale_slice slice, bale_derivation_levels levels);

/* Whether a module is a deferred subtree, or has yet to be rewritten. */
static inline bool bale_is_growing(const bale_rules *rules, const bale_string *string, size_t at, int64_t level)
{
    const uint32_t signature = string->signatures[at];
    return signature >= BALE_DEFERRED ||
           (level > 0 && rules->signatures[signature].is_rewritten && bale_next_level(rules, signature, level) > 0);
}

typedef enum { BALE_POSE_SCAN, BALE_COUNTING, BALE_STAGES } bale_stage;

/* What the passes find of a chunk, beside its exits. */
typedef struct {
    bale_draw_totals totals;
    double length, bounds[6];
    bool is_done[BALE_STAGES];
} bale_chunk_counts;

typedef struct {
    size_t first, end;
    size_t after_pops;   /* past the last `]` that closes an earlier chunk's branch */
    size_t pops, pushes; /* the brackets that it leaves unpaired */
    size_t depth;        /* after the pops */
    /* The entries are the turtles that it pops, and then the one that it starts with. The exits are those that it
     * pushes, and then the one that it ends with. They all follow from the first entry. */
    bale_turtle_state *entries, *exits;
    bale_turtle_state *scanned; /* the exits, of which the pose scan finds only the poses */
    bale_chunk_counts *found;
    bale_counts before;
    bool joins; /* its first segment goes on with the line before */
} bale_chunk;

typedef struct {
    bale_string string;
    bale_derivation_levels levels;
    bale_chunk *chunks;
    size_t count;
    bale_turtle_state *entries;
    /* One allocation, with the exits last. What is not yet found is zero, so ranks join theirs with an OR. */
    bale_chunk_counts *found;
    size_t exit_count;
    bale_counts counts;
} bale_partial_derivation;

bale_status bale_derive_partly(bale_fractal *fractal, const bale_fractal_options *options);
void bale_partial_derivation_free(void *state);

static inline bale_partial_derivation *bale_derivation_of(const bale_fractal *fractal) { return fractal->state; }

#endif
