/* How the methods other than instancing share a fractal among threads.
 *
 * Its trunk is the string, derived either wholly or only until it is long enough to share. That is cut into stretches,
 * by the rules and the seed alone. A survey finds the poses that each starts from, leaving out all branches that close
 * within one. A rehearsal then draws each for itself, to count it and to see what it leaves behind. After that, any
 * stretch can be drawn alone, straight into its place. */
#ifndef BALE_LSYSTEM_BATCHED_CHUNKS_H
#define BALE_LSYSTEM_BATCHED_CHUNKS_H

#include "base/share.h"
#include "lsystem/batched/depth_first.h"
#include "lsystem/fractal.h"
#include "lsystem/plan/estimate.h"

typedef enum { BALE_SURVEY, BALE_REHEARSAL, BALE_STAGES } bale_stage;

/* What is found of a stretch, beside its exits. */
typedef struct {
    bale_tally tally;
    double length, bounds[6];
    bool is_past[BALE_STAGES];
} bale_stretch_notes;

typedef struct {
    size_t first, end;
    size_t spine;        /* after the last `]` that closes an earlier stretch's branch */
    size_t pops, pushes; /* the brackets that it leaves unpaired */
    size_t depth;        /* after the pops */
    /* The turtles that it pops and the one that it starts with; and likewise at its end, which all follow from the
     * first entry. */
    bale_station *entries, *exits;
    bale_station *surveyed; /* the exits, of which the survey finds only the poses */
    bale_stretch_notes *notes;
    bale_counts before;
    bool joins; /* its first segment goes on with the line before */
} bale_stretch;

typedef struct {
    bale_string string;
    bale_ripeness ripeness;
    bale_stretch *stretches;
    size_t count;
    bale_station *entries;
    /* One block, with the exits after the notes. What is not yet found is zero, so two such are pooled with an OR. */
    bale_stretch_notes *notes;
    size_t exit_count;
    bale_counts counts;
} bale_trunk;

/* With no forecast, the whole string is derived. Free the trunk even if this fails. */
bale_status bale_trunk_grow(bale_trunk *trunk, const bale_rules *rules, const bale_forecast *forecast,
                            const bale_fractal_plan *plan);
void bale_trunk_free(bale_trunk *trunk);

bale_status bale_rehearse(bale_fractal *fractal, const bale_rehearsal *rehearsal);

static inline bale_trunk *bale_trunk_of(const bale_fractal *fractal) { return fractal->state; }

#endif
