#include "render/crossings.h"

#include "spatial/bvh.h"

#include <stdlib.h>
#include <string.h>

/* Two points are near a joint if the way between them, along the branches, is at most so many times the distance at
 * which they cross. So a fork of 15 degrees or more is no crossing. */
#define NEAR_JOINT 8

enum { NONE = -1 };

/* A branch is the lines that go on from each other at one depth. */
typedef struct {
    double from[3], step[3], length, radius;
    double thickness;        /* the least radius on the way to it, so that none is thicker than the one it grows from */
    double along, from_root; /* to its start: from that of its branch, and from the root */
    int32_t before;          /* the segment that it grows from */
    int32_t first;           /* of its branch */
    int32_t depth;
    bool is_kept;
} segment;

typedef struct {
    segment *segments; /* that of line l which starts at point p is number p - l */
    size_t count;
    double clearance;
    bale_bvh tree;
} skeleton;

static void describe(const bale_figure *figure, size_t line, size_t point, segment *all)
{
    segment *s = &all[point - line];
    const int64_t parent = figure->arrays.parent[line];
    *s = (segment){.radius = fmax(bale_figure_radius(figure, point), bale_figure_radius(figure, point + 1)),
                   .before = (int32_t)(point - line) - 1,
                   .first = (int32_t)(point - line),
                   .depth = figure->arrays.depth[line]};
    if (point == (size_t)figure->arrays.starts[line])
        s->before = parent < 0 ? NONE : (int32_t)((int64_t)bale_cell_end(figure, (size_t)parent) - parent - 2);
    bale_figure_point(figure, point, s->from);
    bale_figure_point(figure, point + 1, s->step);
    bale_subtract3(s->step, s->from, s->step);
    s->length = sqrt(bale_dot3(s->step, s->step));
    s->thickness = s->radius;
    if (s->before == NONE)
        return;
    const segment *before = &all[s->before];
    s->thickness = fmin(s->radius, before->thickness);
    s->from_root = before->from_root + before->length;
    if (before->depth == s->depth) {
        s->first = before->first;
        s->along = before->along + before->length;
    }
}

static bale_bounds box_of(const segment *s, double margin)
{
    bale_bounds box;
    for (size_t k = 0; k < 3; k++) {
        box.low[k] = s->from[k] + BALE_MIN(s->step[k], 0) - s->radius - margin;
        box.high[k] = s->from[k] + BALE_MAX(s->step[k], 0) + s->radius + margin;
    }
    return box;
}

/* Free its segments and its tree even if this fails. */
static bale_status build_skeleton(const bale_figure *figure, skeleton *k)
{
    k->count = bale_cell_end(figure, figure->line_count - 1) - figure->line_count;
    k->segments = reallocarray(NULL, k->count, sizeof *k->segments);
    bale_bounds *boxes = reallocarray(NULL, k->count, sizeof *boxes);
    for (size_t line = 0; k->segments && boxes && line < figure->line_count; line++) {
        for (size_t point = (size_t)figure->arrays.starts[line]; point + 1 < bale_cell_end(figure, line); point++) {
            describe(figure, line, point, k->segments);
            boxes[point - line] = box_of(&k->segments[point - line], 0);
        }
    }
    const bale_status status = k->segments && boxes ? bale_bvh_build(&k->tree, boxes, k->count) : bale_out_of_memory();
    free(boxes);
    return status;
}

static double share_of(double part, double whole) { return part <= 0 ? 0 : part >= whole ? 1 : part / whole; }

/* The nearest points of their axes, as shares of their lengths. */
static void find_nearest(const segment *a, const segment *b, double shares[2])
{
    double apart[3];
    bale_subtract3(b->from, a->from, apart);
    const double aa = a->length * a->length;
    const double bb = b->length * b->length;
    const double ab = bale_dot3(a->step, b->step);
    const double along_a = bale_dot3(apart, a->step);
    const double along_b = bale_dot3(apart, b->step);
    shares[0] = share_of(along_a * bb - along_b * ab, aa * bb - ab * ab);
    shares[1] = share_of(shares[0] * ab - along_b, bb);
    shares[0] = share_of(shares[1] * ab + along_a, aa);
}

/* Between points that are so far along two segments, by way of the branches. It is infinite if it passes more than one
 * fork, unless it is no longer than `short_way`. */
