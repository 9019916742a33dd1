#include "reference/draws.h"

#include "reference/geometry.h"
#include "simd/stream.h"

#include <math.h>

void bale_scalar_philox(uint32_t counter[4], uint64_t key)
{
    uint32_t key0 = (uint32_t)key;
    uint32_t key1 = (uint32_t)(key >> 32);
    for (int round = 0; round < BALE_PHILOX_ROUNDS; round++) {
        const uint64_t product0 = (uint64_t)BALE_PHILOX_MULTIPLIER_0 * counter[0];
        const uint64_t product1 = (uint64_t)BALE_PHILOX_MULTIPLIER_1 * counter[2];
        counter[0] = (uint32_t)(product1 >> 32) ^ counter[1] ^ key0;
        counter[1] = (uint32_t)product1;
        counter[2] = (uint32_t)(product0 >> 32) ^ counter[3] ^ key1;
        counter[3] = (uint32_t)product0;
        key0 += BALE_PHILOX_KEY_STEP_0;
        key1 += BALE_PHILOX_KEY_STEP_1;
    }
}

void bale_scalar_block(uint32_t word[4], uint64_t key, uint64_t id, uint64_t block)
{
    word[0] = (uint32_t)block;
    word[1] = (uint32_t)id;
    word[2] = (uint32_t)(block >> 32);
    word[3] = (uint32_t)(id >> 32);
    bale_scalar_philox(word, key);
}

/* The low bits of a value as a fraction, and the rest as the middle of a yet smaller interval. */
typedef struct {
    double coarse, fine;
    unsigned top_bits; /* the highest two */
} fraction;

static fraction draw(const bale_reference *reference, uint32_t site, uint64_t index)
{
    const uint64_t per_block = reference->precision == BALE_F32 ? 4 : 2;
    uint32_t word[4];
    bale_scalar_block(word, bale_branch_key(reference->key, site), reference->id, index / per_block);
    if (reference->precision == BALE_F32) {
        const uint32_t bits = word[index % 4];
        return (fraction){(bits % (1U << 23)) * 0x1p-23, ((bits >> 23) + 0.5) * 0x1p-32, bits >> 30};
    }
    const uint64_t bits = word[index % 2 * 2] | (uint64_t)word[index % 2 * 2 + 1] << 32;
    return (fraction){(double)(bits % (1ULL << 52)) * 0x1p-52, ((double)(bits >> 52) + 0.5) * 0x1p-64,
                      (unsigned)(bits >> 62)};
}

static double exponential_at(const bale_reference *reference, uint32_t site, uint64_t index)
{
    const fraction value = draw(reference, site, index);
    const double sum = value.coarse + value.fine;
    return -log(reference->precision == BALE_F32 ? (double)(float)sum : sum);
}

double bale_reference_unit(const bale_reference *reference, uint32_t site)
{
    return draw(reference, site, reference->index).coarse;
}

double bale_reference_exponential(const bale_reference *reference, uint32_t site)
{
    return exponential_at(reference, site, reference->index);
}

/* An even index and the next share one radius and one angle. */
double bale_reference_normal(const bale_reference *reference, uint32_t site)
{
    const uint64_t even = reference->index - reference->index % 2;
    const double radius = sqrt(2 * exponential_at(reference, site, even));
    const fraction turn = draw(reference, site, even + 1);
    const double angle = 90 * turn.coarse - 45;
    const bool takes_cosine = reference->index % 2 == turn.top_bits / 2;
    return (turn.top_bits % 2 ? -radius : radius) * (takes_cosine ? bale_scalar_cos(angle) : bale_scalar_sin(angle));
}
