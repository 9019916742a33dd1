/* Cuts polygons into triangles by clipping ears, so that one that is not convex keeps its shape. A convex one becomes
 * a fan about its first corner. */
#include "mesh/polygons.h"

#include <math.h>
#include <string.h>

/* As seen along the axis that is nearest its normal, from the side where it goes anticlockwise. */
typedef struct {
    const double (*vertices)[3];
    uint32_t *corners;
    size_t count;
    size_t u, v;
} outline;

static double turn(const outline *o, uint32_t a, uint32_t b, uint32_t c)
{
    const double *p = o->vertices[a];
    const double *q = o->vertices[b];
    const double *r = o->vertices[c];
    return (q[o->u] - p[o->u]) * (r[o->v] - p[o->v]) - (q[o->v] - p[o->v]) * (r[o->u] - p[o->u]);
}

static void choose_axes(outline *o)
{
    outline best = *o;
    double most = -1;
    for (size_t k = 0; k < 3; k++) {
        o->u = k;
        o->v = (k + 1) % 3;
        double area = 0;
        for (size_t i = 2; i < o->count; i++)
            area += turn(o, o->corners[0], o->corners[i - 1], o->corners[i]);
        if (fabs(area) > most) {
            most = fabs(area);
            best.u = area < 0 ? o->v : o->u;
            best.v = area < 0 ? o->u : o->v;
        }
    }
    *o = best;
}

static bool is_ear(const outline *o, const uint32_t ear[3])
{
    if (!(turn(o, ear[0], ear[1], ear[2]) > 0))
        return false;
    for (const uint32_t *other = o->corners; other < o->corners + o->count; other++)
        if (*other != ear[0] && *other != ear[1] && *other != ear[2] && turn(o, ear[2], ear[0], *other) >= 0 &&
            turn(o, ear[0], ear[1], *other) >= 0 && turn(o, ear[1], ear[2], *other) >= 0)
            return false;
    return true;
}

/* One that has no ear left crosses itself or is flat, and the rest of it becomes a fan. */
static void clip_ears(outline *o, bale_triangle_mesh *mesh)
{
    if (o->count > 3)
        choose_axes(o);
    for (size_t at = 1, misses = 0; o->count >= 3;) {
        at %= o->count;
        const uint32_t ear[] = {o->corners[(at + o->count - 1) % o->count], o->corners[at],
                                o->corners[(at + 1) % o->count]};
        if (o->count > 3 && misses < o->count && !is_ear(o, ear)) {
            at++;
            misses++;
            continue;
        }
        misses = misses < o->count ? 0 : misses;
        memcpy(mesh->triangles[mesh->triangle_count++], ear, sizeof ear);
        memmove(o->corners + at, o->corners + at + 1, (--o->count - at) * sizeof *o->corners);
    }
}

void bale_triangulate(const bale_polygons *file, bale_triangle_mesh *mesh)
{
    uint32_t *corners = file->corners;
    for (size_t i = 0; i < file->polygon_count; corners += file->sizes[i++])
        clip_ears(&(outline){(const double(*)[3])file->vertices, corners, .count = file->sizes[i]}, mesh);
}
