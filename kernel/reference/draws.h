/* The reference's random numbers: the streams of simd/stream.h, one value at a time. */
#ifndef BALE_REFERENCE_DRAWS_H
#define BALE_REFERENCE_DRAWS_H

#include "reference/reference.h"

/* Philox4x32-7, in place. */
void bale_scalar_philox(uint32_t counter[4], uint64_t key);
void bale_scalar_block(uint32_t word[4], uint64_t key, uint64_t id, uint64_t block);

/* The standard variates of a site, at the reference's place in the program. */
double bale_reference_unit(const bale_reference *reference, uint32_t site);
double bale_reference_exponential(const bale_reference *reference, uint32_t site);
double bale_reference_normal(const bale_reference *reference, uint32_t site);

#endif
