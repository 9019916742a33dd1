/* A bounding volume hierarchy with eight children to a node, each of which is a node or one item.
 *
 * Its boxes are floats, in units of the whole's size, and err on the large side. So a search gives every item that it
 * should, and a few more. It is balanced, so its depth is the logarithm of the count. */
#ifndef BALE_SPATIAL_BVH_H
#define BALE_SPATIAL_BVH_H

#include "simd/floats.h"
#include "spatial/bounds.h"

enum { BALE_BVH_WIDTH = 8, BALE_BVH_DEPTH = 10 };
#define BALE_BVH_ITEM 0x80000000U /* marks a child that is one */
#define BALE_NO_ITEM UINT32_MAX
#define BALE_BVH_SLOWEST 0x1p-40 /* part of a direction, so that its inverse is finite */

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

/* In the tree's units. The two origins differ by a margin. */
typedef struct {
    float near_origin[3], far_origin[3], inverse[3];
} bale_bvh_ray;

/* A bit for each child whose box the ray enters within the limit, and the distances to them. */
static inline unsigned bale_bvh_children_met(const bale_bvh_node *node, const bale_bvh_ray *ray, float limit,
                                             float distances[BALE_BVH_WIDTH])
{
    unsigned met = 0;
    for (size_t first = 0; first < BALE_BVH_WIDTH; first += BALE_FLOAT_LANES) {
        bale_floats entry = bale_floats_splat(0);
        bale_floats exit = bale_floats_splat(limit);
#pragma GCC unroll 3
        for (size_t k = 0; k < 3; k++) {
            const size_t side = signbit(ray->inverse[k]) != 0;
            const bale_floats near = bale_floats_load(node->sides[side][k] + first);
            const bale_floats far = bale_floats_load(node->sides[1 - side][k] + first);
            entry = bale_floats_max(entry, (near - ray->near_origin[k]) * ray->inverse[k]);
            exit = bale_floats_min(exit, (far - ray->far_origin[k]) * ray->inverse[k]);
        }
        bale_floats_store(distances + first, entry);
        met |= bale_floats_less_equal(entry, exit) << first;
    }
    return met;
}

/* A search along a segment, which may be a point. */
typedef struct {
    bale_bvh_ray ray;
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
    unsigned met = bale_bvh_children_met(node, &search->ray, limit, distances);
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
