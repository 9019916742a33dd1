#include "lang/swarm/inputs.h"

#include "base/hash.h"

#include <stdlib.h>

static bale_status take_points(bale_model_input *input, const bale_table *given)
{
    bale_points *points = &input->points;
    BALE_TRY(given ? bale_points_from_table(given, points) : bale_read_points(input->path, points));
    input->hash = bale_hash_bytes(points->rows, points->count * sizeof *points->rows, 0);
    return BALE_OK;
}

static bale_status take_table(bale_model_input *input, const bale_table *given)
{
    if (input->kind == BALE_DATA_TABLE)
        BALE_TRY(bale_load_matrix(input->path, given, &input->table));
    else
        BALE_TRY(bale_load_set(input->path, given, input->kind == BALE_DATA_CYLINDERS, &input->table));
    input->hash = bale_hash_matrix(&input->table);
    return BALE_OK;
}

static bale_status take_mesh(bale_model_input *input, const bale_mesh *given)
{
    bale_triangle_mesh *mesh = &input->mesh;
    BALE_TRY(given ? bale_mesh_from_arrays(input->name, given, mesh) : bale_read_mesh(input->path, mesh));
    input->hash = bale_hash_bytes(mesh->triangles, mesh->triangle_count * sizeof *mesh->triangles,
                                  bale_hash_bytes(mesh->vertices, mesh->vertex_count * sizeof *mesh->vertices, 0));
    return BALE_OK;
}

static bale_status take_grid(bale_model_input *input, const bale_grid *given)
{
    BALE_TRY(
        bale_load_grid(given ? input->name : input->path, (const char *const *)input->variables, given, &input->grid));
    input->hash = input->grid->source.hash;
    return BALE_OK;
}

static bale_status lacking(const bale_model_input *input, const char *member)
{
    return bale_fail(BALE_EARGUMENT, "the data called '%s' must have a %s", input->name, member);
}

bale_status bale_model_input_load(bale_model_input *input, const bale_model_data *given)
{
    const bale_model_data data = given ? *given : (bale_model_data){0};
    if (input->kind == BALE_DATA_MESH)
        return given && !data.mesh ? lacking(input, "mesh") : take_mesh(input, data.mesh);
    if (input->kind == BALE_DATA_GRID)
        return given && !data.grid ? lacking(input, "grid") : take_grid(input, data.grid);
    if (!given)
        return (input->kind == BALE_DATA_POINTS ? take_points : take_table)(input, NULL);
    if (!data.table)
        return lacking(input, "table");
    bale_table named = *data.table;
    named.name = named.name ? named.name : input->name;
    BALE_TRY(bale_check_callers_table(&named));
    return (input->kind == BALE_DATA_POINTS ? take_points : take_table)(input, &named);
}

void bale_model_input_free(bale_model_input *input)
{
    free(input->name);
    free(input->path);
    free(input->points.rows);
    bale_matrix_free(&input->table);
    free(input->entries);
    bale_triangle_mesh_free(&input->mesh);
    bale_gridded_data_free(input->grid);
    for (size_t k = 0; k < 3; k++)
        free(input->variables[k]);
}
