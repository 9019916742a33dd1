#include "spatial/index.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PIECES_OF_ONE = 256, USUAL_PIECES = 1 << 22 };

static bool is_cylinder(const bale_round *round) { return round->radius > 0 && bale_largest3(round->axis) > 0; }

void bale_clip_axis(const bale_round *round, const bale_bounds *domain, double ends[2])
{
    ends[0] = is_cylinder(round) ? -INFINITY : 0;
    ends[1] = -ends[0];
    for (size_t k = 0; k < 3; k++) {
        if (round->axis[k] == 0)
            continue;
        const double a = (domain->low[k] - round->radius - round->centre[k]) / round->axis[k];
        const double b = (domain->high[k] + round->radius - round->centre[k]) / round->axis[k];
        ends[0] = fmax(ends[0], fmin(a, b));
        ends[1] = fmin(ends[1], fmax(a, b));
    }
}

static bale_bounds bounds_between(const bale_round *round, double from, double to)
{
    bale_bounds bounds;
    for (size_t k = 0; k < 3; k++) {
        const double part = round->axis[k];
        bounds.low[k] = round->centre[k] + (part == 0 ? 0 : fmin(from * part, to * part)) - round->radius;
        bounds.high[k] = round->centre[k] + (part == 0 ? 0 : fmax(from * part, to * part)) + round->radius;
    }
    return bounds;
}

bale_bounds bale_bounds_of_round(const bale_round *round, const bale_bounds *domain)
{
    double ends[2];
    bale_clip_axis(round, domain, ends);
    bale_bounds bounds = ends[0] <= ends[1] ? bounds_between(round, ends[0], ends[1]) : BALE_NO_BOUNDS;
    bale_bounds_clip(&bounds, domain->low, domain->high);
    return bounds;
}

static void to_frame(const bale_index *index, const double a[3], double out[3])
{
    for (size_t k = 0; k < 3; k++)
        out[k] = bale_dot3(index->frame[k], a);
}

typedef struct {
    bale_index *index;
    const bale_round *rounds;
    const bale_bounds *bounds;
    bale_bounds *pieces;
    size_t piece_count;
} builder;

static bale_bounds bounds_in_frame(const builder *b, size_t member)
{
    if (!b->rounds || b->rounds[member].radius == 0)
        return b->bounds[member];
    const bale_round *round = &b->rounds[member];
    bale_bounds bounds;
    to_frame(b->index, round->centre, bounds.low);
    for (size_t k = 0; k < 3; k++) {
        const double reach = bale_largest3(b->index->frame[k]) > 0 ? round->radius : 0;
        bounds.high[k] = bounds.low[k] + reach;
        bounds.low[k] -= reach;
    }
    return bounds;
}

/* Where it is endless, the domain reaches well past the members' own points. */
static void close_domain(const builder *b)
{
    bale_bounds own = BALE_NO_BOUNDS;
    for (size_t i = 0; i < b->index->count; i++) {
        const bale_bounds bounds = bounds_in_frame(b, i);
        bale_bounds_include(&own, bounds.low, bounds.high);
    }
    const double size = bale_longest_side(&own);
    bale_bounds *domain = &b->index->domain;
    for (size_t k = 0; k < 3; k++) {
        domain->low[k] = isfinite(domain->low[k]) ? domain->low[k] : fmin(own.low[k], domain->high[k]) - size;
        domain->high[k] = isfinite(domain->high[k]) ? domain->high[k] : fmax(own.high[k], domain->low[k]) + size;
        domain->low[k] -= size / 16; /* since a move may end past a wall, before it is cut short */
        domain->high[k] += size / 16;
    }
}

static bale_status add_piece(builder *b, size_t member, bale_bounds bounds)
{
    size_t count = b->piece_count;
    BALE_APPEND(b->index->owners, count, (uint32_t)member);
    BALE_APPEND(b->pieces, b->piece_count, bounds);
    return BALE_OK;
}

