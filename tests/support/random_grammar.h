/* Seeded random L-systems in both dialects, some with brackets that pair only in the final string. */
#ifndef BALE_TESTS_RANDOM_GRAMMAR_H
#define BALE_TESTS_RANDOM_GRAMMAR_H

#include <stdint.h>

/* No rule has more than four symbols that are rewritten, so a string of this depth is still short. */
enum { RANDOM_GRAMMAR_DEPTH = 9 };

/* The text is valid until the next call. */
const char *random_grammar(uint64_t seed);

#endif
