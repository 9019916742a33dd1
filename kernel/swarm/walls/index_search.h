/* A search of a spatial index along one vector's segments. Each round gives every lane its next candidate.
 *
 * A short segment takes the list of its midpoint's cell, and a longer one is cut into a few such pieces. Any other,
 * and one in a crowded cell, goes through the tree. */
#ifndef BALE_SWARM_WALLS_INDEX_SEARCH_H
#define BALE_SWARM_WALLS_INDEX_SEARCH_H

#include "swarm/walls/wall_geometry.h"

enum { MOST_PIECES = 3 };

/* Of a cell for each lane. */
typedef struct {
    const uint32_t *items[LANES];
    vreal counts;
    uint32_t longest;
} vlists;

typedef struct {
    const bale_index *index;
    const vsegment *segment;
    vreal margin;
    vreal pieces, piece_length; /* 0 pieces for a lane that takes no more lists */
    int piece;
    vlists lists;
    uint32_t round;   /* within them */
    unsigned in_tree; /* lanes */
    bale_index_search searches[LANES];
} vsearch;

/* Of the cell that lies at a distance along each segment. Past the grid, or for NaN, it is one at the edge. */
BALE_INLINE void find_cells(const bale_index *index, const vsegment *segment, vreal distance, int32_t cells[LANES])
{
    const bale_cell_list *list = &index->list;
    const vec3 point = vec3_fma(distance, segment->direction, segment->start);
    vreal cell = v_splat(0);
    BALE_UNROLL
    for (size_t k = 3; k-- > 0;) {
        if (list->size[k] == 1)
            continue;
        const double *row = index->frame[k];
        const vreal x = vec3_dot(vec3_splat(row[0], row[1], row[2]), point);
        const vreal place = v_floor((x - v_splat(list->low[k])) * v_splat(list->per_unit));
        cell = v_fma(cell, v_splat((int32_t)list->size[k]), v_within(place, v_splat((int32_t)list->size[k] - 1)));
    }
    v_store_truncated(cells, cell);
}

BALE_INLINE vmask is_in_domain(const bale_index *index, const vsegment *segment, vreal margin)
{
    vmask is_in = v_every_lane();
    vreal start[3];
    vreal end[3];
    vec3_to(start, segment->start);
    vec3_to(end, segment->end);
    for (size_t k = 0; k < 3 && index->has_domain; k++)
        is_in = v_and(is_in, v_and(v_less(v_splat(index->domain.low[k]) + margin, v_min(start[k], end[k])),
                                   v_less(v_max(start[k], end[k]), v_splat(index->domain.high[k]) - margin)));
    return is_in;
}

/* A cheap test that every segment with a candidate passes. As in wall_is_near, it needs no direction. */
BALE_INLINE vmask index_is_near(const bale_index *index, const vsegment *rough, vreal margin)
{
    const vsegment whole = {.start = rough->start, .direction = vec3_subtract(rough->end, rough->start)};
    int32_t cells[LANES];
    find_cells(index, &whole, v_splat(0.5), cells);
    int32_t clearances[LANES];
    BALE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++) {
        const bale_list_cell cell = index->list.cells[cells[lane]];
        clearances[lane] = cell.count ? -1 : cell.clearance;
    }
    const vreal room =
        v_fma(v_load_int32(clearances), v_splat(index->list.width), v_splat(index->list.margin)) - margin;
    const vmask is_clear = v_and(v_less(v_splat(0), room),
                                 v_less(v_splat(0.251) * vec3_dot(whole.direction, whole.direction), room * room));
    return v_not(v_and(is_clear, is_in_domain(index, rough, margin)));
}

/* Returns the wanted lanes whose cells are crowded, and so have no lists. */
BALE_INLINE vmask read_lists(const bale_cell_list *list, const int32_t cells[LANES], vmask wanted, vlists *lists)
{
    int32_t counts[LANES];
    const unsigned bits = v_lanes(wanted);
    lists->longest = 0;
    BALE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++) {
        const bale_list_cell cell = list->cells[cells[lane]];
        lists->items[lane] = list->items + cell.first;
        counts[lane] = cell.count;
        lists->longest = BALE_MAX(lists->longest, (uint32_t)cell.count % BALE_CROWDED & -(bits >> lane & 1));
    }
    const vmask is_crowded = v_and(wanted, v_equal(v_load_int32(counts), v_splat(BALE_CROWDED)));
    lists->counts = v_select(v_and(wanted, v_not(is_crowded)), v_load_int32(counts), v_splat(0));
    return is_crowded;
}

