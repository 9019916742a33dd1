/* The data that a model brings in: from a file, from a C caller's arrays, or from a list in its text. */
#ifndef BALE_LANG_SWARM_INPUTS_H
#define BALE_LANG_SWARM_INPUTS_H

#include "grid/grid.h"
#include "mesh/mesh.h"
#include "table/matrix.h"

#include <bale/model.h>

typedef enum {
    BALE_DATA_POINTS, /* of a hull */
    BALE_DATA_TABLE,
    BALE_DATA_SPHERES,
    BALE_DATA_CYLINDERS,
    BALE_DATA_MESH,
    BALE_DATA_GRID
} bale_data_kind;

typedef struct {
    bale_data_kind kind;
    char *name; /* as written, or NULL for a list */
    char *path; /* NULL unless it is a file */
    uint64_t hash;
    bale_points points;
    bale_matrix table; /* or a set. A list has no cells until it is bound. */
    uint32_t *entries; /* the nodes of a list, row after row */
    size_t entry_count;
    bale_triangle_mesh mesh;
    bale_gridded_data *grid;
    char *variables[3];
    bool is_nearest;
} bale_model_input;

/* Reads it from its path, unless it is given. Free it even if this fails. */
bale_status bale_model_input_load(bale_model_input *input, const bale_model_data *given);
void bale_model_input_free(bale_model_input *input);

#endif
