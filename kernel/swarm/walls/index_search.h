/* A search of a spatial index along one vector's segments. Each round gives the lanes their next candidates.
 *
 * A short segment takes the list of its midpoint's cell. For a longer one, or where the cell has no list, the lanes go
 * through the tree together, breadth first, so that none waits for memory or for a branch that was guessed wrongly.
 * A very long one goes through it alone, from near to far, so that it can stop at its first hit. */
#ifndef BALE_SWARM_WALLS_INDEX_SEARCH_H
#define BALE_SWARM_WALLS_INDEX_SEARCH_H

#include "swarm/walls/wall_geometry.h"

enum { LONGEST_IN_CELLS = 32, QUEUE_SIZE = 64 * LANES, LANE_SHIFT = 27 /* over the number of a node or an item */ };

/* Of candidates, for each lane. */
typedef struct {
    const uint32_t *items[LANES];
    vreal counts;
    uint32_t longest;
} vlists;

typedef struct {
    vreal margin;
    vlists lists;
    uint32_t round;   /* within them */
    unsigned in_tree; /* lanes */
    const bale_index *index;
    const vsegment *segment;
    size_t pair_count;
    uint32_t pairs[QUEUE_SIZE + BALE_BVH_WIDTH]; /* of a lane and a member */
    bale_index_search searches[LANES];
} vsearch;

