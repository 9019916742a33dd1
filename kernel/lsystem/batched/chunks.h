/* How the methods other than instancing share a fractal among threads.
 *
 * Its partial derivation is the string, derived either wholly or only until it is long enough to share. That is cut
 * into chunks, by the rules and the seed alone. A pose scan finds the poses that each starts from, leaving out all
 * branches that close within one. A counting pass then draws each for itself, to count it and to see what it leaves
 * behind. After that, any chunk can be drawn alone, straight into its place. */
#ifndef BALE_LSYSTEM_BATCHED_CHUNKS_H
#define BALE_LSYSTEM_BATCHED_CHUNKS_H

#include "base/share.h"
#include "lsystem/batched/depth_first.h"
#include "lsystem/fractal.h"
#include "lsystem/plan/estimate.h"

typedef enum { BALE_POSE_SCAN, BALE_COUNTING, BALE_STAGES } bale_stage;

/* What is found of a chunk, beside its exits. */
typedef struct {
    bale_tally tally;
    double length, bounds[6];
    bool is_done[BALE_STAGES];
} bale_chunk_counts;

typedef struct {
    size_t first, end;
    size_t spine;        /* after the last `]` that closes an earlier chunk's branch */
    size_t pops, pushes; /* the brackets that it leaves unpaired */
    size_t depth;        /* after the pops */
    /* The turtles that it pops and the one that it starts with; and likewise at its end, which all follow from the
     * first entry. */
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
    /* One block, with the exits after the results. What is not yet found is zero, so two such are pooled with an OR. */
    bale_chunk_counts *found;
    size_t exit_count;
    bale_counts counts;
} bale_partial_derivation;

/* With no estimate, the whole string is derived. Free the partial derivation even if this fails. */
bale_status bale_derive_partly(bale_partial_derivation *derivation, const bale_rules *rules,
                               const bale_size_estimate *estimate, const bale_fractal_plan *plan);
void bale_partial_derivation_free(bale_partial_derivation *derivation);

static inline bale_partial_derivation *bale_derivation_of(const bale_fractal *fractal) { return fractal->state; }

#endif
