/* How much a context-free system will derive, found without deriving it. */
#ifndef BALE_LSYSTEM_PLAN_ESTIMATE_H
#define BALE_LSYSTEM_PLAN_ESTIMATE_H

#include "base/text.h"
#include "lsystem/plan/subtree_sizes.h"

#include <math.h>

/* How long a fractal's segments are, as counts by power of two. */
enum { BALE_LEAST_LENGTH_EXPONENT = -149, BALE_LENGTH_EXPONENTS = 278 }; /* those of an f32 */

typedef struct {
    double counts[BALE_LENGTH_EXPONENTS];
} bale_lengths;

/* Counts a module so many times, if it draws a segment with any length. */
static inline void bale_count_length(bale_lengths *lengths, const bale_rules *rules, const bale_string *string,
                                     size_t i, double times)
{
    const bale_turtle_command *command = &rules->signatures[string->signatures[i]].command;
    if (!bale_draws_segment(command))
        return;
    const float length =
        (float)command->value * (command->reads ? string->values[string->starts[i] + command->parameter] : 1);
    if (isfinite(length) && length != 0)
        lengths->counts[ilogbf(length) - BALE_LEAST_LENGTH_EXPONENT] += times;
}

enum { BALE_QUICK_SAMPLE = 256, BALE_CAREFUL_SAMPLE = 16384 };

typedef struct {
    double segments, polygons, vertices;
    double breaks;    /* commands after which a segment starts a line */
    double work;      /* rules applied, and commands that show in a drawing */
    double different; /* modules in the successors of all different (module, level); infinite if there are very many */
    bool complete;    /* or else it stopped, at counts that are too large */
    bale_lengths lengths;
} bale_size_estimate;

/* It is the same on every back end. `sizes` may be NULL; free them even if this fails. */
bale_status bale_estimate_size(const bale_rules *rules, bale_backend backend, size_t sample,
                               bale_size_estimate *estimate, bale_subtree_sizes *sizes);

typedef struct {
    double segments; /* at the system's depth, or at the last that was tried */
    bool complete;   /* whether that is the system's */
    bool is_estimate;
    int64_t largest_depth; /* with fewer than the limit, or -1 */
} bale_growth;

/* A system that needs the whole string cannot be counted, and is given no segments. */
bale_status bale_count_segments(const bale_rules *rules, double limit, bale_growth *growth);

/* "about 1.2e+09" */
bale_phrase bale_segments_text(const bale_growth *growth);

/* "; the largest depth that fits is 31" */
bale_phrase bale_depth_hint(const bale_growth *growth);

#endif
