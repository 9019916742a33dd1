/* Tables of points, as people save them. docs/geometry.md lists the forms. */
#ifndef BALE_BASE_POINTS_H
#define BALE_BASE_POINTS_H

#include "base/status.h"

#include <stddef.h>

typedef struct {
    double (*rows)[3];
    size_t count;
} bale_points;

/* Reads at least one finite point. The caller frees the rows, even on failure. */
bale_status bale_read_points(const char *path, bale_points *points);

#endif
