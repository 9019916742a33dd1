/* Numbers or vectors on a rectilinear grid, which may change with time.
 *
 * A model reads it as g(p) or as g(p, t), and those give its dimensions different meanings. Each is a view. A slice is
 * all of a view at one time, with the components of each node side by side. */
#ifndef BALE_GRID_GRID_H
#define BALE_GRID_GRID_H

#include "grid/source.h"

#include <bale/data.h>

#include <math.h>
#include <pthread.h>

enum { BALE_TIME_AXIS = 3, BALE_GRID_AXES };

/* One that has fewer than two nodes is constant. */
typedef struct {
    size_t size;
    size_t stride;    /* in a slice's numbers */
    double sign;      /* -1 if the coordinates fall. The rest is about them times this, so that they rise. */
    double *nodes;    /* the coordinates */
    double low, high; /* between which there are values, give or take rounding */
    bool is_even;
    double per_unit;   /* cells if it is even, and otherwise buckets */
    uint32_t *buckets; /* for equal pieces of the axis, the cell in which each starts */
} bale_grid_axis;

typedef struct {
    void *numbers; /* or NULL */
    size_t users;
} bale_grid_slice;

typedef struct {
    const bale_grid_source *source; /* NULL if the model has no use for this view */
    bale_grid_axis axes[BALE_GRID_AXES];
    size_t first_index, indices; /* of the first dimension, in the first slice */
    size_t nodes;                /* in a slice */
    bool is_narrow;              /* its numbers are floats */
    bool is_nearest;
    bale_grid_slice *slices;
    pthread_mutex_t lock; /* for them */
} bale_grid_view;

typedef struct {
    bale_grid_source source;
    bale_grid_view views[2]; /* without time, and with it */
} bale_gridded_data;

/* From the arrays, or if those are NULL from up to three variables of a file, whose names must outlast the grid.
 * Free *grid even if this fails. */
bale_status bale_load_grid(const char *path, const char *const variables[3], const bale_grid *arrays,
                           bale_gridded_data **grid);
void bale_gridded_data_free(bale_gridded_data *grid);

/* Whether its first dimension is known to be a time. */
bool bale_grid_has_time(const bale_gridded_data *grid);

/* Before any swarm reads it. */
bale_status bale_prepare_grid_view(bale_gridded_data *grid, bool with_time, bool is_nearest);

/* How far past its ends an axis has values, since a time or a place that is meant to be at one is rounded. */
static inline double bale_slack_of_axis(const bale_grid_axis *axis, double epsilon)
{
    return 2 * epsilon * fmax(fabs(axis->low), fabs(axis->high));
}

/* Such as "x 0 to 359, y -90 to 90". */
typedef struct {
    char text[200];
} bale_grid_extent;

bale_grid_extent bale_extent_of_grid(const bale_grid_view *view);

#endif