/* For segments of length 1, whose directions need not be unit ones. Returns the lanes that one list is enough for. */
BALE_INLINE vmask find_lists(const bale_index *index, const vsegment *whole, vreal margin, vmask wanted, vlists *lists)
{
    const vreal room = v_max(v_splat(index->list.margin) - margin, v_splat(0));
    const vec3 by = whole->direction;
    wanted = v_and(v_and(wanted, v_less(v_splat(0.251) * vec3_dot(by, by), room * room)),
                   is_in_domain(index, whole, margin));
    int32_t cells[LANES];
    find_cells(index, whole, v_splat(0.5), cells);
    return v_and(wanted, v_not(read_lists(&index->list, cells, wanted, lists)));
}

/* Returns the lanes whose lists are that long. The others are given a member too. */
BALE_INLINE vmask take_from_lists(const vlists *lists, uint32_t round, int32_t members[LANES])
{
    BALE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++)
        members[lane] = (int32_t)lists->items[lane][round];
    return v_less(v_splat((int32_t)round), lists->counts);
}

static __attribute__((noinline)) void enter_tree(vsearch *s, unsigned lanes)
{
    const vsegment *segment = s->segment;
    const vec3 by = vec3_scale(segment->length, segment->direction);
    s->in_tree |= lanes;
    for (; lanes; lanes &= lanes - 1) {
        const int lane = __builtin_ctz(lanes);
        bale_index_search_along(
            s->index, (const double[]){segment->start.x[lane], segment->start.y[lane], segment->start.z[lane]},
            (const double[]){by.x[lane], by.y[lane], by.z[lane]}, s->margin[lane], &s->searches[lane]);
    }
}

/* The candidates are all that come within the margin of a segment, and a few more. */
BALE_INLINE void search_begin(vsearch *s, const bale_index *index, const vsegment *segment, vreal margin, vmask wanted)
{
    const vreal longest = v_splat(2) * (v_splat(index->list.margin) - margin);
    s->index = index;
    s->segment = segment;
    s->margin = margin;
    s->piece = 0;
    s->round = s->lists.longest = s->in_tree = 0;
    s->pieces = v_splat(1);
    s->piece_length = segment->length;
    vmask is_listed = v_and(wanted, is_in_domain(index, segment, margin));
    if (v_lanes(v_and(wanted, v_not(v_less(segment->length, longest))))) {
        is_listed = v_and(is_listed, v_less(segment->length, v_splat(MOST_PIECES) * longest));
        s->pieces = v_floor(segment->length / longest) + v_splat(1);
        s->piece_length /= s->pieces;
    }
    s->pieces = v_select(is_listed, s->pieces, v_splat(0));
    if (v_lanes(v_and(wanted, v_not(is_listed))))
        enter_tree(s, v_lanes(v_and(wanted, v_not(is_listed))));
}

/* False if no lane has another piece that starts within the limit. */
BALE_INLINE bool take_next_lists(vsearch *s, vreal limit)
{
    const vreal piece = v_splat(s->piece);
    const vmask wanted = v_and(v_less(piece, s->pieces), v_less_equal(piece * s->piece_length, limit));
    if (!v_lanes(wanted))
        return false;
    int32_t cells[LANES];
    find_cells(s->index, s->segment, (piece + v_splat(0.5)) * s->piece_length, cells);
    const vmask is_crowded = read_lists(&s->index->list, cells, wanted, &s->lists);
    if (v_lanes(is_crowded)) {
        enter_tree(s, v_lanes(is_crowded));
        s->pieces = v_select(is_crowded, v_splat(0), s->pieces);
    }
    s->piece++;
    s->round = 0;
    return true;
}

/* Returns the lanes that have a candidate which may lie within the limit. The others are given a member too. */
BALE_INLINE unsigned search_next(vsearch *s, vreal limit, int32_t members[LANES])
{
    while (s->round == s->lists.longest && take_next_lists(s, limit))
        continue;
    unsigned lanes = 0;
    if (s->round < s->lists.longest)
        lanes = v_lanes(take_from_lists(&s->lists, s->round++, members));
    else
        v_store_truncated(members, v_splat(0));
    for (unsigned rest = s->in_tree; rest; rest &= rest - 1) {
        const int lane = __builtin_ctz(rest);
        const double share = (double)(limit[lane] + s->margin[lane]) / (double)s->segment->length[lane];
        const uint32_t member = bale_index_next(s->index, share, &s->searches[lane]);
        s->in_tree &= ~((unsigned)(member == BALE_NO_ITEM) << lane);
        members[lane] = member == BALE_NO_ITEM ? 0 : (int32_t)member;
    }
    return lanes | s->in_tree;
}

#endif
