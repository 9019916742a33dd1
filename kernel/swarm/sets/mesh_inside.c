/* Whether a mesh has an inside, and which side of each triangle that is. Files often have it wrong. */
#include "swarm/sets/sets.h"

#include "base/interrupt.h"
#include "swarm/sets/locate.h"

#include <stdlib.h>
#include <string.h>

#define SHALLOWEST_CROSSING 0x1p-20 /* as a share of the mesh's size: more than a file's f32 can make of a touch */
enum { TRIANGLES_ASKED = 1 << 14, NARROWEST_IN_LIFTS = 8 /* of a triangle that can tell which way it faces */ };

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

#define CROSSES "crosses itself: triangle %u, which has a corner at (%.7g, %.7g, %.7g), "

static bale_status find_crossing(bale_set *set, double tolerance)
{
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
                snprintf(set->flaw, sizeof set->flaw, CROSSES "passes through triangle %u", set->rows[i], own[0][0],
                         own[0][1], own[0][2], set->rows[other]);
    }
    return BALE_OK;
}

/* By the points at that distance to each side of it: 1 outward, -1 inward, or 0 if they do not tell, as where it lies
 * against another. */
static int8_t facing_of(const bale_set *set, size_t member, double lift)
{
    const double(*corners)[3] = (const double(*)[3])set->corners[member];
    const bale_bounds bounds = bale_bounds_of_triangle(corners);
    double normal[3];
    if (set->body_of[member] == BALE_NO_ITEM ||
        bale_normal_of_triangle(corners, normal) < NARROWEST_IN_LIFTS * lift * bale_longest_side(&bounds))
        return 0;
    double points[2][3];
    for (size_t i = 0; i < 6; i++)
        points[i / 3][i % 3] =
            (corners[0][i % 3] + corners[1][i % 3] + corners[2][i % 3]) / 3 + (i < 3 ? lift : -lift) * normal[i % 3];
    return (int8_t)(bale_locate_in_set(set, points[1], &(size_t){0}) -
                    bale_locate_in_set(set, points[0], &(size_t){0}));
}

/* A patch's triangles disagree if bodies overlap with their faces flush, where no two triangles cross. A spread of them
 * is asked. Thin bodies need a second round, with a smaller lift. */
static bale_status find_facings(bale_set *set, const bale_triangle_mesh *mesh, double tolerance, int8_t *facings)
{
    const size_t stride = set->count / TRIANGLES_ASKED + 1;
    for (size_t n = 0; n < 2 * set->count && bale_has_inside(set); n++) {
        BALE_TRY(bale_check_interrupt_at(n));
        const size_t i = n % set->count;
        int8_t *known = &facings[mesh->patches[set->rows[i]]];
        if (*known && (n != i || i % stride))
            continue;
        const int8_t own = facing_of(set, i, n == i ? 2 * tolerance : 0x1p-14 * tolerance + 0x1p-49 * set->size);
        const double *corner = set->corners[i][0];
        if (own * *known < 0)
            snprintf(set->flaw, sizeof set->flaw, CROSSES "is on a surface that lies partly within another",
                     set->rows[i], corner[0], corner[1], corner[2]);
        *known = (int8_t)(own ? own : *known);
    }
    return BALE_OK;
}

static bale_status face_outward(bale_set *set, const bale_triangle_mesh *mesh, double tolerance)
{
    int8_t *facings = calloc(mesh->patch_count, sizeof *facings);
    const bale_status status = facings ? find_facings(set, mesh, tolerance, facings) : bale_out_of_memory();
    for (size_t i = 0; i < set->count && status == BALE_OK; i++) {
        double(*corners)[3] = set->corners[i];
        for (size_t k = 0; k < 3 && facings[mesh->patches[set->rows[i]]] < 0; k++) {
            const double swapped = corners[1][k];
            corners[1][k] = corners[2][k];
            corners[2][k] = swapped;
        }
    }
    free(facings);
    return status;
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
    const double tolerance =
        SHALLOWEST_CROSSING * bale_longest_side(&set->bounds) + BALE_MESH_THICKNESS(precision == BALE_F32) * set->size;
    BALE_TRY(find_crossing(set, tolerance));
    return bale_has_inside(set) ? face_outward(set, mesh, tolerance) : BALE_OK;
}
