/** Arrays that take the place of the files that a model names. */
#ifndef BALE_DATA_H
#define BALE_DATA_H

#include <bale/table.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct bale_mesh {
    const double *vertices; /**< [vertex][3] */
    size_t vertex_count;
    const uint32_t *triangles; /**< [triangle][3], which count the vertices from 0 */
    size_t triangle_count;
} bale_mesh;

/** Numbers or vectors on a rectilinear grid. Dimensions are in C's order, as in a file: [t][z][y][x], or fewer. */
typedef struct bale_grid {
    int rank; /**< from 1 to 4 */
    size_t shape[4];
    const double *coordinates[4]; /**< along each dimension, rising or falling; NULL for 0, 1, 2, ... */
    const double *components[3];  /**< the first alone for numbers. NaN is a missing value. */
    bool starts_with_time;        /**< for `advect`, if there are fewer than four dimensions */
} bale_grid;

/** Set one of the last three. A set of spheres or cylinders, and a hull's points, are tables. */
typedef struct bale_model_data {
    const char *name; /**< as it stands in quotes in the model */
    const bale_table *table;
    const bale_mesh *mesh;
    const bale_grid *grid;
} bale_model_data;

#endif
