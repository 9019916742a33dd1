#include "store/walls.h"

#include <stdlib.h>

enum { MOST_ROWS = 1 << 30 };

static void put_rows(bale_h5 *h5, const char *path, hid_t type, size_t count, size_t width, const void *rows)
{
    if (count > 0)
        bale_h5_put_array(h5, path, type, (bale_dims){2, {count, width}}, rows);
}

void bale_put_walls(bale_h5 *h5, const bale_wall_shapes *s)
{
    bale_h5_put_group(h5, "/walls");
    bale_h5_set(h5, "/walls", "domain", H5T_NATIVE_DOUBLE, 6, &s->domain);
    bale_h5_set(h5, "/walls", "extent", H5T_NATIVE_DOUBLE, 6, &s->extent);
    put_rows(h5, "/walls/faces", H5T_NATIVE_DOUBLE, s->face_count, 6, s->faces);
    put_rows(h5, "/walls/rounds", H5T_NATIVE_DOUBLE, s->round_count, 8, s->rounds);
    put_rows(h5, "/walls/vertices", H5T_NATIVE_DOUBLE, s->vertex_count, 3, s->vertices);
    put_rows(h5, "/walls/triangles", H5T_NATIVE_UINT32, s->triangle_count, 4, s->triangles);
}

static void *get_rows(bale_h5 *h5, const char *path, hid_t type, size_t *count, size_t width)
{
    const size_t rows = bale_h5_has(h5, path) ? bale_h5_get_shape(h5, path).size[0] : 0;
    void *numbers =
        bale_h5_require(h5, rows <= MOST_ROWS, path) ? bale_h5_allocate(h5, rows, width * H5Tget_size(type)) : NULL;
    if (numbers && rows > 0)
        bale_h5_get_array(h5, path, type, rows * width, numbers);
    *count = h5->status == BALE_OK ? rows : 0;
    return numbers;
}

void bale_get_walls(bale_h5 *h5, bale_wall_shapes *s)
{
    *s = (bale_wall_shapes){0};
    if (!bale_h5_has(h5, "walls") && h5->status == BALE_OK)
        h5->status = bale_fail(
            BALE_EFILE,
            "%s has no walls: its model has none, or it is a shard other than the first, or bale 0.1 wrote it",
            h5->path);
    if (h5->status != BALE_OK)
        return;
    bale_h5_get(h5, "/walls", "domain", H5T_NATIVE_DOUBLE, 6, &s->domain);
    bale_h5_get(h5, "/walls", "extent", H5T_NATIVE_DOUBLE, 6, &s->extent);
    s->faces = get_rows(h5, "/walls/faces", H5T_NATIVE_DOUBLE, &s->face_count, 6);
    s->rounds = get_rows(h5, "/walls/rounds", H5T_NATIVE_DOUBLE, &s->round_count, 8);
    s->vertices = get_rows(h5, "/walls/vertices", H5T_NATIVE_DOUBLE, &s->vertex_count, 3);
    s->triangles = get_rows(h5, "/walls/triangles", H5T_NATIVE_UINT32, &s->triangle_count, 4);
    for (size_t i = 0; i < 3 * s->triangle_count; i++)
        bale_h5_require(h5, s->triangles[i / 3][1 + i % 3] < s->vertex_count, "/walls/triangles");
}

void bale_wall_shapes_free(bale_wall_shapes *shapes)
{
    free(shapes->faces);
    free(shapes->rounds);
    free(shapes->vertices);
    free(shapes->triangles);
}
