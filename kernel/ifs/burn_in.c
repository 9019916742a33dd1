/* How long a chain takes from the origin to the attractor.
 *
 * Two chains that take the same maps come together, and their gap is changed by the matrices alone. So a few chains are
 * followed, each with such a gap, until all the gaps are small beside the attractor. The choices are fixed, so the
 * answer follows from the maps. */
#include "ifs/chaos.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <math.h>

#define CLOSE_ENOUGH 0x1p-16  /* as a share of the attractor's size */
#define SMALLEST_SIZE 0x1p-16 /* as a share of its distance, since it may be a point */
#define DIVERGED 0x1p30
#define LARGEST_MIXING_CHANCE 0.9
#define JUMPS_WITHIN_BULK 8

enum { CHAINS = 8, STEPS_PER_LOOK = 32, STEPS_TO_SEE_A_RATE = 1 << 12, MOST_STEPS = 1 << 21 };

typedef struct {
    const bale_map *maps;
    size_t count;
    double sums[BALE_MAX_MAPS]; /* of the weights up to each */
    double points[CHAINS][3], gaps[CHAINS][3];
} chains;

static void apply(const bale_map *map, double offsets, double a[3])
{
    const double before[] = {a[0], a[1], a[2]};
    for (size_t k = 0; k < 3; k++)
        a[k] = map->matrix[k][0] * before[0] + map->matrix[k][1] * before[1] + map->matrix[k][2] * before[2] +
               offsets * map->offset[k];
}

static void take_step(chains *c, size_t step)
{
    for (size_t chain = 0; chain < CHAINS; chain++) {
        const double draw = bale_coarse_unit(bale_branch_key(0, step * CHAINS + chain)) * c->sums[c->count - 1];
        size_t map = 0;
        for (size_t i = 0; i + 1 < c->count; i++)
            map += draw >= c->sums[i];
        apply(&c->maps[map], 1, c->points[chain]);
        apply(&c->maps[map], 0, c->gaps[chain]);
    }
}

/* Returns the widest gap, as a share of what it was. */
static double look(const chains *c, bale_approach *approach)
{
    double gap = 0;
    approach->far = approach->wide = 0;
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t k = 0; k < 3; k++) {
            gap = BALE_MAX(gap, fabs(c->gaps[chain][k]));
            approach->far = BALE_MAX(approach->far, fabs(c->points[chain][k]));
            approach->wide = BALE_MAX(approach->wide, fabs(c->points[chain][k] - c->points[0][k]));
        }
    }
    return gap;
}

bale_approach bale_approach_attractor(const bale_map *maps, size_t count)
{
    chains c;
    c.maps = maps;
    c.count = count;
    for (size_t i = 0; i < count; i++)
        c.sums[i] = (i ? c.sums[i - 1] : 0) + BALE_MAX(maps[i].weight, 0);
    for (size_t i = 0; i < (size_t)3 * CHAINS; i++) {
        c.points[i / 3][i % 3] = 0;
        c.gaps[i / 3][i % 3] = 2 * bale_coarse_unit(bale_branch_key(1, i)) - 1;
    }
    bale_approach approach = {BALE_BURN_IN, 0, 0};
    double earlier_gap = 1; /* at half as many steps */
    for (size_t steps = 1; steps <= MOST_STEPS; steps++) {
        take_step(&c, steps);
        if (steps % STEPS_PER_LOOK)
            continue;
        const double gap = look(&c, &approach);
        if (gap <= CLOSE_ENOUGH &&
            gap * approach.far <= CLOSE_ENOUGH * fmax(approach.wide, SMALLEST_SIZE * approach.far)) {
            /* Twice as many steps leave the square of that gap. */
            approach.burn_in *= steps <= BALE_BURN_IN ? 1 : BALE_DIVIDE_UP(2 * steps, BALE_BURN_IN);
            return approach;
        }
        const bool is_milestone = (steps & (steps - 1)) == 0;
        if (!(gap < DIVERGED) || (is_milestone && steps >= STEPS_TO_SEE_A_RATE && gap > earlier_gap * (1 - 1e-9)))
            return (bale_approach){BALE_BURN_IN, 0, 0}; /* there is no attractor to reach */
        earlier_gap = is_milestone ? gap : earlier_gap;
    }
    approach.burn_in = 0;
    return approach;
}

/* The map that takes the mean of many chains through the usual burn-in. */
static bale_map mean_of_burn_in(const bale_map *maps, size_t count, double total)
{
    bale_map mean = {.weight = 1};
    for (const bale_map *map = maps; map < maps + count; map++) {
        const double chance = BALE_MAX(map->weight, 0) / total;
        for (size_t k = 0; k < 3; k++) {
            mean.offset[k] += chance * map->offset[k];
            for (size_t j = 0; j < 3; j++)
                mean.matrix[k][j] += chance * map->matrix[k][j];
        }
    }
    for (size_t steps = 1; steps < BALE_BURN_IN; steps *= 2) {
        const bale_map half = mean;
        apply(&half, 1, mean.offset);
        for (size_t k = 0; k < 3; k++)
            for (size_t j = 0; j < 3; j++)
                mean.matrix[k][j] = half.matrix[k][0] * half.matrix[0][j] + half.matrix[k][1] * half.matrix[1][j] +
                                    half.matrix[k][2] * half.matrix[2][j];
    }
    return mean;
}

/* Chains need not come together if chance scatters them faster, over an attractor in whose bulk they start: it is then
 * filled in along whatever shrinks slowly. Most systems of random maps are so. */
static bool starts_in_bulk(const bale_map *maps, size_t count)
{
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += BALE_MAX(maps[i].weight, 0);
    const bale_map mean = mean_of_burn_in(maps, count, total);
    double squared_jumps[3] = {0};
    bool does = true;
    for (const bale_map *map = maps; map < maps + count; map++) {
        double image[] = {mean.offset[0], mean.offset[1], mean.offset[2]};
        apply(map, 1, image);
        for (size_t k = 0; k < 3; k++)
            squared_jumps[k] +=
                BALE_MAX(map->weight, 0) / total * (image[k] - mean.offset[k]) * (image[k] - mean.offset[k]);
        does &= map->weight <= LARGEST_MIXING_CHANCE * total;
    }
    for (size_t i = 0; i < 9; i++)
        does &= fabs(mean.matrix[i / 3][i % 3]) <= CLOSE_ENOUGH;
    for (size_t k = 0; k < 3; k++)
        does &= fabs(mean.offset[k]) <= JUMPS_WITHIN_BULK * sqrt(squared_jumps[k]);
    return does;
}

size_t bale_burn_in(const bale_map *maps, size_t count)
{
    return starts_in_bulk(maps, count) ? BALE_BURN_IN : bale_approach_attractor(maps, count).burn_in;
}
