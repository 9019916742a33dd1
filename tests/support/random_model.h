/* Seeded random models that use the whole language. Their values stay small and away from exact ties, so that two
 * correct engines agree although they round differently. */
#ifndef BALE_TESTS_RANDOM_MODEL_H
#define BALE_TESTS_RANDOM_MODEL_H

#include <stdint.h>

/* The fields that together are all of such a model's state, ending with NULL. */
extern const char *const random_model_fields[];

/* It needs the data of sample_data.h. The text is valid until the next call. */
const char *random_model(uint64_t seed);

#endif
