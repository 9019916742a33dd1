/* What the readers of PLY, STL and OBJ share: a file's bytes, and the polygons that they find in it. */
#ifndef BALE_MESH_POLYGONS_H
#define BALE_MESH_POLYGONS_H

#include "base/memory.h"
#include "mesh/mesh.h"

typedef struct {
    const char *path;
    const char *bytes, *at, *end; /* a NUL follows the end */
    double (*vertices)[3];
    uint32_t *corners; /* of one polygon after another */
    uint32_t *sizes;
    size_t vertex_count, corner_count, polygon_count;
} bale_polygons;

bale_status bale_read_ply(bale_polygons *file);
bale_status bale_read_text_stl(bale_polygons *file);
bale_status bale_read_binary_stl(bale_polygons *file);
bale_status bale_read_obj(bale_polygons *file);

bale_status bale_add_vertex(bale_polygons *file, const double vertex[3]);
/* A polygon is the corners that have been added since the last. A vertex may come after its use. */
bale_status bale_add_corner(bale_polygons *file, double vertex);
bale_status bale_end_polygon(bale_polygons *file, size_t corners);

/* Names the file, and in text the line that has been reached. */
#define bale_mesh_fail(file, ...) (bale_set_message(__VA_ARGS__), bale_place_failure(file), (bale_status)BALE_EFILE)
void bale_place_failure(const bale_polygons *file);

/* For text. A word is empty at the end of the file, and also of the line unless lines are crossed. */
typedef struct {
    const char *text;
    size_t length;
} bale_mesh_word;

bale_mesh_word bale_next_mesh_word(bale_polygons *file, bool crosses_lines);
bale_status bale_next_mesh_number(bale_polygons *file, bool crosses_lines, double *number);
void bale_skip_mesh_line(bale_polygons *file);

#endif
