/* Whether a mesh has an inside, and which side of each triangle that is. Files often have it wrong. */
#include "swarm/sets/sets.h"

#include "base/interrupt.h"
#include "swarm/sets/locate.h"

#include <stdlib.h>
#include <string.h>

#define SHALLOWEST_CROSSING 0x1p-20 /* as a share of the mesh's size: more than a file's f32 can make of a touch */

/* The heights of a triangle's corners over another. Returns whether it has one well to each side. */
static bool straddles(const double corners[3][3], const double point[3], const double normal[3], double tolerance,
                      double heights[3])
{
    for (size_t k = 0; k < 3; k++) {
        double offset[3];
        bale_subtract3(corners[k], point, offset);
        heights[k] = bale_dot3(offset, normal);
    }
    return BALE_MAX(BALE_MAX(heights[0], heights[1]), heights[2]) > tolerance &&
           BALE_MIN(BALE_MIN(heights[0], heights[1]), heights[2]) < -tolerance;
}

/* Narrows a span of the line in which two planes meet to the part that is in one of their triangles. */
static void clip_line(const double corners[3][3], const double heights[3], const double origin[3], const double line[3],
                      double span[2])
{
    double own[] = {INFINITY, -INFINITY};
    for (size_t k = 0; k < 3; k++) {
        const size_t next = (k + 1) % 3;
        if ((heights[k] > 0) == (heights[next] > 0))
            continue;
        const double share = heights[k] / (heights[k] - heights[next]);
        double point[3];
        for (size_t i = 0; i < 3; i++)
            point[i] = corners[k][i] - origin[i] + share * (corners[next][i] - corners[k][i]);
        own[0] = fmin(own[0], bale_dot3(point, line));
        own[1] = fmax(own[1], bale_dot3(point, line));
    }
    span[0] = fmax(span[0], own[0]);
    span[1] = fmin(span[1], own[1]);
}

static bool cross(const double a[3][3], const double normal_of_a[3], const double b[3][3], double tolerance)
{
    double heights[2][3];
    double normal_of_b[3];
    if (!straddles(b, *a, normal_of_a, tolerance, heights[1]))
        return false;
    bale_normal_of_triangle(b, normal_of_b);
    if (!straddles(a, *b, normal_of_b, tolerance, heights[0]))
        return false;
    double line[3];
    double span[] = {-INFINITY, INFINITY};
    bale_cross3(normal_of_a, normal_of_b, line);
    bale_normalize3(line);
    clip_line(a, heights[0], *a, line, span);
    clip_line(b, heights[1], *a, line, span);
    return span[1] - span[0] > tolerance;
}

static bale_status find_crossing(bale_set *set, bale_precision precision)
{
    const double tolerance =
        SHALLOWEST_CROSSING * bale_longest_side(&set->bounds) + BALE_MESH_THICKNESS(precision == BALE_F32) * set->size;
    for (uint32_t i = 0; i < set->count && bale_has_inside(set); i++) {
        BALE_TRY(bale_check_interrupt_at(i));
        const double(*own)[3] = (const double(*)[3])set->corners[i];
        const bale_bounds bounds = bale_bounds_of_triangle(own);
        double normal[3];
        bale_normal_of_triangle(own, normal);
        bale_bvh_search search;
        bale_bvh_begin_in(&set->index.tree, &bounds, &search);
        for (uint32_t other; (other = bale_bvh_next(&set->index.tree, 1, &search)) != BALE_NO_ITEM;)
            if (other > i && cross(own, normal, (const double(*)[3])set->corners[other], tolerance))
                snprintf(
                    set->flaw, sizeof set->flaw,
                    "crosses itself: triangle %u, which has a corner at (%.7g, %.7g, %.7g), passes through triangle %u",
                    set->rows[i], own[0][0], own[0][1], own[0][2], set->rows[other]);
    }
    return BALE_OK;
}

typedef struct {
    double area;
    size_t member;
    bool faces_inward;
} patch;

/* A point just in front of a patch's largest triangle tells. */
static bale_status face_outward(bale_set *set, const bale_triangle_mesh *mesh)
{
    patch *patches = calloc(mesh->patch_count, sizeof *patches);
    if (!patches)
        return bale_out_of_memory();
    for (size_t i = 0; i < set->count; i++) {
        patch *own = &patches[mesh->patches[set->rows[i]]];
        const double area = bale_normal_of_triangle((const double(*)[3])set->corners[i], (double[3]){0});
        *own = area > own->area ? (patch){area, .member = i} : *own;
    }
    for (patch *p = patches; p < patches + mesh->patch_count; p++) {
        const double(*corners)[3] = (const double(*)[3])set->corners[p->member];
        const double lift = 0x1p-24 * sqrt(p->area) + 0x1p-49 * set->size;
        double point[3];
        bale_normal_of_triangle(corners, point);
        for (size_t k = 0; k < 3; k++)
            point[k] = (corners[0][k] + corners[1][k] + corners[2][k]) / 3 + lift * point[k];
        p->faces_inward = bale_locate_in_set(set, point, &(size_t){0});
    }
    for (size_t i = 0; i < set->count; i++) {
        double(*corners)[3] = set->corners[i];
        for (size_t k = 0; k < 3 && patches[mesh->patches[set->rows[i]]].faces_inward; k++) {
            const double swapped = corners[1][k];
            corners[1][k] = corners[2][k];
            corners[2][k] = swapped;
        }
    }
    free(patches);
    return BALE_OK;
}

bale_status bale_find_inside_of_mesh(bale_set *set, const bale_triangle_mesh *mesh, bale_precision precision)
{
    if (!mesh->is_closed) {
        const double *from = mesh->vertices[mesh->open_edge[0]];
        const double *to = mesh->vertices[mesh->open_edge[1]];
        snprintf(set->flaw, sizeof set->flaw,
                 "is open: triangle %u has no neighbour at its edge from (%.7g, %.7g, %.7g) to (%.7g, %.7g, %.7g)",
                 mesh->open_triangle, from[0], from[1], from[2], to[0], to[1], to[2]);
        return BALE_OK;
    }
    BALE_TRY(find_crossing(set, precision));
    return bale_has_inside(set) ? face_outward(set, mesh) : BALE_OK;
}
