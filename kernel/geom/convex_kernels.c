/* The distance of two shapes is that from the origin to the set of their points' differences. GJK keeps a simplex of up
 * to three such differences, and its point v that is nearest to the origin. It adds the difference w that lies farthest
 * against v, and keeps the face of the larger simplex that is then nearest.
 *
 * That face always has w, which leaves one vertex, three edges, three triangles and a tetrahedron to try.
 * Every lane tries them all. A vertex that a simplex lacks is NaN, so each face that needs it fails its comparisons.
 *
 * Most pairs are settled in a step or two, and a few take many. So once a vector has few pairs left, they wait until
 * others fill it. */
#include "geom/convex.h"

#include "geom/column_lanes.h"
#include "geom/hull_lanes.h"
#include "geom/vector_operations.h"
#include "simd/pack.h"

/* A step may gain less than rounding shows and still lead on, so only several such steps end the search. */
enum { MOST_ITERATIONS = 256, MOST_STALLS = 4 };

/* As a share of the pair's extent: how near counts as touching, and as converged. */
#define TOLERANCE (4 * REAL_EPSILON)

/* All that a search has, as nothing but vectors, so that its lanes can be packed. */
typedef struct {
    vreal row;
    vec3 axes[3], position; /* of the first shape */
    vec3 half_sides[2];
    vreal scale; /* of all differences, so that their products neither overflow nor vanish. NaN for a pose that is. */
    vreal radii; /* scaled */
    vreal iterations, stalls;
    vec3 vertices[3], nearest; /* the first is the newest */
    /* Only to find points. */
    vreal first_radius;
    vec3 on_a[3], nearest_on_a;
} search;

enum { VECTORS = sizeof(search) / sizeof(vreal) };

typedef union {
    search s;
    vreal vectors[VECTORS];
} search_vectors;

typedef struct {
    const bale_hull *hulls[2]; /* or NULL */
    bale_gjk_goal goal;
    real *outputs[BALE_GJK_OUTPUTS];
    size_t waiting;
    real queue[VECTORS][3 * LANES];
} solver;

BALE_INLINE vreal v_toward(vreal direction, vreal half) { return v_select(v_is_negative(direction), -half, half); }

BALE_INLINE vec3 farthest(const bale_hull *hull, vec3 half_sides, vec3 direction)
{
    if (hull)
        return bale_hull_support(hull, direction, LANES, (uint32_t[LANES]){0});
    return (vec3){v_toward(direction.x, half_sides.x), v_toward(direction.y, half_sides.y),
                  v_toward(direction.z, half_sides.z)};
}

BALE_INLINE vec3 placed(const search *s, vec3 point)
{
    return vec3_add(s->position,
                    vec3_fma(point.z, s->axes[2], vec3_fma(point.y, s->axes[1], vec3_scale(point.x, s->axes[0]))));
}

/* Its nearest point is w and so much of each edge from w. */
typedef struct {
    vec3 nearest;
    vreal square, weights[3];
} face;

BALE_INLINE void prefer(face *best, vmask where, face other)
{
    best->nearest = vec3_select(where, other.nearest, best->nearest);
    best->square = v_select(where, other.square, best->square);
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++)
        best->weights[k] = v_select(where, other.weights[k], best->weights[k]);
}

/* A nearest point comes from cross products, and not from its weights. So it is square to its face even when it is
 * tiny. Of two faces that tie but for rounding, the larger wins. */
