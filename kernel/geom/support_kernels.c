/* Every height here is vec3_dot of a point and the rescaled direction, so all the ways of searching agree. */
#include "geom/hull_lanes.h"

#include "base/memory.h"

enum {
    FAN = BALE_HULL_FAN,
    MOST_TO_SCAN = 64 * LANES, /* with more vertices, searching for one direction beats scanning for a vector of them */
    SCAN_BLOCK = 256 * LANES
};

/* A direction to each lane. Even and odd vertices go separately, so that neither waits for the other. */
static void scan_for_each(const bale_hull *hull, vec3 direction, uint32_t *winners)
{
    const real *vertices = hull->vertices;
    vreal best[2] = {v_splat(-INFINITY), v_splat(-INFINITY)};
    vreal pair[2] = {v_splat(0), v_splat(0)};
    vreal index = v_splat(0);
    for (size_t i = 0; i < hull->count; i += 2, index += v_splat(2)) {
        BALE_UNROLL
        for (size_t k = 0; k < 2; k++) {
            const real *vertex = vertices + 3 * BALE_MIN(i + k, hull->count - 1);
            const vreal height =
                vec3_dot((vec3){v_broadcast(vertex[0]), v_broadcast(vertex[1]), v_broadcast(vertex[2])}, direction);
            pair[k] = v_select(v_less(best[k], height), index, pair[k]);
            best[k] = v_max(height, best[k]);
        }
    }
    const vreal odd = pair[1] + v_splat(1);
    const vreal tied = v_select(v_equal(best[0], best[1]), v_min(pair[0], odd), pair[0]);
    const vreal winner = v_select(v_less(best[0], best[1]), odd, tied);
    v_store_truncated((int32_t *)winners, winner);
}

typedef struct {
    vec3 direction;
    const bale_hull *hull;
    size_t corner[3]; /* where in a group of boxes the parts of the farthest corners lie */
    real best;
    uint32_t winner;
} search;

/* Returns a bit for each entry of a group that reaches the best height so far. */
BALE_INLINE unsigned measure(const search *s, const real *x, const real *y, const real *z, real *heights)
{
    unsigned reaching = 0;
    BALE_UNROLL
    for (int i = 0; i < FAN; i += LANES) {
        const vreal height = vec3_dot((vec3){v_load(x + i), v_load(y + i), v_load(z + i)}, s->direction);
        v_store(heights + i, height);
        reaching |= v_lanes(v_less_equal(v_broadcast(s->best), height)) << i;
    }
    return reaching;
}

BALE_INLINE bool could_win(const search *s, real height, const uint32_t *first_vertex)
{
    return height > s->best || (height == s->best && *first_vertex < s->winner);
}

BALE_INLINE void search_vertices(search *s, size_t group)
{
    const bale_hull_level *level = s->hull->levels;
    const real *x = (const real *)level->groups + group * 3 * FAN;
    real heights[FAN];
    for (unsigned left = measure(s, x, x + FAN, x + FAN + FAN, heights); left; left &= left - 1) {
        const size_t i = (size_t)__builtin_ctz(left);
        if (could_win(s, heights[i], &level->first_vertex[group * FAN + i])) {
            s->best = heights[i];
            s->winner = level->first_vertex[group * FAN + i];
        }
    }
}

BALE_INLINE size_t highest_of(const real *heights, unsigned among)
{
    size_t highest = (size_t)__builtin_ctz(among);
    real top = heights[highest];
    for (; among; among &= among - 1) {
        const size_t i = (size_t)__builtin_ctz(among);
        highest = heights[i] > top ? i : highest;
        top = heights[i] > top ? heights[i] : top;
    }
    return highest;
}

/* The most promising box goes first, so that what it holds can rule out the others. */
static void search_boxes(search *s, int depth, size_t group)
{
    const bale_hull_level *level = &s->hull->levels[depth];
    const real *boxes = (const real *)level->groups + group * 6 * FAN;
    real heights[FAN];
    unsigned left = measure(s, boxes + s->corner[0], boxes + s->corner[1], boxes + s->corner[2], heights);
    while (left) {
        const size_t i = highest_of(heights, left);
        left &= ~(1U << i);
        if (heights[i] < s->best)
            return;
        if (!could_win(s, heights[i], &level->first_vertex[group * FAN + i]))
            continue;
        if (depth == 1)
            search_vertices(s, group * FAN + i);
        else
            search_boxes(s, depth - 1, group * FAN + i);
    }
}

