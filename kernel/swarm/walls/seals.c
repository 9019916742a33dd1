/* A turtle may slide along an obstacle's face, but not where another body lies against it: between two boxes, or under
 * a box that stands on the floor. Such a face is sealed. Only a face that is square to an axis can be slid along
 * exactly.
 *
 * Faces that differ only by rounding, as 0.3 and 3 * 0.1 do, are first made the same. */
#include "swarm/walls/walls.h"

#include <math.h>
#include <stdlib.h>

#define SAME_FACE 0x1p-46

enum { SIDES = 6 }; /* in the order of a box's faces */

typedef struct {
    size_t face[SIDES];
    double offset[SIDES]; /* NaN where there is no such face */
    double scale;         /* its shortest side, which bounds the terms that a face near 0 was worked out from */
} square_faces;

static square_faces find_square_faces(const bale_wall *wall, bale_precision precision)
{
    square_faces found = {.offset = {NAN, NAN, NAN, NAN, NAN, NAN}, .scale = INFINITY};
    for (size_t k = 0; k < 3; k++)
        if (wall->high[k] > wall->low[k])
            found.scale = fmin(found.scale, wall->high[k] - wall->low[k]);
    for (size_t i = 0; i < wall->face_count; i++) {
        for (size_t side = 0; side < SIDES; side++) {
            if (wall->faces[i][side / 2] != (side % 2 ? -1 : 1))
                continue;
            found.face[side] = i;
            found.offset[side] = precision == BALE_F32 ? (double)(float)wall->faces[i][3] : wall->faces[i][3];
        }
    }
    return found;
}

static void snap(bale_wall *wall, square_faces *own, const square_faces *theirs, bale_precision precision)
{
    for (size_t i = 0; i < 2 * (size_t)SIDES; i++) {
        const size_t side = i / 2;
        const double offset = i % 2 ? -theirs->offset[side ^ 1] : theirs->offset[side];
        const double gap = fabs(own->offset[side] - offset);
        if (!(gap > 0 && gap <= SAME_FACE * fmax(fabs(offset), fmin(own->scale, theirs->scale))))
            continue;
        own->offset[side] = wall->faces[own->face[side]][3] = offset;
        bale_real_set(wall->rounded, precision, BALE_WALL_FIRST_FACE + 4 * own->face[side] + 3, offset);
    }
}

/* A body's face moves to a plane's or a room's, or else to that of a body before it. */
static void snap_faces(bale_wall *walls, square_faces *faces, size_t count, bale_precision precision)
{
    for (size_t i = 0; i < count; i++)
        faces[i] = find_square_faces(&walls[i], BALE_F64);
    for (size_t i = 0; i < count; i++) {
        const bool is_body = walls[i].face_count > 1 && !walls[i].rule.keeps_in;
        for (size_t k = 0; is_body && k < count; k++)
            if (k < i || walls[k].face_count == 1 || walls[k].rule.keeps_in)
                snap(&walls[i], &faces[i], &faces[k], precision);
    }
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
    snap_faces(walls, faces, count, precision);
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
    if (wall->kind != BALE_WALL_BOX || (wall->rule.keeps_in && wall->rule.action != BALE_PASS))
        return BALE_OK;
    const square_faces faces = find_square_faces(wall, precision);
    for (size_t low = 0; low < SIDES; low += 2)
        if (faces.offset[low] == -faces.offset[low + 1] && !(wall->sealed[low] && wall->sealed[low + 1]))
            return bale_fail(BALE_EARGUMENT, "this box has no thickness in %c, so it has no inside", "xyz"[low / 2]);
    return BALE_OK;
}
