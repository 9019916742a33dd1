/* Finds the support, which is the farthest point along a direction, from the graph alone. A node's is the farthest of
 * its items'.
 *
 * The search takes the most promising item first, and skips those whose box or ball cannot beat the best so far. Where
 * many tie, as along a flat side, directions recur, so answers are cached by node and direction. */
#include "lsystem/instancing/volumes.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>
#include <stdlib.h>

enum { CELLS = 32, MOST_ITEMS = 1 << 12, STEPS_WITHOUT_GRIDS = 1 << 18, MOST_STEPS = 1 << 27 };
enum { CACHE_SLOTS = 1 << 16 };

/* A node's support in a grid of directions on each face of a cube. It is convex, so to interpolate gives a bound. */
typedef struct {
    double reach[6][CELLS + 1][CELLS + 1];
} support_grid;

static double grid_reach(const support_grid *grid, const double direction[3])
{
    int axis = fabs(direction[1]) > fabs(direction[0]);
    axis = fabs(direction[2]) > fabs(direction[axis]) ? 2 : axis;
    const double size = fabs(direction[axis]);
    const double u = (direction[(axis + 1) % 3] / size + 1) * CELLS / 2;
    const double v = (direction[(axis + 2) % 3] / size + 1) * CELLS / 2;
    if (!(u >= 0 && v >= 0))
        return size == 0 ? 0 : INFINITY;
    const int i = BALE_MIN((int)u, CELLS - 1);
    const int j = BALE_MIN((int)v, CELLS - 1);
    const double(*face)[CELLS + 1] = grid->reach[2 * axis + (direction[axis] > 0)];
    const double near = face[i][j] + (v - j) * (face[i][j + 1] - face[i][j]);
    const double far = face[i + 1][j] + (v - j) * (face[i + 1][j + 1] - face[i + 1][j]);
    return size * (near + (u - i) * (far - near));
}

static double along(const double a[3], const double b[3]) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }

/* From the grids of its items. It overwrites the direction. */
static double reach_of(const bale_graph *graph, const support_grid *grids, const bale_graph_node *node,
                       double direction[3])
{
    if (node->item_count == 0)
        return fmax(along(direction, node->summary.placement.of + BALE_OFFSET), node->summary.segments ? 0 : -INFINITY);
    double base = 0;
    double farthest = -INFINITY;
    for (const uint32_t *item = graph->items + node->first_item;
         item < graph->items + node->first_item + node->item_count; item++) {
        const double *motion = graph->nodes[*item].summary.placement.of;
        if (bale_has_points(&graph->nodes[*item]))
            farthest = fmax(farthest, base + grid_reach(&grids[*item], direction));
        base += along(direction, motion + BALE_OFFSET);
        const double outer[3] = {direction[0], direction[1], direction[2]};
        for (size_t k = 0; k < 3; k++)
            direction[k] = along(outer, motion + 3 * k);
    }
    return farthest;
}

static void fill(const bale_graph *graph, support_grid *grids, uint32_t node)
{
    for (int face = 0; face < 6; face++) {
        for (int i = 0; i <= CELLS; i++) {
            for (int j = 0; j <= CELLS; j++) {
                double direction[3];
                direction[face / 2] = face % 2 ? 1 : -1;
                direction[(face / 2 + 1) % 3] = 2.0 * i / CELLS - 1;
                direction[(face / 2 + 2) % 3] = 2.0 * j / CELLS - 1;
                grids[node].reach[face][i][j] = reach_of(graph, grids, &graph->nodes[node], direction);
            }
        }
    }
}

/* By node; the caller frees them. They are NULL for a graph that is too large, or has two headings. */
static bale_status build_grids(const bale_graph *graph, support_grid **grids)
{
    *grids = NULL;
    if (graph->node_count == 0 || graph->node_count + graph->item_count > MOST_ITEMS)
        return BALE_OK;
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (graph->nodes[i].summary.placement.of[BALE_SECOND_OFFSET] != 0)
            return BALE_OK;
    *grids = calloc(graph->node_count, sizeof **grids);
    if (!*grids)
        return bale_out_of_memory();
    for (uint32_t i = 0; i < graph->node_count; i++)
        if (bale_has_points(&graph->nodes[i]))
            fill(graph, *grids, i);
    return BALE_OK;
}

typedef struct {
    bool exact; /* otherwise the height is only a bound, and there is no point */
    double height;
    bale_local_vector point;
} answer;

typedef struct {
    uint64_t key;
    answer per_unit; /* for a direction of length 1 */
} cache_entry;

typedef struct {
    double bound, base;
    bale_local_vector direction;
    uint32_t item;
} candidate;

