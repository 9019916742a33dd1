/* A grammar bound to options. */
#ifndef BALE_LSYSTEM_RULES_SYSTEM_H
#define BALE_LSYSTEM_RULES_SYSTEM_H

#include "lang/lsystem/grammar.h"
#include "lsystem/rules/summary.h"

#include <bale/fractal.h>

/* Free the system even if this fails. */
bale_status bale_system_bind(bale_system *system, const bale_grammar *grammar, const bale_fractal_options *options);
void bale_system_free(bale_system *system);

/* cpfg keeps each parameter and variable in f32. GCC 12 can lose the rounding if it is not volatile. */
static inline double bale_round_f32(double value)
{
    const volatile float stored = (float)value;
    return stored;
}

static inline const bale_letter *bale_letter_of(const bale_grammar *grammar, uint32_t signature)
{
    return &grammar->letters[grammar->signatures[signature].letter];
}

static inline bale_meaning bale_meaning_of(const bale_grammar *grammar, uint32_t signature)
{
    return bale_letter_of(grammar, signature)->meaning;
}

static inline bool bale_has_tropism(const bale_system *system)
{
    return system->tropism[0] != 0 || system->tropism[1] != 0 || system->tropism[2] != 0;
}

static inline bool bale_draws(bale_meaning meaning)
{
    return meaning == BALE_DRAW || meaning == BALE_DRAW_ONLY || meaning == BALE_DRAW_BACK ||
           meaning == BALE_SECOND_DRAW;
}

/* The turtle before the first module. */
bale_subtree_summary bale_start_of(const bale_system *system);

#endif
