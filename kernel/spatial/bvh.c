#include "spatial/bvh.h"

#include <stdlib.h>
#include <string.h>

#define SLACK 0x1p-20 /* in units of the whole, which is several times what the floats can round by */

typedef struct {
    float centre[3];
    uint32_t item;
} entry;

typedef struct {
    bale_bvh *tree;
    const bale_bounds *items;
    uint32_t node_count;
} builder;

static double to_units(const bale_bvh *tree, double x, size_t axis) { return (x - tree->centre[axis]) * tree->scale; }

static size_t widest_axis(const entry *entries, size_t count)
{
    float low[] = {INFINITY, INFINITY, INFINITY};
    float high[] = {-INFINITY, -INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < 3; k++) {
            low[k] = BALE_MIN(low[k], entries[i].centre[k]);
            high[k] = BALE_MAX(high[k], entries[i].centre[k]);
        }
    }
    const size_t wider = high[1] - low[1] > high[0] - low[0];
    return high[2] - low[2] > high[wider] - low[wider] ? 2 : wider;
}

/* Quickselect: puts the `wanted` lowest along the widest axis first. */
static void partition(entry *entries, size_t count, size_t wanted)
{
    const size_t axis = widest_axis(entries, count);
    uint64_t random = count;
    for (ptrdiff_t first = 0, last = (ptrdiff_t)count - 1; first < last;) {
        random = random * 6364136223846793005U + 1;
        const float pivot = entries[first + (ptrdiff_t)((random >> 33) % (uint64_t)(last - first + 1))].centre[axis];
        ptrdiff_t up = first;
        ptrdiff_t down = last;
        while (up <= down) {
            while (entries[up].centre[axis] < pivot)
                up++;
            while (entries[down].centre[axis] > pivot)
                down--;
            if (up > down)
                break;
            const entry swapped = entries[up];
            entries[up++] = entries[down];
            entries[down--] = swapped;
        }
        last = (ptrdiff_t)wanted <= down ? down : last;
        first = (ptrdiff_t)wanted > down ? BALE_MAX(up, first + 1) : first;
        if ((ptrdiff_t)wanted > down && (ptrdiff_t)wanted < up)
            return;
    }
}

/* Into runs of that length, and a last that may be shorter. */
static void divide(entry *entries, size_t count, size_t length)
{
    if (count <= length || length == 1)
        return;
    const size_t half = BALE_DIVIDE_UP(count, length) / 2 * length;
    partition(entries, count, half);
    divide(entries, half, length);
    divide(entries + half, count - half, length);
}

/* Returns its number. All its children but the last are full. */
static uint32_t add_node(builder *b, entry *entries, size_t count, bale_bounds *whole)
{
    const uint32_t number = b->node_count++;
    bale_bvh_node *node = &b->tree->nodes[number];
    size_t length = 1;
    while (length * BALE_BVH_WIDTH < count)
        length *= BALE_BVH_WIDTH;
    divide(entries, count, length);
    for (size_t child = 0; child < BALE_BVH_WIDTH; child++) {
        const size_t own = child * length < count ? BALE_MIN(count - child * length, length) : 0;
        bale_bounds bounds = own == 1 ? b->items[entries[child * length].item] : BALE_NO_BOUNDS;
        node->children[child] = own == 1 ? entries[child * length].item + BALE_BVH_ITEM : 0;
        if (own > 1)
            node->children[child] = add_node(b, entries + child * length, own, &bounds);
        for (size_t k = 0; k < 3; k++) {
            node->sides[0][k][child] = (float)(to_units(b->tree, bounds.low[k], k) - SLACK);
            node->sides[1][k][child] = (float)(to_units(b->tree, bounds.high[k], k) + SLACK);
        }
        bale_bounds_include(whole, bounds.low, bounds.high);
    }
    return number;
}

