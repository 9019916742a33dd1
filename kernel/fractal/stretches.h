/* How the methods other than instancing share a fractal among threads.
 *
 * Its trunk is the string, derived either wholly or only until it is long enough to share. That is cut into stretches,
 * by the rules and the seed alone. A survey finds the poses that each starts from, leaving out all branches that close
 * within one. A rehearsal then draws each for itself, to count it and to see what it leaves behind. After that, any
 * stretch can be drawn alone, straight into its place. */
#ifndef BALE_FRACTAL_STRETCHES_H
#define BALE_FRACTAL_STRETCHES_H

#include "fractal/forecast.h"
#include "fractal/unfold.h"

typedef struct {
    size_t first, end;
    size_t spine;        /* after the last `]` that closes an earlier stretch's branch */
    size_t pops, pushes; /* the brackets that it leaves unpaired */
    size_t depth;        /* after the pops */
    /* The turtles that it pops and the one that it starts with; and likewise at its end, which all follow from the
     * first entry. */
    bale_station *entries, *exits;
    bale_tally tally;
    double length;
    bale_counts before;
    bool joins; /* its first segment goes on with the line before */
} bale_stretch;

typedef struct {
    bale_string string;
    bale_ripeness ripeness;
    bale_stretch *stretches;
    bale_station *stations;
    size_t count;
    bale_counts counts;
    double bounds[6];
} bale_trunk;

/* With no forecast, the whole string is derived. Free the trunk even if this fails. */
bale_status bale_trunk_grow(bale_trunk *trunk, const bale_rules *rules, const bale_forecast *forecast,
                            const bale_fractal_plan *plan);
void bale_trunk_free(bale_trunk *trunk);

/* Surveys and rehearses a fractal's trunk, and completes its plan. Only the job's fractal and progress are read. */
bale_status bale_rehearse(bale_fractal *fractal, const bale_draw_job *job);

bale_status bale_draw_stretches(bale_draw_job *job);

/* Each part gets whole stretches. */
void bale_divide_stretches(const bale_trunk *trunk, const bale_division *division);

#endif
