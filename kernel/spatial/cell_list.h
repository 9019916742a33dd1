/* A uniform grid over some items. Each cell lists those that come within a margin of it, so a short segment needs only
 * the cell of its midpoint. A point outside the grid takes the nearest cell. */
#ifndef BALE_SPATIAL_CELL_LIST_H
#define BALE_SPATIAL_CELL_LIST_H

#include "spatial/bounds.h"

enum { BALE_CROWDED = 32 }; /* a cell with as many items lists none */

typedef struct {
    uint32_t first; /* in `items` */
    uint32_t count;
} bale_list_cell;

typedef struct {
    uint8_t *clearances;   /* how many cells away the nearest is that lists something. x changes fastest. */
    bale_list_cell *cells; /* or NULL, if only the clearances are kept */
    uint32_t *items;       /* and BALE_CROWDED more, so that a short list may be read past its end */
    size_t size[3];
    double low[3];
    double width, per_unit, margin; /* the second is the inverse of the first */
} bale_cell_list;

typedef enum {
    BALE_LIST_BOXES,
    BALE_LIST_BALLS, /* or discs, within their bounds */
    BALE_LIST_NONE   /* for triangles, which would crowd most of their cells */
} bale_listing;

/* `names` has what to list for each item, or is NULL. Free it even if this fails. */
bale_status bale_cell_list_build(bale_cell_list *list, const bale_bounds *items, const uint32_t *names, size_t count,
                                 bale_listing listing);
void bale_cell_list_free(bale_cell_list *list);

static inline size_t bale_cell_along(const bale_cell_list *list, double x, size_t axis)
{
    const double place = (x - list->low[axis]) * list->per_unit;
    return place > 0 ? (size_t)BALE_MIN(place, (double)(list->size[axis] - 1)) : 0;
}

static inline size_t bale_cell_at(const bale_cell_list *list, const double p[3])
{
    return (bale_cell_along(list, p[2], 2) * list->size[1] + bale_cell_along(list, p[1], 1)) * list->size[0] +
           bale_cell_along(list, p[0], 0);
}

#endif