bale_status bale_bvh_build(bale_bvh *tree, const bale_bounds *items, size_t count)
{
    *tree = (bale_bvh){bale_allocate_aligned(count / (BALE_BVH_WIDTH - 1) + BALE_BVH_DEPTH, sizeof *tree->nodes),
                       .bounds = BALE_NO_BOUNDS};
    entry *entries = tree->nodes ? calloc(count, sizeof *entries) : NULL;
    if (!entries)
        return bale_out_of_memory();
    for (size_t i = 0; i < count; i++)
        bale_bounds_include(&tree->bounds, items[i].low, items[i].high);
    for (size_t k = 0; k < 3; k++)
        tree->centre[k] = (tree->bounds.low[k] + tree->bounds.high[k]) / 2;
    tree->scale = 1 / fmax(bale_longest_side(&tree->bounds), 1e-200);
    for (size_t i = 0; i < count; i++) {
        entries[i].item = (uint32_t)i;
        for (size_t k = 0; k < 3; k++)
            entries[i].centre[k] = (float)to_units(tree, (items[i].low[k] + items[i].high[k]) / 2, k);
    }
    bale_bounds whole = BALE_NO_BOUNDS;
    add_node(&(builder){tree, items, 0}, entries, count, &whole);
    free(entries);
    return BALE_OK;
}

/* Cuts a segment down to the shares of it that lie near the tree. False if there are none. */
static bool clip(const bale_bvh *tree, const double from[3], const double by[3], double margin, double shares[2])
{
    for (size_t k = 0; k < 3; k++) {
        const double below = tree->bounds.low[k] - margin - from[k];
        const double above = tree->bounds.high[k] + margin - from[k];
        if (below <= BALE_MIN(by[k], 0) && above >= BALE_MAX(by[k], 0))
            continue;
        if (!(below <= BALE_MAX(by[k], 0) && above >= BALE_MIN(by[k], 0)))
            return false;
        shares[0] = fmax(shares[0], (by[k] > 0 ? below : above) / by[k]);
        shares[1] = fmin(shares[1], (by[k] > 0 ? above : below) / by[k]);
    }
    return shares[0] <= shares[1];
}

void bale_bvh_begin(const bale_bvh *tree, const double from[3], const double by[3], double margin,
                    bale_bvh_search *search)
{
    double shares[] = {0, 1};
    search->length = 0;
    search->depth = clip(tree, from, by, margin, shares);
    search->first_share = shares[0];
    search->shares_per_unit = 1;
    if (search->depth == 0)
        return;
    const double longest = BALE_MAX(bale_largest3(by), 1e-300);
    const double padding = BALE_MIN(margin * tree->scale, 0x1p20) * (1 + SLACK);
    search->shares_per_unit = 1 / BALE_MAX(longest * tree->scale, 1e-30);
    search->length = (float)BALE_MIN((shares[1] - shares[0]) * longest * tree->scale, 0x1p22);
    for (size_t k = 0; k < 3; k++) {
        const double origin = BALE_MIN(BALE_MAX(to_units(tree, from[k] + shares[0] * by[k], k), -0x1p20), 0x1p20);
        const float rate = (float)(by[k] / longest);
        search->ray.inverse[k] = (rate < 0 ? -1.0F : 1.0F) / BALE_MAX(fabsf(rate), (float)BALE_BVH_SLOWEST);
        search->ray.near_origin[k] = (float)(rate < 0 ? origin - padding : origin + padding);
        search->ray.far_origin[k] = (float)(rate < 0 ? origin + padding : origin - padding);
    }
    memset(search->stack, 0, sizeof *search->stack);
}

/* A box is a point with a margin of its own along each axis. */
void bale_bvh_begin_in(const bale_bvh *tree, const bale_bounds *box, bale_bvh_search *search)
{
    search->first_share = search->length = 0;
    search->shares_per_unit = 1;
    search->depth = 1;
    for (size_t k = 0; k < 3; k++) {
        search->ray.inverse[k] = 1;
        search->ray.near_origin[k] = (float)BALE_MIN(BALE_MAX(to_units(tree, box->high[k], k), -2), 2);
        search->ray.far_origin[k] = (float)BALE_MIN(BALE_MAX(to_units(tree, box->low[k], k), -2), 2);
    }
    memset(search->stack, 0, sizeof *search->stack);
}
