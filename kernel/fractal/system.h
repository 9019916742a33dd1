/* A grammar bound to options, and what follows from its rules alone. */
#ifndef BALE_FRACTAL_SYSTEM_H
#define BALE_FRACTAL_SYSTEM_H

#include "model/grammar.h"

#include <bale/fractal.h>

/* Refuses what is not deterministic and context-free. Free the system even if this fails. */
bale_status bale_system_bind(bale_system *system, const bale_grammar *grammar, const bale_fractal_options *options);
void bale_system_free(bale_system *system);

typedef struct {
    double segments;       /* at the system's depth, or at the last that was tried */
    bool complete;         /* whether that is the system's */
    int64_t largest_depth; /* with fewer than the limit, or -1 */
} bale_growth;

bale_status bale_count_segments(const bale_system *system, double limit, bale_growth *growth);

/* "; the largest depth that fits is 31" */
bale_phrase bale_depth_hint(const bale_growth *growth);

static inline const double *bale_argument_of(const bale_system *system, const bale_module *module)
{
    return bale_count_of(module->arguments) ? &system->values[module->arguments.first] : NULL;
}

static inline bale_meaning bale_meaning_of(const bale_system *system, const bale_module *module)
{
    return system->grammar->letters[module->letter].meaning;
}

static inline bool bale_draws(bale_meaning meaning)
{
    return meaning == BALE_DRAW || meaning == BALE_DRAW_ONLY || meaning == BALE_SECOND_DRAW;
}

#endif
