/* The classes of an IFS: those that were read, or else random maps that pass the filters. */
#include "dataset/sampler.h"

#include "ifs/chaos.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_CANDIDATES = 10000 }; /* for one class */

static double determinant(const bale_map *map, int dimensions)
{
    const double(*m)[3] = map->matrix;
    const double of_plane = m[0][0] * m[1][1] - m[0][1] * m[1][0];
    if (dimensions == 2)
        return of_plane;
    return m[2][0] * (m[0][1] * m[1][2] - m[0][2] * m[1][1]) - m[2][1] * (m[0][0] * m[1][2] - m[0][2] * m[1][0]) +
           m[2][2] * of_plane;
}

static void make_candidate(const bale_sampler *sampler, uint64_t which, uint64_t number, bale_class *candidate)
{
    const bale_options *recipe = &sampler->recipe;
    const uint64_t seed = candidate->seed = bale_branch_key(bale_key_for(sampler, BALE_KEY_OF_CLASSES, which), number);
    uint64_t draws = 0;
    candidate->count =
        (size_t)recipe->maps[0] + bale_branch_key(seed, draws++) % (uint64_t)(recipe->maps[1] - recipe->maps[0] + 1);
    double total = 0;
    for (bale_map *map = candidate->maps; map < candidate->maps + candidate->count; map++) {
        *map = (bale_map){.weight = 0};
        for (size_t column = 0; column < bale_coefficient_count(sampler->dimensions); column++)
            *bale_coefficient(map, sampler->dimensions, column) =
                2 * bale_fine_unit(bale_branch_key(seed, draws++)) - 1;
        map->weight = fmax(fabs(determinant(map, sampler->dimensions)), 0x1p-100);
        total += map->weight;
    }
    for (size_t i = 0; i < candidate->count; i++)
        candidate->maps[i].weight /= total;
}

void bale_class_of(const bale_sampler *sampler, uint64_t number, bale_class *found)
{
    if (sampler->searches) {
        memcpy(found->rejections, sampler->searches[number].rejections, sizeof found->rejections);
        make_candidate(sampler, number, bale_rejections_in_all(found->rejections), found);
        return;
    }
    found->count = sampler->ifs->sets[number].count;
    memcpy(found->maps, sampler->ifs->sets[number].maps, found->count * sizeof *found->maps);
}

bool bale_play_cloud(const bale_sampler *sampler, const bale_class *of, uint64_t seed, double reach, bale_figure *cloud)
{
    bale_game game;
    game.backend = sampler->backend;
    game.precision = sampler->precision;
    bale_game_prepare(&game, of->maps, of->count, bale_burn_in(of->maps, of->count), seed);
    if (game.burn_in == 0 || !bale_play(&game, cloud->point_count, cloud->arrays.points))
        return false;
    if (cloud->point_count == 0)
        return true;
    double offset = 0;
    for (size_t i = 0; i < 3 * of->count; i++)
        offset = fmax(offset, fabs(of->maps[i / 3].offset[i % 3]));
    bool is_near = bale_find_bounds(cloud);
    for (size_t k = 0; k < 6; k++)
        is_near &= fabs(cloud->bounds[k]) / reach <= offset;
    return is_near;
}

static bale_status try_candidates(const bale_sampler *sampler, uint64_t which, bale_figure *cloud)
{
    bale_class_search searched = {0};
    for (uint64_t number = 0; number < MOST_CANDIDATES; number++) {
        bale_class candidate;
        make_candidate(sampler, which, number, &candidate);
        bale_rejection verdict = BALE_DIVERGED;
        if (bale_play_cloud(sampler, &candidate, candidate.seed, BALE_REACH_OF_CANDIDATES, cloud))
            BALE_TRY(bale_filter(&sampler->recipe, cloud, &verdict));
        BALE_TRY(bale_check_interrupt()); /* which looks like divergence */
        if (verdict == BALE_ACCEPTED) {
            searched.is_found = true;
            sampler->searches[which] = searched;
            return BALE_OK;
        }
        searched.rejections[verdict]++;
    }
    return bale_fail(BALE_EARGUMENT, "none of the %d candidates for class %" PRIu64 " passed the filters: %s",
                     MOST_CANDIDATES, which, bale_rejections_text(searched.rejections).text);
}

typedef struct {
    const bale_sampler *sampler;
    bale_share share;
    _Atomic uint64_t *found;
} search;

static bale_status find_class(void *context, size_t number, int thread)
{
    (void)thread;
    const search *s = context;
    const uint64_t which = number * s->share.count + s->share.index;
    if (s->sampler->searches[which].is_found)
        return BALE_OK;
    bale_figure cloud = bale_empty_figure(s->sampler);
    cloud.point_count = (size_t)s->sampler->recipe.candidate_points;
    bale_status status = bale_figure_allocate(&cloud);
    if (status == BALE_OK)
        status = try_candidates(s->sampler, which, &cloud);
    bale_figure_free(&cloud);
    ++*s->found;
    return status;
}

bale_status bale_search_classes(const bale_sampler *sampler, bale_share share, int threads, bale_pause pause,
                                _Atomic uint64_t *found)
{
    const size_t count = bale_share_size(sampler->class_count, share);
    size_t next = 0;
    while (next < count && sampler->searches[next * share.count + share.index].is_found)
        next++;
    return bale_parallel_for_from(&next, count, threads, find_class, &(search){sampler, share, found}, pause);
}

uint64_t bale_classes_found(const bale_sampler *sampler)
{
    uint64_t found = 0;
    for (uint64_t i = 0; i < sampler->class_count; i++)
        found += sampler->searches[i].is_found;
    return found;
}