typedef struct {
    const bale_graph_node *node;
    bale_local_vector direction;
    double wanted; /* only a greater height is of use */
    answer best;
    double skipped_bound; /* the greatest among the items that were skipped */
    uint32_t best_item;
    size_t first_candidate;
} frame;

typedef struct {
    const bale_graph *graph;
    bale_node_volume *volumes;
    support_grid *grids; /* only once the search has proved long */
    cache_entry *cache;
    frame *frames;
    candidate *candidates; /* each frame's, with the most promising last */
    size_t frame_count, candidate_count, steps;
    double tolerance;
} search;

static bale_local_vector inward(const bale_placement *placement, const bale_local_vector *direction)
{
    bale_local_vector turned = {{0}};
    for (int k = 0; k < BALE_LOCAL_PARTS; k++)
        for (int j = 0; j < BALE_LOCAL_PARTS; j++)
            turned.of[k] += bale_local_entry(placement, j, k) * direction->of[j];
    return turned;
}

static double bound_of(const bale_node_volume *e, const bale_local_vector *direction)
{
    double by_box = 0;
    for (int k = 0; k < BALE_LOCAL_PARTS; k++)
        by_box += fabs(direction->of[k]) * e->reach.of[k];
    return bale_local_dot(direction, &e->centre) + fmin(by_box, e->radius * sqrt(bale_local_dot(direction, direction)));
}

/* Directions that agree to 36 bits count as one. */
static uint64_t key_of(const search *s, const bale_graph_node *node, const bale_local_vector *direction, double *length)
{
    uint64_t key = (uint64_t)(node - s->graph->nodes);
    *length = sqrt(bale_local_dot(direction, direction));
    for (int k = 0; k < BALE_LOCAL_PARTS && isnormal(*length); k++)
        key = bale_branch_key(key, (uint64_t)(int64_t)(direction->of[k] / *length * 0x1p36 + 0x1p37 + 0.3));
    return isnormal(*length) ? key : 0;
}

static bool answer_at_once(const search *s, const bale_graph_node *node, const bale_local_vector *direction,
                           double wanted, answer *found)
{
    if (node->item_count == 0) {
        *found = (answer){true, 0, bale_local_offset(&node->summary.placement)};
        if (node->summary.segments && bale_local_dot(direction, &found->point) <= 0)
            found->point = (bale_local_vector){{0}};
    } else {
        double length = 0;
        const uint64_t key = key_of(s, node, direction, &length);
        const cache_entry *m = &s->cache[key % CACHE_SLOTS];
        if (!key || m->key != key || (!m->per_unit.exact && m->per_unit.height * length > wanted + s->tolerance))
            return false;
        *found = m->per_unit;
        found->height *= length;
    }
    found->height = found->exact ? bale_local_dot(direction, &found->point) : found->height;
    return true;
}

static int by_bound(const void *a, const void *b)
{
    const candidate *first = a;
    const candidate *second = b;
    if (first->bound != second->bound)
        return first->bound > second->bound ? 1 : -1;
    return first->item < second->item ? 1 : -1;
}

static bale_status open_frame(search *s, const bale_graph_node *node, bale_local_vector direction, double wanted)
{
    const size_t first = s->candidate_count;
    BALE_APPEND(s->frames, s->frame_count,
                ((frame){node, direction, wanted, {.height = -INFINITY}, -INFINITY, 0, first}));
    double base = 0;
    for (uint32_t i = 0; i < node->item_count; i++) {
        const bale_graph_node *item = bale_item_of(s->graph, node, i);
        if (bale_has_points(item)) {
            const ptrdiff_t index = item - s->graph->nodes;
            const double reach = fmin(bound_of(&s->volumes[index], &direction),
                                      s->grids ? grid_reach(&s->grids[index], direction.of) : INFINITY);
            BALE_APPEND(s->candidates, s->candidate_count, ((candidate){base + reach, base, direction, i}));
        }
        if (item->is_branch)
            continue;
        const bale_local_vector offset = bale_local_offset(&item->summary.placement);
        base += bale_local_dot(&direction, &offset);
        direction = inward(&item->summary.placement, &direction);
    }
    if (s->candidate_count > first + 1)
        qsort(s->candidates + first, s->candidate_count - first, sizeof *s->candidates, by_bound);
    if (s->steps < STEPS_WITHOUT_GRIDS && s->steps + node->item_count >= STEPS_WITHOUT_GRIDS)
        BALE_TRY(build_grids(s->graph, &s->grids));
    s->steps += node->item_count;
    return s->steps < MOST_STEPS
               ? BALE_OK
               : bale_fail(BALE_EUNSUPPORTED,
                           "too many branches come near this fractal's edge to find it without drawing");
}

