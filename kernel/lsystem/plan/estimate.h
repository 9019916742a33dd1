/* What a context-free system will derive, found by following a weighted sample of its modules from level to level. */
#ifndef BALE_LSYSTEM_PLAN_ESTIMATE_H
#define BALE_LSYSTEM_PLAN_ESTIMATE_H

#include "lsystem/plan/lengths.h"

enum { BALE_QUICK_SAMPLE = 256, BALE_CAREFUL_SAMPLE = 16384 };

typedef struct {
    double segments, polygons, vertices;
    double breaks;    /* commands after which a segment starts a line */
    double work;      /* rules applied and marks made */
    double different; /* modules in the successors of all different (module, level); infinite if there are very many */
    bool complete;    /* or else it stopped, at counts that are too large */
    /* The highest level at which a subtree is small enough to share a batch with many others, and its mean work. */
    int64_t bud_level;
    double bud_work;
    bale_lengths lengths;
} bale_forecast;

/* It is the same on every back end. */
bale_status bale_make_forecast(const bale_rules *rules, bale_backend backend, size_t sample, bale_forecast *forecast);

#endif