BALE_INLINE face nearest_face(const search *s, vec3 w, vmask may_enclose)
{
    const vreal zero = v_splat(0);
    const vreal one = v_splat(1);
    const vreal tie = v_splat(1 + 8 * REAL_EPSILON);
    face best = {w, vec3_dot(w, w), {zero, zero, zero}};
    vec3 edges[3];
    vec3 moments[3];
    BALE_UNROLL
    for (size_t i = 0; i < 3; i++) {
        edges[i] = vec3_subtract(s->vertices[i], w);
        moments[i] = vec3_accurate_cross(edges[i], w);
        const vreal inverse = one / vec3_dot(edges[i], edges[i]);
        face edge = {vec3_scale(inverse, vec3_cross(moments[i], edges[i])),
                     inverse * vec3_dot(moments[i], moments[i]),
                     {zero, zero, zero}};
        edge.weights[i] = -inverse * vec3_dot(w, edges[i]);
        prefer(&best,
               v_and(v_and(v_less(zero, edge.weights[i]), v_less_equal(edge.weights[i], one)),
                     v_less_equal(edge.square, tie * best.square)),
               edge);
    }
    face solid = {{zero, zero, zero}, zero, {zero, zero, zero}};
    vec3 normal;
    BALE_UNROLL
    for (size_t i = 0; i < 3; i++) {
        const size_t j = (i + 1) % 3;
        normal = vec3_accurate_cross(edges[i], edges[j]);
        const vreal inverse = one / vec3_dot(normal, normal);
        const vreal height = vec3_dot(normal, w);
        solid.weights[(i + 2) % 3] = -height;
        face triangle = {vec3_scale(inverse * height, normal), inverse * height * height, {zero, zero, zero}};
        triangle.weights[i] = inverse * vec3_dot(moments[j], normal);
        triangle.weights[j] = -inverse * vec3_dot(moments[i], normal);
        const vmask is_within = v_and(v_and(v_less(zero, triangle.weights[i]), v_less(zero, triangle.weights[j])),
                                      v_less_equal(triangle.weights[i] + triangle.weights[j], one));
        prefer(&best, v_and(is_within, v_less_equal(triangle.square, tie * best.square)), triangle);
    }
    const vreal inverse = one / vec3_dot(normal, edges[1]);
    BALE_UNROLL
    for (size_t i = 0; i < 3; i++) {
        solid.weights[i] *= inverse;
        may_enclose = v_and(may_enclose, v_less_equal(zero, solid.weights[i]));
    }
    prefer(&best, v_and(may_enclose, v_less_equal(solid.weights[0] + solid.weights[1] + solid.weights[2], one)), solid);
    return best;
}

/* The new vertex, and then the two or fewer that the face has. */
BALE_INLINE void keep_vertices(vec3 vertices[3], vec3 newest, const face *f)
{
    const vec3 none = vec3_splat(NAN, NAN, NAN);
    const vec3 last = vec3_select(v_is_zero(f->weights[2]), none, vertices[2]);
    const vmask lacks_first = v_is_zero(f->weights[0]);
    vertices[2] = vec3_select(v_is_zero(f->weights[1]), vec3_select(lacks_first, none, last), vertices[1]);
    vertices[1] = vec3_select(lacks_first, last, vertices[0]);
    vertices[0] = newest;
}

/* Only the results of a lane that has ended matter, so its vertices may go on changing. */
BALE_INLINE void advance(search *s, vmask where, const face *f, vec3 w, vec3 on_a, bale_gjk_goal goal)
{
    s->nearest = vec3_select(where, f->nearest, s->nearest);
    keep_vertices(s->vertices, w, f);
    if (goal != BALE_FIND_POINTS)
        return;
    vec3 point = on_a;
    BALE_UNROLL
    for (size_t i = 0; i < 3; i++)
        point = vec3_select(v_is_zero(f->weights[i]), point,
                            vec3_fma(f->weights[i], vec3_subtract(s->on_a[i], on_a), point));
    s->nearest_on_a = vec3_select(where, point, s->nearest_on_a);
    keep_vertices(s->on_a, on_a, f);
}

/* The shapes overlap if v comes so near to the origin. */
BALE_INLINE vreal touch_of(const search *s) { return s->radii + v_splat(TOLERANCE); }
BALE_INLINE vreal length_of(const search *s) { return v_sqrt(vec3_dot(s->nearest, s->nearest)); }

