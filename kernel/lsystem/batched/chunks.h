/* How the batched and string methods share a fractal among threads.
 *
 * The partial derivation is the string, derived either wholly or only until it is long enough to share. It is cut into
 * chunks, by the rules and the seed alone. A pose scan finds the pose that each starts from, skipping the branches that
 * close within a chunk. A counting pass then draws each chunk, and keeps only its counts and the turtles that it
 * leaves. After that, any chunk can be drawn alone, straight into its place.
 *
 * A small fractal needs none of that. So each is first tried as one chunk, whose pieces are kept if it proves small. */
#ifndef BALE_LSYSTEM_BATCHED_CHUNKS_H
#define BALE_LSYSTEM_BATCHED_CHUNKS_H

#include "lsystem/batched/depth_first.h"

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
    size_t height;       /* how much deeper it goes than it starts */
    /* The entries are the turtles that it pops, and then the one that it starts with. The exits are those that it
     * pushes, and then the one that it ends with. They all follow from the first entry. */
    bale_turtle_state *entries, *exits;
    bale_turtle_state *scanned; /* the exits, of which the pose scan finds all but the joints */
    bale_chunk_counts *found;
    bale_counts before;
    bool joins; /* its first segment goes on with the line before */
} bale_chunk;

typedef struct {
    bale_string string;
    int64_t level; /* of the modules that are not deferred */
    bale_chunk *chunks;
    size_t count;
    bale_turtle_state *entries;
    /* One allocation, with the exits last. What is not yet found is zero, so ranks join theirs with an OR. */
    bale_chunk_counts *found;
    size_t exit_count;
    bale_counts counts;
    bale_piece *pieces; /* of a small fractal */
    size_t piece_count;
    bool is_small;
} bale_partial_derivation;

bale_status bale_derive_partly(bale_fractal *fractal);
bale_status bale_derive_as_one_chunk(bale_fractal *fractal, bale_deriver *deriver); /* which is the axiom */
void bale_partial_derivation_free(void *state);                                     /* and leaves it as zeros */

static inline bale_partial_derivation *bale_derivation_of(const bale_fractal *fractal) { return fractal->state; }

#endif
