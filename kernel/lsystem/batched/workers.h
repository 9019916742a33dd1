/* The threads that walk a trunk's stretches, and their tools. */
#ifndef BALE_LSYSTEM_BATCHED_WORKERS_H
#define BALE_LSYSTEM_BATCHED_WORKERS_H

#include "lsystem/batched/chunks.h"

typedef struct {
    bale_unfolder unfolder;
    bale_pen pen, polygon_pen;
    bale_string spine;
} bale_hand;

typedef struct {
    const bale_draw_job *job;
    const bale_rules *rules;
    const bale_trunk *trunk;
    bale_hand **hands; /* by thread, once it has needed one */
    _Atomic uint64_t segments_done;
} bale_crew;

/* Dismiss it even if this fails. That widens the bounds to take in what it drew. */
bale_status bale_crew_gather(bale_crew *crew, const bale_draw_job *job);
void bale_crew_dismiss(const bale_crew *crew, double bounds[6]);

bale_status bale_crew_hire(const bale_crew *crew, int thread);

/* Draws a stretch, from a piece for its lines and one for its polygons. The thread has been hired. */
bale_status bale_crew_walk(bale_crew *crew, const bale_stretch *stretch, int thread, const bale_piece pieces[2],
                           bale_counts before);

#endif
