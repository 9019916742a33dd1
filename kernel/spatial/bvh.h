/* A bounding volume hierarchy with eight children to a node, each of which is a node or one item.
 *
 * Its boxes are floats, in units of the whole's size, and err on the large side. So a search gives every item that it
 * should, and a few more. It is balanced, so its depth is the logarithm of the count. */
#ifndef BALE_SPATIAL_BVH_H
#define BALE_SPATIAL_BVH_H

#include "simd/quad.h"
#include "spatial/bounds.h"

enum { BALE_BVH_WIDTH = 8, BALE_BVH_DEPTH = 10 };
#define BALE_BVH_ITEM 0x80000000U /* marks a child that is one */
#define BALE_NO_ITEM UINT32_MAX

typedef struct {
    float sides[2][3][BALE_BVH_WIDTH]; /* low and high, by axis and child */
    uint32_t children[BALE_BVH_WIDTH];
} bale_bvh_node;

typedef struct {
    bale_bvh_node *nodes;
    bale_bounds bounds;
    double centre[3], scale;
} bale_bvh;

/* Of at least one item and under 2^30, with finite bounds. Free its nodes even if this fails. */
bale_status bale_bvh_build(bale_bvh *tree, const bale_bounds *items, size_t count);

/* A search along a segment, which may be a point. */
typedef struct {
    float near_origin[3], far_origin[3], inverse[3];
    size_t near_side[3];
    double first_share, shares_per_unit; /* from the distances below to shares of the segment */
    float length;
    size_t depth;
    struct {
        uint32_t child;
        float distance;
    } stack[BALE_BVH_DEPTH * BALE_BVH_WIDTH];
} bale_bvh_search;

/* For the items that come within a margin of the way from a point, by a vector. */
void bale_bvh_begin(const bale_bvh *tree, const double from[3], const double by[3], double margin,
                    bale_bvh_search *search);

/* Pushes the children that the segment meets, with the nearest on top. */
static inline void bale_bvh_open(const bale_bvh_node *node, float limit, bale_bvh_search *search)
{
    float distances[BALE_BVH_WIDTH];
    unsigned met = 0;
    for (size_t first = 0; first < BALE_BVH_WIDTH; first += 4) {
        bale_quad entry = bale_quad_splat(0);
        bale_quad exit = bale_quad_splat(limit);
        for (size_t k = 0; k < 3; k++) {
            const bale_quad near = bale_quad_load(node->sides[search->near_side[k]][k] + first);
            const bale_quad far = bale_quad_load(node->sides[1 - search->near_side[k]][k] + first);
            entry = bale_quad_max(entry, (near - search->near_origin[k]) * search->inverse[k]);
            exit = bale_quad_min(exit, (far - search->far_origin[k]) * search->inverse[k]);
        }
        bale_quad_store(distances + first, entry);
        met |= bale_quad_less_equal(entry, exit) << first;
    }
    for (const size_t bottom = search->depth; met; met &= met - 1) {
        const int child = __builtin_ctz(met);
        size_t place = search->depth++;
        for (; place > bottom && search->stack[place - 1].distance < distances[child]; place--)
            search->stack[place] = search->stack[place - 1];
        search->stack[place].child = node->children[child];
        search->stack[place].distance = distances[child];
    }
}

/* The next item, roughly from near to far, that starts within that share of the segment. Or else BALE_NO_ITEM. */
static inline uint32_t bale_bvh_next(const bale_bvh *tree, double share, bale_bvh_search *search)
{
    const float limit = share < 1
                            ? BALE_MIN(search->length, (float)((share - search->first_share) / search->shares_per_unit))
                            : search->length;
    while (search->depth > 0) {
        const uint32_t child = search->stack[--search->depth].child;
        if (search->stack[search->depth].distance > limit)
            continue;
        if (child & BALE_BVH_ITEM)
            return child - BALE_BVH_ITEM;
        bale_bvh_open(&tree->nodes[child], limit, search);
    }
    return BALE_NO_ITEM;
}

/* The same for the items whose bounds may overlap a box. */
void bale_bvh_begin_in(const bale_bvh *tree, const bale_bounds *box, bale_bvh_search *search);

#endif
