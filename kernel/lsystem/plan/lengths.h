/* How long a fractal's segments are, as counts by power of two. */
#ifndef BALE_LSYSTEM_PLAN_LENGTHS_H
#define BALE_LSYSTEM_PLAN_LENGTHS_H

#include "lsystem/string/module_string.h"

#include <math.h>

enum { BALE_LEAST_LENGTH_EXPONENT = -149, BALE_LENGTH_EXPONENTS = 278 }; /* those of an f32 */

typedef struct {
    double counts[BALE_LENGTH_EXPONENTS];
} bale_lengths;

/* Counts a module so many times, if it draws a segment with any length. */
static inline void bale_count_length(bale_lengths *lengths, const bale_rules *rules, const bale_string *string,
                                     size_t i, double times)
{
    const bale_deed *deed = &rules->forms[string->forms[i]].deed;
    if (!bale_draws_segment(deed))
        return;
    const float length = (float)deed->value * (deed->reads ? string->values[string->starts[i] + deed->parameter] : 1);
    if (isfinite(length) && length != 0)
        lengths->counts[ilogbf(length) - BALE_LEAST_LENGTH_EXPONENT] += times;
}

#endif
