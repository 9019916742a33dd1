/* The spatial index: finds the members, of many shapes, that a segment may meet. It only ever adds to those that it
 * does meet, so it changes no result.
 *
 * A cell list answers for short segments, and a hierarchy for long ones, in crowded places and near triangles. Endless
 * cylinders that are parallel are indexed as discs, across their axis. Others are cut into pieces within a domain, and
 * outside that every member is a candidate. */
#ifndef BALE_SPATIAL_INDEX_H
#define BALE_SPATIAL_INDEX_H

#include "spatial/bvh.h"
#include "spatial/cell_list.h"

typedef struct {
    double centre[3], radius;
    double axis[3]; /* a unit one, or zero for a sphere */
} bale_round;

/* The distances along a cylinder between which it may lie in a domain. */
void bale_clip_axis(const bale_round *round, const bale_bounds *domain, double ends[2]);

/* The bounds of the part of it that lies in a domain, or a little more. */
bale_bounds bale_bounds_of_round(const bale_round *round, const bale_bounds *domain);

typedef struct {
    size_t count;
    double frame[3][3]; /* its rows give a point's coordinates in the index */
    bale_bounds domain; /* in the world */
    bool has_domain;
    uint32_t *owners; /* the member of each piece, or NULL if they are the same */
    bale_bvh tree;
    bale_cell_list list;
} bale_index;

/* Member i is rounds[i], unless that has no radius or there are no rounds; it is then bounds[i]. The domain is where
 * searches are expected, and may be endless. Free the index even if this fails. */
bale_status bale_index_build(bale_index *index, const bale_round *rounds, const bale_bounds *bounds, size_t count,
                             const bale_bounds *domain);
void bale_index_free(bale_index *index);

typedef struct {
    enum { BALE_BY_LIST, BALE_BY_TREE, BALE_BY_TURN } way;
    uint32_t next, end;
    bale_bvh_search in_tree;
} bale_index_search;

/* For those within a margin of a segment, which ends at from + by; and of a point. */
void bale_index_search_along(const bale_index *index, const double from[3], const double by[3], double margin,
                             bale_index_search *search);
void bale_index_search_at(const bale_index *index, const double point[3], double margin, bale_index_search *search);

/* As bale_bvh_next. A member may come more than once. */
static inline uint32_t bale_index_next(const bale_index *index, double share, bale_index_search *search)
{
    if (search->way == BALE_BY_TREE) {
        const uint32_t piece = bale_bvh_next(&index->tree, share, &search->in_tree);
        return index->owners && piece != BALE_NO_ITEM ? index->owners[piece] : piece;
    }
    if (search->next == search->end)
        return BALE_NO_ITEM;
    return search->way == BALE_BY_LIST ? index->list.items[search->next++] : search->next++;
}

#endif
