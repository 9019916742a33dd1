#include "lsystem/batched/workers.h"

#include <stdlib.h>

enum { PIECE_SEGMENTS = 1024 }; /* so that a piece leaves the nearer caches to the batch */

bale_status bale_crew_gather(bale_crew *crew, const bale_draw_job *job)
{
    *crew = (bale_crew){job, &job->fractal->rules, bale_trunk_of(job->fractal),
                        calloc((size_t)job->fractal->plan.threads, sizeof(bale_hand *)), job->segments_done};
    return crew->hands ? BALE_OK : bale_out_of_memory();
}

void bale_crew_dismiss(const bale_crew *crew, double bounds[6])
{
    for (int thread = 0; crew->hands && thread < crew->job->fractal->plan.threads; thread++) {
        bale_hand *hand = crew->hands[thread];
        if (!hand)
            continue;
        bale_pen_close(&hand->pen, bounds);
        bale_pen_close(&hand->polygon_pen, bounds);
        bale_unfolder_free(&hand->unfolder);
        bale_string_free(&hand->spine);
        free(hand);
    }
    free((void *)crew->hands);
}

bale_status bale_crew_hire(const bale_crew *crew, int thread)
{
    if (crew->hands[thread])
        return BALE_OK;
    bale_hand *hand = crew->hands[thread] = calloc(1, sizeof *hand);
    if (!hand)
        return bale_out_of_memory();
    BALE_TRY(bale_pen_open(&hand->pen, crew->job, PIECE_SEGMENTS));
    BALE_TRY(bale_pen_open(&hand->polygon_pen, crew->job, PIECE_SEGMENTS));
    BALE_TRY(bale_unfolder_prepare(&hand->unfolder, crew->rules, &crew->job->fractal->plan,
                                   crew->trunk->ripeness.bud_level > 0));
    hand->unfolder.turtle.trace.pen = &hand->pen;
    hand->unfolder.turtle.trace.polygon_pen = &hand->polygon_pen;
    return BALE_OK;
}

bale_status bale_crew_walk(bale_crew *crew, const bale_stretch *stretch, int thread, const bale_piece pieces[2],
                           bale_counts before)
{
    bale_hand *hand = crew->hands[thread];
    bale_turtle *turtle = &hand->unfolder.turtle;
    turtle->spine_only = false;
    turtle->trace.tally = (bale_tally){.counts = before};
    bale_pen_begin(&hand->pen, pieces[0]);
    bale_pen_begin(&hand->polygon_pen, pieces[1]);
    BALE_TRY(bale_turtle_start(turtle, stretch->entries, stretch->pops + 1, stretch->depth));
    BALE_TRY(bale_unfold(&hand->unfolder, (bale_slice){&crew->trunk->string, stretch->first, stretch->end},
                         crew->trunk->ripeness));
    BALE_TRY(bale_pen_finish(&hand->pen));
    BALE_TRY(bale_pen_finish(&hand->polygon_pen));
    crew->segments_done += turtle->trace.tally.counts.segments - before.segments;
    if (thread == 0 && crew->job->progress)
        crew->job->progress(crew->job->context, (double)crew->segments_done);
    return BALE_OK;
}