/* Returns the lanes that are to go on. */
BALE_INLINE vmask take_step(const solver *solve, search *s, vmask active)
{
    const vec3 v = s->nearest;
    const vreal square = vec3_dot(v, v);
    const vreal length = v_sqrt(square);
    const vec3 on_a =
        placed(s, farthest(solve->hulls[0], s->half_sides[0],
                           (vec3){-vec3_dot(v, s->axes[0]), -vec3_dot(v, s->axes[1]), -vec3_dot(v, s->axes[2])}));
    const vec3 w = vec3_scale(s->scale, vec3_subtract(on_a, farthest(solve->hulls[1], s->half_sides[1], v)));
    const vreal bound = vec3_dot(v, w); /* the distance is at least this over the length */
    active = v_and(active, v_less(v_splat(TOLERANCE / 2) * length, square - bound));
    if (solve->goal == BALE_FIND_OVERLAP)
        active = v_and(active, v_less_equal(bound, (touch_of(s) + v_splat(TOLERANCE)) * length));
    if (!v_lanes(active))
        return active;
    const face f = nearest_face(s, w, v_less_equal(bound, v_splat(0)));
    active = v_and(active, v_less_equal(f.square, v_fma(v_splat(2 * TOLERANCE), length, square)));
    advance(s, active, &f, w, on_a, solve->goal);
    s->stalls += v_one_unless(v_less(f.square, square));
    s->iterations += v_splat(1);
    const vmask has_time =
        v_and(v_less_equal(s->stalls, v_splat(MOST_STALLS)), v_less(s->iterations, v_splat(MOST_ITERATIONS)));
    return v_and(v_and(active, has_time), v_less(touch_of(s), length_of(s)));
}

/* It starts from the middles of the cores. */
BALE_INLINE void begin(search *s, const bale_shape *const shapes[2], const vreal in[BALE_GJK_INPUTS])
{
    const vec3 zero = vec3_splat(0, 0, 0);
    const vec3 none = vec3_splat(NAN, NAN, NAN);
    s->position = vec3_from(in + BALE_GJK_POSITION);
    vreal extent = vec3_largest(s->position);
    vreal nan_if_not_finite = v_splat(0);
    BALE_UNROLL
    for (size_t k = 0; k < BALE_GJK_INPUTS; k += 3)
        nan_if_not_finite += vec3_nan_if_not_finite(vec3_from(in + k));
    vec3 middles[2];
    vreal radii[2];
    BALE_UNROLL
    for (size_t i = 0; i < 2; i++) {
        const vec3 half_sides = vec3_from(in + BALE_GJK_HALF_SIDES + 3 * i);
        const vmask is_sphere = v_is_negative(half_sides.x);
        const double *middle = shapes[i] ? shapes[i]->middle : (const double[3]){0};
        middles[i] = vec3_splat(middle[0], middle[1], middle[2]);
        radii[i] = v_select(is_sphere, -half_sides.x, zero.x);
        s->half_sides[i] = vec3_select(is_sphere, zero, half_sides);
        extent += shapes[i] ? v_splat(shapes[i]->largest) : vec3_largest(half_sides);
    }
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        s->axes[k] = vec3_from(in + BALE_GJK_FRAME + 3 * k);
        s->vertices[k] = s->on_a[k] = none;
    }
    s->scale = v_unit_scale(extent) + nan_if_not_finite;
    s->radii = s->scale * (radii[0] + radii[1]);
    s->first_radius = radii[0];
    s->iterations = s->stalls = zero.x;
    s->on_a[0] = s->nearest_on_a = placed(s, middles[0]);
    s->vertices[0] = s->nearest = vec3_scale(s->scale, vec3_subtract(s->nearest_on_a, middles[1]));
}

