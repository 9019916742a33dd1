/* An L-system's draws and ids, as simd/stream.h defines them. */
#include "vm/rule_machine.h"

#include "simd/exponential.h"
#include "simd/stream.h"

#if BALE_REAL_BITS == 64
typedef uint64_t vwords __attribute__((vector_size(sizeof(vreal))));

BALE_INLINE vwords branch_keys(const uint64_t *ids, uint64_t key, uint64_t index)
{
    vwords z = (vwords)v_wide_load(ids) + (key + (index + 1) * BALE_SPLITMIX_STEP);
    z = (z ^ z >> 30) * BALE_SPLITMIX_MULTIPLIER_0;
    z = (z ^ z >> 27) * BALE_SPLITMIX_MULTIPLIER_1;
    return z ^ z >> 31;
}

/* `offset` less than a fraction of the top bits, exactly. */
BALE_INLINE vreal fraction(vwords words, int bits, double offset)
{
    const double base = (double)(UINT64_C(1) << (FRACTION_BITS - bits));
    return v_from_bits((vbits)(words >> (64 - bits)) | v_bits(v_splat(base))) - v_splat(base + offset);
}

static void draw(bale_variate variate, const uint64_t *ids, uint64_t key, uint64_t site, bale_column scale,
                 double *values, size_t count)
{
    const double *scales = scale.data;
    for (size_t i = 0; variate == BALE_UNIFORM && i < count; i += LANES)
        v_store(values + i, fraction(branch_keys(ids + i, key, 2 * site), 24, 0) * v_load(scales + (i & scale.wrap)));
    for (size_t i = 0; variate == BALE_EXPONENTIAL && i < count; i += LANES)
        v_store(values + i, -v_log(fraction(branch_keys(ids + i, key, 2 * site), FRACTION_BITS, -0x1p-53)) *
                                v_load(scales + (i & scale.wrap)));
}

static void descend(const uint64_t *ids, uint64_t key, uint64_t place, uint64_t *children, size_t count)
{
    for (size_t i = 0; i < count; i += LANES)
        v_store((double *)(children + i), v_from_bits((vbits)branch_keys(ids + i, key, 2 * place + 1)));
}

const bale_chance_kernels BALE_BUILD_NAME(bale_chance_kernels) = {draw, descend};
#else
const bale_chance_kernels BALE_BUILD_NAME(bale_chance_kernels) = {0};
#endif
