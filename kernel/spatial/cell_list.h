/* A uniform grid over some items. Each cell lists those that come within a margin of it, so a short segment needs only
 * the cell of its midpoint. A point outside the grid takes the nearest cell. */
#ifndef BALE_SPATIAL_CELL_LIST_H
#define BALE_SPATIAL_CELL_LIST_H

#include "spatial/bounds.h"

enum { BALE_CROWDED = 32 }; /* a cell with as many items lists none */

typedef struct {
    uint32_t first; /* in `items` */
    uint16_t count;
    uint16_t clearance; /* of an empty cell: so many more cells' widths beyond the margin are empty too */
} bale_list_cell;

typedef struct {
    bale_list_cell *cells; /* x changes fastest */
    uint32_t *items;       /* and BALE_CROWDED more, so that a short list may be read past its end */
    size_t size[3];
    double low[3];
    double width, per_unit, margin; /* the second is the inverse of the first */
} bale_cell_list;

/* With `are_balls`, each item is the ball or the disc within its bounds. `names` has what to list for each, or is NULL.
 * Free it even if this fails. */
bale_status bale_cell_list_build(bale_cell_list *list, const bale_bounds *items, const uint32_t *names, size_t count,
                                 bool are_balls);
void bale_cell_list_free(bale_cell_list *list);

static inline size_t bale_cell_along(const bale_cell_list *list, double x, size_t axis)
{
    const double place = (x - list->low[axis]) * list->per_unit;
    return place > 0 ? (size_t)BALE_MIN(place, (double)(list->size[axis] - 1)) : 0;
}

static inline const bale_list_cell *bale_cell_at(const bale_cell_list *list, const double p[3])
{
    return &list->cells[(bale_cell_along(list, p[2], 2) * list->size[1] + bale_cell_along(list, p[1], 1)) *
                            list->size[0] +
                        bale_cell_along(list, p[0], 0)];
}

#endif
