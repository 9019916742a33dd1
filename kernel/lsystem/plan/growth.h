/* How many segments each depth has, without deriving them. */
#ifndef BALE_LSYSTEM_PLAN_GROWTH_H
#define BALE_LSYSTEM_PLAN_GROWTH_H

#include "base/text.h"
#include "lsystem/rules/rules.h"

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
