#include "ifs/chaos.h"

#include "reference/draws.h"
#include "simd/stream.h"

#include <math.h>

/* A block has the first words of the round's ids, then their second words, and so on. Each word is two choices. */
size_t bale_choose_map(const bale_game *game, uint64_t round, size_t turn)
{
    const size_t per_block = (size_t)BALE_STEPS_PER_DRAW * BALE_CHAINS;
    const size_t word = turn % per_block / 2;
    const uint64_t id = round * BALE_CHAINS + word % BALE_CHAINS;
    uint32_t words[] = {(uint32_t)(turn / per_block), (uint32_t)id, 0, (uint32_t)(id >> 32)};
    bale_scalar_philox(words, game->key);
    const uint16_t bits = (uint16_t)(words[word / BALE_CHAINS] >> turn % 2 * 16);
    size_t map = game->count - 1;
    const uint64_t fine_bits = (uint64_t)bits << 48 | bale_branch_key(bale_branch_key(game->key, round), turn) >> 16;
    while (game->has_fine_cuts ? game->fine_cuts[map] > fine_bits : game->cuts[map] > bits)
        map--;
    return map;
}

bool bale_reference_round(const bale_game *game, uint64_t round, size_t count, void *points)
{
    const size_t dropped = game->burn_in * BALE_CHAINS;
    double chains[BALE_CHAINS][3] = {{0}};
    for (size_t turn = 0; turn < dropped + count; turn++) {
        const double(*map)[4] = game->maps.f64[bale_choose_map(game, round, turn)];
        double *point = chains[turn % BALE_CHAINS];
        const double before[] = {point[0], point[1], point[2]};
        for (size_t k = 0; k < 3; k++) {
            point[k] = map[3][k] + map[0][k] * before[0] + map[1][k] * before[1] + map[2][k] * before[2];
            if (!isfinite(game->precision == BALE_F32 ? (float)point[k] : point[k]))
                return false;
            if (turn >= dropped)
                bale_real_set(points, game->precision, 3 * (turn - dropped) + k, point[k]);
        }
    }
    return true;
}
