/* How long a chain takes from the origin to the attractor, and whether f32 can hold it there.
 *
 * Two chains that take the same maps come together, and their gap is changed by the matrices alone. So a few chains are
 * followed, each with such a gap, until all the gaps are small beside the attractor. The choices are fixed, so the
 * answer follows from the maps. */
#include "ifs/chaos.h"

#include "base/memory.h"
#include "simd/stream.h"

#include <float.h>
#include <math.h>
#include <string.h>

#define CLOSE_ENOUGH 0x1p-16  /* as a share of the attractor's size */
#define SMALLEST_SIZE 0x1p-16 /* as a share of its distance, since it may be a point */
#define DIVERGED 0x1p30
#define LARGEST_MIXING_CHANCE 0.9
#define DEVIATIONS_WITHIN_BULK 6
#define FEWEST_STEPS_ACROSS 1024 /* of f32, from one side of the attractor to the other */

enum { CHAINS = 8, STEPS_PER_LOOK = 32, STEPS_TO_SEE_A_RATE = 1 << 12, MOST_STEPS = 1 << 21, STEPS_TO_SCATTER = 6 };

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

static void begin(chains *c, const bale_map *maps, size_t count)
{
    c->maps = maps;
    c->count = count;
    for (size_t i = 0; i < count; i++)
        c->sums[i] = (i ? c->sums[i - 1] : 0) + BALE_MAX(maps[i].weight, 0);
    for (size_t i = 0; i < (size_t)3 * CHAINS; i++) {
        c->points[i / 3][i % 3] = 0;
        c->gaps[i / 3][i % 3] = 2 * bale_coarse_unit(bale_branch_key(1, i)) - 1;
    }
}

typedef struct {
    double gap;       /* the widest, as a share of what it was */
    double far, wide; /* roughly, the attractor's distance from the origin and its size */
} extent;

static extent look(const chains *c, size_t first_axis, size_t end_axis)
{
    extent seen = {0};
    for (size_t chain = 0; chain < CHAINS; chain++) {
        for (size_t k = first_axis; k < end_axis; k++) {
            seen.gap = BALE_MAX(seen.gap, fabs(c->gaps[chain][k]));
            seen.far = BALE_MAX(seen.far, fabs(c->points[chain][k]));
            seen.wide = BALE_MAX(seen.wide, fabs(c->points[chain][k] - c->points[0][k]));
        }
    }
    return seen;
}

static size_t follow_chains(const bale_map *maps, size_t count)
{
    chains c;
    begin(&c, maps, count);
    double earlier_gap = 1; /* at half as many steps */
    for (size_t steps = 1; steps <= MOST_STEPS; steps++) {
        take_step(&c, steps);
        if (steps % STEPS_PER_LOOK)
            continue;
        const extent seen = look(&c, 0, 3);
        /* Twice as many steps leave the square of that gap. */
        if (seen.gap <= CLOSE_ENOUGH && seen.gap * seen.far <= CLOSE_ENOUGH * fmax(seen.wide, SMALLEST_SIZE * seen.far))
            return BALE_BURN_IN * (steps <= BALE_BURN_IN ? 1 : BALE_DIVIDE_UP(2 * steps, BALE_BURN_IN));
        const bool is_milestone = (steps & (steps - 1)) == 0;
        if (!(seen.gap < DIVERGED) ||
            (is_milestone && steps >= STEPS_TO_SEE_A_RATE && seen.gap > earlier_gap * (1 - 1e-9)))
            return BALE_BURN_IN; /* there is no attractor to reach */
        earlier_gap = is_milestone ? seen.gap : earlier_gap;
    }
    return 0;
}

bool bale_attractor_needs_f64(const bale_map *maps, size_t count, size_t burn_in)
{
    chains c;
    begin(&c, maps, count);
    for (size_t steps = 1; steps <= 2 * burn_in; steps++)
        take_step(&c, steps);
    /* Slow maps keep each step's rounding for long. */
    const double roundings = burn_in > BALE_BURN_IN ? (double)burn_in / STEPS_PER_LOOK : 1;
    bool needs = false;
    for (size_t k = 0; k < 3; k++) {
        const extent seen = look(&c, k, k + 1);
        const double steps_across = seen.wide / (seen.far * roundings * FEWEST_STEPS_ACROSS);
        needs |= steps_across > DBL_EPSILON && steps_across < FLT_EPSILON; /* below that it is flat */
    }
    return needs;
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

/* Takes the covariance of chains about their mean through one more step. */
static void scatter(const bale_map *maps, size_t count, double total, const double mean[3], double covariance[3][3])
{
    double next[3][3] = {{0}};
    for (const bale_map *map = maps; map < maps + count; map++) {
        const double chance = BALE_MAX(map->weight, 0) / total;
        double image[] = {mean[0], mean[1], mean[2]};
        double half[3][3];
        apply(map, 1, image);
        memcpy(half, covariance, sizeof half);
        for (size_t k = 0; k < 3; k++)
            apply(map, 0, half[k]);
        for (size_t k = 0; k < 3; k++) {
            double row[] = {half[0][k], half[1][k], half[2][k]};
            apply(map, 0, row);
            for (size_t j = 0; j < 3; j++)
                next[k][j] += chance * (row[j] + (image[k] - mean[k]) * (image[j] - mean[j]));
        }
    }
    memcpy(covariance, next, sizeof next);
}

/* Whether a point is within so many standard deviations along every direction, which is so if this elimination meets
 * only positive pivots. */
static bool is_within(const double point[3], double covariance[3][3], double deviations)
{
    const double least = 0x1p-40 * (covariance[0][0] + covariance[1][1] + covariance[2][2]); /* for a flat attractor */
    double rest[3][3];
    for (size_t i = 0; i < 9; i++)
        rest[i / 3][i % 3] =
            deviations * deviations * covariance[i / 3][i % 3] - point[i / 3] * point[i % 3] + (i % 4 ? 0 : least);
    for (size_t k = 0; k < 3; k++) {
        if (!(rest[k][k] > 0))
            return false;
        for (size_t i = k + 1; i < 3; i++)
            for (size_t j = k + 1; j < 3; j++)
                rest[i][j] -= rest[i][k] * rest[k][j] / rest[k][k];
    }
    return true;
}

/* Whether the usual burn-in is enough although chains come together slowly. It is if they start within the bulk of the
 * attractor, and chance soon scatters them over it. Most systems of random maps are so. */
static bool starts_in_bulk(const bale_map *maps, size_t count)
{
    double total = 0;
    double heaviest = 0;
    for (size_t i = 0; i < count; i++) {
        total += BALE_MAX(maps[i].weight, 0);
        heaviest = BALE_MAX(heaviest, maps[i].weight);
    }
    const bale_map mean = mean_of_burn_in(maps, count, total);
    bool mixes = heaviest <= LARGEST_MIXING_CHANCE * total;
    for (size_t i = 0; i < 9; i++)
        mixes &= fabs(mean.matrix[i / 3][i % 3]) <= CLOSE_ENOUGH;
    double covariance[3][3] = {{0}};
    for (size_t steps = 0; mixes && steps < STEPS_TO_SCATTER; steps++) {
        scatter(maps, count, total, mean.offset, covariance);
        if (is_within(mean.offset, covariance, DEVIATIONS_WITHIN_BULK))
            return true;
    }
    return false;
}

size_t bale_burn_in(const bale_map *maps, size_t count)
{
    return starts_in_bulk(maps, count) ? BALE_BURN_IN : follow_chains(maps, count);
}
