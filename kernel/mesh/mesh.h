/* A triangle mesh, from a file or from arrays, and how its triangles join. */
#ifndef BALE_MESH_MESH_H
#define BALE_MESH_MESH_H

#include "base/status.h"

#include <bale/data.h>

enum { BALE_MOST_TRIANGLES = 1 << 24 };

typedef struct {
    double (*vertices)[3];
    uint32_t (*triangles)[3]; /* in the file's order. Vertices in one place have one number. */
    size_t vertex_count, triangle_count;
    /* By triangle. A body is all that is joined by edges. A patch is joined by edges that only two triangles have, and
     * all its triangles have been made to face the same way. Both count from 0. */
    uint32_t *bodies, *patches;
    size_t body_count, patch_count;
    bool is_closed;
    uint32_t open_triangle, open_edge[2]; /* if it is not */
} bale_triangle_mesh;

/* Free the mesh even if these fail. */
bale_status bale_read_mesh(const char *path, bale_triangle_mesh *mesh);
bale_status bale_mesh_from_arrays(const char *name, const bale_mesh *arrays, bale_triangle_mesh *mesh);
void bale_triangle_mesh_free(bale_triangle_mesh *mesh);

/* The last stage of those two, for a mesh that has its vertices and triangles. */
bale_status bale_find_topology(bale_triangle_mesh *mesh);

#endif
