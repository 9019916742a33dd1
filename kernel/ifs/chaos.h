/* The chaos game. Changing a number here changes every seed's points.
 *
 * Each point is a random map of the one before, so one chain of points cannot use SIMD. Points come in rounds, and in a
 * round 32 chains take turns: point i is from chain i mod 32. Each starts at the origin, and its first 128 points are
 * dropped as burn-in, or more if the maps shrink slowly. A map is chosen by 16 bits of Philox, with 32 ids for each
 * round and a block for each 8 steps. So any round can be made alone, and the vector width changes nothing.
 *
 * A map's cut is the least value of those bits that chooses it. Where 16 bits would distort a probability, the rare
 * draw that falls on a cut is decided by 48 more. */
#ifndef BALE_IFS_CHAOS_H
#define BALE_IFS_CHAOS_H

#include "lang/ifs/ifs.h"
#include "simd/backend.h"

enum {
    BALE_CHAINS = 32,
    BALE_BURN_IN = 128,
    BALE_POINTS_PER_ROUND = 1 << 17,
    BALE_STEPS_PER_DRAW = 8,
    BALE_DEFAULT_POINTS = 1000000,
    BALE_ON_A_CUT = UINT16_MAX /* in place of a choice */
};

typedef struct {
    bale_backend backend;
    bale_precision precision;
    uint64_t key;
    size_t count;
    size_t burn_in;               /* steps that are dropped: a multiple of BALE_BURN_IN */
    uint16_t cuts[BALE_MAX_MAPS]; /* a map is chosen if the bits are at least its cut, and less than the next */
    bool has_fine_cuts;
    uint64_t fine_cuts[BALE_MAX_MAPS]; /* whose top bits those are */
    /* The three columns of each matrix and then the offset, each padded to four numbers. */
    union {
        _Alignas(32) float f32[BALE_MAX_MAPS][4][4];
        double f64[BALE_MAX_MAPS][4][4];
    } maps;
} bale_game;

typedef union {
    _Alignas(32) float f32[BALE_CHAINS][4];
    double f64[BALE_CHAINS][4];
} bale_chains;

typedef struct {
    /* The maps of whole draws from a step on, as choices[step][chain]. Only the f32 build has this. */
    void (*choose)(const bale_game *game, uint64_t round, size_t first_step, size_t steps, uint16_t *choices);
    /* Into points[step][chain][3], unless that is NULL. If `streaming`, they are aligned and bypass the caches. */
    void (*play)(const bale_game *game, bale_chains *chains, const uint16_t *choices, size_t steps, void *points,
                 bool streaming);
} bale_chaos_kernels;

BALE_DEFINE_KERNEL_LOOKUP(bale_chaos_kernels)

/* The steps that each chain drops, or 0 if too many are needed. */
size_t bale_burn_in(const bale_map *maps, size_t count);

/* Whether it lies so far out, for its size along some axis, that f32 would blur it. */
bool bale_attractor_needs_f64(const bale_map *maps, size_t count, size_t burn_in);

/* The game's back end and precision have been set. */
void bale_game_prepare(bale_game *game, const bale_map *maps, size_t count, size_t burn_in, uint64_t seed);

/* The map of one turn of a round, in plain scalar code. */
size_t bale_choose_map(const bale_game *game, uint64_t round, size_t turn);

/* The first so many points of a round, or of the game. False, with only some of them made, if one is not finite. */
bool bale_play_round(const bale_game *game, uint64_t round, size_t count, void *points, bool streaming);
bool bale_play(const bale_game *game, size_t count, void *points);

/* The same round, in plain scalar code and in double. */
bool bale_reference_round(const bale_game *game, uint64_t round, size_t count, void *points);

typedef struct {
    bale_game game;
    int64_t points;
    int threads;
} bale_ifs_binding;

/* With no precision, it takes f32 unless the attractor is too far out for that. */
bale_status bale_ifs_bind(const bale_ifs *ifs, const bale_swarm_options *options, bale_ifs_binding *binding);

#define bale_refuse_divergence(ifs, game) \
    bale_fail(BALE_EFILE, "%s diverges: its points grow too large for %s, since its maps do not shrink on average", \
              (ifs)->path, bale_precision_name((game)->precision))

#endif
