/* Finds the faces of a hull. qhull says only which points lie in each face. The planes are worked out here, and put in
 * an order of our own, so that their bits do not depend on how qhull was built.
 *
 * qhull joins triangles into a face one at a time, in a time that grows with the square of its corners. So for many
 * points it is asked only for triangles, which it finds by joggling the points a little, and those are joined here. */
#include "geom/shape.h"

#include "base/memory.h"

#include <libqhull_r/libqhull_r.h>
#include <libqhull_r/qset_r.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SAME_PLANE 0x1p-46 /* as a share of the size of the numbers */

enum { MOST_POINTS_FOR_MERGING = 2000 };

typedef struct {
    const double (*points)[3];
    int *members; /* of one face, in rising order */
    int member_count;
} face_points;

typedef struct {
    facetT *facet;
    double area, plane[4];
} seed;

typedef struct {
    qhT *qh;
    const bale_shape *hull;
    double tolerance;
    bool is_joggled;
    face_points face;
    size_t *last_face; /* by point: the number from 1 of the last face that it was listed for */
    facetT **facets;   /* of the present face */
    double (*faces)[4];
    size_t face_count;
} finder;

static int compare_indices(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

static int compare_faces(const void *a, const void *b)
{
    const double *first = a;
    const double *second = b;
    int k = 0;
    while (k < 3 && first[k] == second[k])
        k++;
    return (first[k] > second[k]) - (first[k] < second[k]);
}

/* Puts in corners[place] the first member that gives the operation its largest result, and returns that. */
static double choose_corner(const face_points *face, double *corners, size_t place, bale_operation measure)
{
    double operands[10];
    double most = -1;
    memcpy(operands, corners, 3 * place * sizeof *corners);
    for (int i = 0; i < face->member_count; i++) {
        memcpy(operands + 3 * place, face->points[face->members[i]], sizeof *face->points);
        bale_operation_evaluate(measure, operands);
        if (operands[3 * place + 3] > most) {
            most = operands[3 * place + 3];
            memcpy(corners + 3 * place, operands + 3 * place, sizeof *face->points);
        }
    }
    return most;
}

/* Returns the area of the triangle that it is fitted to. */
static double fit_plane(const face_points *face, const double *outward, double plane[4])
{
    double operands[13] = {0};
    memcpy(operands, face->points[face->members[0]], sizeof *face->points);
    choose_corner(face, operands, 1, BALE_OP_DISTANCE);
    const double area = choose_corner(face, operands, 2, BALE_OP_TRIANGLE_AREA);
    bale_operation_evaluate(BALE_OP_PLANE_FROM_POINTS, operands);
    const double *found = operands + 9;
    const bool reversed = found[0] * outward[0] + found[1] * outward[1] + found[2] * outward[2] > 0;
    for (int k = 0; k < 4; k++)
        plane[k] = reversed ? 0 - found[k] : found[k];
    return area;
}

static int point_of(const finder *f, const facetT *facet, int i)
{
    return qh_pointid(f->qh, SETelemt_(facet->vertices, i, vertexT)->point);
}

static double height_above(const double plane[4], const double point[3])
{
    return plane[0] * point[0] + plane[1] * point[1] + plane[2] * point[2] - plane[3];
}

static bool lies_in(const finder *f, const facetT *facet, const double plane[4])
{
    for (int i = 0; i < qh_setsize(f->qh, facet->vertices); i++)
        if (!(fabs(height_above(plane, f->face.points[point_of(f, facet, i)])) <= f->tolerance))
            return false;
    return true;
}

/* Of the first so many facets. `number` tells this list from all before it. */
static void list_members(finder *f, size_t facet_count, size_t number)
{
    f->face.member_count = 0;
    for (size_t k = 0; k < facet_count; k++) {
        for (int i = 0; i < qh_setsize(f->qh, f->facets[k]->vertices); i++) {
            const int point = point_of(f, f->facets[k], i);
            if (f->last_face[point] != number)
                f->face.members[f->face.member_count++] = point;
            f->last_face[point] = number;
        }
    }
    qsort(f->face.members, (size_t)f->face.member_count, sizeof *f->face.members, compare_indices);
}

/* Returns how many facets the face has. */
static size_t gather_facets(const finder *f, const seed *first)
{
    size_t count = 1;
    f->facets[0] = first->facet;
    first->facet->seen = True;
    for (size_t k = 0; k < count && f->is_joggled; k++) {
        for (int i = 0; i < qh_setsize(f->qh, f->facets[k]->neighbors); i++) {
            facetT *neighbour = SETelemt_(f->facets[k]->neighbors, i, facetT);
            if (neighbour->seen || !lies_in(f, neighbour, first->plane))
                continue;
            neighbour->seen = True;
            f->facets[count++] = neighbour;
        }
    }
    return count;
}

/* A sliver that only the joggling has made may lean any way, and must not cut the hull. */
static void move_out(const finder *f, double plane[4])
{
    _Alignas(BALE_WIDEST_VECTOR) double numbers[6][BALE_WIDEST_VECTOR / sizeof(double)] = {
        {-plane[0]}, {-plane[1]}, {-plane[2]}};
    bale_column columns[6];
    for (size_t k = 0; k < BALE_COUNT_OF(columns); k++)
        columns[k] = (bale_column){numbers[k], SIZE_MAX};
    bale_hull_query(f->hull, BALE_BACKEND_PORTABLE, BALE_F64, columns, (const uint32_t[]){0, 1, 2, 3, 4, 5}, 1, NULL);
    const double lowest = height_above(plane, (const double[]){*numbers[3], *numbers[4], *numbers[5]});
    plane[3] += lowest < -f->tolerance ? lowest : 0;
}

static int by_falling_area(const void *a, const void *b)
{
    const seed *first = a;
    const seed *second = b;
    return first->area != second->area ? (first->area < second->area) - (first->area > second->area)
                                       : compare_faces(first->plane, second->plane);
}

/* The largest triangles have the truest planes, so faces grow from those. */
static void join_facets(finder *f, seed *seeds)
{
    size_t count = 0;
    for (facetT *facet = f->qh->facet_list; facet && facet->next; facet = facet->next, count++) {
        *f->facets = facet;
        facet->seen = False;
        list_members(f, 1, count + 1);
        seeds[count].facet = facet;
        seeds[count].area = fit_plane(&f->face, facet->normal, seeds[count].plane);
    }
    qsort(seeds, count, sizeof *seeds, by_falling_area);
    for (const seed *first = seeds; first < seeds + count && first->area > 0; first++) {
        if (first->facet->seen)
            continue;
        list_members(f, gather_facets(f, first), count + 1 + f->face_count);
        double *plane = f->faces[f->face_count++];
        fit_plane(&f->face, first->facet->normal, plane);
        if (f->is_joggled)
            move_out(f, plane);
    }
    qsort(f->faces, f->face_count, sizeof *f->faces, compare_faces);
}

static bale_status read_faces(finder *f)
{
    const size_t count = (size_t)f->qh->num_facets;
    seed *seeds = calloc(count, sizeof *seeds);
    f->facets = calloc(count, sizeof(facetT *));
    f->faces = calloc(count, sizeof *f->faces);
    const bool has_room = seeds && f->facets && f->faces;
    if (has_room)
        join_facets(f, seeds);
    free((void *)f->facets);
    free(seeds);
    return has_room ? BALE_OK : bale_out_of_memory();
}

static bale_status run_qhull(finder *f, FILE *error_stream, size_t count)
{
    qh_zero(f->qh, error_stream);
    const int code = qh_new_qhull(f->qh, 3, (int)count, (coordT *)f->face.points, False,
                                  f->is_joggled ? (char[]){"qhull QJ"} : (char[]){"qhull"}, NULL, error_stream);
    bale_status status = BALE_OK;
    if (code == qh_ERRnone)
        status = read_faces(f);
    else if (code == qh_ERRmem)
        status = bale_out_of_memory();
    else if (code != qh_ERRsingular && code != qh_ERRinput)
        status =
            bale_fail(BALE_EARGUMENT, "qhull cannot find this hull's faces (its error %d); is it nearly flat?", code);
    qh_freeqhull(f->qh, False);
    qh_memfreeshort(f->qh, &(int){0}, &(int){0});
    return status;
}

bale_status bale_find_faces(const bale_shape *hull, double (**faces)[4], size_t *face_count)
{
    const size_t count = hull->hulls[1].count;
    finder f = {malloc(sizeof(qhT)),
                hull,
                SAME_PLANE * hull->largest,
                count > MOST_POINTS_FOR_MERGING,
                {hull->hulls[1].vertices, calloc(count, sizeof(int)), 0},
                .last_face = calloc(count, sizeof(size_t))};
    char *unread = NULL;
    size_t length = 0;
    FILE *error_stream = open_memstream(&unread, &length);
    const bale_status status = f.face.members && f.last_face && f.qh && error_stream
                                   ? run_qhull(&f, error_stream, count)
                                   : bale_out_of_memory();
    if (error_stream)
        fclose(error_stream);
    *faces = f.faces;
    *face_count = f.face_count;
    free(unread);
    free(f.qh);
    free(f.face.members);
    free(f.last_face);
    return status;
}
