#include "ifs/chaos.h"

#include "base/host.h"
#include "base/memory.h"
#include "base/tasks.h"
#include "simd/stream.h"

#include <inttypes.h>
#include <math.h>
#include <stdatomic.h>
#include <string.h>

enum { STEPS_PER_BATCH = BALE_BURN_IN, CHANCES = 1 << 16, BEYOND_THE_CACHES = 32 * BALE_MEBIBYTE };

#define WORST_ROUNDED_CHANCE 0.01 /* as a share of itself */

/* Turns to the cuts of 64 bits if those of 16 distort any map's probability. */
static void refine_cuts(bale_game *game)
{
    game->has_fine_cuts = false;
    for (size_t i = 0; i < game->count; i++) {
        const bool is_last = i + 1 == game->count;
        const double chances = (is_last ? CHANCES : game->cuts[i + 1]) - game->cuts[i];
        const double wanted = (double)((is_last ? UINT64_MAX : game->fine_cuts[i + 1]) - game->fine_cuts[i]) * 0x1p-48;
        game->has_fine_cuts |= fabs(chances - wanted) > WORST_ROUNDED_CHANCE * wanted;
    }
    for (size_t i = 0; game->has_fine_cuts && i < game->count; i++)
        game->cuts[i] = (uint16_t)(game->fine_cuts[i] >> 48);
}

void bale_game_prepare(bale_game *game, const bale_map *maps, size_t count, size_t burn_in, uint64_t seed)
{
    const bale_precision storage = game->backend == BALE_BACKEND_REFERENCE ? BALE_F64 : game->precision;
    double total = 0;
    size_t left = 0;
    for (const bale_map *map = maps; map < maps + count; map++) {
        total += map->weight;
        left += map->weight > 0;
    }
    game->key = bale_branch_key(0, seed);
    game->count = 0;
    game->burn_in = burn_in;
    double before = 0;
    for (const bale_map *map = maps; map < maps + count; map++) {
        if (map->weight <= 0)
            continue;
        game->fine_cuts[game->count] = (uint64_t)(fmin(before / total, 1 - 0x1p-53) * 0x1p64);
        const size_t least = game->count ? game->cuts[game->count - 1] + 1U : 0;
        const size_t cut = (size_t)(before / total * CHANCES + 0.5);
        before += map->weight;
        game->cuts[game->count] = (uint16_t)BALE_MIN(BALE_MAX(cut, least), CHANCES - left);
        left--;
        for (size_t i = 0; i < 16; i++) {
            const size_t row = i % 4;
            const double *number = i < 12 ? &map->matrix[row % 3][i / 4] : &map->offset[row % 3];
            bale_real_set(&game->maps, storage, 16 * game->count + i, row < 3 ? *number : 0);
        }
        game->count++;
    }
    refine_cuts(game);
}

/* What is not finite stays so, whatever map comes next. */
static bool are_finite(const bale_chains *chains, bale_precision precision)
{
    bool all = true;
    for (size_t i = 0; i < (size_t)4 * BALE_CHAINS; i++)
        all &= isfinite(bale_real_get(chains, precision, i)) != 0;
    return all;
}

static void break_ties(const bale_game *game, uint64_t round, size_t first_turn, size_t turns, uint16_t *choices)
{
    const char *end = (const char *)(choices + turns);
    for (const char *at = (const char *)choices; (at = memchr(at, UINT8_MAX, (size_t)(end - at))); at++) {
        const size_t turn = (size_t)(at - (const char *)choices) / sizeof *choices;
        if (choices[turn] == BALE_ON_A_CUT)
            choices[turn] = (uint16_t)bale_choose_map(game, round, first_turn + turn);
    }
}

