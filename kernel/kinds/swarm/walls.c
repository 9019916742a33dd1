#include "kinds/swarm/walls.h"

#include "swarm/sets/solids.h"

#include <stdlib.h>
#include <string.h>

static const bale_triangle_mesh *mesh_of(const bale_binding *binding, const bale_wall *wall)
{
    return &binding->syntax->inputs[bale_shape_of_wall(binding->syntax, &wall->rule)->symbol].mesh;
}

static bale_status add_mesh(bale_wall_shapes *s, uint32_t number, const bale_triangle_mesh *mesh)
{
    double(*vertices)[3] = reallocarray(s->vertices, s->vertex_count + mesh->vertex_count, sizeof *vertices);
    s->vertices = vertices ? vertices : s->vertices;
    uint32_t(*triangles)[4] = reallocarray(s->triangles, s->triangle_count + mesh->triangle_count, sizeof *triangles);
    s->triangles = triangles ? triangles : s->triangles;
    if (!vertices || !triangles)
        return bale_out_of_memory();
    const uint32_t first = (uint32_t)s->vertex_count;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *own = mesh->triangles[i];
        memcpy(triangles[s->triangle_count++],
               (const uint32_t[]){number, first + own[0], first + own[1], first + own[2]}, sizeof *triangles);
    }
    memcpy(vertices + first, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    s->vertex_count += mesh->vertex_count;
    return BALE_OK;
}

static bale_status add_wall(const bale_binding *binding, const bale_wall *wall, bale_wall_shapes *s)
{
    const uint32_t number = wall->rule.number - 1;
    const double *face = wall->face_count == 1 ? *wall->faces : NULL;
    if (face) { /* its point that is nearest to the origin */
        const double point[] = {face[0] * face[3], face[1] * face[3], face[2] * face[3]};
        bale_bounds_include(&s->extent, point, point);
    } else {
        bale_bounds_include(&s->extent, wall->set ? wall->set->bounds.low : wall->low,
                            wall->set ? wall->set->bounds.high : wall->high);
    }
    for (size_t i = 0; i < wall->face_count; i++) {
        const double *own = wall->faces[i];
        BALE_APPEND(s->faces, s->face_count,
                    ((bale_stored_face){number, (double)(wall - binding->walls.of), {own[0], own[1], own[2], own[3]}}));
    }
    if (bale_is_round(wall))
        BALE_APPEND(s->rounds, s->round_count, ((bale_stored_round){number, bale_round_of(wall)}));
    for (size_t i = 0; wall->set && wall->set->rounds && i < wall->set->count; i++)
        BALE_APPEND(s->rounds, s->round_count, ((bale_stored_round){number, wall->set->rounds[i]}));
    return wall->kind == BALE_WALL_MESH ? add_mesh(s, number, mesh_of(binding, wall)) : BALE_OK;
}

bale_status bale_list_wall_shapes(const bale_binding *binding, bale_wall_shapes *shapes)
{
    *shapes = (bale_wall_shapes){.domain = bale_bounds_within_walls(&binding->walls), .extent = BALE_NO_BOUNDS};
    for (size_t i = 0; i < binding->walls.count; i++)
        BALE_TRY(add_wall(binding, &binding->walls.of[i], shapes));
    return BALE_OK;
}

double bale_size_of_walls(const bale_binding *binding)
{
    size_t bytes = 0;
    for (const bale_wall *wall = binding->walls.of; wall && wall < binding->walls.of + binding->walls.count; wall++) {
        if (wall->kind == BALE_WALL_MESH)
            bytes += mesh_of(binding, wall)->vertex_count * 3 * sizeof(double) +
                     mesh_of(binding, wall)->triangle_count * 4 * sizeof(uint32_t);
        else
            bytes += wall->face_count * sizeof(bale_stored_face) +
                     (wall->set ? wall->set->count : 1) * sizeof(bale_stored_round);
    }
    return (double)bytes;
}