static answer close_frame(search *s)
{
    const frame *f = &s->frames[--s->frame_count];
    answer found = f->best;
    s->candidate_count = f->first_candidate;
    found.exact = found.exact && (found.height > f->wanted || found.height + s->tolerance >= f->skipped_bound);
    found.height = found.exact ? found.height : fmax(found.height, f->skipped_bound);
    for (uint32_t i = f->best_item; found.exact && i-- > 0;)
        found.point = bale_local_outward(&bale_item_of(s->graph, f->node, i)->summary.placement, &found.point);
    double length = 0;
    const uint64_t key = key_of(s, f->node, &f->direction, &length);
    if (key)
        s->cache[key % CACHE_SLOTS] = (cache_entry){key, {found.exact, found.height / length, found.point}};
    return found;
}

/* Of the top frame's last candidate. */
static void take_answer(search *s, answer found)
{
    frame *f = &s->frames[s->frame_count - 1];
    const candidate *c = &s->candidates[--s->candidate_count];
    found.height += c->base;
    if (!found.exact) {
        f->skipped_bound = fmax(f->skipped_bound, found.height);
    } else if (found.height > f->best.height) {
        f->best = found;
        f->best_item = c->item;
    }
}

static bale_status search_node(search *s, const bale_graph_node *node, bale_local_vector direction, double wanted,
                               answer *found)
{
    if (answer_at_once(s, node, &direction, wanted, found))
        return BALE_OK;
    BALE_TRY(open_frame(s, node, direction, wanted));
    for (;;) {
        frame *f = &s->frames[s->frame_count - 1];
        const candidate *c = s->candidate_count > f->first_candidate ? &s->candidates[s->candidate_count - 1] : NULL;
        const double to_beat = fmax(f->wanted, f->best.height);
        if (!c || !(c->bound > to_beat + s->tolerance)) {
            f->skipped_bound = c ? fmax(f->skipped_bound, c->bound) : f->skipped_bound;
            *found = close_frame(s);
            if (s->frame_count == 0)
                return BALE_OK;
            take_answer(s, *found);
        } else if (answer_at_once(s, bale_item_of(s->graph, f->node, c->item), &c->direction, to_beat - c->base,
                                  found)) {
            take_answer(s, *found);
        } else {
            BALE_TRY(open_frame(s, bale_item_of(s->graph, f->node, c->item), c->direction, to_beat - c->base));
        }
    }
}

static bale_status search_range(search *s, const bale_fractal *fractal, bale_walk *walk, const double world[3],
                                double point[3])
{
    const double size = fmax(fmax(fabs(world[0]), fabs(world[1])), fabs(world[2]));
    const bale_local_vector direction = {
        {world[0] / size, world[1] / size, world[2] / size, world[0] / size, world[1] / size}};
    const bool whole = fractal->plan.segments == fractal->plan.all_segments;
    double best = -INFINITY;
    point[0] = point[1] = point[2] = NAN;
    bale_walk_window(fractal, walk, fractal->plan.first_segment, whole ? UINT64_MAX : bale_end_segment(fractal));
    for (const bale_graph_node *node; (node = bale_walk_next(walk));) {
        const bale_placement *placement = &walk->top->state.placement;
        const bale_local_vector offset = bale_local_offset(placement);
        const double base = bale_local_dot(&direction, &offset);
        answer found = {0};
        if (bale_has_points(node))
            BALE_TRY(search_node(s, node, inward(placement, &direction), best - base, &found));
        if (!found.exact || !(base + found.height > best))
            continue;
        best = base + found.height;
        const bale_local_vector placed = bale_local_outward(placement, &found.point);
        for (int j = 0; j < 3; j++)
            point[j] = placed.of[j] + (j < 2 ? placed.of[3 + j] : 0) + 0;
    }
    return BALE_OK;
}

bale_status bale_search_supports(const bale_fractal *fractal, const double (*directions)[3], size_t count,
                                 double (*points)[3])
{
    const bale_graph *graph = &bale_instances_of(fractal)->graph;
    search s = {.graph = graph, .cache = calloc(CACHE_SLOTS, sizeof(cache_entry))};
    bale_walk walk;
    bale_status status = bale_walk_prepare(&walk, graph, BALE_WALK_COVER);
    if (status == BALE_OK)
        status = s.cache ? bale_find_volumes(graph, &s.volumes) : bale_out_of_memory();
    s.tolerance = status == BALE_OK ? 0x1p-50 * s.volumes[graph->root].radius : 0;
    for (size_t i = 0; status == BALE_OK && i < count; i++)
        status = search_range(&s, fractal, &walk, directions[i], points[i]);
    bale_walk_free(&walk);
    free(s.volumes);
    free(s.grids);
    free(s.cache);
    free(s.frames);
    free(s.candidates);
    return status;
}
