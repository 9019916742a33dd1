/* A turtle may slide along an obstacle's face, but not where another body lies against it: between two boxes, or under
 * a box that stands on the floor. Only a face that is square to an axis can be slid along exactly. */
#include "geom/walls.h"

#include <math.h>
#include <stdlib.h>

enum { SIDES = 6 }; /* in the order of a box's faces */

typedef struct {
    size_t face[SIDES];
    double offset[SIDES]; /* NaN where there is no such face */
} square_faces;

static square_faces find_square_faces(const bale_wall *wall, bale_precision precision)
{
    square_faces found = {.offset = {NAN, NAN, NAN, NAN, NAN, NAN}};
    for (size_t i = 0; i < wall->face_count; i++) {
        for (size_t side = 0; side < SIDES; side++) {
            if (wall->faces[i][side / 2] != (side % 2 ? -1 : 1))
                continue;
            found.face[side] = i;
            found.offset[side] = bale_real_get(wall->rounded, precision, BALE_WALL_FIRST_FACE + 4 * i + 3);
        }
    }
    return found;
}

static bool may_touch(const square_faces *a, const square_faces *b)
{
    for (size_t side = 0; side < SIDES; side++)
        if (a->offset[side] > -b->offset[side ^ 1])
            return false;
    return true;
}

static void seal(bale_wall *wall, const square_faces *own, const bale_wall *other, const square_faces *theirs)
{
    if (other->rule.action == BALE_PASS || !may_touch(own, theirs))
        return;
    for (size_t side = 0; side < SIDES; side++)
        if (own->offset[side] == (other->rule.keeps_in ? theirs->offset[side] : -theirs->offset[side ^ 1]))
            wall->sealed[own->face[side]] = true;
}

bale_status bale_seal_walls(bale_wall *walls, size_t count, bale_precision precision)
{
    square_faces *faces = calloc(count + 1, sizeof *faces);
    if (!faces)
        return bale_out_of_memory();
    for (size_t i = 0; i < count; i++)
        faces[i] = find_square_faces(&walls[i], precision);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; walls[i].face_count > 1 && k < count; k++)
            if (k != i)
                seal(&walls[i], &faces[i], &walls[k], &faces[k]);
    free(faces);
    return BALE_OK;
}

bale_status bale_check_thickness(const bale_wall *wall, bale_precision precision)
{
    if (wall->form != BALE_WALL_BOX || (wall->rule.keeps_in && wall->rule.action != BALE_PASS))
        return BALE_OK;
    const square_faces faces = find_square_faces(wall, precision);
    for (size_t low = 0; low < SIDES; low += 2)
        if (faces.offset[low] == -faces.offset[low + 1] && !(wall->sealed[low] && wall->sealed[low + 1]))
            return bale_fail(BALE_EARGUMENT, "this box has no thickness in %c, so it has no inside", "xyz"[low / 2]);
    return BALE_OK;
}
