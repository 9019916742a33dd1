/* A grid of cubes, and the ones that a segment passes through. */
#ifndef BALE_RENDER_TRAVERSAL_H
#define BALE_RENDER_TRAVERSAL_H

#include "spatial/bounds.h"

/* Cells are numbered with x fastest. What lies outside counts in the nearest. */
typedef struct {
    double low[3], side;
    size_t size[3];
} bale_cube_grid;

static inline size_t bale_cube_count(const bale_cube_grid *grid)
{
    return grid->size[0] * grid->size[1] * grid->size[2];
}

static inline bale_bounds bale_bounds_of_cubes(const bale_cube_grid *grid)
{
    bale_bounds box;
    for (size_t k = 0; k < 3; k++) {
        box.low[k] = grid->low[k];
        box.high[k] = grid->low[k] + (double)grid->size[k] * grid->side;
    }
    return box;
}

/* Along one axis. */
static inline int64_t bale_cube_at(const bale_cube_grid *grid, size_t axis, double place)
{
    const double cubes = (place - grid->low[axis]) * (1 / grid->side);
    return (int64_t)(cubes > 0 ? BALE_MIN(cubes, (double)(int64_t)grid->size[axis] - 1) : 0);
}

static inline size_t bale_cube_of(const bale_cube_grid *grid, const double point[3])
{
    size_t cube = 0;
    for (size_t k = 3; k-- > 0;)
        cube = cube * grid->size[k] + (size_t)bale_cube_at(grid, k, point[k]);
    return cube;
}

/* Visits each cube in turn, with the share of the segment that lies in it. It ends in the cube of `to`. */
static inline __attribute__((always_inline)) void bale_traverse(const bale_cube_grid *grid, const double from[3],
                                                                const double to[3],
                                                                void (*visit)(void *context, size_t cube, double share),
                                                                void *context)
{
    int64_t left[3];
    int64_t strides[3];
    double next[3];
    double pace[3] = {0};
    int64_t cube = 0;
    for (int64_t k = 0, stride = 1; k < 3; stride *= (int64_t)grid->size[k++]) {
        const int64_t first = bale_cube_at(grid, (size_t)k, from[k]);
        const int64_t steps = bale_cube_at(grid, (size_t)k, to[k]) - first;
        cube += first * stride;
        left[k] = steps < 0 ? -steps : steps;
        strides[k] = steps < 0 ? -stride : stride;
        next[k] = INFINITY;
        if (steps != 0) {
            const double per_length = 1 / (to[k] - from[k]);
            next[k] = (grid->low[k] + (double)(first + (steps > 0)) * grid->side - from[k]) * per_length;
            pace[k] = fabs(grid->side * per_length);
        }
    }
    double done = 0;
    while (left[0] | left[1] | left[2]) {
        size_t k = left[0] ? 0 : left[1] ? 1 : 2;
        for (size_t other = k + 1; other < 3; other++)
            k = left[other] && next[other] < next[k] ? other : k;
        const double reached = next[k] > done ? BALE_MIN(next[k], 1) : done;
        visit(context, (size_t)cube, reached - done);
        done = reached;
        cube += strides[k];
        next[k] += pace[k];
        left[k]--;
    }
    visit(context, (size_t)cube, 1 - done);
}

/* The part of a segment that is within a box, and its share of the whole. False if there is none. */
static inline bool bale_part_within(const bale_bounds *box, const double from[3], const double to[3], double ends[2][3],
                                    double *share)
{
    double shares[2];
    if (!bale_clip_segment(box, from, to, shares))
        return false;
    for (size_t k = 0; k < 3; k++) {
        ends[0][k] = from[k] + shares[0] * (to[k] - from[k]);
        ends[1][k] = shares[1] < 1 ? from[k] + shares[1] * (to[k] - from[k]) : to[k];
    }
    *share = shares[1] - shares[0];
    return true;
}

#endif
