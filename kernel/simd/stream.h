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

/* Output `index` of SplitMix64 started at `key`. A run's first key is bale_branch_key(0, seed). */
static inline uint64_t bale_branch_key(uint64_t key, uint64_t index)
{
    uint64_t z = key + (index + 1) * 0x9E3779B97F4A7C15U;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9U;
    z = (z ^ z >> 27) * 0x94D049BB133111EBU;
    return z ^ z >> 31;
}

/* The hits of one move are a loop, whose key also depends on which statement the move is. */
static inline uint64_t bale_hit_key(uint64_t loop_key, uint64_t statement)
{
    return bale_branch_key(~loop_key, statement);
}

#endif
