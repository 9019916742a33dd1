#include "ifs/chaos.h"

#include "simd/interleave.h"
#include "simd/lookup.h"
#include "simd/philox.h"

#include <string.h>

#if BALE_REAL_BITS == 32
/* No wider than AVX2, since the AVX-512 that bale asks for has no 16-bit lanes. */
typedef int16_t vchoices __attribute__((vector_size(BALE_VECTOR_BITS > 128 ? 32 : 16), aligned(2), may_alias));

enum { CHOICES_PER_DRAW = BALE_STEPS_PER_DRAW * BALE_CHAINS, CHOICE_VECTORS = 4, TOP_BIT = 0x8000 };

/* x86 compares only signed numbers, so both sides have their top bit flipped. */
BALE_INLINE void count_cuts_passed(const bale_game *game, bool marks_ties, vchoices *bits)
{
    vchoices passed[CHOICE_VECTORS];
    vchoices ties[CHOICE_VECTORS];
    BALE_UNROLL
    for (size_t v = 0; v < CHOICE_VECTORS; v++)
        passed[v] = ties[v] = (vchoices){0};
    for (size_t map = 1; map < game->count; map++) {
        const int16_t below = (int16_t)(game->cuts[map] - !marks_ties - TOP_BIT);
        BALE_UNROLL
        for (size_t v = 0; v < CHOICE_VECTORS; v++) {
            passed[v] -= (bits[v] ^ (int16_t)INT16_MIN) > below;
            if (marks_ties)
                ties[v] |= (bits[v] ^ (int16_t)INT16_MIN) == below;
        }
    }
    BALE_UNROLL
    for (size_t v = 0; v < CHOICE_VECTORS; v++)
        bits[v] = passed[v] | ties[v];
}

static void choose(const bale_game *game, uint64_t round, size_t first_step, size_t steps, uint16_t *choices)
{
    uint64_t ids[BALE_CHAINS];
    for (size_t chain = 0; chain < BALE_CHAINS; chain++)
        ids[chain] = round * BALE_CHAINS + chain;
    vstream stream = v_stream(game->key, 0);
    for (size_t step = 0; step < steps; step += BALE_STEPS_PER_DRAW, choices += CHOICES_PER_DRAW) {
        stream.block.low = v_word_splat((first_step + step) / BALE_STEPS_PER_DRAW);
        for (size_t chain = 0; chain < BALE_CHAINS; chain += (size_t)RANDOM_VECTORS * LANES) {
            vbits bits[RANDOM_VECTORS][VALUES_PER_BLOCK];
            v_random_bits(&stream, ids + chain, NULL, NULL, bits);
            BALE_UNROLL
            for (size_t i = 0; i < (size_t)RANDOM_VECTORS * VALUES_PER_BLOCK; i++) {
                const size_t v = i % RANDOM_VECTORS;
                const size_t word = i / RANDOM_VECTORS;
                memcpy(choices + 2 * (word * BALE_CHAINS + chain + v * LANES), &bits[v][word], sizeof(vbits));
            }
        }
        for (size_t v = 0; v < CHOICES_PER_DRAW * sizeof *choices / sizeof(vchoices); v += CHOICE_VECTORS) {
            if (game->has_fine_cuts)
                count_cuts_passed(game, true, (vchoices *)choices + v);
            else
                count_cuts_passed(game, false, (vchoices *)choices + v);
        }
    }
}
#else
#define choose NULL
#endif

#define OWN(either) ((either).BY_PRECISION(f32, f64))

/* A point to a vector, for any number of maps. */
static void play_by_points(const bale_game *game, bale_chains *chains, const uint16_t *choices, size_t steps,
                           real *points)
{
    for (size_t i = 0; i < steps * BALE_CHAINS; i++) {
        real *point = OWN(*chains)[i % BALE_CHAINS];
        vpoint next = *(const vpoint *)OWN(game->maps)[choices[i]][3];
        BALE_UNROLL
        for (size_t k = 0; k < 3; k++)
            v_add_to_point(&next, OWN(game->maps)[choices[i]][k], point[k]);
        *(vpoint *)point = next;
        if (points)
            memcpy(points + 3 * i, &next, 3 * sizeof(real));
    }
}

#if defined(V_HAS_LOOK_UP)
enum { CHAIN_VECTORS = BALE_CHAINS / LANES };

BALE_INLINE void apply_maps(vreal tables[4][3], const uint16_t *choices, vreal point[3])
{
    const vbits maps = v_load_indices(choices);
    const vreal before[] = {point[0], point[1], point[2]};
    BALE_UNROLL
    for (size_t row = 0; row < 3; row++) {
        point[row] = v_look_up(tables[3][row], maps);
        BALE_UNROLL
        for (size_t k = 0; k < 3; k++)
            point[row] = v_fma(v_look_up(tables[k][row], maps), before[k], point[row]);
    }
}

/* A chain to a lane, and each coefficient of all the maps in one register. */
BALE_INLINE void play_by_lanes(const bale_game *game, bale_chains *chains, const uint16_t *choices, size_t steps,
                               real *points, bool streaming)
{
    real numbers[12][LANES] = {{0}};
    real columns[3][BALE_CHAINS];
    for (size_t map = 0; map < game->count; map++)
        for (size_t i = 0; i < 12; i++)
            numbers[i][map] = OWN(game->maps)[map][i / 3][i % 3];
    for (size_t chain = 0; chain < BALE_CHAINS; chain++)
        for (size_t k = 0; k < 3; k++)
            columns[k][chain] = OWN(*chains)[chain][k];
    vreal tables[4][3];
    vreal state[CHAIN_VECTORS][3];
    BALE_UNROLL
    for (size_t i = 0; i < 12; i++)
        tables[i / 3][i % 3] = v_load(numbers[i]);
    BALE_UNROLL
    for (size_t i = 0; i < (size_t)3 * CHAIN_VECTORS; i++)
        state[i / 3][i % 3] = v_load(columns[i % 3] + i / 3 * LANES);
    for (size_t first = 0; first < steps * BALE_CHAINS; first += BALE_CHAINS) {
        BALE_UNROLL
        for (size_t v = 0; v < CHAIN_VECTORS; v++) {
            apply_maps(tables, choices + first + v * LANES, state[v]);
            if (points)
                v_store_interleaved(points + 3 * (first + v * LANES), state[v], streaming);
        }
    }
    BALE_UNROLL
    for (size_t i = 0; i < (size_t)3 * CHAIN_VECTORS; i++)
        v_store(columns[i % 3] + i / 3 * LANES, state[i / 3][i % 3]);
    for (size_t chain = 0; chain < BALE_CHAINS; chain++)
        for (size_t k = 0; k < 3; k++)
            OWN(*chains)[chain][k] = columns[k][chain];
}
#endif

static void play(const bale_game *game, bale_chains *chains, const uint16_t *choices, size_t steps, void *points,
                 bool streaming)
{
#if defined(V_HAS_LOOK_UP)
    if (game->count <= LANES) {
        if (streaming)
            play_by_lanes(game, chains, choices, steps, points, true);
        else
            play_by_lanes(game, chains, choices, steps, points, false);
        return;
    }
#endif
    (void)streaming;
    play_by_points(game, chains, choices, steps, points);
}

const bale_chaos_kernels BALE_BUILD_NAME(bale_chaos_kernels) = {choose, play};
