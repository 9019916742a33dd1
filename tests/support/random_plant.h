/* Seeded random L-systems with parameters, chance and context, in the cpfg and logo dialects. */
#ifndef BALE_TESTS_RANDOM_PLANT_H
#define BALE_TESTS_RANDOM_PLANT_H

#include <stdint.h>

/* A valid model that has its own depth, and draws up to about 100,000 segments. The text lasts until the next call. */
const char *random_plant(uint64_t seed);

#endif
