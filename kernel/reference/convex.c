#include "reference/convex.h"

#include <math.h>

enum { MOST_ITERATIONS = 256 };

typedef struct {
    bale_triple vertices[4], nearest;
    size_t count;
} simplex;

/* Projects the origin onto the simplex's span, by Gram and Schmidt. False unless that lies within the simplex. */
static bool project(simplex *s)
{
    bale_triple basis[3];
    double along[3][3];
    double weights[3];
    s->nearest = *s->vertices;
    for (size_t i = 0; i + 1 < s->count; i++) {
        bale_triple edge = bale_triple_mix(1, s->vertices[i + 1], -1, *s->vertices);
        const double length = bale_triple_length(edge);
        for (size_t j = 0; j < i; j++) {
            along[i][j] = bale_triple_dot(edge, basis[j]);
            edge = bale_triple_mix(1, edge, -along[i][j], basis[j]);
        }
        along[i][i] = bale_triple_length(edge);
        if (!(along[i][i] > 1e-13 * length))
            return false;
        basis[i] = bale_triple_normalize(edge);
        weights[i] = -bale_triple_dot(s->nearest, basis[i]);
        s->nearest = bale_triple_mix(1, s->nearest, weights[i], basis[i]);
    }
    double sum = 0;
    for (size_t i = s->count - 1; i-- > 0;) {
        sum += weights[i] /= along[i][i];
        for (size_t j = 0; j < i; j++)
            weights[j] -= weights[i] * along[i][j];
        if (weights[i] < 0)
            return false;
    }
    return sum <= 1;
}

/* Of all the faces that have the last vertex. */
static simplex nearest_face(const simplex *s)
{
    simplex best = {.nearest = {{INFINITY, 0, 0}}};
    for (unsigned subset = 1U << (s->count - 1); subset < 1U << s->count; subset++) {
        simplex face = {.count = 0};
        for (size_t i = 0; i < s->count; i++)
            if (subset >> i & 1)
                face.vertices[face.count++] = s->vertices[i];
        if (project(&face) && !(bale_triple_length(face.nearest) > bale_triple_length(best.nearest)))
            best = face;
    }
    return best;
}

double bale_distance_to_convex(bale_triple (*farthest)(const void *set, bale_triple direction), const void *set)
{
    const bale_triple first = farthest(set, (bale_triple){{1, 0, 0}});
    simplex s = {{first}, first, 1};
    double least = bale_triple_length(first);
    for (int iteration = 0; iteration < MOST_ITERATIONS && isfinite(least); iteration++) {
        const bale_triple vertex = farthest(set, bale_triple_mix(-1, s.nearest, 0, s.nearest));
        const double tolerance = 1e-14 * fmax(bale_triple_length(vertex), bale_triple_length(first));
        if (s.count == 4 || least <= tolerance)
            return 0;
        if (least - bale_triple_dot(vertex, bale_triple_normalize(s.nearest)) <= tolerance)
            break;
        s.vertices[s.count++] = vertex;
        s = nearest_face(&s);
        least = fmin(least, bale_triple_length(s.nearest));
    }
    return isfinite(least) ? least : (double)NAN;
}
