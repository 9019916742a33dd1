/* A drawing as tasks that any thread can do alone, for those who want less than all of it or need no numbering:
 * windows, levels of detail, pictures, densities and box counts.
 *
 * Instancing prunes its graph, so that a task costs only what it gives. With the other methods a task is a part of the
 * whole, and only those that miss the window are left out. Tasks follow from the fractal and the selection alone. */
#ifndef BALE_LSYSTEM_SELECTION_TASKS_H
#define BALE_LSYSTEM_SELECTION_TASKS_H

#include "lsystem/output/parts.h"
#include "spatial/bounds.h"

typedef struct {
    double origin[3];   /* what is selected is given from here */
    bale_bounds window; /* from the origin; or all of space */
    double detail;      /* or 0 */
} bale_selection;

/* The window is as bounds are, or NULL. It refuses numbers that make no sense. */
bale_status bale_make_selection(const double *window, double detail, bale_selection *selection);

static inline bool bale_has_window(const bale_selection *selection) { return isfinite(selection->window.low[0]); }

typedef struct {
    double ends[2][3], radii[2];
    uint64_t indices[2];
    int32_t depth, color;
} bale_drawn_segment;

typedef struct {
    bale_bounds box;
    double length;
    uint64_t segments;
} bale_subtree;

/* It may be given more than the window holds. The last two are used only by instancing, and may be NULL. */
typedef struct {
    bale_fractal_sink sink; /* whose points are not from the origin, and are those of the whole drawing, bit for bit */
    /* In place of pieces of lines. Each subtree that fits within the detail then comes as one. */
    bale_status (*take_segment)(void *context, const bale_drawn_segment *segment);
    /* Returns whether it has taken the subtree whole. With this, no polygons come. */
    bool (*take_subtree)(void *context, const bale_subtree *subtree);
} bale_drawing_reader;

typedef struct {
    const bale_fractal *fractal;
    bale_selection selection;
    size_t count;
    bale_bounds bounds; /* from the origin; they hold all that is selected, and may be larger */
    double length;      /* of all the selected segments, or more */
    bale_division division;

    bool is_pruned;
    double points;         /* about how many are selected */
    double fitting_detail; /* about the finest that gives no more than were allowed */
    uint64_t *cuts;        /* where each task starts, counting segments and polygons together, and the end */
    void *volumes;
} bale_drawing_tasks;

/* Free them even if this fails. `most` is only for the fitting detail. */
bale_status bale_plan_tasks(const bale_fractal *fractal, const bale_selection *selection, double most,
                            bale_drawing_tasks *tasks);
void bale_tasks_free(bale_drawing_tasks *tasks);

/* On the calling thread, in the order of the string. Its first segment starts a line. */
bale_status bale_draw_task(const bale_drawing_tasks *tasks, size_t task, const bale_drawing_reader *reader);

/* As the tasks' own, for one that is not pruned. */
bale_bounds bale_bounds_of_task(const bale_drawing_tasks *tasks, size_t task);

#endif
