/* qhull says only which points lie in each face. The planes are worked out here, and put in an order of our own, so
 * that their bits do not depend on how qhull was built. */
#include "geom/walls.h"

#include <libqhull_r/libqhull_r.h>
#include <libqhull_r/qset_r.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const double (*points)[3];
    int *members; /* of one face, in rising order */
    int member_count;
} face_points;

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

/* Puts in corners[place] the first member that gives the operation its largest result. */
static void choose_corner(const face_points *face, double *corners, size_t place, bale_operation measure)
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
}

static void fit_plane(const face_points *face, const double *outward, double plane[4])
{
    double operands[13] = {0};
    memcpy(operands, face->points[face->members[0]], sizeof *face->points);
    choose_corner(face, operands, 1, BALE_OP_DISTANCE);
    choose_corner(face, operands, 2, BALE_OP_TRIANGLE_AREA);
    bale_operation_evaluate(BALE_OP_PLANE_FROM_POINTS, operands);
    const double *found = operands + 9;
    const bool reversed = found[0] * outward[0] + found[1] * outward[1] + found[2] * outward[2] > 0;
    for (int k = 0; k < 4; k++)
        plane[k] = reversed ? 0 - found[k] : found[k];
}

static bale_status read_faces(qhT *qh, face_points face, double (**faces)[4], size_t *face_count)
{
    *faces = calloc((size_t)qh->num_facets, sizeof **faces);
    if (!*faces)
        return bale_out_of_memory();
    for (const facetT *facet = qh->facet_list; facet && facet->next; facet = facet->next) {
        face.member_count = qh_setsize(qh, facet->vertices);
        for (int i = 0; i < face.member_count; i++)
            face.members[i] = qh_pointid(qh, SETelemt_(facet->vertices, i, vertexT)->point);
        qsort(face.members, (size_t)face.member_count, sizeof *face.members, compare_indices);
        fit_plane(&face, facet->normal, (*faces)[(*face_count)++]);
    }
    qsort(*faces, *face_count, sizeof **faces, compare_faces);
    return BALE_OK;
}

static bale_status run_qhull(qhT *qh, FILE *complaints, face_points face, size_t count, double (**faces)[4],
                             size_t *face_count)
{
    qh_zero(qh, complaints);
    const int code = qh_new_qhull(qh, 3, (int)count, (coordT *)face.points, False, (char[]){"qhull"}, NULL, complaints);
    bale_status status = BALE_OK;
    if (code == qh_ERRnone)
        status = read_faces(qh, face, faces, face_count);
    else if (code == qh_ERRmem)
        status = bale_out_of_memory();
    else if (code != qh_ERRsingular && code != qh_ERRinput)
        status =
            bale_fail(BALE_EARGUMENT, "qhull cannot find this hull's faces (its error %d); is it nearly flat?", code);
    qh_freeqhull(qh, False);
    qh_memfreeshort(qh, &(int){0}, &(int){0});
    return status;
}

bale_status bale_find_faces(const double (*points)[3], size_t count, double (**faces)[4], size_t *face_count)
{
    const face_points face = {.points = points, .members = calloc(count, sizeof(int))};
    qhT *qh = malloc(sizeof *qh);
    char *unread = NULL;
    size_t length = 0;
    FILE *complaints = open_memstream(&unread, &length);
    const bale_status status = face.members && qh && complaints
                                   ? run_qhull(qh, complaints, face, count, faces, face_count)
                                   : bale_out_of_memory();
    if (complaints)
        fclose(complaints);
    free(unread);
    free(qh);
    free(face.members);
    return status;
}