static bale_status cut_cylinders(builder *b)
{
    const bale_index *index = b->index;
    const double most = fmin(MOST_PIECES_OF_ONE, ceil((double)USUAL_PIECES / (double)index->count));
    close_domain(b);
    for (size_t i = 0; i < index->count; i++) {
        const bale_round *round = &b->rounds[i];
        double ends[2];
        bale_clip_axis(round, &index->domain, ends);
        if (!is_cylinder(round) || !(ends[0] < ends[1])) {
            BALE_TRY(add_piece(b, i, bounds_in_frame(b, i)));
            continue;
        }
        const size_t count = (size_t)fmin(ceil((ends[1] - ends[0]) / round->radius), most);
        const double length = (ends[1] - ends[0]) / (double)count;
        for (size_t k = 0; k < count; k++)
            BALE_TRY(add_piece(
                b, i, bounds_between(round, ends[0] + (double)k * length, ends[0] + (double)(k + 1) * length)));
    }
    return BALE_OK;
}

static bale_status build(builder *b)
{
    bale_index *index = b->index;
    bool are_balls = b->rounds != NULL;
    bool are_parallel = are_balls;
    for (size_t i = 0; b->rounds && i < index->count; i++) {
        const double *axis = b->rounds[i].axis;
        const double *first = b->rounds->axis;
        index->has_domain |= is_cylinder(&b->rounds[i]);
        are_balls &= b->rounds[i].radius > 0;
        are_parallel &= is_cylinder(&b->rounds[i]) && axis[0] == first[0] && axis[1] == first[1] && axis[2] == first[2];
    }
    if (are_parallel) {
        memset(index->frame, 0, sizeof index->frame);
        bale_axes_across(b->rounds->axis, index->frame[0], index->frame[1]);
        index->has_domain = false;
    }
    if (b->rounds && index->has_domain) {
        BALE_TRY(cut_cylinders(b));
    } else {
        b->pieces = calloc(index->count, sizeof *b->pieces);
        if (!b->pieces)
            return bale_out_of_memory();
        for (; b->piece_count < index->count; b->piece_count++)
            b->pieces[b->piece_count] = bounds_in_frame(b, b->piece_count);
    }
    BALE_TRY(bale_bvh_build(&index->tree, b->pieces, b->piece_count));
    const bale_listing listing = are_balls && !index->has_domain ? BALE_LIST_BALLS : BALE_LIST_BOXES;
    return bale_cell_list_build(&index->list, b->pieces, index->owners, b->piece_count,
                                b->rounds ? listing : BALE_LIST_NONE);
}

bale_status bale_index_build(bale_index *index, const bale_round *rounds, const bale_bounds *bounds, size_t count,
                             const bale_bounds *domain)
{
    *index = (bale_index){count, {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .domain = *domain};
    builder b = {index, rounds, .bounds = bounds};
    const bale_status status = build(&b);
    free(b.pieces);
    return status;
}

void bale_index_free(bale_index *index)
{
    free(index->owners);
    free(index->tree.nodes);
    bale_cell_list_free(&index->list);
}

void bale_index_search_along(const bale_index *index, const double from[3], const double by[3], double margin,
                             bale_index_search *search)
{
    const double to[] = {from[0] + by[0], from[1] + by[1], from[2] + by[2]};
    if (index->has_domain &&
        !(bale_bounds_hold(&index->domain, from, -margin) && bale_bounds_hold(&index->domain, to, -margin))) {
        search->way = BALE_BY_TURN;
        search->next = 0;
        search->end = (uint32_t)index->count;
        return;
    }
    double own[2][3];
    to_frame(index, from, own[0]);
    to_frame(index, by, own[1]);
    search->way = BALE_BY_TREE;
    bale_bvh_begin(&index->tree, own[0], own[1], margin, &search->in_tree);
}

void bale_index_search_at(const bale_index *index, const double point[3], double margin, bale_index_search *search)
{
    double own[3];
    to_frame(index, point, own);
    const bale_cell_list *list = &index->list;
    const size_t place = bale_cell_at(list, own);
    const bale_list_cell cell =
        list->cells ? list->cells[place] : (bale_list_cell){0, list->clearances[place] ? 0 : BALE_CROWDED};
    if (cell.count == BALE_CROWDED || margin > list->margin ||
        (index->has_domain && !bale_bounds_hold(&index->domain, point, -margin))) {
        bale_index_search_along(index, point, (const double[3]){0}, margin, search);
        return;
    }
    search->way = BALE_BY_LIST;
    search->next = cell.first;
    search->end = cell.first + cell.count;
}