BALE_INLINE void finish(const solver *solve, const search *s, unsigned lanes)
{
    const vreal length = length_of(s);
    vreal out[BALE_GJK_OUTPUTS] = {
        v_select(v_less_equal(length, touch_of(s)), v_splat(0), (length - s->radii) / s->scale)};
    const size_t count = solve->goal == BALE_FIND_POINTS ? BALE_GJK_OUTPUTS : 1;
    if (count > 1) {
        const vec3 toward_b = vec3_scale(v_splat(-1), vec3_normalize(s->nearest));
        const vec3 on_a = vec3_fma(v_min(s->first_radius, length / s->scale), toward_b, s->nearest_on_a);
        vec3_to(out + 1, on_a);
        vec3_to(out + 4, vec3_fma(out[0], toward_b, on_a));
    }
    int32_t rows[LANES];
    v_store_truncated(rows, s->row);
    for (; lanes; lanes &= lanes - 1)
        for (size_t k = 0; k < count; k++)
            solve->outputs[k][rows[__builtin_ctz(lanes)]] = out[k][__builtin_ctz(lanes)];
}

BALE_INLINE size_t vectors_for(const solver *solve)
{
    return solve->goal == BALE_FIND_POINTS ? VECTORS : offsetof(search, first_radius) / sizeof(vreal);
}

/* Steps for as long as more than so many lanes go on, and leaves those in the queue. */
static void pursue(solver *solve, search_vectors *v, unsigned lanes, int fewest)
{
    vmask active = v_and(v_mask_of(lanes), v_less(touch_of(&v->s), length_of(&v->s)));
    while (__builtin_popcount(v_lanes(active)) > fewest)
        active = take_step(solve, &v->s, active);
    const unsigned left = v_lanes(active);
    finish(solve, &v->s, lanes & ~left);
    const vpacking how = v_packing(left);
    for (size_t k = 0, count = left ? vectors_for(solve) : 0; k < count; k++)
        v_store(solve->queue[k] + solve->waiting, v_pack(v->vectors[k], how));
    solve->waiting += (size_t)__builtin_popcount(left);
}

static void separate(const bale_shape *const shapes[2], bale_gjk_goal goal, const bale_column *columns,
                     const uint32_t *operands, size_t count)
{
    enum { FEWEST = LANES * 3 / 4 };
    const bale_shape *hulls[2];
    solver solve; /* not cleared, since its queue is large */
    solve.goal = goal;
    solve.waiting = 0;
    for (size_t i = 0; i < 2; i++) {
        hulls[i] = shapes[i] && shapes[i]->kind == BALE_SHAPE_HULL ? shapes[i] : NULL;
        solve.hulls[i] = hulls[i] ? &hulls[i]->hulls[BY_PRECISION(0, 1)] : NULL;
    }
    for (size_t k = 0; k < (goal == BALE_FIND_POINTS ? BALE_GJK_OUTPUTS : 1); k++)
        solve.outputs[k] = columns[operands[BALE_GJK_INPUTS + k]].data;
    search_vectors v;
    for (size_t i = 0; i < count; i += LANES) {
        vreal in[BALE_GJK_INPUTS];
        for (size_t k = 0; k < BALE_GJK_INPUTS; k++)
            in[k] = load_lanes(columns[operands[k]], i);
        begin(&v.s, hulls, in);
        v.s.row = v_count_from(i);
        pursue(&solve, &v, lanes_present(i, count), FEWEST);
        const bool is_last = count - i <= LANES;
        while (solve.waiting >= (is_last ? 1 : LANES)) {
            const size_t taken = BALE_MIN(solve.waiting, LANES);
            solve.waiting -= taken;
            for (size_t k = 0; k < vectors_for(&solve); k++)
                v.vectors[k] = v_load(solve.queue[k] + solve.waiting);
            pursue(&solve, &v, lanes_present(0, taken), is_last && solve.waiting == 0 ? 0 : FEWEST);
        }
    }
}

const bale_convex_kernels BALE_BUILD_NAME(bale_convex_kernels) = {separate};