static double way_between(const segment *all, const int32_t segments[2], const double shares[2], double short_way)
{
    int32_t branches[2];
    double along[2];
    for (size_t i = 0; i < 2; i++) {
        branches[i] = all[segments[i]].first;
        along[i] = all[segments[i]].along + shares[i] * all[segments[i]].length;
    }
    double way = 0;
    for (int forks = 0; way <= short_way || forks == 1; forks++) {
        if (branches[0] == branches[1])
            return way + fabs(along[0] - along[1]);
        if (bale_is_same_point(all[branches[0]].from, all[branches[1]].from) &&
            (forks == 0 || way + along[0] + along[1] <= short_way))
            return way + along[0] + along[1];
        const size_t later = branches[1] > branches[0];
        const int32_t base = all[branches[later]].before;
        if (base == NONE)
            break;
        way += along[later];
        branches[later] = all[base].first;
        along[later] = all[base].along + all[base].length;
        if (forks > 0 && branches[0] == branches[1] && way + fabs(along[0] - along[1]) > short_way)
            break;
    }
    return INFINITY;
}

static bool cross_at(const skeleton *k, const int32_t pair[2], const double shares[2])
{
    const segment *a = &k->segments[pair[0]];
    const segment *b = &k->segments[pair[1]];
    double apart[3];
    for (size_t i = 0; i < 3; i++)
        apart[i] = (b->from[i] - a->from[i]) + (shares[1] * b->step[i] - shares[0] * a->step[i]);
    const double squared = bale_dot3(apart, apart);
    const double radii = a->radius + b->radius;
    const double reach =
        squared < radii * radii ? radii : radii + k->clearance; /* so no clearance excuses an overlap */
    return squared < reach * reach && way_between(k->segments, pair, shares, radii + k->clearance) > NEAR_JOINT * reach;
}

/* Of the point on `to` that is nearest to one end of `from`. */
static double share_nearest_to(const segment *from, double end, const segment *to)
{
    double offset[3];
    for (size_t i = 0; i < 3; i++)
        offset[i] = from->from[i] + end * from->step[i] - to->from[i];
    return share_of(bale_dot3(offset, to->step), to->length * to->length);
}

/* Two that share a joint are nearest there, so they are judged at their other ends. */
static bool cross(const skeleton *k, int32_t first, int32_t second)
{
    const segment *a = &k->segments[first];
    const segment *b = &k->segments[second];
    const int32_t pair[] = {first, second};
    const double ends[] = {b->before != first, a->before != second};
    if (a->before == second || b->before == first || (a->before == b->before && bale_is_same_point(a->from, b->from)))
        return cross_at(k, pair, (double[]){ends[0], share_nearest_to(a, ends[0], b)}) ||
               cross_at(k, pair, (double[]){share_nearest_to(b, ends[1], a), ends[1]});
    double shares[2];
    find_nearest(a, b, shares);
    return cross_at(k, pair, shares);
}

static bool crosses_kept(const skeleton *k, int32_t number)
{
    bale_bvh_search search;
    const bale_bounds box = box_of(&k->segments[number], k->clearance);
    bale_bvh_begin_in(&k->tree, &box, &search);
    for (uint32_t other; (other = bale_bvh_next(&k->tree, 1, &search)) != BALE_NO_ITEM;)
        if (k->segments[other].is_kept && cross(k, number, (int32_t)other))
            return true;
    return false;
}

bale_status bale_count_crossings(const bale_figure *figure, uint64_t *count)
{
    skeleton k = {.count = 0};
    bale_status status = figure->line_count > 0 ? build_skeleton(figure, &k) : BALE_OK;
    *count = 0;
    for (size_t i = 0; i < k.count && status == BALE_OK; i++) {
        *count += crosses_kept(&k, (int32_t)i);
        k.segments[i].is_kept = true;
        status = i % 64 == 0 ? bale_check_interrupt() : BALE_OK;
    }
    free(k.segments);
    free(k.tree.nodes);
    return status;
}

/* The thickest first, and then the nearest to the root. */
static int by_precedence(const void *first, const void *second, void *segments)
{
    const segment *a = (const segment *)segments + *(const int32_t *)first;
    const segment *b = (const segment *)segments + *(const int32_t *)second;
    if (a->thickness != b->thickness)
        return a->thickness > b->thickness ? -1 : 1;
    return a->from_root != b->from_root ? (a->from_root > b->from_root ? 1 : -1) : (a > b) - (a < b);
}

