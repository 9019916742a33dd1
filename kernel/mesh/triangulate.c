/* By clipping ears. Only a reflex corner can lie in an ear, so those are sorted along one axis, and an ear is tested
 * against the few that lie beside it. */
#include "mesh/triangulate.h"

#include "base/interrupt.h"
#include "spatial/bounds.h"

#include <stdlib.h>

enum { MOST_ON_STACK = 64 };

#define SAME_PLACE 1e-6 /* of the polygon's size: a turtle that returns to a corner misses it by less */

/* As seen along the axis that is nearest the normal, from the side where the polygon goes anticlockwise. */
typedef struct corner {
    double u, v;
    struct corner *before, *after;
    uint32_t number;
    bool is_clipped;
} corner;

typedef struct {
    corner *corners, **reflex;
    size_t count, reflex_count;
    double tolerance;
} outline;

static double turn(const corner *p, const corner *q, const corner *r)
{
    return (q->u - p->u) * (r->v - p->v) - (q->v - p->v) * (r->u - p->u);
}

static void project(outline *o, const double (*vertices)[3], const uint32_t *numbers)
{
    double area[3] = {0};
    double edges[2][3] = {{0}};
    for (size_t i = 0; i < o->count; i++) {
        o->corners[i] = (corner){.before = &o->corners[(i ? i : o->count) - 1],
                                 .after = &o->corners[i + 1 < o->count ? i + 1 : 0],
                                 .number = numbers ? numbers[i] : (uint32_t)i};
        bale_subtract3(vertices[o->corners[i].number], vertices[o->corners->number], edges[i % 2]);
        for (size_t k = 0; k < 3; k++)
            area[k] +=
                edges[1 - i % 2][k] * edges[i % 2][(k + 1) % 3] - edges[1 - i % 2][(k + 1) % 3] * edges[i % 2][k];
        o->tolerance = BALE_MAX(o->tolerance, SAME_PLACE * bale_largest3(edges[i % 2]));
    }
    size_t best = 0;
    for (size_t k = 1; k < 3; k++)
        best = fabs(area[k]) > fabs(area[best]) ? k : best;
    for (corner *c = o->corners; c < o->corners + o->count; c++) {
        c->u = vertices[c->number][(best + (area[best] < 0)) % 3];
        c->v = vertices[c->number][(best + (area[best] >= 0)) % 3];
    }
}

static int by_u(const void *a, const void *b)
{
    const double first = (*(corner *const *)a)->u;
    const double second = (*(corner *const *)b)->u;
    return (first > second) - (first < second);
}

static bool coincide(const outline *o, const corner *a, const corner *b)
{
    return fabs(a->u - b->u) <= o->tolerance && fabs(a->v - b->v) <= o->tolerance;
}

static bool is_ear(const outline *o, const corner *tip)
{
    const corner *a = tip->before;
    const corner *b = tip->after;
    if (coincide(o, a, tip) || coincide(o, tip, b))
        return true;
    if (!(turn(a, tip, b) > 0))
        return false;
    const double least = BALE_MIN(BALE_MIN(a->u, b->u), tip->u);
    const double most = BALE_MAX(BALE_MAX(a->u, b->u), tip->u);
    size_t first = 0;
    for (size_t end = o->reflex_count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (o->reflex[middle]->u < least)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < o->reflex_count && o->reflex[i]->u <= most; i++) {
        const corner *other = o->reflex[i];
        if (!other->is_clipped && turn(b, a, other) >= 0 && turn(a, tip, other) >= 0 && turn(tip, b, other) >= 0 &&
            !coincide(o, other, a) && !coincide(o, other, tip) && !coincide(o, other, b))
            return false;
    }
    return true;
}

/* One that has no ear left crosses itself or is flat, and the rest of it becomes a fan. Where there are many reflex
 * corners it goes round after each ear, which keeps the ears small. */
static bale_status clip_ears(outline *o, uint32_t (*triangles)[3])
{
    for (corner *c = o->corners; c < o->corners + o->count; c++)
        if (!(turn(c->before, c, c->after) > 0) || coincide(o, c->before, c) || coincide(o, c, c->after))
            o->reflex[o->reflex_count++] = c;
    qsort((void *)o->reflex, o->reflex_count, sizeof(corner *), by_u);
    corner *tip = o->corners + 1;
    for (size_t left = o->count, misses = 0, tries = 1; left >= 3; tip = tip->after) {
        BALE_TRY(bale_check_interrupt_at(tries++));
        if (left > 3 && misses < left && !is_ear(o, tip)) {
            misses++;
            continue;
        }
        misses = misses < left ? 0 : misses;
        uint32_t *triangle = triangles[o->count - left--];
        triangle[0] = tip->before->number;
        triangle[1] = tip->number;
        triangle[2] = tip->after->number;
        tip->is_clipped = true;
        tip->before->after = tip->after;
        tip->after->before = tip->before;
        tip = o->reflex_count > MOST_ON_STACK ? tip->after : tip;
    }
    return BALE_OK;
}

bale_status bale_triangulate(const double (*vertices)[3], const uint32_t *numbers, size_t count,
                             uint32_t (*triangles)[3])
{
    corner corners[MOST_ON_STACK];
    corner *reflex[MOST_ON_STACK];
    if (count < 3)
        return BALE_OK;
    corner *many = count > MOST_ON_STACK ? reallocarray(NULL, count, sizeof(corner) + sizeof(corner *)) : NULL;
    if (count > MOST_ON_STACK && !many)
        return bale_out_of_memory();
    outline o = {many ? many : corners, many ? (corner **)(many + count) : reflex, .count = count};
    project(&o, vertices, numbers);
    const bale_status status = clip_ears(&o, triangles);
    free(many);
    return status;
}