/* Of the cell that lies at a distance along each segment. Past the grid, or for NaN, it is one at the edge. */
BALE_INLINE void find_cells(const bale_index *index, const vsegment *segment, vreal distance, int32_t cells[LANES])
{
    const bale_cell_list *list = &index->list;
    const vec3 point = vec3_fma(distance, segment->direction, segment->start);
    vreal cell = v_splat(0);
    BALE_UNROLL
    for (size_t done = 0; done < 3; done++) {
        const size_t k = 2 - done;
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
    for (size_t lane = 0; lane < LANES; lane++)
        clearances[lane] = index->list.clearances[cells[lane]] - 1;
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
        counts[lane] = (int32_t)cell.count;
        lists->longest = BALE_MAX(lists->longest, cell.count % BALE_CROWDED & -(bits >> lane & 1));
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

/* Their distances are shares of the segments. */
BALE_INLINE void aim_rays(const bale_index *index, const vsegment *whole, vreal margin, bale_bvh_ray rays[LANES])
{
    const vreal scale = v_splat(index->tree.scale);
    for (size_t k = 0; k < 3; k++) {
        const vec3 row = vec3_splat(index->frame[k][0], index->frame[k][1], index->frame[k][2]);
        const vreal origin = (vec3_dot(row, whole->start) - v_splat(index->tree.centre[k])) * scale;
        const vreal rate = vec3_dot(row, whole->direction) * scale;
        const vreal sign = v_select(v_is_negative(rate), v_splat(-1), v_splat(1));
        const vreal inverse = sign / v_max(v_abs(rate), v_splat(BALE_BVH_SLOWEST));
        const vreal near = origin + sign * margin * scale;
        const vreal far = origin - sign * margin * scale;
        for (size_t lane = 0; lane < LANES; lane++) {
            rays[lane].near_origin[k] = (float)near[lane];
            rays[lane].far_origin[k] = (float)far[lane];
            rays[lane].inverse[k] = (float)inverse[lane];
        }
    }
}

BALE_INLINE uint32_t lane_of(uint32_t pair) { return pair % BALE_BVH_ITEM >> LANE_SHIFT; }
BALE_INLINE uint32_t number_of(uint32_t pair) { return pair % (1U << LANE_SHIFT); }

/* Pairs those lanes with their candidates. False, with no pairs, if the queue is too short. */
static __attribute__((noinline)) bool search_together(vsearch *s, const vsegment *whole, unsigned lanes)
{
    const bale_index *index = s->index;
    bale_bvh_ray rays[LANES];
    aim_rays(index, whole, s->margin, rays);
    uint32_t queue[QUEUE_SIZE + BALE_BVH_WIDTH];
    uint8_t met[QUEUE_SIZE + BALE_BVH_WIDTH];
    size_t end = 0;
    size_t pair_count = 0;
    for (; lanes; lanes &= lanes - 1)
        queue[end++] = (uint32_t)__builtin_ctz(lanes) << LANE_SHIFT;
    for (size_t first = 0, level_end = end; first < end; first = level_end, level_end = end) {
        for (size_t i = first; i < level_end; i++) {
            float distances[BALE_BVH_WIDTH];
            if (!(queue[i] & BALE_BVH_ITEM))
                met[i] = (uint8_t)bale_bvh_children_met(&index->tree.nodes[number_of(queue[i])],
                                                        &rays[lane_of(queue[i])], 1, distances);
        }
        for (size_t i = first; i < level_end; i++) {
            const uint32_t lane = lane_of(queue[i]) << LANE_SHIFT;
            const uint32_t number = number_of(queue[i]);
            if (queue[i] & BALE_BVH_ITEM) {
                s->pairs[pair_count++] = lane | (index->owners ? index->owners[number] : number);
                continue;
            }
            if (end > QUEUE_SIZE)
                return false;
            const unsigned children = met[i];
            BALE_UNROLL
            for (size_t child = 0; child < BALE_BVH_WIDTH; child++) {
                queue[end] = lane | index->tree.nodes[number].children[child];
                end += children >> child & 1;
            }
        }
    }
    s->pair_count = pair_count;
    return true;
}

/* The candidates are all that come within the margin of a segment, and a few more. */
BALE_INLINE void search_begin(vsearch *s, const bale_index *index, const vsegment *segment, vreal margin, vmask wanted)
{
    s->index = index;
    s->segment = segment;
    s->margin = margin;
    s->pair_count = s->round = s->lists.longest = s->in_tree = 0;
    const vsegment whole = {segment->start, vec3_scale(segment->length, segment->direction), segment->end, v_splat(1)};
    if (index->list.cells)
        wanted = v_and(wanted, v_not(find_lists(index, &whole, margin, wanted, &s->lists)));
    if (!v_lanes(wanted))
        return;
    /* The tree's floats allow for rounding only near it. */
    const double longest = fmin(LONGEST_IN_CELLS * index->list.width, 1 / index->tree.scale);
    const unsigned together = v_lanes(
        v_and(v_and(wanted, is_in_domain(index, segment, margin)), v_less(segment->length + margin, v_splat(longest))));
    const unsigned alone = v_lanes(wanted) & ~(together && search_together(s, &whole, together) ? together : 0);
    if (alone)
        enter_tree(s, alone);
}

/* Returns the lanes that have a candidate which may lie within the limit. The others are given a member too. */
BALE_INLINE unsigned search_next(vsearch *s, vreal limit, int32_t members[LANES])
{
    unsigned lanes = 0;
    if (s->round < s->lists.longest)
        lanes = v_lanes(take_from_lists(&s->lists, s->round++, members));
    else
        v_store_truncated(members, v_splat(0));
    const size_t pair_count = s->pair_count;
    s->pair_count = 0;
    for (size_t i = 0; i < pair_count; i++) {
        const uint32_t lane = lane_of(s->pairs[i]);
        if (lanes >> lane & 1)
            s->pairs[s->pair_count++] = s->pairs[i];
        else
            members[lane] = (int32_t)number_of(s->pairs[i]);
        lanes |= 1U << lane;
    }
    for (unsigned rest = s->in_tree; rest; rest &= rest - 1) {
        const int lane = __builtin_ctz(rest);
        const double share = (double)(limit[lane] + s->margin[lane]) / (double)s->segment->length[lane];
        const uint32_t member = bale_index_next(s->index, share, &s->searches[lane]);
        s->in_tree &= ~((unsigned)(member == BALE_NO_ITEM) << lane);
        members[lane] = member == BALE_NO_ITEM ? 0 : (int32_t)member;
    }
    return lanes | s->in_tree;
}

/* The same, but it fills the vector from any lanes, and gives the lane that each candidate is for. */
BALE_INLINE unsigned search_next_packed(vsearch *s, vreal limit, uint16_t owners[LANES], int32_t members[LANES])
{
    if (s->pair_count == 0) {
        for (size_t lane = 0; lane < LANES; lane++)
            owners[lane] = (uint16_t)lane;
        return search_next(s, limit, members);
    }
    const size_t count = BALE_MIN(s->pair_count, LANES);
    s->pair_count -= count;
    BALE_UNROLL
    for (size_t lane = 0; lane < LANES; lane++) {
        const uint32_t pair = s->pairs[s->pair_count + BALE_MIN(lane, count - 1)];
        owners[lane] = (uint16_t)lane_of(pair);
        members[lane] = (int32_t)number_of(pair);
    }
    return (1U << count) - 1;
}

#endif
