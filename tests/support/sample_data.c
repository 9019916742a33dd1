#include "sample_data.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* test_starvation makes calloc fail, but not aligned_alloc. */
static bale_mesh empty_mesh(size_t most)
{
    const bale_mesh mesh = {aligned_alloc(8, most * 9 * sizeof(double)),
                            .triangles = aligned_alloc(8, most * 3 * sizeof(uint32_t))};
    if (!mesh.vertices || !mesh.triangles)
        abort();
    return mesh;
}

static void add_triangle(bale_mesh *mesh, double corners[3][3], const double centre[3])
{
    for (size_t i = 0; i < 9; i++)
        ((double *)mesh->vertices)[3 * mesh->vertex_count + i] = corners[i / 3][i % 3] + centre[i % 3];
    for (size_t i = 0; i < 3; i++)
        ((uint32_t *)mesh->triangles)[3 * mesh->triangle_count + i] = (uint32_t)mesh->vertex_count++;
    mesh->triangle_count++;
}

static void add_facet(bale_mesh *mesh, unsigned octant, size_t n, const size_t places[3][2], const double centre[3])
{
    double corners[3][3];
    for (size_t i = 0; i < 3; i++) {
        const double p[] = {(double)places[i][0], (double)places[i][1], (double)(n - places[i][0] - places[i][1])};
        for (size_t k = 0; k < 3; k++)
            corners[i][k] = (octant >> k & 1 ? -p[k] : p[k]) / sqrt(p[0] * p[0] + p[1] * p[1] + p[2] * p[2]);
    }
    add_triangle(mesh, corners, centre);
}

bale_mesh ball_mesh(size_t n, const double centre[3])
{
    bale_mesh mesh = empty_mesh(8 * n * n);
    for (size_t place = 0; n > 0 && place < 8 * n * n; place++) {
        const size_t i = place % n;
        const size_t j = place / n % n;
        if (i + j < n)
            add_facet(&mesh, (unsigned)(place / n / n), n, (const size_t[3][2]){{i, j}, {i + 1, j}, {i, j + 1}},
                      centre);
        if (i + j + 1 < n)
            add_facet(&mesh, (unsigned)(place / n / n), n, (const size_t[3][2]){{i + 1, j + 1}, {i + 1, j}, {i, j + 1}},
                      centre);
    }
    return mesh;
}

bale_mesh cube_mesh(double sliver, const double centre[3])
{
    static const double rim[5][2] = {{1, 1}, {-1, 1}, {-1, -1}, {1, -1}, {1, 1}};
    bale_mesh mesh = empty_mesh(24);
    for (size_t i = 0; i < 24; i++) {
        const double *points[] = {(const double[]){1 - sliver, 1 - sliver / 3}, rim[i % 4], rim[i % 4 + 1]};
        double corners[3][3];
        for (size_t k = 0; k < 3; k++) {
            corners[k][i / 8] = i / 4 % 2 ? 1 : -1;
            corners[k][(i / 8 + 1) % 3] = points[k][0];
            corners[k][(i / 8 + 2) % 3] = points[k][1];
        }
        add_triangle(&mesh, corners, centre);
    }
    return mesh;
}

void free_mesh(bale_mesh mesh)
{
    free((void *)mesh.vertices);
    free((void *)mesh.triangles);
}

static double unit_at(uint64_t key, uint64_t index) { return bale_fine_unit(bale_branch_key(key, index)); }

static bale_mesh scaled_ball(size_t n, double scale)
{
    const bale_mesh mesh = ball_mesh(n, (const double[]){0.013, -0.007, 0.011});
    for (size_t i = 0; i < 3 * mesh.vertex_count; i++)
        ((double *)mesh.vertices)[i] *= scale;
    return mesh;
}

enum { MEMBERS = 24, SET_COLUMNS = 7, SETS = 4, NODES = 5, ROWS = 7 };

static void fill_sets(double sets[SETS][SET_COLUMNS][MEMBERS])
{
    for (size_t i = 0; i < MEMBERS; i++) {
        for (size_t k = 0; k < 3; k++) {
            sets[0][k][i] = 0.7 * unit_at(k, i) - 0.35;
            sets[1][k][i] = (i >> k & 1 ? 0.5 : -0.5) + 0.1 * unit_at(3 + k, i) - 0.05;
            sets[2][k][i] = sets[3][k][i] = k < 2 && i % 2 == k ? 1.1 + unit_at(6, i) : 4 * unit_at(7, i) - 2;
            sets[2][4 + k][i] = k == 2;
            sets[3][4 + k][i] = i % 2 == k ? 0 : unit_at(8 + k, i) - 0.5;
        }
        sets[0][3][i] = 0.05 + 0.1 * unit_at(11, i);
        sets[1][3][i] = 0.95 + 0.1 * unit_at(12, i);
        sets[2][3][i] = sets[3][3][i] = 0.09;
    }
}

bale_status compile_with_sample_data(const char *text, const char *name, bale_model **model)
{
    static const char *const names[] = {"x", "y", "z", "radius", "axis_x", "axis_y", "axis_z"};
    double sets[SETS][SET_COLUMNS][MEMBERS];
    fill_sets(sets);
    bale_table_column columns[SETS][SET_COLUMNS];
    bale_table tables[SETS];
    for (size_t i = 0; i < SETS; i++) {
        for (size_t k = 0; k < SET_COLUMNS; k++)
            columns[i][k] = (bale_table_column){names[k], sets[i][k]};
        tables[i] = (bale_table){NULL, i < 2 ? MEMBERS : 3, columns[i], .column_count = i < 2 ? 4 : SET_COLUMNS};
    }
    double values[3][NODES * NODES * NODES * NODES];
    for (size_t i = 0; i < 3 * BALE_COUNT_OF(*values); i++)
        values[i % 3][i / 3] = unit_at(13, i) - 0.5;
    const double even[] = {-40, -20, 0, 20, 40};
    const bale_grid flow = {4,
                            {NODES, NODES, NODES, NODES},
                            {even, even, (const double[]){50, 2, 0.3, -1, -30}, even},
                            .components = {values[0], values[1], values[2]}};
    const bale_table_column own[] = {
        {"t", values[0]}, {"w_x", values[1]}, {"w_y", values[2]}, {"w_z", values[0] + ROWS}};
    const bale_mesh meshes[] = {scaled_ball(4, 1.3), scaled_ball(2, 0.7), scaled_ball(3, 1.4)};
    bale_mesh sheet = meshes[2];
    sheet.triangle_count /= 3;
    const bale_model_data data[] = {
        {"balls", .table = &tables[0]},
        {"foam", .table = &tables[1]},
        {"rods", .table = &tables[2]},
        {"straws", .table = &tables[3]},
        {"room", .mesh = &meshes[0]},
        {"rock", .mesh = &meshes[1]},
        {"sheet", .mesh = &sheet},
        {"flow", .grid = &flow},
        {"numbers", .table = &(bale_table){NULL, ROWS, own, .column_count = BALE_COUNT_OF(own)}}};
    bale_model_data named[BALE_COUNT_OF(data)];
    size_t count = 0;
    for (size_t i = 0; i < BALE_COUNT_OF(data); i++) {
        char quoted[16];
        snprintf(quoted, sizeof quoted, "\"%s\"", data[i].name);
        if (strstr(text, quoted))
            named[count++] = data[i];
    }
    const bale_status status = bale_model_compile_with(text, name, named, count, model);
    for (size_t i = 0; i < BALE_COUNT_OF(meshes); i++)
        free_mesh(meshes[i]);
    return status;
}