bool bale_play_round(const bale_game *game, uint64_t round, size_t count, void *points, bool streaming)
{
    if (game->backend == BALE_BACKEND_REFERENCE)
        return bale_reference_round(game, round, count, points);
    const bale_chaos_kernels *kernels = bale_chaos_kernels_for(game->backend, game->precision);
    const size_t point_size = 3 * bale_real_size(game->precision);
    const size_t end_step = game->burn_in + BALE_DIVIDE_UP(count, BALE_CHAINS);
    _Alignas(BALE_CACHE_LINE) uint16_t choices[STEPS_PER_BATCH * BALE_CHAINS];
    bale_chains chains = {.f64 = {{0}}};
    for (size_t step = 0; step < end_step; step += STEPS_PER_BATCH) {
        const size_t steps = BALE_MIN(end_step - step, STEPS_PER_BATCH);
        const size_t whole_steps = BALE_MIN(game->burn_in + count / BALE_CHAINS - step, steps);
        char *out = step < game->burn_in ? NULL : (char *)points + (step - game->burn_in) * BALE_CHAINS * point_size;
        bale_chaos_kernels_for(game->backend, BALE_F32)->choose(game, round, step, steps, choices);
        if (game->has_fine_cuts)
            break_ties(game, round, step * BALE_CHAINS, steps * BALE_CHAINS, choices);
        kernels->play(game, &chains, choices, whole_steps, out, streaming);
        if (out && whole_steps < steps) {
            double last[BALE_CHAINS][3];
            kernels->play(game, &chains, choices + whole_steps * BALE_CHAINS, 1, last, false);
            memcpy(out + whole_steps * BALE_CHAINS * point_size, last, count % BALE_CHAINS * point_size);
        }
        if (!are_finite(&chains, game->precision))
            return false;
    }
    if (streaming)
        atomic_thread_fence(memory_order_seq_cst);
    return true;
}

typedef struct {
    const bale_game *game;
    size_t count;
    char *points;
} cloud;

/* Its only failure is divergence, which the caller puts into words. */
static bale_status fill_round(void *context, size_t round, int thread)
{
    (void)thread;
    const cloud *c = context;
    const size_t first = round * BALE_POINTS_PER_ROUND;
    const size_t point_size = 3 * bale_real_size(c->game->precision);
    const bool streaming = c->count * point_size > BEYOND_THE_CACHES && (uintptr_t)c->points % BALE_CACHE_LINE == 0;
    return bale_play_round(c->game, round, BALE_MIN(c->count - first, BALE_POINTS_PER_ROUND),
                           c->points + first * point_size, streaming)
               ? BALE_OK
               : BALE_EFILE;
}

static bool play_on_threads(const bale_game *game, size_t count, void *points, int threads)
{
    return bale_parallel_for(BALE_DIVIDE_UP(count, BALE_POINTS_PER_ROUND), threads, fill_round,
                             &(cloud){game, count, points}) == BALE_OK;
}

bool bale_play(const bale_game *game, size_t count, void *points) { return play_on_threads(game, count, points, 1); }

bale_status bale_ifs_bind(const bale_ifs *ifs, const bale_swarm_options *options, bale_ifs_binding *binding)
{
    bale_game *game = &binding->game;
    binding->points = options->turtles == BALE_FROM_MODEL ? BALE_DEFAULT_POINTS : options->turtles;
    binding->threads = options->threads ? options->threads : bale_default_threads();
    const size_t burn_in = bale_burn_in(ifs->sets->maps, ifs->sets->count);
    if (burn_in == 0)
        return bale_fail(BALE_EFILE, "the maps of %s shrink too slowly: a million steps do not reach its attractor",
                         ifs->path);
    game->precision = options->precision;
    if (!game->precision)
        game->precision = bale_attractor_needs_f64(ifs->sets->maps, ifs->sets->count, burn_in) ? BALE_F64 : BALE_F32;
    if (binding->points < 1)
        return bale_fail(BALE_EARGUMENT, "points must be at least 1, not %" PRId64, binding->points);
    BALE_TRY(bale_check_run(game->precision, binding->threads));
    BALE_TRY(bale_backend_choose(options->backend, &game->backend));
    bale_game_prepare(game, ifs->sets->maps, ifs->sets->count, burn_in, options->has_seed ? options->seed : 0);
    return BALE_OK;
}

bale_status bale_ifs_fill(const bale_ifs *ifs, const bale_swarm_options *options, void *points)
{
    if (!ifs || !options || !points)
        return bale_null_argument();
    bale_ifs_binding binding;
    bale_swarm_options resolved = *options;
    resolved.precision = options->precision ? options->precision : BALE_F32; /* the caller's array has a type already */
    BALE_TRY(bale_ifs_bind(ifs, &resolved, &binding));
    return play_on_threads(&binding.game, (size_t)binding.points, points, binding.threads)
               ? BALE_OK
               : bale_refuse_divergence(ifs, &binding.game);
}