static uint32_t search_for_one(const bale_hull *hull, const real direction[3])
{
    search s = {.hull = hull,
                .direction = {v_broadcast(direction[0]), v_broadcast(direction[1]), v_broadcast(direction[2])},
                .best = -INFINITY};
    for (size_t k = 0; k < 3; k++)
        s.corner[k] = (direction[k] < 0 ? k : 3 + k) * FAN;
    search_boxes(&s, hull->level_count - 1, 0);
    return s.winner;
}

vec3 bale_hull_support(const bale_hull *hull, vec3 direction, size_t lanes, uint32_t winners[LANES])
{
    direction = vec3_rescale(direction);
    const vmask finite = v_is_zero(vec3_dot(direction, vec3_splat(0, 0, 0)));
    const vec3 safe = vec3_select(finite, direction, vec3_splat(0, 0, 0));
    if (hull->count <= MOST_TO_SCAN)
        scan_for_each(hull, safe, winners);
    for (size_t lane = 0; hull->count > MOST_TO_SCAN && lane < LANES; lane++)
        winners[lane] =
            lane < lanes ? search_for_one(hull, (const real[]){safe.x[lane], safe.y[lane], safe.z[lane]}) : 0;
    vreal parts[3];
    BALE_UNROLL
    for (size_t k = 0; k < 3; k++) {
        vreal part = v_splat(0);
        BALE_UNROLL
        for (size_t lane = 0; lane < LANES; lane++)
            part[lane] = ((const real *)hull->vertices)[3 * (size_t)winners[lane] + k];
        parts[k] = part;
    }
    return vec3_from(parts);
}

static void query(const bale_hull *hull, const bale_column *columns, const uint32_t *operands, size_t count,
                  int64_t *indices)
{
    for (size_t i = 0; i < count; i += LANES) {
        vreal parts[3];
        for (size_t k = 0; k < 3; k++)
            parts[k] = v_load((const real *)columns[operands[k]].data + (i & columns[operands[k]].wrap));
        uint32_t winners[LANES];
        vec3_to(parts, bale_hull_support(hull, vec3_from(parts), count - i, winners));
        for (size_t k = 0; k < 3; k++)
            v_store((real *)columns[operands[3 + k]].data + i, parts[k]);
        for (size_t lane = 0; indices && lane < BALE_MIN(count - i, LANES); lane++)
            indices[i + lane] = winners[lane];
    }
}

/* Rows past the end are NaN. */
BALE_INLINE vreal heights_at(const real *const points[3], size_t row, size_t end, vec3 direction)
{
    vreal parts[3];
    for (size_t k = 0; k < 3; k++) {
        parts[k] = v_splat(NAN);
        if (end - row >= LANES)
            parts[k] = v_load(points[k] + row);
        for (size_t lane = 0; end - row < LANES && lane < end - row; lane++)
            parts[k][lane] = points[k][row + lane];
    }
    return vec3_dot(vec3_from(parts), direction);
}

/* Only heights are kept on the way. The block with the highest is then read again, for its row. */
static bale_highest scan(const void *const columns[3], size_t first, size_t end, const double direction[3])
{
    const real *const points[3] = {columns[0], columns[1], columns[2]};
    const vec3 along = vec3_rescale(vec3_splat(direction[0], direction[1], direction[2]));
    real best = -INFINITY;
    size_t best_block = first;
    for (size_t block = first; block < end; block += SCAN_BLOCK) {
        vreal top = v_splat(-INFINITY);
        for (size_t row = block; row < BALE_MIN(end, block + SCAN_BLOCK); row += LANES)
            top = v_max(heights_at(points, row, end, along), top);
        for (int lane = 0; lane < LANES; lane++) {
            best_block = top[lane] > best ? block : best_block;
            best = BALE_MAX(top[lane], best);
        }
    }
    for (size_t row = best_block; row < end; row += LANES) {
        const unsigned found = v_lanes(v_equal(heights_at(points, row, end, along), v_broadcast(best)));
        if (found)
            return (bale_highest){row + (size_t)__builtin_ctz(found), best};
    }
    return (bale_highest){SIZE_MAX, -INFINITY};
}

const bale_support_kernels BALE_BUILD_NAME(bale_support_kernels) = {query, scan};
