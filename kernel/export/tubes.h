/* A scene as a coloured mesh of triangles: a closed tube for each line, and its polygons and spheres. It is made again
 * whenever it is needed, so it takes no memory. */
#ifndef BALE_EXPORT_TUBES_H
#define BALE_EXPORT_TUBES_H

#include "export/tones.h"

typedef struct {
    double position[3], normal[3];
    uint8_t color[3]; /* sRGB */
} bale_mesh_vertex;

/* Either may be NULL. A triangle comes after its vertices, and goes anticlockwise as seen from outside. */
typedef struct {
    void (*vertex)(void *context, const bale_mesh_vertex *vertex);
    void (*triangle)(void *context, const uint32_t corners[3]);
    void *context;
} bale_mesh_sink;

typedef struct {
    const bale_scene *scene;
    bale_tones tones;
    double radius; /* of all its lines, or 0 if they have their own. Dots without one are bare vertices. */
    uint64_t vertex_count, triangle_count;
    bale_bounds bounds;
} bale_tube_mesh;

/* It refuses a mesh that is empty, or that has more vertices than an int32 can number. */
bale_status bale_measure_tubes(bale_tube_mesh *mesh, const bale_scene *scene, const bale_export_options *options);
bale_status bale_play_tubes(const bale_tube_mesh *mesh, bale_mesh_sink sink);

#endif
