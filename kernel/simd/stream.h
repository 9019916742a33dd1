/* Where a random number comes from. Changing anything here changes every seed's results.
 *
 * Each draw in a model's text, its site, has a stream of its own for each turtle. Philox4x32-7 makes block n of that
 * stream from the counter (n low, id low, n high, id high). A block holds four f32 values or two f64 ones, and the
 * stream is indexed by the innermost loop: the step, or the iteration of a `repeat`. The seed, the indices of the
 * outer loops and the site are hashed into the key. So no draw depends on whether any other was made. */
#ifndef BALE_SIMD_STREAM_H
#define BALE_SIMD_STREAM_H

#include <stdint.h>

#define BALE_PHILOX_ROUNDS 7
#define BALE_PHILOX_MULTIPLIER_0 0xD2511F53U
#define BALE_PHILOX_MULTIPLIER_1 0xCD9E8D57U
#define BALE_PHILOX_KEY_STEP_0 0x9E3779B9U
#define BALE_PHILOX_KEY_STEP_1 0xBB67AE85U
#define BALE_SPLITMIX_STEP 0x9E3779B97F4A7C15U
#define BALE_SPLITMIX_MULTIPLIER_0 0xBF58476D1CE4E5B9U
#define BALE_SPLITMIX_MULTIPLIER_1 0x94D049BB133111EBU

/* Output `index` of SplitMix64 started at `key`. A run's first key is bale_branch_key(0, seed). */
static inline uint64_t bale_branch_key(uint64_t key, uint64_t index)
{
    uint64_t z = key + (index + 1) * BALE_SPLITMIX_STEP;
    z = (z ^ z >> 30) * BALE_SPLITMIX_MULTIPLIER_0;
    z = (z ^ z >> 27) * BALE_SPLITMIX_MULTIPLIER_1;
    return z ^ z >> 31;
}

/* The hits of one move, at walls whose blocks draw, count as a loop. Its key also depends on which move it is. */
static inline uint64_t bale_hit_key(uint64_t loop_key, uint64_t move_number)
{
    return bale_branch_key(~loop_key, move_number);
}

/* A random point in a solid takes any number of tries, which come from SplitMix64 started at this. */
static inline uint64_t bale_point_key(uint64_t loop_key, uint64_t site, uint64_t index, uint64_t id)
{
    return bale_branch_key(bale_branch_key(bale_branch_key(loop_key, site), index), id);
}

/* In an L-system, each module has an id that follows from its descent, and each pass over the string has a key. Pass 0
 * of a step is its productions, and the rest its decomposition. In step 0, they are the axiom and the homomorphism. */
static inline uint64_t bale_pass_key(uint64_t seed, uint64_t step, uint64_t pass)
{
    return bale_branch_key(bale_branch_key(bale_branch_key(0, seed), step), pass);
}

/* A module's stream in a pass is SplitMix64, started at its id plus that key. The even outputs are for its draws, and
 * the odd ones are the ids of its successor. */
static inline uint64_t bale_draw_bits(uint64_t stream, uint64_t site) { return bale_branch_key(stream, 2 * site); }
static inline uint64_t bale_child_id(uint64_t stream, uint64_t place) { return bale_branch_key(stream, 2 * place + 1); }

/* In [0, 1). It has only the bits of an f32, so that a parameter that stores it cannot round up to 1. */
static inline double bale_coarse_unit(uint64_t bits) { return (double)(bits >> 40) * 0x1p-24; }

/* The same for a draw that decides something, with all its bits near 0 and 1, where a rare event needs them. */
#define BALE_RARE_CHANCE 0x1p-12
static inline double bale_chance_unit(uint64_t bits)
{
    const double coarse = bale_coarse_unit(bits);
    return coarse < BALE_RARE_CHANCE || coarse >= 1 - BALE_RARE_CHANCE ? (double)(bits >> 12) * 0x1p-52 : coarse;
}

/* In (0, 1), for a logarithm. */
static inline double bale_fine_unit(uint64_t bits) { return ((double)(bits >> 12) + 0.5) * 0x1p-52; }

#endif