static bale_status choose_kept(const skeleton *k, int32_t *order)
{
    for (size_t i = 0; i < k->count; i++)
        order[i] = (int32_t)i;
    qsort_r(order, k->count, sizeof *order, by_precedence, k->segments);
    for (size_t i = 0; i < k->count; i++) {
        segment *s = &k->segments[order[i]];
        s->is_kept = (s->before == NONE || k->segments[s->before].is_kept) && !crosses_kept(k, order[i]);
        BALE_TRY(i % 64 == 0 ? bale_check_interrupt() : BALE_OK);
    }
    return BALE_OK;
}

/* A polygon has no parent. It grows from the segment that was drawn last before it, or from one on the way to that: the
 * one that ends nearest, of the first few that are no deeper than it is. */
static bool is_polygon_kept(const bale_figure *figure, const skeleton *k, size_t cell)
{
    enum { MOST_CANDIDATES = 16 };
    const size_t first = (size_t)figure->arrays.starts[cell];
    if (first == bale_cell_end(figure, cell))
        return true;
    double corner[3];
    double least = INFINITY;
    bool is_kept = true;
    bale_figure_point(figure, first, corner);
    for (int32_t i = (int32_t)figure->arrays.index[first] - 1, tried = 0; i != NONE && tried < MOST_CANDIDATES;
         i = k->segments[i].before) {
        const segment *s = &k->segments[i];
        const double apart[] = {s->from[0] + s->step[0] - corner[0], s->from[1] + s->step[1] - corner[1],
                                s->from[2] + s->step[2] - corner[2]};
        if (s->depth > figure->arrays.depth[cell])
            continue;
        is_kept = bale_dot3(apart, apart) < least ? s->is_kept : is_kept;
        least = fmin(least, bale_dot3(apart, apart));
        tried++;
        if (s->depth < figure->arrays.depth[cell]) /* no branch has closed since that one */
            break;
    }
    return is_kept;
}

static size_t count_kept_points(const bale_figure *figure, const skeleton *k, size_t cell)
{
    const size_t first = (size_t)figure->arrays.starts[cell];
    const size_t all = bale_cell_end(figure, cell) - first;
    if (cell >= figure->line_count)
        return is_polygon_kept(figure, k, cell) ? all : 0;
    size_t segments = 0;
    while (segments + 1 < all && k->segments[first - cell + segments].is_kept)
        segments++;
    return segments ? segments + 1 : 0;
}

/* `numbers` is room for each line's new one. */
static void compact(bale_figure *figure, const skeleton *k, int32_t *numbers)
{
    const bale_drawing *arrays = &figure->arrays;
    const size_t size = bale_real_size(figure->precision);
    size_t points = 0;
    size_t cells = 0;
    size_t lines = 0;
    for (size_t cell = 0; cell < figure->cell_count; cell++) {
        const size_t first = (size_t)arrays->starts[cell];
        const size_t count = count_kept_points(figure, k, cell);
        if (count == 0)
            continue;
        memmove((char *)arrays->points + 3 * size * points, (char *)arrays->points + 3 * size * first,
                3 * size * count);
        memmove((char *)arrays->radius + size * points, (char *)arrays->radius + size * first, size * count);
        if (cell < figure->line_count)
            numbers[cell] = (int32_t)lines++;
        arrays->starts[cells] = (int64_t)points;
        arrays->depth[cells] = arrays->depth[cell];
        arrays->color[cells] = arrays->color[cell];
        arrays->parent[cells++] = arrays->parent[cell] < 0 ? NONE : numbers[arrays->parent[cell]];
        points += count;
    }
    figure->point_count = points;
    figure->line_count = lines;
    figure->cell_count = cells;
}

bale_status bale_prune_crossings(bale_figure *figure, double clearance)
{
    if (figure->line_count == 0)
        return BALE_OK;
    skeleton k = {.clearance = clearance};
    bale_status status = build_skeleton(figure, &k);
    int32_t *numbers = calloc(k.count, sizeof *numbers);
    if (status == BALE_OK)
        status = numbers ? choose_kept(&k, numbers) : bale_out_of_memory();
    if (status == BALE_OK)
        compact(figure, &k, numbers);
    free(numbers);
    free(k.segments);
    free(k.tree.nodes);
    return status;
}
