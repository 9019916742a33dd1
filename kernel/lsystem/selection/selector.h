/* Filters a stream of segments and polygons by a window and a level of detail, and joins what is left into lines. */
#ifndef BALE_LSYSTEM_SELECTION_SELECTOR_H
#define BALE_LSYSTEM_SELECTION_SELECTOR_H

#include "lsystem/output/writer.h"
#include "lsystem/selection/tasks.h"

typedef struct {
    bale_selection selection;
    bale_precision precision;
    bale_piece_writer lines, polygons;
    bale_counts counts;               /* of what it has passed on */
    bale_drawn_segment read, written; /* the last of each */

    /* For the detail: what stays near the start of `merged` is absorbed by it. */
    bale_drawn_segment merged, branch;
    bool has_merged, has_branch;
    double small_polygon[3]; /* a corner of the last that was kept */

    bale_polygon polygon;
    bale_triple *vertices;
} bale_selector;

/* What it passes on goes to the job, in pieces that are numbered from those two. Close it even if this fails. */
bale_status bale_selector_open(bale_selector *selector, const bale_selection *selection, const bale_draw_job *job,
                               bale_piece lines, bale_piece polygons);

/* Hands over the rest if the status is good, and widens the bounds to hold all that it has passed on. */
bale_status bale_selector_close(bale_selector *selector, bale_status status, double bounds[6]);

/* A sink's `take`, for pieces that come in order. */
bale_status bale_select_piece(void *selector, const bale_piece *piece);

bale_status bale_select_task(bale_selector *selector, const bale_drawing_tasks *tasks, size_t task);

#endif
